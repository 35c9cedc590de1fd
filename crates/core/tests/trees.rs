//! Trees keep their promise on any shape, against direct sums, and block steps keep the energy.

use std::f64::consts::TAU;
use std::num::NonZeroUsize;

use pavane_core::analysis::Auditor;
use pavane_core::gravity::{
    Direct, Dynamics, Gravity, GravityMethod, Kernel, Opening, Softening, Softenings, Sources, Targets, Tree, outline,
};
use pavane_core::integrate::{IntegratorKind, Method, Problem, Stepping};
use pavane_core::machine::{Interrupt, Machine, SimdLevel, Workers};
use pavane_core::{Bodies, Vector, vector};

/// Lehmer's generator.
struct Random(u128);

impl Random {
    fn share(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(0xda94_2042_e4dd_58b5);
        ((self.0 >> 76) as f64 + 0.5) / (1u64 << 52) as f64
    }

    fn on_sphere(&mut self, radius: f64) -> Vector {
        let (z, (sin, cos)) = (2.0 * self.share() - 1.0, (TAU * self.share()).sin_cos());
        vector::scale([(1.0 - z * z).sqrt() * cos, (1.0 - z * z).sqrt() * sin, z], radius)
    }

    fn plummer(&mut self) -> Vector {
        let radius = (self.share().powf(-2.0 / 3.0) - 1.0).powf(-0.5);
        self.on_sphere(radius)
    }
}

const SHAPES: [&str; 12] =
    ["plummer", "steep", "cube", "lattice", "plane", "line", "shell", "far", "strays", "clump", "metres", "binaries"];

fn shape(name: &str, count: usize) -> (Vec<Vector>, Vec<f64>) {
    let (mut random, side) = (Random(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835), (count as f64).cbrt().ceil() as usize);
    let (mut positions, mut strengths): (Vec<Vector>, _) = (Vec::new(), Vec::new());
    for n in 0..count {
        let (star, share) = (random.plummer(), random.share());
        positions.push(match name {
            "steep" => random.on_sphere(1e-12f64.powf(share)),
            "cube" => [share, random.share(), random.share()],
            "lattice" => [n % side, n / side % side, n / side / side].map(|step| step as f64),
            "plane" => [star[0], star[1], 0.0],
            "line" => [share, 0.0, 0.0],
            // Inside it the pulls all but cancel.
            "shell" => random.on_sphere(if n % 10 == 0 { 0.9 * share } else { 1.0 }),
            "far" => star.map(|x| x + 1e6),
            "strays" if n < 3 => random.on_sphere(1e15),
            "clump" if n % 2 == 0 => star.map(|x| 3.0 + 1e-9 * x),
            "metres" => vector::scale(star, 3e19),
            "binaries" if n % 2 == 1 => vector::add(positions[n - 1], random.on_sphere(1e-8)),
            _ => star,
        });
        strengths.push(match name {
            "shell" if n % 10 == 0 => 1e-12,
            "lattice" => 1.0,
            "metres" => 1e26,
            _ => (0.1 + random.share()) / count as f64,
        });
    }
    (positions, strengths)
}

fn on_threads(count: usize) -> Machine {
    Machine { workers: Workers::new(NonZeroUsize::new(count), Interrupt::default()), ..Machine::default() }
}

fn pulls(gravity: &mut dyn Gravity, sources: Sources, points: &[Vector], chosen: Option<&[bool]>) -> Vec<Vector> {
    let mut found = vec![[f64::NAN; 3]; sources.positions.len() + points.len()];
    gravity.accelerations(sources, Targets::All { points, chosen }, &mut found).unwrap();
    found
}

/// The 99th percentile of the relative error, where the `exact` value is known.
fn error_99(found: &[Vector], exact: &[Vector]) -> f64 {
    let known = found.iter().zip(exact).filter(|(_, exact)| !exact[0].is_nan());
    let mut errors: Vec<f64> =
        known.map(|(&found, &exact)| vector::distance(found, exact) / vector::norm(exact)).collect();
    errors.sort_by(f64::total_cmp);
    assert!(errors.len() >= 500 && errors[errors.len() - 1] < f64::INFINITY);
    errors[errors.len() * 99 / 100]
}

