//! The states of some bodies at a series of times, in memory.

use pavane_core::{Bodies, BodyId, Vector};
use pavane_formats::InputError;

use crate::{Analysis, Encounter, History, Merger, Orbit, Which, memory};

/// The frames of a run. In each, a body that is gone has NaN for its position and its velocity.
///
/// ```
/// use pavane::{Course, Simulation};
///
/// let trajectory = Simulation::load("outer-planets")?.record(Course::until("100 yr").frames(200))?;
/// assert_eq!(trajectory.times().len(), 201);
/// let farthest = trajectory.path("Jupiter")?.map(|[x, y, _]| x.hypot(y)).fold(0.0, f64::max);
/// assert!((farthest - 5.45).abs() < 0.02);
/// # Ok::<(), pavane::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Trajectory {
    bodies: Bodies,
    is_whole: bool,
    gravitational_constant: f64,
    times: Vec<f64>,
    energy_errors: Vec<f64>,
    positions: Vec<Vector>,
    velocities: Vec<Vector>,
    history: History,
}

impl Trajectory {
    /// One with room for so many `frames` of those of `bodies` that are `kept`, or of all.
    pub(crate) fn new(
        bodies: &Bodies,
        kept: Option<&[usize]>,
        frames: f64,
        gravitational_constant: f64,
    ) -> Result<Self, InputError> {
        const WHAT: &str = "the trajectory";
        let count = kept.map_or(bodies.len(), <[usize]>::len);
        let rows = (frames * count as f64) as usize;
        let allocate = || {
            memory::check_room(WHAT, frames * (size_of::<[f64; 2]>() + count * size_of::<[Vector; 2]>()) as f64)?;
            Ok(Self {
                times: memory::reserve(WHAT, frames as usize)?,
                energy_errors: memory::reserve(WHAT, frames as usize)?,
                positions: memory::reserve(WHAT, rows)?,
                velocities: memory::reserve(WHAT, rows)?,
                bodies: kept.map_or_else(|| bodies.clone(), |kept| bodies.subset(kept)),
                is_whole: count == bodies.len(),
                gravitational_constant,
                history: History::default(),
            })
        };
        allocate().map_err(|error: InputError| {
            error.remedy("keep fewer frames, or fewer bodies with --only; a folder, named by --out, can hold more")
        })
    }

    /// Adds a frame of `bodies`.
    pub(crate) fn push(&mut self, time: f64, energy_error: f64, bodies: &Bodies) {
        if bodies.ids() == self.bodies.ids() {
            self.times.push(time);
            self.energy_errors.push(energy_error);
            self.positions.extend_from_slice(bodies.positions());
            self.velocities.extend_from_slice(bodies.velocities());
            return;
        }
        self.push_blank(time, energy_error);
        for place in 0..self.bodies.len() {
            if let Some(index) = bodies.index_of(self.bodies.ids()[place]) {
                self.fill(place, bodies.positions()[index], bodies.velocities()[index]);
            }
        }
    }

    /// Adds a frame in which every body is gone, until it is [filled](Self::fill).
    pub(crate) fn push_blank(&mut self, time: f64, energy_error: f64) {
        self.times.push(time);
        self.energy_errors.push(energy_error);
        self.positions.resize(self.times.len() * self.bodies.len(), [f64::NAN; 3]);
        self.velocities.resize(self.positions.len(), [f64::NAN; 3]);
    }

    /// Gives the body at `index` its state in the last frame.
    pub(crate) fn fill(&mut self, index: usize, position: Vector, velocity: Vector) {
        let row = self.positions.len() - self.bodies.len() + index;
        (self.positions[row], self.velocities[row]) = (position, velocity);
    }

    /// Notes that `body`, which had this `mass`, went `into` another. Mergers must come in order of time.
    pub(crate) fn push_merger(&mut self, time: f64, body: BodyId, into: BodyId, mass: f64) {
        self.history.mergers.push(Merger { time, body, into, mass });
    }

    /// Notes an `encounter`, if it follows both bodies.
    pub(crate) fn push_encounter(&mut self, encounter: Encounter) {
        if encounter.ids.iter().all(|&id| self.bodies.index_of(id).is_some()) {
            self.history.encounters.push(encounter);
        }
    }

    /// The mergers and the encounters of its run.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// Its frames, to be asked about single bodies.
    pub fn analysis(&self) -> Analysis<'_> {
        let motion = [self.positions.as_slice(), &self.velocities];
        Analysis::new(&self.bodies, self.is_whole, self.gravitational_constant, &self.history, &self.times, motion)
    }

    /// The bodies that it follows, as they were when the run began.
    pub fn bodies(&self) -> &Bodies {
        &self.bodies
    }

    /// The time of each frame.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// The relative energy error at each frame.
    pub fn energy_errors(&self) -> &[f64] {
        &self.energy_errors
    }

    /// The position of each body in the first frame, then in the second, and so on.
    pub fn positions(&self) -> &[Vector] {
        &self.positions
    }

    /// The velocities, in the same order.
    pub fn velocities(&self) -> &[Vector] {
        &self.velocities
    }

    /// The index of a body among those that it follows.
    pub fn index(&self, body: impl Into<Which>) -> Result<usize, InputError> {
        body.into().among(&self.bodies)
    }

    /// The position of one body at each frame.
    pub fn path(&self, body: impl Into<Which>) -> Result<impl Iterator<Item = Vector> + '_, InputError> {
        Ok(self.positions.iter().copied().skip(self.index(body)?).step_by(self.bodies.len()))
    }

    /// The orbit of a body at each frame, about the centre of mass of those that it is `around`; if none is named,
    /// about the one that held it most firmly at the start. It is `None` where the body is gone or falls straight.
    /// One that merged goes on as the body that it went into.
    pub fn orbits(&self, body: impl Into<Which>, around: &[Which]) -> Result<Vec<Option<Orbit>>, InputError> {
        Ok(self.analysis().orbits(body, around)?.1)
    }

    /// Whether it follows every body of its run.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Refuses to choose what an orbit is `around` in a trajectory that is not whole, which may lack the right body.
    pub fn check_centre(is_whole: bool, around: &[Which]) -> Result<(), InputError> {
        if is_whole || !around.is_empty() {
            return Ok(());
        }
        Err(InputError::new("these frames hold only some of the bodies").remedy("say which one the orbit is `around`"))
    }

    /// G.
    pub fn gravitational_constant(&self) -> f64 {
        self.gravitational_constant
    }

    /// Its bodies; its times and its energy errors; its positions and its velocities.
    pub fn into_parts(self) -> (Bodies, [Vec<f64>; 2], [Vec<Vector>; 2]) {
        (self.bodies, [self.times, self.energy_errors], [self.positions, self.velocities])
    }
}

impl Orbit {
    /// [`Trajectory::orbits`], for frames of `bodies` whose positions and velocities are held elsewhere.
    pub fn along(
        motion: [&[Vector]; 2],
        bodies: &Bodies,
        gravitational_constant: f64,
        body: &Which,
        around: &[Which],
    ) -> Result<Vec<Option<Self>>, InputError> {
        // With no mergers, the times do not matter.
        let (history, times) = (History::default(), vec![0.0; motion[0].len() / bodies.len().max(1)]);
        let analysis = Analysis::new(bodies, true, gravitational_constant, &history, &times, motion);
        Ok(analysis.orbits(body.clone(), around)?.1)
    }
}
