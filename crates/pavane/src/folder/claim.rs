//! Taking a folder for one run alone, without harm to what is in it.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use pavane_formats::{InputError, Place};

use super::files::PARTIAL;
use super::{CHECKPOINT, DIAGNOSTICS, EVENTS, FINAL, LOCK, SCENARIO, SUMMARY, TRAJECTORY, group_file};
use crate::{Error, Plan};

/// The right to write in a folder. The system withdraws it when the process ends, however it ends.
pub(super) struct Claim {
    pub path: PathBuf,
    _lock: File,
}

impl Claim {
    /// Takes a folder that exists.
    pub fn existing(path: &Path) -> Result<Self, InputError> {
        let lock = File::options().write(true).create(true).truncate(false).open(path.join(LOCK));
        let lock = lock.map_err(|error| unusable(path, &error))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => Err(InputError::new("another run is writing in this folder")
                .at(Place::file(path))
                .remedy("wait for it to end, or choose another folder with --out")),
            // Some network file systems have no locks, and a run must still work there.
            Ok(()) | Err(TryLockError::Error(_)) => Ok(Self { path: path.to_owned(), _lock: lock }),
        }
    }

    /// Whether a run is writing in `path` now.
    pub fn is_held(path: &Path) -> bool {
        File::open(path.join(LOCK)).is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Makes and takes `runs/NAME`, or the first of `runs/NAME-2`, `runs/NAME-3` and so on that is free.
    pub fn fresh(name: &str) -> Result<Self, InputError> {
        let runs = Path::new("runs");
        fs::create_dir_all(runs).map_err(|error| unusable(runs, &error))?;
        let name = if name.trim_matches('.').is_empty() { "run".to_owned() } else { name.replace(['/', '\\'], "-") };
        let mut path = runs.join(&name);
        for number in 2.. {
            match fs::create_dir(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => path = runs.join(format!("{name}-{number}")),
                Err(error) => return Err(unusable(&path, &error)),
                Ok(()) => break,
            }
        }
        Self::existing(&path)
    }

    /// Takes `path` for a new run of `plan`. It must be empty, unless an earlier run's files may be overwritten.
    pub fn named(path: &Path, overwrite: bool, plan: &Plan) -> Result<Self, Error> {
        fs::create_dir_all(path).map_err(|error| unusable(path, &error))?;
        let was_run = path.join(LOCK).exists();
        let occupied =
            || fs::read_dir(path).is_ok_and(|mut entries| entries.any(|e| e.is_ok_and(|e| e.file_name() != LOCK)));
        let refuse_occupied = || {
            let error = InputError::new("the output folder is not empty").at(Place::file(path));
            let error = error.remedy("choose another with --out, or use --overwrite to replace the run in it");
            if was_run { error.remedy("to go on with that run, use `pavane resume`") } else { error }
        };
        if !overwrite && occupied() && !Self::is_held(path) {
            return Err(refuse_occupied().into());
        }

        let earlier: Vec<PathBuf> = files_of_a_run(path, was_run, plan.setup().groups().len());
        // An earlier run's copies may be run again, but a file that the user wrote is never replaced by ours.
        let is_input = |file: &&PathBuf| !was_run && super::is_among(file, &plan.setup().inputs);
        if let Some(input) = earlier.iter().find(is_input) {
            let error = InputError::new("the run would overwrite its own input").at(Place::file(input));
            return Err(error.remedy("choose another folder with --out").into());
        }
        let claim = Self::existing(path)?;
        if !overwrite && occupied() {
            return Err(refuse_occupied().into());
        }
        for file in earlier {
            fs::remove_file(&file).map_err(Error::writing(&file))?;
        }
        Ok(claim)
    }
}

/// The files in `folder` that a run with so many `groups` would write, or that the one that `was_run` there did. The
/// scenario is first: once it is gone, what is left cannot be taken for a run.
fn files_of_a_run(folder: &Path, was_run: bool, groups: usize) -> Vec<PathBuf> {
    let names = [SCENARIO, CHECKPOINT, SUMMARY, FINAL, TRAJECTORY, DIAGNOSTICS, EVENTS, "orbits.svg", "orbits.png"];
    let copies =
        (0..).map(group_file).enumerate().take_while(|(n, name)| *n < groups || was_run && folder.join(name).exists());
    let names = names.map(str::to_owned).into_iter().chain(copies.map(|(_, name)| name));
    names.flat_map(|name| [folder.join(&name), folder.join(name + PARTIAL)]).filter(|file| file.is_file()).collect()
}

fn unusable(path: &Path, error: &std::io::Error) -> InputError {
    InputError::new(format_args!("cannot use this as the output folder: {error}"))
        .at(Place::file(path))
        .remedy("choose another with --out")
}
