//! The kinds of model and their parameters. Scenario keys, messages and the manual's tables all come from this list.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::kinds::{
    disk, hernquist, isothermal, king, logarithmic, milky_way, miyamoto_nagai, nfw, plummer, point, uniform,
};
use super::profile::Outline;
use super::{Distribution, Potential};
use crate::units::Dimension;

/// Every kind of model.
pub const KINDS: &[&Kind] = &[
    &plummer::KIND,
    &hernquist::KIND,
    &nfw::KIND,
    &king::KIND,
    &isothermal::KIND,
    &uniform::KIND,
    &disk::KIND,
    &point::BLACK_HOLE,
    &point::KIND,
    &miyamoto_nagai::KIND,
    &logarithmic::KIND,
    &milky_way::KIND,
];

const MOST_PARAMETERS: usize = 9;

/// The values of a kind's parameters, in order, and then zeros.
pub(super) type Values = [f64; MOST_PARAMETERS];

/// Makes a potential from the values and G.
type Maker = fn(Values, f64) -> Box<dyn Potential>;

/// A family of mass distributions.
#[derive(Debug)]
pub struct Kind {
    /// What users call it.
    pub name: &'static str,
    /// What it is, in a line.
    pub summary: &'static str,
    /// Stored models hold their values in this order.
    pub parameters: &'static [Parameter],
    pub(super) outline: Option<fn(Values) -> Outline>,
    pub(super) potential: Option<Maker>,
}

impl Kind {
    /// The one with this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        KINDS.iter().copied().find(|kind| kind.name == name)
    }

    /// Whether bodies can be drawn from it.
    pub fn has_bodies(&self) -> bool {
        self.outline.is_some()
    }

    /// Whether it can be a background.
    pub fn has_potential(&self) -> bool {
        self.potential.is_some()
    }
}

/// One of the numbers that pick a model from its kind.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// What users call it.
    pub name: &'static str,
    /// What it measures.
    pub dimension: Dimension,
    /// The values that it may have.
    pub range: RangeInclusive<f64>,
    /// Its value if none is given.
    pub fallback: Fallback,
    /// Whether it says where bodies end, which means nothing to a background.
    pub is_for_bodies: bool,
    /// What it means.
    pub help: &'static str,
}

/// The value of a parameter that is left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fallback {
    /// It must be given.
    Required,
    /// A number, with its unit if it needs one.
    Quantity(&'static str),
    /// So many times the `scale_radius`.
    ScaleRadii(f64),
}

impl Parameter {
    pub(super) const MASS: Self = Self::mass("mass", "The total mass");

    pub(super) const fn mass(name: &'static str, help: &'static str) -> Self {
        Self::new(name, Dimension::MASS, 0.0..=1e75, help)
    }

    pub(super) const fn length(name: &'static str, help: &'static str) -> Self {
        Self::new(name, Dimension::LENGTH, 1e-40..=1e40, help)
    }

    pub(super) const fn new(
        name: &'static str,
        dimension: Dimension,
        range: RangeInclusive<f64>,
        help: &'static str,
    ) -> Self {
        Self { name, dimension, range, fallback: Fallback::Required, is_for_bodies: false, help }
    }

    pub(super) const fn or(self, fallback: Fallback) -> Self {
        Self { fallback, ..self }
    }

    pub(super) const fn or_zero(self) -> Self {
        Self { range: 0.0..=*self.range.end(), ..self }
    }

    pub(super) const fn for_bodies(self) -> Self {
        Self { is_for_bodies: true, ..self }
    }
}

/// A kind, with a value for each of its parameters.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Model {
    kind: &'static Kind,
    values: Values,
}

impl Model {
    /// The one with these `values`, in the order of the parameters, if there is one for each and within its range.
    ///
    /// ```
    /// use pavane_core::models::{Kind, Model};
    ///
    /// let sphere = Model::new(Kind::named("uniform").unwrap(), &[8.0, 2.0]).unwrap();
    /// assert!((sphere.distribution(false).unwrap().mass_within(1.0) - 1.0).abs() < 1e-12);
    /// ```
    pub fn new(kind: &'static Kind, values: &[f64]) -> Option<Self> {
        let fits = kind.parameters.iter().zip(values).all(|(parameter, value)| parameter.range.contains(value));
        (fits && values.len() == kind.parameters.len())
            .then(|| Self { kind, values: std::array::from_fn(|place| values.get(place).copied().unwrap_or(0.0)) })
    }

    /// Its kind.
    pub fn kind(&self) -> &'static Kind {
        self.kind
    }

    /// Each parameter with its value.
    pub fn parameters(&self) -> impl Iterator<Item = (&'static Parameter, f64)> + use<> {
        self.kind.parameters.iter().zip(self.values)
    }

    /// The same in other units, given what `convert`s a number of each dimension.
    pub fn converted(mut self, convert: impl Fn(f64, Dimension) -> f64) -> Self {
        for (value, parameter) in self.values.iter_mut().zip(self.kind.parameters) {
            *value = convert(*value, parameter.dimension);
        }
        self
    }

    /// How its bodies are spread, in space or in a plane, if its kind [has any](Kind::has_bodies).
    pub fn distribution(&self, planar: bool) -> Option<Distribution> {
        self.kind.outline.map(|outline| Distribution::new(outline(self.values), planar))
    }

    /// Its field, if its kind [has one](Kind::has_potential). The field is still to be multiplied by G, which it needs
    /// only if it is stated by a speed.
    pub fn potential(&self, gravitational_constant: f64) -> Option<Box<dyn Potential>> {
        self.kind.potential.map(|make| make(self.values, gravitational_constant))
    }
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        (self.kind.name, self.values) == (other.kind.name, other.values)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct(self.kind.name);
        for (parameter, value) in self.parameters() {
            fields.field(parameter.name, &value);
        }
        fields.finish()
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    kind: String,
    values: Vec<f64>,
}

impl From<Model> for Stored {
    fn from(model: Model) -> Self {
        Self { kind: model.kind.name.to_owned(), values: model.parameters().map(|(_, value)| value).collect() }
    }
}

impl TryFrom<Stored> for Model {
    type Error = String;

    fn try_from(Stored { kind, values }: Stored) -> Result<Self, String> {
        Kind::named(&kind).and_then(|kind| Self::new(kind, &values)).ok_or(format!("an unknown model, `{kind}`"))
    }
}
