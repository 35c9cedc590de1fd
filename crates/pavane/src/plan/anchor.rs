//! Where a swarm stands: on some bodies, or on a Lagrange point of two.

use pavane_core::lagrange::{self, Lack, LagrangePoint};
use pavane_core::models::Scatter;
use pavane_core::{Body, Vector, text, vector};
use pavane_formats::InputError;

use super::blueprint::Scene;
use super::group;
use super::orbits::{self, Centre};
use super::swarm::{self, Swarm};
use crate::scenario::{Entry, Section, keys};

/// The centre of a swarm, and its axes.
pub(super) struct Anchor {
    pub centre: Centre,
    pub axes: [Vector; 3],
}

impl Anchor {
    /// That of the `swarm` in `section`.
    pub fn find(swarm: &Swarm, section: &Section, scene: &Scene) -> Result<Self, InputError> {
        let (mut centre, mut axes) = (Centre::default(), group::axes(swarm.tilt));
        if let Some(entry) = swarm::hosts_entry(section) {
            let (bodies, hosts) = (scene.bodies, hosts(entry, scene)?);
            centre = match (swarm.point, hosts.as_slice()) {
                (None, _) => Centre::of(bodies, &hosts).ok_or_else(|| entry.mismatch("the name of a body"))?,
                (Some(point), &[first, second]) => {
                    let pair = [bodies.get(first), bodies.get(second)];
                    if matches!(swarm.scatter, Scatter::Cloud(cloud) if cloud.planar) {
                        axes = lagrange::orbital_axes(&pair[0], &pair[1]).unwrap_or(axes);
                    }
                    Centre::at(point.of(&pair[0], &pair[1]).map_err(|lack| lacking(lack, point, &pair, entry))?)
                }
                _ => {
                    let error = entry.refuse("`of` must name two different bodies");
                    return Err(error.remedy("write it like [\"Earth\", \"Moon\"]"));
                }
            };
            if matches!(swarm.scatter, Scatter::Belt(_)) && centre.point.mass == 0.0 {
                return Err(entry.refuse("there is no mass to hold this belt").remedy("give its centre a mass"));
            }
        }
        let (Body { position, velocity, .. }, [shift, drift]) = (&mut centre.point, swarm.offset);
        (*position, *velocity) = (vector::add(*position, shift), vector::add(*velocity, drift));
        Ok(Self { centre, axes })
    }
}

/// The indices of the bodies that `entry` names, in its order.
fn hosts(entry: &Entry, scene: &Scene) -> Result<Vec<usize>, InputError> {
    orbits::Directory::of(scene.bodies).find(entry).map_err(|error| {
        let Ok(name) = entry.text() else { return error };
        let groups = scene.groups.iter().map(|group| group.name.as_str());
        if entry.key == keys::CLOUD_AT && entry.choice(LagrangePoint::ALL, LagrangePoint::name).is_ok() {
            let error = entry.refuse(format_args!("the cloud does not say which pair's {name} it is at"));
            error.remedy("name two bodies, as in of = [\"Earth\", \"Moon\"]")
        } else if groups.chain(scene.surroundings.iter().map(|(name, _)| name)).any(|other| other == name) {
            let error = entry.refuse(format_args!("`{name}` is a group or a background, and a swarm needs bodies"));
            error.remedy("name a body; for tracers in a smooth field, use a model such as `disk` with mass = 0")
        } else {
            error
        }
    })
}

fn lacking(lack: Lack, point: LagrangePoint, pair: &[Body; 2], entry: &Entry) -> InputError {
    let names = text::list(pair.iter().map(|body| &body.name), "and");
    entry.refuse(format_args!("{names} have no {}: {lack}", point.name())).remedy(match lack {
        Lack::Pinned => "unpin it",
        Lack::Coincident | Lack::NoPlane => "put one on an `orbit` about the other",
        Lack::NoMass | Lack::OnMassless => "give both a mass",
    })
}
