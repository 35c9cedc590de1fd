//! A run that writes its folder as it goes.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use pavane_core::Bodies;
use pavane_core::text::brief;
use pavane_formats::snapshot::Rows;
use pavane_formats::{InputError, Place};

use super::checkpoint::{self, Checkpoint, Progress};
use super::claim::Claim;
use super::sketch::Sketch;
use super::snapshots::Layout;
use super::tables::{self, Recorder, STREAMS};
use super::{
    CHECKPOINT, PlotKind, RunFolder, SCENARIO, SUBSTEPS, SUMMARY, Status, Summary, VERIFICATION, final_file,
    group_file, plots,
};
use crate::files::{self, Durability, Mark};
use crate::plan::picture_name;
use crate::scenario::keys;
use crate::{Cadence, Error, Plan, Run, Scenario, Schedule, Storage, Verification};

/// Work shorter than this is quicker to repeat than to guard: it gets no checkpoint on the way unless asked, and does
/// not wait for the disk.
const BRIEF: Duration = Duration::from_secs(1);

/// A [`Run`] with a folder, in which it can be resumed after any kind of stop.
///
/// ```
/// use pavane::{Plan, Recording, Scenario, Status};
///
/// # let scratch = tempfile::tempdir().unwrap();
/// # let folder = scratch.path();
/// let plan = Plan::new(&Scenario::load("figure-eight")?)?;
/// let mut recording = Recording::start(plan, Some(folder), false)?;
/// recording.complete(|_| {})?;
/// assert_eq!(recording.summary().status, Status::Finished);
/// assert!(folder.join("trajectory.csv").exists());
/// # Ok::<(), pavane::Error>(())
/// ```
pub struct Recording {
    claim: Claim,
    plan: Plan,
    run: Run,
    recorder: Recorder,
    progress: Progress,
    began: Instant,
    status: Status,
    error: Option<String>,
    /// The groups, by id.
    layout: Layout,
    verdict: Option<String>,
}

impl Recording {
    /// Begins `plan` in the folder `out`, or in a new one under `runs/`. A folder that is not empty is refused, unless
    /// the files of a run in it may be overwritten.
    pub fn start(plan: Plan, out: Option<&Path>, overwrite: bool) -> Result<Self, Error> {
        let until = end_time(&plan)?;
        let claim = match out {
            Some(path) => Claim::named(path, overwrite, &plan)?,
            None => Claim::fresh(plan.name())?,
        };
        let setup = plan.setup();
        for (number, group) in setup.groups().iter().enumerate() {
            let path = claim.path.join(group_file(number, plan.storage()));
            write_bodies(
                &path,
                Durability::Cached,
                (&plan, &layout(&plan)),
                plan.start(),
                setup.bodies(),
                group.members.clone(),
            )?;
        }
        write_scenario(&claim.path, &plan)?;
        Self::from_the_start(claim, plan, until)
    }

    fn from_the_start(claim: Claim, plan: Plan, until: f64) -> Result<Self, Error> {
        let progress = Progress {
            schedule: Schedule::new(plan.start(), until, plan.cadence()),
            cadence: plan.cadence(),
            fingerprint: checkpoint::fingerprint(&plan),
            wall_seconds: 0.0,
        };
        let view = &plan.output.view.ids;
        let sketch = Sketch::new(plan.start(), until, plan.setup().bodies(), plan.output.kept.as_deref(), view);
        let recorder = Recorder::open(&claim.path, &plan, Default::default(), None, sketch)?;
        Ok(Self::assemble(claim, Run::new(&plan), plan, recorder, progress))
    }

    fn assemble(claim: Claim, run: Run, mut plan: Plan, recorder: Recorder, progress: Progress) -> Self {
        let layout = layout(&plan);
        if plan.storage() == Storage::Hdf5 {
            plan.forget_bodies();
        }
        let (began, status) = (Instant::now(), Status::Interrupted);
        Self { claim, plan, run, recorder, progress, began, status, error: None, layout, verdict: None }
    }

