//! Turns a track's samples into curves and dust on the page.

use super::STAGE;
use super::motion::Motion;
use super::view::View;
use crate::geometry::{Curve, Point};

/// The most curves, and the most pixels of line, in one picture. More would be a smear and a large file,
/// so the oldest part of a longer trail is left as dust.
const MOST_CURVES: usize = 6000;
const MOST_INK: f64 = 500_000.0;
/// How far one curve may pass from the samples that it stands in for, in pixels.
const TOLERANCE: f64 = 0.15;

/// A piece of a trail, and how far through the run it starts and ends, from 0 to 1.
#[derive(Clone, Copy)]
pub struct Arc {
    pub curve: Curve,
    pub from: f64,
    pub to: f64,
}

#[derive(Default)]
pub struct Trail {
    /// What is on the stage, oldest first.
    pub arcs: Vec<Arc>,
    /// The total length of the arcs.
    pub ink: f64,
    /// The samples that no arc passes through, oldest first.
    pub dust: Vec<Point>,
}

impl Trail {
    /// Traces a track that shares the picture with `company` tracks in all.
    pub fn new(motion: &Motion, view: &View, company: usize) -> Self {
        let joined = vec![false; motion.times.len()];
        let mut tracer = Tracer { motion, view, company, joined, trail: Self::default() };
        let mut end = motion.resolved.len();
        for run in motion.resolved.chunk_by(bool::eq).rev() {
            if run[0] {
                tracer.join(end - run.len(), end);
            }
            end -= run.len();
        }
        let Tracer { joined, mut trail, .. } = tracer;
        trail.arcs.reverse();
        trail.dust = scatter(motion, view, &joined);
        trail
    }

    /// How far through the run the trail was last on the stage.
    pub fn last_seen(&self) -> f64 {
        self.arcs.last().map_or(0.0, |arc| arc.to)
    }

    /// The arcs between two stages of the run, cut to fit.
    pub fn between(&self, from: f64, to: f64) -> impl Iterator<Item = Curve> {
        let later = &self.arcs[self.arcs.partition_point(|arc| arc.to <= from)..];
        later.iter().take_while(move |arc| arc.from < to).map(move |arc| {
            let parameter = |stage: f64| ((stage - arc.from) / (arc.to - arc.from)).clamp(0.0, 1.0);
            arc.curve.part(parameter(from), parameter(to))
        })
    }
}

/// The samples on the stage that were not joined. Steps often lock onto an orbit's phase and pile up,
/// so each pixel keeps only its newest.
fn scatter(motion: &Motion, view: &View, joined: &[bool]) -> Vec<Point> {
    const WORDS_IN_ROW: usize = STAGE.right as usize / 64 + 1;
    let mut rows = Vec::new();
    let mut is_vacant = |&Point { x, y }: &Point| {
        let (column, row) = (x as usize, y as usize);
        rows.resize(rows.len().max(row + 1), [0u64; WORDS_IN_ROW]);
        let (word, bit) = (&mut rows[row][column / 64], 1 << (column % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    };
    let loose = motion.positions.iter().zip(joined).rev().filter(|(_, joined)| !**joined);
    let points = loose.map(|(&position, _)| view.project(position));
    let mut dust: Vec<Point> = points.filter(|point| STAGE.contains(*point) && is_vacant(point)).collect();
    dust.reverse();
    dust
}

/// Builds a trail from its newest end, so that the budget runs out at its oldest.
struct Tracer<'a> {
    motion: &'a Motion<'a>,
    view: &'a View,
    company: usize,
    /// Which samples have been passed through.
    joined: Vec<bool>,
    trail: Trail,
}

impl Tracer<'_> {
    /// Joins two samples with one curve if that passes through all between them, and otherwise halves the span.
    fn join(&mut self, from: usize, to: usize) {
        if self.trail.arcs.len() * self.company >= MOST_CURVES || self.trail.ink * self.company as f64 >= MOST_INK {
            return;
        }
        let Motion { times, positions, .. } = self.motion;
        let curve = Curve(self.motion.hermite(from, to).map(|position| self.view.project(position)));
        let passes = |sample: usize| {
            let parameter = (times[sample] - times[from]) / (times[to] - times[from]);
            (curve.at(parameter) - self.view.project(positions[sample])).length() < TOLERANCE
        };
        let middle = from.midpoint(to);
        if middle > from && !(passes(middle) && (from + 1..to).all(passes)) {
            self.join(middle, to);
            self.join(from, middle);
            return;
        }
        self.joined[from..=to].fill(true);
        let [from, to] = [from, to].map(|sample| (times[sample] - times[0]) / (times[times.len() - 1] - times[0]));
        if let Some(curve) = curve.clip(STAGE).filter(|_| from < to) {
            self.trail.ink += curve.length();
            self.trail.arcs.push(Arc { curve, from, to });
        }
    }
}
