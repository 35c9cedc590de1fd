//! A scenario as it was typed: from a file, an example, a table of bodies or a stored run, with any flags on top.

pub(crate) mod derived;
mod entry;
pub(crate) mod keys;
mod parse;
mod set;
mod snapshot;
mod suggest;
mod value;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pavane_formats::{InputError, Place};

pub(crate) use self::derived::Role;
use self::entry::Source;
pub(crate) use self::entry::{Entry, Origin, Section, Typed};
pub use self::keys::{KEYS, Key};
pub(crate) use self::set::path_of;
pub use self::value::Value;
use crate::simulation::Saved;
use crate::{RunFolder, examples};

/// The version of the scenario format that this release writes.
pub(crate) const FORMAT_VERSION: u64 = 1;

/// A note on a scenario that starts from the last state of a run.
pub(crate) const GROUPS_ARE_ONE: &str = "the run's groups are now one, so its `only` no longer holds";

/// A scenario file larger than this is refused. Many bodies belong in a table.
const LARGEST_FILE: u64 = 64 << 20;

/// What to simulate and how, unchecked. Every value remembers where it was typed, so that a [`Plan`](crate::Plan) can
/// point there.
#[derive(Clone, Debug)]
pub struct Scenario {
    name: String,
    /// The file that it was read from.
    pub(crate) path: Option<PathBuf>,
    pub(crate) settings: Section,
    pub(crate) bodies: Vec<Section>,
    pub(crate) groups: Vec<Section>,
    pub(crate) backgrounds: Vec<Section>,
    /// The file's own units, in which its bare numbers stay when a flag gives the run others.
    pub(crate) typed_units: Option<Entry>,
    /// What the user should know of how the input was taken.
    pub(crate) notes: Vec<String>,
    pub(crate) past: Option<Past>,
}

/// The earlier run whose last state a scenario starts from.
#[derive(Clone, Debug)]
pub(crate) enum Past {
    /// Its bodies are among the groups.
    Folder(RunFolder),
    /// Its bodies come before those of the groups.
    Saved(Arc<Saved<'static>>),
}

impl Scenario {
    /// A scenario with no bodies and no settings.
    pub fn new(name: &str) -> Self {
        let settings = Section::new(Origin::Flag(name.into()));
        Self {
            name: name.to_owned(),
            path: None,
            settings,
            bodies: Vec::new(),
            groups: Vec::new(),
            backgrounds: Vec::new(),
            typed_units: None,
            notes: Vec::new(),
            past: None,
        }
    }

    /// Reads a scenario file, a table or a snapshot, the last state of a run folder or of a saved simulation, or an
    /// example. A file hides an example of the same name, but a folder does not.
    pub fn load(input: impl AsRef<Path>) -> Result<Self, InputError> {
        let path = input.as_ref();
        let typed = path.to_string_lossy();
        let example = examples::find(&typed).ok().filter(|_| !path.is_file());
        if let Some(example) = example {
            let hidden =
                RunFolder::is_run(path).then(|| format!("this is the example; for the run here, write ./{typed}"));
            Ok(Self { notes: hidden.into_iter().collect(), ..Self::parse(example.name, example.text)? })
        } else if path.is_dir() {
            RunFolder::open(path)?.continuation()
        } else if !path.exists() {
            let error = InputError::new(format_args!("there is no file, run or example called `{typed}`"));
            Err(error.remedy(examples::suggest(&stem(path))))
        } else if Saved::is_in(path) {
            Saved::read(path)
        } else if pavane_formats::snapshot::is_in(path) {
            snapshot::scenario(path)
        } else if is_scenario(path) {
            Self::read(path)
        } else {
            let mut scenario = Self::new(&stem(path));
            scenario.add_table(unicode(path)?, Origin::Flag(typed.into()));
            Ok(scenario)
        }
    }

    /// Reads a scenario from TOML text. Messages and pictures call it `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, InputError> {
        parse::scenario(name, Source { name: name.to_owned(), text: text.to_owned(), folder: PathBuf::new() })
    }

    pub(crate) fn read(path: &Path) -> Result<Self, InputError> {
        let text = pavane_formats::read_text(path, LARGEST_FILE)?;
        let folder = path.parent().unwrap_or(path).to_owned();
        let scenario = parse::scenario(&stem(path), Source { name: path.display().to_string(), text, folder })?;
        Ok(scenario.read_from(path))
    }

    /// Notes the file that it came from, which no output may then replace.
    pub(crate) fn read_from(self, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }

    /// A short name for it: the example's, or that of its file without the ending.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The same settings for the bodies of `table`, starting at `time`, with no end time yet.
    pub(crate) fn restarted(mut self, name: String, table: &Path, time: f64) -> Result<Self, InputError> {
        // The stored run's units are those of its time, as they are of the file's other numbers.
        let origin = self.settings.entries.first().map_or(&self.settings.origin, |entry| &entry.origin).clone();
        self.settings.insert(Entry::of_number(keys::START, time, origin));
        self.settings.remove(keys::UNTIL);
        crate::plan::forget_defaults(&mut self.settings);
        self.settings.remove(keys::BARYCENTRIC);
        let groups: Vec<_> = self.groups.iter().filter_map(|group| group.get(keys::GROUP_NAME)?.text().ok()).collect();
        let names_a_group = |item: &Entry| item.text().is_ok_and(|name| groups.contains(&name));
        if !self.has_lasting_groups()
            && self.settings.get(keys::ONLY).is_some_and(|only| only.items().iter().any(names_a_group))
        {
            self.settings.remove(keys::ONLY);
            self.notes.push(GROUPS_ARE_ONE.to_owned());
        }
        (self.name, self.bodies, self.groups) = (name, Vec::new(), Vec::new());
        self.add_table(unicode(table)?, Origin::Flag(table.to_string_lossy().into()));
        Ok(self)
    }

    /// Whether a run from the last state of this one must tell its groups apart, since their softening depends on it.
    pub(crate) fn has_lasting_groups(&self) -> bool {
        self.groups.iter().any(|group| [keys::GROUP_SOFTENING, keys::DRAWN].iter().any(|key| group.get(key).is_some()))
    }

    fn add_table(&mut self, path: &str, origin: Origin) {
        let mut group = Section::new(origin.clone());
        group.insert(Entry { key: keys::FILE, value: Typed::Word(path.to_owned()), origin });
        self.groups.push(group);
    }
}

/// The name of a file without its ending.
pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub(crate) fn unicode(path: &Path) -> Result<&str, InputError> {
    let refusal = || InputError::new("the name of this file is not Unicode").at(Place::file(path)).remedy("rename it");
    path.to_str().ok_or_else(refusal)
}

/// Whether `path` ends in `.toml`, or is a file that begins as a scenario does.
fn is_scenario(path: &Path) -> bool {
    let mut head = Vec::new();
    let has_section = |line: &str| {
        ["[[body]]", "[[group]]", "[[background]]"].iter().any(|section| line.trim_start().starts_with(section))
    };
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml"))
        || path.is_file()
            && File::open(path).and_then(|file| file.take(8192).read_to_end(&mut head)).is_ok()
            && String::from_utf8_lossy(&head).lines().any(has_section)
}
