//! Reading the streamed files of a run back, in no more memory than what is asked for.

use std::ops::ControlFlow;

use pavane_core::BodyId;
use pavane_formats::InputError;
use pavane_formats::table::{self, Row};

use super::frames::{Item, find};
use super::tables::{DIAGNOSTIC_COLUMNS, EVENT_COLUMNS};
use super::{DIAGNOSTICS, EVENTS, RunFolder, Summary};
use crate::{LoggedEvent, Plan, Scenario, Trajectory, Value};

/// Whether `time` lies beyond `limit`, in the direction of a run.
pub(super) fn is_past(summary: &Summary, time: f64, limit: f64) -> bool {
    (time - limit) * (summary.until - summary.start).signum() > 0.0
}

impl RunFolder {
    /// Reads the rows of a streamed file, whose first column in `names` is the time, up to the last checkpoint. A run
    /// that was killed or is still going may have written only part of a later frame.
    pub(super) fn read_saved(
        &self,
        file: &str,
        names: &[&str],
        mut each_row: impl FnMut(Row) -> Result<(), InputError>,
    ) -> Result<(), InputError> {
        let summary = self.summary()?;
        table::read_rows(&self.path.join(file), names, |row| {
            if is_past(&summary, row.number(0)?, summary.time) {
                return Ok(ControlFlow::Break(()));
            }
            each_row(row).map(ControlFlow::Continue)
        })
    }

    /// The name and the values of each column of `diagnostics.csv`, which has a row for each frame.
    pub fn diagnostics(&self) -> Result<Vec<(&'static str, Vec<f64>)>, InputError> {
        let names: Vec<_> = DIAGNOSTIC_COLUMNS.iter().map(|&(name, _)| name).collect();
        Ok(names.iter().copied().zip(self.diagnostic_columns(&names)?).collect())
    }

    pub(super) fn diagnostic_columns(&self, names: &[&str]) -> Result<Vec<Vec<f64>>, InputError> {
        let mut columns = vec![Vec::new(); names.len()];
        self.read_saved(DIAGNOSTICS, names, |row| {
            columns
                .iter_mut()
                .enumerate()
                .try_for_each(|(place, column)| row.number(place).map(|value| column.push(value)))
        })?;
        Ok(columns)
    }

    /// What happened, in order of time.
    pub fn events(&self) -> Result<Vec<LoggedEvent>, InputError> {
        let (names, mut events) = (EVENT_COLUMNS.iter().map(|&(name, _)| name).collect::<Vec<_>>(), Vec::new());
        self.read_saved(EVENTS, &names, |row| {
            let id = |column| row.number(column).map(|id| BodyId(id as u64));
            events.push(LoggedEvent {
                time: row.number(0)?,
                kind: row.text(1).to_owned(),
                names: [2, 3].map(|column| row.text(column).to_owned()),
                distance: row.number(4)?,
                speed: row.number(5)?,
                ids: [id(6)?, id(if row.text(7).is_empty() { 6 } else { 7 })?],
            });
            Ok(())
        })?;
        Ok(events)
    }

    /// The frames whose numbers from 0 are `wanted`, for `only` some bodies or groups, or for all that were stored.
    ///
    /// ```
    /// use pavane::{Course, Simulation};
    ///
    /// # let scratch = tempfile::tempdir().unwrap();
    /// # let out = scratch.path();
    /// let folder = Simulation::load("figure-eight")?.store(Course::until(10.0).frames(100), out, false, |_, _| {})?;
    /// let tenths = folder.trajectory(Some("Clotho".into()), |frame| frame % 10 == 0)?;
    /// assert_eq!(tenths.times()[..3], [0.0, 1.0, 2.0]);
    /// # Ok::<(), pavane::Error>(())
    /// ```
    pub fn trajectory(&self, only: Option<Value>, wanted: impl Fn(usize) -> bool) -> Result<Trajectory, InputError> {
        let mut moments = self.moments()?;
        moments.retain(|moment| wanted(moment.number));
        let (mut trajectory, plan) = self.blank_trajectory(only, moments.len())?;
        let mut next = 0;
        self.read_frames(moments, |item| match item {
            Item::Frame(moment) => trajectory.push_blank(moment.time, moment.energy_error),
            Item::Body(id, position, velocity) => {
                if let Some(index) = find(trajectory.bodies(), id, &mut next) {
                    trajectory.fill(index, position, velocity);
                }
            }
        })?;
        self.add_history(&mut trajectory, plan.setup().bodies())?;
        Ok(trajectory)
    }

    /// Its plan, as a reader needs it.
    pub(super) fn plan(&self) -> Result<(Scenario, Plan), InputError> {
        // The processor that it ran on is no concern of a reader.
        let scenario = self.scenario()?.without("simd")?;
        Plan::new(&scenario).map(|plan| (scenario, plan))
    }

    /// A trajectory of the run's starting bodies, or of `only` some, with room for so many `frames`; and the plan.
    fn blank_trajectory(&self, only: Option<Value>, frames: usize) -> Result<(Trajectory, Plan), InputError> {
        let (scenario, mut plan) = self.plan()?;
        if let Some(only) = only {
            let (stored, narrowed) = (plan.output.kept.take(), scenario.with("only", only)?);
            let mut output = plan.output.clone();
            output.select(&narrowed.settings, plan.setup().bodies(), plan.setup().groups(), 0.0, false)?;
            let is_lost = |index: &&usize| stored.as_ref().is_some_and(|stored| stored.binary_search(index).is_err());
            if let Some(&lost) = output.kept.iter().flatten().find(is_lost) {
                let error = InputError::new(format_args!(
                    "the run kept no trajectory of {}",
                    plan.setup().bodies().label(lost)
                ));
                return Err(error.remedy(format_args!("it kept only {}", crate::text::list(&plan.output.only, "and"))));
            }
            plan.output = output;
        }
        let (bodies, constant) = (plan.setup().bodies(), plan.dynamics().gravitational_constant);
        Ok((Trajectory::new(bodies, plan.output.kept.as_deref(), frames as f64, constant)?, plan))
    }
}
