//! SIMD levels, chosen at run time, and the vectors that kernels are written in.
//!
//! A kernel is generic over [`Simd`] and is entered through [`dispatch!`]. Everything that it calls on vectors must be
//! `#[inline(always)]`, closures included: a function left out of line is compiled without the level's instructions and
//! runs twenty times slower.

use std::fmt;

use fearless_simd::{Level, SimdFloatElement, f32x4, f32x8, f32x16, f64x8, prelude::*};

/// The width of a kernel's vectors, or of each half of the widest, whatever the width of the registers.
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

/// A closure that is always inlined.
macro_rules! inlined {
    ($($closure:tt)*) => {
        std::convert::identity(
            #[inline(always)]
            $($closure)*,
        )
    };
}
pub(crate) use inlined;

/// One number for each lane, in memory.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub(crate) struct Row<R>(pub [R; LANES]);

impl<R: Real> Row<R> {
    /// The number of each lane.
    #[inline(always)]
    pub fn numbers() -> [R; LANES] {
        [R::from(0u8), R::from(1u8), R::from(2u8), R::from(3u8), R::from(4u8), R::from(5u8), R::from(6u8), R::from(7u8)]
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> R::Lanes<S> {
        R::Lanes::<S>::load_array_ref(simd, &self.0)
    }
}

/// A vector of one or two parts, each of eight lanes.
pub trait Numbers<S: Simd, R: Real>: SimdFloat<S, Element = R> {
    /// How many.
    const PARTS: usize = Self::LEN / LANES;

    /// The vector with these parts.
    fn of_parts(part: impl Fn(usize) -> R::Lanes<S>) -> Self;

    /// The sum of its parts.
    fn folded(self) -> R::Lanes<S>;

    /// Four vectors, from the `four` numbers of each lane.
    #[inline(always)]
    fn transposed(simd: S, four: impl Fn(usize) -> [R; 4]) -> [Self; 4] {
        let mut rows = [Self::splat(simd, R::default()); 4];
        for lane in 0..Self::LEN {
            rows.iter_mut().zip(four(lane)).for_each(|(row, number)| row[lane] = number);
        }
        rows
    }

    /// The vector with one number throughout each part.
    #[inline(always)]
    fn spread(simd: S, number: impl Fn(usize) -> R) -> Self {
        Self::of_parts(inlined!(|part| R::Lanes::<S>::splat(simd, number(part))))
    }
}

impl<S: Simd> Numbers<S, f64> for f64x8<S> {
    #[inline(always)]
    fn of_parts(part: impl Fn(usize) -> Self) -> Self {
        part(0)
    }

    #[inline(always)]
    fn folded(self) -> Self {
        self
    }
}

impl<S: Simd> Numbers<S, f32> for f32x8<S> {
    #[inline(always)]
    fn of_parts(part: impl Fn(usize) -> Self) -> Self {
        part(0)
    }

    #[inline(always)]
    fn folded(self) -> Self {
        self
    }

    #[inline(always)]
    fn transposed(simd: S, four: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        let half = inlined!(|first: usize| {
            let load = inlined!(|lane: usize| f32x4::load_array(simd, four(first + lane)));
            let (even, odd) = (load(0).interleave(load(2)), load(1).interleave(load(3)));
            let (front, back) = (even.0.interleave(odd.0), even.1.interleave(odd.1));
            [front.0, front.1, back.0, back.1]
        });
        let (low, high) = (half(0), half(4));
        [low[0].combine(high[0]), low[1].combine(high[1]), low[2].combine(high[2]), low[3].combine(high[3])]
    }
}

impl<S: Simd> Numbers<S, f32> for f32x16<S> {
    #[inline(always)]
    fn transposed(simd: S, four: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        let load = inlined!(|lane: usize| f32x4::load_array(simd, four(lane)));
        let quarter =
            inlined!(|lane: usize| load(lane).combine(load(lane + 1)).combine(load(lane + 2).combine(load(lane + 3))));
        let (front, back) = (quarter(0).deinterleave(quarter(4)), quarter(8).deinterleave(quarter(12)));
        let (even, odd) = (front.0.deinterleave(back.0), front.1.deinterleave(back.1));
        [even.0, odd.0, even.1, odd.1]
    }

    #[inline(always)]
    fn of_parts(part: impl Fn(usize) -> f32x8<S>) -> Self {
        part(0).combine(part(1))
    }

    #[inline(always)]
    fn folded(self) -> f32x8<S> {
        let (low, high) = self.split();
        low + high
    }
}

/// `f64`, or `f32` for runs that show what precision does.
pub trait Real: SimdFloatElement + Into<f64> + Send + Sync + 'static {
    /// Eight of them.
    type Lanes<S: Simd>: Numbers<S, Self, Array = [Self; LANES]>;
    /// As many as fill 512 bits.
    type Wide<S: Simd>: Numbers<S, Self>;
    /// A distance whose square is finite and from which nothing pulls.
    const FAR: Self;
    /// The most by which rounding changes a number, as a share of it.
    const EPSILON: f64;
    /// The nearest to `value`.
    fn of(value: f64) -> Self;
}

impl Real for f64 {
    type Lanes<S: Simd> = f64x8<S>;
    type Wide<S: Simd> = f64x8<S>;
    const FAR: Self = 1e150;
    const EPSILON: f64 = 0.5 * f64::EPSILON;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }
}

impl Real for f32 {
    type Lanes<S: Simd> = f32x8<S>;
    type Wide<S: Simd> = f32x16<S>;
    const FAR: Self = 1e18;
    const EPSILON: f64 = 0.5 * f32::EPSILON as f64;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value as f32
    }
}
