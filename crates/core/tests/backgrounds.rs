//! Orbits in fixed potentials, under every integrator.

mod support;

use std::f64::consts::TAU;

use pavane_core::forces::Background;
use pavane_core::integrate::{Halt, IntegratorKind, Method, Precision};
use pavane_core::models::{KINDS, Kind, Model};
use pavane_core::{Bodies, Body, Vector, vector};
use support::*;

fn within(bodies: impl IntoIterator<Item = Body>, name: &str, values: &[f64], centre: Vector) -> Trial {
    let mut trial = Trial::new(bodies.into_iter().collect());
    let model = Model::new(Kind::named(name).unwrap(), values).unwrap();
    trial.dynamics.backgrounds = vec![Background { model, centre }].try_into().unwrap();
    trial
}

#[test]
fn a_lone_body_keeps_keplers_time_about_a_point() {
    let centre = [3.0, -1.0, 2.0];
    for eccentricity in [0.0_f64, 0.9, 0.9999] {
        let speed = ((1.0 - eccentricity) / (1.0 + eccentricity)).sqrt();
        let start = body(0.0, vector::add(centre, [1.0 + eccentricity, 0.0, 0.0]), [0.0, 0.6 * speed, 0.8 * speed]);
        let trial = within([start], "point", &[1.0], centre);
        for time in [20.0 * TAU, -TAU] {
            assert!(gap(&trial.at(time), &trial.bodies) < 1e-10, "{eccentricity}");
        }
    }
}

#[test]
fn every_integrator_follows_a_circle_at_its_order() {
    // At R = 4 in a logarithmic potential with v = 5 and a = 3, the speed is 4 whatever G is.
    let mut trial = within([body(0.0, [4.0, 0.0, 0.0], [0.0, 4.0, 0.0])], "logarithmic", &[5.0, 3.0, 0.8], [0.0; 3]);
    trial.dynamics.gravitational_constant = 7.0;
    let (step, exact) = (1.0 / 256.0, [4.0 * 2f64.cos(), 4.0 * 2f64.sin(), 0.0]);
    for &kind in IntegratorKind::ALL {
        let (method, order) = (fixed(kind, step), kind.profile().orders[0] as i32);
        let miss = |method| vector::distance(trial.by(method).at(2.0).positions()[0], exact);
        assert!(miss(method) < 10.0 * step.powi(order) + 1e-13, "{kind:?}: {:e}", miss(method));
        if kind.profile().single_precision {
            assert!(miss(Method { precision: Precision::Single, ..method }) < miss(method) + 1e-4, "{kind:?}");
        }
    }
}

#[test]
fn a_triple_keeps_its_energy_in_every_background() {
    let values = [1.9, 0.8, 1.3, 0.5, 0.7, 0.3, 0.2, 3.0, 2.0];
    let bodies = [
        body(0.02, [1.0, 0.0, 0.2], [0.0, 0.9, 0.3]),
        body(0.01, [-2.5, 0.5, 0.0], [0.1, -0.7, 0.2]),
        Body { pinned: true, ..body(0.01, [0.0, 0.0, 5.0], [0.0; 3]) },
    ];
    for kind in KINDS.iter().filter(|kind| kind.has_potential()) {
        let trial = within(bodies.clone(), kind.name, &values[..kind.parameters.len()], [0.1, 0.0, 0.0]);
        let later = trial.at(100.0);
        assert!(trial.energy_error(&later).abs() < 1e-13, "{}: {:e}", kind.name, trial.energy_error(&later));
        assert_eq!(later.get(2), bodies[2]);
        for &integrator in IntegratorKind::ALL {
            let (step, order) = (1e-3, integrator.profile().orders[0] as i32);
            let error = trial.energy_error(&trial.by(fixed(integrator, step)).at(5.0)).abs();
            assert!(error < 100.0 * step.powi(order) + 1e-12, "{} {integrator:?}: {error:e}", kind.name);
        }
    }
}

#[test]
fn a_fall_passes_through_a_cusp_or_a_thin_disk_but_not_a_point() {
    let dropped = [body(1.0, [0.0, 0.0, 2.0], [0.0; 3])];
    let fields: [(_, &[f64]); 3] =
        [("hernquist", &[1.0, 1.0, 1.0]), ("nfw", &[3.0, 1.0, 10.0, 0.5]), ("miyamoto_nagai", &[1.0, 1.0, 1e-5])];
    for (name, values) in fields {
        let trial = within(dropped.clone(), name, values, [0.0; 3]);
        assert!((1..20).any(|time| trial.at(time.into()).positions()[0][2] < -1.5), "{name}");
        assert!(trial.energy_error(&trial.at(200.0)).abs() < 1e-13, "{name}");
    }
    let trial = within(dropped, "point", &[1.0], [0.0; 3]);
    assert_eq!(trial.carry(&mut *trial.start(), 12.0).err(), Some(Halt::Collapsed));
}

#[test]
fn the_bits_depend_on_neither_the_threads_nor_a_checkpoint() {
    let bodies: Bodies = cloud(2500, 2500, 3);
    for method in [Method::default(), fixed(IntegratorKind::Leapfrog, 0.01)] {
        let trial = within(bodies.iter(), "plummer", &[1.0, 0.5, 1.0], [0.0; 3]).by(method);
        let (shared, mut first) = (Trial { machine: threads(3), ..trial.clone() }, trial.start());
        trial.carry(&mut *first, 0.2).unwrap();
        let mut resumed = method.resume(&shared.problem(false), first.checkpoint()).unwrap();
        assert_eq!(shared.carry(&mut *resumed, 0.5).unwrap(), trial.at(0.5));
    }
}
