//! The SVG back end.
//!
//! Lengths are whole tenths of a pixel and paths are relative, which makes the file small and quick to write.

use std::fmt::{self, Display, Write};

use base64::Engine;

use crate::geometry::{Point, Rect};
use crate::picture::{Anchor, Pen, Picture, Shape, Step, Text};
use crate::raster;
use crate::style::{Colour, GLOW, PAGE, SKY};

const FONTS: &str = "Inter,'Helvetica Neue','Segoe UI',Roboto,Arial,sans-serif";

pub fn encode(picture: &Picture) -> Vec<u8> {
    let mut svg = Svg::default();
    svg.document(picture).expect("writing to a string cannot fail");
    svg.out.into_bytes()
}

#[derive(Default)]
struct Svg {
    out: String,
    /// Where the current path has got to.
    cursor: [i32; 2],
    /// The colours whose glow has been defined.
    gradients: Vec<Colour>,
}

impl Svg {
    fn document(&mut self, picture: &Picture) -> fmt::Result {
        let (width, height) = (PAGE.width(), PAGE.height());
        let (right, bottom) = (tenths(width), tenths(height));
        writeln!(
            self.out,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {right} {bottom}" fill="none" stroke-linecap="round" stroke-linejoin="round" font-family="{FONTS}">"#
        )?;
        writeln!(self.out, "<title>{}</title>", escape(&picture.title))?;
        writeln!(self.out, r#"<rect width="{right}" height="{bottom}" fill="{SKY}"/>"#)?;
        if let Some(tones) = &picture.backdrop {
            let image = base64::engine::general_purpose::STANDARD.encode(raster::encode_backdrop(tones));
            writeln!(self.out, r#"<image width="{right}" height="{bottom}" href="data:image/png;base64,{image}"/>"#)?;
        }
        for shape in &picture.shapes {
            match shape {
                Shape::Stroke(path, pen) => self.path(pen, |svg| path.iter().for_each(|step| svg.step(step))),
                Shape::Dots(points, pen) => self.path(pen, |svg| points.iter().for_each(|&point| svg.dot(point))),
                Shape::Glow(centre, pen) => self.glow(*centre, pen),
                Shape::Block(area, colour) => self.block(*area, *colour),
                Shape::Text(text) => self.text(text),
            }?;
        }
        writeln!(self.out, "</svg>")
    }

    fn path(&mut self, pen: &Pen, write_steps: impl FnOnce(&mut Self)) -> fmt::Result {
        write!(self.out, r#"<path stroke="{}" stroke-width="{}""#, pen.colour, tenths(pen.width))?;
        if pen.opacity < 1.0 {
            write!(self.out, r#" stroke-opacity="{}""#, Fraction(pen.opacity))?;
        }
        self.out.push_str(r#" d=""#);
        self.cursor = [0, 0];
        write_steps(self);
        writeln!(self.out, r#""/>"#)
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Move(to) => self.command('m', &[*to]),
            Step::Line(to) => self.command('l', &[*to]),
            Step::Curve(points) => self.command('c', points),
        }
    }

    /// A line of no length shows only its round caps.
    fn dot(&mut self, at: Point) {
        self.command('m', &[at]);
        self.out.push_str("h0");
    }

    fn command(&mut self, letter: char, points: &[Point]) {
        self.out.push(letter);
        let origin = self.cursor;
        for point in points {
            self.cursor = [tenths(point.x), tenths(point.y)];
            self.number(self.cursor[0] - origin[0]);
            self.number(self.cursor[1] - origin[1]);
        }
    }

    fn number(&mut self, value: i32) {
        if value >= 0 && self.out.as_bytes().last().is_some_and(u8::is_ascii_digit) {
            self.out.push(' ');
        }
        self.out.push_str(itoa::Buffer::new().format(value));
    }

    fn glow(&mut self, centre: Point, pen: &Pen) -> fmt::Result {
        let colour = pen.colour;
        // Named by colour, so that several pictures can share one web page.
        let id = colour.to_string().replace('#', "glow-");
        if !self.gradients.contains(&colour) {
            self.gradients.push(colour);
            write!(self.out, r#"<radialGradient id="{id}">"#)?;
            for (index, &opacity) in GLOW.iter().enumerate() {
                let (offset, opacity) = (Fraction(index as f64 / (GLOW.len() - 1) as f64), Fraction(opacity));
                write!(self.out, r#"<stop offset="{offset}" stop-color="{colour}" stop-opacity="{opacity}"/>"#)?;
            }
            writeln!(self.out, "</radialGradient>")?;
        }
        let [x, y, radius] = [centre.x, centre.y, pen.width / 2.0].map(tenths);
        let opacity = Fraction(pen.opacity);
        writeln!(self.out, r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="url(#{id})" fill-opacity="{opacity}"/>"#)
    }

    fn block(&mut self, area: Rect, colour: Colour) -> fmt::Result {
        let [x, y, width, height] = [area.left, area.top, area.width(), area.height()].map(tenths);
        writeln!(self.out, r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{colour}"/>"#)
    }

    fn text(&mut self, text: &Text) -> fmt::Result {
        let [x, y, size] = [text.at.x, text.at.y, text.size].map(tenths);
        let (colour, content) = (text.colour, escape(&text.content));
        let anchor = match text.anchor {
            Anchor::Start => "start",
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        writeln!(
            self.out,
            r#"<text x="{x}" y="{y}" font-size="{size}" text-anchor="{anchor}" fill="{colour}" stroke="{SKY}" stroke-width="30" stroke-opacity=".55" paint-order="stroke">{content}</text>"#
        )
    }
}

fn tenths(pixels: f64) -> i32 {
    (pixels * 10.0 + 0.5) as i32
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// A number from 0 to 1, written to three places.
struct Fraction(f64);

impl Display for Fraction {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.0 * 1000.0 + 0.5) as u32 {
            1000.. => out.write_char('1'),
            thousandths => write!(out, ".{thousandths:03}"),
        }
    }
}

impl Display for Colour {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(out, "#{:06x}", u32::from_be_bytes([0, red, green, blue]))
    }
}
