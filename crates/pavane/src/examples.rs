//! The built-in scenarios.

/// A built-in scenario.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    /// What to call it by.
    pub name: &'static str,
    /// The scenario, as commented TOML.
    pub text: &'static str,
}

impl Example {
    /// What it shows: its first line.
    pub fn summary(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches("# ")
    }
}

macro_rules! examples {
    ($($name:literal),* $(,)?) => {
        &[$(Example { name: $name, text: include_str!(concat!("../scenarios/", $name, ".toml")) }),*]
    };
}

/// Every example.
pub const ALL: &[Example] = examples![
    "figure-eight",
    "figure-eight-by-hand",
    "lagrange-triangle",
    "pythagorean",
    "outer-planets",
    "double-planet",
    "alpha-centauri",
    "l4-swarm",
    "trojans",
    "sun-earth-l1",
    "step-splitting",
    "merging-cloud",
    "spinning-galaxy",
    "nfw-halo",
    "disk-galaxy",
    "galaxy-merger",
    "tidal-stream",
];

/// The example with this name.
pub fn find(name: &str) -> Result<&'static Example, crate::InputError> {
    ALL.iter().find(|example| example.name == name).ok_or_else(|| {
        crate::InputError::new(format_args!("there is no example called `{name}`")).remedy(suggest(name))
    })
}

/// What to do about a `name` that is not an example's.
pub(crate) fn suggest(name: &str) -> String {
    let names = || ALL.iter().map(|example| example.name);
    let begins_alike = || names().find(|known| name.get(..5).is_some_and(|start| known.starts_with(start)));
    match crate::text::nearest(name, names()).or_else(begins_alike) {
        Some(near) => format!("did you mean the example `{near}`?"),
        None => "`pavane examples` lists the built-in scenarios".to_owned(),
    }
}
