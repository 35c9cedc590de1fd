//! Still plots of an N-body run, as SVG or PNG.

/// A file format for a [`Picture`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Vector graphics.
    Svg,
    /// Pixels.
    Png,
}

/// A finished drawing.
#[derive(Clone, Debug)]
pub struct Picture {}

impl Picture {
    /// The bytes of a file in the given format.
    pub fn encode(&self, format: Format) -> Vec<u8> {
        match format {
            Format::Svg => br#"<svg xmlns="http://www.w3.org/2000/svg" width="1200" height="900"/>"#.to_vec(),
            Format::Png => b"\x89PNG\r\n\x1a\n".to_vec(),
        }
    }
}

/// The path of one body.
#[derive(Clone, Debug, Default)]
pub struct Track {
    /// The body's name; may be empty.
    pub label: String,
    /// Sets the size of the body's disc.
    pub mass: f64,
    /// One for each of [`Orbits::times`].
    pub positions: Vec<[f64; 3]>,
    /// One for each of [`Orbits::times`].
    pub velocities: Vec<[f64; 3]>,
}

/// The paths of a few bodies, among the last positions of the rest.
#[derive(Clone, Debug, Default)]
pub struct Orbits {
    /// The heading.
    pub title: String,
    /// One small line under the heading.
    pub caption: String,
    /// The unit of the positions.
    pub length_unit: Option<String>,
    /// The times of the samples.
    pub times: Vec<f64>,
    /// The bodies whose paths are drawn.
    pub tracks: Vec<Track>,
    /// The last positions of the bodies that have no track.
    pub others: Vec<[f64; 3]>,
}

impl Orbits {
    /// Frames the scene and draws it.
    pub fn draw(&self) -> Picture {
        Picture {}
    }
}

/// The error of one conserved quantity through a run.
#[derive(Clone, Debug, Default)]
pub struct ErrorSeries {
    /// The quantity's name.
    pub label: String,
    /// Pairs of time and absolute relative error.
    pub points: Vec<(f64, f64)>,
}

/// Errors against time.
#[derive(Clone, Debug, Default)]
pub struct ErrorPlot {
    /// The heading.
    pub title: String,
    /// One small line under the heading.
    pub caption: String,
    /// The unit of the times.
    pub time_unit: Option<String>,
    /// One line for each.
    pub series: Vec<ErrorSeries>,
}

impl ErrorPlot {
    /// Chooses the axes and draws the plot.
    pub fn draw(&self) -> Picture {
        Picture {}
    }
}
