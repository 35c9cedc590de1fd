//! The lowered isothermal sphere of King (1966): f ∝ exp(ℰ / σ²) − 1. With W = Ψ / σ², its density is
//! ρ ∝ e^W erf √W − √(4W / π) (1 + 2W / 3), and W follows from Poisson's equation, ∇²W = −9 ρ / ρ₀ in King radii. It
//! ends at the tidal radius, where W = 0.

use libm::{exp, log};

use crate::models::numerics::hermite;
use crate::models::profile::{Outline, Spread};
use crate::models::{Kind, Parameter};
use crate::units::Dimension;

pub const KIND: Kind = Kind {
    name: "king",
    summary: "A globular cluster, which ends at its tidal radius",
    parameters: &[
        Parameter::MASS,
        Parameter::length("scale_radius", "The King radius, √(9 σ² / 4π G ρ₀)"),
        Parameter::new("depth", Dimension::NUMBER, 0.1..=16.0, "W₀, the central potential over σ²"),
    ],
    outline: Some(|[mass, scale_radius, depth, ..]| {
        let well = Well::new(depth);
        let edge = scale_radius * well.tidal_radius();
        Outline::Spread(Spread::sphere(mass, scale_radius, edge, move |radius| density(well.at(radius / scale_radius))))
    }),
    potential: None,
};

/// Within this radius W is a parabola.
const FIRST: f64 = 1e-4;
/// In the logarithm of the radius.
const STEP: f64 = 0.01;

/// The density as its series, Σ (2W)ⁿ √W / (2n + 1)!! from n = 2, in which nothing cancels.
fn density(depth: f64) -> f64 {
    let depth = depth.max(0.0);
    let first = 4.0 / 15.0 * depth * depth * depth.sqrt();
    let terms = (3..100).scan(first, |term, n| {
        *term *= 2.0 * depth / f64::from(2 * n + 1);
        Some(*term)
    });
    first + terms.take_while(|&term| term > f64::EPSILON * first).sum::<f64>()
}

struct Well {
    central: f64,
    /// W and its derivative by the logarithm of the radius, up to the first node beyond the edge.
    nodes: Vec<[f64; 2]>,
}

impl Well {
    /// By the classical Runge-Kutta method.
    fn new(central: f64) -> Self {
        let weight = 9.0 / density(central);
        let rates = |place: f64, [depth, slope]: [f64; 2]| {
            [slope, -slope - weight * FIRST * FIRST * exp(2.0 * STEP * place) * density(depth)]
        };
        let moved = |state: [f64; 2], rates: [f64; 2], share: f64| [0, 1].map(|n| state[n] + share * STEP * rates[n]);
        let mut state = [central - 1.5 * FIRST * FIRST, -3.0 * FIRST * FIRST];
        let mut nodes = vec![state];
        while state[0] > 0.0 {
            let (start, place) = (state, (nodes.len() - 1) as f64);
            let mut trial = [0.0; 2];
            for (reach, share) in [(0.0, 1.0), (0.5, 2.0), (0.5, 2.0), (1.0, 1.0)] {
                trial = rates(place + reach, moved(start, trial, reach));
                state = moved(state, trial, share / 6.0);
            }
            nodes.push(state);
        }
        Self { central, nodes }
    }

    fn at(&self, radius: f64) -> f64 {
        if radius < FIRST {
            return self.central - 1.5 * radius * radius;
        }
        let place = log(radius / FIRST) / STEP;
        let Some(&[from, to]) = self.nodes.get(place as usize..).and_then(|rest| rest.first_chunk()) else {
            return 0.0;
        };
        hermite([from[0], STEP * from[1]], [to[0], STEP * to[1]], place.fract())
    }

    fn tidal_radius(&self) -> f64 {
        let last = self.nodes.len() - 1;
        let (inside, outside) = (self.nodes[last - 1][0], self.nodes[last][0]);
        FIRST * exp(STEP * (last as f64 + outside / (inside - outside)))
    }
}
