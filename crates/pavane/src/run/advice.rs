//! What to tell the user when a run breaks down or loses its accuracy.

use pavane_core::analysis::{self, TightPair};
use pavane_core::events::{Event, EventKind};
use pavane_core::forces::BackgroundField;
use pavane_core::gravity::GravityMethod;
use pavane_core::integrate::{Halt, Precision, Stepping};
use pavane_core::text::{brief, rounded};
use pavane_core::units::Dimension;

use super::Run;

/// Only a pair whose time scale is this small a share of the first pair's has fallen together.
const FALLEN: f64 = 1e-6;

impl Run {
    /// "t = 0.785398", with the unit if there is one.
    fn now(&self) -> String {
        self.when(self.state.time)
    }

    pub(crate) fn when(&self, time: f64) -> String {
        let unit = self.units.as_ref().map(|units| format!(" {}", units.symbol(Dimension::TIME)));
        format!("t = {}{}", brief(time), unit.unwrap_or_default())
    }

    fn names(&self, pair: &TightPair) -> String {
        let [first, second] = pair.indices.map(|index| self.state.bodies.label(index));
        format!("{first} and {second}")
    }

    /// The message for a `halt` at the present state, and the event if it was one.
    pub(super) fn breakdown(&self, halt: Halt) -> (String, Option<Event>) {
        let (bodies, now) = (&self.state.bodies, self.now());
        let pair = match halt {
            Halt::NotFinite(index) => analysis::tightest_partner(bodies, &self.state.dynamics, index),
            _ => None,
        };
        let pair = pair.or_else(|| analysis::tightest_pair(bodies, &self.state.dynamics));
        let elapsed = (self.state.time - self.state.start).abs();
        let fallen = BackgroundField::of(&self.state.dynamics).and_then(|field| field.quickest(bodies));
        if let Some((index, _)) = fallen.filter(|&(_, time)| pair.is_none_or(|pair| time < pair.time)) {
            let remedy =
                "use a background with a core, such as plummer, or let it miss the centre; or shorten any --dt";
            return (
                format!("{} cannot be followed through a background after {now}\n  {remedy}", bodies.label(index)),
                None,
            );
        }
        match (halt, pair) {
            (Halt::Collapsed, Some(pair)) if pair.time <= FALLEN * elapsed || elapsed == 0.0 => {
                let remedy = match self.state.dynamics.softening {
                    None => "point masses cannot pass through one another: start again with a radius or a --softening",
                    Some(_) => {
                        "the softening is too small to carry them past one another: start again with a larger one"
                    }
                };
                let event = Event::between(EventKind::Singularity, self.state.time, bodies, pair.indices);
                (format!("{} fell onto each other at {now}\n  {remedy}", self.names(&pair)), Some(event))
            }
            (Halt::StepTooLong, Some(pair)) => {
                let better = rounded(self.state.method.integrator.profile().usual_step * pair.time, 1);
                let remedy = format!("leave out --dt, so that the steps adapt, or shorten it to {better} or less");
                (format!("the fixed step is too long to follow {} at {now}\n  {remedy}", self.names(&pair)), None)
            }
            (Halt::NotFinite(_), Some(pair)) => {
                let remedy =
                    "they met, or the numbers overflowed: set a --softening, shorten --dt, or use --integrator gauss";
                (format!("the pull between {} is not a finite number after {now}\n  {remedy}", self.names(&pair)), None)
            }
            _ => {
                let remedy =
                    "the bodies are too far apart or too fast to compute with: shorten --until, or use larger units";
                (format!("{halt} after {now}\n  {remedy}"), None)
            }
        }
    }

    /// The warning for an energy `error` above the limit, which was `overall` against the whole energy.
    pub(super) fn energy_warning(&self, error: f64, overall: f64) -> String {
        let method = &self.state.method;
        let remedy = match method.stepping {
            Stepping::Fixed(_) if method.precision == Precision::Single => {
                "use --precision f64 and a shorter --dt, or --integrator gauss with no --dt, whose steps adapt"
            }
            Stepping::Fixed(_) if self.state.dynamics.gravity != GravityMethod::Direct => {
                "shorten --dt, or lower --accuracy"
            }
            Stepping::Fixed(_) => {
                "shorten --dt, or use --integrator gauss with no --dt, whose steps adapt to close passes"
            }
            Stepping::Adaptive { .. } if method.has_block_steps() => {
                "lower --tolerance and --accuracy, or lengthen the softening"
            }
            Stepping::Adaptive { tolerance, .. } if tolerance > Stepping::MACHINE_PRECISION => "lower --tolerance",
            Stepping::Adaptive { .. } => {
                "a pass was too close for 16 digits: set a --softening, or let the bodies miss by more"
            }
        };
        let basis = if error > 2.0 * overall { " of the energy that can change" } else { "" };
        let (error, limit, now) = (rounded(error, 2), brief(self.energy_limit), self.now());
        format!(
            "the energy error was {error}{basis} by {now}, above the limit of {limit}, so the paths may be wrong\n  {remedy}"
        )
    }
}
