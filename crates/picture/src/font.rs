//! The built-in font: measuring text, fitting it into a space, and turning it into pixels.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef};

use crate::picture::Text;

static FONT: LazyLock<FontRef> = LazyLock::new(|| {
    FontRef::try_from_slice(include_bytes!("../font/Inter-Regular.otf")).expect("the built-in font is valid")
});

/// The height of a capital letter, as a share of the size.
pub const CAP_HEIGHT: f64 = 0.73;

fn units_per_em() -> f64 {
    FONT.units_per_em().map_or(1.0, f64::from)
}

fn advance(character: char, size: f64) -> f64 {
    match FONT.glyph_id(character) {
        // An SVG viewer finds the missing character in another font, and a Chinese one is a full square.
        ab_glyph::GlyphId(0) => size,
        glyph => size * f64::from(FONT.h_advance_unscaled(glyph)) / units_per_em(),
    }
}

pub fn width(text: &str, size: f64) -> f64 {
    text.chars().map(|character| advance(character, size)).sum()
}

/// Makes any text into one printable line no wider than `room`, cut short with an ellipsis if need be.
pub fn fit(text: &str, size: f64, room: f64) -> String {
    let printable = |character: &char| !character.is_control() && !matches!(character, '\u{fffe}' | '\u{ffff}');
    let words = text.split_whitespace().flat_map(|word| word.chars().filter(printable).chain([' ']));
    let mut line: String = words.take(room as usize).collect();
    line.truncate(line.trim_end().len());
    let mut excess = width(&line, size) - room;
    if excess > 0.0 {
        excess += advance('…', size);
        while excess > 0.0
            && let Some(last) = line.pop()
        {
            excess -= advance(last, size);
        }
        line.push('…');
    }
    line
}

/// Calls `ink` with the column, row and coverage of each pixel that the text touches.
pub fn rasterise(text: &Text, mut ink: impl FnMut(f64, f64, f64)) {
    let scale = (text.size / units_per_em()) as f32 * FONT.height_unscaled();
    let mut x = text.at.x - text.anchor.share() * width(&text.content, text.size);
    for character in text.content.chars() {
        // A baseline between two rows of pixels would blur every letter.
        let glyph = FONT.glyph_id(character).with_scale_and_position(scale, (x as f32, text.at.y.round() as f32));
        if let Some(outline) = FONT.outline_glyph(glyph) {
            let corner = outline.px_bounds().min;
            outline.draw(|column, row, coverage| {
                ink(
                    f64::from(corner.x + column as f32),
                    f64::from(corner.y + row as f32),
                    f64::from(coverage.min(1.0)),
                );
            });
        }
        x += advance(character, text.size);
    }
}
