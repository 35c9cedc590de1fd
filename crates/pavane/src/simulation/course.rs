//! Where one call is to take a simulation, and what it is to keep.

use crate::Value;

/// The end time and the output of one call. What it leaves out comes from the simulation's settings, so the default is
/// to run as the scenario says.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Course {
    pub(super) until: Option<Value>,
    /// By keyword.
    pub(super) output: Vec<(String, Value)>,
}

impl Course {
    /// To this time, which may lie in the past.
    pub fn until(time: impl Into<Value>) -> Self {
        Self { until: Some(time.into()), output: Vec::new() }
    }

    /// Keeps so many equal intervals, which is one more state.
    pub fn frames(self, count: u64) -> Self {
        self.with("frames", count)
    }

    /// Keeps one state in each such interval, and the last.
    pub fn every(self, interval: impl Into<Value>) -> Self {
        self.with("every", interval)
    }

    /// Keeps only the bodies or groups with these names or ids.
    pub fn only(self, names: impl Into<Value>) -> Self {
        self.with("only", names)
    }

    /// Gives `until`, or any setting of the output, by its [keyword](crate::Key::keyword).
    pub fn with(mut self, keyword: &str, value: impl Into<Value>) -> Self {
        match keyword {
            "until" => self.until = Some(value.into()),
            _ => self.output.push((keyword.to_owned(), value.into())),
        }
        self
    }
}
