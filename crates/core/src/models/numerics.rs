//! Tables and quadratures over many powers of ten.

use libm::{asinh, exp, log};

/// Radii at equal ratios.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// The logarithm of the first.
    first: f64,
    /// The logarithm of the ratio.
    pub step: f64,
    /// One fewer than the nodes.
    pub cells: usize,
}

impl Grid {
    /// From `inner` to `outer`, in steps of no more than `step` in the logarithm.
    pub fn new(inner: f64, outer: f64, step: f64) -> Self {
        let span = log(outer / inner);
        let cells = ((span / step).ceil() as usize).max(2);
        Self { first: log(inner), step: span / cells as f64, cells }
    }

    /// The same lattice, from the last node below `inner` to the first beyond `outer`.
    pub fn spanning(self, inner: f64, outer: f64) -> Self {
        let from = self.place(inner).floor();
        let cells = ((self.place(outer) - from).ceil() as usize).max(2);
        Self { first: self.first + from * self.step, step: self.step, cells }
    }

    /// The radius at a `place`, which counts nodes from 0.
    pub fn radius(self, place: f64) -> f64 {
        exp(self.first + self.step * place)
    }

    pub fn place(self, radius: f64) -> f64 {
        (log(radius) - self.first) / self.step
    }

    pub fn radii(self) -> impl Iterator<Item = f64> {
        (0..=self.cells).map(move |node| self.radius(node as f64))
    }

    /// The cell that is nearest to a `place`, and how far through it that is.
    pub fn split(self, place: f64) -> (usize, f64) {
        let cell = (place as usize).min(self.cells - 1);
        (cell, place - cell as f64)
    }

    /// The derivative of `values` by the logarithm of the radius, at a `node`.
    pub fn slope(self, values: &[f64], node: usize) -> f64 {
        let (before, after) = (node.saturating_sub(1), (node + 1).min(self.cells));
        (values[after] - values[before]) / ((after - before) as f64 * self.step)
    }
}

/// A smooth positive function of radius: cubic between the nodes in the logarithms, and a power law beyond them.
#[derive(Clone, Debug)]
pub struct Curve {
    grid: Grid,
    /// The logarithm at each node, and its change for each cell.
    nodes: Vec<[f64; 2]>,
}

impl Curve {
    pub fn new(grid: Grid, function: impl Fn(f64) -> f64) -> Self {
        let logs: Vec<f64> = grid.radii().map(|radius| log(function(radius).max(f64::MIN_POSITIVE))).collect();
        Self { grid, nodes: (0..logs.len()).map(|node| [logs[node], grid.slope(&logs, node) * grid.step]).collect() }
    }

    pub fn at(&self, radius: f64) -> f64 {
        let (cell, along) = self.grid.split(self.grid.place(radius));
        let (from, to) = (self.nodes[cell], self.nodes[cell + 1]);
        exp(if (0.0..=1.0).contains(&along) { hermite(from, to, along) } else { from[0] + along * (to[0] - from[0]) })
    }
}

/// The cubic between two ends, each a value and a slope, at the share `along` of the way.
pub fn hermite([from, from_slope]: [f64; 2], [to, to_slope]: [f64; 2], along: f64) -> f64 {
    let (rise, rest) = (to - from, 1.0 - along);
    from + along * (rise + rest * (rest * (from_slope - rise) - along * (to_slope - rise)))
}

/// The points and the weights of six-point Gauss-Legendre quadrature.
pub fn panel(from: f64, to: f64) -> impl Iterator<Item = (f64, f64)> {
    const HALF: [(f64, f64); 3] = [
        (0.238_619_186_083_196_9, 0.467_913_934_572_691),
        (0.661_209_386_466_264_5, 0.360_761_573_048_138_6),
        (0.932_469_514_203_152, 0.171_324_492_379_170_4),
    ];
    let (middle, reach) = (0.5 * (from + to), 0.5 * (to - from));
    HALF.into_iter()
        .flat_map(move |(point, weight)| [-point, point].map(|point| (middle + reach * point, reach * weight)))
}

/// Points and weights from 0 to `span`, for a function that changes within `width` of 0 and ever more slowly beyond.
pub fn graded(width: f64, span: f64) -> impl Iterator<Item = (f64, f64)> {
    let end = asinh(span / width);
    let panels = (end.ceil() as usize).min(400);
    let edge = move |number: usize| end * number as f64 / panels as f64;
    (0..panels).flat_map(move |number| panel(edge(number), edge(number + 1))).map(move |(point, weight)| {
        let rising = 0.5 * width * exp(point);
        let falling = 0.25 * width * width / rising;
        (rising - falling, weight * (rising + falling))
    })
}

/// The sum of a `function` over these `points`.
pub fn integrate(points: impl Iterator<Item = (f64, f64)>, function: impl Fn(f64) -> f64) -> f64 {
    points.map(|(point, weight)| weight * function(point)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_peak_is_integrated() {
        let found = integrate(graded(1e-6, 1.0), |x| 1e-6 / (x * x + 1e-12));
        assert!((found - 1e6f64.atan()).abs() < 1e-8, "{found}");
    }

    #[test]
    fn a_curve_follows_its_function_within_and_beyond_its_nodes() {
        let function = |radius: f64| radius * radius / (1.0 + radius).powi(3);
        let curve = Curve::new(Grid::new(1e-5, 1e5, 0.05), function);
        for radius in [1e-7, 0.0123, 0.77, 3.1, 1e7] {
            assert!((curve.at(radius) / function(radius) - 1.0).abs() < 2e-4, "{radius}");
        }
    }
}
