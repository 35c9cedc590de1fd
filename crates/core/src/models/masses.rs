//! How the mass of a model is shared among its bodies.

use libm::pow;

/// The number of bodies for each unit of mass, dN/dm: a chain of power laws that meet at their ends.
#[derive(Clone, Debug)]
pub struct MassLaw {
    pieces: Vec<Piece>,
}

/// dN/dm = `factor` m^(`power` − 1), from the mass `from` to `to`.
#[derive(Clone, Copy, Debug)]
struct Piece {
    from: f64,
    to: f64,
    power: f64,
    factor: f64,
}

impl Piece {
    /// ∫ m^`order` dN.
    fn moment(&self, order: f64) -> f64 {
        let power = self.power + order;
        self.factor * (pow(self.to, power) - pow(self.from, power)) / power
    }
}

impl MassLaw {
    /// Every mass in `range` is as likely as any other. Like the other laws', its ends are above zero and ascend.
    pub fn uniform(range: [f64; 2]) -> Self {
        Self::new(range, &[(f64::INFINITY, 0.0)])
    }

    /// Salpeter (1955): dN/dm ∝ m^−2.35.
    pub fn salpeter(range: [f64; 2]) -> Self {
        Self::new(range, &[(f64::INFINITY, 2.35)])
    }

    /// Kroupa (2001): dN/dm ∝ m^−0.3 below 0.08 times the `solar_mass`, m^−1.3 up to 0.5, and m^−2.3 beyond.
    pub fn kroupa(range: [f64; 2], solar_mass: f64) -> Self {
        Self::new(range, &[(0.08 * solar_mass, 0.3), (0.5 * solar_mass, 1.3), (f64::INFINITY, 2.3)])
    }

    /// From the upper end and the slope of each piece.
    fn new([lightest, heaviest]: [f64; 2], slopes: &[(f64, f64)]) -> Self {
        let (mut pieces, mut from, mut height) = (Vec::new(), lightest, 1.0);
        for &(end, slope) in slopes {
            let to = end.min(heaviest);
            if to > from {
                pieces.push(Piece { from, to, power: 1.0 - slope, factor: height * pow(from, slope) });
                (from, height) = (to, height * pow(from / to, slope));
            }
        }
        let count: f64 = pieces.iter().map(|piece| piece.moment(0.0)).sum();
        Self { pieces: pieces.into_iter().map(|piece| Piece { factor: piece.factor / count, ..piece }).collect() }
    }

    /// The mean mass.
    pub fn mean(&self) -> f64 {
        self.pieces.iter().map(|piece| piece.moment(1.0)).sum()
    }

    /// The mass that this `share` of the bodies are lighter than.
    pub fn quantile(&self, mut share: f64) -> f64 {
        for piece in &self.pieces {
            let count = piece.moment(0.0);
            if share <= count {
                return pow(pow(piece.from, piece.power) + share * piece.power / piece.factor, 1.0 / piece.power);
            }
            share -= count;
        }
        self.pieces.last().map_or(0.0, |piece| piece.to)
    }
}
