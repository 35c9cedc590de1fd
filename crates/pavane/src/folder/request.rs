//! What a plot is asked to show.

use pavane_core::{Bodies, text};
use pavane_formats::InputError;

use super::PlotKind;
use crate::{Measure, Which, which};

/// A kind of plot, and the bodies that it is about. Each is given by its name, or by its id as in `#3`; one text may
/// hold several, with commas between them. Whatever does not apply to the kind is refused.
///
/// ```
/// use pavane::{Course, Plot, PlotKind, Simulation};
///
/// # let scratch = tempfile::tempdir().unwrap();
/// # let out = scratch.path();
/// let folder = Simulation::load("outer-planets")?.store(Course::until("100 yr"), out, false, |_, _| {})?;
/// let mut plot = Plot::from(PlotKind::Distance);
/// (plot.body, plot.around) = (Some("Saturn".into()), vec!["Jupiter".into()]);
/// folder.plot(plot, &out.join("distance.svg"))?;
/// # Ok::<(), pavane::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plot {
    /// What it shows.
    pub kind: PlotKind,
    /// The body that it is about; for hosts, any number of them.
    pub body: Option<String>,
    /// Those from whose centre of mass that body is measured. By default, its host at the start.
    pub around: Vec<String>,
    /// The one element to show, or the series to take the spectrum of.
    pub of: Option<Measure>,
    /// For orbits: a body to centre on, two to co-rotate with, or `none`. By default, the run's `output.view`.
    pub view: Vec<String>,
    /// How many approaches to list, or lines of a spectrum to name.
    pub count: Option<usize>,
}

impl From<PlotKind> for Plot {
    fn from(kind: PlotKind) -> Self {
        Self { kind, body: None, around: Vec::new(), of: None, view: Vec::new(), count: None }
    }
}

impl Plot {
    /// Refuses what does not apply to its kind.
    pub(super) fn check(&self) -> Result<(), InputError> {
        use PlotKind::{Approaches, Distance, Elements, Energy, Host, Orbits, Spectrum};
        let flags: [(&str, bool, &[PlotKind]); 5] = [
            ("body", self.body.is_some(), &[Distance, Energy, Elements, Host, Spectrum, Approaches]),
            ("around", !self.around.is_empty(), &[Distance, Energy, Elements, Spectrum]),
            ("of", self.of.is_some(), &[Elements, Spectrum]),
            ("view", !self.view.is_empty(), &[Orbits]),
            ("count", self.count.is_some(), &[Spectrum, Approaches]),
        ];
        if let Some((flag, _, kinds)) =
            flags.iter().find(|(_, is_given, kinds)| *is_given && !kinds.contains(&self.kind))
        {
            let kinds = text::list(kinds.iter().map(|kind| format!("`{}`", kind.name())), "or");
            return Err(InputError::new(format_args!("the plot `{}` takes no --{flag}", self.kind.name()))
                .remedy(format_args!("leave it out, or plot {kinds}")));
        }
        if self.count == Some(0) {
            return Err(InputError::new("a count of 0 would show nothing").remedy("give --count 1 or more"));
        }
        if self.body.is_none() && !self.around.is_empty() { Err(self.lacks_body()) } else { Ok(()) }
    }

    fn lacks_body(&self) -> InputError {
        let cause = format_args!("the plot `{}` needs to know which body it is about", self.kind.name());
        InputError::new(cause).remedy("name it with --body")
    }

    /// The indices among `bodies` of those that it is about.
    pub(super) fn subjects(&self, bodies: &Bodies) -> Result<Vec<usize>, InputError> {
        which::typed(self.body.as_slice(), bodies)
    }

    /// The same for a kind that is about one.
    pub(super) fn subject(&self, bodies: &Bodies) -> Result<usize, InputError> {
        match self.subjects(bodies)?[..] {
            [] => Err(self.lacks_body()),
            [index] => Ok(index),
            _ => {
                let error = InputError::new(format_args!("the plot `{}` is about one body", self.kind.name()));
                Err(error.remedy("give just one to --body, and any that it is measured from to --around"))
            }
        }
    }

    /// Those that it is measured from.
    pub(super) fn centre(&self, bodies: &Bodies) -> Result<Vec<Which>, InputError> {
        Ok(which::typed(&self.around, bodies)?.into_iter().map(Which::Index).collect())
    }
}
