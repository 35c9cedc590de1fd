//! A model and its parameters, from the keys of a section and back.

use pavane_core::models::{Fallback, Kind, Model, Parameter};
use pavane_core::text::{self, brief};
use pavane_core::units::Dimension;
use pavane_formats::InputError;

use super::measures::Measures;
use crate::scenario::{Entry, Role, Section, keys};

/// The greatest ratio between the lengths of a model with bodies, whose tables must span them all.
const WIDEST: f64 = 1e6;

/// An entry of the section's model, if it has one.
pub(super) fn model_entry(section: &Section, role: Role) -> Option<&Entry> {
    section.get(role.key()).or_else(|| section.entries.iter().find(|entry| Role::of(entry.key.path).is_some()))
}

/// The entry of a parameter of `kind`, if it is given.
pub(super) fn parameter_entry<'a>(section: &'a Section, role: Role, kind: &Kind, name: &str) -> Option<&'a Entry> {
    section.get(keys::find(&role.path(kind.name, name))?)
}

/// The name of the section's model, if it has one, and an entry of it.
pub(super) fn name(section: &Section, role: Role) -> Result<Option<(&'static str, &Entry)>, InputError> {
    let Some(first) = model_entry(section, role) else { return Ok(None) };
    let named = Role::of(first.key.path).map_or_else(|| first.clone(), |(_, name)| first.with(name));
    let kind = role.choice(&named)?;
    let mut others = section.entries.iter().filter_map(|entry| Some((entry, Role::of(entry.key.path)?.1)));
    if let Some((entry, name)) = others.find(|&(_, name)| name != kind) {
        let error = entry.refuse(format_args!("there are two models here, `{name}` and `{kind}`"));
        return Err(error.remedy(format_args!("give each its own [[{}]]", role.key().table())));
    }
    Ok(Some((kind, first)))
}

/// The model of `section`, if it has one that is no swarm.
pub(super) fn read(section: &Section, role: Role, measures: &Measures) -> Result<Option<Model>, InputError> {
    let Some((kind, first)) = name(section, role)?.and_then(|(name, first)| Some((Kind::named(name)?, first))) else {
        return Ok(None);
    };
    let (mut values, mut scale_radius) = (Vec::new(), 0.0);
    for parameter in kind.parameters {
        let entry = parameter_entry(section, role, kind, parameter.name);
        let value = match (entry, parameter.fallback) {
            (Some(entry), _) => measures.number(entry, parameter.dimension)?,
            (None, Fallback::ScaleRadii(factor)) => factor * scale_radius,
            (None, Fallback::Quantity(word)) => measures
                .quantity(parameter.name, word, parameter.dimension, false)
                .map_err(|_| first.refuse(format_args!("the model `{}` needs a run with units", kind.name)))
                .map_err(|error| error.remedy("give them in place of G, as in --units kpc,Myr,Msun"))?,
            (None, Fallback::Required) => return Err(missing(first, kind, parameter)),
        };
        if !parameter.range.contains(&value) {
            let [least, most] = [*parameter.range.start(), *parameter.range.end()].map(brief);
            let wrong = Entry::wrong_word(parameter.name, format_args!("from {least} to {most}"), &brief(value));
            return Err(wrong.at(entry.unwrap_or(first).origin.place()).remedy(parameter.help));
        }
        let is_apart = scale_radius * value > 0.0 && !(1.0 / WIDEST..=WIDEST).contains(&(value / scale_radius));
        if let Some(entry) =
            entry.filter(|_| role == Role::Group && parameter.dimension == Dimension::LENGTH && is_apart)
        {
            return Err(entry.mismatch(format_args!("within a factor of {WIDEST:e} of the `scale_radius`")));
        }
        if parameter.name == "scale_radius" {
            scale_radius = value;
        }
        values.push(value);
    }
    Ok(Model::new(kind, &values))
}

fn missing(place: &Entry, kind: &Kind, parameter: &Parameter) -> InputError {
    let required = kind.parameters.iter().filter(|parameter| parameter.fallback == Fallback::Required);
    let names = text::list(required.map(|parameter| format!("`{}`", parameter.name)), "and");
    place
        .refuse(format_args!("the model `{}` has no `{}`", kind.name, parameter.name))
        .remedy(format_args!("give {names}"))
}

/// The line of TOML that reads back as `model`.
pub(super) fn to_toml(model: &Model, role: Role) -> String {
    let parameters = model.parameters().filter(|(parameter, _)| role.takes(parameter));
    let pairs: Vec<_> = parameters.map(|(parameter, value)| format!("{} = {value:?}", parameter.name)).collect();
    format!("{}.{} = {{ {} }}\n", role.key().name(), model.kind().name, pairs.join(", "))
}
