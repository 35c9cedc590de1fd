//! Writes the tree's operators of low order as straight-line Rust.

#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/gravity/tree/generator.rs"]
mod generator;

use std::fmt::Write;

use generator::{COMPILED, Operator, Program, Term};

const LONGEST_CHAIN: usize = 8;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=src/gravity/tree/generator.rs");
    let (mut functions, mut arms) = (String::new(), String::new());
    for (number, series) in COMPILED.iter().enumerate() {
        for operator in Operator::ALL {
            let name = format!("{operator:?}{number}").to_lowercase();
            functions += &function(&name, &series.program(operator));
            // Only translations are run in vectors of two parts, and the rest need not be compiled for those.
            let guard = if operator == Operator::Translate { "" } else { "if const { V::PARTS == 1 }" };
            writeln!(arms, "({number}, Operator::{operator:?}) {guard} => {name}(simd, inputs, outputs),").unwrap();
        }
    }
    let source = format!(
        "{functions}
        #[inline(always)]
        pub(super) fn run<S: Simd, R: Real, V: Numbers<S, R>>(
            simd: S, series: usize, operator: Operator, inputs: &[V], outputs: &mut [V]
        ) {{
            match (series, operator) {{ {arms} _ => unreachable!(\"no such series was compiled\") }}
        }}"
    );
    let folder = std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    std::fs::write(std::path::Path::new(&folder).join("operators.rs"), source).expect("OUT_DIR can be written");
}

/// `start`, if there is one, plus the products. A long sum is made in several chains, which need not wait for each
/// other.
fn sum(start: Option<String>, terms: &[Term]) -> String {
    if terms.len() > LONGEST_CHAIN {
        let (front, back) = terms.split_at(terms.len() / 2);
        return format!("({} + {})", sum(None, front), sum(start, back));
    }
    let add = |sum, [a, b]: &Term| match sum {
        Some(sum) => Some(format!("v{a}.mul_add(v{b}, {sum})")),
        None => Some(format!("v{a} * v{b}")),
    };
    terms.iter().fold(start, add).expect("a sum has a term")
}

fn function(name: &str, program: &Program) -> String {
    let mut body = String::new();
    for input in 0..program.inputs {
        writeln!(body, "let v{input} = inputs[{input}];").unwrap();
    }
    for (place, constant) in program.constants.iter().enumerate() {
        writeln!(body, "let v{} = V::splat(simd, R::of({constant:?}));", program.inputs + place).unwrap();
    }
    for (place, terms) in program.values.iter().enumerate() {
        writeln!(body, "let v{} = {};", program.inputs + program.constants.len() + place, sum(None, terms)).unwrap();
    }
    for (place, terms) in program.outputs.iter().enumerate() {
        writeln!(body, "outputs[{place}] = {};", sum(Some(format!("outputs[{place}]")), terms)).unwrap();
    }
    format!(
        "#[inline(never)]
        fn {name}<S: Simd, R: Real, V: Numbers<S, R>>(simd: S, inputs: &[V], outputs: &mut [V]) {{
            let (inputs, outputs) = (&inputs[..{}], &mut outputs[..{}]);
            vectorized!(simd, {{ {body} }})
        }}\n",
        program.inputs,
        program.outputs.len()
    )
}