fn one_in(step: usize, count: usize) -> Vec<bool> {
    (0..count).map(|n| n % step == 0).collect()
}

fn softened(kernel: Kernel, length: f64) -> Softenings {
    Some(Softening { kernel, length }).into()
}

#[test]
fn every_shape_gets_the_accuracy_that_is_asked_for() {
    for name in SHAPES {
        let (positions, strengths) = shape(name, 15_000);
        let sources = Sources { positions: &positions, strengths: &strengths };
        let exact = pulls(&mut Direct::new(None, Machine::default()), sources, &[], Some(&one_in(7, positions.len())));
        let trees = [1e-1, 1e-2, 1e-3, 1e-4, 1e-6]
            .map(|accuracy| (accuracy, Tree::fast_multipole(accuracy, None.into(), Machine::default())));
        let classic = (1e-3, Tree::barnes_hut(1e-3, Opening::default(), None.into(), Machine::default()));
        for (accuracy, mut tree) in trees.into_iter().chain([classic]) {
            let error = error_99(&pulls(&mut tree, sources, &[], None), &exact);
            assert!(error < accuracy, "{name}: {error:e} at {accuracy:e}");
        }
    }
}

#[test]
fn every_shape_gets_it_within_a_wide_softening_too() {
    for (name, &kernel) in SHAPES.into_iter().flat_map(|name| Kernel::ALL.iter().map(move |kernel| (name, kernel))) {
        let (positions, strengths) = shape(name, 6000);
        let sources = Sources { positions: &positions, strengths: &strengths };
        for softenings in [0.03, 0.25, 1.0].map(|length| softened(kernel, length)) {
            let exact = pulls(&mut Direct::new(softenings.clone(), Machine::default()), sources, &[], None);
            for accuracy in [1e-2, 1e-3] {
                let mut tree = Tree::fast_multipole(accuracy, softenings.clone(), Machine::default());
                let error = error_99(&pulls(&mut tree, sources, &[], None), &exact);
                assert!(error < accuracy, "{name}, {softenings:?}: {error:e} at {accuracy:e}");
            }
        }
    }
}

#[test]
fn the_potentials_of_close_pairs_keep_their_digits() {
    let (positions, strengths) = shape("binaries", 6000);
    let (sources, [mut exact, mut found]) =
        (Sources { positions: &positions, strengths: &strengths }, [[0.0; 6000]; 2]);
    Direct::new(None, Machine::default()).potentials(sources, Targets::Sources, &mut exact).unwrap();
    let mut tree = Tree::fast_multipole(1e-3, None.into(), Machine::default());
    tree.potentials(sources, Targets::Sources, &mut found).unwrap();
    assert!(found.iter().zip(exact).all(|(found, exact)| (found / exact - 1.0).abs() < 1e-3));
}

#[test]
fn softened_groups_tracers_and_subsets_are_as_accurate() {
    let ((mut positions, strengths), (tracers, _)) = (shape("plummer", 8000), shape("cube", 2000));
    positions[..200].fill([0.3, 0.1, 0.0]);
    let (sources, chosen) = (Sources { positions: &positions, strengths: &strengths }, one_in(3, 10_000));
    for &kernel in Kernel::ALL {
        let lengths = (0..10_000).map(|n| [0.2, 0.01, 0.05][n / 4500]);
        for softenings in [softened(kernel, 0.3), Softenings::of(Softening { kernel, length: 1.0 }, lengths)] {
            let mut direct = Direct::new(softenings.clone(), Machine::default());
            let (exact, mut depths) = (pulls(&mut direct, sources, &tracers, Some(&chosen)), vec![0.0; 8000]);
            direct.potentials(sources, Targets::Sources, &mut depths).unwrap();
            for accuracy in [1e-2, 1e-3, 1e-5] {
                let mut tree = Tree::fast_multipole(accuracy, softenings.clone(), Machine::default());
                let found = pulls(&mut tree, sources, &tracers, Some(&chosen));
                assert!(
                    error_99(&found, &exact) < accuracy,
                    "{kernel:?} at {accuracy:e}: {:e}",
                    error_99(&found, &exact)
                );
                assert!(found.iter().zip(&chosen).all(|(found, &is_chosen)| found[0].is_nan() != is_chosen));

                let mut found = vec![0.0; 8000];
                tree.potentials(sources, Targets::Sources, &mut found).unwrap();
                assert!(found.iter().zip(&depths).all(|(found, exact)| (found / exact - 1.0).abs() < accuracy));
            }
        }
    }
}

