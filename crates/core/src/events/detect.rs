//! Timing the events on one curve. It is cut where its distance or its height turns, and each piece is then searched by
//! bisection, so that not even a graze is missed.

use serde::{Deserialize, Serialize};

use super::curve::first_where;
use super::{Action, Curve, EventKind, Rules};
use crate::vector;

/// Bodies count as touching this share beyond their radii, so that contacts which symmetry makes simultaneous are.
pub(super) const TOUCH: f64 = 1e-9;

/// A distance that changes by less than this share in a step is that of a circle, and has no least value.
const ROUNDING: f64 = 1e-13;

/// A path that meets the plane at a smaller angle than this lies in it, but for rounding.
const FLATTEST: f64 = 1e-11;

/// An event that is yet to be carried out.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Finding {
    /// How much of the step is gone.
    pub share: f64,
    pub kind: EventKind,
    pub action: Action,
    /// For a bounce, the acceleration that presses the two together.
    pub pressing: f64,
}

/// The stretches after the share `from` that lie between `turns`.
fn pieces(turns: &[f64], from: f64) -> impl Iterator<Item = [f64; 2]> {
    let ends = turns.iter().copied().filter(move |&turn| turn > from).chain([1.0]);
    ends.scan(from, |start, end| Some([std::mem::replace(start, end), end]))
}

/// Shows `each` event after the share `from` of a pair that moves `apart` so, and whose radii add up to `radii`.
#[inline]
pub(crate) fn pair<const K: usize>(rules: &Rules, apart: &Curve<K>, radii: f64, from: f64, each: impl FnMut(Finding)) {
    let reach = rules.reach(radii * (1.0 + TOUCH));
    if reach > 0.0 && apart.may_come_within(reach) {
        near_pair(rules, apart, radii, from, each);
    }
}

#[inline(never)]
fn near_pair<const K: usize>(rules: &Rules, apart: &Curve<K>, radii: f64, from: f64, mut each: impl FnMut(Finding)) {
    let slope = apart.radial_slope();
    let (turns, [first, last], distance) = (slope.turns(), slope.ends(), |share| vector::norm(apart.position(share)));
    let is_closing_after = |turns_gone: usize| (first < 0.0) == turns_gone.is_multiple_of(2);

    if let Some(action) = rules.contact.filter(|_| radii > 0.0) {
        let gone = turns.iter().filter(|&&turn| turn <= from).count();
        for (number, [start, end]) in pieces(&turns, from).enumerate() {
            let is_heeded_within = action.is_final() || action == Action::Bounce && is_closing_after(gone + number);
            let share = if is_heeded_within && distance(start) <= radii * (1.0 + TOUCH) {
                start
            } else if distance(start) > radii && distance(end) <= radii {
                first_where([start, end], |share| distance(share) <= radii)
            } else {
                continue;
            };
            let pressing = if action == Action::Bounce { pressing(apart, share) } else { 0.0 };
            each(Finding { share, kind: Rules::kind_of_contact(action), action, pressing });
            if action.changes_bodies() {
                break;
            }
        }
    }

    if let Some((limit, action)) = rules.approach {
        // The curve's own errors make ripples on a circle. A least distance is real if the true ends show it, or if
        // it stands above those.
        let squared = vector::square(apart.start[0]);
        let ripple = if K > 4 { 1e-9 } else { 0.01 * (vector::square(apart.offsets[K - 1]) / squared).powi(2) };
        let is_clear = slope.size() > ripple * squared;
        let is_shown = first < 0.0 && last >= 0.0 && last - first > ROUNDING * squared;
        let least = turns.iter().enumerate().filter(|&(number, &share)| is_closing_after(number) && share > from);
        for (_, &share) in least.take(if is_clear { K } else { usize::from(is_shown) }) {
            if distance(share) < limit {
                each(Finding { share, kind: EventKind::Approach, action, pressing: 0.0 });
            }
        }
    }
}

/// Minus the second derivative of the distance, or zero if that is positive.
fn pressing<const K: usize>(apart: &Curve<K>, share: f64) -> f64 {
    let [position, velocity] = apart.motion(share);
    let whirl = vector::square(vector::cross(position, velocity)) / vector::square(position);
    (-(vector::dot(position, apart.acceleration(share)) + whirl) / vector::norm(position)).max(0.0)
}

/// Shows `each` event after the share `from` of one body on its `path`.
#[inline]
pub(crate) fn lone<const K: usize>(rules: &Rules, path: &Curve<K>, from: f64, mut each: impl FnMut(Finding)) {
    let travel = || path.offsets.iter().map(|&offset| vector::square(offset)).fold(0.0, f64::max).sqrt();
    if rules.escape.is_none() && rules.crossing.is_none() || !rules.may_catch(path.start[0], 1.001 * travel()) {
        return;
    }
    if let Some((limit, action)) = rules.escape {
        let is_beyond = |share| vector::norm(path.position(share)) > limit;
        let mut tell = |share| each(Finding { share, kind: EventKind::Escape, action, pressing: 0.0 });
        if action == Action::Remove && is_beyond(from) {
            tell(from);
        }
        for piece in
            pieces(&path.radial_slope().turns(), from).filter(|&[start, end]| !is_beyond(start) && is_beyond(end))
        {
            tell(first_where(piece, is_beyond));
        }
    }
    if let Some((plane, action)) = rules.crossing {
        let height = |share| plane.height(path.position(share));
        for [start, end] in pieces(&path.slope_along(plane.normal).turns(), from) {
            // A body that starts in the plane has not crossed it.
            let has_crossed = |share| height(share) * height(start).signum() <= 0.0;
            if height(start) != 0.0 && has_crossed(end) {
                let share = first_where([start, end], has_crossed);
                let velocity = path.motion(share)[1];
                let along = vector::norm(plane.normal) * vector::norm(velocity);
                if vector::dot(plane.normal, velocity).abs() >= FLATTEST * along {
                    each(Finding { share, kind: EventKind::Crossing, action, pressing: 0.0 });
                }
            }
        }
    }
}
