//! What was probably meant by a key that does not exist.

use pavane_core::text;
use pavane_formats::{Fault, InputError};

use super::keys::{self, KEYS, Key};

/// What other programs and habits call our keys.
const SYNONYMS: &[(&Key, &[&str])] = &[
    (keys::MASS, &["m", "weight"]),
    (keys::RADIUS, &["r", "size"]),
    (keys::POSITION, &["x", "y", "z", "pos"]),
    (keys::VELOCITY, &["v", "vx", "vy", "vz", "vel", "speed"]),
    (keys::PINNED, &["fixed", "static"]),
    (keys::AROUND, &["primary", "parent", "centre", "center", "about"]),
    (keys::AXIS, &["semi_major_axis", "sma"]),
    (keys::PERIOD, &["P"]),
    (keys::ECCENTRICITY, &["eccentricity", "ecc"]),
    (keys::INCLINATION, &["inclination", "inc"]),
    (keys::NODE, &["Omega", "raan"]),
    (keys::PERIAPSIS, &["omega", "w", "argp"]),
    (keys::TRUE_ANOMALY, &["f", "nu"]),
    (keys::MEAN_ANOMALY, &["M"]),
    (keys::FILE, &["path"]),
    (keys::UNTIL, &["end", "t_end", "tmax", "duration", "stop", "time"]),
    (keys::DT, &["step", "timestep", "time_step"]),
    (keys::INTEGRATOR, &["method"]),
    (keys::TOLERANCE, &["tol"]),
    (keys::SOFTENING, &["eps", "epsilon"]),
];

/// Where an unknown key was typed, which decides how the right one is spelt out.
#[derive(Clone, Copy)]
pub(super) enum Medium {
    File,
    Flag,
    Call,
}

/// The refusal of `path`, which is not a key.
pub(super) fn unknown_key(path: &str, medium: Medium) -> InputError {
    let (table, name) = path.rsplit_once('.').unwrap_or(("", path));
    let siblings = children(table);
    let synonym = SYNONYMS.iter().find(|(_, words)| words.contains(&name)).map(|&(key, _)| key);
    let named = |name: &str| KEYS.iter().copied().find(|key| key.name() == name || key.flag == Some(name));
    let sibling = match (synonym, name) {
        (Some(key), _) if key.table() == table => Some(key.name()),
        (_, "bodies" | "particle" | "particles") => Some("body"),
        _ if named(name).is_some() => None,
        _ => text::nearest(name, siblings.iter().copied()),
    };
    let elsewhere =
        || named(name).or(synonym).or_else(|| named(text::nearest(name, KEYS.iter().map(|key| key.name()))?));

    let is_table = keys::is_table(path);
    let remedy = match (sibling.filter(|_| !is_table), elsewhere(), medium) {
        (Some(sibling), ..) => format!("did you mean `{sibling}`?"),
        (None, Some(key), Medium::Flag) => format!("did you mean `{}`?", key.path),
        (None, Some(key), Medium::Call) if key.table() == keys::AROUND.table() => {
            format!("it belongs to the `orbit`, as `{}`", key.name())
        }
        (None, Some(key), Medium::File) => format!("`{}` belongs {}", key.name(), home(key)),
        _ if is_table => format!("its keys are {}", text::list(children(path), "and")),
        _ => format!("the keys here are {}", text::list(siblings, "and")),
    };
    let error = match (medium, is_table) {
        (Medium::Call, true) => InputError::new(format_args!("`{name}` takes keys and values, not one value")),
        (Medium::Call, false) => {
            let owner = table.rsplit('.').next().unwrap_or_default();
            InputError::new(format_args!("`{name}` is not a key of this {owner}")).because(Fault::UnknownKey)
        }
        (_, true) => InputError::new(format_args!("`{path}` is a table of keys, and takes no value")),
        (_, false) => InputError::new(format_args!("`{path}` is not a scenario key")).because(Fault::UnknownKey),
    };
    error.remedy(remedy)
}

/// The refusal of `word`, which is not the keyword of a setting.
pub(super) fn unknown_keyword(word: &str) -> InputError {
    let keywords: Vec<String> = KEYS.iter().filter_map(|key| key.keyword()).collect();
    let synonym = SYNONYMS.iter().find(|(_, words)| words.contains(&word)).and_then(|(key, _)| key.keyword());
    let remedy = match synonym.as_deref().or_else(|| text::nearest(word, keywords.iter().map(String::as_str))) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("the settings are {}", text::list(&keywords, "and")),
    };
    InputError::new(format_args!("`{word}` is not a setting")).because(Fault::UnknownKey).remedy(remedy)
}

/// The names directly within `table`.
fn children(table: &str) -> Vec<&'static str> {
    let within =
        |key: &&Key| if table.is_empty() { Some(key.path) } else { key.path.strip_prefix(table)?.strip_prefix('.') };
    let mut names: Vec<_> = KEYS.iter().filter_map(within).filter_map(|rest| rest.split('.').next()).collect();
    names.dedup();
    names
}

fn home(key: &Key) -> String {
    match key.table() {
        "" => "at the top of the file, before any [section]".to_owned(),
        "body.orbit" => "in a body's `orbit = { ... }`".to_owned(),
        table @ ("body" | "group") => format!("under [[{table}]]"),
        table => format!("under [{table}]"),
    }
}