#[test]
fn a_pair_takes_the_greater_of_its_softenings() {
    let softenings = Softenings::of(Softening { kernel: Kernel::Plummer, length: 1.0 }, [4.0, 1.0]);
    let sources = Sources { positions: &[[0.0; 3], [3.0, 0.0, 0.0]], strengths: &[125.0, 250.0] };
    let found = pulls(&mut Direct::new(softenings, Machine::default()), sources, &[], None);
    assert!(vector::distance(found[0], [6.0, 0.0, 0.0]) + vector::distance(found[1], [-3.0, 0.0, 0.0]) < 1e-14);
}

#[test]
fn the_finest_accuracy_and_every_simd_level_are_met() {
    let (positions, strengths) = shape("line", 4000);
    let (wide, _) = shape("cube", 4000);
    let positions: Vec<_> =
        positions.iter().zip(wide).map(|(&along, across)| vector::add_scaled(along, 0.02, across)).collect();
    let sources = Sources { positions: &positions, strengths: &strengths };
    let exact = pulls(&mut Direct::new(None, Machine::default()), sources, &[], None);
    let levels = SimdLevel::available().into_iter().map(|simd| (1e-3, simd));
    for (accuracy, simd) in levels.chain([(1e-9, SimdLevel::default())]) {
        let mut tree = Tree::fast_multipole(accuracy, None.into(), Machine { simd, ..Machine::default() });
        assert!(error_99(&pulls(&mut tree, sources, &[], None), &exact) < accuracy, "{simd:?} at {accuracy:e}");
    }
}

#[test]
fn the_threads_change_no_bit_and_a_kept_shape_no_accuracy() {
    let (mut positions, strengths) = shape("clump", 150_000);
    let mut trees = [1, 5].map(|count| Tree::fast_multipole(1e-2, None.into(), on_threads(count)));
    let [one, five] =
        trees.each_mut().map(|tree| pulls(tree, Sources { positions: &positions, strengths: &strengths }, &[], None));
    assert!(one == five);

    let (mut random, chosen) = (Random(12_345), one_in(211, positions.len()));
    positions
        .iter_mut()
        .skip(1)
        .step_by(2)
        .for_each(|position| *position = vector::add(*position, random.on_sphere(0.02)));
    let sources = Sources { positions: &positions, strengths: &strengths };
    trees[1].keep(true);
    let exact = pulls(&mut Direct::new(None, Machine::default()), sources, &[], Some(&chosen));
    assert!(error_99(&pulls(&mut trees[1], sources, &[], Some(&chosen)), &exact) < 1e-2);
    assert!(trees[0].shapes() == trees[1].shapes());
}

