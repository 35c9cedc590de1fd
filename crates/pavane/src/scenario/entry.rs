//! A value as it was typed, with the place that it came from, and the ways to read it.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use pavane_core::text;
use pavane_formats::{InputError, Place};

use super::keys::Key;

/// The text of a scenario file.
#[derive(Debug)]
pub(crate) struct Source {
    /// What to call it in a message.
    pub name: String,
    pub text: String,
    /// Where the files that it names are looked for.
    pub folder: PathBuf,
}

/// Where a value was typed.
#[derive(Clone, Debug)]
pub(crate) enum Origin {
    File(Arc<Source>, Range<usize>),
    /// A flag or the name of an input, as it should be quoted.
    Flag(Arc<str>),
    /// An argument of a call, whose place the caller knows.
    Call,
}

impl Origin {
    pub fn refuse(&self, cause: impl fmt::Display) -> InputError {
        InputError::new(cause).at(self.place())
    }

    pub fn place(&self) -> Option<Place> {
        match self {
            Self::File(source, span) => Some(Place::span(&source.name, &source.text, span.clone())),
            Self::Flag(flag) => Some(Place::named(flag)),
            Self::Call => None,
        }
    }

    pub fn is_file(&self) -> bool {
        matches!(self, Self::File(..))
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Typed {
    /// Text, or a number or a boolean as it was spelt. The key decides how it is read, so `--frames 10` and
    /// `frames = 10` are one thing.
    Word(String),
    List(Vec<Entry>),
}

/// The value of one key.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: &'static Key,
    pub value: Typed,
    pub origin: Origin,
}

impl Entry {
    /// One that reads back to the same bits.
    pub fn of_number(key: &'static Key, number: f64, origin: Origin) -> Self {
        Self { key, value: Typed::Word(format!("{number:?}")), origin }
    }

    pub fn refuse(&self, cause: impl fmt::Display) -> InputError {
        self.origin.refuse(cause)
    }

    /// What the user called its key.
    fn name(&self) -> &'static str {
        self.key.flag.filter(|_| matches!(self.origin, Origin::Call)).unwrap_or(self.key.name())
    }

    /// The refusal of a value that is not `expected`.
    pub fn mismatch(&self, expected: impl fmt::Display) -> InputError {
        let name = self.name();
        match &self.value {
            Typed::Word(word) => Self::wrong_word(name, expected, word).at(self.origin.place()),
            Typed::List(items) => {
                self.refuse(format_args!("`{name}` must be {expected}, not a list of {}", items.len()))
            }
        }
    }

    /// The same for a `word` that is given for `name`, wherever that was.
    pub fn wrong_word(name: &str, expected: impl fmt::Display, word: &str) -> InputError {
        InputError::new(format_args!("`{name}` must be {expected}, not `{word:.60}`"))
    }

    pub fn text(&self) -> Result<&str, InputError> {
        match &self.value {
            Typed::Word(word) => Ok(word),
            Typed::List(_) => Err(self.mismatch("one value")),
        }
    }

    /// The items of a list, or of text with commas between them.
    pub fn items(&self) -> Vec<Self> {
        match &self.value {
            Typed::List(items) => items.clone(),
            Typed::Word(word) => word.split(',').map(|item| self.with(item.trim())).collect(),
        }
    }

    /// Another value for the same key from the same place.
    pub fn with(&self, word: &str) -> Self {
        Self { key: self.key, value: Typed::Word(word.to_owned()), origin: self.origin.clone() }
    }

    pub fn switch(&self) -> Result<bool, InputError> {
        self.choice(&[true, false], |value| if value { "true" } else { "false" })
    }

    /// A whole number within `range`. It may be spelt `1e5`.
    pub fn count(&self, range: std::ops::RangeInclusive<u64>) -> Result<u64, InputError> {
        let word = self.text()?.trim();
        let spelt_as_float = || word.parse::<f64>().ok().filter(|n| n.fract() == 0.0 && (0.0..9e15).contains(n));
        let count = word.parse().ok().or_else(|| spelt_as_float().map(|count| count as u64));
        count
            .filter(|count| range.contains(count))
            .ok_or_else(|| self.mismatch(format_args!("a whole number from {} to {}", range.start(), range.end())))
    }

    /// The one of `options` that has this `name`.
    pub fn choice<T: Copy>(&self, options: &[T], name: impl Fn(T) -> &'static str) -> Result<T, InputError> {
        let word = self.text()?.trim();
        options.iter().copied().find(|&option| name(option).eq_ignore_ascii_case(word)).ok_or_else(|| {
            let names = || options.iter().map(|&option| name(option));
            let error = self.mismatch(text::list(names(), "or"));
            match text::nearest(word, names()) {
                Some(near) => error.remedy(format_args!("did you mean `{near}`?")),
                None => error,
            }
        })
    }

    /// The file that it names, seen from the working folder.
    pub fn path(&self) -> Result<PathBuf, InputError> {
        Ok(match &self.origin {
            Origin::File(source, _) => source.folder.join(self.text()?),
            _ => PathBuf::from(self.text()?),
        })
    }
}

/// The entries of one body, of one group, or of the rest of a scenario.
#[derive(Clone, Debug)]
pub(crate) struct Section {
    pub entries: Vec<Entry>,
    /// Where it begins.
    pub origin: Origin,
}

impl Section {
    pub fn new(origin: Origin) -> Self {
        Self { entries: Vec::new(), origin }
    }

    pub fn get(&self, key: &Key) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.key.path == key.path)
    }

    /// The value of `key` by `read`, if it is given.
    pub fn read<'a, T>(
        &'a self,
        key: &Key,
        read: impl FnOnce(&'a Entry) -> Result<T, InputError>,
    ) -> Result<Option<T>, InputError> {
        self.get(key).map(read).transpose()
    }

    /// Whichever of `rivals` is given.
    pub fn one_of(&self, rivals: &[&Key]) -> Result<Option<&Entry>, InputError> {
        let mut given = rivals.iter().filter_map(|key| self.get(key));
        match (given.next(), given.next()) {
            (Some(first), Some(second)) => Err(second
                .refuse(format_args!("`{}` and `{}` are both given", first.key.name(), second.key.name()))
                .remedy("each decides the other: keep one")),
            (first, _) => Ok(first),
        }
    }

    pub fn insert(&mut self, entry: Entry) {
        self.remove(entry.key);
        self.entries.push(entry);
    }

    pub fn remove(&mut self, key: &Key) {
        self.entries.retain(|entry| entry.key.path != key.path);
    }
}
