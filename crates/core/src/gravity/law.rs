//! The force between two bodies, written once for any vector of `f32` or `f64`.

use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use crate::machine::Real;
use crate::machine::simd::{Numbers, inlined};

/// How a softened body's mass is spread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kernel {
    /// The cubic spline of GADGET: Newtonian beyond 2.8 softening lengths.
    #[default]
    Spline,
    /// A Plummer sphere: never quite Newtonian, but smooth everywhere.
    Plummer,
}

impl Kernel {
    /// Every kernel.
    pub const ALL: &[Self] = &[Self::Spline, Self::Plummer];

    /// The radius of the spline, in softening lengths.
    pub const SPLINE_RADIUS: f64 = 2.8;

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Spline => "spline",
            Self::Plummer => "plummer",
        }
    }
}

/// A limit to the pull of a near body. With either kernel the potential at its centre is −G m / `length`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Softening {
    /// The shape.
    pub kernel: Kernel,
    /// The size, above zero.
    pub length: f64,
}

impl Softening {
    /// That between two bodies: the greater.
    pub(crate) fn of_pair(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        first.into_iter().chain(second).max_by(|a, b| a.length.total_cmp(&b.length))
    }
}

/// A central force, as functions of the squared distance.
pub(crate) trait Law: Copy + Send + Sync {
    /// Whether it is exactly Newton's.
    const NEWTONIAN: bool = false;

    /// Whether it is Newton's beyond some radius, and only there.
    const HAS_RADIUS: bool = false;

    /// The factor f in acceleration = G m f · separation: 1 / r³ for a point.
    fn pull<S: Simd, R: Real, V: Numbers<S, R>>(self, squared: V) -> V;

    /// Returns a scale s, near one over the distance, and fills `derivatives` with (r⁻¹ d/dr)ʲ of the
    /// [depth](Self::depth), each over s^(2j + 1).
    #[inline(always)]
    fn radial_derivatives<S: Simd, R: Real, V: Numbers<S, R>>(self, squared: V, derivatives: &mut [V]) -> V {
        of_a_point(squared.token(), derivatives);
        self.depth(squared)
    }

    /// The same law, for pairs that are likely to lie within its radius, where a test to skip work would only cost
    /// time.
    #[inline(always)]
    fn for_near_pairs(self) -> Self {
        self
    }

    /// Whether any of these lies where the force has joins, and so only a few derivatives.
    #[inline(always)]
    fn is_rough<S: Simd, R: Real, V: Numbers<S, R>>(self, _squared: V) -> bool {
        false
    }

    /// The factor f in potential = −G m f: 1 / r for a point.
    fn depth<S: Simd, R: Real, V: Numbers<S, R>>(self, squared: V) -> V;
}

/// The [radial derivatives](Law::radial_derivatives) of 1 / r, which are also those of Plummer's law.
#[inline(always)]
fn of_a_point<S: Simd, R: Real, V: Numbers<S, R>>(simd: S, derivatives: &mut [V]) {
    let mut value = 1.0;
    for (j, derivative) in derivatives.iter_mut().enumerate() {
        *derivative = V::splat(simd, R::of(value));
        value *= -1.0 - 2.0 * j as f64;
    }
}

/// Evaluates an expression with `$law` bound to the [`Law`] of an `Option<Softening>`.
macro_rules! with_law {
    ($softening:expr, $law:ident => $call:expr) => {{
        use $crate::gravity::law::{Kernel, Newton, Plummer, Softening, Spline};
        match $softening {
            None => {
                let $law = Newton;
                $call
            }
            Some(Softening { kernel: Kernel::Spline, length }) => {
                let $law = Spline::new(length);
                $call
            }
            Some(Softening { kernel: Kernel::Plummer, length }) => {
                let $law = Plummer::new(length);
                $call
            }
        }
    }};
}
pub(crate) use with_law;

/// A point mass.
#[derive(Clone, Copy)]
pub(crate) struct Newton;

impl Law for Newton {
    const NEWTONIAN: bool = true;

    #[inline(always)]
    fn pull<S: Simd, R: Real, V: Numbers<S, R>>(self, squared: V) -> V {
        // In this form the root and the division need not wait for each other. Both are exactly rounded on every
        // processor, which the reciprocal-root instructions are not.
        squared.sqrt() * (squared * squared).recip()
    }

    #[inline(always)]
    fn depth<S: Simd, R: Real, V: Numbers<S, R>>(self, squared: V) -> V {
        squared.sqrt().recip()
    }
}

/// Plummer's (1911) sphere: Φ = −G m / √(r² + ε²).
#[derive(Clone, Copy)]
pub(crate) struct Plummer {
    length_squared: f64,
}

impl Plummer {
    pub fn new(length: f64) -> Self {
        Self { length_squared: length * length }
    }
}

impl Law for Plummer {
    #[inline(always)]
    fn pull<S: Simd, R: Real, V: Numbers<S, R>>(self, squared: V) -> V {
        Newton.pull(squared + R::of(self.length_squared))
    }

