//! Three-vectors as plain arrays, so that a column of them is an (N, 3) array to any other program.

/// Cartesian components x, y, z.
pub type Vector = [f64; 3];

/// a + b.
pub fn add(a: Vector, b: Vector) -> Vector {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

/// a − b.
pub fn sub(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// `a` times a number.
pub fn scale(a: Vector, factor: f64) -> Vector {
    a.map(|component| component * factor)
}

/// a · b.
pub fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// a × b.
pub fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// The length of `a`.
pub fn norm(a: Vector) -> f64 {
    dot(a, a).sqrt()
}

/// The distance between two points.
pub fn distance(a: Vector, b: Vector) -> f64 {
    norm(sub(a, b))
}
