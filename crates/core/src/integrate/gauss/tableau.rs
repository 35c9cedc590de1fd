//! The coefficients of 8-stage Gauss-Legendre collocation, worked out in two words by the compiler.

use crate::integrate::twofold::Twofold;

pub const STAGES: usize = 8;

/// One number for each stage.
pub type Row = [f64; STAGES];

pub struct Tableau {
    /// c: when each stage falls, as a share of the step.
    pub nodes: Twofold<Row>,
    /// b: the share of the step that each stage stands for.
    pub weights: Twofold<Row>,
    /// 1 − c: how long each stage's kick acts before the step ends.
    pub remaining: Twofold<Row>,
    /// For each kick j, μᵢⱼ = (A²)ᵢⱼ / bⱼ: how long it acts, in effect, before each stage i.
    pub reach: [Twofold<Row>; STAGES],
    /// 1 / (bⱼ Π (cⱼ − cₖ)), which makes a Lagrange polynomial of kick j.
    pub barycentric: Row,
    /// (2n + 1) Pₙ(2c − 1) for n = 6 and 7: the kicks' weights in the last Legendre coefficients of the acceleration.
    pub tail: [Row; 2],
    /// The kicks' weights in each Bézier point of the path of degree 9 that they bend from a straight line.
    pub bezier: [Row; STAGES + 2],
}

type Exact = [Twofold; STAGES];

const ZERO: Twofold = Twofold::of(0.0);
const ONE: Twofold = Twofold::of(1.0);

/// `for`, which constant functions lack.
macro_rules! each {
    ($index:ident in $range:expr => $body:expr) => {{
        let mut $index = $range.start;
        while $index < $range.end {
            $body;
            $index += 1;
        }
    }};
}

/// Pₙ(2c − 1) and its derivative by c, from Bonnet's recurrence.
const fn legendre(degree: usize, node: Twofold) -> (Twofold, Twofold) {
    let x = node.plus(node).minus(ONE);
    let (mut before, mut value, mut slope) = (ZERO, ONE, ZERO);
    each!(n in 0..degree => {
        let (count, next_count) = (Twofold::of(n as f64), Twofold::of(n as f64 + 1.0));
        slope = next_count.times(value).plus(x.times(slope));
        let next = count.plus(next_count).times(x).times(value).minus(count.times(before));
        (before, value) = (value, next.over(next_count));
    });
    (value, slope.plus(slope))
}

/// Π (`at` − cₖ) over every node but `skipped`.
const fn product(nodes: &Exact, skipped: usize, at: Twofold) -> Twofold {
    let mut product = ONE;
    each!(k in 0..STAGES => if k != skipped { product = product.times(at.minus(nodes[k])) });
    product
}

const fn words(exact: &Exact) -> Twofold<Row> {
    let mut row = Twofold { high: [0.0; STAGES], low: [0.0; STAGES] };
    each!(i in 0..STAGES => (row.high[i], row.low[i]) = (exact[i].high, exact[i].low));
    row
}

/// Each Lagrange polynomial is built up in Bernstein's basis, in which an integral is a running sum.
const fn bezier(nodes: &Exact, weights: &Exact) -> [Row; STAGES + 2] {
    let mut points = [[0.0; STAGES]; STAGES + 2];
    each!(j in 0..STAGES => {
        let (mut terms, mut degree) = ([ZERO; STAGES + 2], 0);
        terms[0] = ONE.over(product(nodes, j, nodes[j]).times(weights[j]));
        each!(k in 0..STAGES => if k != j {
            let before = terms;
            degree += 1;
            each!(n in 0..degree + 1 => {
                let rising = Twofold::of(n as f64).over(Twofold::of(degree as f64));
                let from_below = if n == 0 { ZERO } else { before[n - 1].times(rising).times(ONE.minus(nodes[k])) };
                terms[n] = from_below.minus(before[n].times(ONE.minus(rising)).times(nodes[k]));
            });
        });
        each!(count in STAGES..STAGES + 2 => {
            let before = terms;
            terms[0] = ZERO;
            each!(n in 0..count => terms[n + 1] = terms[n].plus(before[n].over(Twofold::of(count as f64))));
        });
        each!(n in 0..STAGES + 2 => points[n][j] = terms[n].high);
    });
    points
}

