//! The integrators against theory.

mod support;

use std::f64::consts::{PI, TAU};

use pavane_core::gravity::{Kernel, Softening};
use pavane_core::integrate::{Halt, IntegratorKind, Method, Precision, Stepping};
use pavane_core::machine::SimdLevel;
use pavane_core::{Bodies, Body, vector};
use support::*;

const TILTED: [f64; 3] = [30.0, 40.0, 50.0];

/// The exponent with which the error on a Kepler orbit falls when `steps` steps become half as many again.
fn measured_order(integrator: IntegratorKind, order: u32, steps: f64, span: f64) -> f64 {
    let (trial, exact) = (Trial::new(binary(0.3, 1.0, TILTED)), binary(0.3, 1.0 + span, TILTED));
    let error = |steps: f64| gap(&trial.by(Method { order, ..fixed(integrator, span / steps) }).at(span), &exact);
    (error(steps) / error(1.5 * steps)).ln() / 1.5f64.ln()
}

#[test]
fn each_explicit_integrator_has_its_order() {
    for &integrator in IntegratorKind::ALL.iter().filter(|&&kind| kind != IntegratorKind::Gauss) {
        for &order in integrator.profile().orders {
            let steps = [4000.0, 400.0, 400.0, 60.0, 30.0][order as usize / 2];
            let measured = measured_order(integrator, order, steps, 6.0);
            assert!((measured - f64::from(order)).abs() < 0.25, "{integrator:?} {order}: {measured}");
        }
    }
}

#[test]
fn gauss_has_order_sixteen() {
    // Only long steps err more than rounding does, and only a circle is regular enough to show the order at them.
    let (trial, span) = (Trial::new(binary(0.0, 0.0, TILTED)), 96.0);
    let error = |step: f64| gap(&trial.by(fixed(IntegratorKind::Gauss, step)).at(span), &binary(0.0, span, TILTED));
    let measured = (error(4.0) / error(3.0)).ln() / (4f64 / 3.0).ln();
    assert!((measured - 16.0).abs() < 1.0, "{measured}");
}

#[test]
fn a_looser_tolerance_costs_less_and_errs_more() {
    let (trial, exact) = (Trial::new(binary(0.9, PI, TILTED)), binary(0.9, PI, TILTED));
    let outcomes = [1e-16, 1e-11, 1e-6].map(|tolerance| {
        let trial = trial.by(Method::new(IntegratorKind::Gauss, Stepping::Adaptive { tolerance, longest: None }));
        let mut integrator = trial.start();
        let error = gap(&trial.carry(&mut *integrator, 10.0 * TAU).unwrap(), &exact);
        assert!(error < (tolerance * integrator.work().steps as f64).max(1e-12), "{tolerance}: {error}");
        (integrator.work().steps, error)
    });
    assert!(outcomes.is_sorted_by(|tight, loose| tight.0 > loose.0 && tight.1 < loose.1), "{outcomes:?}");
}

/// The mean and the root mean square of the energy error after each number of `orbits`, over `members` comets with
/// e = 0.99. Far `companions` of no weight change which solver runs, and nothing else.
fn comet_ensemble(members: usize, companions: usize, orbits: [f64; 2], simd: SimdLevel) -> [(f64, f64); 2] {
    let (mut random, mut sums) = (Random(7), [(0.0, 0.0); 2]);
    for _ in 0..members {
        let mut bodies = binary(0.99, PI + 0.1 * random.next(), vector::scale(random.vector(), 180.0));
        bodies.extend((1..=companions).map(|n| body(0.0, [1e4 * n as f64, 0.0, 0.0], [0.0; 3])));
        let mut trial = Trial::new(bodies);
        trial.machine.simd = simd;
        let mut integrator = trial.start();
        for (sum, orbits) in sums.iter_mut().zip(orbits) {
            let error = trial.energy_error(&trial.carry(&mut *integrator, orbits * TAU).unwrap());
            *sum = (sum.0 + error, sum.1 + error * error);
        }
    }
    sums.map(|(sum, squares)| (sum / members as f64, (squares / members as f64).sqrt()))
}

/// Brouwer's (1937) law: unbiased rounding makes the energy a random walk.
#[test]
fn the_energy_error_grows_as_the_square_root_of_time_with_no_bias() {
    for companions in [0, 2] {
        let [(_, early), (mean, late)] = comet_ensemble(64, companions, [10.0, 1000.0], SimdLevel::default());
        let exponent = (late / early).log10() / 2.0;
        assert!((0.4..0.6).contains(&exponent), "the error grows as time to the {exponent}");
        assert!(mean.abs() < 3.0 * late / 64f64.sqrt(), "a mean of {mean:e} in a spread of {late:e}");
        assert!(late < 5e-13, "{late:e}");
    }
}

#[test]
fn every_simd_level_keeps_the_energy_of_comets() {
    for simd in SimdLevel::available() {
        let [_, (mean, spread)] = comet_ensemble(16, 0, [1.0, 100.0], simd);
        // Over 400 comets the spread is 9.4e-14, and that of 16 scatters about it by 18%.
        assert!(spread < 1.5e-13 && mean.abs() < 3.0 * spread / 4.0, "{simd:?}: {mean:e} ± {spread:e}");
    }
}

