//! Three-vectors as plain arrays, so that a column of them is an (N, 3) array to any other program.

/// Cartesian components x, y, z.
pub type Vector = [f64; 3];

/// a + b.
#[inline]
pub fn add(a: Vector, b: Vector) -> Vector {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

/// a − b.
#[inline]
pub fn sub(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// `a` times a number.
#[inline]
pub fn scale(a: Vector, factor: f64) -> Vector {
    a.map(|component| component * factor)
}

/// a · b.
#[inline]
pub fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// a × b.
#[inline]
pub fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// a + `factor` b.
#[inline]
pub fn add_scaled(a: Vector, factor: f64, b: Vector) -> Vector {
    add(a, scale(b, factor))
}

/// Whether no component is infinite or NaN.
#[inline]
pub fn is_finite(a: &Vector) -> bool {
    a.iter().all(|component| component.is_finite())
}

/// a · a.
#[inline]
pub fn square(a: Vector) -> f64 {
    dot(a, a)
}

/// The length of `a`.
#[inline]
pub fn norm(a: Vector) -> f64 {
    square(a).sqrt()
}

/// The distance between two points.
#[inline]
pub fn distance(a: Vector, b: Vector) -> f64 {
    norm(sub(a, b))
}
