//! `gauss` with events, or with a swarm: the massive bodies lead, and the massless follow through each of their steps.
//!
//! A step is searched once it is solved. If an event in it changes a massive body, the step is cut short there before
//! any other body has entered it.

use serde::{Deserialize, Serialize};

use super::Gauss;
use super::particle::{CURVE_POINTS, Particle};
use super::path::{Path, TICKS, share};
use super::swarm::{Crew, Swarm};
use super::tracing::{Course, Harvest};
use crate::bodies::Bodies;
use crate::events::{Action, Case, Curve, Report, Scene, replay};
use crate::gravity::Dynamics;
use crate::integrate::twofold::Twofold;
use crate::integrate::{Checkpoint, Conflict, Halt, Integrator, Method, News, Problem, Saved, Stepping, Work};
use crate::machine::simd::dispatch;

/// Bodies are jammed if they have bounced so often, for each of them, within this share of their steps. Those bounces
/// are then let pass for a step.
const JAMMED: (usize, f64) = (100, 1e-9);

/// The checkpoint, but for the leaders' integrator.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Progress {
    swarm: Swarm,
    /// How far into the leaders' step the swarm has gone, and the events have been told.
    tick: u64,
    /// The event at which that step has been cut, and the length that it had.
    cut: Option<(Case, f64)>,
    /// The events in a row that have left no time between them.
    streak: usize,
}

/// The checkpoint.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::integrate) struct State {
    leaders: super::State,
    progress: Progress,
}

struct Convoy {
    gauss: Gauss,
    /// Its bodies, whose motion is not kept up.
    leaders: Bodies,
    progress: Progress,
    /// Once the leaders' step has been searched: its events that change nothing, each with its tick.
    sightings: Option<Vec<(u64, Report)>>,
    path: Path,
    harvests: Vec<Harvest>,
    reports: Vec<Report>,
    method: Method,
    dynamics: Dynamics,
    backward: bool,
}

/// Whether the massless among `bodies` take their own steps. One alone with one source shares the quicker steps of a
/// pair: that source coasts, so it has nothing to lose.
fn has_swarm(bodies: &Bodies, dynamics: &Dynamics) -> bool {
    let massless = bodies.masses().iter().filter(|&&mass| mass == 0.0).count();
    massless > 1 || massless == 1 && bodies.len() > if dynamics.backgrounds.is_empty() { 2 } else { 1 }
}

pub(in crate::integrate) fn build(
    method: &Method,
    problem: &Problem,
    saved: Option<Saved>,
) -> Result<Box<dyn Integrator>, Conflict> {
    let Problem { bodies, dynamics, backward, .. } = *problem;
    let has_swarm = match &saved {
        Some(Saved::Convoy(state)) => state.progress.swarm.is_in_use(),
        _ => has_swarm(bodies, dynamics),
    };
    let is_leader = |index: &usize| !has_swarm || bodies.masses()[*index] > 0.0;
    let is_fixed = matches!(method.stepping, Stepping::Fixed(_));
    let swarm = |particle: &dyn Fn(usize) -> Particle| Progress {
        swarm: if has_swarm { Swarm::new(bodies, dynamics, is_fixed, particle) } else { Swarm::default() },
        ..Progress::default()
    };
    let is_plain = !has_swarm && dynamics.rules.suiting(bodies).is_empty();
    let (state, progress) = match saved {
        None if is_plain => return Ok(Box::new(Gauss::new(method, problem, None)?)),
        Some(Saved::Gauss(state)) if is_plain => return Ok(Box::new(Gauss::new(method, problem, Some(state))?)),
        None => (None, swarm(&|index| Particle::new(bodies.positions()[index], bodies.velocities()[index]))),
        Some(Saved::Convoy(State { leaders, progress })) => (Some(leaders), progress),
        // In the first checkpoints the massless bodies shared the step, and came last.
        Some(Saved::Gauss(mut state)) if state.particles.len() == bodies.len() => {
            let massless: Vec<usize> = (0..bodies.len()).filter(|index| !is_leader(index)).collect();
            let followers = state.particles.split_off(bodies.len() - massless.len());
            state.retreat = None;
            (Some(state), swarm(&|index| followers[massless.partition_point(|&other| other < index)]))
        }
        Some(_) => return Err(Conflict::ForeignCheckpoint),
    };
    let leaders = bodies.subset(&Vec::from_iter((0..bodies.len()).filter(is_leader)));
    if leaders.len() + progress.swarm.len() != bodies.len() {
        return Err(Conflict::ForeignCheckpoint);
    }
    let gauss = Gauss::new(method, &Problem { bodies: &leaders, ..*problem }, state)?;
    let (sightings, path, harvests, reports) = Default::default();
    let (method, dynamics) = (*method, *dynamics);
    Ok(Box::new(Convoy { gauss, leaders, progress, sightings, path, harvests, reports, method, dynamics, backward }))
}

