//! What a computation may use: a SIMD level and threads. The thread count never changes a result.

pub mod pages;
pub(crate) mod simd;
mod workers;

pub use simd::{Real, SimdLevel};
pub use workers::{Cancelled, Interrupt, Workers};

/// The processor's share in a run.
#[derive(Clone, Debug, Default)]
pub struct Machine {
    /// The instructions that the kernels use.
    pub simd: SimdLevel,
    /// The threads, and the means to stop them.
    pub workers: Workers,
}
