//! Each of the solvers of `gauss`, at machine precision. Throughput is in steps.

use criterion::Criterion;
use pavane_core::integrate::Method;
use pavane_core::machine::SimdLevel;
use pavane_core::{Bodies, Body};
use pavane_kernels::{cloud, laws, planets};

use crate::measure::{Motion, group, steps};

pub fn cases(criterion: &mut Criterion) {
    let (group, gauss) = (&mut group(criterion, "gauss"), |bodies| Motion::new(Method::default(), bodies));
    for count in [2, 3, 5] {
        steps(group, &format!("planar/{count}"), gauss(planets(count, 0.0)));
        steps(group, &format!("spatial/{count}"), gauss(planets(count, 10.0)));
    }
    for count in [64, 300] {
        steps(group, &format!("planar/{count}"), gauss(flattened(&cloud(count))));
        steps(group, &format!("spatial/{count}"), gauss(cloud(count)));
    }
    for (law, dynamics) in laws().filter(|(_, dynamics)| dynamics.softening.is_some()) {
        for bodies in [planets(3, 10.0), cloud(64), cloud(300)] {
            steps(group, &format!("{law}/{}", bodies.len()), Motion { dynamics, ..gauss(bodies) });
        }
    }
    for simd in SimdLevel::available() {
        steps(group, &format!("simd/{}", simd.name()), Motion { simd, ..gauss(planets(5, 10.0)) });
    }
}

fn flattened(bodies: &Bodies) -> Bodies {
    let flat = |[x, y, _]: [f64; 3]| [x, y, 0.0];
    bodies.iter().map(|body| Body { position: flat(body.position), velocity: flat(body.velocity), ..body }).collect()
}
