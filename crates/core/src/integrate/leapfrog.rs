//! Kick-drift-kick leapfrog, and its symmetric compositions of higher order. All are symplectic and reversible.

use super::Profile;
use super::engine::{Field, Phase, Scheme};
use crate::gravity::Property;
use crate::machine::{Cancelled, Real};

pub(super) const PROFILE: Profile = Profile {
    name: "leapfrog",
    orders: &[2, 4, 6, 8],
    adaptive: false,
    single_precision: true,
    needs: &[Property::PositionsOnly],
    usual_step: 0.01,
};

/// Suzuki (1990): 1 / (4 − ∛4), twice.
const FOURTH: &[f64] = &[0.414_490_771_794_375_7; 2];
/// Kahan & Li (1997), s9odr6a.
const SIXTH: &[f64] =
    &[0.392_161_444_007_314_1, 0.332_599_136_789_359_4, -0.706_246_172_557_639_4, 0.082_213_596_293_550_8];
/// Kahan & Li (1997), s17odr8a.
const EIGHTH: &[f64] = &[
    0.130_202_483_088_890_07,
    0.561_162_981_775_108_4,
    -0.389_474_962_644_847_3,
    0.158_841_906_555_155_6,
    -0.395_903_894_133_237_6,
    0.184_539_640_978_315_7,
    0.258_374_387_686_322_05,
    0.295_011_723_609_310_3,
];

/// A step is a chain of plain leapfrog steps.
pub(super) struct Leapfrog {
    /// The share of the step that each takes.
    shares: Vec<f64>,
}

impl Leapfrog {
    pub fn new(order: u32) -> Self {
        let outer = match order {
            4 => FOURTH,
            6 => SIXTH,
            8 => EIGHTH,
            _ => &[],
        };
        let middle = 1.0 - 2.0 * outer.iter().sum::<f64>();
        Self { shares: outer.iter().chain(&[middle]).chain(outer.iter().rev()).copied().collect() }
    }
}

impl Scheme for Leapfrog {
    fn evaluations(&self) -> u64 {
        self.shares.len() as u64
    }

    fn step<R: Real>(&self, length: f64, phase: &mut Phase<R>, field: &mut Field<R>) -> Result<(), Cancelled> {
        // The closing kick of one link and the opening kick of the next are made as one.
        let mut before = 0.0;
        for &share in &self.shares {
            phase.kick(0.5 * (before + share) * length);
            phase.drift(share * length);
            field.update(phase)?;
            before = share;
        }
        phase.kick(0.5 * before * length);
        Ok(())
    }
}
