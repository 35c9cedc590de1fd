//! The paths of bodies on a night sky.

mod bodies;
mod drift;
mod framing;
mod history;
mod labels;
mod motion;
mod tail;
mod trail;
mod view;

use crate::geometry::Rect;
use crate::picture::Picture;
use crate::style::PAGE;
use bodies::Body;
pub(crate) use framing::Bounds;
use motion::Motion;
use pavane_core::Vector;
use trail::Trail;
pub(crate) use view::{View, draw_note};

/// The part of the page that trails and labels may use, between the heading and the scale bar.
pub(crate) const STAGE: Rect = Rect { left: 28.0, top: 108.0, right: PAGE.right - 28.0, bottom: PAGE.bottom - 62.0 };

/// The path of one body.
#[derive(Clone, Debug, Default)]
pub struct Track {
    /// The body's name; may be empty.
    pub label: String,
    /// Sets the size of the body's disc.
    pub mass: f64,
    /// One for each of [`Orbits::times`]; NaN while the body does not exist.
    pub positions: Vec<[f64; 3]>,
    /// One for each of [`Orbits::times`].
    pub velocities: Vec<[f64; 3]>,
    /// The time of its last position, for a body that ended between two of the times.
    pub end_time: Option<f64>,
}

/// A frame of reference that moves with some of the bodies.
#[derive(Clone, Debug, Default)]
pub struct Reference {
    /// What the picture says of it.
    pub note: String,
    /// The places of those bodies among the [tracks](Orbits::tracks).
    pub anchors: Vec<usize>,
}

/// The paths of a few bodies, among the last positions of the rest.
///
/// Samples are joined by curves where they resolve the motion, and drawn as dust where they do not.
/// A body that has strayed far from the action is left outside the frame, and an arrow points to it.
/// The path of a body that is gone ends in a cross.
/// A system that drifts many times its own size is shown moving with its centre of mass, and the picture says so.
#[derive(Clone, Debug, Default)]
pub struct Orbits {
    /// The heading.
    pub title: String,
    /// One small line under the heading.
    pub caption: String,
    /// The unit of the positions, for the scale bar.
    pub length_unit: Option<String>,
    /// The times of the samples, ascending or descending, at any spacing.
    ///
    /// When thinning a long run, keep its last few hundred steps whole: they give the bodies their tails.
    pub times: Vec<f64>,
    /// The bodies whose paths are drawn: up to a few dozen.
    pub tracks: Vec<Track>,
    /// The last positions of the bodies that have no track. Of very many, an even sample is drawn.
    pub others: Vec<[f64; 3]>,
    /// The frame that the positions and the velocities are in, if it is not the run's own.
    pub reference: Option<Reference>,
}

impl Orbits {
    /// Each track's mass as a share of the heaviest's, from 0 to 1.
    fn weights(&self) -> impl Iterator<Item = f64> {
        let heaviest = self.tracks.iter().map(|track| track.mass).fold(f64::MIN_POSITIVE, f64::max);
        self.tracks.iter().map(move |track| (track.mass / heaviest).max(0.0))
    }

    /// Frames the scene and draws it.
    pub fn draw(&self) -> Picture {
        let centres = drift::centres_of_mass(self);
        if let Some(reference) = &self.reference {
            let mut picture = self.draw_about(&centres);
            draw_note(&mut picture, &reference.note);
            return picture;
        }
        let Some(velocity) = drift::velocity(self, &centres) else { return self.draw_about(&centres) };
        let mut steady = self.clone();
        drift::remove(&mut steady, velocity);
        let mut picture = steady.draw_about(&drift::centres_of_mass(&steady));
        draw_note(&mut picture, "moving with the centre of mass");
        picture
    }

    fn draw_about(&self, centres: &[Vector]) -> Picture {
        let motions: Vec<Motion> = self.tracks.iter().map(|track| Motion::new(&self.times, track)).collect();
        let view = View::of(match &self.reference {
            Some(reference) => framing::about_anchors(&motions, &reference.anchors, &self.others),
            None => framing::bounds(&motions, centres, &self.others),
        });

        let trails: Vec<Trail> = motions.iter().map(|motion| Trail::new(motion, &view, motions.len())).collect();
        let bodies = Body::all(self, &view, &trails);

        let mut picture = Picture::blank();
        history::draw(&mut picture, &trails, &self.others, &view);
        tail::draw(&mut picture, &trails, &bodies);
        bodies::draw(&mut picture, &bodies);
        bodies::draw_ends(&mut picture, self, &view);
        labels::draw(&mut picture, &bodies, &trails);
        view.draw_key(&mut picture, self.length_unit.as_deref());
        picture.with_heading(&self.title, &self.caption)
    }
}

/// How much of `count` steps is done after the one with this index.
fn stage(index: usize, count: usize) -> f64 {
    (index + 1) as f64 / count as f64
}

/// At most `limit` of the items, evenly spread, but irregularly so that a lattice does not turn into stripes.
pub(crate) fn thin<T>(items: &[T], limit: usize) -> impl Iterator<Item = &T> {
    let count = items.len().min(limit);
    (0..count).map(move |pick| {
        let [from, to] = [pick, pick + 1].map(|pick| (pick as u64 * items.len() as u64 / count as u64) as usize);
        let scrambled = ((pick * pick) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        &items[from + ((scrambled * (to - from) as u64) >> 32) as usize]
    })
}
