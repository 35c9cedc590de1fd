//! The Lagrange points against their published places, their series, and the forces on them.

use pavane_core::Body;
use pavane_core::lagrange::Lack;
use pavane_core::lagrange::LagrangePoint::{self, *};
use pavane_core::orbit::Elements;
use pavane_core::vector::{self, Vector, distance, norm};

/// A pair of unit mass on the unit circle, whose second body has this `share`, with its barycentre at the origin.
fn circling(share: f64) -> [Body; 2] {
    let at = |mass, x| Body { mass, position: [x, 0.0, 0.0], velocity: [0.0, x, 0.0], ..Body::default() };
    [at(1.0 - share, -share), at(share, 1.0 - share)]
}

fn place(point: LagrangePoint, [first, second]: &[Body; 2]) -> Vector {
    point.of(first, second).unwrap().position
}

#[test]
fn the_points_of_the_earth_and_the_moon_and_of_equal_stars_are_where_they_are_known_to_be() {
    let (share, height) = (0.012_150_585_609_624, 0.75f64.sqrt());
    let known = [
        [0.836_915_125_772, 0.0, 0.0],
        [1.155_682_165_445, 0.0, 0.0],
        [-1.005_062_645_810, 0.0, 0.0],
        [0.5 - share, height, 0.0],
        [0.5 - share, -height, 0.0],
    ];
    let [earth, moon] = circling(share);
    for (&point, known) in LagrangePoint::ALL.iter().zip(known) {
        assert!(distance(point.of(&earth, &moon).unwrap().position, known) < 1e-11, "{point:?}");
        assert_eq!(point.of(&earth, &moon), point.of(&moon, &earth));
    }
    for (point, x) in [(L1, 0.0), (L2, 1.198_406_144_555), (L3, -1.198_406_144_555)] {
        assert!(distance(place(point, &circling(0.5)), [x, 0.0, 0.0]) < 1e-11, "{point:?}");
    }
}

#[test]
fn the_points_of_a_speck_follow_hills_series() {
    for share in [1e-13, 1e-30, 1e-200] {
        let (sun, hill) = (Body { mass: 1.0, position: [-1.0, 0.0, 0.0], ..Body::default() }, f64::cbrt(share / 3.0));
        let pair = [sun, Body { mass: share, ..Body::default() }];
        for (point, side) in [(L1, -1.0), (L2, 1.0)] {
            let series = side * hill * (1.0 + side * hill / 3.0 - hill * hill / 9.0);
            assert!((place(point, &pair)[0] / series - 1.0).abs() < 2e-13, "{point:?} {share:e}");
        }
        assert!((place(L3, &pair)[0] + 2.0 - 7.0 / 12.0 * share).abs() < 1e-15);
    }
}

/// A body keeps its place if its position, its velocity and its acceleration are one mixture of the pair's.
#[test]
fn a_body_on_a_point_keeps_the_shape_of_any_pair() {
    let angles =
        Elements { inclination: 130.0, node: 40.0, periapsis: 250.0, true_anomaly: 70.0, ..Default::default() };
    for (ratio, eccentricity) in [(1e-6, 0.0), (0.04, 0.6), (1.0, 0.95), (30.0, 2.5)] {
        let first = Body { mass: 1.0, position: [3.0, -2.0, 7.0], velocity: [0.4, 5.0, -1.0], ..Body::default() };
        let (apart, parting) =
            Elements { periapsis_distance: 2.0, eccentricity, ..angles }.to_state(1.0 + ratio).unwrap();
        let (position, velocity) = (vector::add(first.position, apart), vector::add(first.velocity, parting));
        let second = Body { mass: ratio, position, velocity, ..Body::default() };
        let pull = |by: &Body, on: &Body| {
            vector::scale(vector::sub(by.position, on.position), by.mass / distance(by.position, on.position).powi(3))
        };
        let pole = vector::scale(vector::cross(apart, parting), 1.0 / norm(vector::cross(apart, parting)));
        for &point in LagrangePoint::ALL {
            let probe = point.of(&first, &second).unwrap();
            let offset = vector::sub(probe.position, first.position);
            let [along, across] =
                [apart, vector::cross(pole, apart)].map(|axis| vector::dot(offset, axis) / vector::square(apart));
            let felt = vector::add(pull(&first, &probe), pull(&second, &probe));
            let closing = vector::sub(pull(&first, &second), pull(&second, &first));
            for (found, of_pair) in [
                (offset, apart),
                (vector::sub(probe.velocity, first.velocity), parting),
                (vector::sub(felt, pull(&second, &first)), closing),
            ] {
                let mixed = vector::add_scaled(vector::scale(of_pair, along), across, vector::cross(pole, of_pair));
                assert!(distance(found, mixed) < 1e-13 * norm(of_pair), "{point:?} {ratio}");
            }
        }
    }
}

#[test]
fn a_pair_says_why_it_lacks_a_point() {
    let [sun, speck] = circling(0.0);
    assert_eq!(L1.of(&sun, &speck), Err(Lack::OnMassless));
    assert!(distance(L3.of(&sun, &speck).unwrap().velocity, [0.0, -1.0, 0.0]) < 1e-15);
    assert_eq!(L4.of(&Body::default(), &speck), Err(Lack::NoMass));
    assert_eq!(L4.of(&sun, &sun), Err(Lack::Coincident));
    assert_eq!(L4.of(&Body { pinned: true, ..sun.clone() }, &speck), Err(Lack::Pinned));
    for speed in [0.0, -0.3] {
        let falling = Body { mass: 1.0, velocity: [speed, 0.0, 0.0], ..speck.clone() };
        assert_eq!(L5.of(&sun, &falling), Err(Lack::NoPlane));
        assert!(distance(L1.of(&sun, &falling).unwrap().velocity, [0.5 * speed, 0.0, 0.0]) < 1e-15);
    }
}