    /// Takes up the run in `folder` from its checkpoint, or from its start if it has none. The `scenario` is that of
    /// [`RunFolder::scenario`], in which the end time, the frames, the threads and the picture may have been changed.
    pub fn resume(folder: &RunFolder, scenario: &Scenario) -> Result<Self, Error> {
        let claim = Claim::existing(folder.path())?;
        let mut plan = Plan::new(scenario)?;
        let until = end_time(&plan)?;
        let Some(saved) = Checkpoint::read(&claim.path.join(CHECKPOINT))? else {
            write_scenario(&claim.path, &plan)?;
            return Self::from_the_start(claim, plan, until);
        };

        let unchanged = (saved.run.dynamics, saved.run.method) == (*plan.dynamics(), *plan.method());
        let unchanged = unchanged && saved.snapshots.is_some() == (plan.storage() == Storage::Hdf5);
        if !unchanged || saved.progress.fingerprint != checkpoint::fingerprint(&plan) {
            return Err(InputError::new(
                "the bodies, the methods or the format have been changed since this run began",
            )
            .at(Place::file(&claim.path.join(SCENARIO)))
            .remedy("undo the change, or begin a new run with the changed settings:")
            .remedy("`pavane run` starts over if given that file, and from the last state if given the folder")
            .into());
        }
        folder.check_view(&saved.sketch, &plan.output.view)?;
        let mut marks = saved.marks;
        for (name, mark) in STREAMS.iter().zip(&mut marks).skip(saved.snapshots.is_some().into()) {
            if !mark.still_holds(&claim.path.join(name)).map_err(checkpoint::start_over)? {
                plan.note(format!("{name} was empty, so it lacks the rows up to t = {}", brief(saved.run.time)));
                *mark = Mark::default();
            }
        }
        let is_kept = saved.substeps.still_holds(&claim.path.join(SUBSTEPS));
        let substeps = if plan.method().has_doubling() && is_kept.map_err(checkpoint::start_over)? {
            saved.substeps
        } else {
            Mark::default()
        };
        let asked = [keys::FRAMES, keys::EVERY]
            .iter()
            .filter_map(|key| scenario.settings.get(key))
            .any(|e| !e.origin.is_file());
        let progress = reschedule(&saved, &mut plan, until, asked)?;
        let foreign = |conflict| checkpoint::start_over(InputError::new(format_args!("the integrator {conflict}")));
        let run = Run::restore(&plan, saved.run.into_owned(), saved.integrator).map_err(foreign)?;

        write_scenario(&claim.path, &plan)?;
        let recorder = Recorder::open(
            &claim.path,
            &plan,
            (marks, substeps),
            saved.snapshots,
            saved.sketch.into_owned().ending_at(until),
        )?;
        let mut recording = Self::assemble(claim, run, plan, recorder, progress);
        // From here on, a kill must not leave a summary that says "finished".
        recording.write_state(false)?;
        Ok(recording)
    }

    /// Like [`complete`](Self::complete), but moves `run`, which stands where its own does, in place of its own.
    pub(crate) fn complete_with(&mut self, run: &mut Run, watch: impl FnMut(&Run)) -> Result<(), Error> {
        std::mem::swap(&mut self.run, run);
        self.recorder.sketch.skip(self.run.work().steps.saturating_sub(run.work().steps));
        // The scenario cannot give back an integrator that is under way.
        let saved = if self.run.work() == run.work() { Ok(()) } else { self.save(false) };
        let outcome = saved.and_then(|()| self.complete(watch));
        std::mem::swap(&mut self.run, run);
        outcome
    }

    /// Runs to the end, and calls `watch` every few milliseconds. However it stops, it saves what it can.
    pub fn complete(&mut self, mut watch: impl FnMut(&Run)) -> Result<(), Error> {
        let interval = self.plan.output.checkpoint_every;
        let mut due = self.began + interval.min(BRIEF);
        let outcome = loop {
            match self.run.proceed(&mut self.progress.schedule, &mut self.recorder) {
                Ok(false) => watch(&self.run),
                outcome => break outcome.map(drop),
            }
            if Instant::now() >= due {
                if let Err(error) = self.save(false) {
                    break Err(error);
                }
                due = Instant::now() + interval;
            }
        };
        // After a failed write the files may hold part of a frame, which a new checkpoint would take for a whole one.
        let outcome = match outcome {
            Err(error @ Error::Output { .. }) => Err(error),
            outcome => {
                let outcome = outcome.and_then(|()| self.run.sample_force_error().map(drop));
                self.conclude(&outcome);
                self.save(true).and(outcome).and_then(|()| self.verify(watch))
            }
        };
        if let Err(Error::Output { .. }) = outcome {
            self.conclude(&outcome);
            let _ = self.claim.check().and_then(|()| self.report(Durability::Cached));
        }
        outcome
    }

