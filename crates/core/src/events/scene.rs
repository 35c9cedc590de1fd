//! The events of one step: found for all the bodies, and carried out in order of time. A body that an event changes
//! gets a new curve, on which the search goes on.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeSet, BinaryHeap, HashMap};
use std::sync::OnceLock;

use super::detect::{self, Finding, TOUCH};
use super::ledger::{self, Entry};
use super::sieve::{self, Hull, Sieve};
use super::{Action, Change, Curve, Event, EventKind, Loss, Report, rebound};
use crate::bodies::Bodies;
use crate::gravity::Dynamics;
use crate::machine::{Machine, pages};
use crate::vector;

/// The bodies of one job.
const CHUNK: usize = 4096;

/// Mergers within this share of a step of each other happen at once.
const AT_ONCE: f64 = 1e-12;

/// A body that is jammed between others bounces no more often than this in one step.
const MOST_BOUNCES: u32 = 200;

/// A hop of a resting body lasts at least this share of a step.
const SHORTEST_HOP: f64 = 0.25;

/// When a loss is booked, so many of the heaviest bodies count exactly, and as many again stand for the rest.
const MOST_IN_LEDGER: usize = 4096;

/// A finding for the bodies at two indices, or for one that is named twice.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Case {
    pub finding: Finding,
    pub pair: [usize; 2],
    /// How often each had been changed by then.
    #[serde(skip)]
    versions: [u32; 2],
}

impl Case {
    /// The same at the start of a step.
    pub fn at_once(self) -> Self {
        Self { finding: Finding { share: 0.0, ..self.finding }, ..self }
    }

    fn key(&self) -> (u64, EventKind, [usize; 2]) {
        (self.finding.share.to_bits(), self.finding.kind, self.pair)
    }
}

impl PartialEq for Case {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Case {}

impl PartialOrd for Case {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Case {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

/// An event that has been carried out.
pub(crate) struct Outcome {
    pub share: f64,
    pub report: Report,
    pub change: Option<Change>,
}

/// A body as events have left it.
#[derive(Clone, Copy)]
struct Actor<const K: usize> {
    curve: Curve<K>,
    mass: f64,
    radius: f64,
    pinned: bool,
    /// How often it has been changed, or [`GONE`].
    version: u32,
}

const GONE: u32 = u32::MAX;

pub(crate) struct Scene<'a, const K: usize, F> {
    bodies: &'a Bodies,
    dynamics: &'a Dynamics,
    machine: &'a Machine,
    /// The curve of the body at an index, if nothing happens to it.
    curve: F,
    /// When the step begins.
    start: f64,
    /// The indices of those with mass, which the sieve knows by their places here, and of the rest.
    massive: Vec<usize>,
    massless: Vec<usize>,
    sieve: Option<Sieve>,
    changed: HashMap<usize, Actor<K>>,
    pending: BinaryHeap<Reverse<Case>>,
    outcomes: Vec<Outcome>,
    /// The bodies that a loss is booked against, and how many each stands for.
    witnesses: OnceLock<Vec<(usize, f64)>>,
}

impl<'a, const K: usize, F: Fn(usize) -> Curve<K> + Send + Sync> Scene<'a, K, F> {
    pub fn new(bodies: &'a Bodies, dynamics: &'a Dynamics, machine: &'a Machine, start: f64, curve: F) -> Self {
        let (massive, massless) = (0..bodies.len()).partition(|&index| bodies.masses()[index] > 0.0);
        let (sieve, changed, pending, outcomes, witnesses) = Default::default();
        Self {
            bodies,
            dynamics,
            machine,
            curve,
            start,
            massive,
            massless,
            sieve,
            changed,
            pending,
            outcomes,
            witnesses,
        }
    }

    #[inline]
    fn actor(&self, index: usize) -> Actor<K> {
        self.changed.get(&index).copied().unwrap_or_else(|| Actor {
            curve: (self.curve)(index),
            mass: self.bodies.masses()[index],
            radius: self.bodies.radii()[index],
            pinned: self.bodies.pinned()[index],
            version: 0,
        })
    }

    #[inline]
    fn hull(&self, actor: &Actor<K>) -> Hull {
        let rounding = 4.0 * f64::EPSILON * actor.curve.start[0].iter().map(|x| x.abs()).sum::<f64>();
        actor.curve.hull(self.dynamics.rules.reach(2.0 * actor.radius) * (0.5 + TOUCH) + rounding)
    }

    #[inline]
    fn test_pair(&self, [first, second]: [usize; 2], from: f64, found: &mut Vec<Case>) {
        let pair = [first.min(second), first.max(second)];
        let [this, that] = pair.map(|index| self.actor(index));
        let versions = [this.version, that.version];
        if first != second && !versions.contains(&GONE) {
            let (apart, radii) = (this.curve.plus(-1.0, &that.curve), this.radius + that.radius);
            detect::pair(&self.dynamics.rules, &apart, radii, from, |finding| {
                found.push(Case { finding, pair, versions })
            });
        }
    }

