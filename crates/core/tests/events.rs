//! Events against analytic times and a search by brute force, and swarms against bodies that share a step.

mod support;

use std::f64::consts::PI;

use pavane_core::analysis::Auditor;
use pavane_core::events::{Action, EventKind, Loss, Plane, Report, Rules};
use pavane_core::gravity::{Dynamics, Kernel, Softening};
use pavane_core::integrate::{Doubling, Integrator, IntegratorKind, Method, Problem, Splitting, Stepping};
use pavane_core::{Bodies, Body, BodyId, vector};
use support::*;

fn sized(radius: f64, body: Body) -> Body {
    Body { radius, ..body }
}

fn under(rules: Rules, bodies: impl IntoIterator<Item = Body>) -> Trial {
    Trial { dynamics: Dynamics { rules, ..Dynamics::newtonian(1.0) }, ..Trial::new(bodies.into_iter().collect()) }
}

fn on_contact(action: Action) -> Rules {
    Rules { contact: Some(action), ..Rules::default() }
}

/// Goes to each of `times`, and if it `restarts` takes up its own checkpoint at each.
fn follow(trial: &Trial, times: &[f64], restarts: bool) -> (Bodies, Vec<Report>) {
    let backward = times[0] < 0.0;
    let mut integrator: Box<dyn Integrator> = trial.method.start(&trial.problem(backward)).unwrap();
    let (mut bodies, mut reports) = (trial.bodies.clone(), Vec::new());
    for &time in times {
        while !integrator.advance(time, if restarts { 3 } else { u64::MAX }).unwrap() {}
        integrator.state_at(time, &mut bodies).unwrap();
        reports.extend(integrator.news().reports);
        if restarts {
            let problem = Problem { bodies: &bodies, ..trial.problem(backward) };
            integrator = trial.method.resume(&problem, integrator.checkpoint()).unwrap();
        }
    }
    (bodies, reports)
}

fn times(reports: &[Report]) -> Vec<f64> {
    reports.iter().map(|report| report.event.time).collect()
}

fn doubling(splitting: Splitting, tolerance: f64) -> Method {
    let method = Method::new(IntegratorKind::Rk4, Stepping::Adaptive { tolerance, longest: Some(0.1) });
    Method { doubling: Doubling { splitting, ..Doubling::default() }, ..method }
}

/// A comet at the far end of an orbit with e = 0.99 and a period of 2π.
fn comet(mass: f64) -> Body {
    body(mass, [1.99, 0.0, 0.0], [0.0, (0.01f64 / 1.99).sqrt(), 0.0])
}

#[test]
fn a_graze_is_told_from_a_miss_in_a_pair_and_in_a_swarm() {
    for (count, depth) in [1, 3].into_iter().flat_map(|count| [(count, 1e-8), (count, -1e-8)]) {
        let radius = 0.01 * (1.0 + depth);
        let star = sized(radius, body(1.0, [0.0; 3], [0.0; 3]));
        let trial = under(on_contact(Action::Merge), [star].into_iter().chain(vec![comet(0.0); count]));
        let (left, reports) = follow(&trial, &[4.0], false);
        assert_eq!((left.len(), reports.len()), if depth > 0.0 { (1, count) } else { (1 + count, 0) });
        let anomaly = 2.0 * ((radius - 0.01) / 1.98).sqrt().asin();
        assert!(times(&reports).iter().all(|time| (time - (PI - anomaly + 0.99 * anomaly.sin())).abs() < 1e-9));
    }
}

