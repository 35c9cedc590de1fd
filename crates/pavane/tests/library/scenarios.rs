//! What scenarios mean.

use std::fs;

use pavane::{Cadence, KEYS};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

fn start(text: &str, settings: &[&str]) -> Bodies {
    plan(text, settings).unwrap().setup().bodies().clone()
}

const SUN_AND_SPECK: &str = "units = { length = 'km', time = 'day', mass = 'kg' }
    body = [{ name = 'Sun', mass = '1 Msun' }, { mass = 0, orbit = { around = 'Sun', a = 149597870.7 } }]";

#[test]
fn a_gaussian_year_comes_out_of_the_units() {
    let end = finish(&plan(SUN_AND_SPECK, &["run.until=365.2568984 day"]).unwrap());
    assert!(gap(&end.positions()[1..], &[[149_597_870.7, 0.0, 0.0]]) < 1.0);
}

#[test]
fn other_units_convert_the_files_numbers_but_not_the_flags() {
    let plan = plan(&format!("{SUN_AND_SPECK}\nrun.until = 365.25"), &["units=Msun,au,yr", "run.start=0.5"]).unwrap();
    assert_eq!((plan.start(), plan.until()), (0.5, Some(1.0)));
    assert_eq!(plan.setup().bodies().masses()[0], 1.0);
    assert!(gap(&plan.setup().bodies().positions()[1..], &[[1.0, 0.0, 0.0]]) < 1e-15);
}

#[test]
fn a_parabola_and_its_neighbours_follow_barkers_equation() {
    for eccentricity in ["1", "0.999999999", "1.000000001"] {
        let settings =
            ["body.comet.orbit.q=1", &format!("body.comet.orbit.e={eccentricity}"), "run.until=1.8856180831641267"];
        assert!(gap(&finish(&plan(&kepler(""), &settings).unwrap()).positions()[1..], &[[0.0, 2.0, 0.0]]) < 1e-8);
    }
}

#[test]
fn an_orbit_can_be_given_by_its_period_and_about_later_bodies() {
    let text = "G = 1\nbody = [
        { name = 'planet', mass = 1, orbit = { around = ['A', 'B'], period = 25.132741228718345, i = '180°' } },
        { name = 'B', mass = 2, orbit = { around = 'A', a = 0.5, true_anomaly = 90 } },
        { name = 'A', mass = 1, position = [7, 0] }]";
    let bodies = start(text, &[]);
    assert!(gap(bodies.positions(), &[[11.0, 1.0 / 3.0, 0.0], [7.0, 0.5, 0.0], [7.0, 0.0, 0.0]]) < 1e-14);
    assert!(gap(&bodies.velocities()[..1], &[[-2.0 / 3.0 * 6f64.sqrt(), -1.0, 0.0]]) < 1e-14);
}

#[test]
fn a_circle_about_a_pinned_body_is_a_circle() {
    let end = finish(
        &plan(&kepler(""), &["body.star.pinned=true", "body.comet.mass=3", "run.until=3.141592653589793"]).unwrap(),
    );
    assert!(gap(end.positions(), &[[0.0; 3], [-1.0, 0.0, 0.0]]) < 1e-14);
}

#[test]
fn only_a_barycentric_scenario_is_moved() {
    assert_eq!(start(&kepler(""), &["body.1.mass=3"]).positions(), [[0.0; 3], [1.0, 0.0, 0.0]]);
    let centred = start(&kepler(""), &["body[1].mass=3", "barycentric=true"]);
    assert_eq!(centred.positions(), [[-0.75, 0.0, 0.0], [0.25, 0.0, 0.0]]);
    assert_eq!(centred.velocities(), [[0.0, -1.5, 0.0], [0.0, 0.5, 0.0]]);
}

#[test]
fn set_takes_lists_components_and_removals_and_displaces_rivals() {
    let settings =
        ["body.comet.orbit=", "body.comet.position=[3, 4]", "body.comet.velocity.z=0.5", "body.comet.name=1.10"];
    let comet = start(&kepler(""), &settings).get(1);
    assert_eq!((comet.name.as_str(), comet.position, comet.velocity), ("1.10", [3.0, 4.0, 0.0], [0.0, 0.0, 0.5]));
    assert_eq!(plan(&kepler("[output]\nevery = 2"), &["output.frames=1e3"]).unwrap().cadence(), Cadence::Frames(1000));
}

#[test]
fn groups_follow_the_listed_bodies_and_are_found_beside_the_scenario() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("dust.txt"), "2 0 0 0.7\n3 0 0 0.6\n").unwrap();
    let group = "[[group]]\nfile = 'dust.txt'\ncolumns = 'x,y,vx,vy'\nmass = 1e-9";
    fs::write(folder.path().join("mine"), kepler(group)).unwrap();
    let plan = Plan::new(&Scenario::load(folder.path().join("mine")).unwrap()).unwrap();
    let (bodies, group) = (plan.setup().bodies(), &plan.setup().groups()[0]);
    assert_eq!((group.name.as_str(), group.members.clone()), ("dust", 2..4));
    assert_eq!((bodies.masses()[3], bodies.positions()[3]), (1e-9, [3.0, 0.0, 0.0]));
}

#[test]
fn no_key_is_ignored() {
    for key in KEYS.iter().filter(|key| !["title", "body.name", "group.name"].contains(&key.path)) {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("more.csv"), "mass,x,y\n0,5,5\n").unwrap();
        let text = kepler(&format!("[[group]]\nfile = '{}'", folder.path().join("more.csv").display()));
        let setting = format!("{}=nonsense", key.path.replace("body.", "body.comet."));
        assert!(plan(&text, &[&setting]).is_err(), "{setting}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(1500)
    })]

    #[test]
    fn odd_values_are_refused_or_give_a_finite_start(
        changes in prop::collection::vec((prop::sample::select(KEYS), prop::sample::select(vec![
            "0", "-1", "1", "2", "0.5", "1e300", "1e-300", "nan", "inf", "[]", "[1, 2]", "[[1]]",
            "{}", "", "é", "star", "1 km", "true",
        ])), 1..4)
    ) {
        let path = |key: &pavane::Key| key.path.replace("body.", "body.1.");
        let settings: Vec<_> = changes.iter().map(|(key, value)| format!("{}={value}", path(key))).collect();
        match plan(&kepler(""), &settings.iter().map(String::as_str).collect::<Vec<_>>()) {
            Ok(plan) => {
                let bodies = plan.setup().bodies();
                prop_assert!(bodies.positions().iter().chain(bodies.velocities()).flatten().all(|x| x.is_finite()));
            }
            Err(error) => prop_assert!(error.to_string().contains("\n  in "), "{error}"),
        }
    }
}
