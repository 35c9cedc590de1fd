//! Direct sums. Throughput is in pairs.

use criterion::Criterion;
use pavane_core::machine::{Real, SimdLevel};
use pavane_kernels::laws;

use crate::measure::{Group, Quantity, Sum, group, sums};

/// Enough bodies to fill the tiles, and few enough to stay in the cache.
const USUAL: usize = 512;

pub fn cases(criterion: &mut Criterion) {
    for (name, quantity) in [("accelerations", Quantity::Accelerations), ("potentials", Quantity::Potentials)] {
        let (group, usual) = (&mut group(criterion, &format!("direct/{name}")), Sum { quantity, ..Sum::new(USUAL) });
        for sources in [3, 16, 64, 4096] {
            sums::<f64>(group, &format!("bodies/{sources}"), Sum { sources, ..usual });
        }
        each_law::<f64>(group, "f64", usual);
        each_law::<f32>(group, "f32", usual);
        let swarm = Sum { sources: 2, points: Some(4096), ..usual };
        sums::<f64>(group, "swarm", swarm);
        for simd in SimdLevel::available() {
            sums::<f64>(group, &format!("simd/{}", simd.name()), Sum { simd, ..usual });
        }
    }
}

/// Each of these is compiled on its own, and can lose its inlining on its own.
fn each_law<R: Real>(group: &mut Group, precision: &str, usual: Sum) {
    for (law, dynamics) in laws() {
        for (targets, points) in [("sources", None), ("massless", Some(USUAL))] {
            sums::<R>(group, &format!("{precision}/{law}/{targets}"), Sum { dynamics, points, ..usual });
        }
    }
}
