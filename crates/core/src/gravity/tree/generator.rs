//! Derives the operators of Cartesian multipole expansions, as programs of sums of products. The build script includes
//! this file, and turns the programs of low order into Rust; the others are interpreted.
//!
//! With ψ = Σ m K(r) the depth of the potential, and n and k triples of powers,
//!
//! - a cell of radius ρ has the multipoles Mₖ = Σ m (−v / ρ)ᵏ / k!, over its bodies at v from its centre;
//! - about a cell whose unit of length is λ, ψ = Σ Lₙ wⁿ / n! / λ at w λ from its centre;
//! - at a separation d λ, with s = 1 / |d| and t = ρ s / λ, Lₙ = s^(|n| + 1) Σ tᵏ Mₖ Dₙ₊ₖ(d s).
//!
//! Every factor is then near 1 or below it, so `f32` holds cells of any size. The derivatives D come from the radial
//! ones gⱼ = (r⁻¹ d/dr)ʲ K by recurrence, so any softening can be expanded. See Dehnen (2002), J. Comput. Phys. 179,
//! 27.

use std::collections::HashMap;

/// Powers of x, y and z.
type Powers = [usize; 3];

/// Two registers, to be multiplied.
pub type Term = [u16; 2];

/// A kind of expansion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Series {
    /// The highest |n| + |k|. The error of a pull falls as this power of size over distance.
    pub order: usize,
    /// Whether K = 1 / r. Laplace's equation then gives every term with z² from two without it, and 2 n + 1 are left of
    /// each order.
    pub harmonic: bool,
    /// Whether to keep the terms with |k| = 1. About the centre of mass they are only its rounding.
    pub dipole: bool,
}

/// Those that are worth their time to compile.
pub const COMPILED: [Series; 4] =
    [Series::quick(4, true), Series::quick(6, true), Series::quick(4, false), Series::quick(6, false)];

/// The operators, each with its inputs. An operator adds to its outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// −v / ρ and m, to M.
    Gather,
    /// −(the child's centre) / ρ, the child's ρ over the parent's, and its M, to the parent's M.
    Merge,
    /// d s, s, t, M, and unless the series is harmonic each gⱼ / s^(2j + 1), to L.
    Translate,
    /// The same, to the first four of L alone: ψ and its gradient.
    Reach,
    /// The child's centre over λ, the child's λ over the parent's, and the parent's L, to the child's L.
    Shift,
    /// w, an unused input, and L, to ψ and its gradient.
    Evaluate,
}

impl Operator {
    pub const ALL: [Self; 6] = [Self::Gather, Self::Merge, Self::Translate, Self::Reach, Self::Shift, Self::Evaluate];
}

/// Straight-line arithmetic. Its registers are the inputs, then the constants, then the values.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub inputs: usize,
    pub constants: Vec<f64>,
    /// Each is a sum of products of earlier registers.
    pub values: Vec<Vec<Term>>,
    /// What is added to each output.
    pub outputs: Vec<Vec<Term>>,
}

impl Series {
    pub const fn quick(order: usize, harmonic: bool) -> Self {
        Self { order, harmonic, dipole: false }
    }

    /// The terms that are kept, up to order `top`: 1, x, y, z, x², and so on.
    fn terms(self, top: usize) -> Vec<Powers> {
        every_term(top).filter(|powers| !self.harmonic || powers[2] < 2).collect()
    }

    pub fn multipoles(self) -> Vec<Powers> {
        self.terms(self.order - 1).into_iter().filter(|&k| self.dipole || degree(k) != 1).collect()
    }

    pub fn locals(self) -> Vec<Powers> {
        self.terms(self.order)
    }

    pub fn program(self, operator: Operator) -> Program {
        let mut builder = Builder {
            series: self,
            sums: Vec::new(),
            known: HashMap::new(),
            derivatives: HashMap::new(),
            components: HashMap::new(),
        };
        let (multipoles, locals) = (self.multipoles().len(), self.locals().len());
        let radial = if self.harmonic { 0 } else { self.order + 1 };
        let (inputs, outputs) = match operator {
            Operator::Gather => (4, builder.raise(&[([0; 3], Value::Input(3))])),
            Operator::Merge => (4 + multipoles, builder.merge()),
            Operator::Translate => (5 + multipoles + radial, builder.translate(self.order)),
            Operator::Reach => (5 + multipoles + radial, builder.translate(1)),
            Operator::Shift => (4 + locals, builder.shift()),
            Operator::Evaluate => (4 + locals, self.terms(1).into_iter().map(|n| builder.lower(n)).collect()),
        };
        builder.finish(inputs, &outputs)
    }
}