/// The first tick that is not before this `share` of a step, nor at its start.
fn tick_of(share: f64) -> u64 {
    ((share * TICKS as f64).ceil() as u64).clamp(1, TICKS)
}

impl Convoy {
    fn step(&self) -> f64 {
        self.gauss.state.clock.step
    }

    /// The leaders' particles, by index.
    fn particles(&self) -> Vec<Particle> {
        let mut particles = self.gauss.state.particles.clone();
        self.gauss.roster.order.restore(&mut particles);
        particles
    }

    /// Solves the leaders' next step, cuts it if need be, and makes ready for the swarm. Returns false if an event came
    /// at its very start instead.
    fn prepare(&mut self) -> Result<bool, Halt> {
        while self.sightings.is_none() {
            self.gauss.solve()?;
            let (sightings, cut) = self.search();
            if let Some(case) = cut {
                let (step, Progress { cut, streak, .. }) = (self.step(), &mut self.progress);
                *streak = if case.finding.share < JAMMED.1 { *streak + 1 } else { 0 };
                let is_immediate = case.finding.share * step == 0.0;
                if !is_immediate {
                    self.gauss.shorten(case.finding.share)?;
                }
                *cut = Some((case, step));
                if is_immediate {
                    self.carry_out();
                    return Ok(false);
                }
                continue;
            }
            if self.progress.swarm.len() > 0 {
                let clock = self.gauss.state.clock;
                self.gauss.halve(&mut self.path.halves)?;
                self.path.whole.clone_from(&self.gauss.state.particles);
                (self.path.number, self.path.step) = (self.path.number + 1, clock.step);
                self.path.next_step = clock.step * clock.growth.unwrap_or(1.0);
            }
            self.sightings = Some(sightings);
        }
        Ok(true)
    }

    /// The events of the solved step that change nothing, and the first that does, unless it has been cut for one.
    fn search(&self) -> (Vec<(u64, Report)>, Option<Case>) {
        let (Self { leaders, dynamics, progress, gauss, .. }, step) = (self, self.step());
        if !self.is_suspect() {
            return Default::default();
        }
        let curve = |particle: &Particle| dispatch!(gauss.machine.simd, simd => particle.curve(simd, step));
        let curves: Vec<Curve<CURVE_POINTS>> = self.particles().iter().map(curve).collect();
        let mut scene = Scene::new(leaders, dynamics, &gauss.machine, gauss.time(), |index| curves[index]);
        let (mut cuts, sightings): (Vec<_>, Vec<_>) =
            scene.search().into_iter().partition(|case| case.finding.action.changes_bodies());
        let is_jammed = progress.streak > JAMMED.0 * leaders.len();
        let is_stuck = |case: &Case| case.pair.iter().all(|&index| leaders.pinned()[index]);
        cuts.retain(|case| {
            case.finding.action != Action::Bounce || !(is_stuck(case) || is_jammed && case.finding.share < JAMMED.1)
        });
        let sighting = |Case { finding, pair, .. }: Case| {
            (tick_of(finding.share), scene.report(pair, finding.share, finding.kind, finding.action))
        };
        (sightings.into_iter().map(sighting).collect(), cuts.into_iter().next().filter(|_| progress.cut.is_none()))
    }

