//! SIMD levels, chosen at run time, and the vectors that kernels are written in.
//!
//! A kernel is generic over [`Simd`] and is entered through [`dispatch!`]. Everything that it calls on vectors must be
//! `#[inline(always)]`, closures included: a function left out of line is compiled without the level's instructions and
//! runs twenty times slower.

use std::fmt;

use fearless_simd::{Level, SimdFloatElement, f32x8, f64x8, prelude::*};

/// The width of every kernel's vectors, whatever the width of the registers, so that sums keep one order.
pub(crate) const LANES: usize = 8;

/// A set of vector instructions that this processor has.
#[derive(Clone, Copy)]
pub struct SimdLevel {
    name: &'static str,
    pub(crate) level: Level,
}

impl SimdLevel {
    /// Every level that this processor can run, the fastest first. The last is `portable`, which is plain Rust.
    pub fn available() -> Vec<Self> {
        #[allow(unused_variables, reason = "some processors have only the portable level")]
        let best = Level::new();
        let levels = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx512", best.as_avx512().map(Level::Avx512)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx2", best.as_avx2().map(Level::Avx2)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
            #[cfg(target_arch = "aarch64")]
            ("neon", best.as_neon().map(Level::Neon)),
            ("portable", Some(Level::fallback())),
        ];
        levels.into_iter().filter_map(|(name, level)| Some(Self { name, level: level? })).collect()
    }

    /// `avx512`, `avx2`, `sse4.2`, `neon` or `portable`.
    pub fn name(self) -> &'static str {
        self.name
    }
}

impl Default for SimdLevel {
    /// The fastest.
    fn default() -> Self {
        Self::available()[0]
    }
}

impl fmt::Debug for SimdLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// Evaluates an expression with `$simd` bound to the token of a [`SimdLevel`]. Unlike the library's own macro it
/// compiles only the levels above, and leaves it to the kernel to call `vectorize`. The constant `$tuned` is true for
/// the levels of current processors, which are worth the time to compile special cases for.
macro_rules! dispatch {
    ($level:expr, $simd:ident $(, $tuned:ident)? => $call:expr) => {
        match $level.level {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx512($simd) => { $(const $tuned: bool = true;)? $call }
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx2($simd) => { $(const $tuned: bool = true;)? $call }
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Sse4_2($simd) => { $(const $tuned: bool = false;)? $call }
            #[cfg(target_arch = "aarch64")]
            fearless_simd::Level::Neon($simd) => { $(const $tuned: bool = true;)? $call }
            _ => {
                $(const $tuned: bool = false;)?
                let $simd = fearless_simd::Fallback::new();
                $call
            }
        }
    };
}
pub(crate) use dispatch;

/// Compiles an expression with the instructions of the token `$simd`.
macro_rules! vectorized {
    ($simd:expr, $body:expr) => {
        $simd.vectorize(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use vectorized;

/// `f64`, or `f32` for runs that show what precision does.
pub trait Real: SimdFloatElement + Into<f64> + Send + Sync + 'static {
    /// Eight of them.
    type Lanes<S: Simd>: SimdFloat<S, Element = Self, Array = [Self; LANES]>;
    /// A distance whose square is finite and from which nothing pulls.
    const FAR: Self;
    /// The nearest to `value`.
    fn of(value: f64) -> Self;
}

impl Real for f64 {
    type Lanes<S: Simd> = f64x8<S>;
    const FAR: Self = 1e150;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }
}

impl Real for f32 {
    type Lanes<S: Simd> = f32x8<S>;
    const FAR: Self = 1e18;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value as f32
    }
}
