//! Draws plots, then reads the files back as a viewer would.

mod crowds;
mod errors;
mod files;
mod lanes;
mod orbits;
mod reader;
mod scenes;
