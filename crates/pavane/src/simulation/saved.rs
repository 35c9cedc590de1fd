//! A whole simulation as bytes or as a file, from which it goes on to the same bits.

use std::borrow::Cow;
use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use pavane_core::integrate::Checkpoint;
use pavane_formats::{InputError, Place};
use serde::{Deserialize, Serialize};
use toml_writer::ToTomlValue;

use super::Simulation;
use crate::files::{self, Durability};
use crate::run::{Journal, State};
use crate::scenario::{Entry, FORMAT_VERSION, Origin, Past, Typed, keys};
use crate::seal::Seal;
use crate::{Error, Group, Scenario, folder};

const SEAL: Seal = Seal { kind: "simulation", version: 1 };

/// What is stored. A change to any type within it needs a default for older files, or a new version and a migration.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Saved<'a> {
    name: String,
    /// A scenario with no bodies.
    settings: String,
    pub keeps_frames: bool,
    /// Older files have only these names and members, and newer ones only `whole_groups`.
    groups: Vec<(String, Range<usize>)>,
    #[serde(default)]
    whole_groups: Cow<'a, [Group]>,
    pub run: Cow<'a, State>,
    pub integrator: Option<Checkpoint>,
    #[serde(default)]
    pub journal: Cow<'a, Journal>,
}

impl Saved<'_> {
    /// Whether the file at `path` begins as a saved simulation does.
    pub fn is_in(path: &Path) -> bool {
        let signature = SEAL.signature().into_bytes();
        let mut head = vec![0; signature.len()];
        path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok() && head == signature
    }

    /// The scenario that starts where the file at `path` stands.
    pub fn read(path: &Path) -> Result<Scenario, InputError> {
        let file = File::open(path).map_err(|error| InputError::new(format_args!("cannot read the file: {error}")));
        let scenario = file.and_then(Self::decode).map_err(|error| error.at(Place::file(path)))?;
        Ok(scenario.read_from(path))
    }

    fn decode(input: impl Read + Seek) -> Result<Scenario, InputError> {
        let saved: Saved =
            SEAL.open(input, |error| error.remedy("it has been cut short or changed: use another copy"))?;
        let mut scenario = Scenario::parse(&saved.name, &saved.settings)?;
        scenario.past = Some(Past::Saved(Arc::new(saved)));
        Ok(scenario)
    }

    pub fn groups(&self) -> Vec<Group> {
        let bare = self.groups.iter().map(|(name, members)| Group::new(name.clone(), members.clone()));
        bare.chain(self.whole_groups.iter().cloned()).collect()
    }
}

impl Simulation {
    /// Writes it to `file`, whole or not at all. [`load`](Self::load) and the command read it back.
    ///
    /// A name that ends in `.csv` gets a table of the bodies alone, and one in `.hdf5` or `.h5` a GADGET snapshot. Any
    /// other, by custom `.pavane`, gets everything, and goes on to the same bits.
    ///
    /// ```
    /// # let scratch = tempfile::tempdir().unwrap();
    /// # let file = scratch.path().join("half.pavane");
    /// let mut sim = pavane::Simulation::load("pythagorean")?;
    /// sim.run(30.0)?;
    /// sim.save(&file)?;
    ///
    /// let mut later = pavane::Simulation::load(&file)?;
    /// sim.run(70.0)?;
    /// later.run(70.0)?;
    /// assert_eq!(later.bodies(), sim.bodies());
    /// # Ok::<(), pavane::Error>(())
    /// ```
    pub fn save(&mut self, file: impl AsRef<Path>) -> Result<(), Error> {
        let file = file.as_ref();
        match file.extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref() {
            Some("csv") => {
                self.warnings.extend(self.setup.table_note());
                crate::save_bodies(&self.setup.holding(self.bodies().clone(), &[]), file)
            }
            Some("hdf5" | "h5") => folder::save_snapshot(&self.setup, &self.groups, self.time(), self.bodies(), file),
            Some(ending @ "toml") => Err(InputError::new(format_args!("cannot save a simulation as .{ending}"))
                .at(Place::file(file))
                .remedy("use .pavane to keep everything, or .csv or .hdf5 for the bodies")
                .into()),
            _ => {
                folder::check_free(file, &[])?;
                files::replace(file, Durability::OnDisk, |file| SEAL.write(file, &self.saved()))
            }
        }
    }

    /// What [`save`](Self::save) would write.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        SEAL.write(&mut bytes, &self.saved()).expect("memory takes any bytes, and MessagePack any of these types");
        bytes
    }

    /// The simulation that [`to_bytes`](Self::to_bytes) was given.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, InputError> {
        Self::new(&Saved::decode(Cursor::new(bytes))?)
    }

    fn saved(&self) -> Saved<'_> {
        fn toml(entry: &Entry) -> String {
            match &entry.value {
                Typed::Word(word) => word.to_toml_value(),
                Typed::List(items) => format!("[{}]", items.iter().map(toml).collect::<Vec<_>>().join(", ")),
            }
        }
        let start = Entry::of_number(keys::START, self.time(), Origin::Call);
        let entries = self.scenario.settings.entries.iter().chain([&start]);
        let lines = entries.map(|entry| format!("{} = {}\n", entry.key.path, toml(entry)));
        Saved {
            name: self.name().to_owned(),
            settings: lines.fold(format!("{} = {FORMAT_VERSION}\n", keys::VERSION.path), |text, line| text + &line)
                + &self.setup.surroundings.to_toml(),
            keeps_frames: self.keeps_frames,
            groups: Vec::new(),
            whole_groups: Cow::Borrowed(&self.groups),
            run: Cow::Borrowed(&self.run.state),
            integrator: self.run.checkpoint(),
            journal: Cow::Borrowed(self.journal()),
        }
    }
}
