//! Pairs that stand out: the quickest to change, two on one spot, a body and what it orbits.

use crate::bodies::Bodies;
use crate::forces::BackgroundField;
use crate::gravity::Dynamics;
use crate::vector;

/// A search of more pairs than this looks at an even sample of the bodies.
const MOST_PAIRS: usize = 20_000_000;

/// Two bodies, and how soon their separation changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TightPair {
    /// Their indices, ascending.
    pub indices: [usize; 2],
    /// The shorter of their fly-by time r / v and their free-fall time √(r³ / G M). On a circular orbit both are the
    /// time to turn one radian.
    pub time: f64,
}

/// The pair with the shortest time, of those in which one moves the other.
pub fn tightest_pair(bodies: &Bodies, dynamics: &Dynamics) -> Option<TightPair> {
    let sources = sources(bodies);
    let stride = (bodies.len() * sources.len()).div_ceil(MOST_PAIRS).max(1);
    tightest(bodies, dynamics, &sources, (0..bodies.len()).step_by(stride))
}

/// The shortest time of any pair, or of any body in the backgrounds.
pub(crate) fn shortest_time(bodies: &Bodies, dynamics: &Dynamics) -> Option<f64> {
    let of_backgrounds = BackgroundField::of(dynamics).and_then(|field| field.quickest(bodies)).map(|(_, time)| time);
    tightest_pair(bodies, dynamics).map(|pair| pair.time).into_iter().chain(of_backgrounds).reduce(f64::min)
}

/// The same among the pairs that include the body at `index`.
pub fn tightest_partner(bodies: &Bodies, dynamics: &Dynamics, index: usize) -> Option<TightPair> {
    tightest(bodies, dynamics, &sources(bodies), index..index + 1)
}

fn sources(bodies: &Bodies) -> Vec<usize> {
    (0..bodies.len()).filter(|&index| bodies.masses()[index] > 0.0).collect()
}

/// The same among the pairs of these `sources` and `targets`.
pub(crate) fn tightest(
    bodies: &Bodies,
    dynamics: &Dynamics,
    sources: &[usize],
    targets: impl Iterator<Item = usize>,
) -> Option<TightPair> {
    let (masses, positions, velocities) = (bodies.masses(), bodies.positions(), bodies.velocities());
    let core = dynamics.softening.map_or(0.0, |softening| softening.length.powi(2));
    let (mut fastest, mut indices) = (0.0, None);
    for target in targets.filter(|&target| !bodies.pinned()[target]) {
        for &source in sources.iter().filter(|&&source| source != target) {
            let apart = vector::sub(positions[source], positions[target]);
            let passing = vector::sub(velocities[source], velocities[target]);
            let squared = vector::dot(apart, apart) + core;
            let falling = dynamics.gravitational_constant * (masses[source] + masses[target]) / squared.sqrt();
            let rate_squared = vector::dot(passing, passing).max(falling) / squared;
            if rate_squared > fastest {
                (fastest, indices) = (rate_squared, Some([source.min(target), source.max(target)]));
            }
        }
    }
    indices.map(|indices| TightPair { indices, time: fastest.sqrt().recip() })
}

/// The indices of two bodies at exactly one position, at least one of which has mass.
pub fn coincident_pair(bodies: &Bodies) -> Option<[usize; 2]> {
    // Adding zero turns −0 into 0.
    let spot = |index: usize| bodies.positions()[index].map(|component| (component + 0.0).to_bits());
    let mut sorted: Vec<_> = sources(bodies).into_iter().map(|index| (spot(index), index)).collect();
    sorted.sort_unstable();
    let among_sources = sorted.windows(2).find(|pair| pair[0].0 == pair[1].0).map(|pair| [pair[0].1, pair[1].1]);
    among_sources.or_else(|| {
        (0..bodies.len()).filter(|&index| bodies.masses()[index] == 0.0).find_map(|index| {
            let source = sorted[sorted.binary_search_by_key(&spot(index), |entry| entry.0).ok()?].1;
            Some([source.min(index), source.max(index)])
        })
    })
}

/// The body that the one at `index` is best said to orbit: of those that outrank it in mass, the one with the strongest
/// tide m / r³. By pull alone the Moon would belong to the Sun.
pub fn host(bodies: &Bodies, index: usize) -> Option<usize> {
    let (masses, positions) = (bodies.masses(), bodies.positions());
    let outranks = |&other: &usize| masses[other] > 0.0 && (masses[other], index) > (masses[index], other);
    let tide = |other: usize| masses[other] / vector::distance(positions[other], positions[index]).powi(3);
    (0..bodies.len()).filter(outranks).max_by(|&a, &b| tide(a).total_cmp(&tide(b)))
}
