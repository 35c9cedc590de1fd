//! Run folders: what they hold, and that they can be taken up again.

use std::fs;
use std::path::Path;

use pavane::{Error, PlotKind, Recording, RunFolder, Setup, Status, Summary};
use tempfile::{TempDir, tempdir};

use crate::*;

pub fn record(plan: Plan) -> (TempDir, Result<(), Error>) {
    let folder = tempdir().unwrap();
    let outcome = Recording::start(plan, Some(folder.path()), false).unwrap().complete(|_| {});
    (folder, outcome)
}

pub fn recorded(name: &str, settings: &[&str]) -> TempDir {
    let (folder, outcome) = record(example(name, settings));
    outcome.map(|()| folder).unwrap()
}

pub fn resume(folder: &TempDir, settings: &[&str]) -> Result<(), Error> {
    let folder = RunFolder::open(folder)?;
    Recording::resume(&folder, &with(folder.scenario()?, settings)?)?.complete(|_| {})
}

fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

fn summary(folder: &TempDir) -> Summary {
    RunFolder::open(folder).unwrap().summary().unwrap()
}

fn times(folder: &TempDir) -> Vec<f64> {
    read(folder, "diagnostics.csv").lines().skip(1).map(|row| row.split(',').next().unwrap().parse().unwrap()).collect()
}

#[track_caller]
fn assert_same_files(these: &TempDir, those: &TempDir) {
    for name in ["final.csv", "trajectory.csv", "diagnostics.csv", "events.csv"] {
        assert!(read(these, name) == read(those, name), "{name} differs");
    }
}

const METHODS: [&[&str]; 3] =
    [&[], &["run.integrator=rk4", "run.dt=0.003"], &["run.integrator=leapfrog", "run.dt=0.003", "run.precision=f32"]];

#[test]
fn frames_do_not_change_the_motion() {
    for method in METHODS {
        let ends = ["output.frames=1", "output.every=0.0137"]
            .map(|frames| recorded("figure-eight", &[method, &[frames]].concat()));
        assert_eq!(read(&ends[0], "final.csv"), read(&ends[1], "final.csv"));
        let stored = Setup::new(&Scenario::load(&ends[0]).unwrap()).unwrap();
        assert_eq!(stored.bodies(), &finish(&example("figure-eight", method)));
    }
}

#[test]
fn a_finished_run_goes_on_to_the_same_files_in_either_direction() {
    for (method, sign) in METHODS.into_iter().zip(["", "-", ""]) {
        let until = |time| format!("run.until={sign}{time}");
        let whole = recorded("figure-eight", &[method, &[&until(7), "output.frames=28"]].concat());
        let parts = recorded("figure-eight", &[method, &[&until(2), "output.frames=8"]].concat());
        for settings in [&[until(3).as_str()][..], &[], &[&until(7)]] {
            resume(&parts, settings).unwrap();
        }
        assert_same_files(&parts, &whole);
        assert_eq!((summary(&parts).status, summary(&parts).steps), (Status::Finished, summary(&whole).steps));
    }
}

#[test]
fn default_frames_are_spread_over_a_new_stretch() {
    let folder = recorded("figure-eight", &["run.until=1"]);
    resume(&folder, &["run.until=101"]).unwrap();
    resume(&folder, &["run.until=105", "output.frames=2"]).unwrap();
    let times = times(&folder);
    assert_eq!((times.len(), &times[1000..1002], &times[2000..]), (2003, &[1.0, 1.1][..], &[101.0, 103.0, 105.0][..]));
}

#[test]
fn a_run_interrupted_again_and_again_ends_with_the_same_files() {
    let settings = ["run.until=6000", "output.frames=777"];
    let (folder, mut stops) = (tempdir().unwrap(), 0);
    let mut recording = Recording::start(example("figure-eight", &settings), Some(folder.path()), false).unwrap();
    while let Err(error) = recording.complete(|run| run.interrupt().request()) {
        assert!(matches!(error, Error::Interrupted) && summary(&folder).status == Status::Interrupted);
        stops += 1;
        drop(recording);
        let stored = RunFolder::open(&folder).unwrap();
        recording = Recording::resume(&stored, &stored.scenario().unwrap()).unwrap();
    }
    assert!(stops >= 3);
    assert_same_files(&folder, &recorded("figure-eight", &settings));
}