    /// Whether the solved step could hold an event, by a test that for a few bodies is far quicker than the search.
    fn is_suspect(&self) -> bool {
        let (rules, Gauss { state, roster, machine, .. }) = (&self.dynamics.rules, &self.gauss);
        if rules.is_empty() || state.particles.len() > 16 {
            return !rules.is_empty();
        }
        let radius = |place: usize| self.leaders.radii()[roster.order.index(place)];
        let reach = |[first, second]: [usize; 2]| rules.reach(radius(first) + radius(second));
        dispatch!(machine.simd, simd => super::particle::may_meet(simd, &state.particles, state.clock.step, rules, reach))
    }

    /// Carries out the event at which the last step was cut, and all that it leads to at once.
    fn carry_out(&mut self) {
        let Some((case, step)) = self.progress.cut.take() else { return };
        let (mut particles, Self { gauss, leaders, dynamics, method, backward, reports, .. }) =
            (self.particles(), &mut *self);
        gauss.state(leaders);
        let motion = |index: usize| [leaders.positions()[index], leaders.velocities()[index]];
        let still = |index| Curve::between(motion(index), motion(index), 0.0 * step);
        let mut scene = Scene::new(leaders, dynamics, &gauss.machine, gauss.time(), still);
        let mut cases = scene.search();
        cases.push(case.at_once());
        let outcomes = scene.resolve(cases);
        let origins =
            replay(outcomes.iter().filter_map(|it| Some((it.change.as_ref()?, 0.0))), leaders, &mut Vec::new());
        reports.extend(outcomes.iter().map(|outcome| outcome.report));

        // Those that it left alone keep both words of their state.
        for (index, &origin) in origins.iter().enumerate() {
            let (position, velocity) = (leaders.positions()[index], leaders.velocities()[index]);
            let is_same = particles[origin].motion() == (position, velocity);
            particles[index] = if is_same { particles[origin] } else { Particle::new(position, velocity) };
        }
        let (machine, start) = (&gauss.machine.clone(), gauss.start);
        let problem = Problem { bodies: leaders, dynamics, start, backward: *backward, machine };
        *gauss = gauss.with(method, &problem, &particles, step);
    }

    fn crew(&mut self, can_undo: bool) -> (&mut Progress, Crew<'_>) {
        let Self { gauss, leaders, dynamics, path, harvests, progress, .. } = self;
        let course = Course {
            path,
            time: gauss.state.clock.elapsed.plus(Twofold::of(gauss.start)),
            sources: leaders,
            strengths: &gauss.roster.strengths,
            background: gauss.background.as_ref(),
            control: gauss.control,
            rules: &dynamics.rules,
            interrupt: can_undo.then(|| gauss.machine.workers.interrupt()),
        };
        (progress, Crew { course, softening: dynamics.softening, machine: &gauss.machine, harvests })
    }

    /// Brings the swarm up to the tick `to`, or to an earlier event that stops the run, and tells of the events.
    /// Returns whether there was such a stop.
    fn follow(&mut self, mut to: u64) -> Result<bool, Halt> {
        let from = self.progress.tick;
        let stop = |reports: &[(u64, Report)]| {
            reports.iter().find(|&&(tick, report)| tick > from && report.action == Action::Stop).map(|&(tick, _)| tick)
        };
        to = to.min(stop(self.sightings.as_deref().unwrap_or_default()).unwrap_or(to));
        let mut reports = Vec::new();
        if self.progress.swarm.len() > 0 {
            // A stop shows only once others have passed it, and bodies that come to rest can make a round very long.
            let can_undo = self.dynamics.rules.actions().any(|action| matches!(action, Action::Stop | Action::Bounce));
            let before = (can_undo || self.method.is_fixed()).then(|| self.progress.swarm.clone());
            loop {
                let (progress, crew) = self.crew(can_undo);
                let outcome = progress.swarm.advance([from, to], crew);
                let earlier = outcome.as_ref().map_or(Some(from), |reports| stop(reports).filter(|&tick| tick < to));
                if let (Some(_), Some(before)) = (earlier, &before) {
                    self.progress.swarm = before.clone();
                }
                reports = outcome?;
                let Some(earlier) = earlier else { break };
                to = earlier;
            }
        }
        reports.extend(self.sightings.iter().flatten().filter(|(tick, _)| (from + 1..=to).contains(tick)));
        reports.sort_by_key(|&(tick, _)| tick);
        self.reports.extend(reports.iter().map(|&(_, report)| report));
        self.progress.tick = to;
        Ok(stop(&reports).is_some())
    }

