//! Components that share a centre, and drawing their bodies in the potential of them all.

use std::f64::consts::SQRT_2;
use std::ops::Range;

use super::draws::Draws;
use super::eddington::Eddington;
use super::filling::Filling;
use super::jeans::Jeans;
use super::kinds::uniform;
use super::numerics::{Curve, graded};
use super::profile::{HIGHEST, layer};
use super::sheets::{Grip, Sheet};
use super::shells::{self, Enclosed, Smoothing};
use super::{Distribution, MassLaw, Potential, Profile};
use crate::bodies::Bodies;
use crate::gravity::Kernel;
use crate::machine::Workers;
use crate::vector::{self, Vector};

/// How a body gets its speed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Velocities {
    /// From the distribution function of a sphere, or from the Jeans equations of a disk.
    #[default]
    Equilibrium,
    /// That of a circular orbit.
    Circular,
    /// At random, from that up to √2 times that. It is no equilibrium.
    Bound,
}

impl Velocities {
    /// Every choice.
    pub const ALL: &[Self] = &[Self::Equilibrium, Self::Circular, Self::Bound];

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Equilibrium => "equilibrium",
            Self::Circular => "circular",
            Self::Bound => "bound",
        }
    }
}

/// What the bodies go round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// All turn the same way about z.
    Common,
    /// Each has its own, so there is no net rotation. In a disk, half go the other way.
    Random,
}

impl Axis {
    /// Every choice.
    pub const ALL: &[Self] = &[Self::Common, Self::Random];

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Common => "common",
            Self::Random => "random",
        }
    }
}

/// One part of a galaxy, such as its halo or its disk.
#[derive(Clone, Debug)]
pub struct Component {
    /// Where its mass lies.
    pub distribution: Distribution,
    /// How its bodies differ in mass, unless they are equal. Their total is that of the distribution all the same.
    pub masses: Option<MassLaw>,
    /// How they get their speeds.
    pub velocities: Velocities,
    /// What they go round.
    pub axis: Axis,
    /// What every velocity is multiplied by.
    pub speed_factor: f64,
    /// For a disk in equilibrium.
    pub toomre_q: f64,
    /// The softening length that its bodies will have, or zero. Two components act on each other with the larger.
    pub softening: f64,
}

impl Component {
    /// Equal, unsoftened bodies in equilibrium: a sphere that does not rotate, or a disk that does with Q = 1.5.
    pub fn new(distribution: Distribution) -> Self {
        Self {
            axis: if distribution.thickness().is_some() { Axis::Common } else { Axis::Random },
            distribution,
            masses: None,
            velocities: Velocities::Equilibrium,
            speed_factor: 1.0,
            toomre_q: 1.5,
            softening: 0.0,
        }
    }
}

/// Why a component's bodies cannot be given velocities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    /// Neither it nor anything about it has mass.
    #[error("there is no mass to hold its bodies")]
    NothingPulls,
}

/// Components about the origin, whose disks lie in the x-y plane.
#[derive(Clone, Copy)]
pub struct Galaxy<'a> {
    /// Its parts.
    pub components: &'a [Component],
    /// The fixed potentials that share its centre.
    pub backgrounds: &'a [Box<dyn Potential>],
    /// The shape of the softening.
    pub kernel: Kernel,
    /// G.
    pub gravitational_constant: f64,
}

impl Galaxy<'_> {
    /// Works out the velocities of the component with this `number`.
    pub fn sampler(&self, number: usize) -> Result<Sampler, Flaw> {
        let component = &self.components[number];
        let is_moving = component.speed_factor != 0.0;
        let speeds = match component.distribution.profile().filter(|_| is_moving) {
            None => Speeds::None,
            Some(_) if self.massive().next().is_none() && self.backgrounds.is_empty() => {
                return Err(Flaw::NothingPulls);
            }
            Some(profile) => match profile.thickness() {
                Some(thickness) => Speeds::Disk(self.disk(component, profile, thickness)),
                None => self.sphere(component, profile),
            },
        };
        let unit = component.speed_factor * self.gravitational_constant.sqrt();
        Ok(Sampler { component: component.clone(), speeds, unit })
    }

    fn massive(&self) -> impl Iterator<Item = &Component> {
        self.components.iter().filter(|component| component.distribution.mass() > 0.0)
    }

    fn smoothing(&self, source: &Component, target: &Component) -> Smoothing {
        Smoothing { kernel: self.kernel, length: source.softening.max(target.softening) }
    }

    /// A sphere feels disks and flattened backgrounds as their means over each shell.
    fn sphere(&self, component: &Component, profile: &Profile) -> Speeds {
        let is_alone = self.backgrounds.is_empty() && self.massive().count() == 1 && profile.mass > 0.0;
        let is_uniform = profile.share_density(profile.edge()) == profile.share_density(0.5 * profile.edge());
        if component.velocities == Velocities::Equilibrium && is_alone && is_uniform {
            return Speeds::Uniform;
        }
        let of_bodies = self.massive().map(|it| shells::of_bodies(&it.distribution, self.smoothing(it, component)));
        let of_backgrounds = self.backgrounds.iter().map(|background| shells::of_background(&**background));
        let sources: Vec<Enclosed> = of_bodies.map(|source| source as Enclosed).chain(of_backgrounds).collect();
        let enclosed = |radius: f64| sources.iter().map(|source| source(radius)).sum::<f64>();
        match component.velocities {
            Velocities::Equilibrium => Speeds::Isotropic(Eddington::new(profile, enclosed)),
            _ => Speeds::Circular(Curve::new(profile.grid, |radius| (enclosed(radius) / radius).sqrt())),
        }
    }

    fn disk(&self, component: &Component, profile: &Profile, thickness: f64) -> Jeans {
        let (mut sheets, mut spheres) = (Vec::new(), Vec::new());
        for source in self.massive() {
            let smoothing = self.smoothing(source, component);
            match source.distribution.profile().filter(|profile| profile.thickness().is_some()) {
                Some(flat) => sheets.push(Sheet::new(flat, thickness, smoothing)),
                None => spheres.push(shells::of_bodies(&source.distribution, smoothing)),
            }
        }
        let pull = |position: Vector| {
            let radius = vector::norm(position);
            let enclosed: f64 = spheres.iter().map(|sphere| sphere(radius)).sum();
            let round = vector::scale(position, -enclosed / (radius * radius * radius));
            self.backgrounds.iter().fold(round, |sum, background| vector::add(sum, background.pull_at(position)))
        };
        let layers: Vec<_> = match thickness {
            0.0 => vec![(0.0, 1.0)],
            _ => graded(0.05 * thickness, HIGHEST * thickness)
                .map(|(z, dz)| (z, 2.0 * dz * layer(z, thickness)))
                .collect(),
        };
        Jeans::new(profile, component.toomre_q, |radius| {
            let of_layers = layers.iter().map(|&(z, share)| {
                let [outward, _, upward] = pull([radius, 0.0, z]);
                Grip { stiffness: -share * outward / radius, squeeze: -share * upward * z }
            });
            of_layers.chain(sheets.iter().map(|sheet| sheet.grip(radius))).fold(Grip::default(), |sum, grip| Grip {
                stiffness: sum.stiffness + grip.stiffness,
                squeeze: sum.squeeze + grip.squeeze,
            })
        })
    }
}

