//! Puts each body's name where it covers the least.

use super::bodies::Body;
use super::trail::Trail;
use super::{STAGE, thin};
use crate::font;
use crate::geometry::{Point, Rect, point};
use crate::picture::{Anchor, Picture};
use crate::style::WHITE;

const SIZE: f64 = 16.0;
const WIDEST: f64 = 220.0;
/// In a larger crowd, only the bodies that stand out by their mass are named, and those that have left.
const MOST_LABELS: usize = 12;
/// From a body toward its label, the most natural first.
const DIRECTIONS: [(f64, f64); 8] =
    [(0.8, -0.6), (1.0, 0.0), (0.8, 0.6), (-0.8, -0.6), (-1.0, 0.0), (-0.8, 0.6), (0.0, -1.0), (0.0, 1.0)];

/// Names the bodies, heaviest first. A name that has no free place is left out.
pub fn draw(picture: &mut Picture, bodies: &[Body], trails: &[Trail]) {
    let mut taken: Vec<Rect> = bodies.iter().map(|body| Rect::around(body.at, body.radius, body.radius)).collect();
    let ink = sample_ink(trails);
    let ordinary = bodies.get(MOST_LABELS).map_or(-1.0, |body| 2.0 * body.mass);
    for body in bodies.iter().filter(|body| body.mass > ordinary || body.bearing.is_some()) {
        let name = font::fit(body.label, SIZE, WIDEST);
        let width = font::width(&name, SIZE);
        let neighbourhood = Rect::around(body.at, width + 60.0, 80.0);
        let nearby: Vec<Point> = ink.iter().copied().filter(|&point| neighbourhood.contains(point)).collect();
        let free = places(body, width).enumerate().filter(|(_, place)| {
            STAGE.inset(-8.0).encloses(place.area) && !taken.iter().any(|other| other.overlaps(place.area))
        });
        let best = free.min_by_key(|(rank, place)| {
            let covered = nearby.iter().filter(|&&point| place.area.inset(-3.0).contains(point)).count();
            let rivals =
                bodies.iter().filter(|other| place.area.inset(-14.0).contains(other.at) && other.index != body.index);
            rank + 3 * covered.min(6) + 8 * rivals.count() + 12 * (rank / DIRECTIONS.len())
        });
        if let Some((_, place)) = best.filter(|_| !name.is_empty()) {
            taken.push(place.area);
            picture.text(name, place.baseline, place.anchor, SIZE, body.colour.toward(WHITE, 0.45));
        }
    }
}

struct Place {
    baseline: Point,
    anchor: Anchor,
    /// The text and some air around it.
    area: Rect,
}

/// The places around a body for a text of this width: a near ring, then a farther one.
fn places(body: &Body, width: f64) -> impl Iterator<Item = Place> {
    let half_height = font::CAP_HEIGHT * SIZE / 2.0;
    let gap = if body.bearing.is_some() { 16.0 } else { 1.4 * body.radius + 7.0 };
    [gap, gap + 16.0].into_iter().flat_map(move |gap| {
        DIRECTIONS.map(|(x, y)| {
            let anchor = match x {
                0.0 => Anchor::Middle,
                ..0.0 => Anchor::End,
                _ => Anchor::Start,
            };
            let held = body.at + point(x * gap, y * (gap + half_height));
            let area = Rect::around(held + point((0.5 - anchor.share()) * width, 0.0), width / 2.0, half_height);
            Place { baseline: held + point(0.0, half_height), anchor, area: area.inset(-4.0) }
        })
    })
}

/// Points along the newest parts of the trails, which are the brightest.
fn sample_ink(trails: &[Trail]) -> Vec<Point> {
    let mut ink = Vec::new();
    for trail in trails {
        let enough = ink.len() + 3000 / trails.len();
        ink.extend(thin(&trail.dust, 500 / trails.len()));
        for arc in trail.arcs.iter().rev() {
            if ink.len() >= enough {
                break;
            }
            let count = (arc.curve.length() / 8.0) as usize + 1;
            ink.extend((0..count).map(|step| arc.curve.at(step as f64 / count as f64)));
        }
    }
    ink
}
