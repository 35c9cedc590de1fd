//! Where a run spent its steps.

/// The most bars in a histogram.
const MOST_BARS: f64 = 130.0;

/// The steps in each stretch of a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Steps {
    /// The end of each stretch.
    pub times: Vec<f64>,
    /// The steps in it.
    pub counts: Vec<f64>,
    /// Whether the stretches are the base steps of step doubling. If not, they are the intervals between frames.
    pub are_substeps: bool,
}

/// How often each number of steps was taken.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Histogram {
    /// The edges of the bars, halfway between whole numbers: one more than there are bars.
    pub edges: Vec<f64>,
    /// The stretches in each.
    pub counts: Vec<f64>,
}

impl Steps {
    /// A bar for each number of steps from the least to the most, or for several if there would be over 130 bars.
    pub fn histogram(&self) -> Histogram {
        let counts = || self.counts.iter().copied().filter(|count| count.is_finite());
        let Some((least, most)) = counts().reduce(f64::min).zip(counts().reduce(f64::max)) else {
            return Histogram::default();
        };
        let width = ((most - least + 1.0) / MOST_BARS).ceil();
        let bar = |count: f64| ((count - least) / width) as usize;
        let mut bars = vec![0.0; bar(most) + 1];
        counts().for_each(|count| bars[bar(count)] += 1.0);
        Histogram { edges: (0..=bars.len()).map(|edge| least - 0.5 + width * edge as f64).collect(), counts: bars }
    }
}
