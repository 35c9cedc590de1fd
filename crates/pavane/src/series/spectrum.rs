//! The periods in a series.

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use pavane_formats::InputError;
use realfft::RealFftPlanner;

const FEWEST_SAMPLES: usize = 16;

/// Two intervals that differ by less than this share are equal.
const EVENNESS: f64 = 1e-4;

/// A peak must stand this many times above what stronger lines leak into its place.
const CLEARANCE: f64 = 3.0;

/// A sine wave within a series.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    /// The time of one cycle.
    pub period: f64,
    /// Half its swing.
    pub amplitude: f64,
}

/// The Fourier transform of a series, less its mean and under a Hann window.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Spectrum {
    /// The time between the samples. A period of less than twice this appears as a longer one.
    pub interval: f64,
    /// The period of each term, from the length of the series down to twice the interval.
    pub periods: Vec<f64>,
    /// The amplitude at each.
    pub amplitudes: Vec<f64>,
    /// The strongest peaks, in that order, each placed between its terms.
    pub lines: Vec<Line>,
}

impl Spectrum {
    /// How many lines are found, unless another number is asked for.
    pub const USUAL_COUNT: usize = 5;

    /// That of the longest stretch of `values` that are finite and at evenly spaced `times`, with up to `count` lines.
    pub fn of(times: &[f64], values: &[f64], count: usize) -> Result<Self, InputError> {
        if times.len() != values.len() {
            let cause = format_args!("there are {} times, but {} values", times.len(), values.len());
            return Err(InputError::new(cause).remedy("give one value for each time"));
        }
        let stretch = longest_even_stretch(times, values);
        let (times, values, length) = (&times[stretch.clone()], &values[stretch.clone()], stretch.len());
        if length < FEWEST_SAMPLES {
            let cause = format_args!("a spectrum needs {FEWEST_SAMPLES} evenly spaced values in a row, not {length}");
            return Err(InputError::new(cause).remedy("keep more frames, with --frames or --every"));
        }
        let interval = ((times[length - 1] - times[0]) / (length - 1) as f64).abs();
        let period = |cycles: f64| interval * length as f64 / cycles;

        let terms = transform(values);
        let rounding = 4.0 * f64::EPSILON * values.iter().fold(0.0, |most, value| value.abs().max(most));
        let line = |(cycles, amplitude)| Line { period: period(cycles), amplitude };
        Ok(Self {
            interval,
            periods: (1..terms.len()).map(|term| period(term as f64)).collect(),
            lines: peaks(&terms, rounding, count).into_iter().map(line).collect(),
            amplitudes: terms[1..].to_vec(),
        })
    }
}

/// A last frame often comes early, a resumed run may change its pace, and a body may be gone.
fn longest_even_stretch(times: &[f64], values: &[f64]) -> Range<usize> {
    let (mut longest, mut start) = (0..0, 0);
    for end in 0..times.len() {
        if !(values[end].is_finite() && times[end].is_finite()) {
            start = end + 1;
        } else if end > start {
            let [usual, last] = [start + 1, end].map(|sample| times[sample] - times[sample - 1]);
            if (last - usual).abs() >= EVENNESS * usual.abs() {
                start = if last == 0.0 { end } else { end - 1 };
            }
        }
        if end + 1 - start > longest.len() {
            longest = start..end + 1;
        }
    }
    longest
}

/// The amplitude at each whole number of cycles, from 0.
fn transform(values: &[f64]) -> Vec<f64> {
    let length = values.len() as f64;
    // Its mean is 1.
    let window = |sample: usize| 1.0 - (TAU * sample as f64 / length).cos();
    // Differences from one value keep the digits of a small ripple on a large mean.
    let offsets = || values.iter().map(|value| value - values[0]).enumerate();
    let mean = offsets().map(|(sample, offset)| window(sample) * offset).sum::<f64>() / length;
    let mut samples: Vec<f64> = offsets().map(|(sample, offset)| window(sample) * (offset - mean)).collect();
    let plan = RealFftPlanner::new().plan_fft_forward(samples.len());
    let mut terms = plan.make_output_vec();
    plan.process(&mut samples, &mut terms).expect("the plan made the room");
    terms.iter().map(|term| 2.0 * term.norm() / length).collect()
}

/// The cycles and the amplitudes of up to `count` peaks above a `floor`.
///
/// A sine that lies d from a term gives it sinc(d) / (1 − d²) of its amplitude, so three terms tell d exactly.
fn peaks(terms: &[f64], floor: f64, count: usize) -> Vec<(f64, f64)> {
    let refine = |term: usize| {
        let [below, at, above] = [term - 1, term, term + 1].map(|term| terms[term]);
        let offset = 2.0 * (above - below) / (below + 2.0 * at + above);
        let sinc = if offset == 0.0 { 1.0 } else { (PI * offset).sin() / (PI * offset) };
        (at > below && at >= above && at > floor).then(|| (term as f64 + offset, at * (1.0 - offset * offset) / sinc))
    };
    // The first term is a trend as likely as a cycle.
    let mut candidates: Vec<(f64, f64)> = (2..terms.len() - 1).filter_map(refine).collect();
    candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut found: Vec<(f64, f64)> = Vec::new();
    for (cycles, amplitude) in candidates {
        if found.len() == count {
            break;
        }
        let leak = |&(other, strength): &(f64, f64)| {
            let apart = (cycles - other).abs().max(2.0);
            strength / (PI * apart * (apart * apart - 1.0))
        };
        if amplitude > CLEARANCE * found.iter().map(leak).sum::<f64>() {
            found.push((cycles, amplitude));
        }
    }
    found
}
