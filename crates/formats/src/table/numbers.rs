//! Numbers as people write them: `1.5D3`, `−0,25`, `1 000`, `6×10^24 kg`.
//!
//! `1,234` and `1.234` mean different things in different countries. They are read as decimals at first, while
//! [`Notation`] gathers what the other cells show; it then confirms that, asks for a second reading, or refuses.

use pavane_core::units::split_power;

use super::cells::{Source, clipped};
use crate::InputError;

/// The two marks that serve both for decimals and between thousands.
const MARKS: [char; 2] = ['.', ','];

/// Marks that stand only between thousands.
const SPACERS: [char; 7] = [' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '’', '_'];

/// Longer text is no number. The exact decimal form of any `f64` is shorter.
const LONGEST: usize = 1200;

/// What the cells have shown about one of [`MARKS`].
#[derive(Clone, Copy, Default)]
struct Usage<'a> {
    for_decimals: bool,
    for_thousands: bool,
    /// The first cell in which it could be either.
    doubtful: Option<&'a str>,
}

/// A reader of numbers that learns how its table writes them.
#[derive(Clone, Copy, Default)]
pub struct Notation<'a> {
    /// The mark that is known to stand between thousands.
    pub thousands: Option<char>,
    usage: [Usage<'a>; 2],
}

/// Whether `text` is a number, with or without a unit.
pub fn is_number(text: &str) -> bool {
    Notation::default().read(text).is_some()
}

impl<'a> Notation<'a> {
    /// The number in a cell, and the text of its unit, which may be empty.
    #[inline]
    pub fn read(&mut self, cell: &'a str) -> Option<(f64, &'a str)> {
        self.read_plain(cell).map(|value| (value, "")).or_else(|| self.read_unusual(cell))
    }

    /// The quick way, for a number as a program writes it, or as that with a decimal comma.
    #[inline]
    fn read_plain(&mut self, cell: &str) -> Option<f64> {
        let [point, comma] = &mut self.usage;
        if matches!(cell.as_bytes(), [.., b'.' | b',', _, _, _]) && cell.len() <= "-123.456".len() {
            return None;
        }
        if let Ok(value) = fast_float2::parse(cell) {
            point.for_decimals = point.for_decimals || cell.contains('.');
            return Some(value);
        }
        let mut copy = [0; 32];
        let copy = copy.get_mut(..cell.len())?;
        copy.copy_from_slice(cell.as_bytes());
        *copy.split_last_mut()?.1.iter_mut().find(|byte| **byte == b',')? = b'.';
        fast_float2::parse(copy).ok().inspect(|_| comma.for_decimals = true)
    }

    fn read_unusual(&mut self, cell: &'a str) -> Option<(f64, &'a str)> {
        // An apostrophe makes a spreadsheet keep the digits; a comma or a semicolon may be left over from a program.
        let text = Some(cell.trim().trim_start_matches('\'').trim_end_matches([',', ';']));
        let (sign, text) = signed(text.filter(|text| text.len() <= LONGEST)?);
        let end = text.find(|c: char| !c.is_ascii_digit() && !MARKS.contains(&c) && !SPACERS.contains(&c));
        let (digits, rest) = text.split_at(text[..end.unwrap_or(text.len())].trim_end().len());
        let (exponent, unit) = exponent(rest).unwrap_or((0, rest));
        if !unit.trim_start().chars().next().is_none_or(char::is_alphabetic) {
            return None;
        }
        let (whole, fraction) = self.whole_and_fraction(cell, digits, unit.len() < rest.len())?;
        let mut plain = String::with_capacity(digits.len() + 8);
        plain.push_str(sign);
        whole.split(|c: char| !c.is_ascii_digit()).for_each(|group| plain.push_str(group));
        plain.extend([".", fraction, "e", itoa::Buffer::new().format(exponent)]);
        Some((plain.parse().ok()?, unit.trim_start()))
    }

