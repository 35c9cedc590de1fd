//! Direct sums against formulas written out apart from them.

mod support;

use std::f64::consts::PI;

use pavane_core::gravity::{Direct, Gravity, Kernel, Softening, Sources, Targets};
use pavane_core::machine::{Machine, SimdLevel};
use pavane_core::{Vector, vector};
use support::*;

const LENGTH: f64 = 0.2;

fn softenings() -> [Option<Softening>; 3] {
    [None, Some(Kernel::Spline), Some(Kernel::Plummer)]
        .map(|kernel| kernel.map(|kernel| Softening { kernel, length: LENGTH }))
}

/// ∫ f from `from` to `to`, by Boole's rule, which is exact for the polynomials here.
fn integral(f: impl Fn(f64) -> f64, from: f64, to: f64) -> f64 {
    let at = |n: u8| f(from + (to - from) * f64::from(n) / 4.0);
    (to - from).max(0.0) / 90.0 * (7.0 * (at(0) + at(4)) + 32.0 * (at(1) + at(3)) + 12.0 * at(2))
}

/// The pull over the distance, and the potential, at a `distance` from unit mass. For the spline they come by Newton's
/// shell theorem from its density.
fn law(softening: Option<Softening>, distance: f64) -> (f64, f64) {
    let Some(Softening { kernel: Kernel::Spline, length }) = softening else {
        let softened = distance.hypot(softening.map_or(0.0, |softening| softening.length));
        return (softened.powi(-3), -1.0 / softened);
    };
    let (radius, u) = (2.8 * length, distance / (2.8 * length));
    let shells = |power: i32, from: f64, to: f64| {
        let inner = integral(|u| (1.0 - 6.0 * u * u + 6.0 * u.powi(3)) * u.powi(power), from.min(0.5), to.min(0.5));
        4.0 * PI
            * (8.0 / PI)
            * (inner + integral(|u| 2.0 * (1.0 - u).powi(3) * u.powi(power), from.max(0.5), to.min(1.0)))
    };
    let enclosed = shells(2, 0.0, u);
    (enclosed / distance.powi(3), -enclosed / distance - shells(1, u, 1.0) / radius)
}

#[test]
fn sums_match_the_formulas_at_every_simd_level_and_size() {
    for (softening, count) in
        softenings().into_iter().flat_map(|softening| [1, 2, 6, 7, 8, 9, 65, 333].map(|n| (softening, n)))
    {
        let (bodies, points) = (cloud(count, 0, 1), cloud(count + 2, 0, 2));
        let sources = Sources { positions: bodies.positions(), strengths: bodies.masses() };
        let expect = |&target: &Vector| {
            let others = bodies.iter().filter(|source| source.position != target);
            others.fold(([0.0; 3], 0.0), |(acceleration, potential), source| {
                let apart = vector::sub(source.position, target);
                let (pull, depth) = law(softening, vector::norm(apart));
                (vector::add(acceleration, vector::scale(apart, source.mass * pull)), potential + source.mass * depth)
            })
        };
        for (targets, at) in
            [(Targets::Sources, bodies.positions()), (Targets::Points(points.positions()), points.positions())]
        {
            let expected: Vec<_> = at.iter().map(expect).collect();
            for simd in SimdLevel::available() {
                let mut direct = Direct::new(softening, Machine { simd, ..threads(3) });
                let (mut accelerations, mut potentials) = (vec![[f64::NAN; 3]; at.len()], vec![f64::NAN; at.len()]);
                direct.accelerations(sources, targets, &mut accelerations).unwrap();
                direct.potentials(sources, targets, &mut potentials).unwrap();
                for ((&found, depth), &(acceleration, potential)) in accelerations.iter().zip(potentials).zip(&expected)
                {
                    let context = format!("{softening:?}, {count} bodies, {simd:?}");
                    assert!(vector::distance(found, acceleration) <= 1e-13 * vector::norm(acceleration), "{context}");
                    assert!((depth - potential).abs() <= 1e-13 * potential.abs(), "{context}");
                }
            }
        }
    }
}

#[test]
fn softened_bodies_on_one_spot_feel_no_force_and_a_finite_potential() {
    for softening in softenings().into_iter().skip(1) {
        let sources = Sources { positions: &[[0.3, 0.1, 0.0]; 11], strengths: &[1.0; 11] };
        let (mut direct, mut accelerations, mut potentials) =
            (Direct::new(softening, threads(1)), [[1.0; 3]; 11], [0.0f64; 11]);
        direct.accelerations(sources, Targets::Sources, &mut accelerations).unwrap();
        direct.potentials(sources, Targets::Sources, &mut potentials).unwrap();
        assert_eq!(accelerations, [[0.0; 3]; 11]);
        assert!(potentials.iter().all(|potential| (potential + 10.0 / LENGTH).abs() < 1e-13));
    }
}