#[test]
fn an_opening_angle_sets_the_error_and_limits_set_the_cells() {
    let (positions, strengths) = shape("plummer", 6000);
    let sources = Sources { positions: &positions, strengths: &strengths };
    let exact = pulls(&mut Direct::new(None, Machine::default()), sources, &[], None);
    let error = |opening| {
        error_99(
            &pulls(&mut Tree::barnes_hut(1e-2, opening, None.into(), Machine::default()), sources, &[], None),
            &exact,
        )
    };
    let [direct, narrow, wide] =
        [0.0, 0.5, 1.5].map(|angle| error(Opening { angle: Some(angle), ..Opening::default() }));
    assert!(direct < 1e-5 && narrow < 1e-3 && wide > 10.0 * narrow, "{direct:e} {narrow:e} {wide:e}");
    assert!(error(Opening { angle: Some(1.5), leaf_bodies: Some(6000), ..Opening::default() }) < 1e-5);

    let (square, _) = shape("cube", 6000);
    let square: Vec<_> = square.into_iter().map(|[x, y, _]| [x, y, 0.0]).collect();
    let leaves = |opening| outline(&square, opening, &Machine::default());
    assert_eq!(leaves(Opening { depth: Some(2), ..Opening::default() }).len(), 16);
    assert_eq!(leaves(Opening { leaf_size: Some(0.13), ..Opening::default() }).len(), 64);
    assert_eq!(leaves(Opening { leaf_bodies: Some(1), ..Opening::default() }).len(), 6000);
}

#[test]
fn block_steps_keep_the_energy_and_resume_to_the_same_bits() {
    let ((positions, mut masses), mut random) = (shape("plummer", 2500), Random(987_654_321));
    masses[0] = 0.2;
    let velocities: Vec<_> =
        positions.iter().map(|&at| random.on_sphere(0.45 * (1.0 + vector::square(at)).powf(-0.25))).collect();
    let mut bodies = Bodies::default();
    bodies.append(&masses, None, &positions, &velocities);
    let softening = Some(Softening { kernel: Kernel::Spline, length: 0.02 });
    let (dynamics, machine) =
        (Dynamics { gravity: GravityMethod::FastMultipole, softening, ..Dynamics::newtonian(1.0) }, Machine::default());
    let problem = Problem { bodies: &bodies, dynamics: &dynamics, start: 0.0, backward: false, machine: &machine };
    let mut auditor = Auditor::new(&bodies, &dynamics, &machine);
    let start = auditor.measure(&bodies).unwrap();

    let method = Method::new(IntegratorKind::Leapfrog, Stepping::Adaptive { tolerance: 1e-3, longest: None });
    let (mut whole, mut parts) = (method.start(&problem).unwrap(), method.start(&problem).unwrap());
    while !parts.advance(1.0, 7).unwrap() {
        parts = method.resume(&problem, parts.checkpoint()).unwrap();
    }
    assert!(whole.advance(1.0, u64::MAX).unwrap());
    let [first, second] = [&mut whole, &mut parts].map(|integrator| {
        let mut last = bodies.clone();
        integrator.state_at(1.0, &mut last).map(|()| last).unwrap()
    });
    assert!(first == second);
    let (error, work) = (auditor.measure(&first).unwrap().drift_from(&start).energy, whole.work());
    assert!(error < 1e-3 && 4 * work.evaluations < work.steps, "{error:e} after {work:?}");
}

#[test]
fn a_state_between_block_steps_is_as_good_as_one_at_their_ends() {
    let mut bodies = Bodies::default();
    bodies.append(&[0.0, 1.0], None, &[[1.0, 0.0, 0.0], [0.0; 3]], &[[0.0, 1.0, 0.0], [0.0; 3]]);
    let softening = Some(Softening { kernel: Kernel::Spline, length: 0.2 });
    let (dynamics, machine) = (Dynamics { softening, ..Dynamics::newtonian(1.0) }, Machine::default());
    let problem = Problem { bodies: &bodies, dynamics: &dynamics, start: 0.0, backward: false, machine: &machine };
    let method = Method::new(IntegratorKind::Leapfrog, Stepping::Adaptive { tolerance: 1e-3, longest: None });
    let (mut integrator, mut found) = (method.start(&problem).unwrap(), bodies.clone());
    for time in (1..100).map(|frame| 0.0617 * f64::from(frame)) {
        integrator.advance(time, u64::MAX).unwrap();
        integrator.state_at(time, &mut found).unwrap();
        let energy = 0.5 * vector::square(found.velocities()[0]) - 1.0 / vector::norm(found.positions()[0]);
        assert!((energy + 0.5).abs() < 2e-5, "{energy} at {time}");
    }
}
