//! Results against another code's, and the examples against what they claim.

use std::fs;
use std::path::Path;

use pavane::{Cadence, Frame, Schedule, Setup, examples};
use pavane_core::vector;

use crate::*;

/// Each case's `case.json` says where its final states come from and how closely they can be matched.
#[test]
fn final_states_match_those_of_extended_precision() {
    let mut compared = 0;
    for folder in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap() {
        let folder = folder.unwrap().path();
        let case: serde_json::Value =
            serde_json::from_str(&fs::read_to_string(folder.join("case.json")).unwrap()).unwrap();
        let load = |name: &str| {
            with(
                Scenario::load(folder.join(name)).unwrap(),
                &[&format!("G={}", case["G"]), "collisions.outcome=ignore"],
            )
            .unwrap()
        };
        for (time, allowed) in case["position_tolerance_at"].as_object().unwrap() {
            let plan = Plan::new(&with(load("initial.csv"), &[&format!("run.until={time}")]).unwrap()).unwrap();
            let expected = Setup::new(&load(&format!("final_{time}.csv"))).unwrap();
            let gap = gap(finish(&plan).positions(), expected.bodies().positions());
            assert!(gap < allowed.as_f64().unwrap(), "{} at {time}: {gap:e}", folder.display());
            compared += 1;
        }
    }
    assert!(compared >= 14);
}

#[test]
fn every_example_runs_without_a_warning() {
    // Those with models take too long here, and have tests of their own.
    for name in examples::ALL.iter().filter(|example| !example.text.contains("\nmodel")).map(|example| example.name) {
        let (plan, limit) = (example(name, &[]), if name == "figure-eight-by-hand" { 1e-4 } else { 1e-11 });
        let mut run = Run::new(&plan);
        run.observe(Schedule::new(plan.start(), plan.until().unwrap(), plan.cadence()), &mut ()).unwrap();
        assert!(run.measure().unwrap().energy < limit, "{name}");
        assert_eq!((run.warning(), plan.setup().notes()), (None, [].as_slice()), "{name}");
    }
}

#[test]
fn the_figure_eight_closes() {
    let plan = example("figure-eight", &[]);
    assert!(gap(finish(&plan).positions(), plan.setup().bodies().positions()) < 1e-7);
}

#[test]
fn alpha_centauri_a_captures_the_planet() {
    let plan = example("alpha-centauri", &[]);
    assert_eq!(plan.setup().orbit(3).unwrap().host, 2);
    let bodies = finish(&plan);
    let speed = vector::distance(bodies.velocities()[3], bodies.velocities()[0]);
    let distance = vector::distance(bodies.positions()[3], bodies.positions()[0]);
    assert!(distance < 10.0 && 0.5 * speed * speed < plan.setup().gravitational_constant() * 1.1 / distance);
}

#[test]
fn the_double_planets_distance_varies_by_under_ten_kilometres() {
    let (plan, mut distances) = (example("double-planet", &[]), Vec::new());
    let mut watch =
        |frame: &Frame| distances.push(vector::distance(frame.bodies.positions()[0], frame.bodies.positions()[1]));
    Run::new(&plan).observe(Schedule::new(0.0, plan.until().unwrap(), Cadence::Frames(50_000)), &mut watch).unwrap();
    distances.sort_by(f64::total_cmp);
    let range = distances[50_000] - distances[0];
    assert!((range - 9.8).abs() < 0.1, "{range} km");
}

#[test]
fn the_origin_and_the_start_time_do_not_matter() {
    let plain = finish(&example("pythagorean", &["run.until=30"]));
    let shifts = ["body.0.position.x=1025", "body.1.position.x=1022", "body.2.position.x=1025"];
    let moved =
        finish(&example("pythagorean", &[&shifts[..], &["run.start=2460000.5", "run.until=2460030.5"]].concat()));
    let back: Vec<_> = moved.positions().iter().map(|&position| vector::sub(position, [1024.0, 0.0, 0.0])).collect();
    assert!(gap(&back, plain.positions()) < 1e-9);
}

#[test]
fn a_run_can_turn_round_and_come_home() {
    let plan = example("figure-eight", &[]);
    let mut run = Run::new(&plan);
    run.advance_to(20.0).unwrap();
    let steps = run.work().steps;
    run.advance_to(0.0).unwrap();
    assert!(gap(run.bodies().positions(), plan.setup().bodies().positions()) < 1e-13);
    assert!(run.work().steps.abs_diff(2 * steps) < 10);
}