#[test]
fn the_stored_scenario_repeats_the_run_without_its_inputs() {
    let inputs = tempdir().unwrap();
    let table = inputs.path().join("odd names.csv");
    fs::write(
        &table,
        "name,mass [Mjup],x [km],y [au],vx,vy,pinned\n\"=a, \"\"b\"\"\",1,0,60,0,0,yes\nc,0,1e9,-9,1,0,no",
    )
    .unwrap();
    let text =
        format!("{}\n[[group]]\nfile = '{}'", pavane::examples::find("outer-planets").unwrap().text, table.display());
    let settings =
        ["barycentric=", "gravity.softening=1e5 km", "output.only=Sun,odd names", "title=\"it's\\n\\\"this\\\"\""];
    let (first, _) = record(plan(&text, &settings).unwrap());
    drop(inputs);
    let (second, _) = record(Plan::new(&Scenario::load(first.path().join("scenario.toml")).unwrap()).unwrap());
    assert_same_files(&first, &second);
    assert_eq!(read(&first, "scenario.toml"), read(&second, "scenario.toml"));
    assert_eq!(read(&first, "trajectory.csv").lines().count(), 1 + 3 * 1001);
}

#[test]
fn a_head_on_fall_fails_names_the_pair_and_is_logged_once() {
    let text = "G = 1
        body = [{ name = 'Castor', mass = 1, position = [-0.5, 0] }, { name = 'Pollux', mass = 1, position = [0.5, 0] }]";
    let (folder, outcome) = record(plan(text, &["run.until=1"]).unwrap());
    for outcome in [outcome, resume(&folder, &[])] {
        assert!(outcome.unwrap_err().to_string().starts_with("Castor and Pollux fell onto each other at t = 0.785398"));
    }
    assert_eq!(
        (summary(&folder).status, read(&folder, "events.csv").matches("singularity").count()),
        (Status::Failed, 1)
    );
    assert!(Setup::new(&Scenario::load(&folder).unwrap()).unwrap().bodies().positions()[1][0] > 0.0);
}

#[test]
fn a_number_that_is_not_finite_fails_the_run_and_is_not_stored() {
    let settings =
        ["body.comet.orbit=", "body.comet.position=[1, 0]", "run.integrator=euler", "run.dt=1", "run.until=5"];
    let (folder, outcome) = record(plan(&kepler(""), &settings).unwrap());
    assert!(outcome.unwrap_err().to_string().contains("star and comet is not a finite number"));
    assert_eq!((summary(&folder).time, times(&folder)), (1.0, vec![0.0, 1.0]));
}

#[test]
fn a_large_energy_error_is_reported_with_a_remedy() {
    let warnings = summary(&recorded("pythagorean", &["run.integrator=leapfrog", "run.dt=0.001"])).warnings;
    assert!(
        warnings.len() == 1 && warnings[0].contains("energy error") && warnings[0].contains("--dt"),
        "{warnings:?}"
    );
}

#[test]
fn energy_that_cannot_change_does_not_hide_an_error() {
    let drifting =
        "G = 1\nbody = [{ mass = 1, velocity = [10, 0] }, { mass = 1e-3, position = [1, 0], velocity = [10, 0.6] }]";
    let pins = "{ mass = 1, pinned = true }, { mass = 1e3, pinned = true, position = [0, 100] }";
    let pinned = format!("G = 1\nbody = [{pins}, {{ mass = 1e-6, position = [1, 0], velocity = [0, 0.6] }}]");
    for text in [drifting, &pinned] {
        let run = |method: &[&str]| summary(&record(plan(text, &[&["run.until=20"], method].concat()).unwrap()).0);
        let (coarse, exact) = (run(&["run.integrator=leapfrog", "run.dt=0.05"]), run(&[]));
        assert!(coarse.energy_error.unwrap() < 1e-3 && coarse.warnings[0].contains("that can change"), "{coarse:?}");
        assert!(exact.warnings.is_empty(), "{exact:?}");
    }
}

#[test]
fn rounding_in_a_close_pass_far_from_the_origin_raises_no_alarm() {
    let settings =
        ["body.star.position=[1e6, 0]", "body.comet.mass=1", "body.comet.orbit.e=0.999", "run.until=4.442882938158366"];
    let (folder, _) = record(plan(&kepler(""), &settings).unwrap());
    assert!(summary(&folder).warnings.is_empty(), "{:?}", summary(&folder).warnings);
}

#[test]
fn what_is_in_a_folder_is_safe() {
    let folder = recorded("figure-eight", &[]);
    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    let start = |overwrite| Recording::start(example("pythagorean", &[]), Some(folder.path()), overwrite);
    assert!(start(false).is_err_and(|error| error.to_string().contains("--overwrite")));
    assert_eq!(summary(&folder).title, "The figure-eight");

    let mut running = start(true).unwrap();
    assert!(start(true).is_err_and(|error| error.to_string().contains("another run")));
    running.complete(|_| {}).unwrap();
    assert_eq!((read(&folder, "notes.txt").as_str(), times(&folder).len()), ("mine", 1401));
}

#[test]
fn a_users_input_is_not_overwritten() {
    let folder = tempdir().unwrap();
    let table = folder.path().join("bodies.csv");
    fs::write(&table, "m,x,y # mine\n1,0,0\n").unwrap();
    let plan = Plan::new(&with(Scenario::load(&table).unwrap(), &["G=1", "run.until=1"]).unwrap()).unwrap();
    assert!(pavane::save_bodies(plan.setup(), &table).is_err());
    assert!(Recording::start(plan, Some(folder.path()), true).is_err());
    assert!(read(&folder, "bodies.csv").contains("mine"));
}

