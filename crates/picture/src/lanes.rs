//! Bars in rows: what each of some things did and when, or how they rank.

use crate::axis::{Axis, LABEL_SIZE};
use crate::chart::{AREA, LEGEND_BASELINE, Quantity, draw_subjects};
use crate::font::{self, CAP_HEIGHT};
use crate::geometry::{Rect, point};
use crate::picture::{Anchor, Picture};
use crate::style::{BRIGHT, Colour, MARGIN, MUTED, SKY};

/// The room for each row, and the height of its bars, when there are few.
const WIDEST_ROW: f64 = 210.0;
const THICKEST: f64 = 56.0;
/// A bar is at least so wide, or a brief one would not show.
const NARROWEST: f64 = 1.0;

/// A stretch of a [`Lane`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bar {
    /// The index of its [subject](Lanes::subjects), which sets its colour.
    pub subject: usize,
    /// Where it begins and ends.
    pub ends: [f64; 2],
    /// Whether it is dim and slender.
    pub is_faint: bool,
}

/// One row.
#[derive(Clone, Debug, Default)]
pub struct Lane {
    /// What stands to its left.
    pub label: String,
    /// What stands to its right, in columns.
    pub remarks: Vec<String>,
    /// From the back to the front.
    pub bars: Vec<Bar>,
}

/// Rows of bars along one linear axis.
#[derive(Clone, Debug, Default)]
pub struct Lanes {
    /// The heading.
    pub title: String,
    /// One small line under the heading.
    pub caption: String,
    /// What the rows show.
    pub topic: String,
    /// What runs rightward, from the start of the first bar.
    pub x: Quantity,
    /// What each colour stands for. An empty name is left out of the legend.
    pub subjects: Vec<String>,
    /// What a faint bar means.
    pub faint: String,
    /// From the top down: up to [`MOST`](Self::MOST).
    pub lanes: Vec<Lane>,
}

impl Lanes {
    /// More rows than this cannot be read.
    pub const MOST: usize = 36;

    /// Chooses the axis and draws the rows.
    pub fn draw(&self) -> Picture {
        let fit = |words: &String| font::fit(words, LABEL_SIZE, 180.0);
        let widest = |words: &mut dyn Iterator<Item = &String>| {
            words.map(|words| font::width(&fit(words), LABEL_SIZE)).fold(0.0, f64::max)
        };
        let columns = self.lanes.iter().map(|lane| lane.remarks.len()).max().unwrap_or(0).min(3);
        let width = |column| 28.0 + widest(&mut self.lanes.iter().filter_map(|lane| lane.remarks.get(column)));
        let widths: Vec<f64> = (0..columns).map(width).collect();
        let row = (AREA.height() / self.lanes.len() as f64).min(WIDEST_ROW);
        let area = Rect {
            left: AREA.left.max(MARGIN + 14.0 + widest(&mut self.lanes.iter().map(|lane| &lane.label))),
            right: AREA.right - widths.iter().sum::<f64>(),
            bottom: AREA.top + row * self.lanes.len().max(1) as f64,
            ..AREA
        };

        let (mut picture, across) = (Picture::blank(), self.axis());
        across.draw_along_bottom(&mut picture, area);
        for (number, lane) in self.lanes.iter().enumerate() {
            let y = area.top + row * (number as f64 + 0.5);
            for bar in lane.bars.iter().filter(|bar| bar.ends.iter().all(|end| end.is_finite())) {
                let [from, to] = bar.ends.map(|end| across.x(end, area));
                let (strength, share) = if bar.is_faint { (0.5, 0.22) } else { (0.9, 0.5) };
                let half_width = 0.5 * (to - from).abs().max(NARROWEST);
                let block = Rect::around(point(from.midpoint(to), y), half_width, share * THICKEST.min(0.5 * row));
                picture.block(block, SKY.toward(Colour::nth(bar.subject), strength));
            }
            let mut at = point(area.left - 14.0, y + CAP_HEIGHT * LABEL_SIZE / 2.0);
            picture.text(fit(&lane.label), at, Anchor::End, LABEL_SIZE, BRIGHT);
            at.x = area.right;
            for (column, (remark, width)) in lane.remarks.iter().zip(&widths).enumerate() {
                at.x += width;
                picture.text(fit(remark), at, Anchor::End, LABEL_SIZE, if column == 0 { BRIGHT } else { MUTED });
            }
        }
        let below = area.bottom + 58.0;
        picture.text(self.x.label(), point(area.centre().x, below), Anchor::Middle, LABEL_SIZE, MUTED);
        if self.lanes.iter().flat_map(|lane| &lane.bars).any(|bar| bar.is_faint) {
            let start = point(AREA.right - font::width(&fit(&self.faint), LABEL_SIZE), below);
            picture.block(Rect::around(start - point(27.0, 5.0), 17.0, 4.0), SKY.toward(BRIGHT, 0.4));
            picture.text(fit(&self.faint), start, Anchor::Start, LABEL_SIZE, MUTED);
        }
        let topic = font::fit(&self.topic, LABEL_SIZE, 400.0);
        picture.text(topic, point(MARGIN, LEGEND_BASELINE), Anchor::Start, LABEL_SIZE, MUTED);
        draw_subjects(&mut picture, &self.subjects);
        picture.with_heading(&self.title, &self.caption)
    }

    fn axis(&self) -> Axis {
        let bars = || self.lanes.iter().flat_map(|lane| &lane.bars);
        let ends = || bars().flat_map(|bar| bar.ends).filter(|end| end.is_finite());
        let [low, high] = [f64::min, f64::max].map(|pick| ends().reduce(pick).unwrap_or(0.0));
        // Time may run backward.
        if bars().any(|bar| bar.ends[1] < bar.ends[0]) { Axis::linear(high, low) } else { Axis::linear(low, high) }
    }
}
