//! Plots of a run, as SVG or PNG.
