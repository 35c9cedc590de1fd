//! A body's distance, energy and elements about others, against time.

use pavane_core::text::{self, rounded};
use pavane_core::vector;
use pavane_formats::InputError;

use super::scene::Scene;
use super::{Analysis, Spectrum};
use crate::plan::orbits::Centre;
use crate::{Orbit, Trajectory, Which, which};

/// Something about a body's motion relative to a centre. Angles are in degrees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// How far it is.
    Distance,
    /// v² / 2 − G (M + m) / r: the energy of the orbit for each unit of mass, which is negative if it is bound.
    Energy,
    /// a: negative for a hyperbola.
    SemiMajorAxis,
    /// q.
    PeriapsisDistance,
    /// e.
    Eccentricity,
    /// i.
    Inclination,
    /// The longitude of the ascending node.
    Node,
    /// The argument of periapsis.
    Periapsis,
    /// The angle from periapsis.
    TrueAnomaly,
    /// Negative before periapsis.
    MeanAnomaly,
    /// Infinite for an open orbit.
    Period,
}

impl Measure {
    /// Every one.
    pub const ALL: &[Self] = &[
        Self::Distance,
        Self::Energy,
        Self::SemiMajorAxis,
        Self::PeriapsisDistance,
        Self::Eccentricity,
        Self::Inclination,
        Self::Node,
        Self::Periapsis,
        Self::TrueAnomaly,
        Self::MeanAnomaly,
        Self::Period,
    ];

    /// What users call it, which for an element is its key in a scenario.
    pub fn name(self) -> &'static str {
        match self {
            Self::Distance => "distance",
            Self::Energy => "energy",
            Self::SemiMajorAxis => "a",
            Self::PeriapsisDistance => "q",
            Self::Eccentricity => "e",
            Self::Inclination => "i",
            Self::Node => "node",
            Self::Periapsis => "periapsis",
            Self::TrueAnomaly => "true_anomaly",
            Self::MeanAnomaly => "mean_anomaly",
            Self::Period => "period",
        }
    }

    /// The one with this [name](Self::name).
    pub fn named(name: &str) -> Result<Self, InputError> {
        Self::ALL.iter().copied().find(|measure| measure.name() == name).ok_or_else(|| {
            let names = text::list(Self::ALL.iter().map(|measure| measure.name()), "and");
            InputError::new(format_args!("there is no series called `{name}`"))
                .remedy(format_args!("there are {names}"))
        })
    }

    /// Its value for an `orbit`; NaN for the distance and the energy, which are no elements.
    pub fn of(self, &Orbit { elements, period, .. }: &Orbit) -> f64 {
        match self {
            Self::Distance | Self::Energy => f64::NAN,
            Self::SemiMajorAxis => elements.semi_major_axis(),
            Self::PeriapsisDistance => elements.periapsis_distance,
            Self::Eccentricity => elements.eccentricity,
            Self::Inclination => elements.inclination,
            Self::Node => elements.node,
            Self::Periapsis => elements.periapsis,
            Self::TrueAnomaly => elements.true_anomaly,
            Self::MeanAnomaly => elements.mean_anomaly().unwrap_or(f64::NAN),
            Self::Period => period.unwrap_or(f64::INFINITY),
        }
    }
}

/// A number at each frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TimeSeries {
    /// The time of each frame.
    pub times: Vec<f64>,
    /// NaN where there is none.
    pub values: Vec<f64>,
}

