//! Adaptive smoothing at a cost that is linear in the number of bodies.
//!
//! The bodies are counted on a pyramid of grids, each twice as coarse as the last. A body's mass goes to the finest
//! grid on which it has company, or is shared between two. A heavy body needs more company than a light one, or a
//! halo would speckle a disk. Every grid is then blurred over about one of its own cells,
//! and all are added up.

use crate::geometry::{Point, point};
use crate::style::{HEIGHT, WIDTH};

const LEVELS: usize = 8;
/// The grids reach so far beyond the page, or the glow would fade toward its edges.
const BORDER: usize = 1 << LEVELS;
/// The bodies in a cell that make company. The blur covers about a dozen cells.
const COMPANY: f32 = 4.0;

/// What falls on each pixel of the page, row by row.
pub struct Field {
    pub masses: Vec<f64>,
    /// How much the bodies that stand apart stand out: about 1 for each.
    pub sparks: Vec<f32>,
}

struct Grid {
    /// The side of a cell, in pixels.
    cell: f64,
    width: usize,
    values: Vec<f32>,
}

impl Grid {
    fn new(level: usize) -> Self {
        let [width, height] = [WIDTH, HEIGHT].map(|side| (side + 2 * BORDER).div_ceil(1 << level));
        Self { cell: f64::from(1 << level), width, values: vec![0.0; width * height] }
    }

    /// The four cells around a point of the page, and the share of each.
    fn corners(&self, at: Point) -> Option<[(usize, f32); 4]> {
        let [x, y] = [at.x, at.y].map(|coordinate| (coordinate + BORDER as f64) / self.cell - 0.5);
        let (column, row) = (x as usize, y as usize);
        if !(x >= 0.0 && y >= 0.0 && column < self.width - 1 && row < self.values.len() / self.width - 1) {
            return None;
        }
        let (right, down, first) = ((x - column as f64) as f32, (y - row as f64) as f32, row * self.width + column);
        let (left, up, below) = (1.0 - right, 1.0 - down, first + self.width);
        Some([(first, left * up), (first + 1, right * up), (below, left * down), (below + 1, right * down)])
    }

    fn add(&mut self, at: Point, amount: f32) {
        self.corners(at).into_iter().flatten().for_each(|(cell, share)| self.values[cell] += share * amount);
    }

    fn at(&self, at: Point) -> f32 {
        self.corners(at).map_or(0.0, |corners| corners.iter().map(|&(cell, share)| share * self.values[cell]).sum())
    }

    fn middle(&self, index: usize) -> Point {
        let [x, y] =
            [index % self.width, index / self.width].map(|cell| (cell as f64 + 0.5) * self.cell - BORDER as f64);
        point(x, y)
    }

    /// The same on cells twice as wide.
    fn coarser(&self, level: usize) -> Self {
        let mut coarse = Self::new(level);
        for (row, values) in self.values.chunks(self.width).enumerate() {
            let sums = &mut coarse.values[row / 2 * coarse.width..];
            sums.iter_mut().zip(values.chunks(2)).for_each(|(sum, pair)| *sum += pair.iter().sum::<f32>());
        }
        coarse
    }

    /// By the binomial kernel 1 4 6 4 1, along the rows and then the columns.
    fn blur(&mut self) {
        for step in [1, self.width] {
            let before = self.values.clone();
            for index in 2 * step..before.len() - 2 * step {
                let [near, far] = [step, 2 * step].map(|gap| before[index - gap] + before[index + gap]);
                self.values[index] = (6.0 * before[index] + 4.0 * near + far) / 16.0;
            }
        }
    }

    fn page(&self) -> impl Iterator<Item = f32> {
        self.values.chunks(self.width).skip(BORDER).take(HEIGHT).flat_map(|row| &row[BORDER..][..WIDTH]).copied()
    }
}

/// Spreads the masses of `bodies`, which are above zero.
pub fn smooth(bodies: impl Iterator<Item = (Point, f64)> + Clone) -> Field {
    let heaviest = bodies.clone().fold(0.0, |heaviest, (_, mass)| mass.max(heaviest));
    let bodies = bodies.map(|(at, mass)| (at, (mass / heaviest) as f32));
    let (counts, masses) = (pyramid(bodies.clone().map(|(at, _)| (at, 1.0))), pyramid(bodies.clone()));

    let (mut grids, mut sparks): (Vec<_>, _) = ((0..LEVELS).map(Grid::new).collect(), Grid::new(0));
    for (at, mass) in bodies {
        let by_count = level_holding(&counts, at, COMPANY);
        let level = by_count.max(level_holding(&masses, at, COMPANY * mass));
        grids[level as usize].add(at, mass * (1.0 - level.fract()));
        grids[level.ceil() as usize].add(at, mass * level.fract());
        sparks.add(at, ((by_count - 2.0) / 4.5).max(0.0).powi(2) * 2.5);
    }
    let sum = grids.into_iter().rev().fold(None, |coarse: Option<Grid>, mut grid| {
        if let Some(coarse) = coarse {
            (0..grid.values.len()).for_each(|index| grid.values[index] += coarse.at(grid.middle(index)) / 4.0);
        }
        grid.blur();
        Some(grid)
    });
    let masses = sum.iter().flat_map(Grid::page).map(|mass| f64::from(mass) * heaviest).collect();
    Field { masses, sparks: sparks.page().collect() }
}

/// The `amounts` on every level, blurred.
fn pyramid(amounts: impl Iterator<Item = (Point, f32)>) -> Vec<Grid> {
    let mut grids = vec![Grid::new(0)];
    amounts.for_each(|(at, amount)| grids[0].add(at, amount));
    (1..LEVELS).for_each(|level| grids.push(grids[level - 1].coarser(level)));
    grids.iter_mut().for_each(Grid::blur);
    grids
}

/// Where a cell of a `pyramid` would hold `enough`: between two levels, so that the smoothing has no seams.
fn level_holding(pyramid: &[Grid], at: Point, enough: f32) -> f32 {
    let mut finer: Option<f32> = None;
    for (level, grid) in pyramid.iter().enumerate() {
        let held = grid.at(at);
        if held >= enough {
            return level as f32 - finer.map_or(0.0, |finer| (held / enough).ln() / (held / finer).ln());
        }
        finer = Some(held);
    }
    (LEVELS - 1) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mass_is_kept_and_an_even_sheet_stays_even() {
        let sheet =
            (0..10_000).map(|n| (point(400.0 + 4.0 * f64::from(n % 100), 250.0 + 4.0 * f64::from(n / 100)), 8e40));
        let masses = smooth(sheet).masses;
        assert!((masses.iter().sum::<f64>() / 8e44 - 1.0).abs() < 1e-3);
        assert!(masses[450 * WIDTH..][550..650].iter().all(|mass| (mass / 5e39 - 1.0).abs() < 0.02));
    }
}
