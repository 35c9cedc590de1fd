//! A value as a program gives it.

use pavane_core::units::{Dimension, Units};
use pavane_formats::InputError;

use crate::plan::Measures;

/// The value of a setting or of a body's key. Numbers, text, booleans and arrays of those convert to it, so a call can
/// say `5.2`, `"1 Mjup"` or `[0.0, 1.0]`.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A number in the units of the run.
    Number(f64),
    /// A word, or a number with or without its unit.
    Text(String),
    /// The components of a vector, or several names.
    List(Vec<Self>),
    /// Keys and their values, such as the elements of an orbit.
    Table(Vec<(String, Self)>),
}

impl Value {
    /// The number that it comes to in `units`, as a quantity of this `dimension`. A message calls it `name`.
    ///
    /// ```
    /// use pavane::{Dimension, Units, Value};
    ///
    /// let units = Units::parse("km", "h", "kg").unwrap();
    /// assert_eq!(Value::from("10 m/s").measure("speed", Dimension::SPEED, Some(&units)), Ok(36.0));
    /// ```
    pub fn measure(&self, name: &str, dimension: Dimension, units: Option<&Units>) -> Result<f64, InputError> {
        let word = match self {
            Self::Number(number) if number.is_finite() => return Ok(*number),
            Self::Number(number) => format!("{number:?}"),
            Self::Text(text) => text.clone(),
            _ => return Err(InputError::new(format_args!("`{name}` must be one value"))),
        };
        Measures::of(units.cloned()).quantity(name, &word, dimension, false)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

macro_rules! as_text {
    ($($type:ty),*) => {
        $(impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::Text(value.to_string())
            }
        })*
    };
}

// Whole numbers are kept as text, because a seed has more digits than an `f64`.
as_text!(&str, String, &String, bool, i32, i64, u32, u64, usize);

impl<T: Into<Self>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Self::List(items.map(Into::into).into())
    }
}

impl<T: Into<Self>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