    /// Takes the leaders' step, through which the swarm has gone.
    fn take(&mut self) {
        self.gauss.take();
        (self.progress.tick, self.sightings) = (0, None);
        if self.progress.cut.is_none() {
            self.progress.streak = 0;
        }
        self.carry_out();
    }

    fn publish(&mut self, elapsed: Twofold, bodies: &mut Bodies) -> Result<(), Halt> {
        self.gauss.state_after(elapsed.high, &mut self.leaders)?;
        if bodies.len() != self.leaders.len() + self.progress.swarm.len() {
            let (mut leaders, mut swarm) =
                (self.leaders.ids().iter().copied().peekable(), self.progress.swarm.ids().peekable());
            let mut is_gone = |id| leaders.next_if_eq(&id).or_else(|| swarm.next_if_eq(&id)).is_none();
            bodies.remove(&Vec::from_iter((0..bodies.len()).filter(|&index| is_gone(bodies.ids()[index]))));
        }
        for (number, &id) in self.leaders.ids().iter().enumerate() {
            let index = bodies.index_of(id).expect("no body comes back");
            bodies.replace(index, self.leaders.get(number));
        }
        let is_on_the_way = self.sightings.is_some();
        let (progress, crew) = self.crew(false);
        progress.swarm.publish(elapsed, is_on_the_way.then_some(crew), bodies);
        Ok(())
    }

    /// The time since the start of the leaders' step that the swarm has reached.
    fn elapsed(&self) -> Twofold {
        Twofold::of(self.step()).times(Twofold::of(share(self.progress.tick)))
    }
}

impl Integrator for Convoy {
    fn advance(&mut self, time: f64, most: u64) -> Result<bool, Halt> {
        let first = self.work().steps;
        // The swarm's mean may stand still while the rounds go by.
        for _ in 0..most.max(1) {
            let left = self.gauss.left_until(time);
            if left.high * self.step().signum() <= 0.0 && self.progress.tick == 0 {
                return Ok(true);
            } else if !self.prepare()? {
                continue;
            }
            let (step, Progress { swarm, tick, .. }) = (self.step(), &self.progress);
            let last = ((left.high / step * TICKS as f64) as u64).clamp(*tick, TICKS);
            let steps_left = most.saturating_sub(self.work().steps - first);
            let end =
                if swarm.len() > 0 { swarm.end_of_round(*tick, step, self.leaders.len(), steps_left) } else { TICKS };
            let is_stopped = self.follow(end.min(last))?;
            if self.progress.tick == TICKS {
                self.take();
            } else if self.progress.tick == last && !is_stopped {
                return Ok(true);
            }
            if is_stopped || self.work().steps - first >= most {
                break;
            }
        }
        Ok(false)
    }

    fn time(&self) -> f64 {
        self.gauss.state.clock.elapsed.plus(Twofold::of(self.gauss.start)).plus(self.elapsed()).high
    }

    fn state(&mut self, bodies: &mut Bodies) {
        // A part of a step that has been solved cannot fail.
        let _ = self.publish(self.elapsed(), bodies);
    }

    fn state_at(&mut self, time: f64, bodies: &mut Bodies) -> Result<(), Halt> {
        let left = self.gauss.left_until(time);
        self.publish(if self.sightings.is_some() { left } else { Twofold::of(0.0) }, bodies)
    }

    fn news(&mut self) -> News {
        News { reports: std::mem::take(&mut self.reports), ..News::default() }
    }

    fn work(&self) -> Work {
        let (leaders, swarm) = (self.gauss.work(), self.progress.swarm.work());
        Work {
            steps: leaders.steps.max(swarm.steps),
            rejected_steps: leaders.rejected_steps.max(swarm.rejected_steps),
            evaluations: leaders.evaluations.max(swarm.evaluations),
        }
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint(Saved::Convoy(State { leaders: self.gauss.state.clone(), progress: self.progress.clone() }))
    }
}
