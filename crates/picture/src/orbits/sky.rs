//! Paints what lies behind the bodies: dust, old trails, and comet-like tails.

use super::bodies::Body;
use super::motion::Vector;
use super::thin;
use super::trail::Trail;
use super::view::View;
use crate::geometry::{Curve, Point};
use crate::picture::{Pen, Picture};
use crate::style::{Colour, PAGE, SKY, STARLIGHT, WHITE};

/// The most specks in one picture, at about 12 bytes of SVG each. A curve costs as much as three.
const MOST_SPECKS: usize = 31_000;
/// Dust is laid in coats, because specks of one coat do not add up where they overlap.
const COATS: usize = 8;
/// The steps of brightness along a whole trail.
const AGES: usize = 16;
/// The longest tail, in pixels and in radians of turning.
const TAIL_LENGTH: f64 = 1150.0;
const TAIL_TURN: f64 = 5.0;

/// Draws every trail, brighter toward the present.
///
/// The lines are opaque, and all bodies' older parts lie under anyone's newer parts. Where bodies share a path,
/// each stretch thus shows the pure colour of the last to pass.
pub fn draw_history(picture: &mut Picture, trails: &[Trail]) {
    let room = MOST_SPECKS.saturating_sub(3 * trails.iter().map(|trail| trail.arcs.len()).sum::<usize>());
    let specks: usize = trails.iter().map(|trail| trail.dust.len()).sum();
    for coat in 0..COATS {
        for (index, Trail { dust, .. }) in trails.iter().enumerate() {
            let part = &dust[coat * dust.len() / COATS..(coat + 1) * dust.len() / COATS];
            let points = thin(part, (part.len() * room).div_ceil(specks.max(1))).copied().collect();
            let pen = dust_pen(Colour::nth(index), dust.len().max(specks / 4));
            picture.dots(points, Pen { opacity: pen.opacity * (0.6 + 0.4 * stage(coat, COATS)), ..pen });
        }
    }
    let total_ink: f64 = trails.iter().map(|trail| trail.ink).sum();
    for age in 0..AGES {
        for (index, trail) in trails.iter().enumerate() {
            // The more line there is, the finer and fainter it must be to stay a line.
            let sparseness = 1.0 / (1.0 + trail.ink.midpoint(total_ink / 2.0) / 50_000.0);
            let recency = stage(age, AGES);
            let colour = SKY.toward(Colour::nth(index), (0.3 + 0.3 * recency) * (0.55 + 0.45 * sparseness));
            let curves = trail.between(age as f64 / AGES as f64, recency);
            picture.curves(curves, Pen::solid(colour, 0.7 + (0.45 + 0.35 * recency) * sparseness));
        }
    }
}

/// Draws the bodies that have no track, with what the trails have left of the budget.
pub fn draw_others(picture: &mut Picture, others: &[Vector], view: &View, trails: &[Trail]) {
    let spent: usize = trails.iter().map(|trail| trail.dust.len() + 3 * trail.arcs.len()).sum();
    let sample = thin(others, MOST_SPECKS.saturating_sub(spent).max(MOST_SPECKS / 8));
    let points: Vec<Point> =
        sample.map(|&position| view.project(position)).filter(|&point| PAGE.contains(point)).collect();
    for coat in 0..COATS {
        // Later coats are warmer, so a crowded core glows.
        let colour = STARLIGHT.toward(Colour([0xff, 0xf0, 0xd8]), stage(coat, COATS).powi(2));
        picture.dots(points.iter().skip(coat).step_by(COATS).copied().collect(), dust_pen(colour, points.len()));
    }
}

/// Bold for a handful of specks, and fine for thousands.
fn dust_pen(colour: Colour, count: usize) -> Pen {
    let rarity = (30.0 / count as f64).min(1.0).powf(0.3);
    Pen { colour, width: 0.9 + 2.3 * rarity, opacity: 0.45 + 0.5 * rarity }
}

/// Draws the end of each trail as a tail that swells and brightens toward its body.
///
/// A tail is a stack of faint strokes, each shorter and wider than the last, so it fades without seams.
pub fn draw_tails(picture: &mut Picture, trails: &[Trail], bodies: &[Body]) {
    let crowding = (trails.len() as f64 / 6.0).max(1.0);
    let layers = (24.0 / crowding.sqrt()) as usize;
    let tails: Vec<_> =
        bodies.iter().map(|body| (body, Tail::of(&trails[body.index], TAIL_LENGTH / crowding))).collect();
    for halo in [true, false] {
        for layer in 0..layers {
            let nearness = stage(layer, layers);
            for (body, tail) in &tails {
                let girth = 0.5 * body.radius * (tail.length / 400.0).clamp(0.3, 1.0).sqrt();
                let share = 1.0 - layer as f64 / layers as f64;
                if !halo {
                    let colour = body.colour.toward(WHITE, 0.35 * nearness.powi(6));
                    let opacity = (1.4 + 5.0 * nearness * nearness) / layers as f64;
                    let pen = Pen { colour, width: 1.2 + girth * nearness.powf(1.5), opacity };
                    picture.curves(tail.last(share.powf(1.2)), pen);
                } else if layer % 2 == 0 && crowding < 2.0 {
                    let pen = Pen { colour: body.colour, width: girth * (1.5 + 5.5 * nearness), opacity: 0.014 };
                    picture.curves(tail.last(0.8 * share), pen);
                }
            }
        }
    }
}

/// How much of `count` steps is done after the one with this index.
fn stage(index: usize, count: usize) -> f64 {
    (index + 1) as f64 / count as f64
}

/// The newest unbroken stretch of a trail, short of a full loop.
struct Tail {
    /// Newest first, each with its length.
    curves: Vec<(Curve, f64)>,
    length: f64,
}

impl Tail {
    fn of(trail: &Trail, longest: f64) -> Self {
        let mut tail = Self { curves: Vec::new(), length: 0.0 };
        let (mut reached, mut turned) = (1.0, 0.0);
        for arc in trail.arcs.iter().rev().take(64) {
            if arc.to < reached || tail.length >= longest || turned >= TAIL_TURN {
                break;
            }
            let (length, turn) = (arc.curve.length(), arc.curve.turn());
            tail.curves.push((arc.curve, length));
            tail.length += length * ((TAIL_TURN - turned) / turn).min(1.0);
            (reached, turned) = (arc.from, turned + turn);
        }
        tail.length = tail.length.min(longest);
        tail
    }

    /// The newest share of the tail's length, oldest curve first.
    fn last(&self, share: f64) -> Vec<Curve> {
        let mut left = share * self.length;
        let mut curves = Vec::new();
        for &(curve, length) in &self.curves {
            if left > 0.0 {
                curves.push(curve.part((1.0 - left / length).max(0.0), 1.0));
            }
            left -= length;
        }
        curves.reverse();
        curves
    }
}
