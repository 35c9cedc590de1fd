//! A slice through the cells of a tree.

use pavane_core::vector::{self, Vector};

use crate::geometry::point;
use crate::orbits::{self, STAGE, View};
use crate::picture::{Pen, Picture, Step};
use crate::style::Colour;

/// Draws the `cells` that are cut by the plane through the smallest of them. All at once would be a tangle.
pub fn draw(picture: &mut Picture, cells: &[[Vector; 2]], view: &View) {
    let size = |[low, high]: &&[Vector; 2]| vector::distance(*low, *high);
    let Some([low, high]) = cells.iter().min_by(|a, b| size(a).total_cmp(&size(b))) else { return };
    let axis = view.line_of_sight();
    let depth = low[axis].midpoint(high[axis]);
    // Small cells crowd together, so they get a finer pen.
    let (mut large, mut small) = (Vec::new(), Vec::new());
    for corners in cells.iter().filter(|[low, high]| (low[axis]..=high[axis]).contains(&depth)) {
        let [from, to] = corners.map(|corner| view.project(corner));
        let path = if (to - from).length() > 24.0 { &mut large } else { &mut small };
        let (across, down) = (STAGE.left..=STAGE.right, STAGE.top..=STAGE.bottom);
        let [left, right] = [from.x, to.x].map(|x| x.clamp(STAGE.left, STAGE.right));
        let [top, bottom] = [to.y, from.y].map(|y| y.clamp(STAGE.top, STAGE.bottom));
        for x in [from.x, to.x].into_iter().filter(|x| across.contains(x) && top < bottom) {
            path.extend([Step::Move(point(x, top)), Step::Line(point(x, bottom))]);
        }
        for y in [from.y, to.y].into_iter().filter(|y| down.contains(y) && left < right) {
            path.extend([Step::Move(point(left, y)), Step::Line(point(right, y))]);
        }
    }
    picture.stroke(small, Pen { colour: Colour::nth(3), width: 0.6, opacity: 0.7 });
    picture.stroke(large, Pen { colour: Colour::nth(3), width: 1.0, opacity: 0.55 });
    orbits::draw_note(picture, "a slice through the smallest cell");
}
