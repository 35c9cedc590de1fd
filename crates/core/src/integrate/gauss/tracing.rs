//! The steps of massless bodies along the path of the massive ones. The sweeps of one step wait on each other, so those
//! of several bodies are made in turn. Each body's bits are its own all the same.

use std::slice::ChunksMut;
use std::sync::Mutex;

use fearless_simd::{f64x8, prelude::*};

use super::background;
use super::control::{Control, Verdict};
use super::forces::{Bearing, Pulls, Stage};
use super::particle::{Coefficients, Particle, Predictor, WIDEST_GAP};
use super::path::{Path, Reader, Source, Span, TICKS, share};
use super::solver;
use super::tracer::{Standing, Tracer};
use crate::bodies::Bodies;
use crate::events::detect::{self, Finding};
use crate::events::{Action, Event, EventKind, Motion, Report, Rules, rebound};
use crate::forces::BackgroundField;
use crate::gravity::law::Law;
use crate::integrate::twofold::Twofold;
use crate::integrate::{Halt, Work};
use crate::machine::Interrupt;
use crate::machine::simd::{inlined, vectorized};
use crate::vector;

/// The bodies that are stepped together.
const SLOTS: usize = 4;

/// A step is tried again if it should have been shorter than this share of itself.
const REJECTION: f64 = 0.75;

/// An event is timed to one part in two to this power of its step.
const EVENT_LEVELS: u32 = 44;

/// What the bodies of a swarm move in.
#[derive(Clone, Copy)]
pub struct Course<'a> {
    pub path: &'a Path,
    /// When its step begins.
    pub time: Twofold,
    /// The sources, and G m for each.
    pub sources: &'a Bodies,
    pub strengths: &'a [f64],
    pub background: Option<&'a BackgroundField>,
    pub control: Control,
    pub rules: &'a Rules,
    /// What to give way to, if the work can be undone.
    pub interrupt: Option<&'a Interrupt>,
}

impl Course<'_> {
    pub fn time_at(&self, tick: u64, later: f64) -> f64 {
        self.time.plus(Twofold::of(self.path.step * share(tick))).plus(Twofold::of(later)).high
    }
}

/// What came of the steps of some bodies. Each thread writes its own, so they share no cache line.
#[derive(Default)]
#[repr(align(128))]
pub struct Harvest {
    /// Each with its tick.
    pub reports: Vec<(u64, Report)>,
    pub work: Work,
    pub halt: Option<Halt>,
    pub reader: Reader,
}

/// One body in one step.
struct Slot<S: Simd> {
    span: Span,
    length: f64,
    coefficients: Coefficients<S>,
    particle: Particle,
    stage: Stage,
    bearings: Vec<Bearing>,
    is_pinned: bool,
    /// The last change in the kicks.
    change: f64,
    sweeps: u64,
    is_settled: bool,
    verdict: Result<Verdict, Halt>,
    /// Whether the sweeps came to finite kicks.
    is_sound: bool,
}

pub struct Tracing<'a, S, L> {
    pub simd: S,
    pub law: L,
    pub course: Course<'a>,
}

