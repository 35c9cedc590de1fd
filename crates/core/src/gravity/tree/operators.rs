//! Runs the operators of one series, with a case in each lane.

use std::sync::OnceLock;

use fearless_simd::prelude::*;

use super::generator::{COMPILED, Operator, Program, Series, Term};
use crate::machine::Real;
use crate::machine::simd::{Numbers, vectorized};

#[allow(clippy::all, unused_parens, unused_variables, reason = "it is generated")]
mod compiled {
    use super::*;

    include!(concat!(env!("OUT_DIR"), "/operators.rs"));
}

/// Room for an operator's inputs and its outputs.
pub(super) struct Bench<V> {
    pub registers: Vec<V>,
    pub sums: Vec<V>,
}

/// The programs of a series.
pub(super) struct Operators {
    pub series: Series,
    /// How many multipoles and locals a cell has.
    pub multipoles: usize,
    pub locals: usize,
    /// Its place among those that are compiled.
    compiled: Option<usize>,
    programs: OnceLock<[Program; Operator::ALL.len()]>,
}

impl Operators {
    pub fn new(series: Series) -> Self {
        let (multipoles, locals) = (series.multipoles().len(), series.locals().len());
        Self {
            series,
            multipoles,
            locals,
            compiled: COMPILED.iter().position(|&other| other == series),
            programs: OnceLock::new(),
        }
    }

    /// Room for the inputs of any operator, and for so many `outputs`.
    pub fn bench<S: Simd, R: Real, V: Numbers<S, R>>(&self, simd: S, outputs: usize) -> Bench<V> {
        let (zero, inputs) =
            (V::splat(simd, R::default()), (5 + self.multipoles + self.series.order + 1).max(4 + self.locals));
        Bench { registers: vec![zero; inputs + 4], sums: vec![zero; outputs] }
    }

    /// Adds to `outputs` what `operator` makes of the first of `registers`, of which it may add more for its own use.
    #[inline(always)]
    pub fn run<S: Simd, R: Real, V: Numbers<S, R>>(
        &self,
        simd: S,
        operator: Operator,
        registers: &mut Vec<V>,
        outputs: &mut [V],
    ) {
        // Levels with narrow vectors would take longer to compile than all the rest.
        match self.compiled {
            Some(series) if const { size_of::<R>() == 4 && (S::f32s::LEN >= 8 || cfg!(target_arch = "aarch64")) } => {
                compiled::run(simd, series, operator, registers, outputs);
            }
            _ => self.interpret(simd, operator, registers, outputs),
        }
    }

    #[inline(never)]
    fn interpret<S: Simd, R: Real, V: Numbers<S, R>>(
        &self,
        simd: S,
        operator: Operator,
        registers: &mut Vec<V>,
        outputs: &mut [V],
    ) {
        let program = &self.programs.get_or_init(|| Operator::ALL.map(|operator| self.series.program(operator)))
            [operator as usize];
        let first_value = program.inputs + program.constants.len();
        vectorized!(simd, {
            let zero = V::splat(simd, R::default());
            registers.resize(registers.len().max(first_value + program.values.len()), zero);
            for (register, &constant) in registers[program.inputs..].iter_mut().zip(&program.constants) {
                *register = V::splat(simd, R::of(constant));
            }
            for (place, terms) in program.values.iter().enumerate() {
                registers[first_value + place] = sum_of_products(zero, terms, registers);
            }
            for (output, terms) in outputs.iter_mut().zip(&program.outputs) {
                *output = sum_of_products(*output, terms, registers);
            }
        });
    }
}

#[inline(always)]
fn sum_of_products<S: Simd, V: SimdFloat<S>>(mut sum: V, terms: &[Term], registers: &[V]) -> V {
    for &[a, b] in terms {
        sum = registers[usize::from(a)].mul_add(registers[usize::from(b)], sum);
    }
    sum
}
