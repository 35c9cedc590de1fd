//! Many bodies as a glow.

mod cells;
mod framing;
mod smoothing;
mod tones;

use pavane_core::Vector;

use crate::orbits::{STAGE, View};
use crate::picture::{Pen, Picture};
use crate::style::WHITE;
use tones::Tones;

/// Up to so many bodies are each drawn as a point, over the glow.
const MOST_POINTS: usize = 2500;

/// The mass for each area, seen along z unless the bodies are much flatter along x or y.
///
/// The frame holds the dense parts and leaves out strays. Each body is spread over the distance to a few dozen of its
/// neighbours, so that cores stay sharp and outskirts smooth, and those that stand apart also show as points.
#[derive(Clone, Debug, Default)]
pub struct Density<'a> {
    /// The heading.
    pub title: String,
    /// One small line under the heading.
    pub caption: String,
    /// The unit of the positions, for the scale bar.
    pub length_unit: Option<String>,
    /// What the colours measure, with its unit.
    pub legend: String,
    /// Where the bodies are.
    pub positions: &'a [Vector],
    /// What each counts for; with none, 1.
    pub masses: Option<&'a [f64]>,
    /// The least and the greatest corner of each leaf of a tree. A slice through them is drawn over the glow.
    pub cells: &'a [[Vector; 2]],
}

impl Density<'_> {
    /// Frames the scene and draws it.
    pub fn draw(&self) -> Picture {
        let view = View::of(framing::bounds(self.positions));
        let masses = self.masses.into_iter().flatten().copied().chain(std::iter::repeat(1.0));
        let bodies = self.positions.iter().map(|&position| view.project(position)).zip(masses);
        let field = smoothing::smooth(bodies.filter(|&(_, mass)| mass > 0.0 && mass.is_finite()));
        let (tones, is_few) = (Tones::spanning(&field.masses), self.positions.len() <= MOST_POINTS);
        let tones = if is_few || !self.cells.is_empty() { tones.dimmed() } else { tones };

        let mut picture = Picture::blank();
        picture.backdrop = Some(tones.paint(&field));
        cells::draw(&mut picture, self.cells, &view);
        if is_few {
            let points = self.positions.iter().map(|&position| view.project(position));
            let width = 2.8 - 1.2 * self.positions.len() as f64 / MOST_POINTS as f64;
            picture.dots(points.filter(|&at| STAGE.contains(at)).collect(), Pen { colour: WHITE, width, opacity: 0.9 });
        }
        tones.draw_key(&mut picture, view.scale(), &self.legend);
        view.draw_key(&mut picture, self.length_unit.as_deref());
        picture.with_heading(&self.title, &self.caption)
    }
}