    /// Repeats the run from its start, if the plan asks for that, and writes how the two differ.
    fn verify(&mut self, mut watch: impl FnMut(&Run)) -> Result<(), Error> {
        let Some(limit) = self.plan.verify else { return Ok(()) };
        let mut first = Run::new(&RunFolder::open(&self.claim.path)?.plan()?.1);
        first.machine = self.run.machine.clone();
        let mut verification = Verification::new(&first, self.run.time(), limit);
        drop(first);
        while !verification.proceed()? {
            watch(verification.run());
        }
        tables::write_verification(&self.claim.path.join(VERIFICATION), &verification, self.plan.setup().units())?;
        self.verdict = Some(verification.verdict());
        self.report(Durability::Cached)
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.claim.path
    }

    /// The plan. In a run that is stored as HDF5 it no longer holds the starting bodies, to save their memory.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The run.
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// Where the last good state goes.
    pub fn last_state(&self) -> PathBuf {
        self.claim.path.join(final_file(self.plan.storage()))
    }

    /// Where the picture goes, if there is to be one.
    pub fn picture(&self) -> Option<PathBuf> {
        let format = self.plan.output.picture;
        format.map(|_| self.claim.path.join(self.picture_kind().name()).with_extension(picture_name(format)))
    }

    fn picture_kind(&self) -> PlotKind {
        if !self.plan.output.view.ids.is_empty() {
            return PlotKind::Orbits;
        }
        let bodies = self.run.bodies();
        PlotKind::suiting(bodies, self.plan.output.kept.as_ref().map_or(bodies.len(), Vec::len))
    }

    /// How things stand.
    pub fn summary(&self) -> Summary {
        let summary =
            Summary::new(&self.plan, &self.run, self.progress.schedule.until(), self.status, self.wall_seconds());
        Summary { error: self.error.clone(), verification: self.verdict.clone(), ..summary }
    }

    fn wall_seconds(&self) -> f64 {
        self.progress.wall_seconds + self.began.elapsed().as_secs_f64()
    }

    fn conclude(&mut self, outcome: &Result<(), Error>) {
        (self.status, self.error) = match outcome {
            Ok(()) if self.run.stop().is_some() => (Status::Stopped, None),
            Ok(()) => (Status::Finished, None),
            Err(Error::Interrupted) => (Status::Interrupted, None),
            Err(error) => (Status::Failed, Some(error.to_string())),
        };
    }

    fn save(&mut self, with_picture: bool) -> Result<(), Error> {
        if ![Status::Finished, Status::Stopped].contains(&self.status) {
            // A long sum gives way to an interrupt, and the last frame's errors then stand.
            let _ = self.run.glance();
        }
        self.write_state(with_picture)
    }

    /// Writes the streams, then the checkpoint that vouches for them, then what is only for the user.
    fn write_state(&mut self, with_picture: bool) -> Result<(), Error> {
        self.claim.check()?;
        let durability =
            if self.wall_seconds() < BRIEF.as_secs_f64() { Durability::Cached } else { Durability::OnDisk };
        if durability == Durability::OnDisk {
            let copies = (0..self.plan.setup().groups().len()).map(|number| group_file(number, self.plan.storage()));
            let inputs = copies.chain([SCENARIO.to_owned()]);
            inputs.map(|name| self.claim.path.join(name)).try_for_each(|path| files::commit(&path))?;
        }
        let (marks, snapshots) = self.recorder.flush(durability)?;
        let checkpoint = Checkpoint {
            marks,
            snapshots,
            substeps: self.recorder.flush_substeps(durability)?,
            run: Cow::Borrowed(&self.run.state),
            integrator: self.run.checkpoint(),
            progress: Progress { wall_seconds: self.wall_seconds(), ..self.progress },
            sketch: Cow::Borrowed(&self.recorder.sketch),
        };
        checkpoint.write(&self.claim.path.join(CHECKPOINT), durability)?;
        // The picture may read the streams back, as far as the summary says.
        self.report(durability)?;
        if let (Some(path), Some(format)) = (self.picture().filter(|_| with_picture), self.plan.output.picture) {
            let (summary, time, bodies) = (self.summary(), self.run.time(), self.run.bodies());
            let picture = match self.picture_kind() {
                PlotKind::Density => plots::density_of_kept(&summary, time, bodies, &self.plan),
                _ => {
                    let folder = RunFolder { path: self.claim.path.clone() };
                    folder.orbits(&summary, &self.recorder.sketch, time, bodies, &self.plan.output.view)?.draw()
                }
            };
            files::replace(&path, Durability::Cached, |file| file.write_all(&picture.encode(format)))?;
        }
        Ok(())
    }

