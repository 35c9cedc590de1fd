//! Mass as a function of radius.

/// Bodies in order of their distance from a centre or an axis.
#[derive(Clone, Debug)]
pub struct Shells {
    /// The radius of each, and the mass out to it.
    rows: Vec<(f64, f64)>,
}

impl Shells {
    /// From the radius and the mass of each of at least one body.
    pub(super) fn new(mut rows: Vec<(f64, f64)>) -> Self {
        rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut total = 0.0;
        for (_, mass) in &mut rows {
            total += *mass;
            *mass = total;
        }
        Self { rows }
    }

    fn count_within(&self, radius: f64) -> usize {
        self.rows.partition_point(|row| row.0 <= radius)
    }

    /// The mass within a radius.
    pub fn mass_within(&self, radius: f64) -> f64 {
        self.count_within(radius).checked_sub(1).map_or(0.0, |last| self.rows[last].1)
    }

    /// The Lagrangian radius: the least that holds this `share` of the mass.
    pub fn radius_holding(&self, share: f64) -> f64 {
        let last = self.rows.len() - 1;
        self.rows[self.rows.partition_point(|row| row.1 < share * self.rows[last].1).min(last)].0
    }

    /// The edges of shells for a profile: evenly spaced in the logarithm, but with enough bodies in each to give a
    /// density, and without the farthest strays. There are none if the bodies are too few.
    pub fn edges(&self) -> Vec<f64> {
        let count = self.rows.len();
        let fewest = (count.isqrt() / 2).clamp(4, 200);
        let first = (fewest / 2).max(self.count_within(0.0));
        let Some(&(inner, _)) = self.rows.get(first) else { return Vec::new() };
        let (outer, steps) = (self.rows[count - 1 - count / 500].0, (count.isqrt() / 2).clamp(4, 40));
        let mut edges = vec![inner];
        for step in 1..=steps {
            let edge = inner * (outer / inner).powf(step as f64 / steps as f64);
            if self.count_within(edge) >= self.count_within(edges[edges.len() - 1]) + fewest {
                edges.push(edge);
            }
        }
        if edges.len() > 1 { edges } else { Vec::new() }
    }
}
