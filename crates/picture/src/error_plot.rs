//! The errors of conserved quantities against time.

use crate::axis::{self, Axis, LABEL_SIZE};
use crate::geometry::{Point, Rect, point};
use crate::picture::{Anchor, Pen, Picture, Step};
use crate::style::{BRIGHT, Colour, MARGIN, MUTED, PAGE};
use crate::{font, numbers};

const AREA: Rect = Rect { left: MARGIN + 56.0, top: 172.0, right: PAGE.right - MARGIN - 24.0, bottom: 800.0 };
/// A logarithmic axis has no zero, so exact results get a row of their own below it.
const ZERO_ROW: f64 = AREA.bottom - 18.0;
const LOGARITHMIC_AREA: Rect = Rect { bottom: ZERO_ROW - 44.0, ..AREA };
const LEGEND_BASELINE: f64 = 138.0;

/// The error of one conserved quantity through a run.
#[derive(Clone, Debug, Default)]
pub struct ErrorSeries {
    /// The quantity's name.
    pub label: String,
    /// Pairs of time and absolute relative error. Zeros are shown below the axis, and NaN leaves a gap.
    pub points: Vec<(f64, f64)>,
}

/// Errors on a logarithmic axis, against time in the order of the run.
#[derive(Clone, Debug, Default)]
pub struct ErrorPlot {
    /// The heading.
    pub title: String,
    /// One small line under the heading.
    pub caption: String,
    /// The unit of the times, if they have one.
    pub time_unit: Option<String>,
    /// Up to about three, the most important first.
    pub series: Vec<ErrorSeries>,
}

impl ErrorPlot {
    /// Chooses the axes and draws the plot.
    pub fn draw(&self) -> Picture {
        let (times, errors) = (self.time_axis(), self.error_axis());
        let mut picture = Picture::blank();
        times.draw_along_bottom(&mut picture, AREA);
        errors.draw_along_left(&mut picture, LOGARITHMIC_AREA);
        axis::draw_level(&mut picture, AREA, ZERO_ROW, "0");
        let name = match &self.time_unit {
            Some(unit) => format!("time ({})", font::fit(unit, LABEL_SIZE, 300.0)),
            None => "time".into(),
        };
        picture.text(name, point(AREA.centre().x, AREA.bottom + 58.0), Anchor::Middle, LABEL_SIZE, MUTED);
        picture.text("relative error".into(), point(MARGIN, LEGEND_BASELINE), Anchor::Start, LABEL_SIZE, MUTED);

        let mut legend_end = AREA.right;
        for (index, series) in self.series.iter().enumerate().rev() {
            // Side by side, so that one series' zeros do not hide another's.
            let zero_row = ZERO_ROW + 0.5 + 10.0 * ((index as f64 + 0.5) / self.series.len() as f64 - 0.5);
            series.draw(&mut picture, Colour::nth(index), &times, &errors, zero_row);
            legend_end = series.draw_legend(&mut picture, Colour::nth(index), legend_end);
        }
        picture.with_heading(&self.title, &self.caption)
    }

    fn points(&self) -> impl Iterator<Item = (f64, f64)> {
        self.series.iter().flat_map(|series| series.points.iter().copied()).filter(|(time, _)| time.is_finite())
    }

    fn time_axis(&self) -> Axis {
        let mut times = self.points().map(|(time, _)| time);
        let first = times.next().unwrap_or(0.0);
        match extremes(times.chain([first])).unwrap_or_default() {
            (earliest, latest) if first == latest => Axis::linear(latest, earliest),
            (earliest, latest) => Axis::linear(earliest, latest),
        }
    }

    fn error_axis(&self) -> Axis {
        let errors = self.points().map(|(_, error)| error.abs()).filter(|&error| error > 0.0);
        let (least, greatest) = extremes(errors).unwrap_or((2e-17, 2e-15));
        Axis::decades(least.log10(), greatest.log10())
    }
}

impl ErrorSeries {
    fn draw(&self, picture: &mut Picture, colour: Colour, times: &Axis, errors: &Axis, zero_row: f64) {
        let place = |&(time, error): &(f64, f64)| {
            let y = if error == 0.0 { zero_row } else { errors.y(error.abs().log10(), LOGARITHMIC_AREA) };
            point(times.x(time, AREA), y)
        };
        let points: Vec<Point> = self.points.iter().filter(|(time, _)| time.is_finite()).map(place).collect();
        let joined = |a: &Point, b: &Point| a.is_finite() && b.is_finite() && (a.y == zero_row) == (b.y == zero_row);
        let (mut path, mut lone, mut climb) = (Vec::new(), Vec::new(), 0.0);
        for run in points.chunk_by(joined).filter(|run| run[0].is_finite()) {
            if let [only] = run {
                lone.push(*only);
            } else {
                path.push(Step::Move(run[0]));
                path.extend(run[1..].iter().copied().map(Step::Line));
                climb += run.windows(2).map(|pair| (pair[1].y - pair[0].y).abs()).sum::<f64>();
            }
        }
        // A noisy series fills a band. Drawn finer, it lets the others show through.
        let calm = 1.0 / (1.0 + climb / 20_000.0);
        let pen = Pen { colour, width: 0.8 + 1.3 * calm, opacity: 0.65 + 0.35 * calm };
        let drops =
            points.windows(2).filter(|pair| pair.iter().all(|point| point.is_finite()) && !joined(&pair[0], &pair[1]));
        let drops: Vec<Step> = drops.flat_map(|pair| [Step::Move(pair[0]), Step::Line(pair[1])]).collect();
        // Faint, because the way down to zero crosses a break in the axis.
        let opacity = 0.1 + 0.3 / (1.0 + drops.len() as f64 / 200.0);
        picture.stroke(drops, Pen { colour, width: 1.0, opacity });
        picture.stroke(path, pen);
        picture.dots(lone, Pen { width: if points.len() < 100 { 5.0 } else { 2.2 }, ..pen });
    }

    /// Draws the series' name and its worst error up to `end`, and returns where the entry to its left should end.
    fn draw_legend(&self, picture: &mut Picture, colour: Colour, end: f64) -> f64 {
        let summary = match extremes(self.points.iter().map(|(_, error)| error.abs())) {
            None => "undefined".into(),
            Some((_, 0.0)) => "exact".into(),
            Some((_, worst)) => format!("up to {}", numbers::write(worst, worst / 10.0)),
        };
        let mut x = end;
        for (words, colour) in [(summary, MUTED), (font::fit(&self.label, LABEL_SIZE, 150.0), BRIGHT)] {
            x -= font::width(&words, LABEL_SIZE);
            picture.text(words, point(x, LEGEND_BASELINE), Anchor::Start, LABEL_SIZE, colour);
            x -= 10.0;
        }
        picture.dots(vec![point(x - 4.0, LEGEND_BASELINE - 5.0)], Pen::solid(colour, 9.0));
        x - 36.0
    }
}

/// The least and the greatest of the finite values.
fn extremes(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    let ranges = values.filter(|value| value.is_finite()).map(|value| (value, value));
    ranges.reduce(|(least, greatest), (value, _)| (least.min(value), greatest.max(value)))
}
