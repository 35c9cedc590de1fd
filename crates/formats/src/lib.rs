//! Pavane's file formats, one module each, to and from the types of `pavane-core`.

mod error;

pub use error::{InputError, Place};
