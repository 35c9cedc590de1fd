//! A simulation that a program builds, changes, saves and stores.

use pavane::{BodyId, BodySpec, Columns, Course, Error, Fault, RunFolder, Simulation};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::*;

/// Things to do to a simulation that must leave its motion alone.
fn harmless(sim: &mut Simulation, choice: u8, until: f64, scratch: &std::path::Path) {
    match choice {
        0 => sim.run(until).unwrap(),
        1 => drop(sim.record(Course::until(until).frames(3)).unwrap()),
        2 => drop(sim.store(Course::until(until).frames(2).with("picture", "none"), scratch, true, |_, _| {}).unwrap()),
        3 => *sim = sim.clone(),
        4 => *sim = Simulation::from_bytes(&sim.to_bytes()).unwrap(),
        5 => sim.set("threads", 2).unwrap(),
        6 => sim.update(0, BodySpec::named("renamed")).unwrap(),
        7 => assert!(sim.add(BodySpec::new().mass(-1.0)).is_err()),
        _ => drop(sim.drift().unwrap()),
    }
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn nothing_but_a_change_changes_the_bits(choices in prop::collection::vec(0..9u8, 1..12), fixed: bool) {
        let settings = if fixed { &["run.until=9", "run.integrator=leapfrog", "run.dt=0.0007"][..] } else { &["run.until=9"] };
        let (scratch, scenario) = (tempfile::tempdir().unwrap(), with(Scenario::load("figure-eight").unwrap(), settings).unwrap());
        let mut sim = Simulation::new(&scenario).unwrap();
        for (number, choice) in choices.into_iter().enumerate() {
            harmless(&mut sim, choice, 0.71 * number as f64, scratch.path());
        }
        sim.run(9.0).unwrap();
        let unbroken = finish(&Plan::new(&scenario).unwrap());
        prop_assert_eq!(sim.bodies().positions(), unbroken.positions());
    }

    #[test]
    fn removing_bodies_leaves_the_others_as_they_were(gone in prop::collection::vec(0..20usize, 0..25)) {
        let mut sim = Simulation::with_constant(1.0).unwrap();
        for n in 0..20 {
            sim.add(BodySpec::named(&format!("b{n}")).mass(n).position([n, 0])).unwrap();
        }
        let kept: Vec<_> = (0..20).filter(|index| !gone.contains(index)).collect();
        let expected: Vec<_> = kept.iter().map(|&index| sim.bodies().get(index)).collect();
        sim.remove(gone.iter().copied()).unwrap();
        prop_assert_eq!(sim.bodies().iter().collect::<Vec<_>>(), expected);
        for (index, &id) in kept.iter().enumerate() {
            prop_assert_eq!([sim.index(BodyId(id as u64)), sim.index(format!("b{id}").as_str())], [Ok(index), Ok(index)]);
        }
    }
}

#[test]
fn a_body_that_is_added_lands_where_a_scenario_puts_it() {
    let mut sim = Simulation::with_constant(1.0).unwrap();
    let star = sim.add(BodySpec::named("star").mass(1)).unwrap();
    sim.add(BodySpec::named("comet").mass(0).around(star).a(1).e(0.5).mean_anomaly("1 rad")).unwrap();
    let scenario = plan(&kepler(""), &["body.comet.orbit.e=0.5", "body.comet.orbit.mean_anomaly=1 rad"]).unwrap();
    assert_eq!(sim.bodies(), scenario.setup().bodies());
    let mean_anomaly = sim.orbit("comet", &[]).unwrap().elements.mean_anomaly().unwrap();
    assert!((mean_anomaly.to_radians() - 1.0).abs() < 1e-14);
    assert_eq!(sim.index("comat").unwrap_err().fault(), Fault::UnknownBody);
    assert_eq!(sim.set("sofening", 1).unwrap_err().fault(), Fault::UnknownKey);
}

#[test]
fn the_scenario_in_a_folder_repeats_a_changed_simulation_ids_and_all() {
    let (scratch, mut sim) = (tempfile::tempdir().unwrap(), Simulation::load("outer-planets").unwrap());
    let rocks = Columns::new(&[0.0; 2], &[[2.0, 0.0, 0.0], [3.0, 0.0, 0.0]], &[[0.0, 4.0, 0.0]; 2]);
    sim.run(5.0).unwrap();
    sim.add_group(Some("rocks"), None, rocks).unwrap();
    sim.add(BodySpec::named("late").mass(0.0).around("Sun").a(40.0)).unwrap();
    sim.remove(["Saturn"]).unwrap();

    let folder = sim.store(Course::until(20.0).only(["rocks", "7"]), scratch.path(), false, |_, _| {}).unwrap();
    assert_eq!(&finish(&Plan::new(&folder.scenario().unwrap()).unwrap()), sim.bodies());
    assert_eq!(folder.trajectory(None, |_| true).unwrap().bodies().ids(), [5, 6, 7].map(BodyId));
}

#[test]
fn an_interrupt_leaves_the_simulation_and_its_folder_able_to_go_on() {
    let (scratch, mut sim) = (tempfile::tempdir().unwrap(), Simulation::load("figure-eight").unwrap());
    sim.run(100.0).unwrap();
    let (mut unbroken, interrupt) = (sim.clone(), sim.interrupt().clone());
    let outcome = sim.store(Course::until(5000.0).frames(5), scratch.path(), false, |_, _| interrupt.request());
    assert!(matches!(outcome, Err(Error::Interrupted)) && sim.time() < 5000.0);

    unbroken.run(5000.0).unwrap();
    let mut resumed = Simulation::load(scratch.path()).unwrap();
    resumed.store(Course::default(), scratch.path(), false, |_, _| {}).unwrap();
    assert_eq!(resumed.bodies(), unbroken.bodies());
    let frames = RunFolder::open(scratch.path()).unwrap().trajectory(None, |_| true).unwrap();
    assert_eq!(frames.times(), [100.0, 1080.0, 2060.0, 3040.0, 4020.0, 5000.0]);
}

#[test]
fn simulations_and_folders_of_each_released_format_open() {
    let stored = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored");
    for name in ["v1-gauss", "v1-leapfrog", "v1-gauss.pavane", "v1-leapfrog.pavane"] {
        let mut sim = Simulation::load(stored.join(name)).unwrap();
        let steps = sim.work().steps;
        sim.run(2.0 * sim.time()).unwrap();
        assert!(steps > 0 && sim.work().steps > steps && sim.drift().unwrap().energy < 1e-3, "{name}");
    }
    let sim = Simulation::load(stored.join("v1-gauss.pavane")).unwrap();
    assert_eq!((sim.time(), sim.index("Uranus"), &sim.groups()[0].members), (10.0, Ok(2), &(4..6)));
}
