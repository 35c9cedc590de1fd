//! Same input, same bits: whatever the threads, the times asked for, the checkpoints and the interrupts.

mod support;

use pavane_core::gravity::{Kernel, Softening};
use pavane_core::integrate::{Halt, IntegratorKind, Method, Precision};
use pavane_core::machine::SimdLevel;
use pavane_core::{Bodies, Body};
use support::*;

fn methods() -> Vec<Method> {
    let single = Method { precision: Precision::Single, order: 4, ..fixed(IntegratorKind::Leapfrog, 0.007) };
    IntegratorKind::ALL.iter().map(|&kind| fixed(kind, 0.007)).chain([Method::default(), single]).collect()
}

/// One system for each solver of `gauss`, with a time that is worth a few steps.
fn systems() -> Vec<(Trial, f64)> {
    let flat = |body: Body| Body {
        position: [body.position[0], body.position[1], 0.0],
        velocity: [0.0, body.velocity[1], 0.0],
        ..body
    };
    let mut trials: Vec<_> = [2, 3, 7]
        .into_iter()
        .flat_map(|count| {
            let bodies = cloud(count, count / 3, 12);
            [Trial::new(bodies.iter().map(flat).collect()), Trial::new(bodies)]
        })
        .map(|trial| (trial, 0.5))
        .collect();
    trials.push((Trial::new(cloud(170, 20, 11)), 0.02));
    for &kernel in Kernel::ALL {
        let mut trial = Trial::new(cloud(9, 2, 11));
        trial.dynamics.softening = Some(Softening { kernel, length: 0.3 });
        trials.push((trial, 0.5));
    }
    trials
}

#[test]
fn times_asked_for_and_checkpoints_leave_the_bits_alone() {
    for (trial, end) in systems() {
        for trial in methods().into_iter().map(|method| trial.by(method)) {
            let mut integrator = trial.start();
            for part in 1..13 {
                let time = end * f64::from(part) / 13.0;
                if part % 3 == 0 {
                    integrator.advance(time, 1).unwrap();
                } else {
                    trial.carry(&mut *integrator, time).unwrap();
                }
                integrator = trial.method.resume(&trial.problem(false), integrator.checkpoint()).unwrap();
            }
            assert_eq!(trial.carry(&mut *integrator, end).unwrap(), trial.at(end), "{:?}", trial.method);
        }
    }
}

#[test]
fn threads_leave_the_bits_alone() {
    for (method, count, end) in [(Method::default(), 200, 0.02), (fixed(IntegratorKind::Leapfrog, 0.01), 1500, 0.05)] {
        let trial = Trial::new(cloud(count, count / 4, 3)).by(method);
        for count in [2, 7] {
            let shared = Trial { machine: threads(count), ..trial.clone() };
            assert_eq!(shared.at(end), trial.at(end));
            assert_eq!(shared.machine.workers.threads_used(), count);
        }
    }
}

#[test]
fn small_systems_start_no_threads() {
    for method in methods() {
        let trial = Trial { machine: threads(8), ..Trial::new(cloud(60, 0, 3)).by(method) };
        trial.at(0.02);
        assert_eq!(trial.machine.workers.threads_used(), 1);
    }
}

#[test]
fn an_interrupt_within_a_step_leaves_the_bits_alone() {
    for (integrator, count) in [(IntegratorKind::Gauss, 1700), (IntegratorKind::Rk4, 4600)] {
        let trial = Trial::new(cloud(count, 0, 5)).by(fixed(integrator, 1e-5));
        let (mut integrator, interrupt) = (trial.start(), trial.machine.workers.interrupt());
        integrator.advance(2e-5, 1).unwrap();
        interrupt.request();
        assert_eq!(integrator.advance(2e-5, 1), Err(Halt::Cancelled));
        interrupt.clear();
        assert_eq!(trial.carry(&mut *integrator, 2e-5).unwrap(), trial.at(2e-5));
    }
}

#[test]
fn every_simd_level_gives_the_same_answer() {
    assert_eq!(SimdLevel::available().last().map(|level| level.name()), Some("portable"));
    for (trial, end) in systems() {
        for trial in methods().into_iter().map(|method| trial.by(method)) {
            let allowed = if trial.method.precision == Precision::Single { 1e-4 } else { 1e-12 };
            for simd in SimdLevel::available() {
                let mut other = trial.clone();
                other.machine.simd = simd;
                let gap = gap(&other.at(end), &trial.at(end));
                assert!(gap < allowed, "{simd:?}, {:?}, {} bodies: {gap:e}", trial.method, trial.bodies.len());
            }
        }
    }
}

#[test]
fn every_solver_of_gauss_agrees_with_an_explicit_method() {
    for (trial, end) in systems() {
        let explicit = trial.by(Method { order: 8, ..fixed(IntegratorKind::Leapfrog, end / 400.0) });
        let gap = gap(&trial.at(end), &explicit.at(end));
        assert!(gap < 1e-11, "{} bodies, {:?}: {gap:e}", trial.bodies.len(), trial.dynamics.softening);
    }
}

#[test]
fn running_backward_mirrors_running_forward() {
    let trial = Trial::new(cloud(5, 1, 9));
    let reversed: Bodies =
        trial.bodies.iter().map(|body| Body { velocity: body.velocity.map(|v| -v), ..body }).collect();
    for method in methods() {
        let gap = gap(&trial.by(method).at(-0.5), &Trial::new(reversed.clone()).by(method).at(0.5));
        assert!(gap < 1e-15, "{method:?}: {gap:e}");
    }
}
