//! Trees. Throughput is in the pairs that a direct sum would take.

use criterion::Criterion;
use pavane_core::gravity::{Dynamics, GravityMethod, TreeSettings};
use pavane_kernels::laws;

use crate::measure::{Sum, group, sums};

pub fn cases(criterion: &mut Criterion) {
    let group = &mut group(criterion, "tree");
    let mut case = |name: &str, gravity, accuracy, law: Dynamics| {
        let dynamics = Dynamics { gravity, tree: TreeSettings { accuracy, ..law.tree }, ..law };
        sums::<f64>(group, name, Sum { dynamics, ..Sum::new(20_000) });
    };
    for (name, law) in laws() {
        case(&format!("fmm/{name}/1e-2"), GravityMethod::FastMultipole, 1e-2, law);
        case(&format!("fmm/{name}/1e-3"), GravityMethod::FastMultipole, 1e-3, law);
    }
    case("barnes-hut", GravityMethod::BarnesHut, 1e-3, Dynamics::newtonian(1.0));
}
