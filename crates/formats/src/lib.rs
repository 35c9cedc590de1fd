//! Pavane's file formats, one module each, to and from the types of `pavane-core`.

mod error;
pub mod snapshot;
pub mod table;
mod text_file;
pub mod write;

pub use error::{Fault, InputError, Place};
pub use text_file::read_text;
