//! Events, from a scenario to the files and the messages.

use std::fs;

use pavane::{BodySpec, Course, PlotKind, RunFolder, Simulation, Status};

use crate::recordings::{record, recorded, resume};
use crate::*;

fn swarm(settings: &[&str]) -> Plan {
    let table = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/l4_swarm/initial.csv");
    let settings = [&["G=6.6743e-20", "run.until=21600000"], settings].concat();
    Plan::new(&with(Scenario::load(table).unwrap(), &settings).unwrap()).unwrap()
}

fn read(folder: &tempfile::TempDir, name: &str) -> Vec<u8> {
    fs::read(folder.path().join(name)).unwrap()
}

#[test]
fn the_lunar_impacts_are_those_of_extended_precision() {
    let expected = include_str!("../cases/l4_swarm/impacts.csv").lines().skip(1);
    let (folder, _) = record(swarm(&["output.frames=1"]));
    let found = RunFolder::open(&folder).unwrap().events().unwrap();
    assert_eq!(found.len(), 3);
    for (event, row) in found.iter().zip(expected) {
        let (time, names) = row.split_once(',').unwrap();
        assert!(
            (event.time - time.parse::<f64>().unwrap()).abs() < 1e-4 && event.names.join(",") == names,
            "{event:?}"
        );
    }
}

#[test]
fn a_run_stops_at_each_impact_and_resumes_to_the_same_bits() {
    let (whole, _) = record(swarm(&["collisions.outcome=log", "output.frames=5"]));
    let (parts, _) = record(swarm(&["collisions.outcome=stop", "output.frames=5"]));
    let (folder, mut stops) = (RunFolder::open(&parts).unwrap(), Vec::new());
    while folder.summary().unwrap().status == Status::Stopped {
        stops.push(folder.summary().unwrap());
        resume(&parts, &[]).unwrap();
    }
    assert!(
        (stops[0].time - 2_120_630.719_756).abs() < 1e-4 && stops[0].stopped_by.as_deref() == Some("a023 touched Moon")
    );
    assert!(
        stops.len() >= 3 && ["final.csv", "events.csv"].iter().all(|name| read(&whole, name) == read(&parts, name))
    );
}

#[test]
fn a_simulation_follows_its_bodies_through_mergers_and_saves_them() {
    let mut sim = Simulation::with_constant(1.0).unwrap();
    for (name, mass, x) in [("sun", 1.0, 0.0), ("rock", 1e-3, 1.0), ("pebble", 1e-6, 1.05)] {
        sim.add(BodySpec::named(name).mass(mass).radius(0.01).position([x, 0.0])).unwrap();
    }
    sim.update("pebble", BodySpec::new().velocity([-0.5, 0.0])).unwrap();
    let frames = sim.record(Course::until(2.0).frames(20)).unwrap();
    assert!(sim.len() == 1 && sim.drift().unwrap().energy < 1e-11 && sim.as_ref().loss().energy != 0.0);
    assert!(frames.path("rock").unwrap().last().unwrap()[0].is_nan() && frames.history().mergers.len() == 2);

    let sim = Simulation::from_bytes(&sim.to_bytes()).unwrap();
    let message = sim.index("pebble").unwrap_err().to_string();
    assert!(
        message.contains("pebble merged into rock at t = 0.0") && message.contains("rock merged into sun"),
        "{message}"
    );
}

#[test]
fn a_cloud_that_merges_is_stored_plotted_and_continued() {
    for format in ["output.format=csv", "output.format=hdf5"] {
        let settings = [format, "group.count=400", "group.radius=0.02", "output.only=cloud", "output.every=0.25"];
        let [whole, parts] = ["run.until=1", "run.until=0.5"]
            .map(|until| recorded("merging-cloud", &[&settings[..], &[until]].concat()));
        resume(&parts, &["run.until=1"]).unwrap();
        assert_eq!(read(&whole, "events.csv"), read(&parts, "events.csv"));

        let folder = RunFolder::open(&whole).unwrap();
        let (summary, sim) = (folder.summary().unwrap(), Simulation::load(whole.path()).unwrap());
        assert!(
            summary.events > 50
                && summary.bodies as u64 + summary.events == 400
                && summary.energy_error.unwrap() < 2e-3
        );
        assert_eq!((sim.groups()[0].members.len(), sim.events().len() as u64), (summary.bodies, summary.events));
        for kind in [PlotKind::Profile, PlotKind::Rotation, PlotKind::Lagrangian, PlotKind::Density, PlotKind::Orbits] {
            folder.plot(kind, &whole.path().join("plot.svg")).unwrap();
        }
    }
}

#[test]
fn a_run_that_loses_every_body_still_finishes() {
    for method in [&["output.format=csv"][..], &["run.integrator=leapfrog", "run.dt=0.01", "output.format=hdf5"]] {
        let folder = recorded("figure-eight", &[method, &["events.escape=0.9"]].concat());
        let summary = RunFolder::open(&folder).unwrap().summary().unwrap();
        assert_eq!((summary.status, summary.bodies, summary.events), (Status::Finished, 0, 3));
        assert!(summary.energy_error.unwrap() < 1e-3);
    }
}

#[test]
fn a_tighter_run_shows_the_errors_of_massless_bodies_that_the_energy_hides() {
    let (folder, _) = record(swarm(&[
        "run.integrator=rk4",
        "run.dt=1200",
        "collisions.outcome=ignore",
        "output.verify=true",
        "output.frames=1",
    ]));
    let table = String::from_utf8(read(&folder, "verify.csv")).unwrap();
    let rows =
        table.lines().skip(1).map(|row| Vec::from_iter(row.split(',').skip(2).map(|it| it.parse::<f64>().unwrap())));
    let (far_off, trusted): (Vec<_>, Vec<_>) = rows.partition(|row| row[1] < 21_600_000.0);
    assert!((3..50).contains(&far_off.len()) && trusted.iter().all(|row| row[0] < 400.0) && trusted[1][0] < 0.01);
    assert!(RunFolder::open(&folder).unwrap().summary().unwrap().energy_error.unwrap() < 1e-11);
}

#[test]
fn splitting_buys_many_digits_for_a_little_work() {
    let exact = finish(&example("alpha-centauri", &["run.until=50000"]));
    let [fixed, uniform, recursive] =
        [&["run.splitting=", "run.tolerance="][..], &["run.splitting=uniform"], &[]].map(|settings| {
            let folder =
                recorded("step-splitting", &[settings, &["run.until=50000", "run.dt=4", "output.frames=1"]].concat());
            let (run, last) = (RunFolder::open(&folder).unwrap(), Simulation::load(folder.path()).unwrap());
            (
                gap(last.bodies().positions(), exact.positions()),
                run.summary().unwrap().evaluations,
                run.steps().unwrap(),
            )
        });
    assert!(recursive.0 < 1e-3 * fixed.0 && uniform.0 < 1e-3 * fixed.0, "{} {} {}", fixed.0, uniform.0, recursive.0);
    let clustered = recursive.2.counts.iter().filter(|count| [1.0, 3.0, 7.0, 15.0, 31.0, 63.0].contains(count)).count();
    assert!(recursive.2.counts.len() == 12_500 && clustered > 11_000 && recursive.1 < 100 * fixed.1);
}
