//! Curves on two axes.

use crate::axis::{Axis, LABEL_SIZE};
use crate::font;
use crate::geometry::{Point, Rect, point};
use crate::picture::{Anchor, Pen, Picture, Step};
use crate::style::{BRIGHT, Colour, MARGIN, MUTED, PAGE, SKY};

pub const AREA: Rect = Rect { left: MARGIN + 64.0, top: 172.0, right: PAGE.right - MARGIN - 24.0, bottom: 800.0 };
pub const LEGEND_BASELINE: f64 = 138.0;
/// The room to the right of the curves for the words at their ends.
const END_ROOM: f64 = 40.0;
const DASH: f64 = 7.0;
/// The room between two panels, for the name of the lower one's quantity.
const PANEL_GAP: f64 = 62.0;
/// A line of more points than this is drawn finer, and only through the extremes of each half pixel.
const MOST_BOLD: usize = 1200;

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
    /// Bars from the foot of the chart. Each two points are the upper corners of one.
    Bars,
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
    /// What runs upward. A linear axis includes zero, unless it [is close](Self::is_close).
    pub y: Quantity,
    /// Whether a linear upward axis spans only the values, so that a ripple on a large mean shows.
    pub is_close: bool,
    /// What each colour stands for: up to about six. An empty name is left out of the legend.
    pub subjects: Vec<String>,
    /// What each mark stands for.
    pub marks: Vec<(Mark, String)>,
    /// From the back to the front.
    pub series: Vec<Series>,
    /// Peaks to mark and to name, the most important first.
    pub notes: Vec<((f64, f64), String)>,
}

impl Quantity {
    fn place(&self, value: f64) -> f64 {
        if self.logarithmic { value.log10() } else { value }
    }

    pub(crate) fn label(&self) -> String {
        let words = self.unit.as_ref().map_or(self.name.clone(), |unit| format!("{} ({unit})", self.name));
        font::fit(&words, LABEL_SIZE, 400.0)
    }
}

impl Chart {
    /// Chooses the axes and draws the chart.
    pub fn draw(&self) -> Picture {
        self.draw_over(&[])
    }

    /// The same, with more panels `below` it. They share its heading, its legend and its rightward axis.
    pub fn draw_over(&self, below: &[Self]) -> Picture {
        let panels: Vec<(&Self, Axis)> = [self].into_iter().chain(below).map(|panel| (panel, panel.axes().1)).collect();
        let has_tags = self.series.iter().any(|series| !series.tag.is_empty());
        let left = panels.iter().map(|(_, up)| up.label_width() + 38.0).fold(AREA.left, f64::max);
        let whole = Rect { left, right: AREA.right - if has_tags { END_ROOM } else { 0.0 }, ..AREA };
        let (mut picture, across) = (Picture::blank(), self.axes().0);
        let pitch = (whole.height() + PANEL_GAP) / panels.len() as f64;
        for (number, (panel, up)) in panels.iter().enumerate() {
            let top = whole.top + pitch * number as f64;
            let area = Rect { top, bottom: top + pitch - PANEL_GAP, ..whole };
            let grid = if number == below.len() { &across } else { &across.unlabelled() };
            grid.draw_along_bottom(&mut picture, area);
            up.draw_along_left(&mut picture, area);
            let baseline = if number == 0 { LEGEND_BASELINE } else { top - 20.0 };
            picture.text(panel.y.label(), point(MARGIN, baseline), Anchor::Start, LABEL_SIZE, MUTED);
            let place = |(x, y)| point(across.x(x, area), up.y(y, area));
            panel.draw_series(&mut picture, area, place);
            panel.draw_notes(&mut picture, area, place);
        }
        picture.text(self.x.label(), point(whole.centre().x, whole.bottom + 58.0), Anchor::Middle, LABEL_SIZE, MUTED);
        self.draw_legend(&mut picture);
        picture.with_heading(&self.title, &self.caption)
    }

    fn draw_series(&self, picture: &mut Picture, area: Rect, place: impl Fn((f64, f64)) -> Point) {
        let mut tags: Vec<Point> = Vec::new();
        for series in &self.series {
            let points: Vec<Point> = self.places(series).map(&place).collect();
            let is_shown = |at: &Point| at.is_finite() && area.inset(-1.0).contains(*at);
            let runs: Vec<&[Point]> = points.split(|at| !is_shown(at)).filter(|run| !run.is_empty()).collect();
            series.mark.draw(picture, &runs, Colour::nth(series.subject), area.bottom);
            let end = runs.last().map(|run| run[run.len() - 1]).filter(|_| !series.tag.is_empty());
            if let Some(end) = end.filter(|end| tags.iter().all(|other| (other.y - end.y).abs() > LABEL_SIZE)) {
                let (tag, at) = (font::fit(&series.tag, LABEL_SIZE, END_ROOM + 24.0), end + point(10.0, 5.0));
                picture.text(tag, at, Anchor::Start, LABEL_SIZE, Colour::nth(series.subject));
                tags.push(end);
            }
        }
    }

