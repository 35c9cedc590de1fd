//! The tracked bodies at the last time: glowing discs, or arrows toward those outside the frame.

use super::view::View;
use super::{Orbits, STAGE};
use crate::geometry::Point;
use crate::picture::{Pen, Picture};
use crate::style::{Colour, WHITE};

pub struct Body<'a> {
    /// The place of the body's track in the plot.
    pub index: usize,
    pub label: &'a str,
    pub mass: f64,
    pub colour: Colour,
    pub radius: f64,
    /// The middle of the disc, or the tip of the arrow.
    pub at: Point,
    /// For a body outside the frame, a unit vector toward it.
    pub bearing: Option<Point>,
}

impl<'a> Body<'a> {
    /// The bodies that exist at the last time, heaviest first.
    pub fn all(orbits: &'a Orbits, view: &View) -> Vec<Self> {
        let heaviest = orbits.tracks.iter().map(|track| track.mass).fold(0.0, f64::max);
        // A crowd of heavy bodies shares the room that a few would get.
        let peers: f64 = orbits.tracks.iter().map(|track| (track.mass / heaviest).max(0.0)).sum();
        let largest = 6.5 / (peers / 3.0).max(1.0).powf(0.7);
        let mut bodies = Vec::new();
        for (index, track) in orbits.tracks.iter().enumerate() {
            let mut path =
                track.positions.iter().take(orbits.times.len()).rev().map(|&position| view.project(position));
            let Some(mut at) = path.next().filter(|end| end.length().is_finite()) else { continue };
            let mut bearing = None;
            if !STAGE.contains(at) {
                // The arrow goes where the trail leaves the stage.
                let (mut outside, mut inside) = (at, STAGE.centre());
                for point in path.filter(|point| point.length().is_finite()) {
                    if STAGE.contains(point) {
                        inside = point;
                        break;
                    }
                    outside = point;
                }
                let away = at - inside;
                bearing = Some(away * away.length().recip());
                at = STAGE.exit(inside, if inside == STAGE.centre() { away } else { outside - inside });
            }
            let radius = 2.6 + largest * (track.mass / heaviest).max(0.0).powf(0.15);
            let (label, mass) = (track.label.as_str(), track.mass.max(0.0));
            bodies.push(Self { index, label, mass, colour: Colour::nth(index), radius, at, bearing });
        }
        bodies.sort_by(|a, b| b.mass.total_cmp(&a.mass));
        bodies
    }
}

pub fn draw(picture: &mut Picture, bodies: &[Body]) {
    for body in bodies.iter().filter(|body| body.bearing.is_none()) {
        picture
            .glow(body.at, Pen { colour: body.colour, width: 1.7 * body.radius * (body.radius + 3.0), opacity: 0.5 });
    }
    for &Body { at, colour, radius, bearing, .. } in bodies {
        if let Some(bearing) = bearing {
            picture.arrowhead(at, bearing * 10.0, Pen::solid(colour, 2.4));
        } else {
            picture.glow(at, Pen::solid(colour, 7.0 * radius));
            picture.dots(vec![at], Pen::solid(colour.toward(WHITE, 0.3), 2.0 * radius));
            picture.dots(vec![at], Pen::solid(colour.toward(WHITE, 0.85), 1.55 * radius));
        }
    }
}
