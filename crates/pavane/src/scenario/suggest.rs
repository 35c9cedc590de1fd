//! What was probably meant by a key that does not exist.

use pavane_core::text;
use pavane_formats::{Fault, InputError};

use super::Role;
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
    (keys::COUNT, &["n", "N", "number"]),
    (keys::TOOMRE_Q, &["Q", "toomre"]),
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
    if let Some((role, kind)) = Role::of(path).filter(|_| !keys::is_table(path)) {
        return unknown_in_model(role, kind, path);
    }
    let synonym = SYNONYMS.iter().find(|(_, words)| words.contains(&name)).map(|&(key, _)| key);
    let flagged = |name: &str| KEYS.iter().find(|key| key.flag == Some(name));
    let named = |name: &str| flagged(name).or_else(|| KEYS.iter().find(|key| key.name() == name)).copied();
    let sibling = match (synonym, name) {
        (Some(key), _) if key.table() == table => Some(key.name()),
        _ if table == "group" && keys::find(&format!("group.orbit.{name}")).is_some() => {
            let error = InputError::new(format_args!("`{name}` is not a key of a group")).because(Fault::UnknownKey);
            return error.remedy("it belongs in `orbit = { ... }`");
        }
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

/// The refusal of a `path` that begins as if it named a `kind` of model.
fn unknown_in_model(role: Role, kind: &str, path: &str) -> InputError {
    let (model, owner) = (role.key().path, role.key().table());
    let parameters = children(&format!("{model}.{kind}"));
    let (cause, name, choices) = match path.rsplit('.').next().filter(|_| !parameters.is_empty()) {
        Some(name) => (format!("the model `{kind}` has no parameter `{name}`"), name, parameters),
        None => (format!("`{kind}` is not a model for a {owner}"), kind, children(model)),
    };
    let remedy = match text::nearest(name, choices.iter().copied()) {
        _ if name != kind && keys::find(&format!("{owner}.{name}")).is_some() => {
            format!("it belongs to the {owner}, beside `model`")
        }
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("the choices are {}", text::list(choices, "and")),
    };
    InputError::new(cause).because(Fault::UnknownKey).remedy(remedy)
}

/// The refusal of a `name` that a call gives for a `kind` of model, and is neither a parameter nor another key.
pub(super) fn unknown_argument(role: Role, kind: &str, name: &str) -> InputError {
    let (parameters, others) = (children(&format!("{}.{kind}", role.key().path)), children(role.key().table()));
    let is_ours = |key: &Key| key.table() == role.key().table();
    let synonym = SYNONYMS.iter().find(|(key, words)| is_ours(key) && words.contains(&name)).map(|(key, _)| key.name());
    let remedy = match synonym.or_else(|| text::nearest(name, parameters.iter().chain(&others).copied())) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("its parameters are {}", text::list(parameters, "and")),
    };
    InputError::new(format_args!("the model `{kind}` takes no `{name}`")).because(Fault::UnknownKey).remedy(remedy)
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
        |key: &Key| if table.is_empty() { Some(key.path) } else { key.path.strip_prefix(table)?.strip_prefix('.') };
    let mut names = Vec::new();
    for name in keys::all().filter_map(within).filter_map(|rest| rest.split('.').next()) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

fn home(key: &Key) -> String {
    match key.table() {
        "" => "at the top of the file, before any [section]".to_owned(),
        "body.orbit" => "in a body's `orbit = { ... }`".to_owned(),
        table @ ("body" | "group" | "background") => format!("under [[{table}]]"),
        table => format!("under [{table}]"),
    }
}