/// The orbits until the sides of Lagrange's triangle differ by 10%. The first star is `fast` times as quick as it
/// should be.
fn triangle_lifetime(method: Method, turn: f64, fast: f64) -> f64 {
    let star = |n: u8| {
        let ((sin, cos), speed) = ((turn + f64::from(n) * TAU / 3.0).sin_cos(), if n == 0 { fast } else { 1.0 });
        body(1.0, [cos / 3f64.sqrt(), sin / 3f64.sqrt(), 0.0], [-speed * sin, speed * cos, 0.0])
    };
    let (trial, period) = (Trial::new((0..3).map(star).collect()).by(method), TAU / 3f64.sqrt());
    let mut integrator = trial.start();
    let mut is_broken = |orbits: &f64| {
        let bodies = trial.carry(&mut *integrator, orbits * period).unwrap();
        let mut sides = [0, 1, 2].map(|n| vector::distance(bodies.positions()[n], bodies.positions()[(n + 1) % 3]));
        sides.sort_by(f64::total_cmp);
        sides[2] > 1.1 * sides[0]
    };
    (1..2000).map(|n| f64::from(n) / 100.0).find(&mut is_broken).unwrap()
}

#[test]
fn the_triangle_lasts_as_long_as_its_digits() {
    let mean_lifetime = |precision| {
        let method = Method { precision, ..fixed(IntegratorKind::Euler, 1e-3) };
        (1..=8).map(|turn| triangle_lifetime(method, f64::from(turn), 1.0)).sum::<f64>() / 8.0
    };
    let (single, double) = (mean_lifetime(Precision::Single), mean_lifetime(Precision::Double));
    assert!((single - 2.4).abs() < 0.4 && (double - 7.0).abs() < 0.4, "{single} and {double} orbits");
}

#[test]
fn errors_in_the_triangle_grow_85_fold_in_an_orbit() {
    let [large, small] = [1e-3, 1e-9].map(|excess| triangle_lifetime(Method::default(), 0.0, 1.0 + excess));
    let growth = 1e6f64.powf(1.0 / (small - large));
    assert!((1.0..2.0).contains(&large) && (growth / 85.0 - 1.0).abs() < 0.05, "{large} orbits; growth {growth}");
}

#[test]
fn a_body_with_no_net_force_does_not_stall_the_steps() {
    let speed = 1.25f64.sqrt();
    let ends = [-1.0, 1.0]
        .map(|side| body(1.0, [0.6 * side, 0.8 * side, 0.0], [-0.8 * speed * side, 0.6 * speed * side, 0.0]));
    let trial = Trial::new(ends.into_iter().chain([body(1.0, [0.0; 3], [0.0; 3])]).collect());
    let mut integrator = trial.start();
    let later = trial.carry(&mut *integrator, TAU / speed).unwrap();
    assert!(gap(&later, &trial.bodies) < 1e-9 && integrator.work().steps < 30, "{:?}", integrator.work());
}

#[test]
fn a_fly_by_too_weak_to_be_felt_from_afar_is_not_stepped_over() {
    // A probe circles a star, and meets a pebble that goes round the other way, missing it by `miss`.
    let (mass, miss) = (1e-14, 1e-6f64);
    let probe = body(0.0, [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]);
    let pebble = body(mass, [-1.0, 0.0, 0.0], [0.0, (1.0 - miss * miss).sqrt(), miss]);
    let later = Trial::new([body(1.0, [0.0; 3], [0.0; 3]), pebble, probe].into_iter().collect()).at(PI);
    // The impulse 2 G m / (b v) tilts the probe's orbit, and a quarter turn later that shows as its height.
    let height = later.positions()[2][2];
    assert!((height / (2.0 * mass / (miss * 2.0)) - 1.0).abs() < 0.01, "{height:e}");
}

#[test]
fn a_light_binary_beside_a_star_is_not_stepped_over() {
    // Its own pull is 1e-5 of the star's, and it turns a hundred times as fast as it circles the star.
    let (apart, rate) = (2f64.powi(-30), 100.0);
    let member = |side: f64| {
        body(
            0.5 * rate * rate * apart.powi(3),
            [1.0 + 0.5 * side * apart, 0.0, 0.0],
            [0.0, 1.0, 0.5 * side * apart * rate],
        )
    };
    let trial = Trial::new([body(1.0, [0.0; 3], [0.0; 3]), member(1.0), member(-1.0)].into_iter().collect());
    let limited = Method::new(IntegratorKind::Gauss, Stepping::Adaptive { tolerance: 1e-16, longest: Some(1e-3) });
    assert!(gap(&trial.at(6.0), &trial.by(limited).at(6.0)) < 1e-4 * apart);
}

