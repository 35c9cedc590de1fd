//! Pictures of many bodies.

use base64::Engine;
use pavane_picture::{Chart, Density, Format, Mark, Picture, Quantity, Series};

use crate::reader::{Marks, distance};

/// A disk in the x-z plane, whose density falls exponentially over this `scale`.
fn disk(count: u32, x: f64, scale: f64) -> impl Iterator<Item = [f64; 3]> {
    (0..count).map(move |n| {
        let [a, b] = [0.754_877_666, 0.569_840_291].map(|step| (step * f64::from(n + 1)).fract());
        let (radius, (sine, cosine)) = (-scale * (a * b).ln(), f64::from(n).sin_cos());
        [x + radius * cosine, 0.0, radius * sine]
    })
}

/// The brightest tone in each column of the image within an SVG.
fn skyline(picture: &Picture) -> Vec<u8> {
    let svg = String::from_utf8(picture.encode(Format::Svg)).unwrap();
    let text = svg.split("base64,").nth(1).unwrap().split('"').next().unwrap();
    let bytes = base64::engine::general_purpose::STANDARD.decode(text).unwrap();
    let mut tones = vec![0; 1200 * 900];
    png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap().next_frame(&mut tones).unwrap();
    (0..1200).map(|column| tones[column..].iter().step_by(1200).copied().max().unwrap()).collect()
}

#[test]
fn two_unlike_galaxies_are_both_framed_face_on_and_a_stray_is_not() {
    let positions: Vec<_> = disk(20_000, 0.0, 1.0).chain(disk(5000, 60.0, 2.5)).chain([[1e15; 3]]).collect();
    let picture = Density { positions: &positions, legend: "<b>".into(), ..Density::default() }.draw();
    let skyline = skyline(&picture);
    let brightest = |columns: std::ops::Range<usize>| *skyline[columns].iter().max().unwrap();
    assert!(brightest(50..350) == 255 && brightest(850..1150) > 120, "{skyline:?}");
    assert!(["x", "z", "<b>"].iter().all(|text| Marks::of(&picture).text(text).is_some()));
}

#[test]
fn a_thin_stream_is_framed_with_its_cluster() {
    let stream = (0..2000).map(|n| [0.5 * f64::from(n), 0.0, f64::from(n).sin()]);
    let positions: Vec<_> = disk(8000, 0.0, 1.0).chain(stream).collect();
    let skyline = skyline(&Density { positions: &positions, ..Density::default() }.draw());
    let cluster = skyline.iter().position(|&tone| tone == 255).unwrap();
    assert!(cluster < 300 && skyline[900] > skyline[150] + 10, "{cluster} {} {}", skyline[150], skyline[900]);
}

#[test]
fn any_bodies_can_be_drawn() {
    for positions in [vec![], vec![[1.0; 3]; 9], vec![[f64::NAN; 3], [1e300; 3], [-1e300, 0.0, 0.0]]] {
        let picture = Density { title: "odd".into(), positions: &positions, ..Density::default() }.draw();
        assert!(Marks::of(&picture).text("odd").is_some());
    }
}

#[test]
fn a_chart_puts_its_points_at_their_labels_and_leaves_out_those_with_no_place() {
    let logarithmic = Quantity { logarithmic: true, ..Quantity::default() };
    let points = vec![(0.0, 5.0), (1e-3, 1e9), (1.0, 1e7), (1e2, 1e4), (f64::NAN, 1.0)];
    let series = vec![Series { mark: Mark::Beads, points, ..Series::default() }];
    let chart =
        Chart { x: logarithmic.clone(), y: logarithmic, subjects: vec!["a<b".into()], series, ..Chart::default() };
    let marks = Marks::of(&chart.draw());
    let expected = [marks.text("1").unwrap()[0], marks.text("10⁷").unwrap()[1] - 5.5];
    assert!(marks.dots.len() == 3 + 1 && distance(marks.dots[1], expected) < 1.5, "{:?}", marks.dots);
    assert!(marks.text("a<b").is_some());
}

#[test]
fn only_the_cells_in_one_slice_are_drawn() {
    let positions: Vec<_> = disk(100, 0.0, 1.0).collect();
    let cube = |x: f64, y: f64, side: f64| [[x, y, 0.0], [x + side, y + side, side]];
    let draw = |cells: &[_]| Density { positions: &positions, cells, ..Density::default() }.draw().encode(Format::Svg);
    let (smallest, beside, behind) = (cube(0.0, 0.0, 0.5), cube(-1.0, 0.0, 1.0), cube(-1.0, 1.0, 1.0));
    assert!(draw(&[smallest, behind]) == draw(&[smallest]) && draw(&[smallest, beside]) != draw(&[smallest]));
}
