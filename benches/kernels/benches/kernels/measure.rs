//! The two kinds of measurement: sums of gravity, and steps of an integrator.

use std::hint::black_box;

use criterion::measurement::WallTime;
use criterion::{BatchSize, BenchmarkGroup, Criterion, SamplingMode, Throughput};
use pavane_core::Bodies;
use pavane_core::gravity::{Dynamics, Sources, Targets};
use pavane_core::integrate::{Method, Problem};
use pavane_core::machine::{Real, SimdLevel};
use pavane_kernels::{cloud, one_thread};

pub type Group<'a> = BenchmarkGroup<'a, WallTime>;

pub fn group<'a>(criterion: &'a mut Criterion, name: &str) -> Group<'a> {
    let mut group = criterion.benchmark_group(name);
    // Samples of growing length would overrun the turn in the larger cases.
    group.sampling_mode(SamplingMode::Flat);
    group
}

#[derive(Clone, Copy)]
pub enum Quantity {
    Accelerations,
    Potentials,
}

/// The field of a cloud.
#[derive(Clone, Copy)]
pub struct Sum {
    pub quantity: Quantity,
    pub sources: usize,
    /// So many massless points; or with `None`, the sources themselves.
    pub points: Option<usize>,
    pub dynamics: Dynamics,
    pub simd: SimdLevel,
}

impl Sum {
    /// The pulls of point masses on one another, at the fastest level.
    pub fn new(sources: usize) -> Self {
        let (dynamics, simd) = (Dynamics::newtonian(1.0), SimdLevel::default());
        Self { quantity: Quantity::Accelerations, sources, points: None, dynamics, simd }
    }

    /// Each pair counts once.
    fn pairs(&self) -> usize {
        self.points.map_or(self.sources * (self.sources - 1) / 2, |points| self.sources * points)
    }
}

/// Reports the pairs of a direct sum in each second, whatever the method.
pub fn sums<R: Real>(group: &mut Group, name: &str, sum: Sum) {
    group.throughput(Throughput::Elements(sum.pairs() as u64)).bench_function(name, |bencher| {
        let bodies = cloud(sum.sources + sum.points.unwrap_or(0));
        let places: Vec<[R; 3]> = bodies.positions().iter().map(|position| position.map(R::of)).collect();
        let strengths: Vec<R> = bodies.masses()[..sum.sources].iter().map(|&mass| R::of(mass)).collect();
        let (positions, points) = places.split_at(sum.sources);
        let sources = Sources { positions, strengths: &strengths };
        let targets = sum.points.map_or(Targets::Sources, |_| Targets::Points(points));
        let count = sum.points.unwrap_or(sum.sources);
        let mut solver = sum.dynamics.solver::<R>(&one_thread(sum.simd));
        match sum.quantity {
            Quantity::Accelerations => {
                let mut out = vec![[R::of(0.0); 3]; count];
                bencher.iter(|| solver.accelerations(sources, targets, black_box(&mut out)).unwrap());
            }
            Quantity::Potentials => {
                let mut out = vec![R::of(0.0); count];
                bencher.iter(|| solver.potentials(sources, targets, black_box(&mut out)).unwrap());
            }
        }
    });
}

/// Bodies under an integrator.
#[derive(Clone)]
pub struct Motion {
    pub bodies: Bodies,
    pub method: Method,
    pub dynamics: Dynamics,
    pub simd: SimdLevel,
}

impl Motion {
    /// Point masses, at the fastest level.
    pub fn new(method: Method, bodies: Bodies) -> Self {
        Self { bodies, method, dynamics: Dynamics::newtonian(1.0), simd: SimdLevel::default() }
    }
}

/// Reports steps in each second. Every turn takes the same steps from the start, so that a faster build does not go on
/// to meet different encounters.
pub fn steps(group: &mut Group, name: &str, motion: Motion) {
    // Enough that the first, which has no earlier step to guess from, counts for little.
    let count = (20_000 / motion.bodies.len().pow(2)).max(8) as u64;
    let machine = one_thread(motion.simd);
    let problem =
        Problem { bodies: &motion.bodies, dynamics: &motion.dynamics, start: 0.0, backward: false, machine: &machine };
    group.throughput(Throughput::Elements(count)).bench_function(name, |bencher| {
        bencher.iter_batched_ref(
            || motion.method.start(&problem).unwrap(),
            |integrator| {
                integrator.advance(1e9, count).unwrap();
                assert_eq!(integrator.work().steps, count);
            },
            BatchSize::PerIteration,
        );
    });
}