    /// Writes each note level with its point, at the nearest place that is above the curves and clear of earlier notes.
    fn draw_notes(&self, picture: &mut Picture, area: Rect, place: impl Fn((f64, f64)) -> Point) {
        if self.notes.is_empty() {
            return;
        }
        let curves: Vec<Point> = self.series.iter().flat_map(|series| self.places(series)).map(&place).collect();
        let (skyline, mut taken) = (extremes(&curves), Vec::<Rect>::new());
        for ((x, y), words) in &self.notes {
            let (at, words) = (place((self.x.place(*x), self.y.place(*y))), font::fit(words, LABEL_SIZE, 200.0));
            if !area.inset(-8.0).contains(at) {
                continue;
            }
            let half_width = font::width(&words, LABEL_SIZE) / 2.0 + 6.0;
            let distances = (1..40).map(|step| half_width + 8.0 * f64::from(step));
            let mut rooms =
                distances.flat_map(|far| [far, -far]).map(|x| Rect::around(at + point(x, 0.0), half_width, 9.0));
            let is_free = |room: &Rect| {
                let column = Rect { top: f64::NEG_INFINITY, ..*room };
                let is_clear =
                    !skyline.iter().any(|&at| column.contains(at)) && !taken.iter().any(|it| it.overlaps(*room));
                is_clear && area.left <= room.left && room.right <= area.right
            };
            if let Some(room) = rooms.find(is_free) {
                let leader = [at, point(at.x.clamp(room.left, room.right), at.y)];
                picture.line(&leader, Pen { colour: BRIGHT, width: 1.0, opacity: 0.4 });
                picture.text(words, room.centre() + point(0.0, 5.0), Anchor::Middle, LABEL_SIZE, BRIGHT);
                taken.push(room);
            }
            picture.dots(vec![at], Pen::solid(BRIGHT, 6.5));
        }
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
            // The shortest bar must have some height.
            true if self.series.iter().any(|series| series.mark == Mark::Bars) => Axis::logarithmic(low - 0.2, high),
            true => Axis::logarithmic(low, high),
            false if self.is_close => Axis::linear(low - 0.06 * (high - low), high + 0.06 * (high - low)),
            false => Axis::linear(1.08 * low.min(0.0), 1.08 * high.max(0.0)),
        };
        (across, up)
    }

    /// The subjects above the chart, and the marks below it.
    fn draw_legend(&self, picture: &mut Picture) {
        draw_subjects(picture, &self.subjects);
        let colour = if self.subjects.len() > 1 { BRIGHT } else { Colour::nth(0) };
        let mut end = point(AREA.right, AREA.bottom + 58.0);
        for (mark, meaning) in self.marks.iter().rev() {
            let start = write(picture, font::fit(meaning, LABEL_SIZE, 130.0), end, MUTED);
            mark.draw(picture, &[&[start - point(44.0, 5.0), start - point(10.0, 5.0)]], colour, end.y);
            end = start - point(68.0, 0.0);
        }
    }
}

/// Writes `words` up to `end`, and returns where they start.
fn write(picture: &mut Picture, words: String, end: Point, colour: Colour) -> Point {
    let start = end - point(font::width(&words, LABEL_SIZE), 0.0);
    picture.text(words, start, Anchor::Start, LABEL_SIZE, colour);
    start
}

/// The legend of colours, in the upper right.
pub fn draw_subjects(picture: &mut Picture, subjects: &[String]) {
    let named = || subjects.iter().enumerate().filter(|(_, name)| !name.is_empty());
    let (mut end, room) = (point(AREA.right, LEGEND_BASELINE), 660.0 / named().count().max(2) as f64 - 44.0);
    for (subject, name) in named().rev() {
        let start = write(picture, font::fit(name, LABEL_SIZE, room.max(20.0)), end, BRIGHT);
        picture.dots(vec![start - point(14.0, 5.0)], Pen::solid(Colour::nth(subject), 9.0));
        end = start - point(44.0, 0.0);
    }
}

impl Mark {
    /// Bars stand on `foot`.
    fn draw(self, picture: &mut Picture, runs: &[&[Point]], colour: Colour, foot: f64) {
        let pen = match self {
            Self::Line | Self::Beads | Self::Bars => Pen::solid(colour, 2.0),
            Self::Faint => Pen { colour, width: 4.0, opacity: 0.35 },
            Self::Dashed => Pen::solid(colour.toward(BRIGHT, 0.65), 1.5),
        };
        for run in runs {
            match self {
                Self::Dashed => picture.stroke(dashes(run), pen),
                Self::Bars => {
                    for corners in run.chunks_exact(2) {
                        let (left, right, top) = (corners[0].x, corners[1].x, corners[0].y);
                        let gap = (0.08 * (right - left)).max(1.0);
                        let bar = Rect { left: left + gap, top, right: right - gap, bottom: foot };
                        picture.block(bar, SKY.toward(colour, 0.9));
                    }
                }
                Self::Line if run.len() > MOST_BOLD => picture.line(&extremes(run), Pen { width: 1.2, ..pen }),
                _ => picture.line(run, pen),
            }
            if self == Self::Beads || run.len() == 1 {
                picture.dots(run.to_vec(), Pen { width: 6.5, ..pen });
            }
        }
    }
}

/// The highest and the lowest of the `points` in each half pixel across, in their order.
fn extremes(points: &[Point]) -> Vec<Point> {
    let mut kept = Vec::new();
    for column in points.chunk_by(|a, b| (2.0 * a.x) as i32 == (2.0 * b.x) as i32) {
        let by_height = |&a: &usize, &b: &usize| column[a].y.total_cmp(&column[b].y);
        let mut ends = [(0..column.len()).min_by(by_height), (0..column.len()).max_by(by_height)];
        ends.sort_unstable();
        kept.extend(ends.into_iter().flatten().map(|end| column[end]));
    }
    kept.dedup();
    kept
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
