//! The grammar of a unit: factors joined by a space, `*` or `/`, each a name, a number or a bracket, with a power.

use super::{Dimension, Ratio, Unit, UnitError, catalogue};

/// Longer text is no unit, and this bounds the nesting of brackets.
const LONGEST: usize = 200;

/// Splits `"250 day"` or `"250day"` into the number and the text of the unit, which may be empty.
pub fn split_quantity(text: &str) -> Option<(f64, &str)> {
    let (number, unit) = split_number(text.trim());
    // A unit that starts with a digit is more likely the rest of `1 000 km` than a factor.
    let unit = Some(unit.trim_start()).filter(|unit| !unit.starts_with(|c: char| c.is_ascii_digit() || c == ','))?;
    Some((number.parse().ok()?, unit))
}

fn split_number(text: &str) -> (&str, &str) {
    let numeric = text.find(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c)).unwrap_or(text.len());
    // In `1earthMass` the e belongs to the unit.
    text.split_at(text[..numeric].trim_end_matches(['e', 'E']).len())
}

/// Splits off the whole-number power that `text` starts with: `-3`, `−3`, `⁻³`, `(-3)` or `{-3}`.
pub fn split_power(text: &str) -> Option<(i32, &str)> {
    let inside = text.strip_prefix(['(', '{']);
    let text = inside.unwrap_or(text);
    let (sign, text) = match text.strip_prefix(['-', '−', '–', '⁻']) {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix(['+', '⁺']).unwrap_or(text)),
    };
    let digit = |c: char| c.to_digit(10).or_else(|| Some("⁰¹²³⁴⁵⁶⁷⁸⁹".chars().position(|raised| raised == c)? as u32));
    let (digits, rest) = text.split_at(text.find(|c| digit(c).is_none()).unwrap_or(text.len()));
    let mut digits = digits.chars().filter_map(digit).map(|digit| digit as i32);
    let power =
        digits.next().and_then(|first| digits.try_fold(first, |n, next| n.checked_mul(10)?.checked_add(next)))?;
    Some((sign * power, if inside.is_some() { rest.strip_prefix([')', '}'])? } else { rest }))
}

pub(super) fn unit(text: &str) -> Result<Unit, UnitError> {
    Reader::new(text).whole()
}

pub(super) fn time_part(text: &str) -> Option<Unit> {
    let mut reader = Reader::new(text);
    reader.whole().ok()?;
    reader.last_time
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    /// The latest factor that was a time.
    last_time: Option<Unit>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        Self { text: text.trim(), rest: text.trim(), last_time: None }
    }

    fn malformed(&self) -> UnitError {
        UnitError::malformed(self.text)
    }

    fn whole(&mut self) -> Result<Unit, UnitError> {
        if self.text.len() > LONGEST {
            return Err(self.malformed());
        }
        match self.product() {
            Ok(unit) if self.rest.is_empty() && unit.size.is_usable() => Ok(unit),
            Ok(_) => Err(self.malformed()),
            // A name of two words, such as "solar masses", comes second: "g yr" is not Gyr.
            Err(error) => catalogue::find(self.text).map(|named| named.called(named.names[0])).ok_or(error),
        }
    }

    fn skip(&mut self, sign: &str) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len()));
        taken
    }

    fn product(&mut self) -> Result<Unit, UnitError> {
        let start = self.rest;
        let (mut size, mut dimension, mut sign) = (Ratio::ONE, Dimension::NUMBER, 1);
        loop {
            let factor = self.factor()?;
            let power = sign * self.power()?;
            size = size.times(factor.size, power);
            dimension.0 = std::array::from_fn(|base| dimension.0[base] + power * factor.dimension.0[base]);
            if dimension.0.iter().any(|power| power.abs() > 9) {
                return Err(self.malformed());
            }
            if factor.dimension == Dimension::TIME {
                self.last_time = Some(factor);
            }
            self.rest = self.rest.trim_start();
            if self.rest.is_empty() || self.rest.starts_with(')') {
                let words: Vec<&str> = start[..start.len() - self.rest.len()].split_whitespace().collect();
                return Ok(Unit { text: words.join(" "), size, dimension });
            }
            sign = if self.skip("/") || self.skip("per ") { -1 } else { 1 };
            let _ = self.skip("*") || self.skip("·") || self.skip(".");
        }
    }

    fn factor(&mut self) -> Result<Unit, UnitError> {
        if self.skip("(") {
            let inner = self.product()?;
            return if self.skip(")") { Ok(inner) } else { Err(self.malformed()) };
        }
        self.rest = self.rest.trim_start();
        if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            let digits;
            (digits, self.rest) = split_number(self.rest);
            let size = Ratio::of(digits.parse().map_err(|_| self.malformed())?);
            return Ok(Unit { text: digits.to_owned(), size, dimension: Dimension::NUMBER });
        }
        match self.take_while(|c| c.is_alphabetic() || "_°☉⊙⊕".contains(c)) {
            "" => Err(self.malformed()),
            word => {
                let named = catalogue::find(word).ok_or_else(|| UnitError::Unknown(word.to_owned()))?;
                Ok(named.called(word))
            }
        }
    }

    /// `^2`, `**2`, `²`, `^{-1}`, the bare `-1` of `s-1`, or nothing.
    fn power(&mut self) -> Result<i32, UnitError> {
        let marked = self.skip("^") || self.skip("**");
        match split_power(self.rest) {
            Some((power @ -99..=99, rest)) if marked || !self.rest.starts_with(['(', '{', '+']) => {
                self.rest = rest;
                Ok(power)
            }
            _ if marked => Err(self.malformed()),
            _ => Ok(1),
        }
    }
}
