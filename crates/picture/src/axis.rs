//! Axes: their ranges, ticks and grid lines.

use crate::font::{self, CAP_HEIGHT};
use crate::geometry::{Rect, point};
use crate::numbers;
use crate::picture::{Anchor, Pen, Picture};
use crate::style::{MUTED, SKY};

pub const LABEL_SIZE: f64 = 15.0;

pub struct Axis {
    start: f64,
    end: f64,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// An axis from `start` to `end`, which may be the smaller, with ticks at round values.
    pub fn linear(start: f64, end: f64) -> Self {
        // Far enough inside the range of f64 that no difference overflows.
        let [start, end] = [start, end].map(|value| value.clamp(-1e300, 1e300));
        let size = start.abs().max(end.abs());
        if !(end - start).is_normal() || (end - start).abs() < 1e-14 * size {
            let pad = (1e-6 * size).max(1.0);
            return Self {
                start: start - pad,
                end: start + pad,
                ticks: vec![(start, numbers::write(start, pad / 100.0))],
            };
        }
        let (low, high) = (start.min(end), start.max(end));
        // Labels with many digits need more room.
        let fewest = if size > 1e6 * (high - low) { 2.0 } else { 4.0 };
        let step = numbers::round_below((high - low) / fewest);
        let multiples = (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
        let ticks = multiples.map(|multiple| multiple as f64 * step).map(|value| (value, numbers::write(value, step)));
        Self { start, end, ticks: ticks.collect() }
    }

    /// An axis of base-ten logarithms that covers `low` to `high` in whole decades, at least two of them.
    pub fn decades(low: f64, high: f64) -> Self {
        let last = high.floor() as i32 + 1;
        let first = (low.floor() as i32).min(last - 2);
        let step = numbers::round_below(f64::from(last - first) / 4.5).max(1.0) as i32;
        let exponents = (first..=last).filter(|exponent| exponent % step == 0);
        let ticks = exponents.map(|exponent| (exponent.into(), numbers::power_of_ten(exponent))).collect();
        Self { start: first.into(), end: last.into(), ticks }
    }

    /// An axis of base-ten logarithms that covers `low` to `high` with little to spare.
    pub fn logarithmic(low: f64, high: f64) -> Self {
        let pad = (0.04 * (high - low)).max(0.25 - (high - low) / 2.0);
        let (start, end) = (low - pad, high + pad);
        let ticks: Vec<(f64, String)> = if end - start > 3.2 {
            Self::decades(start, end).ticks
        } else {
            let powers = (start.floor() as i32..=end.floor() as i32).map(|exponent| 10f64.powi(exponent));
            let values = powers.flat_map(|power| [power, 2.0 * power, 5.0 * power]);
            values.map(|value| (value.log10(), numbers::write(value, value))).collect()
        };
        Self { start, end, ticks: ticks.into_iter().filter(|(place, _)| (start..=end).contains(place)).collect() }
    }

    /// The width of its longest label.
    pub fn label_width(&self) -> f64 {
        self.ticks.iter().map(|(_, label)| font::width(label, LABEL_SIZE)).fold(0.0, f64::max)
    }

    fn fraction(&self, value: f64) -> f64 {
        (value - self.start) / (self.end - self.start)
    }

    /// Where a value falls when the axis runs rightward across `area`.
    pub fn x(&self, value: f64, area: Rect) -> f64 {
        area.left + self.fraction(value).clamp(0.0, 1.0) * area.width()
    }

    /// Where a value falls when the axis runs up `area`.
    pub fn y(&self, value: f64, area: Rect) -> f64 {
        area.bottom - self.fraction(value) * area.height()
    }

    /// The same grid lines with no numbers, for a panel that stands on another.
    pub fn unlabelled(&self) -> Self {
        Self { ticks: self.ticks.iter().map(|&(value, _)| (value, String::new())).collect(), ..*self }
    }

    pub fn draw_along_bottom(&self, picture: &mut Picture, area: Rect) {
        for (value, label) in &self.ticks {
            let x = crisp(self.x(*value, area));
            picture.line(&[point(x, area.top), point(x, area.bottom)], grid_pen(0.1));
            picture.text(label.clone(), point(x, area.bottom + 26.0), Anchor::Middle, LABEL_SIZE, MUTED);
        }
    }

    pub fn draw_along_left(&self, picture: &mut Picture, area: Rect) {
        for (value, label) in &self.ticks {
            draw_level(picture, area, self.y(*value, area), label);
        }
    }
}

/// Draws a grid line across `area`, with its label on the left.
pub fn draw_level(picture: &mut Picture, area: Rect, y: f64, label: &str) {
    let y = crisp(y);
    picture.line(&[point(area.left, y), point(area.right, y)], grid_pen(0.2));
    let at = point(area.left - 14.0, y + CAP_HEIGHT * LABEL_SIZE / 2.0);
    picture.text(label.into(), at, Anchor::End, LABEL_SIZE, MUTED);
}

fn grid_pen(strength: f64) -> Pen {
    Pen::solid(SKY.toward(MUTED, strength), 1.0)
}

/// The middle of the nearest pixel, where a hairline is sharp.
fn crisp(coordinate: f64) -> f64 {
    coordinate.floor() + 0.5
}