    /// Parts `digits` at their decimal mark, and notes what they show about the marks.
    fn whole_and_fraction(&mut self, cell: &'a str, digits: &'a str, has_exponent: bool) -> Option<(&'a str, &'a str)> {
        let (mut whole, mut fraction) = (digits, "");
        if let Some(at) = digits.rfind(MARKS) {
            let mark = char::from(digits.as_bytes()[at]);
            let usage = &mut self.usage[usize::from(mark == ',')];
            let is_doubtful = !has_exponent && digits.len() <= "123,456".len() && is_grouped(digits, mark);
            if !(digits[..at].contains(mark) || is_doubtful && self.thousands == Some(mark)) {
                (whole, fraction) = (&digits[..at], &digits[at + 1..]);
                usage.for_decimals |= !is_doubtful;
                usage.doubtful = usage.doubtful.or(is_doubtful.then_some(cell));
            }
        }
        if let Some(mark) = whole.chars().find(|c| !c.is_ascii_digit()) {
            if !is_grouped(whole, mark) {
                return None;
            }
            if MARKS.contains(&mark) {
                self.usage[usize::from(mark == ',')].for_thousands = true;
            }
        }
        Some((whole, fraction))
    }

    /// Once every cell is read: nothing if the numbers stand, or the notation in which to read them again.
    pub fn verdict(self, source: Source, is_comma_separated: bool) -> Result<Option<Self>, InputError> {
        let [point, mut comma] = self.usage;
        // A spreadsheet that separates cells with commas has no decimal commas, and quotes "384,400".
        comma.for_thousands |= is_comma_separated && point.for_decimals && comma.doubtful.is_some();
        let mut again = None;
        for (mark, own, other) in [(',', comma, point), ('.', point, comma)] {
            let Some(cell) = own.doubtful else { continue };
            // A point is a decimal unless the table suggests otherwise; a comma only if the table shows it.
            let may_be_decimal = own.for_decimals || mark == '.' && !own.for_thousands && !other.for_decimals;
            if own.for_thousands && !may_be_decimal && again.is_none() {
                again = Some(Self { thousands: Some(mark), ..Self::default() });
            } else if !may_be_decimal || own.for_thousands || mark == '.' && other.for_decimals {
                let (shown, whole) = (clipped(cell), clipped(&cell.replace(mark, "")));
                let decimal = clipped(&cell.replace(mark, "."));
                return Err(source
                    .refuse(cell, format!("`{shown}` could mean {whole} or {decimal}"))
                    .remedy("write every number with a decimal point, and with no mark between thousands"));
            }
        }
        Ok(again)
    }
}

/// Whether `digits` are thousands with `mark` between them: `12,345,678`.
fn is_grouped(digits: &str, mark: char) -> bool {
    let is_group = |group: &str, least| (least..=3).contains(&group.len()) && group.bytes().all(|b| b.is_ascii_digit());
    let mut groups = digits.split(mark);
    !digits.starts_with('0') && groups.next().is_some_and(|first| is_group(first, 1)) && groups.all(|g| is_group(g, 3))
}

/// The sign that `text` starts with, as Rust reads it, and the rest.
fn signed(text: &str) -> (&'static str, &str) {
    text.strip_prefix(['-', '−', '–', '‐', '‑'])
        .map_or(("", text.strip_prefix('+').unwrap_or(text)), |rest| ("-", rest))
}

/// The power of ten that `text` starts with (`e-3`, `D+03`, `×10^3`, ` x 10³`), and the rest.
fn exponent(text: &str) -> Option<(i32, &str)> {
    let power = text.strip_prefix(['e', 'E', 'd', 'D']).or_else(|| {
        let power = text.trim_start().strip_prefix(['x', 'X', '×', '*', '·'])?.trim_start().strip_prefix("10")?;
        // In `6 x 1024` a superscript has been lost.
        power
            .strip_prefix('^')
            .or(power.strip_prefix("**"))
            .or(power.starts_with(|c: char| !c.is_ascii()).then_some(power))
    })?;
    split_power(power)
}
