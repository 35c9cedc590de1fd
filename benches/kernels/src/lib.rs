//! Seeded inputs for the benchmarks, which are in `benches/kernels`: `cargo bench -p pavane-kernels`.

use std::num::NonZeroUsize;

use pavane_core::gravity::{Dynamics, Kernel, Softening};
use pavane_core::machine::{Interrupt, Machine, SimdLevel, Workers};
use pavane_core::orbit::Elements;
use pavane_core::{Bodies, Body, Vector, vector};

/// SplitMix64 (Steele, Lea & Flood 2014), as numbers in [0, 1).
struct Random(u64);

impl Random {
    fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) >> 11) as f64 / (1u64 << 53) as f64
    }

    fn vector(&mut self) -> Vector {
        [(); 3].map(|()| 2.0 * self.next() - 1.0)
    }
}

/// Equal masses that add up to 1, in a cube of side 2, near virial equilibrium.
pub fn cloud(count: usize) -> Bodies {
    let mut random = Random(count as u64);
    let one = |_| {
        let (position, velocity) = (random.vector(), vector::scale(random.vector(), 0.7));
        Body { mass: 1.0 / count as f64, position, velocity, ..Body::default() }
    };
    (0..count).map(one).collect()
}

/// A star of mass 1 and `count - 1` planets, the first with a period of 2π, inclined by up to `tilt` degrees.
pub fn planets(count: usize, tilt: f64) -> Bodies {
    let mut random = Random(count as u64);
    let planet = |index| {
        let elements = Elements {
            periapsis_distance: 0.9 * 1.8f64.powi(index as i32),
            eccentricity: 0.1,
            inclination: tilt * random.next(),
            node: 360.0 * random.next(),
            periapsis: 360.0 * random.next(),
            true_anomaly: 360.0 * random.next(),
        };
        let (position, velocity) = elements.to_state(1.0).expect("an ellipse has every anomaly");
        Body { mass: 1e-4, position, velocity, ..Body::default() }
    };
    [Body { mass: 1.0, ..Body::default() }].into_iter().chain((0..count - 1).map(planet)).collect()
}

/// Direct sums with G = 1 under each law, by name. In a [`cloud`], a few pairs in a thousand are inside the spline.
pub fn laws() -> impl Iterator<Item = (&'static str, Dynamics)> {
    let newton = Dynamics::newtonian(1.0);
    let softened = move |&kernel: &Kernel| {
        (kernel.name(), Dynamics { softening: Some(Softening { kernel, length: 0.05 }), ..newton })
    };
    [("newton", newton)].into_iter().chain(Kernel::ALL.iter().map(softened))
}

/// One thread, so that a time is that of the kernel and not of the other cores' load.
pub fn one_thread(simd: SimdLevel) -> Machine {
    Machine { simd, workers: Workers::new(Some(NonZeroUsize::MIN), Interrupt::default()) }
}
