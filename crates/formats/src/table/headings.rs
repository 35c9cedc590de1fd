//! What one heading means: `m`, `Velocity X (km/s)`, `pos_y_au`.

use pavane_core::units::{Dimension, Unit, UnitError};

/// Longer text is no heading that is known.
const LONGEST: usize = 240;

/// Words that add nothing in front of another: `initial x`, `body mass`.
const FILLERS: [&str; 8] = ["initial", "init", "starting", "start", "body", "object", "planet", "particle"];

/// The words that go with an axis, before or after it: `pos_x`, `x velocity`.
const POSITION_WORDS: [&str; 8] = ["", "pos", "position", "coord", "coordinate", "coordinates", "loc", "location"];
const VELOCITY_WORDS: [&str; 7] = ["v", "v0", "vel", "velocity", "velocities", "speed", "dot"];

/// What people write where there is no unit.
const NO_UNIT: [&str; 10] =
    ["", "1", "none", "unitless", "dimensionless", "nbody", "nbodyunits", "code", "codeunits", "arbitraryunits"];

/// Something that a table can say about a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Mass,
    Radius,
    X,
    Y,
    Z,
    Vx,
    Vy,
    Vz,
    Name,
    Id,
    Pinned,
    Time,
}

impl Field {
    /// Those that hold a body's numbers, in the order of their discriminants.
    pub const NUMBERS: [Self; 8] = [Self::Mass, Self::Radius, Self::X, Self::Y, Self::Z, Self::Vx, Self::Vy, Self::Vz];
    pub const OTHERS: [Self; 4] = [Self::Name, Self::Id, Self::Pinned, Self::Time];
    pub const POSITION: [Self; 3] = [Self::X, Self::Y, Self::Z];
    pub const VELOCITY: [Self; 3] = [Self::Vx, Self::Vy, Self::Vz];

    pub fn all() -> impl Iterator<Item = Self> {
        Self::NUMBERS.into_iter().chain(Self::OTHERS)
    }

    /// Its usual heading, then the others, as [`key`] spells them.
    pub fn aliases(self) -> &'static [&'static str] {
        match self {
            Self::Mass => &["mass", "m", "masses", "masse", "masa", "massa"],
            Self::Radius => &["radius", "radii", "rad", "meanradius"],
            Self::X => &["x"],
            Self::Y => &["y"],
            Self::Z => &["z"],
            Self::Vx => &["vx", "dxdt", "ẋ"],
            Self::Vy => &["vy", "dydt", "ẏ"],
            Self::Vz => &["vz", "dzdt", "ż"],
            Self::Name => &["name", "names", "fullname", "body", "object", "planet", "star", "label", "designation"],
            Self::Id => &["id", "ids", "index", "idx", "no", "nr", "number", "particle"],
            Self::Pinned => &["pinned", "fixed", "ispinned", "isfixed"],
            Self::Time => &["time", "t", "epoch"],
        }
    }

    pub fn name(self) -> &'static str {
        self.aliases()[0]
    }

    pub fn is_number(self) -> bool {
        self <= Self::Vz
    }

    pub fn dimension(self) -> Dimension {
        match self {
            Self::Mass => Dimension::MASS,
            Self::Radius | Self::X | Self::Y | Self::Z => Dimension::LENGTH,
            Self::Vx | Self::Vy | Self::Vz => Dimension::SPEED,
            Self::Time => Dimension::TIME,
            Self::Name | Self::Id | Self::Pinned => Dimension::NUMBER,
        }
    }

    fn named(key: &str) -> Option<Self> {
        let exact =
            |key: &str| Self::all().find(|field| field.aliases().contains(&key)).or_else(|| Self::component(key));
        exact(key).or_else(|| FILLERS.iter().find_map(|filler| key.strip_prefix(filler)).and_then(exact))
    }

    fn component(key: &str) -> Option<Self> {
        let key = ["0", "initial", "init"].iter().find_map(|suffix| key.strip_suffix(suffix)).unwrap_or(key);
        // `velocity` ends in y, and `velocityx` holds it: only a word that is known counts.
        ['x', 'y', 'z'].into_iter().enumerate().find_map(|(axis, letter)| {
            let goes_with = |words: &[&str]| {
                [key.strip_prefix(letter), key.strip_suffix(letter)].iter().flatten().any(|word| words.contains(word))
            };
            let position = goes_with(&POSITION_WORDS).then_some(Self::POSITION[axis]);
            position.or(goes_with(&VELOCITY_WORDS).then_some(Self::VELOCITY[axis]))
        })
    }
}

/// What a column is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Known(Field),
    /// The user asked for it to be ignored.
    Skipped,
    /// It has no heading.
    Blank,
    /// Free text, which a row may leave off at its end.
    Remark,
    /// Its heading is not known, though it may start like one that is: `x_error`.
    Unknown(Option<Field>),
}

/// One column of a table.
#[derive(Clone)]
pub struct Column<'a> {
    /// As it was typed.
    pub heading: &'a str,
    pub role: Role,
    /// The [`key`] of the heading without its unit.
    pub key: String,
    /// The text of the unit, which is empty if it states none.
    pub unit: &'a str,
}

