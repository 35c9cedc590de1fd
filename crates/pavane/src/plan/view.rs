//! The frame of reference of a picture of orbits.

use pavane_core::{Bodies, BodyId};
use pavane_formats::InputError;

use crate::scenario::{Entry, Section, keys};
use crate::which;

/// No body for the run's own frame, one to centre on, or two to co-rotate with.
#[derive(Clone, Debug, Default)]
pub(crate) struct View {
    /// As they were typed.
    pub names: Vec<String>,
    pub ids: Vec<BodyId>,
    /// What to call each.
    pub labels: Vec<String>,
}

impl View {
    /// The one that these `names` give, among `bodies`.
    pub fn new(names: &[String], bodies: &Bodies) -> Result<Self, InputError> {
        const REMEDY: &str = "a view is one body to centre on, two to co-rotate with, or none";
        let indices = match which::typed(names, bodies) {
            Err(_) if names == ["none"] => return Ok(Self::default()),
            found => found.map_err(|error| error.remedy(REMEDY))?,
        };
        match indices[..] {
            [first, second] if first == second => {
                Err(InputError::new(format_args!("{} cannot turn about itself", bodies.label(first))).remedy(REMEDY))
            }
            [_, _, _, ..] => {
                Err(InputError::new(format_args!("the view names {} bodies", indices.len())).remedy(REMEDY))
            }
            _ => Ok(Self {
                names: names.to_vec(),
                ids: indices.iter().map(|&index| bodies.ids()[index]).collect(),
                labels: indices.iter().map(|&index| bodies.label(index)).collect(),
            }),
        }
    }

    /// The one that `settings` ask for.
    pub fn asked(settings: &Section, bodies: &Bodies) -> Result<Self, InputError> {
        let read = |entry: &Entry| {
            let items = if entry.text().is_ok() { vec![entry.clone()] } else { entry.items() };
            let names: Vec<String> =
                items.iter().map(|item| item.text().map(str::to_owned)).collect::<Result<_, _>>()?;
            Self::new(&names, bodies).map_err(|error| error.at(entry.origin.place()))
        };
        Ok(settings.read(keys::VIEW, read)?.unwrap_or_default())
    }
}
