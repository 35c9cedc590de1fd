//! Many small systems, each run alone, on all cores.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};

use pavane_core::machine::{Interrupt, Workers};
use pavane_core::units::Units;
use pavane_core::{Bodies, Vector};
use pavane_formats::InputError;

use crate::plan::{self, Hardware};
use crate::run::State;
use crate::scenario::keys;
use crate::{Columns, Error, Plan, Run, Scenario, Setup};

/// Runs the settings of one scenario on many sets of bodies. Each member gets the bits that it would get alone.
///
/// ```
/// use pavane::{Columns, Ensemble, Scenario};
///
/// // Planets launched at three speeds.
/// let masses = [1.0, 0.0].repeat(3);
/// let positions = [[0.0; 3], [1.0, 0.0, 0.0]].repeat(3);
/// let velocities = [0.5, 1.0, 2.0].map(|speed| [[0.0; 3], [0.0, speed, 0.0]]).concat();
///
/// let ensemble = Ensemble::new(&Scenario::new("launches").with("G", 1.0)?.with("until", std::f64::consts::PI)?)?;
/// let outcome = ensemble.run(3, Columns::new(&masses, &positions, &velocities), |_| {})?;
/// assert!(outcome.failures.is_empty() && (outcome.positions[3][0] + 1.0).abs() < 1e-15);
/// # Ok::<(), pavane::Error>(())
/// ```
#[derive(Debug)]
pub struct Ensemble {
    scenario: Scenario,
    setup: Setup,
    until: f64,
    workers: Workers,
}

/// How the members of an [`Ensemble`] ended.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// The last positions, in the order of the first. They are NaN for a member that failed.
    pub positions: Vec<Vector>,
    /// The last velocities.
    pub velocities: Vec<Vector>,
    /// The number from 0 of each member that could not go on, and why.
    pub failures: Vec<(usize, String)>,
    /// The number of each member whose accuracy is in doubt, and why.
    pub warnings: Vec<(usize, String)>,
}

/// One member's rows of the outcome.
struct Member<'a> {
    positions: &'a mut [Vector],
    velocities: &'a mut [Vector],
    /// Its warning, if it has one.
    ending: Result<Option<String>, Error>,
}

impl Ensemble {
    /// One with the settings of `scenario`, which needs an end time, and whose bodies are not used.
    pub fn new(scenario: &Scenario) -> Result<Self, InputError> {
        let mut given = scenario.settings.entries.iter().filter(|entry| !entry.origin.is_file());
        if let Some(entry) =
            given.find(|entry| entry.key.table() == keys::FRAMES.table() || entry.key == keys::BARYCENTRIC)
        {
            let cause = format_args!("an ensemble takes no `{}`", entry.key.name());
            return Err(entry
                .refuse(cause)
                .remedy("it runs its members as they are given, and keeps only their last states"));
        }
        let setup = Setup::read(scenario, true)?;
        let draft = Plan::draft(scenario, setup.clone())?;
        let until =
            draft.until().ok_or_else(|| InputError::new("the run has no end time").remedy("give one as --until"))?;
        plan::check_span(until - draft.start(), draft.method())?;
        let workers = Workers::new(draft.hardware.threads, Interrupt::default());
        Ok(Self { scenario: scenario.clone(), setup, until, workers })
    }

    /// The units of its numbers, if they have any.
    pub fn units(&self) -> Option<&Units> {
        self.setup.units()
    }

    /// The means to stop it from another thread.
    pub fn interrupt(&self) -> &Interrupt {
        self.workers.interrupt()
    }

    /// Runs so many `members`, of equal size, whose rows follow one another in `columns`. `watch` is told the number
    /// that have ended, each time that one does. One that breaks down does not stop the others.
    pub fn run(&self, members: usize, columns: Columns, watch: impl Fn(usize) + Sync) -> Result<Outcome, Error> {
        let (Some(masses), Some(positions), Some(velocities)) = (columns.masses, columns.positions, columns.velocities)
        else {
            return Err(InputError::new("the members need masses, positions and velocities")
                .remedy("give all three")
                .into());
        };
        let size = positions.len().checked_div(members).unwrap_or(0);
        if size * members != positions.len() {
            let cause = format_args!("{} bodies cannot be shared among {members} members", positions.len());
            return Err(InputError::new(cause).remedy("give each member the same number").into());
        }
        let member_columns = |number: usize| {
            let rows = number * size..(number + 1) * size;
            let radii = columns.radii.and_then(|radii| radii.get(rows.clone()));
            let (masses, velocities) = (masses.get(rows.clone()), velocities.get(rows.clone()));
            Columns { masses, radii, positions: positions.get(rows), velocities }
        };
        // Checked whole, and by member only to name the one at fault.
        let constant = self.setup.gravitational_constant();
        columns.check(positions.len(), constant).map_err(|error| {
            let refusal =
                |number| member_columns(number).check(size, constant).err().map(|error| error.about(label(number)));
            (0..members).find_map(refusal).unwrap_or(error)
        })?;

        let mut outcome =
            Outcome { positions: positions.to_vec(), velocities: velocities.to_vec(), ..Outcome::default() };
        let rows = outcome.positions.chunks_mut(size.max(1)).zip(outcome.velocities.chunks_mut(size.max(1)));
        let mut all: Vec<_> = rows
            .map(|(positions, velocities)| Member { positions, velocities, ending: Err(Error::Interrupted) })
            .collect();
        let (ended, first_refused) = (AtomicUsize::new(0), AtomicUsize::new(usize::MAX));
        self.workers.for_each(&mut all, |number, member| {
            // Members before a refused one still run, so that the one reported does not depend on the threads.
            if !self.interrupt().is_requested() && number < first_refused.load(Ordering::Relaxed) {
                member.ending = self.run_member(member_columns(number), member);
                if let Err(Error::Input(_)) = member.ending {
                    first_refused.fetch_min(number, Ordering::Relaxed);
                }
                watch(ended.fetch_add(1, Ordering::Relaxed) + 1);
            }
        });
        for (number, member) in all.into_iter().enumerate() {
            match member.ending {
                Ok(warning) => outcome.warnings.extend(warning.map(|warning| (number, warning))),
                Err(Error::Breakdown(cause)) => {
                    member.positions.fill([f64::NAN; 3]);
                    member.velocities.fill([f64::NAN; 3]);
                    outcome.failures.push((number, cause));
                }
                Err(Error::Input(error)) => return Err(error.about(label(number)).into()),
                Err(error) => return Err(error),
            }
        }
        Ok(outcome)
    }

    fn run_member(&self, start: Columns, member: &mut Member) -> Result<Option<String>, Error> {
        let mut bodies = Bodies::default();
        bodies.append(start.masses.unwrap_or_default(), start.radii, member.positions, member.velocities);
        let mut plan = Plan::draft(&self.scenario, self.setup.holding(bodies.clone(), &[]))?;
        plan.check_motion(&self.scenario)?;
        let machine = Hardware { threads: Some(NonZeroUsize::MIN), ..plan.hardware }.machine(self.interrupt().clone());
        let mut run = Run::with_state(&plan, State::new(&plan, bodies), machine);
        run.advance_to(self.until)?;
        run.measure()?;
        member.positions.copy_from_slice(run.bodies().positions());
        member.velocities.copy_from_slice(run.bodies().velocities());
        Ok(run.warning().map(str::to_owned).or_else(|| plan.setup().notes().first().cloned()))
    }
}

fn label(number: usize) -> String {
    format!("member {number}")
}
