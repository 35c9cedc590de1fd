//! From mass to colour, on a logarithmic scale.

use super::smoothing::Field;
use crate::geometry::point;
use crate::picture::{Anchor, Pen, Picture};
use crate::style::{HEIGHT, MARGIN, MUTED, PAGE, WIDTH, shade};
use crate::{font, numbers};

/// The scale spans between so many decades.
const DECADES: [f64; 2] = [1.5, 5.0];
const KEY_WIDTH: f64 = 240.0;
const KEY_LINE: f64 = 56.0;
const KEY_SIZE: f64 = 14.0;

/// The logarithms of the mass in a pixel that is as dark as the sky, and in one that is white.
pub struct Tones {
    low: f64,
    high: f64,
}

impl Tones {
    /// From the fainter parts of the page to its brightest.
    pub fn spanning(masses: &[f64]) -> Self {
        let high = masses.iter().copied().fold(f64::MIN_POSITIVE, f64::max).log10();
        let mut sample: Vec<f64> = masses.iter().copied().step_by(37).collect();
        let rank = sample.len() / 5;
        let faint = sample.select_nth_unstable_by(rank, f64::total_cmp).1.log10();
        // An empty sky gives no floor, and the widest scale would then wash out an even crowd.
        let total: f64 = masses.iter().sum();
        let typical = masses.iter().filter(|&&mass| mass > 0.0).map(|mass| mass / total * mass.log10()).sum::<f64>();
        let low = (faint - 0.1).max(typical - 2.6);
        Self { low: high - (high - low).clamp(DECADES[0], DECADES[1]), high }
    }

    /// The same with a dimmer glow, against which white points show.
    pub fn dimmed(self) -> Self {
        Self { high: self.high + 0.4 * (self.high - self.low), ..self }
    }

    fn fraction(&self, logarithm: f64) -> f64 {
        (logarithm - self.low) / (self.high - self.low)
    }

    /// The [`shade`] of each pixel.
    pub fn paint(&self, field: &Field) -> Vec<u8> {
        let tone = |(index, (mass, &spark)): (usize, (&f64, &f32))| {
            let glow = self.fraction(mass.log10()).clamp(0.0, 1.0);
            // The heading and the keys need a dark ground.
            let row = (index / WIDTH) as f64;
            let veil = ((row - 20.0) / 110.0).min((HEIGHT as f64 - row) / 80.0).clamp(0.0, 1.0);
            let lit = glow + (1.0 - glow) * f64::from(spark).min(0.9);
            (255.0 * lit * (1.0 - 0.6 * (1.0 - veil).powi(2)) + 0.5) as u8
        };
        field.masses.iter().zip(&field.sparks).enumerate().map(tone).collect()
    }

    /// Draws the scale in the upper right corner, for a view with so many pixels to the unit of length.
    pub fn draw_key(&self, picture: &mut Picture, scale: f64, legend: &str) {
        let (left, shift) = (PAGE.right - MARGIN - KEY_WIDTH, 2.0 * scale.log10());
        let at = |fraction: f64| point(left + fraction * KEY_WIDTH, KEY_LINE);
        for tone in (0..=255).step_by(3) {
            picture.dots(vec![at(f64::from(tone) / 255.0)], Pen::solid(shade(tone), 8.0));
        }
        for exponent in (self.low + shift).ceil() as i32..=(self.high + shift).floor() as i32 {
            let tick = at(self.fraction(f64::from(exponent) - shift));
            picture.line(&[tick + point(0.0, 7.0), tick + point(0.0, 11.0)], Pen::solid(MUTED, 1.0));
            picture.text(numbers::power_of_ten(exponent), tick + point(0.0, 28.0), Anchor::Middle, KEY_SIZE, MUTED);
        }
        picture.text(font::fit(legend, KEY_SIZE, 300.0), at(1.0) + point(4.0, -14.0), Anchor::End, KEY_SIZE, MUTED);
    }
}