    #[inline(always)]
    fn depth<S: Simd, R: Real, V: Numbers<S, R>>(self, squared: V) -> V {
        Newton.depth(squared + R::of(self.length_squared))
    }
}

/// The cubic spline of Monaghan & Lattanzio (1985) with radius h = 2.8 ε, as in Springel, Yoshida & White (2001).
/// In u = r / h, each function is one polynomial below ½, and another plus a share of Newton's law from there to 1.
#[derive(Clone, Copy)]
pub(crate) struct Spline {
    radius_squared: f64,
    inverse_radius: f64,
    is_near: bool,
}

impl Spline {
    const PULL: [[f64; 4]; 2] = [[32.0 / 3.0, 0.0, -38.4, 32.0], [64.0 / 3.0, -48.0, 38.4, -32.0 / 3.0]];
    const DEPTH: [[f64; 6]; 2] =
        [[2.8, 0.0, -16.0 / 3.0, 0.0, 9.6, -6.4], [3.2, 0.0, -32.0 / 3.0, 16.0, -9.6, 32.0 / 15.0]];

    pub fn new(length: f64) -> Self {
        let radius = Kernel::SPLINE_RADIUS * length;
        Self { radius_squared: radius * radius, inverse_radius: 1.0 / radius, is_near: false }
    }

    /// Newton's `point` value outside the radius, and within it the `pieces` times `scale`.
    #[inline(always)]
    fn soften<S: Simd, R: Real, V: Numbers<S, R>, const TERMS: usize>(
        self,
        squared: V,
        point: V,
        pieces: &[[f64; TERMS]; 2],
        scale: f64,
    ) -> V {
        let within = squared.simd_lt(R::of(self.radius_squared));
        if !self.is_near && !within.any_true() {
            return point;
        }
        let u = squared.sqrt() * R::of(self.inverse_radius);
        let [mut inner, mut outer] = [V::splat(squared.token(), R::default()); 2];
        for term in (0..TERMS).rev() {
            inner = inner.mul_add(u, R::of(pieces[0][term]));
            outer = outer.mul_add(u, R::of(pieces[1][term]));
        }
        let outer = point.mul_add(R::of(-1.0 / 15.0), outer * R::of(scale));
        within.select(u.simd_lt(R::of(0.5)).select(inner * R::of(scale), outer), point)
    }
}

impl Law for Spline {
    const HAS_RADIUS: bool = true;

    #[inline(always)]
    fn for_near_pairs(self) -> Self {
        Self { is_near: true, ..self }
    }

    /// Each piece is a sum of powers of u, and u⁻¹ d/du takes uᵖ to p uᵖ⁻².
    #[inline(always)]
    fn radial_derivatives<S: Simd, R: Real, V: Numbers<S, R>>(self, squared: V, derivatives: &mut [V]) -> V {
        let (within, nearness) = (squared.simd_lt(R::of(self.radius_squared)), Newton.depth(squared));
        of_a_point(squared.token(), derivatives);
        if !within.any_true() {
            return nearness;
        }
        let splat = inlined!(|value: f64| V::splat(squared.token(), R::of(value)));
        // The highest derivatives are infinite at the centre, though what they multiply vanishes faster.
        let u = (squared.sqrt() * R::of(self.inverse_radius)).max(R::of(4.0 * R::EPSILON.sqrt()));
        let (is_inner, inverse) = (u.simd_lt(R::of(0.5)), u.recip());
        let mut terms = [is_inner.select(splat(0.0), inverse * R::of(-1.0 / 15.0)); 7];
        let mut power = splat(1.0);
        for (term, (inner, outer)) in terms[1..].iter_mut().zip(Self::DEPTH[0].into_iter().zip(Self::DEPTH[1])) {
            (*term, power) = (is_inner.select(splat(inner), splat(outer)) * power, power * u);
        }
        for (j, derivative) in derivatives.iter_mut().enumerate() {
            let mut sum = splat(0.0);
            for (place, term) in terms.iter_mut().enumerate() {
                sum += *term;
                *term *= inverse * inverse * R::of(place as f64 - 1.0 - 2.0 * j as f64);
            }
            *derivative = within.select(sum, *derivative);
        }
        within.select(splat(self.inverse_radius), nearness)
    }

    #[inline(always)]
    fn is_rough<S: Simd, R: Real, V: Numbers<S, R>>(self, squared: V) -> bool {
        squared.simd_lt(R::of(self.radius_squared)).any_true()
    }

    #[inline(always)]
    fn pull<S: Simd, R: Real, V: Numbers<S, R>>(self, squared: V) -> V {
        let scale = self.inverse_radius * self.inverse_radius * self.inverse_radius;
        self.soften(squared, Newton.pull(squared), &Self::PULL, scale)
    }

    #[inline(always)]
    fn depth<S: Simd, R: Real, V: Numbers<S, R>>(self, squared: V) -> V {
        self.soften(squared, Newton.depth(squared), &Self::DEPTH, self.inverse_radius)
    }
}
