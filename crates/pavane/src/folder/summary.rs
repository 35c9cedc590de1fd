//! `summary.json`: how a run ended, for people and for programs.

use pavane_core::text::rounded;
use pavane_core::units::Unit;
use serde::{Deserialize, Serialize};

use crate::{LoggedEvent, Plan, Run};

/// The version of the run folder's layout that this release writes.
pub(super) const FOLDER_VERSION: u32 = 1;

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// It reached its end time.
    Finished,
    /// An event stopped it, as the user had asked.
    Stopped,
    /// It could not go on.
    Failed,
    /// It has not reached its end: it was stopped or killed, or is still going.
    Interrupted,
}

/// The outcome of a run. An error that is not a finite number, or was not measured, is `None`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// The version of the run folder's layout.
    pub version: u32,
    /// The release that wrote it.
    pub pavane: String,
    /// The heading of its pictures.
    pub title: String,
    /// How it ended.
    pub status: Status,
    /// Why it failed.
    pub error: Option<String>,
    /// What the user should know.
    pub warnings: Vec<String>,
    /// The start time.
    pub start: f64,
    /// The end time that was asked for.
    pub until: f64,
    /// The time of the last good state.
    pub time: f64,
    /// The units of length, time and mass.
    pub units: Option<[String; 3]>,
    /// G.
    #[serde(rename = "G")]
    pub gravitational_constant: f64,
    /// How many bodies there are.
    pub bodies: usize,
    /// The integrator.
    pub integrator: String,
    /// Its order.
    pub order: u32,
    /// `f64` or `f32`.
    pub precision: String,
    /// How gravity was summed.
    pub gravity: String,
    /// The SIMD level.
    pub simd: String,
    /// The threads that took part.
    pub threads: usize,
    /// The steps taken.
    pub steps: u64,
    /// The steps that were tried again.
    pub rejected_steps: u64,
    /// The evaluations of every body's acceleration.
    pub evaluations: u64,
    /// The size of the relative energy error.
    pub energy_error: Option<f64>,
    /// The largest at any frame.
    pub worst_energy_error: Option<f64>,
    /// The relative error in the momentum; `None` with pinned bodies.
    pub momentum_error: Option<f64>,
    /// The same for the angular momentum.
    pub angular_momentum_error: Option<f64>,
    /// The relative error in the pull that 99% of a sample of the last state's bodies stay within; `None` for direct
    /// sums.
    #[serde(default)]
    pub force_error: Option<f64>,
    /// How many events were logged.
    #[serde(default)]
    pub events: u64,
    /// The one that stopped it, in words.
    #[serde(default)]
    pub stopped_by: Option<String>,
    /// The energy that events took, which its error allows for.
    #[serde(default)]
    pub energy_lost: f64,
    /// The same for the angular momentum: the spin of merged bodies, and what removed ones had.
    #[serde(default)]
    pub angular_momentum_lost: [f64; 3],
    /// How it compares with a tighter run, if that was asked for.
    #[serde(default)]
    pub verification: Option<String>,
    /// The time taken, over all resumptions.
    pub wall_seconds: f64,
}

impl Summary {
    /// The time from `from` to `to` in words: "t = 0 to 8.64e7 s (2.738 yr)".
    pub fn stretch(&self, from: f64, to: f64) -> String {
        // Julian dates need more digits than most times.
        let digits = 6 + (to / (to - from)).abs().log10().clamp(0.0, 6.0) as usize;
        let unit = self.units.as_ref().and_then(|units| Unit::parse(&units[1]).ok());
        let familiar = unit.as_ref().and_then(|unit| unit.familiar_time((to - from).abs()));
        let after = unit.map(|unit| format!(" {unit}")).into_iter().chain(familiar.map(|time| format!(" ({time})")));
        format!("t = {} to {}{}", rounded(from, digits), rounded(to, digits), after.collect::<String>())
    }

    pub(super) fn new(plan: &Plan, run: &Run, until: f64, status: Status, wall_seconds: f64) -> Self {
        let (method, work, drift) = (plan.method(), run.work(), run.drift());
        let finite = |error: Option<f64>| error.filter(|error| error.is_finite());
        Self {
            version: FOLDER_VERSION,
            pavane: env!("CARGO_PKG_VERSION").to_owned(),
            title: plan.title().to_owned(),
            status,
            error: None,
            warnings: plan.setup().notes().iter().map(String::as_str).chain(run.warning()).map(str::to_owned).collect(),
            start: plan.start(),
            until,
            time: run.time(),
            units: plan.setup().units().map(|units| units.names().map(str::to_owned)),
            gravitational_constant: plan.dynamics().gravitational_constant,
            bodies: run.bodies().len(),
            integrator: method.integrator.name().to_owned(),
            order: method.order,
            precision: method.precision.name().to_owned(),
            gravity: plan.dynamics().gravity.name().to_owned(),
            simd: run.machine.simd.name().to_owned(),
            threads: run.machine.workers.threads_used(),
            steps: work.steps,
            rejected_steps: work.rejected_steps,
            evaluations: work.evaluations,
            energy_error: finite(drift.map(|drift| drift.energy)),
            worst_energy_error: finite(drift.map(|_| run.state.worst_energy_error)),
            momentum_error: finite(drift.map(|drift| drift.momentum)),
            angular_momentum_error: finite(drift.map(|drift| drift.angular_momentum)),
            force_error: finite(run.state.force_error),
            events: run.state.aftermath.count,
            stopped_by: run.stop().map(LoggedEvent::story),
            energy_lost: run.loss().energy,
            angular_momentum_lost: run.loss().angular_momentum,
            verification: None,
            wall_seconds,
        }
    }
}
