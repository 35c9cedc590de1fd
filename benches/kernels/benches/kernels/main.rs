//! The kernels on one thread: `cargo bench -p pavane-kernels [FILTER]`.
//!
//! Each method has a file of cases, listed in `main`. A case is one call to [`measure::sums`] or [`measure::steps`].

mod direct;
mod gauss;
mod leapfrog;
mod measure;
mod tree;

use std::time::Duration;

use criterion::Criterion;

fn main() {
    // Short turns keep the whole suite within two minutes. Criterion's flags lengthen them.
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(1200))
        .sample_size(20)
        .nresamples(10_000)
        .configure_from_args();
    for cases in [direct::cases, tree::cases, gauss::cases, leapfrog::cases] {
        cases(&mut criterion);
    }
    criterion.final_summary();
}
