//! Taking a simulation through time: with no output, into memory, or into a folder.

use std::path::Path;

use pavane_core::units::Dimension;
use pavane_formats::{InputError, Place};

use super::settings::{displace_older_frames, is_about_frames};
use super::{Course, Readiness, Simulation};
use crate::plan::{self, Output};
use crate::scenario::{Entry, Origin, Section, keys, path_of};
use crate::{Error, Frame, Pace, Plan, Recording, Run, RunFolder, Scenario, Schedule, Trajectory, Value};

/// A [`Course`] that has been [begun](Simulation::begin).
#[derive(Debug)]
pub struct Leg {
    until: f64,
    pace: Pace,
    frames: Option<(Schedule, Trajectory)>,
}

impl Leg {
    /// The means to tell how far it has got.
    pub fn pace(&self) -> Pace {
        self.pace
    }

    /// The frames so far, if it keeps any.
    pub fn into_trajectory(self) -> Option<Trajectory> {
        self.frames.map(|(_, trajectory)| trajectory)
    }
}

impl Simulation {
    /// Moves to a time, forward or backward, or to an event that stops it. It keeps nothing of the way but the events.
    pub fn run(&mut self, until: impl Into<Value>) -> Result<(), Error> {
        let until = self.aim(&Course::until(until))?;
        self.finish(&mut Leg { until, pace: Pace::new(self.time(), until), frames: None })
    }

    /// Follows `course`, and keeps its frames in memory: a default number, unless it or a setting says how many.
    pub fn record(&mut self, course: Course) -> Result<Trajectory, Error> {
        let mut leg = self.set_out(&course, true)?;
        self.finish(&mut leg)?;
        Ok(leg.into_trajectory().unwrap_or_default())
    }

    fn finish(&mut self, leg: &mut Leg) -> Result<(), Error> {
        while !self.proceed(leg)? {}
        Ok(())
    }

    /// Sets out on `course`, for a caller that has other things to do on the way. It keeps frames if the course or a
    /// program's setting asks for them, or if the course leaves the end time to the scenario.
    ///
    /// ```
    /// use pavane::{Course, Simulation};
    ///
    /// let mut sim = Simulation::load("pythagorean")?;
    /// let mut leg = sim.begin(&Course::until(70.0).every(0.1))?;
    /// while !sim.proceed(&mut leg)? {
    ///     eprintln!("{}", leg.pace().news(sim.as_ref()));
    /// }
    /// assert_eq!(leg.into_trajectory().unwrap().times().len(), 701);
    /// # Ok::<(), pavane::Error>(())
    /// ```
    pub fn begin(&mut self, course: &Course) -> Result<Leg, InputError> {
        self.set_out(course, self.keeps_frames || course.until.is_none() || !course.output.is_empty())
    }

    fn set_out(&mut self, course: &Course, with_frames: bool) -> Result<Leg, InputError> {
        let scenario = with_frames.then(|| self.settings_for(course)).transpose()?;
        let is_about_files = |keyword: &&String| path_of(keyword).is_ok_and(is_about_a_folder);
        if let Some(keyword) = course.output.iter().map(|(keyword, _)| keyword).find(is_about_files) {
            let cause = format_args!("`{keyword}` is about the files of a run, and this one writes none");
            return Err(InputError::new(cause).remedy("name a folder with --out, or leave it out"));
        }
        let until = self.aim(course)?;
        let (bodies, span) = (self.bodies(), until - self.time());
        let frames = |Scenario { settings, .. }| {
            let mut output = Output::new(&settings, &self.setup.measures, bodies.len(), &self.run.state.method, span)?;
            let count = output.cadence.intervals(span) + 1.0;
            output.select(&settings, bodies, &self.groups, 0.0, true)?;
            let trajectory = Trajectory::new(bodies, output.kept.as_deref(), count, self.gravitational_constant())?;
            Ok::<_, InputError>((Schedule::new(self.time(), until, output.cadence), trajectory))
        };
        Ok(Leg { until, pace: Pace::new(self.time(), until), frames: scenario.map(frames).transpose()? })
    }

    /// Does a few milliseconds of a `leg` that it began, or one step if that takes longer. Returns whether that was
    /// all.
    pub fn proceed(&mut self, leg: &mut Leg) -> Result<bool, Error> {
        self.prepare(Readiness::ToMove)?;
        self.run.heed_interrupt()?;
        let census = self.census();
        let outcome = match &mut leg.frames {
            Some((schedule, trajectory)) => self
                .run
                .proceed(schedule, &mut |frame: &Frame| trajectory.push(frame.time, frame.drift.energy, frame.bodies)),
            None => match self.run.edge_toward(leg.until) {
                Ok(true) => self.run.audit_if_due().map(|()| true),
                outcome => outcome,
            },
        };
        leg.frames.iter_mut().for_each(|(_, trajectory)| self.recount_to(trajectory, &census));
        self.catch_up(census);
        outcome
    }