#[test]
fn approaches_crossings_and_escapes_fall_where_kepler_puts_them() {
    let rules = Rules {
        approach: Some((1.0, Action::Log)),
        escape: Some((1.0, Action::Log)),
        crossing: Some((Plane { normal: [2.0, 0.0, 0.0], offset: 0.5 }, Action::Log)),
        ..Rules::default()
    };
    // With e = 0.5, both the distance of 1 and the plane x = 0.5 lie at the ends of the minor axis.
    let (star, planet) = (body(1.0, [0.0; 3], [0.0; 3]), body(0.0, [1.5, 0.0, 0.0], [0.0, (1.0f64 / 3.0).sqrt(), 0.0]));
    let (inward, outward) = (0.5 * PI + 0.5, 1.5 * PI - 0.5);
    let methods = [
        (Method::default(), 1e-11),
        (fixed(IntegratorKind::Leapfrog, 1e-3), 1e-4),
        (fixed(IntegratorKind::Rk4, 1e-2), 1e-6),
        (doubling(Splitting::Recursive, 1e-13), 1e-9),
        (doubling(Splitting::Uniform, 1e-13), 1e-9),
    ];
    for ((method, error), (count, direction)) in methods.into_iter().flat_map(|it| [(it, (1, 1.0)), (it, (2, -1.0))]) {
        let trial = under(rules, [star.clone()].into_iter().chain(vec![planet.clone(); count])).by(method);
        let (_, reports) = follow(&trial, &[6.0 * direction], false);
        let expected = [
            (EventKind::Approach, &[PI][..]),
            (EventKind::Escape, &[outward]),
            (EventKind::Crossing, &[inward, outward]),
        ];
        for (kind, expected) in expected {
            let found = reports.iter().filter(|it| it.event.kind == kind && it.event.body == BodyId(1));
            let found: Vec<f64> = found.map(|report| report.event.time * direction).collect();
            let is_right = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < error);
            assert!(found.len() == expected.len() && is_right, "{kind:?} by {method:?}: {found:?}");
        }
        assert!(times(&reports).is_sorted_by(|a, b| (b - a) * direction > -1e-12));
    }
}

#[test]
fn a_circle_has_no_closest_approach() {
    let rules = Rules { approach: Some((2.0, Action::Log)), ..Rules::default() };
    assert_eq!(times(&follow(&under(rules, binary(0.0, 0.0, [20.0, 0.0, 0.0]).iter()), &[100.0], false).1), [0.0; 0]);
}

#[test]
fn the_contacts_in_a_random_cloud_are_those_that_brute_force_finds() {
    let mut random = Random(7);
    let drifter = |index: usize| {
        let radius = 0.05 * (0.2 + random.next()).powi(3);
        sized(radius, body(if index.is_multiple_of(5) { 0.0 } else { 1e-30 }, random.vector(), random.vector()))
    };
    let bodies: Vec<Body> = (0..500).map(drifter).collect();
    let mut expected = Vec::new();
    for (first, second) in (0..bodies.len()).flat_map(|first| (0..first).map(move |second| (first, second))) {
        let (this, that) = (&bodies[first], &bodies[second]);
        let (apart, passing) = (vector::sub(this.position, that.position), vector::sub(this.velocity, that.velocity));
        let (a, b) = (vector::square(passing), vector::dot(apart, passing));
        let time = (-b - (b * b - a * (vector::square(apart) - (this.radius + that.radius).powi(2))).sqrt()) / a;
        expected.extend((this.mass + that.mass > 0.0 && (0.0..0.3).contains(&time)).then_some(time));
    }
    expected.sort_by(f64::total_cmp);
    assert!(expected.len() > 30);
    for method in [fixed(IntegratorKind::Leapfrog, 0.07), fixed(IntegratorKind::Gauss, 0.11)] {
        let found = times(&follow(&under(on_contact(Action::Log), bodies.clone()).by(method), &[0.3], false).1);
        assert_eq!(found.len(), expected.len());
        assert!(found.iter().zip(&expected).all(|(found, expected)| (found - expected).abs() < 1e-10));
    }
}

