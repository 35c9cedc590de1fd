//! Charts of one body's orbit against time, of its periods, and of a run's steps.

use pavane_core::text;
use pavane_formats::InputError;
use pavane_picture::{Chart, Mark, Picture, Quantity, Series};

use super::charts::quantity;
use super::plots::{self, amount, time_unit, unit};
use super::{Plot, RunFolder, Summary};
use crate::{Analysis, Measure, Spectrum, Steps, Which};

/// A spectrum is shown down to this share of its weakest named line.
const DEPTH: f64 = 1e-3;

/// Counts that differ by more than this factor get a logarithmic axis.
const WIDEST_LINEAR: f64 = 50.0;

/// The body that a plot is about, and what it is measured from.
struct Pair<'a> {
    analysis: Analysis<'a>,
    summary: &'a Summary,
    body: usize,
    around: Vec<Which>,
    /// For the legend.
    name: String,
}

impl<'a> Pair<'a> {
    /// The `link` is the word between their names.
    fn new(folder: &'a RunFolder, summary: &'a Summary, plot: &Plot, link: &str) -> Result<Self, InputError> {
        let analysis = folder.analysis()?;
        let bodies = analysis.bodies();
        let (body, members) = analysis.pair(&plot.subject(bodies)?.into(), &plot.centre(bodies)?)?;
        let centre = text::list(members.iter().map(|&member| bodies.label(member)), "and");
        let name = format!("{} {link} {centre}", bodies.label(body));
        Ok(Self { analysis, summary, body, around: members.into_iter().map(Which::Index).collect(), name })
    }

    fn chart(&self, measure: Measure, times: &[f64], values: impl Iterator<Item = f64>) -> Result<Chart, InputError> {
        let (y, factor) = axis(self.summary, measure);
        let chart = against_time(self.summary, y, times, values.map(|value| value * factor));
        if !chart.series[0].points.iter().any(|point| point.1.is_finite()) {
            let cause = format_args!("no frame gives a finite {} for {}", chart.y.name, self.name);
            return Err(InputError::new(cause).remedy("plot its `distance`, or choose another centre with --around"));
        }
        Ok(Chart { subjects: vec![self.name.clone()], is_close: true, ..chart })
    }

    fn draw(&self, measure: Measure) -> Result<Picture, InputError> {
        let series = self.analysis.series(measure, self.body, &self.around)?;
        Ok(self.chart(measure, &series.times, series.values.into_iter())?.draw())
    }
}

/// The axis for a `measure`, and what turns the run's numbers into those on it.
fn axis(summary: &Summary, measure: Measure) -> (Quantity, f64) {
    let (length, angle) = ((unit(summary, 0), 1.0), (Some("degrees".to_owned()), 1.0));
    let (name, (unit, factor)) = match measure {
        Measure::Distance => ("distance", length),
        Measure::Energy => {
            let (speed, factor) = plots::speed_unit(plots::units(summary).as_ref());
            ("orbital energy per unit mass", (speed.map(|speed| speed.replace('/', "²/") + "²"), factor * factor))
        }
        Measure::SemiMajorAxis => ("semi-major axis", length),
        Measure::PeriapsisDistance => ("periapsis distance", length),
        Measure::Eccentricity => ("eccentricity", (None, 1.0)),
        Measure::Inclination => ("inclination", angle),
        Measure::Node => ("longitude of the node", angle),
        Measure::Periapsis => ("argument of periapsis", angle),
        Measure::TrueAnomaly => ("true anomaly", angle),
        Measure::MeanAnomaly => ("mean anomaly", angle),
        Measure::Period => ("period", (unit(summary, 1), 1.0)),
    };
    (quantity(name, unit, false), factor)
}

fn chart(summary: &Summary, x: Quantity, y: Quantity, mark: Mark, points: Vec<(f64, f64)>) -> Chart {
    let (title, caption) = (summary.title.clone(), plots::caption(summary, summary.time));
    Chart { title, caption, x, y, series: vec![Series { mark, points, ..Series::default() }], ..Chart::default() }
}

fn against_time(summary: &Summary, y: Quantity, times: &[f64], values: impl Iterator<Item = f64>) -> Chart {
    let (unit, factor) = time_unit(summary, summary.time - summary.start);
    let points = times.iter().map(|time| time * factor).zip(values).collect();
    chart(summary, quantity("time", unit, false), y, Mark::Line, points)
}

pub(super) fn distance(folder: &RunFolder, summary: &Summary, plot: &Plot) -> Result<Picture, InputError> {
    Pair::new(folder, summary, plot, "from")?.draw(Measure::Distance)
}

pub(super) fn energy(folder: &RunFolder, summary: &Summary, plot: &Plot) -> Result<Picture, InputError> {
    Pair::new(folder, summary, plot, "about")?.draw(Measure::Energy)
}

