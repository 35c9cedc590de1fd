//! Refused input: what is wrong, where, and what to do.

use std::fmt;
use std::ops::Range;
use std::path::Path;

/// How many characters of a long line are shown on each side of the fault.
const CONTEXT: usize = 50;

/// Where in the input a fault lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// A file with its line, or a flag.
    label: String,
    /// The text there, and the characters of it to underline.
    excerpt: Option<(String, Range<usize>)>,
}

impl Place {
    /// A place known only by a name, such as a flag.
    pub fn named(label: impl fmt::Display) -> Self {
        Self { label: label.to_string(), excerpt: None }
    }

    /// A whole file.
    pub fn file(path: &Path) -> Self {
        Self::named(path.display())
    }

    /// A whole line of a file, counted from 1.
    pub fn line(file: impl fmt::Display, line: usize) -> Self {
        Self::named(format_args!("{file}, line {line}"))
    }

    /// The bytes `span` of `text`, which is the content of `file`.
    pub fn span(file: impl fmt::Display, text: &str, span: Range<usize>) -> Self {
        let boundary = |at: usize| (0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0);
        let (before, after) = text.split_at(boundary(span.start));
        let lone_returns = before.matches('\r').count() - before.matches("\r\n").count();
        let line = 1 + before.matches('\n').count() + lone_returns;

        let head = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let tail = after.split(['\n', '\r']).next().unwrap_or_default();
        let head: Vec<char> = head.chars().rev().take(CONTEXT).collect();
        let width = tail.char_indices().take(CONTEXT).take_while(|&(at, _)| at < span.len()).count().max(1);
        let shown = head.iter().copied().rev().chain(tail.chars().take(width + CONTEXT));
        let shown = shown.map(|c| if c.is_control() { ' ' } else { c }).collect();
        Self { excerpt: Some((shown, head.len()..head.len() + width)), ..Self::line(file, line) }
    }
}

/// What sort of fault it is, for a caller that treats some apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// A value, a file or a combination that cannot be used.
    Value,
    /// A key or a keyword that does not exist.
    UnknownKey,
    /// A body that does not exist.
    UnknownBody,
}

/// Input that was refused. It prints as the cause, then the place, then the remedies, one to a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputError {
    fault: Fault,
    cause: String,
    place: Option<Box<Place>>,
    remedies: Vec<String>,
}

impl InputError {
    /// A refusal for this cause.
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { fault: Fault::Value, cause: cause.to_string(), place: None, remedies: Vec::new() }
    }

    /// Says where, unless that is known already.
    #[must_use]
    pub fn at(mut self, place: impl Into<Option<Place>>) -> Self {
        self.place = self.place.or_else(|| place.into().map(Box::new));
        self
    }

    /// Says what sort of fault it is.
    #[must_use]
    pub fn because(self, fault: Fault) -> Self {
        Self { fault, ..self }
    }

    /// Says what the cause is about, such as a body.
    #[must_use]
    pub fn about(mut self, subject: impl fmt::Display) -> Self {
        self.cause = format!("{subject}: {}", self.cause);
        self
    }

    /// Adds a line on what to do.
    #[must_use]
    pub fn remedy(mut self, remedy: impl fmt::Display) -> Self {
        self.remedies.push(remedy.to_string());
        self
    }

    /// What sort of fault it is.
    pub fn fault(&self) -> Fault {
        self.fault
    }

    /// What is wrong, without the place or the remedies.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)?;
        if let Some(place) = &self.place {
            write!(f, "\n  in {}", place.label)?;
            if let Some((text, marked)) = &place.excerpt {
                write!(f, "\n    | {text}\n    | {}{}", " ".repeat(marked.start), "^".repeat(marked.len()))?;
            }
        }
        self.remedies.iter().try_for_each(|remedy| write!(f, "\n  {remedy}"))
    }
}

impl std::error::Error for InputError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fault_is_underlined_on_its_line() {
        let place = Place::span("a.toml", "G = 1\r\nnäme = 3\r\n", 15..16);
        let error = InputError::new("not text").at(place).remedy("quote it");
        assert_eq!(error.to_string(), "not text\n  in a.toml, line 2\n    | näme = 3\n    |        ^\n  quote it");
    }
}
