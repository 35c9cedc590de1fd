//! Reads the marks out of an encoded picture.

use pavane_picture::{Format, Picture};

/// A place on the page, in pixels.
pub type Point = [f64; 2];

pub fn distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// What an SVG file shows.
#[derive(Default)]
pub struct Marks {
    /// Several points along each curve.
    pub on_curves: Vec<Point>,
    pub dots: Vec<Point>,
    /// The centres of the glowing bodies, heaviest first.
    pub bodies: Vec<Point>,
    pub texts: Vec<(String, Point)>,
}

impl Marks {
    /// Panics unless the SVG is well formed and its coordinates are whole numbers.
    pub fn of(picture: &Picture) -> Self {
        let svg = String::from_utf8(picture.encode(Format::Svg)).unwrap();
        let mut marks = Self::default();
        for node in roxmltree::Document::parse(&svg).unwrap().descendants() {
            let place = |names: [&str; 2]| names.map(|name| pixels(node.attribute(name).unwrap()));
            match node.tag_name().name() {
                "path" => marks.read_path(node.attribute("d").unwrap()),
                "text" => marks.texts.push((node.text().unwrap().into(), place(["x", "y"]))),
                "circle" if !marks.bodies.contains(&place(["cx", "cy"])) => marks.bodies.push(place(["cx", "cy"])),
                _ => {}
            }
        }
        marks
    }

    pub fn text(&self, wanted: &str) -> Option<Point> {
        self.texts.iter().find(|(text, _)| text == wanted).map(|&(_, at)| at)
    }

    fn read_path(&mut self, path: &str) {
        let mut cursor = [0.0; 2];
        let arguments = path.split(char::is_alphabetic).skip(1);
        for (command, arguments) in path.matches(char::is_alphabetic).zip(arguments) {
            let numbers: Vec<f64> = arguments.replace('-', " -").split_whitespace().map(pixels).collect();
            let points: Vec<Point> = numbers.chunks_exact(2).map(|xy| [cursor[0] + xy[0], cursor[1] + xy[1]]).collect();
            match command {
                "h" => self.dots.push(cursor),
                "c" => self.on_curves.extend([0.25, 0.5, 0.75, 1.0].map(|t| bezier(cursor, &points, t))),
                _ => {}
            }
            cursor = points.last().copied().unwrap_or(cursor);
        }
    }
}

fn pixels(tenths: &str) -> f64 {
    f64::from(tenths.parse::<i32>().unwrap()) / 10.0
}

fn bezier(start: Point, rest: &[Point], t: f64) -> Point {
    let s = 1.0 - t;
    [0, 1].map(|i| s.powi(3) * start[i] + 3.0 * s * t * (s * rest[0][i] + t * rest[1][i]) + t.powi(3) * rest[2][i])
}

/// Decodes the PNG into a function from a place to its red, green and blue.
pub fn pixel_reader(picture: &Picture) -> impl Fn(Point) -> [u8; 3] + use<> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(picture.encode(Format::Png))).read_info().unwrap();
    assert_eq!(reader.info().size(), (1200, 900));
    let mut bytes = vec![0; 3 * 1200 * 900];
    reader.next_frame(&mut bytes).unwrap();
    move |[x, y]| bytes.as_chunks().0[y as usize * 1200 + x as usize]
}