#[test]
fn overwriting_removes_only_what_a_run_wrote() {
    let (project, run) = (tempdir().unwrap(), recorded("figure-eight", &[]));
    let start = |folder: &TempDir| Recording::start(example("pythagorean", &[]), Some(folder.path()), true).map(drop);
    fs::write(project.path().join("scenario.toml"), "# mine").unwrap();
    fs::write(run.path().join("bodies.csv"), "# mine").unwrap();
    assert!(start(&project).is_err() && start(&run).is_ok());
    assert_eq!([read(&project, "scenario.toml"), read(&run, "bodies.csv")], ["# mine"; 2]);
}

#[test]
fn a_trajectory_that_was_saved_again_is_left_alone_and_an_emptied_one_starts_afresh() {
    let folder = recorded("pythagorean", &["run.until=10", "output.frames=10"]);
    let saved_again = read(&folder, "trajectory.csv").replace('\n', "\r\n");
    fs::write(folder.path().join("trajectory.csv"), &saved_again).unwrap();
    assert!(resume(&folder, &["run.until=12"]).is_err() && read(&folder, "trajectory.csv") == saved_again);

    fs::write(folder.path().join("trajectory.csv"), "").unwrap();
    resume(&folder, &["run.until=12"]).unwrap();
    assert_eq!((read(&folder, "trajectory.csv").lines().count(), times(&folder).len()), (1 + 2 * 3, 13));
    assert!(summary(&folder).warnings[0].contains("lacks the rows up to t = 10"));
}

#[cfg(unix)]
#[test]
fn a_run_whose_folder_was_moved_does_not_write_in_the_next() {
    let parent = tempdir().unwrap();
    let path = parent.path().join("run");
    let start = |name| Recording::start(example(name, &[]), Some(&path), false).unwrap();
    let mut first = start("figure-eight");
    fs::rename(&path, parent.path().join("moved")).unwrap();
    start("pythagorean").complete(|_| {}).unwrap();
    assert!(first.complete(|_| {}).unwrap_err().to_string().contains("moved"));
    assert_eq!(RunFolder::open(&path).unwrap().summary().unwrap().time, 70.0);
}

#[test]
fn a_damaged_run_is_refused_and_can_be_repeated() {
    let (folder, whole) = (recorded("pythagorean", &[]), recorded("pythagorean", &[]));
    let refusal = |settings: &[&str]| resume(&folder, settings).unwrap_err().to_string();
    assert!(refusal(&["run.until=5"]).contains("already at t = 70"));
    assert!(refusal(&["body.0.mass=3.5"]).contains("have been changed"));
    fs::write(folder.path().join("trajectory.csv"), "time").unwrap();
    assert!(refusal(&[]).contains("has been changed"));

    let checkpoint = folder.path().join("checkpoint.bin");
    let mut bytes = fs::read(&checkpoint).unwrap();
    bytes[999] ^= 1;
    fs::write(&checkpoint, bytes).unwrap();
    assert!(refusal(&[]).contains("damaged"));
    fs::write(&checkpoint, "Pavane checkpoint 2\n").unwrap();
    assert!(refusal(&[]).contains("later Pavane"));

    fs::remove_file(checkpoint).unwrap();
    resume(&folder, &[]).unwrap();
    assert_same_files(&folder, &whole);
}

pub fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy_folder(&from, &to) } else { fs::copy(from, to).map(drop).unwrap() }
    }
}

/// These runs were stored by the first release of each format version, and must never be made again.
#[test]
fn runs_stored_by_earlier_releases_open_and_go_on() {
    let mut opened = 0;
    let stored = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored")).unwrap();
    for stored in stored.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        let folder = tempdir().unwrap();
        copy_folder(&stored, folder.path());
        let positions = || RunFolder::open(&folder).unwrap().trajectory(None, |_| true).unwrap().positions().to_vec();
        let (before, until) = (positions(), format!("run.until={}", 2.0 * summary(&folder).until));
        for kind in [PlotKind::Orbits, PlotKind::Energy, PlotKind::Density, PlotKind::Tree] {
            RunFolder::open(&folder).unwrap().plot(kind, &folder.path().join("plot.svg")).unwrap();
        }
        resume(&folder, &[&until]).unwrap();
        assert!(!before.is_empty() && positions().starts_with(&before));
        let afresh = finish(&Plan::new(&Scenario::load(folder.path().join("scenario.toml")).unwrap()).unwrap());
        let resumed = Setup::new(&Scenario::load(&folder).unwrap()).unwrap();
        assert!(gap(resumed.bodies().positions(), afresh.positions()) < 1e-11);
        opened += 1;
    }
    assert!(opened >= 2);
}
