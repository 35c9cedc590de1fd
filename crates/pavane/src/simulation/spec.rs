//! A body as a program describes it.

use pavane_core::Body;

use crate::{Value, Which};

/// The keys of a scenario's `[[body]]`, for [`Simulation::add`](crate::Simulation::add) and
/// [`update`](crate::Simulation::update). A value is a number in the units of the run, or text with a unit. Angles are
/// in degrees.
///
/// ```
/// use pavane::{BodySpec, Simulation};
///
/// let mut sim = Simulation::with_units("km", "s", "kg")?;
/// sim.add(BodySpec::named("Earth").mass("1 Mearth"))?;
/// sim.add(BodySpec::named("Moon").mass(7.342e22).around("Earth").period("27.32 day").e(0.055).i(5.1))?;
/// sim.add(BodySpec::named("probe").mass(0.0).position([42_164.0, 0.0]).velocity(["0", "3075 m/s"]))?;
/// assert!((sim.orbit("Moon", &[])?.elements.semi_major_axis() - 384_740.0).abs() < 10.0);
/// # Ok::<(), pavane::InputError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct BodySpec {
    pub(super) keys: Vec<(String, Value)>,
    pub(super) around: Vec<Which>,
}

macro_rules! setters {
    ($($(#[$doc:meta])* $method:ident = $key:literal;)*) => {
        $($(#[$doc])*
        pub fn $method(self, value: impl Into<Value>) -> Self {
            self.with($key, value)
        })*
    };
}

impl BodySpec {
    /// One that says nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// One with a name.
    pub fn named(name: &str) -> Self {
        Self::new().with("name", name)
    }

    /// Gives any `key` of a body, such as `mass` or `orbit.e`.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.keys.push((key.to_owned(), value.into()));
        self
    }

    /// Puts it on an orbit about this body. Given several, the orbit is about their centre of mass. Elements that are
    /// left out are 0.
    pub fn around(mut self, body: impl Into<Which>) -> Self {
        self.around.push(body.into());
        self
    }

    setters! {
        /// Its mass, which a new body needs: 0 for a test particle.
        mass = "mass";
        /// Its radius.
        radius = "radius";
        /// Its position, in two components or three.
        position = "position";
        /// Its velocity.
        velocity = "velocity";
        /// Whether it pulls but never moves.
        pinned = "pinned";
        /// The semi-major axis of its orbit; negative for a hyperbola.
        a = "orbit.a";
        /// The least distance, in place of `a`.
        q = "orbit.q";
        /// The period, in place of `a`.
        period = "orbit.period";
        /// The eccentricity.
        e = "orbit.e";
        /// The inclination.
        i = "orbit.i";
        /// The longitude of the ascending node.
        node = "orbit.node";
        /// The argument of periapsis.
        periapsis = "orbit.periapsis";
        /// The angle from periapsis.
        true_anomaly = "orbit.true_anomaly";
        /// The mean anomaly, in place of the true one.
        mean_anomaly = "orbit.mean_anomaly";
    }
}

impl From<Body> for BodySpec {
    fn from(Body { name, mass, radius, position, velocity, pinned }: Body) -> Self {
        Self::named(&name).mass(mass).radius(radius).position(position).velocity(velocity).pinned(pinned)
    }
}
