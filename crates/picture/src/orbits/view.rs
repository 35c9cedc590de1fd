//! The projection from space to the page, and the key that explains it.

use super::STAGE;
use super::framing::Bounds;
use crate::geometry::{Point, point};
use crate::picture::{Anchor, Pen, Picture};
use crate::style::{MARGIN, MUTED, PAGE};
use crate::{font, numbers};
use pavane_core::vector::Vector;

/// Room at the edge of the stage for a body's glow and label.
const PADDING: f64 = 34.0;
const KEY_SIZE: f64 = 14.0;
/// The height of the scale bar, and the baseline of the words beside it.
const KEY_LINE: f64 = PAGE.bottom - 39.5;
const KEY_BASELINE: f64 = KEY_LINE + font::CAP_HEIGHT * KEY_SIZE / 2.0;

pub struct View {
    /// The coordinates that run rightward and upward.
    axes: [usize; 2],
    /// The point of space in the middle of the stage.
    centre: Vector,
    /// Pixels for each unit of length.
    scale: f64,
}

impl View {
    /// Fills the stage with the box, seen along z unless it is much flatter along x or y.
    pub fn of(bounds: Bounds) -> Self {
        let size @ [x, y, z] = bounds.size();
        let axes = match x.min(y) < 0.4 * z {
            false => [0, 1],
            true if x < y => [1, 2],
            true => [0, 2],
        };
        let centre = [0, 1, 2].map(|axis| bounds.low[axis].midpoint(bounds.high[axis]));
        let room = STAGE.inset(PADDING);
        let scale = (room.width() / size[axes[0]]).min(room.height() / size[axes[1]]);
        // A single point has no size, and any scale will do.
        Self { axes, centre, scale: if scale.is_normal() { scale } else { 200.0 } }
    }

    /// Pixels for each unit of length.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// The coordinate that runs into the page.
    pub fn line_of_sight(&self) -> usize {
        3 - self.axes[0] - self.axes[1]
    }

    pub fn project(&self, position: Vector) -> Point {
        let [right, up] = self.axes.map(|axis| (position[axis] - self.centre[axis]) * self.scale);
        STAGE.centre() + point(right, -up)
    }

    /// Draws a scale bar in the lower left corner and the two axes in the lower right.
    pub fn draw_key(&self, picture: &mut Picture, unit: Option<&str>) {
        let pen = Pen::solid(MUTED, 1.0);
        let y = KEY_LINE;

        let length = numbers::round_below(220.0 / self.scale);
        let (left, right) = (MARGIN + 0.5, MARGIN + 0.5 + (length * self.scale).min(220.0));
        picture.line(&[point(left, y), point(right, y)], pen);
        for x in [left, right] {
            picture.line(&[point(x, y - 4.0), point(x, y + 4.0)], pen);
        }
        let label = format!("{} {}", numbers::write(length, length), unit.unwrap_or(""));
        picture.text(
            font::fit(&label, KEY_SIZE, 400.0),
            point(right + 12.0, KEY_BASELINE),
            Anchor::Start,
            KEY_SIZE,
            MUTED,
        );

        let corner = point(PAGE.right - MARGIN - 39.5, y);
        for (axis, direction) in self.axes.into_iter().zip([point(1.0, 0.0), point(0.0, -1.0)]) {
            let tip = corner + direction * 26.0;
            picture.line(&[corner, tip], pen);
            picture.arrowhead(tip, direction * 4.0, pen);
            let at = tip + direction * 11.0 + point(0.0, 4.0);
            picture.text(["x", "y", "z"][axis].into(), at, Anchor::Middle, KEY_SIZE, MUTED);
        }
    }
}

/// Writes a remark on the frame of reference beside the axes.
pub fn draw_note(picture: &mut Picture, note: &str) {
    picture.text(
        font::fit(note, KEY_SIZE, 560.0),
        point(PAGE.right - MARGIN - 60.0, KEY_BASELINE),
        Anchor::End,
        KEY_SIZE,
        MUTED,
    );
}
