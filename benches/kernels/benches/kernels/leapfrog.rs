//! Leapfrog on so few bodies that the work around the force counts. Throughput is in steps.

use criterion::Criterion;
use pavane_core::integrate::{IntegratorKind, Method, Precision, Stepping};
use pavane_kernels::planets;

use crate::measure::{Motion, group, steps};

pub fn cases(criterion: &mut Criterion) {
    let group = &mut group(criterion, "leapfrog");
    let plain = Method::new(IntegratorKind::Leapfrog, Stepping::Fixed(0.01));
    for count in [2, 3, 5, 16] {
        steps(group, &format!("bodies/{count}"), Motion::new(plain, planets(count, 10.0)));
    }
    steps(group, "order-8/5", Motion::new(Method { order: 8, ..plain }, planets(5, 10.0)));
    steps(group, "f32/5", Motion::new(Method { precision: Precision::Single, ..plain }, planets(5, 10.0)));
}
