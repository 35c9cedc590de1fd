//! Chooses the part of space to show: the places where bodies are dense, however many there are.

use pavane_core::vector::{self, Vector};

use crate::orbits::{Bounds, thin};

const SAMPLE: usize = 1500;
/// A body's *reach* is the distance to the nearest one in so many of the others.
const ONE_IN: usize = 25;
/// The frame holds this share of the bodies, those of least reach.
const SHARE: f64 = 0.55;
/// Around each it leaves so many times the greatest of their reaches.
const MARGIN: f64 = 3.2;
/// Of the bodies beyond that, a knot is framed too if it reaches less than this share of its distance from the frame.
const KNOT: f64 = 0.12;
/// So is a stream or a tail, where the nearest few lie that close, if it holds half as many bodies as a knot.
const FEW: usize = 5;

pub fn bounds(positions: &[Vector]) -> Bounds {
    let sample: Vec<Vector> = thin(positions, SAMPLE).copied().filter(vector::is_finite).collect();
    let mut squares = Vec::new();
    let mut reach = |position: Vector, rank: usize| {
        squares.clear();
        squares.extend(sample.iter().map(|&other| vector::square(vector::sub(other, position))));
        squares.select_nth_unstable_by(rank.min(sample.len() - 1), f64::total_cmp).1.sqrt()
    };
    let many = (sample.len() / ONE_IN).max(4);
    let mut bodies: Vec<(f64, Vector)> = sample.iter().map(|&position| (reach(position, many), position)).collect();
    bodies.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (dense, rest) = bodies.split_at((SHARE * bodies.len() as f64).ceil() as usize);

    let (mut bounds, usual) = (Bounds::EMPTY, dense.last().map_or(0.0, |body| body.0));
    dense.iter().for_each(|&(_, position)| bounds.include(position));
    let (core, mut margin, mut stream) = (bounds, MARGIN * usual, Vec::new());
    for &(far, position) in rest {
        let nearest = [0, 1, 2].map(|axis| position[axis].clamp(core.low[axis], core.high[axis]));
        let close = KNOT * vector::distance(position, nearest);
        if far < close {
            bounds.include(position);
            margin = margin.max(far);
        } else if reach(position, FEW) < close {
            stream.push(position);
        }
    }
    // A thin side stays thin, so that a disk is still seen face on.
    let (sides, longest) = (bounds.size(), bounds.size().into_iter().fold(0.0, f64::max));
    let margin = margin.max(0.25 * longest);
    let margins = sides.map(|side| if side < 0.4 * longest.min(margin) { 0.0 } else { margin });
    let mut frame = Bounds { low: vector::sub(bounds.low, margins), high: vector::add(bounds.high, margins) };
    if stream.len() >= many / 2 {
        let middle = vector::scale(vector::add(frame.low, frame.high), 0.5);
        stream.into_iter().for_each(|at| frame.include(vector::add_scaled(at, KNOT, vector::sub(at, middle))));
    }
    frame
}
