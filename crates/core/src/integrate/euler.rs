//! Semi-implicit Euler: v ← v + a h, then x ← x + v h with the new v. First order, and symplectic.

use super::Profile;
use super::engine::{Field, Phase, Scheme};
use crate::gravity::Property;
use crate::machine::{Cancelled, Real};

pub(super) const PROFILE: Profile = Profile {
    name: "euler",
    orders: &[1],
    adaptive: false,
    single_precision: true,
    needs: &[Property::PositionsOnly],
    usual_step: 0.001,
};

pub(super) struct Euler;

impl Scheme for Euler {
    fn evaluations(&self) -> u64 {
        1
    }

    fn step<R: Real>(&self, length: f64, phase: &mut Phase<R>, field: &mut Field<R>) -> Result<(), Cancelled> {
        phase.kick(length);
        phase.drift(length);
        field.update(phase)
    }
}
