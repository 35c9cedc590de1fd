//! Runs the operators of one series, eight cases at a time.

use std::sync::OnceLock;

use fearless_simd::prelude::*;

use super::generator::{COMPILED, Operator, Program, Series, Term};
use crate::machine::Real;
use crate::machine::simd::{Row, vectorized};

#[allow(clippy::all, unused_variables, reason = "it is generated")]
mod compiled {
    use super::*;

    include!(concat!(env!("OUT_DIR"), "/operators.rs"));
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

    /// Room for the inputs of any operator.
    pub fn registers<R: Real>(&self) -> Vec<Row<R>> {
        vec![Row::default(); (5 + self.multipoles + self.series.order + 1).max(4 + self.locals) + 4]
    }

    /// Adds to `outputs` what `operator` makes of the first of `registers`, of which it may add more for its own use.
    #[inline(always)]
    pub fn run<S: Simd, R: Real>(
        &self,
        simd: S,
        operator: Operator,
        registers: &mut Vec<Row<R>>,
        outputs: &mut [Row<R>],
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
    fn interpret<S: Simd, R: Real>(
        &self,
        simd: S,
        operator: Operator,
        registers: &mut Vec<Row<R>>,
        outputs: &mut [Row<R>],
    ) {
        let program = &self.programs.get_or_init(|| Operator::ALL.map(|operator| self.series.program(operator)))
            [operator as usize];
        let first_value = program.inputs + program.constants.len();
        registers.resize(registers.len().max(first_value + program.values.len()), Row::default());
        vectorized!(simd, {
            for (register, &constant) in registers[program.inputs..].iter_mut().zip(&program.constants) {
                *register = Row::splat(R::of(constant));
            }
            let zero = R::Lanes::<S>::splat(simd, R::default());
            for (place, terms) in program.values.iter().enumerate() {
                registers[first_value + place].0 = sum_of_products(simd, zero, terms, registers).to_array();
            }
            for (output, terms) in outputs.iter_mut().zip(&program.outputs) {
                output.0 = sum_of_products(simd, output.load(simd), terms, registers).to_array();
            }
        });
    }
}

#[inline(always)]
fn sum_of_products<S: Simd, R: Real>(
    simd: S,
    mut sum: R::Lanes<S>,
    terms: &[Term],
    registers: &[Row<R>],
) -> R::Lanes<S> {
    for &[a, b] in terms {
        sum = registers[usize::from(a)].load(simd).mul_add(registers[usize::from(b)].load(simd), sum);
    }
    sum
}
