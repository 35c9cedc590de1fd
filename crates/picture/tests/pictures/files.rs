//! Files are valid, small and repeatable, whatever goes in.

use pavane_picture::{ErrorPlot, ErrorSeries, Format, Orbits, Track};

use crate::reader::{Marks, pixel_reader};
use crate::scenes::{Body, PLANET, SUN, circle, random, scene};

#[test]
fn the_png_has_ink_where_the_svg_does() {
    let picture = Orbits { title: "HHHH".into(), ..scene(20, 0.125, &[SUN, PLANET]) }.draw();
    let (marks, pixel) = (Marks::of(&picture), pixel_reader(&picture));
    let brightness = |at| pixel(at).into_iter().max().unwrap();
    assert!(brightness([5.0, 450.0]) < 30);
    assert!(marks.bodies.iter().all(|&at| brightness(at) > 240));
    assert!(marks.on_curves.iter().all(|&at| brightness(at) > 60));
    let [x, y] = marks.text("HHHH").unwrap();
    assert!((0..60).filter(|&step| brightness([x + f64::from(step), y - 4.0]) > 150).count() >= 6);
}

#[test]
fn any_label_stays_one_short_line_of_text() {
    let markup = "<b>&amp;\"']]>";
    let mut orbits = scene(20, 0.125, &[SUN, PLANET]);
    orbits.title = format!("{markup}\0\u{1b}\u{ffff}\nα Жук 星");
    orbits.length_unit = Some("</text>".into());
    orbits.tracks[0].label = markup.into();
    orbits.tracks[1].label = "W".repeat(100_000);
    let marks = Marks::of(&orbits.draw());
    for text in [markup, &format!("{markup} α Жук 星"), "0.5 </text>", "WWWWWWWWWWWWW…"] {
        assert!(marks.text(text).is_some(), "{text} is not in {:?}", marks.texts);
    }
}

#[test]
fn the_largest_scenes_make_small_repeatable_files() {
    let mut next = random(1);
    let paths: Vec<_> = (1..=8).map(|index| move |t: f64| circle(f64::from(index) + t / 500.0, t)).collect();
    let bodies: Vec<Body> = paths.iter().map(|path| ("body", 1.0, path as _)).collect();
    let others: Vec<[f64; 3]> = (0..100_000).map(|_| [(); 3].map(|()| 16.0 * next() - 8.0)).collect();
    for step in [0.001, 0.1, 7.3137] {
        let orbits = Orbits { others: others.clone(), ..scene(4095, step, &bodies) };
        let svg = orbits.draw().encode(Format::Svg);
        assert!(svg.len() < 450_000, "{} bytes with steps of {step}", svg.len());
        assert!(svg == orbits.draw().encode(Format::Svg));
    }
}

#[test]
fn scenes_without_extent_still_show_their_body() {
    for orbits in [scene(0, 1.0, &[PLANET]), scene(9, 1.0, &[SUN]), scene(1, 1.0, &[("", 0.0, &|t| [t, 0.0, 0.0])])] {
        assert_eq!(Marks::of(&orbits.draw()).bodies.len(), 1);
    }
}

#[test]
fn any_numbers_and_lengths_give_valid_files() {
    const ODD: [f64; 12] =
        [0.0, -0.0, 1.0, 5e-324, 1e-300, 1e-12, 1e21, -1e150, f64::MAX, f64::MIN, f64::INFINITY, f64::NAN];
    for seed in 0..300 {
        let mut next = random(seed);
        let mut orbits = scene((next() * 30.0) as u32, 0.1, &[SUN, PLANET, ("far", 0.1, &|t| circle(t * t, t))]);
        orbits.tracks.push(Track::default());
        orbits.tracks.truncate(seed as usize % 5);
        orbits.others = vec![[0.5; 3]; seed as usize % 3];
        let rate = next().powi(3);
        let mut spoil = |values: &mut [f64]| {
            for value in values {
                *value = if next() < rate { ODD[(next() * 12.0) as usize] } else { *value };
            }
        };
        spoil(&mut orbits.times);
        spoil(orbits.others.as_flattened_mut());
        for track in &mut orbits.tracks {
            spoil(std::slice::from_mut(&mut track.mass));
            spoil(track.positions.as_flattened_mut());
            spoil(track.velocities.as_flattened_mut());
            track.velocities.truncate(28);
        }
        let against_time = |track: &Track| ErrorSeries {
            label: track.label.clone(),
            points: orbits.times.iter().zip(&track.positions).map(|(&time, position)| (time, position[0])).collect(),
        };
        let errors = ErrorPlot { series: orbits.tracks.iter().map(against_time).collect(), ..ErrorPlot::default() };
        for picture in [orbits.draw(), errors.draw()] {
            let marks = Marks::of(&picture);
            let on_page = |&(_, [x, y]): &(String, [f64; 2])| (1.0..1200.0).contains(&x) && (1.0..900.0).contains(&y);
            assert!(marks.texts.iter().all(on_page), "seed {seed}: {:?}", marks.texts);
            if seed % 41 == 0 {
                assert!(picture.encode(Format::Png).starts_with(b"\x89PNG"));
            }
        }
    }
}