    /// Writes the last good state and the summary.
    fn report(&self, durability: Durability) -> Result<(), Error> {
        let bodies = self.run.bodies();
        write_bodies(
            &self.last_state(),
            durability,
            (&self.plan, &self.layout),
            self.run.time(),
            bodies,
            0..bodies.len(),
        )?;
        files::replace(&self.claim.path.join(SUMMARY), durability, |file| {
            file.write_all((serde_json::to_string_pretty(&self.summary())? + "\n").as_bytes())
        })
    }
}

fn end_time(plan: &Plan) -> Result<f64, InputError> {
    plan.until().ok_or_else(|| {
        let example = if plan.setup().units().is_some() { "\"10 yr\"" } else { "10" };
        InputError::new("the run has no end time").remedy(format_args!("give one, as in --until {example} (run.until)"))
    })
}

fn layout(plan: &Plan) -> Layout {
    Layout::new(plan.setup(), plan.setup().groups(), plan.setup().bodies())
}

/// Writes the `bodies` at `indices` in the kind of file that `plan` has.
fn write_bodies(
    path: &Path,
    durability: Durability,
    (plan, layout): (&Plan, &Layout),
    time: f64,
    bodies: &Bodies,
    indices: Range<usize>,
) -> Result<(), Error> {
    let setup = plan.setup();
    match plan.storage() {
        Storage::Csv => tables::write_bodies(path, durability, bodies, indices, setup.units()),
        Storage::Hdf5 => layout.write(path, durability, time, bodies, Rows::Range(indices)),
    }
}

fn write_scenario(folder: &Path, plan: &Plan) -> Result<(), Error> {
    files::replace(&folder.join(SCENARIO), Durability::Cached, |file| {
        file.write_all(plan.to_toml(|number| group_file(number, plan.storage())).as_bytes())
    })
}

/// The frames from the `saved` time to `until`. Frames that the user chose keep their spacing; a default number, or one
/// that is `asked` for now, is spread over the new stretch.
fn reschedule(saved: &Checkpoint, plan: &mut Plan, until: f64, asked: bool) -> Result<Progress, InputError> {
    let (before, now) = (saved.progress, saved.run.time);
    let changed = asked || plan.cadence() != before.cadence;
    if until == before.schedule.until() && !changed || until == now && before.schedule.upcoming().is_none() {
        return Ok(before);
    }
    if saved.integrator.is_some() && until != now && (until < now) != saved.run.backward {
        return Err(InputError::new(format_args!("the run is already at t = {}, past {}", brief(now), brief(until)))
            .remedy(
                "a run keeps its direction: to go back from here, give its folder to `pavane run` with this --until",
            ));
    }
    let schedule = match plan.cadence() {
        cadence if !before.schedule.has_begun() => Schedule::new(plan.start(), until, cadence),
        cadence @ Cadence::Every(_) => Schedule::new(plan.start(), until, cadence).continued(now, until),
        cadence if changed || plan.output.automatic || saved.integrator.is_none() => {
            Schedule::new(now, until, cadence).continued(now, until)
        }
        Cadence::Frames(_) => {
            plan.output.cadence = Cadence::Every(before.schedule.interval());
            plan.output.check_size(plan.cadence().intervals(until - now), plan.setup().bodies().len())?;
            before.schedule.continued(now, until)
        }
    };
    Ok(Progress { schedule, cadence: plan.cadence(), ..before })
}
