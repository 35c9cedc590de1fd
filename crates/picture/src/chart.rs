//! Curves on two axes.

use crate::axis::{Axis, LABEL_SIZE};
use crate::font;
use crate::geometry::{Point, Rect, point};
use crate::picture::{Anchor, Pen, Picture, Step};
use crate::style::{BRIGHT, Colour, MARGIN, MUTED, PAGE};

const AREA: Rect = Rect { left: MARGIN + 64.0, top: 172.0, right: PAGE.right - MARGIN - 24.0, bottom: 800.0 };
const LEGEND_BASELINE: f64 = 138.0;
/// The room to the right of the curves for the words at their ends.
const END_ROOM: f64 = 40.0;
const DASH: f64 = 7.0;

/// How a curve is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mark {
    /// A bright line.
    #[default]
    Line,
    /// The same, with a dot at each point.
    Beads,
    /// A dim line, for how things were.
    Faint,
    /// A pale broken line, for what is expected. It does not widen the axes.
    Dashed,
}

/// One curve of a [`Chart`].
#[derive(Clone, Debug, Default)]
pub struct Series {
    /// The index of its [subject](Chart::subjects), which sets its colour.
    pub subject: usize,
    /// How it is drawn.
    pub mark: Mark,
    /// A short word at its end; may be empty.
    pub tag: String,
    /// In order. One that has no place on the axes leaves a gap.
    pub points: Vec<(f64, f64)>,
}

/// What an axis of a [`Chart`] measures.
#[derive(Clone, Debug, Default)]
pub struct Quantity {
    /// Its name.
    pub name: String,
    /// Its unit, if it has one.
    pub unit: Option<String>,
    /// Whether the axis is logarithmic.
    pub logarithmic: bool,
}

/// Curves in the colours of their subjects.
#[derive(Clone, Debug, Default)]
pub struct Chart {
    /// The heading.
    pub title: String,
    /// One small line under the heading.
    pub caption: String,
    /// What runs rightward.
    pub x: Quantity,
    /// What runs upward. A linear axis includes zero.
    pub y: Quantity,
    /// What each colour stands for: up to about six. An empty name is left out of the legend.
    pub subjects: Vec<String>,
    /// What each mark stands for.
    pub marks: Vec<(Mark, String)>,
    /// From the back to the front.
    pub series: Vec<Series>,
}

impl Quantity {
    fn place(&self, value: f64) -> f64 {
        if self.logarithmic { value.log10() } else { value }
    }

    fn label(&self) -> String {
        let words = self.unit.as_ref().map_or(self.name.clone(), |unit| format!("{} ({unit})", self.name));
        font::fit(&words, LABEL_SIZE, 400.0)
    }
}

impl Chart {
    /// Chooses the axes and draws the chart.
    pub fn draw(&self) -> Picture {
        let has_tags = self.series.iter().any(|series| !series.tag.is_empty());
        let area = Rect { right: AREA.right - if has_tags { END_ROOM } else { 0.0 }, ..AREA };
        let (across, up) = self.axes();
        let mut picture = Picture::blank();
        across.draw_along_bottom(&mut picture, area);
        up.draw_along_left(&mut picture, area);
        picture.text(self.x.label(), point(area.centre().x, area.bottom + 58.0), Anchor::Middle, LABEL_SIZE, MUTED);
        picture.text(self.y.label(), point(MARGIN, LEGEND_BASELINE), Anchor::Start, LABEL_SIZE, MUTED);

        let mut tags: Vec<Point> = Vec::new();
        for series in &self.series {
            let points: Vec<Point> =
                self.places(series).map(|(x, y)| point(across.x(x, area), up.y(y, area))).collect();
            let is_shown = |at: &Point| at.is_finite() && area.inset(-1.0).contains(*at);
            let runs: Vec<&[Point]> = points.split(|at| !is_shown(at)).filter(|run| !run.is_empty()).collect();
            series.mark.draw(&mut picture, &runs, Colour::nth(series.subject));
            let end = runs.last().map(|run| run[run.len() - 1]).filter(|_| !series.tag.is_empty());
            if let Some(end) = end.filter(|end| tags.iter().all(|other| (other.y - end.y).abs() > LABEL_SIZE)) {
                let (tag, at) = (font::fit(&series.tag, LABEL_SIZE, END_ROOM + 24.0), end + point(10.0, 5.0));
                picture.text(tag, at, Anchor::Start, LABEL_SIZE, Colour::nth(series.subject));
                tags.push(end);
            }
        }
        self.draw_legend(&mut picture);
        picture.with_heading(&self.title, &self.caption)
    }