#[test]
fn groups_merge_at_once_in_any_order_and_again_if_the_new_body_overlaps() {
    let row = [(3.0, -1.15, 0.0, 1.0), (0.01, 0.0, 0.0, 0.2), (2.0, 1.15, 0.0, 1.0), (0.5, -0.2, 1.3, 0.1)];
    let ball = |(mass, x, y, radius): (f64, f64, f64, f64)| sized(radius, body(mass, [x, y, 0.0], [0.0, x, mass]));
    for method in [Method::default(), fixed(IntegratorKind::Leapfrog, 1e-3)] {
        for turn in 0..4 {
            let trial = under(on_contact(Action::Merge), (0..4).map(|place| ball(row[(3 * place + turn) % 4])));
            let (left, reports) = follow(&trial.by(method), &[1e-3], false);
            assert_eq!((left.len(), times(&reports)), (1, vec![0.0; 3]));
            assert_eq!(trial.bodies.masses()[left.ids()[0].0 as usize], 3.0);
            assert!((left.masses()[0] - 5.51).abs() < 1e-14 && (left.radii()[0].powi(3) - 2.009).abs() < 1e-14);
            let momenta = [&left, &trial.bodies].map(|bodies| bodies.kinetic_energy_and_momenta().1);
            assert!(vector::distance(momenta[0], momenta[1]) < 1e-14);
        }
    }
}

#[test]
fn losses_are_booked_and_no_output_time_restart_or_thread_changes_a_bit() {
    let bodies = cloud(70, 30, 3);
    let methods = [
        (Method::default(), 1e-11),
        (fixed(IntegratorKind::Leapfrog, 5e-4), 2e-3),
        (Method::new(IntegratorKind::Leapfrog, Stepping::Adaptive { tolerance: 1e-7, longest: None }), 2e-3),
        (doubling(Splitting::Recursive, 1e-9), 1e-3),
    ];
    for ((method, allowed), action) in methods.into_iter().flat_map(|it| [(it, Action::Merge), (it, Action::Bounce)]) {
        let rules = Rules { restitution: Some(0.5), escape: Some((1.6, Action::Remove)), ..on_contact(action) };
        let mut trial = under(rules, bodies.iter().map(|body| sized(0.07, body))).by(method);
        trial.dynamics.softening =
            method.has_block_steps().then_some(Softening { kernel: Kernel::Spline, length: 0.02 });
        let (last, reports) = follow(&trial, &[1.5], false);
        assert!(reports.len() > 15 && reports.iter().any(|report| report.event.kind == EventKind::Escape));

        let measure = |bodies: &Bodies| Auditor::new(bodies, &trial.dynamics, &trial.machine).measure(bodies).unwrap();
        let loss = reports.iter().fold(Loss::default(), |sum, report| sum.plus(1.0, report.loss));
        let drift = measure(&last).with(&loss).drift_from(&measure(&trial.bodies));
        assert!(
            drift.energy.max(drift.angular_momentum) < allowed && loss.energy.abs() > 1e-3,
            "{method:?}, {action:?}: {drift:?}"
        );

        let frames = Vec::from_iter((1..=37).map(|frame| 1.5 * (f64::from(frame) / 37.0)));
        assert!(
            follow(&Trial { machine: threads(3), ..trial }, &frames, true) == (last, reports),
            "{method:?}, {action:?}"
        );
    }
}

#[test]
fn a_ball_that_loses_half_its_speed_at_each_bounce_comes_to_rest_and_the_run_goes_on() {
    let ground = Body { pinned: true, ..sized(1.0, body(1.0, [0.0; 3], [0.0; 3])) };
    let methods = [Method::default(), fixed(IntegratorKind::Leapfrog, 0.01)];
    for (method, masses) in methods.into_iter().flat_map(|it| [(it, &[1e-3][..]), (it, &[0.0, 0.0])]) {
        let balls = masses.iter().map(|&mass| body(mass, [1.5, 0.0, 0.0], [0.0; 3]));
        let rules = Rules { restitution: Some(0.5), ..on_contact(Action::Bounce) };
        let (last, reports) =
            follow(&under(rules, [ground.clone()].into_iter().chain(balls)).by(method), &[20.0], false);
        let loud: Vec<_> = reports.iter().filter(|it| !it.is_resting && it.event.body == BodyId(1)).collect();
        assert!((5..9).contains(&loud.len()) && (loud[1].event.speed / loud[0].event.speed - 0.5).abs() < 0.01);
        assert!((0.9999..1.001).contains(&last.positions()[1][0]), "{method:?}: {:?}", last.positions());
    }
}

