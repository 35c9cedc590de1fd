//! How orbits are traced, framed and labelled.

use std::f64::consts::TAU;

use pavane_picture::Orbits;

use crate::reader::{Marks, distance, pixel_reader};
use crate::scenes::{Body, PLANET, SUN, circle, scene};

fn marks(orbits: &Orbits) -> Marks {
    Marks::of(&orbits.draw())
}

/// Asserts that the curves lie on one large circle about the first body, through the last.
fn assert_curves_on_outer_circle(marks: &Marks) {
    let (centre, radius) = (marks.bodies[0], distance(marks.bodies[0], *marks.bodies.last().unwrap()));
    let errors = marks.on_curves.iter().map(|&point| distance(point, centre)).filter(|&r| r > 1.0).map(|r| r - radius);
    assert!(radius > 300.0 && errors.clone().count() > 50, "radius {radius}");
    assert!(errors.map(f64::abs).all(|error| error < 1.5));
}

#[test]
fn eight_samples_an_orbit_are_drawn_on_the_circle_in_either_direction_of_time() {
    for step in [0.125, -0.125] {
        assert_curves_on_outer_circle(&marks(&scene(20, step, &[SUN, PLANET])));
    }
}

#[test]
fn undersampled_orbits_are_dust_even_when_aliased() {
    for turns_a_step in [0.31, 0.501, 0.999, 1.003, 1.0513, 1.4303, 2.459, 100.0213] {
        let marks = marks(&scene(500, turns_a_step, &[PLANET]));
        assert!(marks.on_curves.is_empty(), "{turns_a_step} turns a step");
        assert!(marks.dots.len() >= 100, "{turns_a_step} turns a step");
    }
}

#[test]
fn a_slow_planet_is_a_curve_while_a_fast_one_is_dust() {
    let marks = marks(&scene(400, 0.1, &[SUN, ("fast", 1e-3, &|t| circle(0.3, 14.17 * t)), PLANET]));
    assert_curves_on_outer_circle(&marks);
    assert!(marks.dots.len() > 200);
}

#[test]
fn bodies_that_share_a_path_each_colour_their_own_part_of_it() {
    let [a, b, c] = [0.0, 1.0, 2.0].map(|place| move |t: f64| circle(1.0, t + place / 3.0));
    let picture = scene(12, 1.0 / 12.0, &[("", 1.0, &a), ("", 1.0, &b), ("", 1.0, &c)]).draw();
    let (bodies, pixel) = (Marks::of(&picture).bodies, pixel_reader(&picture));
    // A sixth of a turn behind each of three evenly spaced bodies is the point opposite the one ahead of it.
    let centre = [0, 1].map(|i| bodies.iter().map(|body| body[i]).sum::<f64>() / 3.0);
    let [gold, blue, rose] = [1, 2, 0].map(|ahead| pixel([0, 1].map(|i| 2.0 * centre[i] - bodies[ahead][i])));
    assert!(gold[0] > 200 && gold[1] > 150 && gold[2] < 120, "{gold:?}");
    assert!(blue[0] < 120 && blue[2] > 200, "{blue:?}");
    assert!(rose[0] > 200 && rose[1] < 130, "{rose:?}");
}

#[test]
fn an_escaper_leaves_the_frame_but_keeps_its_name() {
    let escaper = |t: f64| [0.5 + 10.0 * t * t, 0.0, 0.0];
    let marks = marks(&scene(100, 0.1, &[SUN, PLANET, ("escaper", 0.0, &escaper)]));
    assert_eq!(marks.bodies.len(), 2);
    assert!(distance(marks.bodies[0], marks.bodies[1]) > 250.0);
    assert!(marks.text("escaper").unwrap()[0] > 1100.0);
    assert!(marks.on_curves.iter().all(|&[x, _]| x < 1200.0));
}

#[test]
fn a_distant_planet_stays_in_the_frame_before_it_has_gone_round() {
    let marks = marks(&scene(100, 0.1, &[SUN, PLANET, ("far", 0.0, &|t| circle(30.0, t / 160.0))]));
    assert_eq!(marks.bodies.len(), 3);
}