#[test]
fn a_quick_frame_changes_neither_the_motion_nor_the_steps() {
    let mut softened =
        Trial::new([body(1.0, [0.0; 3], [0.0; 3]), body(0.0, [0.0, 1e-12, 0.0], [0.0; 3])].into_iter().collect());
    softened.dynamics.softening = Some(Softening { kernel: Kernel::Spline, length: 0.1 });
    let at_rest = |count| Trial::new(cloud(count, 0, 4).iter().map(|b| body(b.mass, b.position, [0.0; 3])).collect());
    for still in [softened, at_rest(3), at_rest(5)] {
        let boosted = still.bodies.iter().map(|b| body(b.mass, b.position, [1e9, 0.0, 0.0])).collect();
        let [(slow, slow_steps), (fast, fast_steps)] =
            [still.clone(), Trial { bodies: boosted, ..still }].map(|trial| {
                let mut integrator = trial.start();
                (trial.carry(&mut *integrator, 1.0).unwrap().positions()[1][1], integrator.work().steps)
            });
        assert!(
            (fast / slow - 1.0).abs() < 1e-12 && fast_steps < slow_steps * 11 / 10 + 2,
            "{fast} after {fast_steps} steps"
        );
    }
}

#[test]
fn a_pinned_body_holds_an_orbit_and_never_moves() {
    let pin = Body { pinned: true, ..body(1.0, [3.0, 4.0, 0.0], [0.0; 3]) };
    let trial = Trial::new([pin, body(5.0, [4.0, 4.0, 0.0], [0.0, 1.0, 0.0])].into_iter().collect());
    for (method, allowed) in [(Method::default(), 1e-14), (fixed(IntegratorKind::Rk4, 0.01), 1e-8)] {
        let later = trial.by(method).at(PI);
        assert_eq!((later.positions()[0], later.velocities()[0]), ([3.0, 4.0, 0.0], [0.0; 3]));
        assert!(vector::distance(later.positions()[1], [2.0, 4.0, 0.0]) < allowed);
    }
}

fn head_on() -> Bodies {
    [-0.5, 0.5].into_iter().map(|x| body(1.0, [x, 0.0, 0.0], [0.0; 3])).collect()
}

#[test]
fn a_head_on_fall_collapses_at_the_free_fall_time() {
    let trial = Trial::new(
        head_on().iter().map(|body| Body { position: vector::add(body.position, [1.0; 3]), ..body }).collect(),
    );
    let (mut integrator, mut last_good) = (trial.start(), trial.bodies.clone());
    for _again in 0..2 {
        assert_eq!(integrator.advance(1.0, 10_000), Err(Halt::Collapsed));
        integrator.state(&mut last_good);
        assert!((integrator.time() - PI / 4.0).abs() < 1e-8 && trial.energy_error(&last_good).abs() < 1e-4);
    }
}

#[test]
fn softened_bodies_pass_through_one_another_and_keep_their_energy() {
    for (kernel, allowed) in [(Kernel::Plummer, 1e-13), (Kernel::Spline, 1e-12)] {
        let mut trial = Trial::new(head_on());
        trial.dynamics.softening = Some(Softening { kernel, length: 0.05 });
        assert!(trial.at(1.2).positions()[0][0] > 0.1);
        let error = trial.energy_error(&trial.at(20.0));
        assert!(error.abs() < allowed, "{kernel:?}: {error:e}");
    }
}

#[test]
fn single_precision_copes_with_a_stray() {
    let near = Trial::new(binary(0.3, 0.0, TILTED))
        .by(Method { precision: Precision::Single, ..fixed(IntegratorKind::Rk4, 0.01) });
    let mut with_stray = near.clone();
    with_stray.bodies.push(body(0.0, [1e14, 0.0, 0.0], [0.0; 3]));
    assert_eq!(&with_stray.at(3.0).positions()[..2], near.at(3.0).positions());
}

#[test]
fn gauss_copes_with_accelerations_whose_squares_overflow() {
    let (length, time) = (2f64.powi(-200), 2f64.powi(-400));
    let plain = Trial::new(binary(0.3, 0.0, TILTED));
    let shrunk = Trial::new(rescaled(&plain.bodies, length, time)).at(3.0 * time);
    assert!(gap(&rescaled(&shrunk, 1.0 / length, 1.0 / time), &plain.at(3.0)) < 1e-14);
}

/// The same motion with every length and every time multiplied.
fn rescaled(bodies: &Bodies, length: f64, time: f64) -> Bodies {
    let speed = length / time;
    let rescale = |b: Body| {
        body(b.mass * length * speed * speed, vector::scale(b.position, length), vector::scale(b.velocity, speed))
    };
    bodies.iter().map(rescale).collect()
}

#[test]
fn single_precision_copes_with_si_units() {
    let (length, time) = (2f64.powi(70), 2f64.powi(50));
    let plain = Trial::new(binary(0.3, 0.0, TILTED));
    let single = |step| Method { precision: Precision::Single, ..fixed(IntegratorKind::Leapfrog, step) };
    let large = Trial::new(rescaled(&plain.bodies, length, time)).by(single(0.01 * time)).at(3.0 * time);
    assert_eq!(vector::scale(large.positions()[1], 1.0 / length), plain.by(single(0.01)).at(3.0).positions()[1]);
}
