//! Cutting text into lines and cells.
//!
//! A CSV parser does not fit here: people pad their quotes, line columns up with spaces and add comments, and a
//! message needs the place of each cell. So a cell is a slice of the text, and its place follows from its address.

use std::borrow::Cow;
use std::fmt::Display;

use memchr::{memchr, memchr2, memchr2_iter, memchr3};

use crate::write::{is_padding, unguarded};
use crate::{InputError, Place};

/// The limit on the cells of one row.
pub const MOST_CELLS: usize = 1000;

/// What a spreadsheet leaves of a failed formula. Taken for a comment, one would make its row vanish.
const FAILED_FORMULAS: [&str; 7] = ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"];

/// A table's text, and what messages call it.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

impl<'a> Source<'a> {
    fn offset(self, part: &str) -> usize {
        part.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr())
    }

    /// A refusal that points at `part`: a slice of the text, or else one of the headings given in its place.
    pub fn refuse(self, part: &str, cause: impl Display) -> InputError {
        let start = self.offset(part);
        InputError::new(cause).at(if start <= self.text.len() {
            Place::span(self.name, self.text, start..start + part.len())
        } else {
            Place::named(format_args!("the --columns of {}", self.name))
        })
    }

    /// Makes one cell of `cells[first..=last]` and the spaces between them.
    pub fn join(self, cells: &mut Vec<Cell<'a>>, first: usize, last: usize) {
        let end = self.offset(cells[last].text) + cells[last].text.len();
        cells[first].text = &self.text[self.offset(cells[first].text)..end];
        cells.drain(first + 1..=last);
    }

    /// The first line that holds anything.
    pub fn first_line(self) -> Option<Line<'a>> {
        self.line_from(self.text.len() - self.text.trim_start_matches('\u{feff}').len(), 1)
    }

    fn line_from(self, mut start: usize, mut number: usize) -> Option<Line<'a>> {
        loop {
            let rest = &self.text[start..];
            // Bare separators and the rules of a drawn table hold nothing, unless a quote is left open.
            let is_filler = |c: char| c.is_whitespace() || ",;|\"-=:+`\x1a".contains(c);
            let end = rest.find(|c| matches!(c, '\n' | '\r') || !is_filler(c))?;
            if !rest[end..].starts_with(['\n', '\r']) || rest[..end].matches('"').count() % 2 == 1 {
                let comment = after_comment_mark(rest.trim_start());
                let start = comment.map_or(start, |comment| self.offset(comment));
                return Some(Line { source: self, start, number, is_comment: comment.is_some() });
            }
            (start, number) = (self.next_line_start(start), number + 1);
        }
    }

    fn line_end(self, from: usize) -> usize {
        memchr2(b'\n', b'\r', &self.text.as_bytes()[from..]).map_or(self.text.len(), |length| from + length)
    }

    fn next_line_start(self, from: usize) -> usize {
        let end = self.line_end(from);
        self.text.len().min(end + if self.text[end..].starts_with("\r\n") { 2 } else { 1 })
    }
}

/// What stands between cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    /// One character.
    Mark(u8),
    /// Pipes, with one more before the first cell, as in Markdown.
    Frame,
    /// Any run of spaces and tabs.
    Spaces,
    /// A tab or two spaces at least, so that a cell may hold several words.
    Gaps,
}

impl Separator {
    /// All that are tried. Where two serve equally, the earlier is taken.
    pub const USUAL: [Self; 7] = [
        Self::Mark(b','),
        Self::Mark(b';'),
        Self::Mark(b'\t'),
        Self::Mark(b'|'),
        Self::Frame,
        Self::Spaces,
        Self::Gaps,
    ];

    pub fn mark(self) -> Option<u8> {
        match self {
            Self::Mark(mark) => Some(mark),
            Self::Frame => Some(b'|'),
            Self::Spaces | Self::Gaps => None,
        }
    }

    /// How many of `bytes` come before the next separator or the end of the line.
    #[inline]
    fn reach(self, bytes: &[u8]) -> usize {
        let is_blank = |byte: &u8| *byte <= b' ' && b" \t\n\r".contains(byte);
        match self.mark() {
            Some(mark) => memchr3(mark, b'\n', b'\r', bytes),
            None if self == Self::Spaces => bytes.iter().position(is_blank),
            None => (0..bytes.len())
                .find(|&at| is_blank(&bytes[at]) && (bytes[at] != b' ' || bytes.get(at + 1).is_none_or(is_blank))),
        }
        .unwrap_or(bytes.len())
    }
}

/// One cell, without its padding or its quotes.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub text: &'a str,
    pub is_quoted: bool,
}

impl<'a> Cell<'a> {
    /// The text that was meant: quotes no longer doubled, and no apostrophe to guard against a formula.
    pub fn unescaped(self) -> Cow<'a, str> {
        let text = unguarded(self.text);
        if self.is_quoted && text.contains('"') { text.replace("\"\"", "\"").into() } else { text.into() }
    }
}

/// The start of a line that holds something; in a comment, of what follows the mark.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub source: Source<'a>,
    pub start: usize,
    /// Counted from 1.
    pub number: usize,
    pub is_comment: bool,
}

