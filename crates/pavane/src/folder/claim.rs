//! Taking a folder for one run alone, without harm to what is in it.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use pavane_formats::{InputError, Place};

use super::{LOCK, RESULTS, SCENARIO, group_file};
use crate::files::PARTIAL;
use crate::plan::HEADING;
use crate::{Error, Plan};

/// The right to write in a folder. The system withdraws it when the process ends, however it ends.
pub(super) struct Claim {
    pub path: PathBuf,
    lock: File,
}

impl Claim {
    /// Takes a folder that exists.
    pub fn existing(path: &Path) -> Result<Self, InputError> {
        let lock = File::options().write(true).create(true).truncate(false).open(path.join(LOCK));
        let lock = lock.map_err(|error| unusable(path, &error))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => Err(InputError::new("another run is writing in this folder")
                .at(Place::file(path))
                .remedy("wait for it to end, or stop it")),
            // Some network file systems have no locks, and a run must still work there.
            Ok(()) | Err(TryLockError::Error(_)) => Ok(Self { path: path.to_owned(), lock }),
        }
    }

    /// Fails if the folder has been moved or deleted, since its path may now be another run's.
    pub fn check(&self) -> Result<(), Error> {
        let identity = |file: fs::Metadata| {
            #[cfg(unix)]
            return std::os::unix::fs::MetadataExt::ino(&file);
            #[cfg(not(unix))]
            return file.created().ok();
        };
        if fs::metadata(self.path.join(LOCK)).map(identity).ok() == self.lock.metadata().map(identity).ok() {
            return Ok(());
        }
        Err(Error::writing(&self.path)(std::io::Error::other("the folder has been moved or deleted")))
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
        if path.as_os_str().is_empty() {
            return Err(InputError::new("the name of the output folder is empty").remedy("give one with --out").into());
        }
        fs::create_dir_all(path).map_err(|error| unusable(path, &error))?;
        // Once before a lock is left in what may be someone else's folder, and once when nothing can change any more.
        if !Self::is_held(path) {
            in_the_way(path, overwrite, plan)?;
        }
        let claim = Self::existing(path)?;
        for file in in_the_way(path, overwrite, plan)? {
            fs::remove_file(&file).map_err(Error::writing(&file))?;
        }
        Ok(claim)
    }
}

/// The files to remove from `folder` before a run of `plan`, the scenario first: once that is gone, what is left cannot
/// be taken for a run. Refuses if any is one that the user wrote.
fn in_the_way(folder: &Path, overwrite: bool, plan: &Plan) -> Result<Vec<PathBuf>, InputError> {
    let refuse = |cause: &str, place: &Path| InputError::new(cause).at(Place::file(place));
    let is_lock = |entry: &fs::DirEntry| entry.file_name() == LOCK;
    let occupied = fs::read_dir(folder).is_ok_and(|entries| !entries.flatten().all(|entry| is_lock(&entry)));
    let earlier = fs::read_to_string(folder.join(SCENARIO)).ok().filter(|text| text.starts_with(HEADING.trim_end()));
    if occupied && !overwrite {
        let remedy = match earlier {
            Some(_) => "choose another with --out, replace its run with --overwrite, or go on with `pavane resume`",
            None => "choose another with --out, or use --overwrite to write the run's files among those in it",
        };
        return Err(refuse("the output folder is not empty", folder).remedy(remedy));
    }

    let is_earlier_copy =
        |name: &str| earlier.as_ref().is_some_and(|text| text.contains(&format!("file = \"{name}\"")));
    let copies = (0..).map(group_file).enumerate();
    let copies = copies.take_while(|(number, name)| *number < plan.setup().groups().len() || is_earlier_copy(name));
    let mut files = Vec::new();
    for name in [SCENARIO.to_owned()].into_iter().chain(copies.map(|(_, name)| name)).chain(RESULTS.map(str::to_owned))
    {
        let file = folder.join(&name);
        let is_ours = match name.as_str() {
            SCENARIO => earlier.is_some(),
            name if RESULTS.contains(&name) => earlier.is_some() || !super::is_among(&file, &plan.setup().inputs),
            name => is_earlier_copy(name),
        };
        if file.exists() && !is_ours {
            let error = refuse("the run would overwrite this file, which no run wrote", &file);
            return Err(error.remedy("choose another folder with --out, or rename the file"));
        }
        files.extend([file, folder.join(name + PARTIAL)].into_iter().filter(|file| file.is_file()));
    }
    Ok(files)
}

fn unusable(path: &Path, error: &std::io::Error) -> InputError {
    InputError::new(format_args!("cannot use this as the output folder: {error}"))
        .at(Place::file(path))
        .remedy("choose another with --out")
}
