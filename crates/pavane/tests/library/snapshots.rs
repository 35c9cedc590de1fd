//! Snapshots as inputs, and runs that are stored as snapshots.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pavane::{BodySpec, Columns, Course, Recording, RunFolder, Setup, Simulation, Storage};
use tempfile::tempdir;

use crate::recordings::{copy_folder, record, recorded, resume};
use crate::*;

const HDF5: &str = "output.format=hdf5";

/// The bytes of every file of bodies in a run's folder.
fn states(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = fs::read_dir(folder.join("snapshots")).unwrap().map(|entry| entry.unwrap().path());
    let files = files.chain([folder.join("final.hdf5"), folder.join("diagnostics.csv")]);
    files.map(|file| (file.strip_prefix(folder).unwrap().to_owned(), fs::read(&file).unwrap())).collect()
}

#[test]
fn the_picture_of_a_chosen_group_needs_no_starting_bodies() {
    let (folder, counts) =
        (tempdir().unwrap(), ["group.disk.count=400", "group.bulge.count=50", "group.halo.count=300"]);
    let plan = example("disk-galaxy", &[&counts[..], &[HDF5, "run.until=3"]].concat());
    Recording::start(plan, Some(folder.path()), false).unwrap().complete(|_| {}).unwrap();
    assert!(folder.path().join("density.svg").exists());
}

/// Planets and eight groups of dust, with a gap in their ids, part of the way through a run.
fn dusty(folder: &Path) -> Simulation {
    let mut sim =
        Simulation::new(&with(Scenario::load("outer-planets").unwrap(), &["G=2.96e-4", "units=au,day,Msun"]).unwrap())
            .unwrap();
    for number in 0..8 {
        let table = folder.join(format!("dust {number}.csv"));
        fs::write(&table, format!("m,x,y,vy\n0,4{number},0,2e-3\n0,5{number},1,2e-3\n")).unwrap();
        sim.add_file(&table, &[]).unwrap();
    }
    sim.add(BodySpec::named("pin").mass(1e-9).position([900.0, 0.0]).pinned(true)).unwrap();
    sim.remove(["Saturn"]).unwrap();
    sim.run("3 yr").unwrap();
    sim
}

#[test]
fn a_saved_snapshot_comes_back_with_its_groups_its_time_and_its_units() {
    let folder = tempdir().unwrap();
    let (mut sim, file) = (dusty(folder.path()), folder.path().join("dusty.hdf5"));
    sim.save(&file).unwrap();
    let disguised = folder.path().join("dusty.toml");
    fs::rename(file, &disguised).unwrap();

    let mut back = Simulation::load(&disguised).unwrap();
    let all = |sim: &Simulation| (sim.bodies().clone(), sim.time(), sim.units().cloned(), sim.gravitational_constant());
    assert_eq!(all(&back), all(&sim));
    let groups = |sim: &Simulation| Vec::from_iter(sim.groups().iter().map(|it| (it.name.clone(), it.members.clone())));
    assert_eq!(groups(&back)[1..9], groups(&sim));
    assert!(back.take_warnings().is_empty());

    let in_years = Simulation::new(&with(Scenario::load(&disguised).unwrap(), &["units=km,yr,kg"]).unwrap()).unwrap();
    assert!((in_years.time() - 3.0).abs() < 1e-14);
    assert!((in_years.bodies().positions().last().unwrap()[0] / (900.0 * 149_597_870.7) - 1.0).abs() < 1e-14);

    let added = back.add_file(&disguised, &[("part", "dust 6".into())]).unwrap();
    assert_eq!(back.bodies().positions()[added], sim.bodies().positions()[sim.groups()[6].members.clone()]);
    for (key, words) in [("part", "dust 7"), ("columns", "its own columns")] {
        assert!(back.add_file(&disguised, &[(key, "x".into())]).unwrap_err().to_string().contains(words));
    }
}

#[test]
fn a_run_reads_back_the_same_from_either_kind_of_file() {
    let scratch = tempdir().unwrap();
    let [table, snapshots] = ["csv", "hdf5"].map(|format| {
        let course = Course::until("9 yr").frames(4).with("only", ["Neptune", "dust 5"]).with("format", format);
        dusty(scratch.path()).store(course, scratch.path().join(format), false, |_, _| {}).unwrap()
    });
    assert!(!snapshots.path().join("trajectory.csv").exists() && snapshots.path().join("bodies-9.hdf5").exists());
    let read = |folder: &RunFolder| folder.trajectory(None, |frame| frame != 1).unwrap().into_parts();
    assert_eq!(read(&snapshots), read(&table));
    assert_eq!(read(&snapshots).2[0].len(), 4 * 3);

    let [from_table, from_snapshots] = [&table, &snapshots].map(|folder| {
        let mut sim = Simulation::load(folder.path()).unwrap();
        sim.run("12 yr").unwrap();
        sim.bodies().clone()
    });
    assert_eq!(from_snapshots, from_table);
    let (again, _) = record(Plan::new(&Scenario::load(snapshots.path().join("scenario.toml")).unwrap()).unwrap());
    let last =
        |folder: &Path| Setup::new(&Scenario::load(folder.join("final.hdf5")).unwrap()).unwrap().bodies().clone();
    assert!(gap(last(again.path()).positions(), last(snapshots.path()).positions()) < 1e-12);
}

