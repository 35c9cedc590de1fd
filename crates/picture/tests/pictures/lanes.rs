//! Rows of bars, and what charts do with bars, notes and panels.

use pavane_picture::{Bar, Chart, Lane, Lanes, Mark, Series};

use crate::reader::{Marks, pixel_reader};

fn is_amber([red, _, blue]: [u8; 3]) -> bool {
    red > 200 && blue < 100
}

fn chart(mark: Mark, points: Vec<(f64, f64)>) -> Chart {
    Chart { series: vec![Series { mark, points, ..Series::default() }], ..Chart::default() }
}

#[test]
fn the_bars_of_a_lane_change_colour_at_their_ends_in_either_direction_of_time() {
    for (sign, ticks) in [(1.0, ["20", "40"]), (-1.0, ["−20", "−40"])] {
        let bar = |subject, ends: [f64; 2]| Bar { subject, ends: ends.map(|end| sign * end), is_faint: false };
        let bars = vec![bar(0, [0.0, 30.0]), bar(1, [30.0, 100.0])];
        let picture =
            Lanes { lanes: vec![Lane { label: "a<b".into(), bars, remarks: vec![] }], ..Lanes::default() }.draw();
        let (marks, pixel) = (Marks::of(&picture), pixel_reader(&picture));
        let ([early, late], y) = (ticks.map(|tick| marks.text(tick).unwrap()[0]), marks.text("a<b").unwrap()[1]);
        let change = early.midpoint(late);
        assert!(early < late && is_amber(pixel([change - 3.0, y])) && pixel([change + 3.0, y])[2] > 200);
    }
}

#[test]
fn a_bar_of_a_chart_reaches_its_height() {
    let picture = chart(Mark::Bars, vec![(0.5, 40.0), (1.5, 40.0), (4.5, 100.0), (5.5, 100.0)]).draw();
    let (marks, pixel) = (Marks::of(&picture), pixel_reader(&picture));
    let (x, y) = (marks.text("1").unwrap()[0], marks.text("40").unwrap()[1] - 5.5);
    assert!(is_amber(pixel([x, y + 3.0])) && !is_amber(pixel([x, y - 3.0])));
}

#[test]
fn a_long_line_keeps_its_spikes_and_their_notes_stand_clear_of_them() {
    let height = |x: i32| [(50_000, 8.0), (52_000, 10.0)].iter().find(|peak| peak.0 == x).map_or(0.0, |peak| peak.1);
    let line = chart(Mark::Line, (0..=100_000).map(|x| (f64::from(x), height(x))).collect());
    let picture = Chart { notes: vec![((50_000.0, 8.0), "the lesser".into())], ..line }.draw();
    let (marks, pixel) = (Marks::of(&picture), pixel_reader(&picture));
    let [x, y] = marks.dots[0];
    assert!((-2..=2).any(|aside| pixel([x + f64::from(aside), y + 50.0])[0] > 120));
    assert!(marks.text("the lesser").unwrap()[0] < x - 30.0);
}

#[test]
fn panels_share_one_row_of_numbers_and_a_close_one_leaves_zero_out() {
    let panel = |low: f64| Chart { is_close: true, ..chart(Mark::Line, vec![(100.0, low), (200.0, low + 4.0)]) };
    let marks = Marks::of(&panel(57_300.0).draw_over(&[panel(7.0)]));
    assert_eq!(marks.texts.iter().filter(|(text, _)| text == "200").count(), 1);
    assert!(marks.text("57302").unwrap()[1] < marks.text("10").unwrap()[1] && marks.text("0").is_none());
}
