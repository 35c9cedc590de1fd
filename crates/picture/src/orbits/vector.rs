//! Positions and velocities in space.

pub type Vector = [f64; 3];

pub fn is_finite(vector: &Vector) -> bool {
    vector.iter().all(|component| component.is_finite())
}

/// `a + factor · b`
pub fn add_scaled(a: Vector, factor: f64, b: Vector) -> Vector {
    [a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]]
}

pub fn square([x, y, z]: Vector) -> f64 {
    x * x + y * y + z * z
}

pub fn length(vector: Vector) -> f64 {
    square(vector).sqrt()
}

pub fn difference(a: Vector, b: Vector) -> Vector {
    add_scaled(a, -1.0, b)
}