impl<'a> Column<'a> {
    pub fn new(heading: &'a str) -> Self {
        let column = |role, key, unit| Self { heading, role, key, unit };
        if heading.len() > LONGEST {
            return column(Role::Unknown(None), String::new(), "");
        }
        let mut resembles = None;
        for (stem, rest) in stems(heading) {
            let stem = key(stem);
            let Some(field) = Field::named(&stem) else { continue };
            let rest = rest.trim_start_matches(|c: char| c.is_whitespace() || "_-.,:*$`)]}".contains(c));
            let is_set_apart = rest.starts_with(['[', '(', '{', '/']);
            let rest = ["in ", "in_", "IN "].iter().find_map(|word| rest.strip_prefix(word)).unwrap_or(rest);
            if is_set_apart || rest.is_empty() || matches!(stated_unit(rest, field.dimension()), Ok(Some(_))) {
                return column(Role::Known(field), stem, rest);
            }
            resembles = resembles.or(Some(field));
        }
        let (stem, unit) = heading.split_at(heading.find(['[', '(']).unwrap_or(heading.len()));
        let stem = key(stem);
        let role = match stem.as_str() {
            "" if heading.trim() == "#" => Role::Known(Field::Id),
            "" if heading.trim() == "_" => Role::Skipped,
            "" if heading.trim().is_empty() => Role::Blank,
            "skip" => Role::Skipped,
            // What pandas makes of a blank heading, when it reads its own file.
            "unnamed0" => Role::Blank,
            "note" | "notes" | "comment" | "comments" | "remark" | "remarks" | "description" => Role::Remark,
            _ => Role::Unknown(resembles),
        };
        column(role, stem, unit)
    }

    pub fn field(&self) -> Option<Field> {
        match self.role {
            Role::Known(field) => Some(field),
            _ => None,
        }
    }

    pub fn holds_numbers(&self) -> bool {
        self.field().is_some_and(Field::is_number)
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.role, Role::Unknown(_))
    }
}

/// A heading without what does not matter in it: letter case, spaces and punctuation.
fn key(heading: &str) -> String {
    let lowered = heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase);
    lowered
        .map(|c| match c {
            'ₓ' => 'x',
            '₀' => '0',
            _ => c,
        })
        .collect()
}

/// Each way to cut `heading` after a word, the longest start first.
fn stems(heading: &str) -> impl Iterator<Item = (&str, &str)> {
    let cuts = heading.char_indices().rev().map(|(at, c)| (c, heading.split_at(at + c.len_utf8())));
    cuts.filter_map(|(last, (stem, rest))| {
        let mut after = rest.chars();
        let ends_word = after.next().is_none_or(|c| !c.is_alphanumeric() || last.is_lowercase() && c.is_uppercase());
        // `x [0.1 km]` is not x0.
        let is_in_number = last.is_ascii_digit() && after.next().is_some_and(|c| c.is_ascii_digit());
        (last.is_alphanumeric() && ends_word && !is_in_number).then_some((stem, rest))
    })
}

/// The unit in a heading or in a row of units, without its brackets and as [`Unit::parse`] reads it.
fn unit_text(typed: &str) -> String {
    let text = typed.trim_matches(|c: char| c.is_whitespace() || "/*$`.".contains(c));
    let inside = |[open, close]: [char; 2]| text.strip_prefix(open)?.strip_suffix(close);
    let text = [['[', ']'], ['(', ')'], ['{', '}']].into_iter().find_map(inside).unwrap_or(text).trim();
    text.strip_prefix("in ").unwrap_or(text).trim_start_matches(['×', 'x']).to_owned()
}

/// The unit that `typed` states, of any kind.
pub fn any_unit(typed: &str) -> Option<Unit> {
    Unit::parse(&unit_text(typed)).ok().filter(|unit| unit.dimension() != Dimension::NUMBER)
}

/// The unit of `dimension` that `typed` states, if it states one.
pub fn stated_unit(typed: &str, dimension: Dimension) -> Result<Option<Unit>, UnitError> {
    let text = unit_text(typed);
    if NO_UNIT.contains(&key(&text).as_str()) && !text.contains(['.', '%']) {
        return Ok(None);
    }
    // The name of a variable cannot hold a slash: `vx_km_s`, `vx_au_per_day`, `vx_kms`.
    let with_slash = || match text.to_lowercase().as_str() {
        "kms" | "kmps" | "kms-1" | "kms^-1" => "km/s".to_owned(),
        "ms" | "mps" | "ms-1" | "ms^-1" => "m/s".to_owned(),
        _ => text.replace("_per_", "/").replace(['_', '.'], "/"),
    };
    let as_speed = |error| match dimension {
        Dimension::SPEED if text.starts_with(char::is_alphabetic) => {
            Unit::parse_as(&with_slash(), dimension).map_err(|_| error)
        }
        _ => Err(error),
    };
    Unit::parse_as(&text, dimension).or_else(as_speed).map(Some)
}