pub const TABLEAU: Tableau = {
    const GUESSES: Row = [0.02, 0.1, 0.24, 0.41, 0.59, 0.76, 0.9, 0.98];
    let [mut nodes, mut weights, mut remaining] = [[ZERO; STAGES]; 3];
    each!(i in 0..STAGES => {
        nodes[i] = Twofold::of(GUESSES[i]);
        each!(_newton in 0..7 => {
            let (value, slope) = legendre(STAGES, nodes[i]);
            nodes[i] = nodes[i].minus(value.over(slope));
            remaining[i] = ONE.minus(nodes[i]);
            weights[i] = ONE.over(nodes[i].times(remaining[i]).times(slope).times(slope));
        });
    });

    // Aᵢⱼ is the integral of Lagrange polynomial j up to cᵢ, which the quadrature itself gives exactly.
    let mut integrals = [[ZERO; STAGES]; STAGES];
    let (mut barycentric, mut tail) = ([0.0; STAGES], [[0.0; STAGES]; 2]);
    each!(j in 0..STAGES => {
        let at_own_node = product(&nodes, j, nodes[j]);
        barycentric[j] = ONE.over(at_own_node.times(weights[j])).high;
        each!(n in 6..8 => tail[n - 6][j] = (2 * n + 1) as f64 * legendre(n, nodes[j]).0.high);
        each!(i in 0..STAGES => {
            let mut sum = ZERO;
            each!(k in 0..STAGES => sum = sum.plus(weights[k].times(product(&nodes, j, nodes[i].times(nodes[k])))));
            integrals[i][j] = sum.times(nodes[i]).over(at_own_node);
        });
    });

    let mut reach = [words(&nodes); STAGES];
    each!(j in 0..STAGES => {
        let mut column = [ZERO; STAGES];
        each!(i in 0..STAGES => {
            each!(k in 0..STAGES => column[i] = column[i].plus(integrals[i][k].times(integrals[k][j])));
            column[i] = column[i].over(weights[j]);
        });
        reach[j] = words(&column);
    });
    let (bezier, remaining) = (bezier(&nodes, &weights), words(&remaining));
    Tableau { nodes: words(&nodes), weights: words(&weights), remaining, reach, barycentric, tail, bezier }
};

#[cfg(test)]
mod tests {
    use super::*;

    fn exact(row: &Twofold<Row>, index: usize) -> Twofold {
        Twofold { high: row.high[index], low: row.low[index] }
    }

    #[test]
    fn the_quadrature_is_exact_to_degree_fifteen() {
        for degree in 0..16 {
            let power = |i| (0..degree).fold(ONE, |power, _| power.times(exact(&TABLEAU.nodes, i)));
            let integral = (0..STAGES).fold(ZERO, |sum, i| sum.plus(exact(&TABLEAU.weights, i).times(power(i))));
            assert!(integral.minus(ONE.over(Twofold::of(f64::from(degree + 1)))).high.abs() < 1e-29, "{degree}");
        }
    }

    #[test]
    fn the_path_ends_where_the_step_does() {
        assert!((0..STAGES).all(|j| (TABLEAU.bezier[STAGES + 1][j] - TABLEAU.remaining.high[j]).abs() < 2e-16));
    }

    /// A Nyström method is symplectic if μᵢⱼ − μⱼᵢ = cᵢ − cⱼ (Suris 1989).
    #[test]
    fn the_method_is_symplectic_in_both_words() {
        for (i, j) in (0..STAGES).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let lag = exact(&TABLEAU.reach[j], i).minus(exact(&TABLEAU.reach[i], j));
            assert!(lag.minus(exact(&TABLEAU.nodes, i)).plus(exact(&TABLEAU.nodes, j)).high.abs() < 1e-29);
        }
    }
}
