//! The analysis of many bodies, against distributions that are known in closed form.

use std::f64::consts::TAU;

use pavane_core::analysis::{Centre, Crowd};
use pavane_core::vector::{self, Vector};
use pavane_core::{Bodies, Body};

const COUNT: usize = 20_000;

/// Bodies of total mass 1. Each gets the share of the mass that lies within it, and two more numbers from 0 to 1.
fn spread(state: impl Fn(f64, f64, f64) -> [Vector; 2]) -> impl Iterator<Item = Body> {
    (0..COUNT).map(move |index| {
        let [a, b] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2].map(|step| (step * index as f64).fract());
        let [position, velocity] = state((index as f64 + 0.5) / COUNT as f64, a, b);
        Body { mass: 1.0 / COUNT as f64, position, velocity, ..Body::default() }
    })
}

fn on_a_sphere(radius: f64, a: f64, b: f64) -> Vector {
    let (height, (sine, cosine)) = (2.0 * a - 1.0, (TAU * b).sin_cos());
    let across = (1.0 - height * height).sqrt();
    vector::scale([across * cosine, across * sine, height], radius)
}

fn plummer_radius(share: f64) -> f64 {
    (share.powf(-2.0 / 3.0) - 1.0).powf(-0.5)
}

fn plummer(centre: Vector, velocity: Vector) -> impl Iterator<Item = Body> {
    spread(move |share, a, b| [vector::add(centre, on_a_sphere(plummer_radius(share), a, b)), velocity])
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found / expected - 1.0).abs() < tolerance, "{found} is not {expected}");
}

#[test]
fn a_plummer_sphere_has_its_radii_and_its_circular_speed_despite_a_stray() {
    let stray = Body { mass: 1e-4, position: [1e15, 0.0, 0.0], velocity: [1e9; 3], ..Body::default() };
    let bodies: Bodies = plummer([1e6, -5.0, 2.0], [3.0, 0.0, 0.0]).chain([stray]).collect();
    let crowd = Crowd::new(&bodies, 0..bodies.len());
    let centre = crowd.centre();
    assert!(vector::distance(centre.position, [1e6, -5.0, 2.0]) < 0.02, "{centre:?}");
    assert_near(centre.velocity[0], 3.0, 1e-9);
    assert!(!crowd.is_flat(centre, crowd.axis(centre)));

    let shells = crowd.shells(centre, None);
    for share in [0.1, 0.5, 0.9] {
        let radius = plummer_radius(share);
        assert_near(shells.radius_holding(share), radius, 0.01);
        assert_near(shells.mass_within(radius), share, 0.01);
        assert_near(
            crowd.circular_speed(centre.position, [0.6, 0.0, 0.8], radius, 4.0, |_| [0.0; 3]),
            (4.0 * share / radius).sqrt(),
            0.03,
        );
    }
    let edges = shells.edges();
    assert!(edges.len() > 20 && edges.is_sorted() && edges[edges.len() - 1] < 100.0, "{edges:?}");
}

#[test]
fn the_centre_of_two_galaxies_is_in_one_and_that_of_a_ring_or_a_ball_in_its_middle() {
    let centre = |bodies: Bodies| Crowd::new(&bodies, 0..bodies.len()).centre().position;
    let pair =
        centre(plummer([-20.0, 0.0, 0.0], [0.0; 3]).chain(plummer([20.0, 0.0, 0.0], [0.0; 3]).step_by(2)).collect());
    assert!(vector::distance(pair, [-20.0, 0.0, 0.0]) < 0.05, "{pair:?}");
    let ring = spread(|share, _, b| [on_a_sphere(1.0 + 0.1 * share, 0.5, b), [0.0; 3]]);
    assert!(vector::norm(centre(ring.map(|body| Body { mass: 0.0, ..body }).collect())) < 0.02);
    assert!(vector::norm(centre(spread(|share, a, b| [on_a_sphere(share.cbrt(), a, b), [0.0; 3]]).collect())) < 0.05);
    assert_eq!(centre(Bodies::from_iter([Body::default()])), [0.0; 3]);
}

#[test]
fn a_tilted_kuzmin_disk_has_its_axis_and_its_rotation_curve() {
    let speed = |radius: f64| radius * (1.0 + radius * radius).powf(-0.75);
    let (first, second, pole) = ([0.0, 1.0, 0.0], [0.6, 0.0, 0.8], [0.8, 0.0, -0.6]);
    let bodies: Bodies = spread(|share, _, b| {
        let (radius, (sine, cosine)) = (((1.0 - share).powi(-2) - 1.0).sqrt(), (TAU * b).sin_cos());
        let outward = vector::add_scaled(vector::scale(first, cosine), sine, second);
        [vector::scale(outward, radius), vector::scale(vector::cross(pole, outward), speed(radius))]
    })
    .collect();
    let (crowd, centre) = (Crowd::new(&bodies, 0..COUNT), Centre::default());
    assert!(vector::distance(crowd.spin(centre), pole) < 1e-9 && crowd.is_flat(centre, pole));
    assert_near(crowd.shells(centre, Some(pole)).radius_holding(0.5), 3f64.sqrt(), 1e-3);
    for radius in [0.5, 1.0, 3.0] {
        assert_near(crowd.rotation(centre, pole, &[0.0, 0.98 * radius, 1.02 * radius])[1], speed(radius), 2e-3);
        // In a spring's field too, whose own circular speed is half the radius.
        let found = crowd.circular_speed(centre.position, pole, radius, 1.0, |at| vector::scale(at, -0.25));
        assert_near(found, speed(radius).hypot(0.5 * radius), 0.04);
    }
}
