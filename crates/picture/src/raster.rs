//! The PNG back end.
//!
//! Every mark but text and blocks is made by a round pen, so a pixel's coverage follows from its distance to the pen's
//! path. That anti-aliases hairlines and dust smoothly, and needs no outlines.

use std::ops::Range;

use crate::font;
use crate::geometry::{Curve, Point, Rect, point};
use crate::picture::{Pen, Picture, Shape, Step, Text};
use crate::style::{Colour, GLOW, HEIGHT, SKY, WIDTH, shade};

pub fn encode(picture: &Picture) -> Vec<u8> {
    let mut canvas = Canvas::new();
    if let Some(tones) = &picture.backdrop {
        let palette = palette();
        canvas.pixels.iter_mut().zip(tones).for_each(|(pixel, &tone)| *pixel = palette[usize::from(tone)]);
    }
    for shape in &picture.shapes {
        match shape {
            Shape::Stroke(path, pen) => canvas.stroke(path, pen),
            Shape::Dots(points, pen) => canvas.dots(points, pen),
            Shape::Glow(centre, pen) => canvas.glow(*centre, pen),
            Shape::Block(area, colour) => canvas.block(*area, *colour),
            Shape::Text(text) => canvas.text(text),
        }
    }
    canvas.compress().expect("a whole image can be written to memory")
}

/// A backdrop alone, as a PNG of one byte to the pixel.
pub fn encode_backdrop(tones: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, WIDTH as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette().into_flattened());
    // The palette is in order of brightness, so neighbouring pixels have neighbouring indices.
    encoder.set_filter(png::Filter::Paeth);
    let write = |mut writer: png::Writer<_>| writer.write_image_data(tones).and_then(|()| writer.finish());
    encoder.write_header().and_then(write).expect("a whole image can be written to memory");
    bytes
}

fn palette() -> Vec<[u8; 3]> {
    (0..=255).map(|tone| shade(tone).0).collect()
}

struct Canvas {
    pixels: Vec<[u8; 3]>,
    /// How much of each pixel the shape in progress covers. It is painted in one go, so that joints do not show.
    coverage: Vec<u8>,
    /// The pixels whose coverage is not zero.
    covered: Vec<u32>,
}

impl Canvas {
    fn new() -> Self {
        Self { pixels: [SKY.0].repeat(WIDTH * HEIGHT), coverage: vec![0; WIDTH * HEIGHT], covered: Vec::new() }
    }

    fn stroke(&mut self, path: &[Step], pen: &Pen) {
        // Corners do not show on a wide, faint stroke, and each costs a whole tip of the pen.
        let tolerance = if pen.opacity < 0.05 { 0.04 * pen.width } else { 0.06 };
        let mut cursor = Point::default();
        for &step in path {
            let start = cursor;
            let mut draw_to = |end| self.segment(std::mem::replace(&mut cursor, end), end, pen.width);
            match step {
                Step::Move(to) => cursor = to,
                Step::Line(to) => draw_to(to),
                Step::Curve([first, second, end]) => {
                    Curve([start, first, second, end]).flatten(tolerance).for_each(draw_to)
                }
            }
        }
        self.paint(pen.colour, pen.opacity);
    }

    fn dots(&mut self, points: &[Point], pen: &Pen) {
        for &point in points {
            self.segment(point, point, pen.width);
        }
        self.paint(pen.colour, pen.opacity);
    }

    fn glow(&mut self, centre: Point, pen: &Pen) {
        let radius = pen.width / 2.0;
        for row in span(centre.y - radius, centre.y + radius, HEIGHT) {
            for column in span(centre.x - radius, centre.x + radius, WIDTH) {
                let stop = (middle(column, row) - centre).length() / radius * (GLOW.len() - 1) as f64;
                let index = stop as usize;
                if let Some([inner, outer, ..]) = GLOW.get(index..) {
                    let opacity = pen.opacity * (inner + (outer - inner) * (stop - index as f64));
                    blend(&mut self.pixels[row * WIDTH + column], pen.colour, opacity);
                }
            }
        }
    }

    fn block(&mut self, area: Rect, colour: Colour) {
        for row in span(area.top, area.bottom, HEIGHT) {
            span(area.left, area.right, WIDTH).for_each(|column| self.pixels[row * WIDTH + column] = colour.0);
        }
    }

    fn text(&mut self, text: &Text) {
        let mut ink = Vec::new();
        font::rasterise(text, |x, y, coverage| ink.push((point(x, y), coverage)));
        // The outline is the same ink, spread to its neighbours.
        for (spread, colour, opacity) in [(1.0, SKY, 0.7), (0.0, text.colour, 1.0)] {
            for &(Point { x, y }, coverage) in ink.iter().filter(|(_, coverage)| *coverage > 0.004) {
                for row in span(y - spread, y + spread + 1.0, HEIGHT) {
                    for column in span(x - spread, x + spread + 1.0, WIDTH) {
                        self.cover(column, row, coverage);
                    }
                }
            }
            self.paint(colour, opacity);
        }
    }

    /// Covers the pixels that a pen of this width touches on its way from `start` to `end`.
    fn segment(&mut self, start: Point, end: Point, width: f64) {
        let reach = width / 2.0 + 0.5;
        let along = end - start;
        let per_length_squared = 1.0 / along.dot(along).max(1e-12);
        let (left, right) = (start.x.min(end.x) - reach, start.x.max(end.x) + reach);
        // Each row needs only the columns near the line; a level line needs them all.
        let (slope, half_run) = match along.y.abs() > 1e-6 {
            true => (along.x / along.y, reach * along.length() / along.y.abs()),
            false => (0.0, f64::INFINITY),
        };
        for row in span(start.y.min(end.y) - reach, start.y.max(end.y) + reach, HEIGHT) {
            let crossing = start.x + slope * (middle(0, row).y - start.y);
            for column in span(left.max(crossing - half_run), right.min(crossing + half_run), WIDTH) {
                let offset = middle(column, row) - start;
                let nearest = along * (offset.dot(along) * per_length_squared).clamp(0.0, 1.0);
                self.cover(column, row, (reach - (offset - nearest).length()).min(width));
            }
        }
    }

    fn cover(&mut self, column: usize, row: usize, coverage: f64) {
        let (index, coverage) = (row * WIDTH + column, (coverage * 255.0) as u8);
        let known = &mut self.coverage[index];
        if *known == 0 && coverage > 0 {
            self.covered.push(index as u32);
        }
        *known = coverage.max(*known);
    }

    fn paint(&mut self, colour: Colour, opacity: f64) {
        for index in self.covered.drain(..) {
            let coverage = std::mem::take(&mut self.coverage[index as usize]);
            blend(&mut self.pixels[index as usize], colour, opacity / 255.0 * f64::from(coverage));
        }
    }

    fn compress(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, WIDTH as u32, HEIGHT as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fastest);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}

fn blend(pixel: &mut [u8; 3], colour: Colour, opacity: f64) {
    *pixel = Colour(*pixel).toward(colour, opacity).0;
}

fn middle(column: usize, row: usize) -> Point {
    point(column as i32 as f64 + 0.5, row as i32 as f64 + 0.5)
}

/// The columns or rows, of `count` in all, whose middles lie between two coordinates.
fn span(from: f64, to: f64, count: usize) -> Range<usize> {
    (from + 0.5) as u32 as usize..count.min((to + 0.5) as u32 as usize)
}