#[test]
fn an_eccentric_orbit_is_framed_whole() {
    let ellipse = |t: f64| [(TAU * t).cos() - 0.99, 0.141 * (TAU * t).sin(), 0.0];
    let marks = marks(&scene(550, 0.01, &[SUN, ("comet", 0.0, &ellipse)]));
    assert!(distance(marks.bodies[0], marks.bodies[1]) > 1000.0);
}

#[test]
fn the_picture_does_not_depend_on_scale_or_origin() {
    for (scale, origin) in [(1e21, 0.0), (1e-12, 0.0), (1.0, 1e9)] {
        let mut orbits = scene(20, 0.125, &[SUN, PLANET]);
        for track in &mut orbits.tracks {
            track.positions.as_flattened_mut().iter_mut().for_each(|x| *x = origin + *x * scale);
            track.velocities.as_flattened_mut().iter_mut().for_each(|v| *v *= scale);
        }
        assert_curves_on_outer_circle(&marks(&orbits));
    }
}

#[test]
fn a_long_drift_is_removed_from_a_system_but_not_from_a_lone_body() {
    const NOTE: &str = "moving with the centre of mass";
    let sun: Body = ("Sun", 1.0, &|t| [0.0, 0.0, 50.0 * t]);
    let planet = |t: f64| [circle(1.0, t)[0], circle(1.0, t)[1], 50.0 * t];
    let system = marks(&scene(20, 0.125, &[sun, ("planet", 0.0, &planet)]));
    assert_curves_on_outer_circle(&system);
    assert!(system.text(NOTE).is_some());
    assert!(marks(&scene(20, 0.125, &[sun])).text(NOTE).is_none());
}

#[test]
fn motion_in_another_plane_is_seen_face_on() {
    let upright = |t: f64| [0.0, circle(1.0, t)[0], circle(1.0, t)[1]];
    let marks = marks(&scene(20, 0.125, &[SUN, ("planet", 0.0, &upright)]));
    assert_curves_on_outer_circle(&marks);
    assert_eq!(["x", "y", "z"].map(|axis| marks.text(axis).is_some()), [false, true, true]);
}

#[test]
fn the_scale_bar_is_as_long_as_it_says() {
    let marks = marks(&Orbits { length_unit: Some("au".into()), ..scene(20, 0.125, &[SUN, PLANET]) });
    let (bar_start, gap_to_label) = (48.5, 12.0);
    let bar = marks.text("0.5 au").unwrap()[0] - gap_to_label - bar_start;
    assert!((2.0 * bar - distance(marks.bodies[0], marks.bodies[1])).abs() < 0.5);
}

#[test]
fn bodies_in_one_place_get_labels_in_different_places() {
    let names = ["first", "second", "third", "fourth"];
    let marks = marks(&scene(0, 1.0, &names.map(|name| (name, 1.0, SUN.2))));
    let places = names.map(|name| marks.text(name).unwrap());
    for (index, &place) in places.iter().enumerate() {
        assert!(places[..index].iter().all(|&other| distance(place, other) > 16.0));
    }
}

#[test]
fn a_body_that_has_vanished_leaves_a_trail_and_no_disc() {
    let mut orbits = scene(20, 0.125, &[PLANET]);
    orbits.tracks[0].positions[12..].fill([f64::NAN; 3]);
    let marks = marks(&orbits);
    assert!(marks.bodies.is_empty() && !marks.on_curves.is_empty());
}

#[test]
fn a_thinned_run_with_a_dense_end_is_curves_only_there() {
    for turns_a_step in [0.27, 1.4303] {
        let (mut orbits, end) = (scene(50, turns_a_step, &[SUN, PLANET]), scene(1000, 0.1, &[SUN, PLANET]));
        orbits.times.extend(&end.times[900..]);
        for (track, end) in orbits.tracks.iter_mut().zip(&end.tracks) {
            track.positions.extend(&end.positions[900..]);
            track.velocities.extend(&end.velocities[900..]);
        }
        assert_curves_on_outer_circle(&marks(&orbits));
    }
}
