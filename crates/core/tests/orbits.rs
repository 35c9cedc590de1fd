//! Orbital elements, both ways, for every conic.

mod support;

use pavane_core::orbit::{Elements, true_anomaly};
use pavane_core::vector;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use support::*;

fn eccentricities() -> impl Strategy<Value = f64> {
    let near_one = (-15.0..-1.0f64, any::<bool>())
        .prop_map(|(power, above)| 1.0 + 10f64.powf(power) * if above { 1.0 } else { -1.0 });
    prop_oneof![
        Just(0.0),
        Just(1.0),
        0.0..1.0,
        1.0..50.0,
        near_one,
        (-17.0..-3.0f64).prop_map(|power| 10f64.powf(power))
    ]
}

fn elements(
    eccentricity: impl Strategy<Value = f64>,
    inclination: impl Strategy<Value = f64>,
) -> impl Strategy<Value = Elements> {
    let parts = (-20.0..20.0f64, eccentricity, inclination, 0.0..360.0, 0.0..360.0, -0.95..0.95f64);
    parts.prop_map(|(power, eccentricity, inclination, node, periapsis, share): (_, f64, _, _, _, _)| {
        let reach = if eccentricity < 1.0 { 180.0 } else { (-1.0 / eccentricity).acos().to_degrees() };
        Elements {
            periapsis_distance: 10f64.powf(power),
            eccentricity,
            inclination,
            node,
            periapsis,
            true_anomaly: share * reach,
        }
    })
}

fn angle_between(a: f64, b: f64) -> f64 {
    ((a - b + 180.0).rem_euclid(360.0) - 180.0).abs()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(4000)
    })]

    #[test]
    fn any_state_comes_back(
        orbit in elements(eccentricities(), prop_oneof![Just(0.0), Just(180.0), 0.0..180.0, 0.0..1e-12]),
        strength in 1e-9..1e9,
    ) {
        let (position, velocity) = orbit.to_state(strength).unwrap();
        let elements = Elements::from_state(position, velocity, strength).unwrap();
        let (again, velocity_again) = elements.to_state(strength).unwrap();
        prop_assert!(vector::distance(position, again) < 1e-12 * vector::norm(position));
        prop_assert!(vector::distance(velocity, velocity_again) < 1e-12 * vector::norm(velocity));
    }

    #[test]
    fn elements_that_are_defined_come_back(orbit in elements(prop_oneof![Just(1.0), 0.01..20.0], 1.0..179.0)) {
        let (position, velocity) = orbit.to_state(3.0).unwrap();
        let again = Elements::from_state(position, velocity, 3.0).unwrap();
        prop_assert!((again.periapsis_distance / orbit.periapsis_distance - 1.0).abs() < 1e-12);
        prop_assert!((again.eccentricity - orbit.eccentricity).abs() < 1e-12);
        let angles = |e: Elements| [e.inclination, e.node, e.periapsis, e.true_anomaly];
        prop_assert!(angles(again).into_iter().zip(angles(orbit)).all(|(a, b)| angle_between(a, b) < 1e-9));
    }

    #[test]
    fn a_state_has_the_energy_and_the_spin_of_its_elements(orbit in elements(eccentricities(), 0.0..180.0)) {
        let (position, velocity) = orbit.to_state(2.0).unwrap();
        let (kinetic, potential) = (0.5 * vector::dot(velocity, velocity), 2.0 / vector::norm(position));
        prop_assert!((kinetic - potential + 1.0 / orbit.semi_major_axis()).abs() < 1e-13 * (kinetic + potential));
        let spin = (2.0 * orbit.periapsis_distance * (1.0 + orbit.eccentricity)).sqrt();
        let height = vector::cross(position, velocity)[2] / spin;
        prop_assert!((height - orbit.inclination.to_radians().cos()).abs() < 1e-12);
    }
}

#[test]
fn a_mean_anomaly_is_where_the_body_gets_to_in_that_time() {
    for (eccentricity, mean_anomaly) in
        [(0.0, 100.0), (0.5, 250.0), (0.999_999, 1e-7), (1.000_001, -1e-7), (3.0, 500.0f64)]
    {
        let start = Elements { periapsis_distance: 1.0, eccentricity, ..Elements::default() };
        let (position, velocity) = start.to_state(1.0).unwrap();
        let time = mean_anomaly.to_radians() * start.semi_major_axis().abs().powf(1.5);
        let later =
            Trial::new([body(1.0, [0.0; 3], [0.0; 3]), body(0.0, position, velocity)].into_iter().collect()).at(time);
        let end = Elements { true_anomaly: true_anomaly(mean_anomaly, eccentricity).unwrap(), ..start };
        let gap = vector::distance(end.to_state(1.0).unwrap().0, later.positions()[1]);
        assert!(gap < 1e-13, "e = {eccentricity}: {gap:e}");
    }
}

#[test]
fn a_mean_anomaly_comes_back_from_the_true_one() {
    for eccentricity in [0.0, 0.3, 0.999_999, 1.000_001, 7.0] {
        for mean in [-179.0, -1e-7, 0.0, 40.0, 180.0] {
            let true_anomaly = pavane_core::orbit::true_anomaly(mean, eccentricity).unwrap();
            let found = Elements { eccentricity, true_anomaly, ..Elements::default() }.mean_anomaly().unwrap();
            assert!((found - mean).abs() <= 1e-8 * mean.abs(), "e = {eccentricity}: {found} for {mean}");
        }
    }
    assert_eq!(Elements { eccentricity: 1.0, ..Elements::default() }.mean_anomaly(), None);
}

#[test]
fn a_retrograde_circle_is_exact() {
    let orbit = Elements { periapsis_distance: 4.0, inclination: 180.0, true_anomaly: 90.0, ..Elements::default() };
    assert_eq!(orbit.to_state(1.0), Some(([0.0, -4.0, 0.0], [-0.5, 0.0, 0.0])));
}

#[test]
fn what_is_no_orbit_is_refused() {
    let hyperbola = Elements { periapsis_distance: 1.0, eccentricity: 2.0, true_anomaly: 121.0, ..Elements::default() };
    assert_eq!(hyperbola.to_state(1.0), None);
    assert_eq!(Elements { eccentricity: 1.0, true_anomaly: 180.0, ..hyperbola }.to_state(1.0), None);
    assert_eq!(Elements::from_state([1.0, 0.0, 0.0], [-2.0, 0.0, 0.0], 1.0), None);
    assert_eq!(true_anomaly(10.0, 1.0), None);
}