impl Analysis<'_> {
    /// The indices of a body and of those that it is `around`: if none is named, its host at the start.
    pub(crate) fn pair(&self, body: &Which, around: &[Which]) -> Result<(usize, Vec<usize>), InputError> {
        Trajectory::check_centre(self.is_whole, around)?;
        let index = self.index(body)?;
        let chosen = around.iter().map(|member| member.among(&self.bodies)).collect::<Result<_, _>>()?;
        let members = which::centre_for(&self.bodies, index, chosen)?;
        Ok((index, members.into_iter().map(|member| self.check_stored(member)).collect::<Result<_, _>>()?))
    }

    /// The times of the frames, and what `observe` makes of a body's place in each and of its centre. That is `None` if
    /// the body or any that it is `around` is gone, or if it has become one of them.
    fn follow<T>(
        &self,
        body: &Which,
        around: &[Which],
        observe: impl Fn(&Scene, usize, &Centre) -> Option<T>,
    ) -> Result<(Vec<f64>, Vec<Option<T>>), InputError> {
        let (index, members) = self.pair(body, around)?;
        let wanted = members.iter().chain([&index]).flat_map(|&index| self.line(index)).collect();
        let look = |scene: &Scene| {
            let mut places: Vec<usize> = members.iter().map(|&member| scene.find(member)).collect::<Option<_>>()?;
            places.sort_unstable();
            places.dedup();
            let place = scene.find(index).filter(|place| !places.contains(place))?;
            observe(scene, place, &Centre::of(&scene.bodies, &places)?)
        };
        let (mut times, mut found) = (Vec::new(), Vec::new());
        self.replay(wanted, |scene| {
            times.push(scene.time);
            found.push(look(scene));
        })?;
        Ok((times, found))
    }

    /// The times of the frames, and the orbit of a body at each about the centre of mass of those that it is `around`.
    /// If none is named, that is its host at the start. It is `None` where the body is gone or falls straight.
    pub fn orbits(
        &self,
        body: impl Into<Which>,
        around: &[Which],
    ) -> Result<(Vec<f64>, Vec<Option<Orbit>>), InputError> {
        self.follow(&body.into(), around, |scene, place, centre| {
            let orbit = centre.orbit(&scene.bodies, place, self.gravitational_constant)?;
            Some(Orbit { host: scene.index(orbit.host), ..orbit })
        })
    }

    fn measure(&self, measure: Measure, scene: &Scene, place: usize, centre: &Centre) -> f64 {
        let (bodies, constant) = (&scene.bodies, self.gravitational_constant);
        match measure {
            Measure::Distance => vector::norm(centre.offset(bodies, place).0),
            Measure::Energy => centre.energy(bodies, place, constant),
            element => centre.orbit(bodies, place, constant).map_or(f64::NAN, |orbit| element.of(&orbit)),
        }
    }

    /// A `measure` of a body at each frame, about the same centre as in [`orbits`](Self::orbits). It is NaN once either
    /// is gone, or the two have become one.
    pub fn series(&self, measure: Measure, body: impl Into<Which>, around: &[Which]) -> Result<TimeSeries, InputError> {
        let (times, values) = self
            .follow(&body.into(), around, |scene, place, centre| Some(self.measure(measure, scene, place, centre)))?;
        Ok(TimeSeries { times, values: values.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect() })
    }

    /// The spectrum of such a [series](Self::series), with up to `count` of its strongest lines. That of a distance is
    /// refused if the frames are too far apart to show the orbit, since every line would be at a false period.
    pub fn spectrum(
        &self,
        measure: Measure,
        body: impl Into<Which>,
        around: &[Which],
        count: usize,
    ) -> Result<Spectrum, InputError> {
        let (times, found) = self.follow(&body.into(), around, |scene, place, centre| {
            Some([measure, Measure::Period].map(|measure| self.measure(measure, scene, place, centre)))
        })?;
        let values: Vec<f64> = found.iter().map(|pair| pair.map_or(f64::NAN, |[value, _]| value)).collect();
        let spectrum = Spectrum::of(&times, &values, count)?;
        let period = found.iter().flatten().fold(f64::NAN, |longest, &[_, period]| longest.max(period));
        if measure == Measure::Distance && period < 2.0 * spectrum.interval {
            let [interval, period, enough] = [spectrum.interval, period, period / 5.0].map(|time| rounded(time, 3));
            let cause = format_args!("frames that are {interval} apart cannot show an orbit whose period is {period}");
            return Err(InputError::new(cause).remedy(format_args!("run it again with --every {enough} or less")));
        }
        Ok(spectrum)
    }
}