#[test]
fn a_swarm_matches_light_bodies_and_leaves_the_massive_ones_and_its_own_members_alone() {
    let (massive, mut random) = (binary(0.3, 1.0, [10.0, 20.0, 30.0]), Random(5));
    let swarm: Vec<Body> = (0..9).map(|_| body(0.0, vector::scale(random.vector(), 2.0), random.vector())).collect();
    let with = |others: &[Body]| Trial::new(massive.iter().chain(others.iter().cloned()).collect()).at(5.0);
    let all = with(&swarm);
    assert_eq!(all.positions()[..2], *with(&[]).positions());
    assert_eq!(all.positions()[6], with(&swarm[4..5]).positions()[2]);
    for (index, tracer) in swarm.iter().enumerate() {
        let light = with(&[Body { mass: 1e-40, ..tracer.clone() }]);
        assert!(vector::distance(light.positions()[2], all.positions()[2 + index]) < 2e-12, "{index}");
    }
}

#[test]
fn a_close_pass_by_a_moving_planet_keeps_jacobis_constant() {
    let (share, distance) = (1e-3, 1e-7);
    let pair = [
        body(1.0 - share, [-share, 0.0, 0.0], [0.0, -share, 0.0]),
        body(share, [1.0 - share, 0.0, 0.0], [0.0, 1.0 - share, 0.0]),
    ];
    let fall = (2.0 * share * distance).sqrt() / 0.01;
    let trial = Trial::new(
        pair.into_iter().chain([body(0.0, [1.01 - share, 0.0, 0.0], [-1.0, 1.0 - share + fall, 0.0])]).collect(),
    );
    let jacobi = |bodies: &Bodies| {
        let (position, velocity) = (bodies.positions()[2], bodies.velocities()[2]);
        let depth: f64 =
            (0..2).map(|it| bodies.masses()[it] / vector::distance(bodies.positions()[it], position)).sum();
        0.5 * vector::square(velocity) - depth - vector::cross(position, velocity)[2]
    };
    assert!((jacobi(&trial.at(0.1)) - jacobi(&trial.bodies)).abs() < 2e-11);
}

#[test]
fn a_member_of_a_swarm_that_falls_onto_a_point_is_lost_alone() {
    let bodies = [
        body(1.0, [0.0; 3], [0.0; 3]),
        body(0.0, [1.0, 0.0, 0.0], [0.0; 3]),
        body(0.0, [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]),
    ];
    let (left, reports) = follow(&under(Rules::default(), bodies), &[PI], false);
    assert!(reports[0].event.kind == EventKind::Singularity && (times(&reports)[0] - PI / 8f64.sqrt()).abs() < 1e-9);
    assert!(left.len() == 2 && vector::distance(left.positions()[1], [-1.0, 0.0, 0.0]) < 1e-14);
}

#[test]
fn step_doubling_follows_its_tolerance_and_records_its_substeps() {
    let trial = Trial::new(binary(0.9, PI, [0.0; 3]));
    for splitting in [Splitting::Recursive, Splitting::Uniform] {
        let errors =
            [1e-8, 1e-12].map(|tolerance| gap(&trial.by(doubling(splitting, tolerance)).at(2.0 * PI), &trial.bodies));
        assert!(errors[1] < 1e-8 && errors[0] > 1000.0 * errors[1], "{splitting:?}: {errors:?}");

        let mut integrator = trial.by(doubling(splitting, 1e-12)).start();
        integrator.advance(6.0, u64::MAX).unwrap();
        let (ends, counts): (Vec<f64>, Vec<u64>) = integrator.news().substeps.into_iter().unzip();
        assert!(ends.len() == 60 && (ends[31] - 3.2).abs() < 1e-14 && counts.iter().max() == Some(&counts[31]));
        assert!(splitting == Splitting::Uniform || counts.iter().all(|count| count % 2 == 1));
    }
}
