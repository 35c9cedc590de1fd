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
    /// A bar for each number of steps from the least to the most, or, if there would be over 130, bars that widen
    /// in proportion.
    pub fn histogram(&self) -> Histogram {
        let counts = || self.counts.iter().copied().filter(|count| (0.0..1e15).contains(count));
        let Some((least, most)) = counts().reduce(f64::min).zip(counts().reduce(f64::max)) else {
            return Histogram::default();
        };
        let growth = if most - least < MOST_BARS { 1.0 } else { (most / least.max(1.0)).powf(MOST_BARS.recip()) };
        let next = |&first: &f64| (first <= most).then(|| (first * growth).ceil().max(first + 1.0));
        let edges: Vec<f64> = std::iter::successors(Some(least), next).map(|first| first - 0.5).collect();
        let mut bars = vec![0.0; edges.len() - 1];
        counts().for_each(|count| bars[edges[1..].partition_point(|&edge| edge < count).min(edges.len() - 2)] += 1.0);
        Histogram { edges, counts: bars }
    }
}