impl<'a> Line<'a> {
    pub fn text(self) -> &'a str {
        &self.source.text[self.start..self.source.line_end(self.start)]
    }

    /// The next line that holds anything, with no regard for quotes.
    pub fn following(self) -> Option<Self> {
        self.source.line_from(self.source.next_line_start(self.start), self.number + 1)
    }

    /// This line in a text that ends within `length` bytes of it, so that looking ahead costs little.
    pub fn within(self, length: usize) -> Self {
        let text = self.source.text;
        let end = (0..=text.len().min(self.start + length)).rfind(|&end| text.is_char_boundary(end));
        Self { source: Source { text: &text[..end.unwrap_or(0)], ..self.source }, ..self }
    }

    /// This line and those after it.
    pub fn onward(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |line| line.following())
    }

    /// Replaces `cells` with those of the row that starts here, and returns the line after the row.
    /// Only from cell number `width` on can a comment begin, so `Star #1` and `#ff8800` are safe before it.
    pub fn split(
        self,
        separator: Separator,
        width: usize,
        cells: &mut Vec<Cell<'a>>,
    ) -> Result<Option<Self>, InputError> {
        let (source, mark) = (self.source, separator.mark());
        let (mut rest, mut number) = (&source.text[self.start..], self.number);
        if separator == Separator::Frame {
            rest = unpadded(rest, mark).strip_prefix('|').unwrap_or(rest);
        }
        cells.clear();
        loop {
            if cells.len() == MOST_CELLS {
                let cause = format!("the row has more than the limit of {MOST_CELLS} cells");
                return Err(source.refuse(rest, cause).remedy("write one body to a line"));
            }
            rest = unpadded(rest, mark);
            if let Some((text, after)) = self.quoted(rest, mark)? {
                cells.push(Cell { text, is_quoted: true });
                number += text.matches(['\n', '\r']).count() - text.matches("\r\n").count();
                rest = after;
            } else {
                let (text, after) = rest.split_at(separator.reach(rest.as_bytes()));
                let comment =
                    (cells.len() + 1 >= width).then(|| comment_in(rest, text, cells.len() >= width)).flatten();
                cells.push(Cell { text: trimmed(&text[..comment.unwrap_or(text.len())]), is_quoted: false });
                rest = comment.map_or(after, |_| &source.text[source.line_end(source.offset(after))..]);
            }
            match rest.as_bytes().first() {
                None | Some(b'\n' | b'\r') => break,
                Some(&byte) if Some(byte) == mark => rest = &rest[1..],
                _ if mark.is_some() => break,
                _ => {}
            }
        }
        if mark.is_none() {
            cells.pop_if(|cell| cell.text.is_empty() && !cell.is_quoted);
        }
        Ok(source.line_from(source.next_line_start(source.offset(rest)), number + 1))
    }

    /// If `rest` opens with a quoted cell, its content and the text after it. `"Big" Ben` is not one.
    #[inline]
    fn quoted(self, rest: &'a str, mark: Option<u8>) -> Result<Option<(&'a str, &'a str)>, InputError> {
        let Some(inside) = rest.strip_prefix('"') else { return Ok(None) };
        let unclosed = || {
            let refusal = self.source.refuse(&rest[..1], "a quote is opened and not closed");
            refusal.remedy("close it at the end of its cell, and write a quote inside a cell twice")
        };
        let mut end = 0;
        loop {
            end += memchr(b'"', &inside.as_bytes()[end..]).ok_or_else(unclosed)?;
            if !inside[end + 1..].starts_with('"') {
                break;
            }
            end += 2;
        }
        let (text, closed) = (&inside[..end], &inside[end + 1..]);
        let after = unpadded(closed, mark);
        let is_padded = after.len() < closed.len();
        if after.bytes().next().is_none_or(|byte| matches!(byte, b'\n' | b'\r') || Some(byte) == mark)
            || is_padded && (mark.is_none() || after_comment_mark(after).is_some())
        {
            Ok(Some((text, after)))
        } else if text.contains(['\n', '\r']) {
            Err(unclosed())
        } else {
            Ok(None)
        }
    }
}

#[inline]
fn unpadded(text: &str, mark: Option<u8>) -> &str {
    &text[text.bytes().take_while(|&byte| matches!(byte, b' ' | b'\t') && Some(byte) != mark).count()..]
}

#[inline]
fn trimmed(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim_matches(is_padding),
    }
}

/// What follows the comment mark that `text` starts with, if it does.
pub fn after_comment_mark(text: &str) -> Option<&str> {
    let is_marked = text.starts_with(['#', '%', '!']) || text.starts_with("//");
    (is_marked && !FAILED_FORMULAS.iter().any(|failure| text.starts_with(failure)))
        .then(|| text.trim_start_matches(['#', '%', '!', '/']))
}

/// Where in `cell`, with which `rest` begins, a comment starts: after a space, or at once in a cell that is spare.
#[inline]
fn comment_in(rest: &str, cell: &str, is_spare: bool) -> Option<usize> {
    let after_spaces = memchr2_iter(b' ', b'\t', cell.as_bytes()).map(|space| space + 1).filter(|&at| at < cell.len());
    is_spare.then_some(0).into_iter().chain(after_spaces).find(|&at| {
        // Neither `Star #1` nor `error %,` holds one.
        let is_prose = |comment: &str| !comment.starts_with(|c: char| c.is_ascii_digit() || ",;|".contains(c));
        after_comment_mark(&rest[at..]).is_some_and(is_prose)
    })
}

/// `text` as a message shows it: short, and on one line.
pub fn clipped(text: &str) -> String {
    let mut characters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let shown: String = characters.by_ref().take(60).collect();
    if characters.next().is_some() { shown + "…" } else { shown }
}
