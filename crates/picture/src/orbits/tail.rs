//! The end of each trail, drawn as a comet's tail that swells and brightens toward its body.

use super::bodies::Body;
use super::stage;
use super::trail::Trail;
use crate::geometry::Curve;
use crate::picture::{Pen, Picture};
use crate::style::{Colour, WHITE};

/// The longest tail, in pixels and in radians of turning.
const LONGEST: f64 = 1150.0;
const MOST_TURN: f64 = 5.0;

/// Draws each tail as a stack of faint strokes, each shorter and wider than the last, so that it fades without seams.
///
/// The bodies take turns layer by layer, so the head of one tail lies over the end of another.
pub fn draw(picture: &mut Picture, trails: &[Trail], bodies: &[Body]) {
    let crowding = (trails.len() as f64 / 6.0).clamp(1.0, 6.0);
    let tails: Vec<Tail> = bodies.iter().map(|body| Tail::of(body, &trails[body.index], LONGEST / crowding)).collect();
    let mut stack = |layers: usize, share: f64, pen: fn(&Tail, f64, f64) -> Pen| {
        for layer in 0..layers {
            for tail in &tails {
                let curves = tail.newest(share * stage(layers - 1 - layer, layers).powf(1.15));
                picture.curves(curves, pen(tail, stage(layer, layers), 1.0 / layers as f64));
            }
        }
    };
    if crowding < 2.0 {
        stack(14, 0.85, Tail::halo_pen);
    }
    stack((24.0 / crowding.sqrt()) as usize, 1.0, Tail::core_pen);
}

/// The newest unbroken stretch of a trail, short of a full loop.
struct Tail {
    /// Newest first, each with its length.
    curves: Vec<(Curve, f64)>,
    length: f64,
    colour: Colour,
    /// How much wider the head is than the end.
    girth: f64,
}

impl Tail {
    fn of(body: &Body, trail: &Trail, longest: f64) -> Self {
        // A body outside the frame has its tail where it left, and a slighter one.
        let (mut reached, boldness) = if body.bearing.is_some() { (trail.last_seen(), 0.2) } else { (1.0, 0.6) };
        let (mut curves, mut total, mut turned) = (Vec::new(), 0.0, 0.0);
        for arc in trail.arcs.iter().rev().take(64) {
            if arc.to < reached || total >= longest || turned >= MOST_TURN {
                break;
            }
            let (length, turn) = (arc.curve.length(), arc.curve.turn());
            curves.push((arc.curve, length));
            total += length * ((MOST_TURN - turned) / turn).min(1.0);
            (reached, turned) = (arc.from, turned + turn);
        }
        let girth = boldness * body.radius * (total / 700.0).clamp(0.15, 1.0).sqrt();
        Self { curves, length: total.min(longest), colour: body.colour, girth }
    }

    /// The newest share of the tail's length, oldest curve first.
    fn newest(&self, share: f64) -> Vec<Curve> {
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

    /// `nearness` runs from 0 at the end to 1 at the head, and `weight` is one layer's share of the stack.
    fn core_pen(&self, nearness: f64, weight: f64) -> Pen {
        Pen {
            colour: self.colour.toward(WHITE, 0.5 * nearness.powi(6)),
            width: 1.3 + self.girth * nearness.powf(1.4),
            opacity: weight * (1.8 + 5.0 * nearness * nearness),
        }
    }

    fn halo_pen(&self, nearness: f64, weight: f64) -> Pen {
        let width = self.girth * (1.2 + 2.5 * nearness + 4.0 * nearness * nearness);
        Pen { colour: self.colour, width, opacity: weight * (0.42 - 0.3 * nearness) }
    }
}