    #[inline]
    fn test_lone(&self, index: usize, actor: &Actor<K>, from: f64, found: &mut Vec<Case>) {
        let (pair, versions) = ([index; 2], [actor.version; 2]);
        detect::lone(&self.dynamics.rules, &actor.curve, from, |finding| found.push(Case { finding, pair, versions }));
    }

    /// Every event on the curves as they are, in order of time.
    pub fn search(&mut self) -> Vec<Case> {
        let (workers, rules) = (&self.machine.workers, &self.dynamics.rules);
        let mut found = workers.enter(self.bodies.len() > CHUNK, || {
            let mut hulls = pages::zeroed::<Hull>(self.massive.len());
            let chunks = self.massive.chunks(CHUNK).zip(hulls.chunks_mut(CHUNK));
            let mut jobs: Vec<_> = chunks.map(|(indices, hulls)| (indices, hulls, Vec::new())).collect();
            workers.each(&mut jobs, |_, (indices, hulls, found)| {
                for (&index, hull) in indices.iter().zip(hulls.iter_mut()) {
                    let actor = self.actor(index);
                    *hull = self.hull(&actor);
                    self.test_lone(index, &actor, 0.0, found);
                }
            });
            let mut found: Vec<Case> = jobs.into_iter().flat_map(|job| job.2).collect();

            self.sieve = (rules.reach(1.0) > 0.0).then(|| Sieve::new(&hulls, self.machine));
            let test = |pair: [usize; 2], found: &mut _| self.test_pair(pair.map(|it| self.massive[it]), 0.0, found);
            found.extend(self.sieve.iter().flat_map(|sieve| sieve.pairs(workers, test)));

            let mut jobs: Vec<_> = self.massless.chunks(CHUNK).map(|indices| (indices, Vec::new())).collect();
            workers.each(&mut jobs, |_, (indices, found)| {
                indices.iter().for_each(|&index| self.search_for(index, 0.0, found));
            });
            found.extend(jobs.into_iter().flat_map(|job| job.1));
            found
        });
        found.sort_unstable();
        found
    }

    /// The events after the share `from` of the body at `index`: alone, and with the massive bodies.
    fn search_for(&self, index: usize, from: f64, found: &mut Vec<Case>) {
        let actor = self.actor(index);
        self.test_lone(index, &actor, from, found);
        if let Some(sieve) = &self.sieve {
            sieve.near(&self.hull(&actor), &mut |place| self.test_pair([index, self.massive[place]], from, found));
        }
    }

    /// Carries out `cases`, and any that they lead to.
    pub fn resolve(mut self, cases: Vec<Case>) -> Vec<Outcome> {
        self.pending.extend(cases.into_iter().map(Reverse));
        while let Some(case) = self.next_case(1.0) {
            let (Finding { share, kind, action, .. }, [body, other]) = (case.finding, self.ranked(case.pair));
            let (report, is_massless) = (self.report([body, other], share, kind, action), self.actor(body).mass == 0.0);
            match action {
                Action::Merge if !is_massless => self.merge_all_at(case),
                Action::Merge | Action::Remove => {
                    let loss = if is_massless { Loss::default() } else { self.loss(share, &[body], &[]) };
                    self.changed.insert(body, Actor { version: GONE, ..self.actor(body) });
                    self.outcomes.push(Outcome {
                        share,
                        report: Report { loss, ..report },
                        change: Some(Change::Remove(body)),
                    });
                }
                Action::Bounce => self.bounce([body, other], case.finding, report),
                Action::Stop | Action::Log => self.outcomes.push(Outcome { share, report, change: None }),
            }
        }
        self.outcomes
    }

    /// The next that still holds, unless it comes after the share `until`.
    fn next_case(&mut self, until: f64) -> Option<Case> {
        while self.pending.peek()?.0.finding.share <= until {
            let Reverse(case) = self.pending.pop()?;
            if case.pair.map(|index| self.changed.get(&index).map_or(0, |actor| actor.version)) == case.versions {
                return Some(case);
            }
        }
        None
    }

    /// The heavier comes first; ties go by name, and then by id.
    fn seniority(&self, first: usize, second: usize) -> Ordering {
        let name = |index| (self.bodies.name(index).is_empty(), self.bodies.name(index), index);
        self.actor(second).mass.total_cmp(&self.actor(first).mass).then_with(|| name(first).cmp(&name(second)))
    }

    /// The lighter, and the heavier.
    fn ranked(&self, [first, second]: [usize; 2]) -> [usize; 2] {
        if self.seniority(first, second).is_lt() { [second, first] } else { [first, second] }
    }

