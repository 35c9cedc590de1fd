//! The axes and lines of the error plot.

use pavane_picture::{ErrorPlot, ErrorSeries};

use crate::reader::{Marks, distance};

fn marks(points: &[(f64, f64)]) -> Marks {
    let series = vec![ErrorSeries { label: "energy".into(), points: points.to_vec() }];
    Marks::of(&ErrorPlot { series, ..ErrorPlot::default() }.draw())
}

#[test]
fn a_point_lies_at_its_ticks_across_57_decades() {
    let marks = marks(&[(0.0, 1e-17), (1.0, f64::NAN), (2.0, 1e20), (3.0, f64::NAN), (4.0, 1e40)]);
    let half_a_digit = 5.5;
    let expected = [marks.text("2").unwrap()[0], marks.text("10²⁰").unwrap()[1] - half_a_digit];
    assert!(marks.dots.iter().any(|&dot| distance(dot, expected) < 1.5));
    assert!(marks.text("up to 1.0 × 10⁴⁰").is_some());
}

#[test]
fn exact_zeros_lie_below_every_decade() {
    let marks = marks(&[(5.0, 0.0)]);
    assert!(marks.text("exact").is_some());
    assert!(marks.dots[0][1] > marks.text("10⁻¹⁷").unwrap()[1] + 20.0);
}

#[test]
fn julian_dates_keep_their_digits_and_run_in_the_order_of_the_run() {
    let marks = marks(&[(2460000.5, 1e-16), (2459999.5, 1e-15)]);
    assert!(marks.text("2460000.5").unwrap()[0] < marks.text("2460000.0").unwrap()[0]);
}