/// The one element that is asked for; or else the size, the shape and the tilt of the orbit.
pub(super) fn elements(folder: &RunFolder, summary: &Summary, plot: &Plot) -> Result<Picture, InputError> {
    let pair = Pair::new(folder, summary, plot, "about")?;
    if let Some(measure) = plot.of {
        return pair.draw(measure);
    }
    let (times, orbits) = pair.analysis.orbits(pair.body, &pair.around)?;
    let panel = |(subject, measure): (usize, Measure)| {
        let values = orbits.iter().map(|orbit| orbit.as_ref().map_or(f64::NAN, |orbit| measure.of(orbit)));
        let mut chart = pair.chart(measure, &times, values)?;
        chart.series[0].subject = subject;
        Ok::<_, InputError>(chart)
    };
    // The semi-major axis passes through infinity as an orbit opens.
    let ever_opens = orbits.iter().flatten().any(|orbit| orbit.period.is_none());
    let size = if ever_opens { Measure::PeriapsisDistance } else { Measure::SemiMajorAxis };
    let is_tilted = orbits.iter().flatten().any(|orbit| orbit.elements.inclination % 180.0 != 0.0);
    let measures = [size, Measure::Eccentricity].into_iter().chain(is_tilted.then_some(Measure::Inclination));
    let panels: Vec<Chart> = measures.enumerate().map(panel).collect::<Result<_, _>>()?;
    Ok(panels[0].draw_over(&panels[1..]))
}

pub(super) fn spectrum(folder: &RunFolder, summary: &Summary, plot: &Plot) -> Result<Chart, InputError> {
    let measure = plot.of.unwrap_or(Measure::Distance);
    let pair = Pair::new(folder, summary, plot, if measure == Measure::Distance { "from" } else { "about" })?;
    let Spectrum { periods, amplitudes, lines, .. } =
        pair.analysis.spectrum(measure, pair.body, &pair.around, plot.count.unwrap_or(Spectrum::USUAL_COUNT))?;
    let (y, scale) = axis(summary, measure);
    let Some((strongest, weakest)) = lines.first().zip(lines.last()) else {
        let cause = format_args!("the {} of {} has no period", y.name, pair.name);
        return Err(InputError::new(cause).remedy("run it for several cycles, or choose another series with --of"));
    };
    let (unit, factor) = time_unit(summary, strongest.period);
    let place = |period: f64, amplitude: f64| (period * factor, amplitude.max(DEPTH * weakest.amplitude) * scale);
    let mut points: Vec<_> =
        periods.iter().zip(amplitudes).map(|(&period, amplitude)| place(period, amplitude)).collect();
    let tops = lines.iter().map(|line| place(line.period, line.amplitude));
    let notes = tops.clone().map(|top| (top, amount(top.0, 6, &unit))).collect();
    points.extend(tops);
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let y = quantity(&format!("amplitude in {}", y.name), y.unit, true);
    let chart = chart(summary, quantity("period", unit, true), y, Mark::Line, points);
    Ok(Chart { subjects: vec![pair.name], notes, ..chart })
}

/// The axis for so many `counts`.
fn count_axis(name: &str, counts: &[f64]) -> Result<Quantity, InputError> {
    let positive = || counts.iter().copied().filter(|&count| count > 0.0);
    let (least, most) = positive().reduce(f64::min).zip(positive().reduce(f64::max)).ok_or_else(|| {
        InputError::new("this run has recorded no steps between its frames").remedy("take it further: `pavane resume`")
    })?;
    Ok(quantity(name, None, most > WIDEST_LINEAR * least))
}

fn what_is_counted(steps: &Steps) -> &'static str {
    if steps.are_substeps { "substeps of a base step" } else { "steps from one frame to the next" }
}

pub(super) fn steps(summary: &Summary, steps: &Steps) -> Result<Chart, InputError> {
    let y = count_axis(what_is_counted(steps), &steps.counts)?;
    // A count of 0 has no place on a logarithmic axis.
    let y = Quantity { logarithmic: y.logarithmic && !steps.counts.contains(&0.0), ..y };
    Ok(against_time(summary, y, &steps.times, steps.counts.iter().copied()))
}

pub(super) fn step_histogram(summary: &Summary, steps: &Steps) -> Result<Chart, InputError> {
    let histogram = steps.histogram();
    let y = count_axis(if steps.are_substeps { "base steps" } else { "intervals" }, &histogram.counts)?;
    let bars = histogram.edges.windows(2).zip(&histogram.counts).filter(|(_, count)| **count > 0.0);
    let points = bars.flat_map(|(edges, &count)| [(edges[0], count), (edges[1], count)]).collect();
    let is_wide = matches!(histogram.edges[..], [least, .., most] if least > 0.0 && most > 100.0 * least);
    Ok(chart(summary, quantity(what_is_counted(steps), None, is_wide), y, Mark::Bars, points))
}