    /// The points of `series` along the axes; NaN if they have no place.
    fn places(&self, series: &Series) -> impl Iterator<Item = (f64, f64)> {
        let places = series.points.iter().map(|&(x, y)| (self.x.place(x), self.y.place(y)));
        places.map(|(x, y)| if x.is_finite() && y.is_finite() { (x, y) } else { (f64::NAN, f64::NAN) })
    }

    fn axes(&self) -> (Axis, Axis) {
        // An expected curve may fall away through many decades.
        let counts = |series: &&Series| series.mark != Mark::Dashed || !self.y.logarithmic;
        let places =
            self.series.iter().filter(counts).flat_map(|series| self.places(series)).filter(|at| !at.0.is_nan());
        let (xs, ys): (Vec<f64>, Vec<f64>) = places.unzip();
        let ends = |values: &[f64]| [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick).unwrap_or(0.0));
        let ([left, right], [low, high]) = (ends(&xs), ends(&ys));
        let across = match self.x.logarithmic {
            true => Axis::logarithmic(left, right),
            // Time may run backward.
            false if xs.first() == Some(&right) => Axis::linear(right, left),
            false => Axis::linear(left, right),
        };
        let up = match self.y.logarithmic {
            true => Axis::logarithmic(low, high),
            false => Axis::linear(1.08 * low.min(0.0), 1.08 * high.max(0.0)),
        };
        (across, up)
    }

    /// The subjects above the chart, and the marks below it.
    fn draw_legend(&self, picture: &mut Picture) {
        let write = |picture: &mut Picture, words: String, end: Point, colour| {
            let start = end - point(font::width(&words, LABEL_SIZE), 0.0);
            picture.text(words, start, Anchor::Start, LABEL_SIZE, colour);
            start
        };
        let (mut end, room) = (point(AREA.right, LEGEND_BASELINE), 660.0 / self.subjects.len().max(3) as f64 - 44.0);
        for (subject, name) in self.subjects.iter().enumerate().rev().filter(|(_, name)| !name.is_empty()) {
            let start = write(picture, font::fit(name, LABEL_SIZE, room.max(20.0)), end, BRIGHT);
            picture.dots(vec![start - point(14.0, 5.0)], Pen::solid(Colour::nth(subject), 9.0));
            end = start - point(44.0, 0.0);
        }
        let colour = if self.subjects.len() > 1 { BRIGHT } else { Colour::nth(0) };
        end = point(AREA.right, AREA.bottom + 58.0);
        for (mark, meaning) in self.marks.iter().rev() {
            let start = write(picture, font::fit(meaning, LABEL_SIZE, 130.0), end, MUTED);
            mark.draw(picture, &[&[start - point(44.0, 5.0), start - point(10.0, 5.0)]], colour);
            end = start - point(68.0, 0.0);
        }
    }
}

impl Mark {
    fn draw(self, picture: &mut Picture, runs: &[&[Point]], colour: Colour) {
        let pen = match self {
            Self::Line | Self::Beads => Pen::solid(colour, 2.0),
            Self::Faint => Pen { colour, width: 4.0, opacity: 0.35 },
            Self::Dashed => Pen::solid(colour.toward(BRIGHT, 0.65), 1.5),
        };
        for run in runs {
            match self {
                Self::Dashed => picture.stroke(dashes(run), pen),
                _ => picture.line(run, pen),
            }
            if self == Self::Beads || run.len() == 1 {
                picture.dots(run.to_vec(), Pen { width: 6.5, ..pen });
            }
        }
    }
}

/// The path through `points`, with the pen lifted for every other stretch.
fn dashes(points: &[Point]) -> Vec<Step> {
    let (mut path, mut is_down, mut left) = (vec![Step::Move(points[0])], true, DASH);
    for pair in points.windows(2) {
        let (length, mut done) = ((pair[1] - pair[0]).length(), 0.0);
        while length - done > left {
            done += left;
            let at = pair[0].toward(pair[1], done / length);
            path.push(if is_down { Step::Line(at) } else { Step::Move(at) });
            (is_down, left) = (!is_down, DASH);
        }
        left -= length - done;
        path.extend(is_down.then_some(Step::Line(pair[1])));
    }
    path
}
