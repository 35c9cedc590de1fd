//! The keys that follow from other lists: the parameters of each model, and the elements of a group's orbit.

use std::sync::LazyLock;

use pavane_core::models::{KINDS, Kind, Parameter};
use pavane_formats::InputError;

use super::Entry;
use super::keys::{self, KEYS, Key};

/// The names of the swarms, whose parameters are listed among the keys.
pub(crate) const CLOUD: &str = "cloud";
pub(crate) const BELT: &str = "belt";

/// What a model is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Group,
    Background,
}

impl Role {
    pub const ALL: [Self; 2] = [Self::Group, Self::Background];

    /// The key that names the kind. Its parameters lie below it.
    pub fn key(self) -> &'static Key {
        match self {
            Self::Group => keys::MODEL,
            Self::Background => keys::BACKGROUND_MODEL,
        }
    }

    fn kinds(self) -> impl Iterator<Item = &'static Kind> + Clone {
        KINDS.iter().copied().filter(move |kind| match self {
            Self::Group => kind.has_bodies(),
            Self::Background => kind.has_potential(),
        })
    }

    /// The name of the model that `entry` picks from those for this role.
    pub fn choice(self, entry: &Entry) -> Result<&'static str, InputError> {
        let swarms = [CLOUD, BELT].into_iter().filter(|_| self == Self::Group);
        entry.choice(&self.kinds().map(|kind| kind.name).chain(swarms).collect::<Vec<_>>(), |name| name)
    }

    pub fn takes(self, parameter: &Parameter) -> bool {
        self == Self::Group || !parameter.is_for_bodies
    }

    /// The path of the parameter with this `name`.
    pub fn path(self, kind: &str, name: &str) -> String {
        format!("{}.{kind}.{name}", self.key().path)
    }

    /// The role and the name of the kind, if `path` is that of a kind or lies below one.
    pub fn of(path: &str) -> Option<(Self, &str)> {
        let below = |role: Self| path.strip_prefix(role.key().path)?.strip_prefix('.')?.split('.').next();
        Self::ALL.into_iter().find_map(|role| Some((role, below(role)?)))
    }
}

const GROUP_ORBIT: &str = "group.orbit";

static DERIVED: LazyLock<Vec<Key>> = LazyLock::new(|| {
    let elements = KEYS.iter().filter(|key| key.table() == keys::AROUND.table());
    let mut all: Vec<Key> =
        elements.map(|key| Key { path: format!("{GROUP_ORBIT}.{}", key.name()).leak(), ..**key }).collect();
    for (role, kind) in Role::ALL.into_iter().flat_map(|role| role.kinds().map(move |kind| (role, kind))) {
        all.extend(kind.parameters.iter().filter(|parameter| role.takes(parameter)).map(|parameter| Key {
            path: role.path(kind.name, parameter.name).leak(),
            flag: None,
            value: "NUMBER",
            help: parameter.help,
        }));
    }
    all
});

/// They are made only if a search gets as far as them.
pub(super) fn all() -> impl Iterator<Item = &'static Key> + Clone {
    std::iter::once(()).flat_map(|()| DERIVED.iter())
}

/// The key of a body's orbit that this one of a group's stands for.
pub(crate) fn element(key: &Key) -> Option<&'static Key> {
    let twin = || KEYS.iter().copied().find(|twin| twin.table() == keys::AROUND.table() && twin.name() == key.name());
    (key.table() == GROUP_ORBIT).then(twin)?
}
