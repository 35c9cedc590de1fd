//! Gravity summed once, over arrays.

use pavane_core::forces::BackgroundField;
use pavane_core::gravity::{Dynamics, Gravity, GravityMethod, Sources, Targets, Tree};
use pavane_core::machine::{Cancelled, Interrupt, Machine, pages};
use pavane_core::units::Units;
use pavane_core::{Bodies, Vector, analysis};
use pavane_formats::InputError;

use crate::{Columns, Error, Plan, Scenario, Setup, plan};

/// The gravity of a scenario's settings, for any bodies. A body with no mass is pulled but does not pull.
///
/// ```
/// use pavane::{Field, Scenario};
///
/// let field = Field::new(&Scenario::new("pair").with("G", 1.0)?.with("softening", 0.1)?)?;
/// let (positions, masses) = ([[0.0; 3], [2.0, 0.0, 0.0]], [8.0, 0.0]);
/// assert_eq!(field.accelerations(&positions, &masses)?, [[0.0; 3], [-2.0, 0.0, 0.0]]);
/// assert_eq!(field.potentials(&positions, &masses)?, [0.0, -4.0]);
/// # Ok::<(), pavane::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Field {
    dynamics: Dynamics,
    machine: Machine,
    units: Option<Units>,
    /// The accuracy, if the way to sum is to be chosen for each set of bodies.
    chooses: Option<f64>,
}

/// One of the sums of a [`Gravity`].
type Sum<T> = fn(&mut dyn Gravity, Sources, Targets, &mut [T]) -> Result<(), Cancelled>;

impl Field {
    /// That of `scenario`, whose bodies are not used.
    pub fn new(scenario: &Scenario) -> Result<Self, InputError> {
        let draft = Plan::draft(scenario, Setup::read(scenario, true)?)?;
        Ok(Self {
            dynamics: Dynamics { own_softenings: Default::default(), ..*draft.dynamics() },
            machine: draft.hardware.machine(Interrupt::default()),
            units: draft.setup().units().cloned(),
            chooses: plan::named_gravity(&scenario.settings)?.is_none().then(|| draft.accuracy()),
        })
    }

    /// The units of its numbers, if they have any.
    pub fn units(&self) -> Option<&Units> {
        self.units.as_ref()
    }

    /// The means to stop its sums from another thread.
    pub fn interrupt(&self) -> &Interrupt {
        self.machine.workers.interrupt()
    }

    /// The acceleration of each body, from all the others and any backgrounds.
    pub fn accelerations(&self, positions: &[Vector], masses: &[f64]) -> Result<Vec<Vector>, Error> {
        let mut found =
            self.sum(positions, masses, |gravity, sources, targets, out| gravity.accelerations(sources, targets, out))?;
        if let Some(background) = BackgroundField::of(&self.dynamics) {
            background.add_pulls(positions, &mut found, &self.machine.workers);
        }
        self.check_finite(found.as_flattened(), positions, masses).map(|()| found)
    }

    /// The potential energy for unit mass at each body, from all the others and any backgrounds.
    pub fn potentials(&self, positions: &[Vector], masses: &[f64]) -> Result<Vec<f64>, Error> {
        let mut found =
            self.sum(positions, masses, |gravity, sources, targets, out| gravity.potentials(sources, targets, out))?;
        if let Some(background) = BackgroundField::of(&self.dynamics) {
            found.iter_mut().zip(positions).for_each(|(sum, &position)| *sum += background.potential_at(position));
        }
        self.check_finite(&found, positions, masses).map(|()| found)
    }

    fn sum<T: Copy + Default>(&self, positions: &[Vector], masses: &[f64], sum: Sum<T>) -> Result<Vec<T>, Error> {
        let constant = self.dynamics.gravitational_constant;
        Columns { masses: Some(masses), positions: Some(positions), ..Columns::default() }
            .check(positions.len(), constant)?;
        let mut strengths = pages::collect(masses.iter().map(|mass| constant * mass));
        strengths.retain(|&strength| strength > 0.0);
        let mut dynamics = self.dynamics;
        if let Some(accuracy) = self.chooses {
            (dynamics.gravity, dynamics.tree.accuracy) =
                (GravityMethod::quickest(strengths.len(), accuracy), accuracy.min(*Tree::ACCURACIES.end()));
        }
        let (mut gravity, mut out) = (dynamics.solver(&self.machine), pages::zeroed(positions.len()));
        if strengths.len() == positions.len() {
            sum(&mut *gravity, Sources { positions, strengths: &strengths }, Targets::Sources, &mut out)?;
            return Ok(out);
        }

        let (massive, massless): (Vec<usize>, Vec<usize>) = (0..masses.len()).partition(|&index| masses[index] > 0.0);
        let [pulling, pulled] =
            [&massive, &massless].map(|indices| indices.iter().map(|&index| positions[index]).collect::<Vec<_>>());
        for (indices, targets) in [(massive, Targets::Sources), (massless, Targets::Points(&pulled))] {
            let mut part = vec![T::default(); indices.len()];
            sum(&mut *gravity, Sources { positions: &pulling, strengths: &strengths }, targets, &mut part)?;
            indices.into_iter().zip(part).for_each(|(index, value)| out[index] = value);
        }
        Ok(out)
    }

    /// Looks for the cause only if there is one, since the search costs as much as a tree does.
    fn check_finite(&self, found: &[f64], positions: &[Vector], masses: &[f64]) -> Result<(), Error> {
        if found.iter().fold(true, |all, value| all & value.is_finite()) {
            return Ok(());
        }
        let mut bodies = Bodies::default();
        bodies.append(masses, None, positions, positions);
        Err(match analysis::coincident_pair(&bodies).filter(|_| self.dynamics.softening.is_none()) {
            Some([first, second]) => InputError::new(format_args!("bodies {first} and {second} are at the same point"))
                .remedy("the pull between them is infinite: move one, or set a --softening"),
            None => InputError::new("the bodies are too close or too heavy to compute with")
                .remedy("choose other units, or set a --softening"),
        }
        .into())
    }
}