    /// The report on a `body` and any `other`, at this `share` of the step.
    pub fn report(&self, pair: [usize; 2], share: f64, kind: EventKind, action: Action) -> Report {
        let [body, other] = self.ranked(pair);
        let Actor { curve, mass, .. } = self.actor(body);
        let path = if body == other { curve } else { curve.plus(-1.0, &self.actor(other).curve) };
        let ids = [body, other].map(|index| self.bodies.ids()[index]);
        Report::new(Event::new(kind, self.start + share * curve.step, ids, path.motion(share)), action, mass)
    }

    fn entry(&self, index: usize, actor: &Actor<K>, share: f64) -> Entry {
        Entry { id: self.bodies.ids()[index], mass: actor.mass, motion: actor.curve.motion(share) }
    }

    fn choose_witnesses(&self) -> Vec<(usize, f64)> {
        let mut masses: Vec<f64> = self.massive.iter().map(|&index| self.bodies.masses()[index]).collect();
        let light = masses.len().checked_sub(MOST_IN_LEDGER + 1);
        let light = light.map_or(0.0, |rank| *masses.select_nth_unstable_by(rank, f64::total_cmp).1);
        let (heavy, rest): (Vec<usize>, Vec<usize>) =
            self.massive.iter().partition(|&&index| self.bodies.masses()[index] > light);
        let stride = rest.len().div_ceil(MOST_IN_LEDGER).max(1);
        let sample = rest.chunks(stride).map(|chunk| (chunk[0], chunk.len() as f64));
        heavy.into_iter().map(|index| (index, 1.0)).chain(sample).collect()
    }

    /// What is lost if `after` takes the place of the bodies at the indices `before`, at this `share` of the step.
    fn loss(&self, share: f64, before: &[usize], after: &[Entry]) -> Loss {
        let (witnesses, members) =
            (self.witnesses.get_or_init(|| self.choose_witnesses()), BTreeSet::from_iter(before));
        let sample = witnesses.iter().filter(|(index, _)| !members.contains(index));
        let other = |&(index, weight): &(usize, f64)| {
            let Actor { curve, mass, version, .. } = self.actor(index);
            let (id, motion) = (self.bodies.ids()[index], [curve.position(share), [0.0; 3]]);
            (version != GONE).then_some(Entry { id, mass: mass * weight, motion })
        };
        let others: Vec<Entry> = sample.filter_map(other).collect();
        let before: Vec<Entry> = before.iter().map(|&index| self.entry(index, &self.actor(index), share)).collect();
        ledger::worth(&before, &others, self.dynamics).plus(-1.0, ledger::worth(after, &others, self.dynamics))
    }

    /// Puts `actor` in the place of the body at `index`.
    fn recast(&mut self, index: usize, actor: Actor<K>) {
        let hull = self.hull(&actor);
        self.changed.insert(index, Actor { version: actor.version + 1, ..actor });
        if let (Some(sieve), Ok(place)) = (&mut self.sieve, self.massive.binary_search(&index)) {
            sieve.replace(place, hull);
        }
    }

    /// Searches again for the bodies at `indices`, which have been changed at the share `from`.
    fn search_again(&mut self, indices: &[usize], from: f64) {
        let mut found = Vec::new();
        for &index in indices {
            self.search_for(index, from, &mut found);
            let actor = self.actor(index);
            let is_near = |other: &&usize| sieve::overlap(&self.hull(&actor), &self.hull(&self.actor(**other)));
            for &other in self.massless.iter().take_while(|_| actor.mass > 0.0).filter(is_near) {
                self.test_pair([index, other], from, &mut found);
            }
        }
        // Two that have both been changed find each other twice.
        found.sort_unstable();
        found.dedup();
        self.pending.extend(found.into_iter().map(Reverse));
    }

    fn bounce(&mut self, pair: [usize; 2], Finding { share, pressing, .. }: Finding, report: Report) {
        let actors @ [light, heavy] = pair.map(|index| self.actor(index));
        let mass = light.mass + heavy.mass;
        let weights = match (light.pinned, heavy.pinned) {
            _ if light.version.max(if light.mass > 0.0 { heavy.version } else { 0 }) >= MOST_BOUNCES => return,
            (false, false) => [heavy.mass / mass, -light.mass / mass],
            (false, true) => [1.0, 0.0],
            (true, false) if light.mass > 0.0 => [0.0, -1.0],
            (true, _) => return,
        };
        let (relative, strength) = (light.curve.plus(-1.0, &heavy.curve), self.dynamics.gravitational_constant * mass);
        let (kick, is_resting) =
            rebound(relative.motion(share), &self.dynamics.rules, strength, pressing, SHORTEST_HOP * relative.step);
        let (kicks, mut loss) = ([0, 1].map(|side| (pair[side], vector::scale(kick, weights[side]))), Loss::default());
        let mut moved = Vec::new();
        for ((index, kick), before) in kicks.into_iter().zip(actors).filter(|((_, kick), _)| *kick != [0.0; 3]) {
            let after = Actor { curve: before.curve.kicked(share, kick), ..before };
            let [was, is] = [before, after].map(|actor| ledger::of_motion(&[self.entry(index, &actor, share)]));
            loss = loss.plus(1.0, was.plus(-1.0, is));
            self.recast(index, after);
            moved.push(index);
        }
        self.search_again(&moved, share);
        let report = Report { loss, is_resting, ..report };
        self.outcomes.push(Outcome { share, report, change: Some(Change::Bounce(kicks)) });
    }

