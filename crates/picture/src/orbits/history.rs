//! What lies behind the bodies and their tails: whole trails, and dust.

use super::trail::Trail;
use super::view::View;
use super::{stage, thin};
use crate::geometry::Point;
use crate::picture::{Pen, Picture};
use crate::style::{Colour, PAGE, SKY, STARLIGHT};
use pavane_core::vector::Vector;

/// The most specks in one picture, at about 12 bytes of SVG each.
const MOST_SPECKS: usize = 29_000;
/// A curve takes the room of this many specks.
const CURVE_COST: usize = 3;
/// Dust is laid in coats, because specks of one coat do not add up where they overlap.
const COATS: usize = 8;
/// The steps of brightness along a whole trail.
const AGES: usize = 16;
const CANDLELIGHT: Colour = Colour([0xff, 0xf0, 0xd8]);

/// Draws the trails and the bodies that have none.
pub fn draw(picture: &mut Picture, trails: &[Trail], others: &[Vector], view: &View) {
    let curves: usize = trails.iter().map(|trail| trail.arcs.len()).sum();
    let specks: usize = trails.iter().map(|trail| trail.dust.len()).sum();
    let room = MOST_SPECKS.saturating_sub(CURVE_COST * curves);
    let room_for_others = others.len().min(room.saturating_sub(specks).max(room / 2));
    draw_dust(picture, trails, (room - room_for_others) as f64 / specks as f64);
    draw_lines(picture, trails);
    let points = thin(others, room_for_others).map(|&position| view.project(position));
    draw_crowd(picture, &points.filter(|&point| PAGE.contains(point)).collect::<Vec<_>>());
}

/// Draws the given share of each trail's dust, brighter toward the present.
fn draw_dust(picture: &mut Picture, trails: &[Trail], share: f64) {
    for coat in 0..COATS {
        for (index, Trail { dust, arcs, .. }) in trails.iter().enumerate() {
            let part = &dust[coat * dust.len() / COATS..(coat + 1) * dust.len() / COATS];
            let points = thin(part, (part.len() as f64 * share).ceil() as usize).copied().collect();
            // A few loose samples among many curves must not pass for bodies.
            let pen = dust_pen(Colour::nth(index), dust.len() + 10 * arcs.len());
            picture.dots(points, Pen { opacity: pen.opacity * (0.65 + 0.35 * stage(coat, COATS)), ..pen });
        }
    }
}

/// Draws the trails' curves, brighter and wider toward the present.
///
/// The lines are opaque, and all bodies' older parts lie under anyone's newer parts. Where bodies share a path,
/// each stretch thus shows the pure colour of the last to pass.
fn draw_lines(picture: &mut Picture, trails: &[Trail]) {
    let total_ink: f64 = trails.iter().map(|trail| trail.ink).sum();
    let present = trails.iter().map(Trail::last_seen).fold(0.0, f64::max);
    for age in 0..AGES {
        let recency = stage(age, AGES);
        for (index, trail) in trails.iter().enumerate() {
            // The more line there is, the finer and fainter it must be to stay a line.
            let sparseness = 1.0 / (1.0 + trail.ink.midpoint(total_ink / 2.0) / 60_000.0);
            let colour = SKY.toward(Colour::nth(index), (0.42 + 0.3 * recency) * (0.6 + 0.5 * sparseness));
            let curves = trail.between(present * age as f64 / AGES as f64, present * recency);
            picture.curves(curves, Pen::solid(colour, 0.7 + (0.5 + 0.3 * recency) * sparseness));
        }
    }
}

fn draw_crowd(picture: &mut Picture, points: &[Point]) {
    for coat in 0..COATS {
        // Later coats are warmer, so a crowded core glows.
        let pen = dust_pen(STARLIGHT.toward(CANDLELIGHT, stage(coat, COATS).powi(3)), points.len());
        picture.dots(
            points.iter().skip(coat).step_by(COATS).copied().collect(),
            Pen { opacity: 0.8 * pen.opacity, ..pen },
        );
    }
}

/// Bold for a handful of specks, and fine for thousands.
fn dust_pen(colour: Colour, count: usize) -> Pen {
    let rarity = (30.0 / count as f64).min(1.0).powf(0.25);
    Pen { colour, width: 0.95 + 2.2 * rarity, opacity: (0.6 + 0.7 * rarity).min(1.0) }
}
