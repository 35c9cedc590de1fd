//! The grammar of a unit: factors joined by a space, `*` or `/`, each a name, a number or a bracket, with a power.

use super::{Dimension, Ratio, Unit, UnitError, catalogue};

/// Longer text is no unit, and this bounds the nesting of brackets.
const LONGEST: usize = 64;

/// Splits `"250 day"` or `"250day"` into the number and the text of the unit, which may be empty.
pub fn split_quantity(text: &str) -> Option<(f64, &str)> {
    let text = text.trim();
    let numeric = text.find(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c)).unwrap_or(text.len());
    // In `1earthMass` the e belongs to the unit.
    let (number, unit) = text.split_at(text[..numeric].trim_end_matches(['e', 'E']).len());
    // A unit that starts with a digit is more likely the rest of `1 000 km` than a factor.
    let unit = Some(unit.trim_start()).filter(|unit| !unit.starts_with(|c: char| c.is_ascii_digit() || c == ','))?;
    Some((number.parse().ok()?, unit))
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
        UnitError::Malformed(self.text.chars().take(LONGEST).collect())
    }

    fn whole(&mut self) -> Result<Unit, UnitError> {
        if self.text.len() > LONGEST {
            return Err(self.malformed());
        }
        // Names of two words, such as "solar masses".
        if let Some(named) = catalogue::find(self.text).filter(|named| named.dimension == Dimension::MASS) {
            return Ok(Unit {
                text: named.names[0].to_owned(),
                size: Ratio::of(named.size),
                dimension: named.dimension,
            });
        }
        let unit = self.product()?;
        if self.rest.is_empty() && unit.size.apply(1.0).is_normal() { Ok(unit) } else { Err(self.malformed()) }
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
                let text = start[..start.len() - self.rest.len()].trim().to_owned();
                return Ok(Unit { text, size, dimension });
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
            let digits = self.take_while(|c| c.is_ascii_digit() || "+-.eE".contains(c));
            let size = Ratio::of(digits.parse().map_err(|_| self.malformed())?);
            return Ok(Unit { text: digits.to_owned(), size, dimension: Dimension::NUMBER });
        }
        match self.take_while(|c| c.is_alphabetic() || "_°☉⊙⊕".contains(c)) {
            "" => Err(self.malformed()),
            word => {
                let named = catalogue::find(word).ok_or_else(|| UnitError::Unknown(word.to_owned()))?;
                Ok(Unit { text: word.to_owned(), size: Ratio::of(named.size), dimension: named.dimension })
            }
        }
    }

    /// `^2`, `**2`, `²`, the bare `-1` of `s-1`, or nothing.
    fn power(&mut self) -> Result<i32, UnitError> {
        const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻";
        let marked = self.skip("^") || self.skip("**");
        let typed = self.take_while(|c| c.is_ascii_digit() || c == '-' || RAISED.contains(c));
        if typed.is_empty() && !marked {
            return Ok(1);
        }
        let lower = |c| RAISED.chars().zip("0123456789-".chars()).find(|pair| pair.0 == c).map_or(c, |pair| pair.1);
        typed.chars().map(lower).collect::<String>().parse::<i8>().map(i32::from).map_err(|_| self.malformed())
    }
}