    /// Merges every group that is in contact at the time of the `first` case. All are found before any is changed, so
    /// that their order does not matter.
    fn merge_all_at(&mut self, first: Case) {
        let (share, mut cases) = (first.finding.share, vec![first]);
        cases.extend(std::iter::from_fn(|| self.next_case(share + AT_ONCE)));
        let is_merger = |case: &Case| {
            case.finding.action == Action::Merge && case.pair.iter().all(|&index| self.actor(index).mass > 0.0)
        };
        let (mergers, others): (Vec<Case>, Vec<Case>) = cases.into_iter().partition(is_merger);
        let mut links: HashMap<usize, Vec<usize>> = HashMap::new();
        for Case { pair: [first, second], .. } in mergers.iter().copied() {
            links.entry(first).or_default().push(second);
            links.entry(second).or_default().push(first);
        }

        let (mut taken, mut groups) = (BTreeSet::new(), Vec::new());
        for case in mergers {
            let mut group = Vec::from_iter(taken.insert(case.pair[0]).then_some(case.pair[0]));
            let mut visited = 0;
            while let Some(&member) = group.get(visited) {
                let touching =
                    self.touching(member, share).into_iter().chain(links.remove(&member).unwrap_or_default());
                group.extend(touching.filter(|&index| taken.insert(index)));
                visited += 1;
            }
            group.sort_by(|&first, &second| self.seniority(first, second));
            groups.extend(Some(group).filter(|group| group.len() > 1));
        }
        groups.iter().for_each(|group| self.merge(group, share));
        self.pending.extend(others.into_iter().map(Reverse));
        self.search_again(&Vec::from_iter(groups.iter().map(|group| group[0])), share);
    }

    /// The massive bodies that touch the one at `index`, at this `share` of the step.
    fn touching(&self, index: usize, share: f64) -> Vec<usize> {
        let (actor, mut found) = (self.actor(index), Vec::new());
        if let Some(sieve) = &self.sieve {
            sieve.near(&self.hull(&actor), &mut |place| {
                let other = self.actor(self.massive[place]);
                let distance = vector::norm(actor.curve.plus(-1.0, &other.curve).position(share));
                let touches = other.version != GONE && distance < (actor.radius + other.radius) * (1.0 + TOUCH);
                found.extend(touches.then_some(self.massive[place]));
            });
        }
        found
    }

    /// Makes one body of a `group`, whose survivor comes first.
    fn merge(&mut self, group: &[usize], share: f64) {
        let actors: Vec<Actor<K>> = group.iter().map(|&index| self.actor(index)).collect();
        let (mass, pin) = (actors.iter().map(|actor| actor.mass).sum::<f64>(), actors.iter().position(|it| it.pinned));
        let largest = actors.iter().fold(0.0, |largest, actor| actor.radius.max(largest));
        let radius = largest * libm::cbrt(actors.iter().map(|actor| (actor.radius / largest).powi(3)).sum());
        let weight = |place: usize| pin.map_or(actors[place].mass / mass, |pin| f64::from(place == pin));
        let nothing = actors[0].curve.plus(-1.0, &actors[0].curve);
        let curve = (0..group.len()).fold(nothing, |sum, place| sum.plus(weight(place), &actors[place].curve));
        let (pinned, members) = (pin.is_some(), (0..group.len()).map(|place| (group[place], weight(place))).collect());
        let merged = Actor { curve, mass, radius, pinned, ..actors[0] };

        let mut loss = self.loss(share, group, &[self.entry(group[0], &merged, share)]);
        let mut change = Some(Change::Merge { members, mass, radius, pinned });
        for (&index, &actor) in group.iter().zip(&actors).skip(1) {
            let report = self.report([index, group[0]], share, EventKind::Merge, Action::Merge);
            let report = Report { loss: std::mem::take(&mut loss), ..report };
            self.outcomes.push(Outcome { share, report, change: change.take() });
            self.changed.insert(index, Actor { version: GONE, ..actor });
        }
        self.recast(group[0], merged);
    }
}