    /// Follows `course` and writes the folder `out`, as `pavane run` does, calling `watch` every few milliseconds.
    ///
    /// If the folder holds the run that this simulation stands at the end of, that run goes on, as with `pavane
    /// resume`. Any other that is not empty is refused, unless its run may be overwritten.
    pub fn store(
        &mut self,
        course: Course,
        out: impl AsRef<Path>,
        overwrite: bool,
        mut watch: impl FnMut(&Run, Pace),
    ) -> Result<RunFolder, Error> {
        let (mut scenario, until) = (self.settings_for(&course)?, self.aim(&course)?);
        scenario.settings.insert(Entry::of_number(keys::UNTIL, until, Origin::Call));
        let (out, pace) = (out.as_ref(), Pace::new(self.time(), until));
        let mut recording = match RunFolder::open(out).ok().filter(|_| !overwrite) {
            Some(folder) if self.run.would_turn_round(until) && self.stands_at_end_of(&folder) => {
                let error = InputError::new("the run in this folder went the other way in time").at(Place::file(out));
                return Err(error.remedy("choose another with --out").into());
            }
            Some(folder) => Recording::resume(&folder, &self.resumption(&folder, scenario)?)?,
            None => {
                let (scenario, setup) = self.present(scenario);
                Recording::start(Plan::with_setup(&scenario, setup)?, Some(out), overwrite)?
            }
        };
        let census = self.census();
        let outcome = recording.complete_with(&mut self.run, |run| watch(run, pace));
        self.catch_up(census);
        outcome?;
        Ok(RunFolder::open(out)?)
    }

    /// The scenario of `folder`, with what may change of the output that is `wanted` now.
    fn resumption(&self, folder: &RunFolder, wanted: Scenario) -> Result<Scenario, InputError> {
        let refuse = |cause: &str| {
            let remedy = "choose another with --out, or replace that run with --overwrite";
            InputError::new(cause).at(Place::file(folder.path())).remedy(remedy)
        };
        if !self.stands_at_end_of(folder) {
            return Err(refuse(
                "the output folder is not empty, and its run does not end where this simulation stands",
            ));
        }
        let mut resumed = folder.scenario()?;
        let kept = |settings: &Section| {
            let mut output = Output::new(settings, &self.setup.measures, self.len(), &self.run.state.method, 0.0)?;
            output
                .select(settings, self.bodies(), &self.groups, 0.0, true)
                .map(|()| (output.format_name(), output.kept))
        };
        // What the folder was begun with stays, as it does for the command.
        let mut asked = resumed.settings.clone();
        for entry in wanted.settings.entries.into_iter().filter(|entry| !entry.origin.is_file()) {
            if entry.key.is_resumable() {
                resumed
                    .settings
                    .entries
                    .retain(|older| !(is_about_frames(older.key.path) && is_about_frames(entry.key.path)));
                resumed.settings.insert(entry);
            } else if [keys::ONLY, keys::FORMAT].contains(&entry.key) {
                asked.insert(entry);
            }
        }
        if kept(&asked)? != kept(&resumed.settings)? {
            return Err(refuse("a run that has begun cannot change its `only` or its `format`"));
        }
        Ok(resumed)
    }

    fn stands_at_end_of(&self, folder: &RunFolder) -> bool {
        let ours = &self.run.state;
        folder.last_state().ok().flatten().is_some_and(|(theirs, _)| {
            (theirs.time, theirs.dynamics, theirs.method, &theirs.bodies)
                == (ours.time, ours.dynamics, ours.method, &ours.bodies)
        })
    }

    /// The settings, with the output of `course` on top.
    fn settings_for(&self, course: &Course) -> Result<Scenario, InputError> {
        let mut scenario = self.scenario.clone();
        for (keyword, value) in &course.output {
            if !path_of(keyword)?.starts_with(keys::FRAMES.table()) {
                let error = InputError::new(format_args!("`{keyword}` is a setting of the simulation, not of one run"));
                return Err(error.remedy("give it when you make the simulation, or change it with set"));
            }
            scenario.put(keyword, Some(value))?;
        }
        displace_older_frames(&mut scenario, &self.scenario, course.output.iter().map(|(keyword, _)| keyword.as_str()));
        Ok(scenario)
    }

    /// Gets ready for `course`, and returns its end time.
    pub(super) fn aim(&mut self, course: &Course) -> Result<f64, InputError> {
        let until = match (&course.until, self.scenario.settings.get(keys::UNTIL)) {
            (Some(until), _) => until.measure(keys::UNTIL.name(), Dimension::TIME, self.units())?,
            (None, Some(entry)) => self.setup.measures.number(entry, Dimension::TIME)?,
            (None, None) => return Err(InputError::new("the run has no end time").remedy("give one as --until")),
        };
        self.prepare(Readiness::ToMove)?;
        plan::check_span(until - self.time(), &self.run.state.method).map(|()| until)
    }
}

fn is_about_a_folder(path: &str) -> bool {
    [keys::FORMAT, keys::PICTURE, keys::VIEW, keys::CHECKPOINT_EVERY, keys::VERIFY, keys::VERIFY_LIMIT]
        .iter()
        .any(|key| key.path == path)
}

impl AsRef<Run> for Simulation {
    fn as_ref(&self) -> &Run {
        &self.run
    }
}
