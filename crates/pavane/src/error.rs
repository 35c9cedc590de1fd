//! The ways that a call can fail.

use std::io;
use std::path::{Path, PathBuf};

use pavane_core::machine::Cancelled;
use pavane_formats::InputError;

/// Why something was not done. Each prints as the cause, then one line for each place or remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input was refused, and nothing was changed.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The integration cannot go on. The run holds its last good state.
    #[error("{0}")]
    Breakdown(String),
    /// A file could not be written.
    #[error("cannot write {}: {source}", path.display())]
    Output {
        /// Which.
        path: PathBuf,
        /// Why.
        source: io::Error,
    },
    /// An [`Interrupt`](crate::Interrupt) stopped the work. The run can go on.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// For `map_err` on a write to `path`.
    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Output { path: path.to_owned(), source }
    }
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Interrupted
    }
}
