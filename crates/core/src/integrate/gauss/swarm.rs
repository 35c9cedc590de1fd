//! Massless bodies that each take their own steps, on all the threads.

use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::particle::Particle;
use super::path::{LEVELS, TICKS};
use super::tracer::{Standing, Tracer};
use super::tracing::{Course, Harvest, Tracing};
use crate::analysis;
use crate::bodies::Bodies;
use crate::events::{Motion, Report};
use crate::forces::BackgroundField;
use crate::gravity::law::with_law;
use crate::gravity::{Dynamics, Softening};
use crate::integrate::twofold::Twofold;
use crate::integrate::{Halt, Work};
use crate::machine::simd::dispatch;
use crate::machine::{Machine, pages};

/// A round takes about so many pairs of a source and a step, which is some hundredths of a second, or so many steps of
/// each body.
const PAIRS_OF_A_ROUND: f64 = 1e5;
const STEPS_OF_A_ROUND: f64 = 3.0;

/// So many pairs are worth the threads, and each thread takes so many jobs, so that a diver holds up little.
const WORTH_THREADS: f64 = 1000.0;
const JOBS_OF_A_THREAD: usize = 16;

/// The most bodies that a thread draws from the queue at once.
const LONGEST_DRAW: usize = 128;

/// The bodies whose states are made together.
const BATCH: usize = 1 << 16;

/// The first step is this share of a body's time scale.
const FIRST_STEP: f64 = 0.25;

/// Its part of a checkpoint shares the list with the integrator, until that changes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Swarm {
    /// In order of id.
    tracers: Arc<Vec<Tracer>>,
    /// How many there were at first, and how many of those in the list are gone.
    count: u64,
    gone: usize,
    /// Of them all together, in sweeps.
    work: Work,
}

/// What a swarm is moved with.
pub struct Crew<'a> {
    pub course: Course<'a>,
    pub softening: Option<Softening>,
    pub machine: &'a Machine,
    pub harvests: &'a mut Vec<Harvest>,
}

impl Swarm {
    /// That of the massless among `bodies`, each of which is a `particle`.
    pub fn new(bodies: &Bodies, dynamics: &Dynamics, is_fixed: bool, particle: impl Fn(usize) -> Particle) -> Self {
        let (sources, massless): (Vec<_>, Vec<_>) = (0..bodies.len()).partition(|&index| bodies.masses()[index] > 0.0);
        let background = BackgroundField::of(dynamics);
        let tracer = |index: usize| {
            let by_pairs = analysis::tightest(bodies, dynamics, &sources, index..index + 1).map(|pair| pair.time);
            let rate = background.as_ref().map(|it| it.rate_at(bodies.positions()[index], bodies.velocities()[index]));
            let time = by_pairs.into_iter().chain(rate.map(f64::recip)).filter(|_| !is_fixed).fold(f64::MAX, f64::min);
            let (id, radius, pinned) = (bodies.ids()[index], bodies.radii()[index], bodies.pinned()[index]);
            Tracer::new(id, radius, pinned, &particle(index), FIRST_STEP * time)
        };
        let (count, tracers) = (massless.len() as u64, pages::collect(massless.into_iter().map(tracer)));
        Self { tracers: tracers.into(), count, ..Self::default() }
    }

    /// Whether it ever had a body.
    pub fn is_in_use(&self) -> bool {
        self.count > 0
    }

    /// How many are left.
    pub fn len(&self) -> usize {
        self.tracers.len() - self.gone
    }

    /// The mean work of one body.
    pub fn work(&self) -> Work {
        let (Work { steps, rejected_steps, evaluations }, count) = (self.work, self.count.max(1));
        Work { steps: steps / count, rejected_steps: rejected_steps / count, evaluations: 8 * evaluations / count }
    }

    /// About how many steps each would take in one of the massive bodies of this length.
    fn pace(&self, step: f64) -> f64 {
        let sample =
            self.tracers.iter().step_by(self.tracers.len() / 64 + 1).filter(|it| it.standing != Standing::Gone);
        let (count, total) = sample.fold((0.0, 0.0), |(count, total), tracer| (count + 1.0, total + tracer.pace(step)));
        total / f64::max(count, 1.0)
    }

