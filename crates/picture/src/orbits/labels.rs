//! Puts each body's name where it covers the least.

use super::bodies::Body;
use super::trail::Trail;
use super::{STAGE, thin};
use crate::font;
use crate::geometry::{Point, Rect, point};
use crate::picture::{Anchor, Pen, Picture};
use crate::style::WHITE;

const SIZE: f64 = 16.0;
const WIDEST: f64 = 220.0;
/// In a larger crowd, only the bodies that stand out by their mass are named, and those that have left.
const MOST_LABELS: usize = 12;
/// From a body toward its label, the most natural first.
const DIRECTIONS: [Point; 8] = [
    point(0.8, -0.6),
    point(1.0, 0.0),
    point(0.8, 0.6),
    point(-0.8, -0.6),
    point(-1.0, 0.0),
    point(-0.8, 0.6),
    point(0.0, -1.0),
    point(0.0, 1.0),
];

/// Names the bodies, heaviest first. A name that has no free place is left out.
pub fn draw(picture: &mut Picture, bodies: &[Body], trails: &[Trail]) {
    let mut taken: Vec<Rect> = bodies.iter().map(|body| Rect::around(body.at, body.radius, body.radius)).collect();
    let ink = sample_ink(trails);
    let ordinary = bodies.get(MOST_LABELS).map_or(-1.0, |body| 2.0 * body.weight);
    for body in bodies.iter().filter(|body| body.weight > ordinary || body.bearing.is_some()) {
        let name = font::fit(body.label, SIZE, WIDEST);
        if name.is_empty() {
            continue;
        }
        let width = font::width(&name, SIZE);
        let neighbourhood = Rect::around(body.at, width + 60.0, 80.0);
        let nearby: Vec<Point> = ink.iter().copied().filter(|&point| neighbourhood.contains(point)).collect();
        let is_free = |area: Rect| STAGE.inset(-12.0).encloses(area) && !taken.iter().any(|other| other.overlaps(area));
        let cost = |place: &Place| {
            let covered = nearby.iter().filter(|&&point| place.area.contains(point)).count();
            let rivals = bodies.iter().filter(|other| place.area.inset(-14.0).contains(other.at));
            let rivals = rivals.filter(|other| other.index != body.index).count();
            place.awkwardness + 4 * covered.min(8) + 8 * rivals
        };
        if let Some(place) = places(body, width).filter(|place| is_free(place.area)).min_by_key(cost) {
            taken.push(place.area);
            if let Some(leader) = place.leader {
                picture.line(&leader, Pen { colour: body.colour, width: 1.0, opacity: 0.7 });
            }
            picture.text(name, place.baseline, place.anchor, SIZE, body.colour.toward(WHITE, 0.45));
        }
    }
}

struct Place {
    baseline: Point,
    anchor: Anchor,
    /// The text and some air around it.
    area: Rect,
    /// A line from the body, for a label that is too far away to be plainly its own.
    leader: Option<[Point; 2]>,
    awkwardness: usize,
}

/// The places around a body for a text of this width: a near ring, then a farther one.
fn places(body: &Body, width: f64) -> impl Iterator<Item = Place> {
    let half_height = font::CAP_HEIGHT * SIZE / 2.0;
    let near = if body.bearing.is_some() { 16.0 } else { 1.4 * body.radius + 7.0 };
    (0..2 * DIRECTIONS.len()).map(move |rank| {
        let (direction, far) = (DIRECTIONS[rank % DIRECTIONS.len()], rank >= DIRECTIONS.len());
        let gap = if far { near + 26.0 } else { near };
        let anchor = match direction.x {
            0.0 => Anchor::Middle,
            ..0.0 => Anchor::End,
            _ => Anchor::Start,
        };
        let held = body.at + direction * gap + point(0.0, direction.y * half_height);
        let middle = held + point((0.5 - anchor.share()) * width, 0.0);
        Place {
            baseline: held + point(0.0, half_height),
            anchor,
            area: Rect::around(middle, width / 2.0, half_height).inset(-4.0),
            leader: far.then(|| [body.radius + 3.0, gap - 4.0].map(|distance| body.at + direction * distance)),
            awkwardness: if far { rank + 12 } else { rank },
        }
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
