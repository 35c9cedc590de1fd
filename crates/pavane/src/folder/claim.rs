//! Taking a folder for one run alone, without harm to what is in it.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use pavane_formats::{InputError, Place};

use super::{
    DENSITIES, LOCK, RESULTS, SCENARIO, SNAPSHOTS, SUBSTEPS, TRAJECTORY, VERIFICATION, final_file, group_file,
    snapshots,
};
use crate::plan::HEADING;
use crate::{Error, Plan, Storage, files};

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
        // This fails, as it should, if the user has put anything there.
        let _ = fs::remove_dir(path.join(SNAPSHOTS));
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

    let earlier_has =
        |key: &str, value: &str| earlier.as_ref().is_some_and(|text| text.contains(&format!("{key} = \"{value}\"")));
    let is_result = |name: &str| earlier.is_some() || !super::is_among(&folder.join(name), &plan.setup().inputs);
    // Each file that a run wrote or that this one will, and whether it may be removed.
    let mut named = vec![(folder.join(SCENARIO), earlier.is_some())];
    named.extend(RESULTS.map(|name| (folder.join(name), is_result(name))));
    named.extend(DENSITIES.iter().filter(|_| earlier.is_some()).map(|name| (folder.join(name), true)));
    let was_verified = earlier.as_ref().is_some_and(|text| text.contains("\nverify = true"));
    let extras = [
        (SUBSTEPS, earlier_has("integrator", "rk4"), plan.method().has_doubling()),
        (VERIFICATION, was_verified, plan.verify.is_some()),
    ];
    named.extend(
        extras.into_iter().filter(|&(_, was, will)| was || will).map(|(name, was, _)| (folder.join(name), was)),
    );
    for storage in Storage::ALL {
        let (was_used, will_be_used) = (earlier_has("format", storage.name()), plan.storage() == storage);
        let groups = if will_be_used { plan.setup().groups().len() } else { 0 };
        let copies = (0..).map(|number| (number, group_file(number, storage)));
        let copies = copies.take_while(|(number, name)| *number < groups || earlier_has("file", name));
        named.extend(copies.map(|(_, name)| (folder.join(&name), earlier_has("file", &name))));
        if !was_used && !will_be_used {
            continue;
        }
        let last_state = final_file(storage);
        match storage {
            Storage::Csv => named.extend(
                [&last_state, TRAJECTORY]
                    .map(|name| (folder.join(name), was_used || earlier.is_none() && is_result(name))),
            ),
            Storage::Hdf5 => {
                let files = snapshots::stored(folder).map(|(_, file)| file).chain([folder.join(last_state)]);
                named.extend(files.map(|file| (file, was_used)));
            }
        }
    }
    if let Some((file, _)) = named.iter().find(|(file, is_ours)| !is_ours && file.exists()) {
        let error = refuse("the run would overwrite this file, which no run wrote", file);
        return Err(error.remedy("choose another folder with --out, or rename the file"));
    }
    let mut seen = HashSet::new();
    let files = named.into_iter().flat_map(|(file, _)| [file.clone(), files::partial(&file)]);
    Ok(files.filter(|file| file.is_file() && seen.insert(file.clone())).collect())
}

fn unusable(path: &Path, error: &std::io::Error) -> InputError {
    InputError::new(format_args!("cannot use this as the output folder: {error}"))
        .at(Place::file(path))
        .remedy("choose another with --out")
}
