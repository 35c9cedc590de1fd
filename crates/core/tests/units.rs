//! Reading units, and converting between them.

use pavane_core::units::{Dimension, NAMED_UNITS, Ratio, Unit, UnitError, Units, split_power, split_quantity};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const DIMENSIONS: [Dimension; 9] = [
    Dimension::LENGTH,
    Dimension::TIME,
    Dimension::MASS,
    Dimension::ANGLE,
    Dimension::SPEED,
    Dimension::ENERGY,
    Dimension::MOMENTUM,
    Dimension::ANGULAR_MOMENTUM,
    Dimension::GRAVITATION,
];

fn in_si(text: &str, dimension: Dimension) -> f64 {
    Unit::parse_as(text, dimension).unwrap().ratio_to(&Units::si()).apply(1.0)
}

#[test]
fn a_unit_has_many_spellings() {
    for text in ["km/s", "KM / S", "km s^-1", "km.s-1", "km·s⁻¹", "km s^{−1}", "km*s**-1", "kilometres per second"]
    {
        assert_eq!(in_si(text, Dimension::SPEED), 1000.0, "{text}");
    }
    for text in ["Msun", "M_sun", "M☉", "solar masses"] {
        assert!((in_si(text, Dimension::MASS) / 1.988_41e30 - 1.0).abs() < 1e-5, "{text}");
    }
    assert_eq!(in_si("10^3 g", Dimension::MASS), 1.0);
    assert_eq!(in_si("astronomical units", Dimension::LENGTH), 149_597_870_700.0);
    assert_eq!(in_si("m^3/(kg s^2)", Dimension::GRAVITATION), 1.0);
    assert_eq!(in_si("yr", Dimension::TIME), 365.25 * 86_400.0);
}

#[test]
fn every_name_leads_to_its_own_unit() {
    for named in NAMED_UNITS {
        for name in named.names {
            assert_eq!(in_si(name, named.dimension), named.size, "{name}");
        }
    }
}

#[test]
fn g_matches_the_values_in_use() {
    let g = |length, time, mass| Units::parse(length, time, mass).unwrap().gravitational_constant();
    assert_eq!(g("m", "s", "kg"), 6.6743e-11);
    // The square of Gauss's constant, and the value of galactic dynamics.
    assert!((g("au", "day", "Msun") / 0.017_202_098_95_f64.powi(2) - 1.0).abs() < 1e-9);
    assert!((g("kpc", "kpc/(km/s)", "Msun") / 4.300_917e-6 - 1.0).abs() < 1e-6);
}

#[test]
fn faults_are_told_apart_and_get_a_remedy() {
    for text in ["", "km/", "(km", "km^", "0 km", "1e999 km", "km^99"] {
        assert!(matches!(Unit::parse(text), Err(UnitError::Malformed(_))), "{text}");
    }
    assert_eq!(Unit::parse("ms"), Err(UnitError::Unknown("ms".to_owned())));
    assert_eq!(Unit::parse("Mearht").unwrap_err().remedy(Dimension::MASS), "did you mean `Mearth`?");
    let wrong = Unit::parse_as("km", Dimension::MASS).unwrap_err();
    assert_eq!(wrong.to_string(), "`km` is a length, where a mass is needed");
    assert!(Units::parse("1e200 m", "s", "kg").is_err());
}

#[test]
fn numbers_are_split_from_what_follows() {
    assert_eq!(split_quantity(" -2.5e3day "), Some((-2500.0, "day")));
    assert_eq!(split_quantity("1earthMass"), Some((1.0, "earthMass")));
    assert_eq!(split_quantity("1 000 km"), None);
    assert_eq!(split_power("⁻¹² kg"), Some((-12, " kg")));
    assert_eq!(split_power("99999999999"), None);
}

/// A named unit of `dimension`, with or without a factor.
fn base(dimension: Dimension) -> impl Strategy<Value = String> {
    let named = NAMED_UNITS.iter().filter(|unit| unit.dimension == dimension);
    let names: Vec<&str> = named.flat_map(|unit| unit.names).copied().collect();
    ("([1-9]\\.[0-9]{1,15}(e-?[0-9])? |10\\^[0-9] )?", proptest::sample::select(names))
        .prop_map(|(factor, name)| factor + name)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_a_usable_unit_or_an_error(text in "(km|s|Msun|per |1e|[-+0-9 ./*^(){}⁻²·]|\\PC){0,12}") {
        split_quantity(&text);
        if let Ok(unit) = Unit::parse(&text) {
            prop_assert!(unit.ratio_to(&Units::si()).apply(1.0).is_normal());
            prop_assert_eq!(Unit::parse(&unit.to_string()), Ok(unit));
        }
    }

    #[test]
    fn a_symbol_reads_back_exactly(
        length in base(Dimension::LENGTH),
        time in base(Dimension::TIME),
        mass in base(Dimension::MASS),
    ) {
        let units = Units::parse(&length, &time, &mass)?;
        let values = |ratio: Ratio| [0.1, 1.0 / 3.0, f64::MAX].map(|value| ratio.apply(value));
        for dimension in DIMENSIONS {
            let unit = Unit::parse_as(&units.symbol(dimension), dimension)?;
            prop_assert_eq!(values(unit.ratio_to(&units)), values(Ratio::ONE), "{}", unit);
        }
        prop_assert_eq!(Unit::parse(&units.symbol(Dimension::SPEED))?.time_part(), Unit::parse(&time).ok());
    }
}