    /// The tick up to which they should go together from `tick`, if each is to take no more than about `most` steps.
    pub fn end_of_round(&self, tick: u64, step: f64, sources: usize, most: u64) -> u64 {
        let steps = (PAIRS_OF_A_ROUND / (self.len() * sources.max(1)) as f64).max(STEPS_OF_A_ROUND).min(most as f64);
        let level = ((self.pace(step) / steps.max(2.0)) as u64).next_power_of_two().ilog2().min(LEVELS);
        (tick + 1).next_multiple_of(TICKS >> level)
    }

    /// Takes the steps that end by the second of two `ticks`, and returns the events between them, in order.
    pub fn advance(&mut self, ticks: [u64; 2], crew: Crew) -> Result<Vec<(u64, Report)>, Halt> {
        let Crew { course, softening, machine, harvests } = crew;
        let steps = self.pace(course.path.step) * super::path::share(ticks[1] - ticks[0]);
        let pairs = steps.max(1.0) * (self.len() * course.strengths.len().max(2)) as f64;
        let tracers = Arc::make_mut(&mut self.tracers);
        machine.workers.enter(pairs > WORTH_THREADS && tracers.len() > 4, || {
            let (length, threads) = (job_length(tracers.len(), machine, harvests), machine.workers.width());
            let (queue, threads) =
                (Mutex::new(tracers.chunks_mut(length.min(LONGEST_DRAW))), threads.min(harvests.len()));
            machine.workers.each(&mut harvests[..threads], |_, harvest| {
                dispatch!(machine.simd, simd => with_law!(softening, law => {
                    Tracing { simd, law, course }.advance(&queue, ticks, harvest)
                }));
            });
        });
        let (mut reports, mut halt) = (Vec::new(), None);
        for harvest in harvests {
            reports.append(&mut harvest.reports);
            (self.work, halt) = (self.work + std::mem::take(&mut harvest.work), harvest.halt.take().or(halt));
        }
        self.gone += reports.iter().filter(|(_, report)| report.action.is_final()).count();
        if self.gone > tracers.len() / 8 {
            tracers.retain(|tracer| tracer.standing != Standing::Gone);
            self.gone = 0;
        }
        reports.sort_by(|(a, this), (b, that)| a.cmp(b).then(this.event.body.cmp(&that.event.body)));
        halt.map_or(Ok(reports), Err)
    }

    /// Those of the bodies that are left.
    pub fn ids(&self) -> impl Iterator<Item = crate::BodyId> {
        self.tracers.iter().filter(|tracer| tracer.standing != Standing::Gone).map(|tracer| tracer.id)
    }

    /// Gives those of `bodies` that are of it their state at a time `elapsed` since the path began. With no `crew`,
    /// that time is zero.
    pub fn publish(&self, elapsed: Twofold, mut crew: Option<Crew>, bodies: &mut Bodies) {
        let (mut index, mut motions): (usize, Vec<Motion>) = (0, Vec::new());
        for tracers in self.tracers.chunks(BATCH) {
            motions.clear();
            motions.extend(tracers.iter().map(Tracer::motion));
            if let Some(Crew { course, softening, machine, harvests }) = &mut crew {
                let (course, pairs) = (*course, (tracers.len() * course.strengths.len().max(2)) as f64);
                machine.workers.enter(pairs > WORTH_THREADS, || {
                    let length = job_length(tracers.len(), machine, harvests);
                    let jobs = tracers.chunks(length).zip(motions.chunks_mut(length)).zip(harvests.iter_mut());
                    machine.workers.each(&mut Vec::from_iter(jobs), |_, ((tracers, motions), harvest)| {
                        dispatch!(machine.simd, simd => with_law!(*softening, law => {
                            Tracing { simd, law, course }.look(tracers, elapsed, motions, &mut harvest.reader)
                        }))
                    });
                });
            }
            for (tracer, motion) in tracers.iter().zip(&motions).filter(|(it, _)| it.standing != Standing::Gone) {
                index += bodies.ids()[index..].iter().take_while(|&&id| id < tracer.id).count();
                let (positions, velocities) = bodies.motion_mut();
                [positions[index], velocities[index]] = *motion;
            }
        }
    }
}

/// How many of `count` bodies make a job. It sees that there are `harvests` for all the jobs.
fn job_length(count: usize, machine: &Machine, harvests: &mut Vec<Harvest>) -> usize {
    let threads = machine.workers.width();
    let length = if threads == 1 { count } else { count.div_ceil(threads * JOBS_OF_A_THREAD).max(4) }.max(1);
    harvests.resize_with(harvests.len().max(count.div_ceil(length)), Harvest::default);
    length
}
