//! Numbers kept in two words, for about 32 digits (Dekker 1971; Knuth's two-sum).

use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};

/// The unrounded sum `high + low`, where `low` is below the last digit of `high`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Twofold<T = f64> {
    pub high: T,
    pub low: T,
}

/// `large + small` as a [`Twofold`], exactly, for numbers or vectors. A macro, because a `const fn` cannot be generic
/// over operators.
macro_rules! two_sum {
    ($a:expr, $b:expr) => {{
        let (a, b) = ($a, $b);
        let high = a + b;
        let from_b = high - a;
        Twofold { high, low: (a - (high - from_b)) + (b - from_b) }
    }};
}

impl<T: Copy + Add<Output = T> + Sub<Output = T>> Twofold<T> {
    /// Adds `large` exactly, and `small` with a rounding at its own size.
    #[inline(always)]
    pub fn gain(self, large: T, small: T) -> Self {
        let sum = two_sum!(self.high, large);
        let low = (sum.low + self.low) + small;
        let high = sum.high + low;
        Self { high, low: low - (high - sum.high) }
    }
}

impl Twofold {
    pub const fn of(high: f64) -> Self {
        Self { high, low: 0.0 }
    }

    pub const fn plus(self, other: Self) -> Self {
        let sum = two_sum!(self.high, other.high);
        two_sum!(sum.high, sum.low + (self.low + other.low))
    }

    pub const fn minus(self, other: Self) -> Self {
        self.plus(Self { high: -other.high, low: -other.low })
    }

    pub const fn times(self, other: Self) -> Self {
        const fn halves(value: f64) -> (f64, f64) {
            let spread = value * 134_217_729.0;
            let upper = spread - (spread - value);
            (upper, value - upper)
        }
        let ((a, a_rest), (b, b_rest)) = (halves(self.high), halves(other.high));
        let product = self.high * other.high;
        let rounding = ((a * b - product) + a * b_rest + a_rest * b) + a_rest * b_rest;
        two_sum!(product, rounding + (self.high * other.low + self.low * other.high))
    }

    pub const fn over(self, other: Self) -> Self {
        let first = self.high / other.high;
        two_sum!(first, self.minus(other.times(Self::of(first))).high / other.high)
    }
}
