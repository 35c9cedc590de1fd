//! The display list: what plots draw into and back ends read from.

use crate::geometry::{Curve, Point, Rect, point};
use crate::style::{BRIGHT, Colour, MARGIN, MUTED, PAGE};
use crate::{font, raster, svg};

/// A file format for a [`Picture`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Vector graphics, whose text is set in the viewer's fonts.
    Svg,
    /// 1200 × 900 pixels, with text in a built-in Latin, Greek and Cyrillic font.
    Png,
}

/// A finished drawing.
#[derive(Clone, Debug)]
pub struct Picture {
    pub(crate) title: String,
    /// The [shade](crate::style::shade) of each pixel, row by row, in place of the sky.
    pub(crate) backdrop: Option<Vec<u8>>,
    /// From the back to the front.
    pub(crate) shapes: Vec<Shape>,
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    /// A path that is no brighter where it crosses itself.
    Stroke(Vec<Step>, Pen),
    /// Single touches of the pen.
    Dots(Vec<Point>, Pen),
    /// A disc of the pen's width that fades toward its rim.
    Glow(Point, Pen),
    /// Whole pixels, so that neighbours meet without a seam.
    Block(Rect, Colour),
    Text(Text),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    Move(Point),
    Line(Point),
    /// Two control points and the end.
    Curve([Point; 3]),
}

/// A pen with a round tip.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pen {
    pub colour: Colour,
    pub width: f64,
    pub opacity: f64,
}

impl Pen {
    pub fn solid(colour: Colour, width: f64) -> Self {
        Self { colour, width, opacity: 1.0 }
    }
}

/// One line of text. Back ends outline it in the sky's colour, so that it can be read over anything.
#[derive(Clone, Debug)]
pub(crate) struct Text {
    pub content: String,
    /// A point on the baseline.
    pub at: Point,
    pub anchor: Anchor,
    pub size: f64,
    pub colour: Colour,
}

/// Which part of a text is held in place. It stays there even if a viewer substitutes a wider font.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

impl Anchor {
    /// The share of the text's width that lies to the left.
    pub fn share(self) -> f64 {
        match self {
            Self::Start => 0.0,
            Self::Middle => 0.5,
            Self::End => 1.0,
        }
    }
}

impl Picture {
    /// The bytes of a file in the given format.
    pub fn encode(&self, format: Format) -> Vec<u8> {
        match format {
            Format::Svg => svg::encode(self),
            Format::Png => raster::encode(self),
        }
    }

    pub(crate) fn blank() -> Self {
        Self { title: String::new(), backdrop: None, shapes: Vec::new() }
    }

    /// Puts the title and the caption over whatever has been drawn.
    pub(crate) fn with_heading(mut self, title: &str, caption: &str) -> Self {
        let room = PAGE.inset(MARGIN).width();
        // A backdrop has its key in the other corner.
        let room = room - if self.backdrop.is_some() { 320.0 } else { 0.0 };
        self.title = font::fit(title, 27.0, room);
        self.text(self.title.clone(), point(MARGIN, 62.0), Anchor::Start, 27.0, BRIGHT);
        self.text(font::fit(caption, 15.0, room), point(MARGIN, 89.0), Anchor::Start, 15.0, MUTED);
        self
    }

    pub(crate) fn stroke(&mut self, path: Vec<Step>, pen: Pen) {
        if !path.is_empty() {
            self.shapes.push(Shape::Stroke(path, pen));
        }
    }

    pub(crate) fn line(&mut self, points: &[Point], pen: Pen) {
        let step = |(index, &point)| if index == 0 { Step::Move(point) } else { Step::Line(point) };
        self.stroke(points.iter().enumerate().map(step).collect(), pen);
    }

    /// Draws two barbs that point along `direction` and reach back by its length.
    pub(crate) fn arrowhead(&mut self, tip: Point, direction: Point, pen: Pen) {
        let (back, side) = (tip - direction, direction.perpendicular() * 0.7);
        self.line(&[back + side, tip, back - side], pen);
    }

    /// Strokes the curves as one path, lifting the pen where they do not meet.
    pub(crate) fn curves(&mut self, curves: impl IntoIterator<Item = Curve>, pen: Pen) {
        let mut path = Vec::new();
        for Curve([start, rest @ ..]) in curves {
            if !matches!(path.last(), Some(&Step::Curve([.., end])) if (end - start).length() < 0.01) {
                path.push(Step::Move(start));
            }
            path.push(Step::Curve(rest));
        }
        self.stroke(path, pen);
    }

    pub(crate) fn dots(&mut self, points: Vec<Point>, pen: Pen) {
        if !points.is_empty() {
            self.shapes.push(Shape::Dots(points, pen));
        }
    }

    pub(crate) fn glow(&mut self, centre: Point, pen: Pen) {
        self.shapes.push(Shape::Glow(centre, pen));
    }

    /// Fills the pixels of `area`, or at least one row and one column of them.
    pub(crate) fn block(&mut self, area: Rect, colour: Colour) {
        let (left, top) = (area.left.round(), area.top.round());
        let (right, bottom) = (area.right.round().max(left + 1.0), area.bottom.round().max(top + 1.0));
        let area = Rect { left, top, right, bottom };
        // Of many in one place, only the last would show.
        if matches!(self.shapes.last(), Some(Shape::Block(last, _)) if area.encloses(*last)) {
            self.shapes.pop();
        }
        self.shapes.push(Shape::Block(area, colour));
    }

    /// Words that come from the user must have been through [`font::fit`].
    pub(crate) fn text(&mut self, content: String, at: Point, anchor: Anchor, size: f64, colour: Colour) {
        if !content.is_empty() {
            self.shapes.push(Shape::Text(Text { content, at, anchor, size, colour }));
        }
    }
}