impl<S: Simd, L: Law> Tracing<'_, S, L> {
    #[inline(always)]
    fn slot(&self) -> Slot<S> {
        let (span, length, particle, stage, bearings, is_pinned, change, sweeps) = Default::default();
        let coefficients = Coefficients::new(self.simd, 0.0);
        Slot {
            span,
            length,
            coefficients,
            particle,
            stage,
            bearings,
            is_pinned,
            change,
            sweeps,
            is_settled: true,
            verdict: Ok(Verdict::Retry(1.0)),
            is_sound: false,
        }
    }

    #[inline(always)]
    fn slots(&self) -> [Slot<S>; SLOTS] {
        std::array::from_fn(inlined!(|_: usize| self.slot()))
    }

    /// Has the tracers that it draws from `queue` take the steps that end by the tick `to`, and reports their events
    /// after the tick `from`. The threads share the queue, so that no slot is idle beside a diver until all is done.
    #[inline(never)]
    pub fn advance(&self, queue: &Mutex<ChunksMut<Tracer>>, [from, to]: [u64; 2], harvest: &mut Harvest) {
        let mut waiting = std::iter::from_fn(|| queue.lock().ok()?.next()).flatten();
        vectorized!(self.simd, {
            let (mut slots, mut owners): (_, [Option<&mut Tracer>; SLOTS]) = (self.slots(), Default::default());
            while harvest.halt.is_none() {
                for (slot, owner) in slots.iter_mut().zip(&mut owners) {
                    while let Some(tracer) = owner.take().or_else(|| waiting.next()) {
                        if self.begin(slot, tracer, to, harvest) {
                            *owner = Some(tracer);
                            break;
                        }
                        tracer.end_round(to);
                    }
                }
                if owners.iter().all(Option::is_none) {
                    return;
                }
                self.solve(&mut slots);
                for (slot, _) in slots.iter_mut().zip(&owners).filter(|(_, owner)| owner.is_some()) {
                    self.judge(slot);
                }
                for (slot, owner) in slots.iter_mut().zip(&mut owners) {
                    if let Some(tracer) = owner
                        && !self.finish(slot, tracer, [from, to], harvest)
                    {
                        tracer.end_round(to);
                        *owner = None;
                    }
                }
                if self.course.interrupt.is_some_and(Interrupt::is_requested) {
                    harvest.halt = Some(Halt::Cancelled);
                }
            }
        })
    }

    /// Gives `motions` the state of `tracers` at a time `elapsed` since the path began, by steps on the side.
    #[inline(never)]
    pub fn look(&self, tracers: &[Tracer], elapsed: Twofold, motions: &mut [Motion], reader: &mut Reader) {
        let step = self.course.path.step;
        vectorized!(self.simd, {
            let mut slots = self.slots();
            for (tracers, motions) in tracers.chunks(SLOTS).zip(motions.chunks_mut(SLOTS)) {
                for (slot, tracer) in slots.iter_mut().zip(tracers) {
                    let gone = Twofold::of(step).times(Twofold::of(share(tracer.tick)));
                    let (length, span) = (elapsed.minus(gone).high, tracer.span(step));
                    if let Some(span) = span.filter(|_| length != 0.0 && tracer.standing == Standing::Free) {
                        self.begin_aside(slot, tracer, span, length, reader);
                    }
                }
                let idle = slots.each_ref().map(|slot| slot.is_settled);
                self.solve(&mut slots);
                for (((slot, tracer), motion), is_idle) in slots.iter_mut().zip(tracers).zip(motions).zip(idle) {
                    *motion = tracer.motion();
                    if !is_idle {
                        slot.particle.advance::<S, 3>(self.simd, &slot.coefficients);
                        *motion = slot.particle.motion().into();
                    }
                }
            }
        })
    }

    /// Readies `slot` for the next step of `tracer`, unless nothing is left to do up to the tick `to`.
    #[inline(always)]
    fn begin(&self, slot: &mut Slot<S>, tracer: &mut Tracer, to: u64, harvest: &mut Harvest) -> bool {
        if tracer.tick >= to || tracer.standing == Standing::Gone {
            return false;
        }
        let Some(span) = tracer.span(self.course.path.step) else {
            self.lose(tracer, harvest);
            return false;
        };
        if tracer.is_vetted && span.end() > to {
            return false;
        }
        self.ready(slot, tracer, span, self.course.path.step * share(span.ticks()));
        for (source, &strength) in
            harvest.reader.sources(self.simd, self.course.path, span).iter().zip(self.course.strengths)
        {
            slot.bearings.push(Bearing::new(&slot.stage, &source.stage, strength, slot.coefficients.nodes));
        }
        true
    }

    /// The same for the first part of the `span`, of this `length`.
    #[inline(always)]
    fn begin_aside(&self, slot: &mut Slot<S>, tracer: &Tracer, span: Span, length: f64, reader: &mut Reader) {
        self.ready(slot, tracer, span, length);
        let predictor = Predictor::new(self.simd, 0.0, length / (self.course.path.step * share(span.ticks())));
        for (source, &strength) in reader.sources(self.simd, self.course.path, span).iter().zip(self.course.strengths) {
            let mut particle = source.particle;
            particle.predict::<S, 3>(self.simd, &predictor);
            let Source { stage, .. } = Source::new(self.simd, particle, &slot.coefficients);
            slot.bearings.push(Bearing::new(&slot.stage, &stage, strength, slot.coefficients.nodes));
        }
    }

    #[inline(always)]
    fn ready(&self, slot: &mut Slot<S>, tracer: &Tracer, span: Span, length: f64) {
        if slot.length != length {
            slot.coefficients = Coefficients::new(self.simd, length);
        }
        (slot.span, slot.length, slot.particle) = (span, length, tracer.unpack(self.simd, length));
        (slot.is_pinned, slot.change, slot.sweeps) = (tracer.standing == Standing::Pinned, 0.0, 0);
        slot.is_settled = false;
        slot.particle.begin(&mut slot.stage);
        slot.bearings.clear();
    }

    #[inline(always)]
    fn solve(&self, slots: &mut [Slot<S>; SLOTS]) {
        self.sweep::<true>(slots);
        for _ in 1..self.course.control.most_sweeps() {
            self.sweep::<false>(slots);
            if slots.iter().all(|slot| slot.is_settled) {
                return;
            }
        }
        for slot in slots.iter_mut().filter(|slot| !slot.is_settled) {
            (slot.is_settled, slot.sweeps) = (true, u64::MAX);
        }
    }

    /// Each part of a sweep is made for every slot before the next, so that the processor has work while it waits.
    #[inline(always)]
    fn sweep<const FIRST: bool>(&self, slots: &mut [Slot<S>; SLOTS]) {
        for slot in slots.iter_mut().filter(|slot| !slot.is_settled) {
            slot.particle.place::<S, 3>(&slot.coefficients, &mut slot.stage);
        }
        for slot in slots.iter_mut().filter(|slot| !slot.is_settled && !slot.is_pinned) {
            let times = slot.coefficients.nodes;
            Pulls::<S, L, 3, FIRST> { simd: self.simd, law: self.law, times }.along(&slot.bearings, &mut slot.stage);
            if let Some(field) = self.course.background {
                background::pull_one(field, &times.to_array(), FIRST, &mut slot.stage);
            }
        }
        for slot in slots.iter_mut().filter(|slot| !slot.is_settled) {
            let changes = slot.particle.update::<S, 3>(self.simd, &slot.coefficients, &mut slot.stage, FIRST).1;
            let change = changes.reduce_max();
            slot.is_settled = self.course.control.converged(change, slot.change);
            (slot.change, slot.sweeps) = (change, slot.sweeps + 1);
        }
    }

    #[inline(always)]
    fn judge(&self, slot: &mut Slot<S>) {
        let (particles, stages) = (std::slice::from_ref(&slot.particle), std::slice::from_ref(&slot.stage));
        let strain = solver::strain::<S, L, 3>(self.simd, particles, stages, false).filter(|_| slot.sweeps < u64::MAX);
        (slot.verdict, slot.is_sound) = (self.course.control.judge(slot.length, strain, 0.0), strain.is_some());
    }

    /// Takes the step in `slot` if it is good and ends by the tick `to`. Returns whether `tracer` may have more to do.
    #[inline(always)]
    fn finish(&self, slot: &mut Slot<S>, tracer: &mut Tracer, [from, to]: [u64; 2], harvest: &mut Harvest) -> bool {
        let (simd, Course { path, control, rules, .. }, length) = (self.simd, self.course, slot.length);
        let (ratio, is_accepted) = match slot.verdict {
            Ok(Verdict::Accept(ratio)) => (ratio, ratio >= REJECTION),
            Ok(Verdict::Retry(ratio)) => (ratio, false),
            Err(halt) => {
                harvest.halt = Some(halt);
                return false;
            }
        };
        if is_accepted {
            let is_eventful = !rules.is_empty() && self.is_suspect(slot, tracer, &mut harvest.reader);
            if is_eventful && let Some(goes_on) = self.meet(slot, tracer, [from, to], harvest) {
                return goes_on;
            } else if slot.span.end() > to {
                tracer.is_vetted = !is_eventful;
                return false;
            }
            slot.particle.advance::<S, 3>(simd, &slot.coefficients);
            (tracer.tick, harvest.work.steps) = (slot.span.end(), harvest.work.steps + 1);
        } else {
            harvest.work.rejected_steps += 1;
            if !slot.is_sound {
                slot.particle.forget_kicks();
            }
        }
        harvest.work.evaluations += slot.sweeps.min(control.most_sweeps());
        tracer.wish = control.wish(ratio * length.abs());
        let step = if tracer.tick == TICKS { path.next_step } else { path.step };
        let planned = tracer.span(step).map_or(length, |span| step * share(span.ticks()));
        tracer.pack(simd, &mut slot.particle, length, f64::from(is_accepted), planned);
        true
    }

    /// Whether the solved step in `slot` could hold an event. It costs a fraction of a sweep.
    #[inline(always)]
    fn is_suspect(&self, slot: &Slot<S>, tracer: &Tracer, reader: &mut Reader) -> bool {
        let (Course { rules, sources, path, .. }, Slot { stage, length, .. }) = (self.course, slot);
        let (swerve, (position, velocity)) = (slot.particle.swerve(self.simd), slot.particle.motion());
        if rules.may_catch(position, length.abs() * (vector::norm(velocity) + swerve)) {
            return true;
        }
        let mut is_near = false;
        for ((bearing, source), radius) in
            slot.bearings.iter().zip(reader.sources(self.simd, path, slot.span)).zip(sources.radii())
        {
            let passing = vector::sub(source.particle.motion().1, velocity);
            let stray = WIDEST_GAP * length.abs() * (vector::norm(passing) + swerve + source.swerve);
            let (reach, squared): (f64, f64x8<S>) =
                (rules.reach(radius + tracer.radius), bearing.squared(self.simd, stage));
            is_near |= reach > 0.0 && squared.simd_lt((reach + stray) * (reach + stray)).any_true();
        }
        is_near
    }

    /// Reports the events of the step in `slot` between two ticks. If one of them ends the step, it returns whether
    /// `tracer` goes on.
    #[inline(never)]
    fn meet(
        &self,
        slot: &mut Slot<S>,
        tracer: &mut Tracer,
        [from, to]: [u64; 2],
        harvest: &mut Harvest,
    ) -> Option<bool> {
        let (Course { rules, sources, strengths, path, .. }, span, length) = (self.course, slot.span, slot.length);
        let (own, mut findings) = (slot.particle.curve(self.simd, length), Vec::new());
        detect::lone(rules, &own, 0.0, |finding| findings.push((finding, None, own)));
        for (index, source) in harvest.reader.sources(self.simd, path, span).iter().enumerate() {
            let reach = rules.reach(sources.radii()[index] + tracer.radius);
            let ((position, velocity), swerve) =
                (source.particle.motion(), slot.particle.swerve(self.simd) + source.swerve);
            let travel = length.abs() * (vector::distance(velocity, own.start[1]) + swerve);
            if vector::distance(position, own.start[0]) <= 1.001 * (reach + travel) {
                let apart = own.plus(-1.0, &source.particle.curve(self.simd, length));
                let radii = sources.radii()[index] + tracer.radius;
                detect::pair(rules, &apart, radii, 0.0, |finding| findings.push((finding, Some(index), apart)));
            }
        }
        let lightness = |index: Option<usize>| index.map_or(0.0, |index| -sources.masses()[index]);
        findings.sort_by(|a, b| a.0.share.total_cmp(&b.0.share).then(lightness(a.1).total_cmp(&lightness(b.1))));

        let grain = (span.ticks() >> EVENT_LEVELS).max(1);
        for (Finding { share: gone, kind, action, pressing }, other, curve) in findings {
            let ticks = ((gone * (span.ticks() / grain) as f64).ceil() as u64).max(1) * grain;
            if span.tick + ticks > to {
                break;
            } else if action == Action::Bounce && tracer.standing == Standing::Pinned {
                continue;
            }
            let ids = [tracer.id, other.map_or(tracer.id, |index| sources.ids()[index])];
            let event = Event::new(kind, self.course.time_at(span.tick, gone * length), ids, curve.motion(gone));
            let mut report = Report::new(event, action, 0.0);
            if let (Action::Bounce, Some(index)) = (action, other) {
                let at = curve.motion(share(ticks) / share(span.ticks()));
                let kick;
                (kick, report.is_resting) = rebound(at, rules, strengths[index], pressing, 0.0 * length);
                self.bounce(slot, tracer, ticks, kick, &mut harvest.reader);
                harvest.work.steps += 1;
            } else if action.is_final() {
                tracer.standing = Standing::Gone;
            }
            harvest.reports.extend((span.tick + ticks > from).then_some((span.tick + ticks, report)));
            if action.changes_bodies() {
                return Some(action == Action::Bounce);
            }
        }
        None
    }

    /// Takes `tracer` so many `ticks` into the step in `slot`, and gives it a `kick` there.
    #[inline(never)]
    fn bounce(&self, slot: &Slot<S>, tracer: &mut Tracer, ticks: u64, kick: vector::Vector, reader: &mut Reader) {
        vectorized!(self.simd, {
            let (mut slots, length) = (self.slots(), self.course.path.step * share(ticks));
            self.begin_aside(&mut slots[0], tracer, slot.span, length, reader);
            self.solve(&mut slots);
            let Slot { particle, coefficients, .. } = &mut slots[0];
            particle.advance::<S, 3>(self.simd, coefficients);
            particle.kick(kick);
            tracer.tick += ticks;
            tracer.pack(self.simd, particle, length, 0.0, length);
        })
    }

    /// Gives up `tracer`, which has fallen onto a point.
    #[cold]
    #[inline(never)]
    fn lose(&self, tracer: &mut Tracer, harvest: &mut Harvest) {
        let ([position, velocity], span) = (tracer.motion(), Span { tick: tracer.tick, level: super::path::LEVELS });
        let sources = harvest.reader.sources(self.simd, self.course.path, span).iter().zip(self.course.sources.ids());
        let relative = sources.map(|(source, &id)| {
            let (there, moving) = source.particle.motion();
            (id, [vector::sub(position, there), vector::sub(velocity, moving)])
        });
        let nearest = relative.min_by(|a, b| vector::square(a.1[0]).total_cmp(&vector::square(b.1[0])));
        let (other, motion) = nearest.unwrap_or((tracer.id, tracer.motion()));
        let event =
            Event::new(EventKind::Singularity, self.course.time_at(tracer.tick, 0.0), [tracer.id, other], motion);
        harvest.reports.push((tracer.tick + 1, Report::new(event, Action::Remove, 0.0)));
        tracer.standing = Standing::Gone;
    }
}