fn every_term(top: usize) -> impl Iterator<Item = Powers> {
    (0..=top).flat_map(|n| (0..=n).flat_map(move |z| (0..=n - z).map(move |y| [n - y - z, y, z])))
}

fn degree(powers: Powers) -> usize {
    powers.iter().sum()
}

fn plus(a: Powers, b: Powers) -> Powers {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

fn minus(a: Powers, b: Powers) -> Option<Powers> {
    Some([a[0].checked_sub(b[0])?, a[1].checked_sub(b[1])?, a[2].checked_sub(b[2])?])
}

/// `powers` with so much less along one `axis`.
fn lowered(mut powers: Powers, axis: usize, by: usize) -> Powers {
    powers[axis] -= by;
    powers
}

/// The two terms whose sum is minus one that has z², by Laplace's equation.
fn without_z_squared(powers: Powers) -> [Powers; 2] {
    [[2, 0, 0], [0, 2, 0]].map(|step| plus(lowered(powers, 2, 2), step))
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Value {
    Input(usize),
    /// Its bits.
    Constant(u64),
    Sum(usize),
}

const fn constant(number: f64) -> Value {
    Value::Constant(number.to_bits())
}

const ONE: Value = constant(1.0);

type Sum = Vec<[Value; 2]>;

struct Builder {
    series: Series,
    sums: Vec<Sum>,
    /// So that none is computed twice.
    known: HashMap<Sum, usize>,
    derivatives: HashMap<(Powers, usize), Value>,
    components: HashMap<Powers, Value>,
}

impl Builder {
    fn sum(&mut self, terms: Sum) -> Value {
        match terms[..] {
            [[ONE, value] | [value, ONE]] => value,
            [[Value::Constant(a), Value::Constant(b)]] => constant(f64::from_bits(a) * f64::from_bits(b)),
            _ => Value::Sum(*self.known.entry(terms).or_insert_with_key(|terms| {
                self.sums.push(terms.clone());
                self.sums.len() - 1
            })),
        }
    }

    fn product(&mut self, a: Value, b: Value) -> Value {
        self.sum(vec![[a, b]])
    }

    fn power(&mut self, base: Value, exponent: usize) -> Value {
        (0..exponent).fold(ONE, |power, _| self.product(power, base))
    }

    /// wⁿ / n!, where w is the first three inputs.
    fn monomial(&mut self, n: Powers) -> Value {
        let Some(axis) = (0..3).filter(|&axis| n[axis] > 0).min_by_key(|&axis| n[axis]) else { return ONE };
        let rest = self.monomial(lowered(n, axis, 1));
        let factor = self.product(Value::Input(axis), constant(1.0 / n[axis] as f64));
        self.product(rest, factor)
    }

    /// The derivative n of the radial derivative gⱼ.
    fn derivative(&mut self, n: Powers, j: usize) -> Value {
        let Some(axis) = (0..3).rev().filter(|&axis| n[axis] > 0).min_by_key(|&axis| n[axis]) else {
            let of_a_point = constant((0..j).map(|step| -1.0 - 2.0 * step as f64).product());
            return if self.series.harmonic {
                of_a_point
            } else {
                Value::Input(5 + self.series.multipoles().len() + j)
            };
        };
        if let Some(&known) = self.derivatives.get(&(n, j)) {
            return known;
        }
        let mut terms = Vec::new();
        if n[axis] > 1 {
            let twice_lower = self.derivative(lowered(n, axis, 2), j + 1);
            terms.push([self.product(twice_lower, constant((n[axis] - 1) as f64)), ONE]);
        }
        terms.push([self.derivative(lowered(n, axis, 1), j + 1), Value::Input(axis)]);
        let value = self.sum(terms);
        *self.derivatives.entry((n, j)).or_insert(value)
    }

    /// Component `n` of the program's one tensor of derivatives, whose kept components are `kept`.
    fn component(&mut self, n: Powers, kept: &impl Fn(&mut Self, Powers) -> Value) -> Value {
        if !self.series.harmonic || n[2] < 2 {
            return kept(self, n);
        }
        if let Some(&known) = self.components.get(&n) {
            return known;
        }
        let terms = without_z_squared(n).map(|other| [self.component(other, kept), constant(-1.0)]);
        let value = self.sum(terms.into());
        *self.components.entry(n).or_insert(value)
    }

    /// The multipoles, about a point the first three inputs away, of these `moments`.
    fn raise(&mut self, moments: &[(Powers, Value)]) -> Vec<Sum> {
        let mut raised: HashMap<Powers, Sum> = HashMap::new();
        let mut terms: Vec<Powers> = every_term(self.series.order - 1).collect();
        // Those with most z are folded into others first.
        terms.sort_by_key(|k| std::cmp::Reverse(k[2]));
        for k in terms {
            let mut sum = raised.remove(&k).unwrap_or_default();
            sum.extend(moments.iter().filter_map(|&(own, moment)| Some([moment, self.monomial(minus(k, own)?)])));
            if self.series.harmonic && k[2] >= 2 {
                let value = self.sum(sum);
                without_z_squared(k)
                    .into_iter()
                    .for_each(|other| raised.entry(other).or_default().push([value, constant(-1.0)]));
            } else {
                raised.insert(k, sum);
            }
        }
        self.series.multipoles().iter().map(|k| raised[k].clone()).collect()
    }

    /// The multipoles that begin at input `first`, each times the power of input `ratio` that is its order.
    fn rescaled_multipoles(&mut self, ratio: usize, first: usize) -> Vec<(Powers, Value)> {
        let multipoles = self.series.multipoles();
        let rescale = |(place, k): (usize, Powers)| {
            let factor = self.power(Value::Input(ratio), degree(k));
            (k, self.product(Value::Input(first + place), factor))
        };
        multipoles.into_iter().enumerate().map(rescale).collect()
    }

    fn merge(&mut self) -> Vec<Sum> {
        let moments = self.rescaled_multipoles(3, 4);
        self.raise(&moments)
    }

    fn translate(&mut self, top: usize) -> Vec<Sum> {
        let (moments, series) = (self.rescaled_multipoles(4, 5), self.series);
        let local = |n: Powers| {
            let within = moments.iter().rev().filter(|&&(k, _)| degree(k) + degree(n) <= series.order);
            let terms = within
                .map(|&(k, moment)| [moment, self.component(plus(n, k), &|own, n| own.derivative(n, 0))])
                .collect();
            vec![[self.sum(terms), self.power(Value::Input(3), degree(n) + 1)]]
        };
        series.terms(top).into_iter().map(local).collect()
    }

    /// The derivative `n`, at the first three inputs, of the local expansion that begins at input 4.
    fn lower(&mut self, n: Powers) -> Sum {
        let locals = self.series.locals();
        let input = |_: &mut Self, n| Value::Input(4 + locals.iter().take_while(|&&other| other != n).count());
        let steps: Vec<_> = every_term(self.series.order - degree(n)).collect();
        steps.into_iter().rev().map(|k| [self.component(plus(n, k), &input), self.monomial(k)]).collect()
    }

    fn shift(&mut self) -> Vec<Sum> {
        let series = self.series;
        let local = |n: Powers| {
            let terms = self.lower(n);
            vec![[self.sum(terms), self.power(Value::Input(3), degree(n) + 1)]]
        };
        series.locals().into_iter().map(local).collect()
    }

    /// Numbers the registers, and leaves out the sums that no output needs.
    fn finish(self, inputs: usize, outputs: &[Sum]) -> Program {
        let (mut needed, mut constants) = (vec![false; self.sums.len()], Vec::new());
        let mut pending: Vec<Value> = outputs.iter().flatten().flatten().copied().collect();
        while let Some(value) = pending.pop() {
            match value {
                Value::Constant(bits) if !constants.contains(&bits) => constants.push(bits),
                Value::Sum(sum) if !std::mem::replace(&mut needed[sum], true) => {
                    pending.extend(self.sums[sum].iter().flatten())
                }
                _ => {}
            }
        }
        let kept: Vec<usize> = (0..self.sums.len()).filter(|&sum| needed[sum]).collect();
        let register = |value| match value {
            Value::Input(input) => input,
            Value::Constant(bits) => inputs + constants.iter().take_while(|&&other| other != bits).count(),
            Value::Sum(sum) => inputs + constants.len() + kept.partition_point(|&other| other < sum),
        };
        let numbered = |sum: &Sum| sum.iter().map(|term| term.map(|value| register(value) as u16)).collect();
        Program {
            inputs,
            values: kept.iter().map(|&sum| numbered(&self.sums[sum])).collect(),
            outputs: outputs.iter().map(numbered).collect(),
            constants: constants.iter().copied().map(f64::from_bits).collect(),
        }
    }
}
