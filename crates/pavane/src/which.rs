//! Picking a body.

use pavane_core::{Bodies, BodyId, analysis};
use pavane_formats::{Fault, InputError};

use crate::plan::orbits::no_such_name;

/// One body. A name, an index and an id each convert to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Which {
    /// The one with this name.
    Name(String),
    /// The one in this row of the columns, which changes when an earlier one is removed.
    Index(usize),
    /// The one with this id, which never changes.
    Id(BodyId),
}

impl From<&str> for Which {
    fn from(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

impl From<usize> for Which {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl From<BodyId> for Which {
    fn from(id: BodyId) -> Self {
        Self::Id(id)
    }
}

impl Which {
    /// Its index among `bodies`.
    pub fn among(&self, bodies: &Bodies) -> Result<usize, InputError> {
        self.resolve(bodies, |name| bodies.names().filter(|&(_, other)| other == name).map(|(id, _)| id).collect())
    }

    /// The same, given a quicker way to the ids of those that are `called` by a name.
    pub(crate) fn resolve(&self, bodies: &Bodies, called: impl Fn(&str) -> Vec<BodyId>) -> Result<usize, InputError> {
        let missing = |cause: String| InputError::new(cause).because(Fault::UnknownBody);
        match self {
            Self::Index(index) if *index < bodies.len() => Ok(*index),
            Self::Index(index) => Err(missing(format!("there is no body at index {index}"))
                .remedy(format_args!("there are {}, counted from 0", bodies.len()))),
            Self::Id(id) => bodies.index_of(*id).ok_or_else(|| missing(format!("the body with id {id} is gone"))),
            Self::Name(name) => {
                match called(name)[..] {
                    [id] => Self::Id(id).among(bodies),
                    [] => Err(no_such_name(name, bodies.names().map(|(_, name)| name))),
                    _ => Err(InputError::new(format_args!("several bodies are called `{name}`"))
                        .remedy("pick one by its index")),
                }
            }
        }
    }
}

/// The indices, ascending, of those that the body at `index` is to orbit: the `chosen`, or if there are none its host.
pub(crate) fn centre_for(bodies: &Bodies, index: usize, mut chosen: Vec<usize>) -> Result<Vec<usize>, InputError> {
    let refuse = |cause: &str| InputError::new(format_args!("{} {cause}", bodies.label(index)));
    if chosen.is_empty() {
        let no_host = || refuse("is the heaviest body, so it orbits no other").remedy("say which body it is `around`");
        chosen.push(analysis::host(bodies, index).ok_or_else(no_host)?);
    }
    chosen.sort_unstable();
    chosen.dedup();
    if chosen.contains(&index) { Err(refuse("cannot orbit itself").remedy("name another body")) } else { Ok(chosen) }
}

/// The index of the body whose id is written as `3` or `#3`.
pub(crate) fn by_id(text: &str, bodies: &Bodies) -> Option<usize> {
    text.trim_start_matches('#').parse().ok().and_then(|id| bodies.index_of(BodyId(id)))
}

/// The indices of the bodies in `texts`, each of which is a name or an id, or several with commas between them.
pub(crate) fn typed(texts: &[String], bodies: &Bodies) -> Result<Vec<usize>, InputError> {
    let one =
        |text: &str| match Which::from(text).among(bodies) {
            Err(error) if error.fault() == Fault::UnknownBody => by_id(text, bodies).ok_or(error),
            Err(_) => Err(InputError::new(format_args!("several bodies are called `{text}`"))
                .remedy("pick one by its id, as in #3")),
            found => found,
        };
    // A name may hold a comma.
    let several = |text: &String| match one(text) {
        Err(_) if text.contains(',') => text.split(',').map(|part| one(part.trim())).collect(),
        found => vec![found],
    };
    texts.iter().flat_map(several).collect()
}
