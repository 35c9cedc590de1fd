//! The folder of a run.

use std::path::PathBuf;

use pavane::{InputError, Measure, Plot, PlotKind, RunFolder, text};
use pyo3::prelude::*;

use crate::convert::{self, Array, EventRow, Given, Outcome};
use crate::frames::{self, Frames};
use crate::waiting;

/// A stored run, of which nothing is read until it is asked for.
#[pyclass(frozen, module = "pavane._native")]
pub struct Folder(pub RunFolder);

#[pymethods]
impl Folder {
    #[new]
    fn new(path: PathBuf) -> Outcome<Self> {
        Ok(Self(RunFolder::open(path)?))
    }

    /// As JSON.
    fn summary(&self) -> Outcome<String> {
        Ok(serde_json::to_string(&self.0.summary()?).map_err(InputError::new)?)
    }

    fn diagnostics<'py>(&self, py: Python<'py>) -> Outcome<Vec<(&'static str, Array<'py>)>> {
        let folder = self.0.clone();
        let columns = waiting::read(py, move || folder.diagnostics())?;
        Ok(columns.into_iter().map(|(name, values)| (name, convert::list(py, values))).collect())
    }

    fn events(&self, py: Python) -> Outcome<Vec<EventRow>> {
        let folder = self.0.clone();
        Ok(waiting::read(py, move || folder.events())?.iter().map(convert::event_row).collect())
    }

    /// The frames with these `numbers`, which ascend, or all.
    fn frames<'py>(&self, py: Python<'py>, only: Option<Given>, numbers: Option<Vec<usize>>) -> Outcome<Frames<'py>> {
        let folder = self.0.clone();
        let wanted = move |frame| numbers.as_ref().is_none_or(|numbers| numbers.binary_search(&frame).is_ok());
        Ok(frames::frames(py, waiting::read(py, move || folder.trajectory(only.map(|only| only.0), wanted))?)?)
    }

    /// The times and the counts, whether those are of substeps, and the edges and the heights of their histogram.
    fn steps<'py>(&self, py: Python<'py>) -> Outcome<([Array<'py>; 2], bool, [Array<'py>; 2])> {
        let folder = self.0.clone();
        let steps = waiting::read(py, move || folder.steps())?;
        let (histogram, list) = (steps.histogram(), |values| convert::list(py, values));
        Ok(([steps.times, steps.counts].map(list), steps.are_substeps, [histogram.edges, histogram.counts].map(list)))
    }

    /// The `bodies` are those that it is about, those that they are around, and those of the view.
    fn plot(
        &self,
        py: Python,
        kind: &str,
        file: PathBuf,
        bodies: (Option<String>, Vec<String>, Vec<String>),
        of: Option<&str>,
        count: Option<usize>,
    ) -> Outcome<()> {
        let kind = PlotKind::ALL.iter().find(|known| known.name() == kind).ok_or_else(|| {
            let kinds = text::list(PlotKind::ALL.iter().map(|kind| kind.name()), "and");
            InputError::new(format_args!("there is no plot called `{kind}`")).remedy(format_args!("there are {kinds}"))
        })?;
        let mut plot = Plot::from(*kind);
        ((plot.body, plot.around, plot.view), plot.count) = (bodies, count);
        plot.of = of.map(Measure::named).transpose()?;
        Ok(py.detach(|| self.0.plot(plot, &file))?)
    }
}
