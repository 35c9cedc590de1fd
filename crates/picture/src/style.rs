//! The page and the colours that all plots share.

use crate::geometry::Rect;

pub const PAGE: Rect = Rect { left: 0.0, top: 0.0, right: 1200.0, bottom: 900.0 };
pub const WIDTH: usize = PAGE.right as usize;
pub const HEIGHT: usize = PAGE.bottom as usize;
/// The space between the edge of the page and any heading or legend.
pub const MARGIN: f64 = 48.0;

/// Red, green and blue, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub [u8; 3]);

pub const SKY: Colour = Colour([0x08, 0x0b, 0x17]);
pub const WHITE: Colour = Colour([0xff; 3]);
pub const BRIGHT: Colour = Colour([0xec, 0xef, 0xf8]);
pub const MUTED: Colour = Colour([0x8d, 0x97, 0xb3]);
pub const STARLIGHT: Colour = Colour([0x8f, 0xb4, 0xff]);

/// Neighbours differ along the blue-yellow axis or in lightness, which red-green colour blindness keeps.
const PALETTE: [Colour; 10] = [
    Colour([0xff, 0xc2, 0x4f]),
    Colour([0x4d, 0xb8, 0xff]),
    Colour([0xff, 0x63, 0x84]),
    Colour([0x7d, 0xf0, 0xd2]),
    Colour([0xa2, 0x8b, 0xff]),
    Colour([0xff, 0x91, 0x4d]),
    Colour([0xd5, 0xe4, 0xff]),
    Colour([0xb5, 0xd9, 0x5c]),
    Colour([0x66, 0x8c, 0xff]),
    Colour([0xf5, 0x9e, 0xe6]),
];

impl Colour {
    /// The colour of the body or series with this index.
    pub fn nth(index: usize) -> Self {
        PALETTE[index % PALETTE.len()]
    }

    pub fn toward(self, other: Self, fraction: f64) -> Self {
        let share = (fraction * 256.0 + 0.5) as i32;
        let mix = |from: u8, to: u8| (i32::from(from) * (256 - share) + i32::from(to) * share + 128) >> 8;
        Self([0, 1, 2].map(|channel| mix(self.0[channel], other.0[channel]) as u8))
    }
}

/// From the sky through blue and amber to white, rising evenly in lightness.
const RAMP: [Colour; 9] = [
    SKY,
    Colour([0x10, 0x17, 0x38]),
    Colour([0x20, 0x2a, 0x68]),
    Colour([0x44, 0x3d, 0x94]),
    Colour([0x7e, 0x52, 0xa4]),
    Colour([0xc4, 0x6c, 0x90]),
    Colour([0xf5, 0x98, 0x6c]),
    Colour([0xff, 0xd2, 0x8a]),
    Colour([0xff, 0xfd, 0xf2]),
];

/// The colour of a density, from 0 for the least that shows to 255 for the greatest.
pub fn shade(tone: u8) -> Colour {
    let place = f64::from(tone) / 255.0 * (RAMP.len() - 1) as f64;
    let stop = (place as usize).min(RAMP.len() - 2);
    RAMP[stop].toward(RAMP[stop + 1], place - stop as f64)
}

/// The opacity of a glow at evenly spaced distances from its centre to its rim.
pub const GLOW: [f64; 13] = [1.0, 0.8, 0.52, 0.33, 0.21, 0.135, 0.086, 0.053, 0.031, 0.017, 0.008, 0.003, 0.0];
