//! Points, rectangles and curves on the page, in pixels, with y downward.

use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

pub const fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Point {
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    pub fn unit(self) -> Self {
        self * self.length().recip()
    }

    /// The angle between two directions, from 0 to π.
    pub fn angle_to(self, other: Self) -> f64 {
        self.dot(other.perpendicular()).atan2(self.dot(other)).abs()
    }

    pub fn perpendicular(self) -> Self {
        point(-self.y, self.x)
    }

    pub fn toward(self, other: Self, fraction: f64) -> Self {
        self + (other - self) * fraction
    }

    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite()
    }
}

impl Add for Point {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        point(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Point {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        point(self.x * factor, self.y * factor)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rect {
    pub fn around(centre: Point, half_width: f64, half_height: f64) -> Self {
        let Point { x, y } = centre;
        Self { left: x - half_width, top: y - half_height, right: x + half_width, bottom: y + half_height }
    }

    pub const fn inset(self, by: f64) -> Self {
        Self { left: self.left + by, top: self.top + by, right: self.right - by, bottom: self.bottom - by }
    }

    pub fn width(self) -> f64 {
        self.right - self.left
    }

    pub fn height(self) -> f64 {
        self.bottom - self.top
    }

    pub fn centre(self) -> Point {
        point(self.left, self.top).toward(point(self.right, self.bottom), 0.5)
    }

    pub fn contains(self, Point { x, y }: Point) -> bool {
        self.left <= x && x <= self.right && self.top <= y && y <= self.bottom
    }

    pub fn encloses(self, other: Self) -> bool {
        self.contains(point(other.left, other.top)) && self.contains(point(other.right, other.bottom))
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.left <= other.right && other.left <= self.right && self.top <= other.bottom && other.top <= self.bottom
    }

    /// Where the line from the centre to a point outside meets the edge.
    pub fn edge_toward(self, outside: Point) -> Point {
        let Point { x, y } = outside - self.centre();
        self.centre().toward(outside, (self.width() / x.abs()).min(self.height() / y.abs()) / 2.0)
    }
}

/// A cubic Bézier curve: its start, two control points and its end.
#[derive(Clone, Copy, Debug)]
pub struct Curve(pub [Point; 4]);

impl Curve {
    /// The polar form, from which both points and parts of the curve follow.
    fn blossom(&self, r: f64, s: f64, t: f64) -> Point {
        let [a, b, c, d] = self.0;
        let [a, b, c] = [a.toward(b, r), b.toward(c, r), c.toward(d, r)];
        a.toward(b, s).toward(b.toward(c, s), t)
    }

    pub fn at(&self, t: f64) -> Point {
        self.blossom(t, t, t)
    }

    pub fn part(&self, from: f64, to: f64) -> Self {
        Self([self.at(from), self.blossom(from, from, to), self.blossom(from, to, to), self.at(to)])
    }

    /// The mean of the chord and the control polygon: within 1% for a gentle curve.
    pub fn length(&self) -> f64 {
        let [a, b, c, d] = self.0;
        ((b - a).length() + (c - b).length() + (d - c).length() + (d - a).length()) / 2.0
    }

    /// The angle through which the curve turns, counting left and right alike.
    pub fn turn(&self) -> f64 {
        let [a, b, c, d] = self.0;
        (b - a).angle_to(c - b) + (c - b).angle_to(d - c)
    }

    /// The ends of straight pieces that stay within `tolerance` of the curve, by Wang's bound.
    pub fn flatten(self, tolerance: f64) -> impl Iterator<Item = Point> {
        let [a, b, c, d] = self.0;
        let bend = (a + c - b * 2.0).length().max((b + d - c * 2.0).length());
        let pieces = (0.75 * bend / tolerance).sqrt() as u32 + 1;
        (1..=pieces).map(move |piece| self.at(f64::from(piece) / f64::from(pieces)))
    }

    /// The part from where the curve first enters `area` to where it last leaves.
    pub fn clip(self, area: Rect) -> Option<Self> {
        if self.0.iter().all(|&point| area.contains(point)) {
            return Some(self);
        }
        if !self.0.iter().all(|point| point.length().is_finite()) {
            return None;
        }
        let part = self.part(self.first_inside(area, 0.0, 1.0)?, self.first_inside(area, 1.0, 0.0)?);
        // Rounding can ruin a curve that is astronomically longer than the page.
        part.0.iter().all(|&point| area.inset(-area.width()).contains(point)).then_some(part)
    }

    /// The first parameter between `from` and `to` whose point is in `area`, by halving.
    fn first_inside(&self, area: Rect, from: f64, to: f64) -> Option<f64> {
        let part = self.part(from, to);
        if area.contains(part.0[0]) {
            return Some(from);
        }
        let all = |beyond: &dyn Fn(&Point) -> bool| part.0.iter().all(beyond);
        if all(&|p| p.x < area.left)
            || all(&|p| p.x > area.right)
            || all(&|p| p.y < area.top)
            || all(&|p| p.y > area.bottom)
        {
            return None;
        }
        if part.length() < 0.1 || (to - from).abs() < 1e-12 {
            return Some(from);
        }
        let middle = from.midpoint(to);
        self.first_inside(area, from, middle).or_else(|| self.first_inside(area, middle, to))
    }
}