#[test]
fn a_run_that_was_killed_between_checkpoints_ends_with_the_same_files() {
    let run = |until| recorded("figure-eight", &[HDF5, "output.every=1", until]);
    let (killed, later, whole) = (run("run.until=2"), run("run.until=6"), run("run.until=4"));
    copy_folder(&later.path().join("snapshots"), &killed.path().join("snapshots"));
    fs::write(killed.path().join("snapshots/snapshot_000007.hdf5.partial"), "half").unwrap();
    let frames = || RunFolder::open(&killed).unwrap().trajectory(None, |_| true).unwrap().times().to_vec();
    assert_eq!(frames(), [0.0, 1.0, 2.0]);

    assert!(resume(&killed, &["output.format=csv"]).unwrap_err().to_string().contains("the format"));
    resume(&killed, &["run.until=4"]).unwrap();
    assert!(states(killed.path()) == states(whole.path()));

    fs::remove_file(killed.path().join("snapshots/snapshot_000001.hdf5")).unwrap();
    assert_eq!(frames(), [0.0, 2.0, 3.0, 4.0]);
    fs::write(killed.path().join("diagnostics.csv"), "").unwrap();
    resume(&killed, &["run.until=6"]).unwrap();
    let last =
        |folder| RunFolder::open(folder).unwrap().trajectory(None, |_| true).unwrap().positions().last().copied();
    assert_eq!((frames(), last(&killed)), (vec![5.0, 6.0], last(&later)));
}

#[test]
fn only_snapshots_that_a_run_wrote_are_overwritten() {
    let folder = recorded("figure-eight", &[HDF5, "output.frames=3"]);
    let path = |name| folder.path().join(name);
    let start = |format| Recording::start(example("pythagorean", &[format]), Some(folder.path()), true).map(drop);
    let setup = Setup::new(&Scenario::load("pythagorean").unwrap()).unwrap();
    for name in ["final.hdf5", "snapshots/snapshot_000001.hdf5"] {
        assert!(pavane::save_bodies(&setup, &path(name)).is_err());
    }
    for name in ["final.csv", "snapshots/mine.hdf5"] {
        pavane::save_bodies(&setup, &path(name)).unwrap();
    }
    assert!(start("output.format=csv").unwrap_err().to_string().contains("no run wrote"));
    fs::remove_file(path("final.csv")).unwrap();
    start("output.format=csv").unwrap();
    assert!(!path("final.hdf5").exists() && path("snapshots/mine.hdf5").exists());
    assert_eq!(fs::read_dir(path("snapshots")).unwrap().count(), 1);

    fs::rename(path("snapshots/mine.hdf5"), path("snapshots/snapshot_000000.hdf5")).unwrap();
    assert!(start(HDF5).unwrap_err().to_string().contains("no run wrote"));
}

#[test]
fn the_default_format_follows_the_size_of_the_output() {
    let folder = tempdir().unwrap();
    for (count, frames, expected) in
        [(10_000, 100, Storage::Csv), (10_000, 300, Storage::Hdf5), (100_001, 1, Storage::Hdf5)]
    {
        let (mut sim, file) = (Simulation::with_constant(1.0).unwrap(), folder.path().join("dust.hdf5"));
        let positions: Vec<Vector> = (0..count).map(|x| [f64::from(x), 0.0, 0.0]).collect();
        sim.add_many(Columns::new(&vec![0.0; positions.len()], &positions, &positions)).unwrap();
        sim.save(&file).unwrap();
        let scenario =
            with(Scenario::load(file).unwrap(), &["run.until=1", &format!("output.frames={frames}")]).unwrap();
        assert_eq!(Plan::new(&scenario).unwrap().storage(), expected);
    }
    let endless = plan(&kepler(""), &[HDF5, "run.until=1", "output.frames=2000000"]);
    assert!(endless.unwrap_err().to_string().contains("--format csv"));
}