enum Speeds {
    None,
    Isotropic(Eddington),
    /// A uniform sphere on its own, which has no isotropic equilibrium but has another.
    Uniform,
    Circular(Curve),
    Disk(Jeans),
}

/// Draws the bodies of one component.
pub struct Sampler {
    component: Component,
    speeds: Speeds,
    /// √G times the speed factor.
    unit: f64,
}

impl Sampler {
    /// The share of the mass that cannot have the equilibrium that was asked for, and gets the nearest that it can.
    pub fn unsettled(&self) -> f64 {
        match &self.speeds {
            Speeds::Isotropic(eddington) => eddington.unsettled,
            Speeds::Disk(jeans) if self.component.velocities == Velocities::Equilibrium => jeans.unsettled,
            _ => 0.0,
        }
    }

    /// Gives a mass, a position and a velocity to each of these `members` of `bodies`, whose ids are consecutive. The
    /// position and the velocity of each depend only on the `seed` and its id.
    pub fn fill(&self, bodies: &mut Bodies, members: Range<usize>, seed: u64, workers: &Workers) {
        let mut filling = Filling { bodies, members, seed, workers };
        filling.masses(self.component.distribution.mass(), self.component.masses.as_ref());
        let Some(profile) = self.component.distribution.profile() else { return };
        filling.motion(|draws| {
            let radius = profile.radius_holding(draws.uniform());
            let (position, velocity) = match profile.thickness() {
                Some(thickness) => self.in_disk(radius, thickness, draws),
                None => self.in_sphere(radius, profile, draws),
            };
            (position, vector::scale(velocity, self.unit))
        });
    }

    /// What multiplies the circular speed.
    fn haste(&self, draws: &mut Draws) -> f64 {
        if self.component.velocities == Velocities::Bound { 1.0 + (SQRT_2 - 1.0) * draws.uniform() } else { 1.0 }
    }

    fn in_sphere(&self, radius: f64, profile: &Profile, draws: &mut Draws) -> (Vector, Vector) {
        let (outward, is_common) = (draws.direction(), self.component.axis == Axis::Common);
        let [rising, eastward, northward] = match &self.speeds {
            Speeds::Isotropic(eddington) => vector::scale(draws.direction(), eddington.speed(radius, draws)),
            Speeds::Uniform => {
                vector::scale(uniform::velocity(radius / profile.edge(), draws), (profile.mass / profile.edge()).sqrt())
            }
            Speeds::Circular(speeds) => {
                let [east, north] = if is_common { [1.0, 0.0] } else { draws.heading() };
                vector::scale([0.0, east, north], speeds.at(radius) * self.haste(draws))
            }
            Speeds::None | Speeds::Disk(_) => [0.0; 3],
        };
        // Sending an orbit the other way round keeps an equilibrium (Lynden-Bell 1960).
        let eastward = if is_common { eastward.abs() } else { eastward };
        let east = [-outward[1], outward[0], 0.0];
        let east = vector::scale(east, 1.0 / vector::norm(east));
        let sideways = vector::add_scaled(vector::scale(east, eastward), northward, vector::cross(outward, east));
        (vector::scale(outward, radius), vector::add_scaled(sideways, rising, outward))
    }

    fn in_disk(&self, radius: f64, thickness: f64, draws: &mut Draws) -> (Vector, Vector) {
        let ([x, y], below) = (draws.heading(), draws.uniform());
        let position = [radius * x, radius * y, 0.5 * thickness * libm::log(below / (1.0 - below))];
        let Speeds::Disk(jeans) = &self.speeds else { return (position, [0.0; 3]) };
        let motion = jeans.at(radius);
        let [radial, azimuthal, vertical] = match self.component.velocities {
            Velocities::Equilibrium => motion.velocity(draws),
            // Even a cold disk needs its vertical motion, or it would lose its thickness at once.
            _ => [0.0, motion.circular * self.haste(draws), motion.dispersions[2] * draws.normals()[0]],
        };
        let azimuthal =
            if self.component.axis == Axis::Random && draws.uniform() < 0.5 { -azimuthal } else { azimuthal };
        (position, [radial * x - azimuthal * y, radial * y + azimuthal * x, vertical])
    }
}
