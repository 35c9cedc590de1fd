//! Writes the tree's operators of low order as straight-line Rust.

#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/gravity/tree/generator.rs"]
mod generator;

use std::fmt::Write;

use generator::{COMPILED, Operator, Program, Term};

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=src/gravity/tree/generator.rs");
    let (mut functions, mut arms) = (String::new(), String::new());
    for (number, series) in COMPILED.iter().enumerate() {
        for operator in Operator::ALL {
            let name = format!("{operator:?}{number}").to_lowercase();
            functions += &function(&name, &series.program(operator));
            writeln!(arms, "({number}, Operator::{operator:?}) => {name}(simd, inputs, outputs),").unwrap();
        }
    }
    let source = format!(
        "{functions}
        #[inline(always)]
        pub(super) fn run<S: Simd, R: Real>(simd: S, series: usize, operator: Operator, inputs: &[Row<R>], outputs: &mut [Row<R>]) {{
            match (series, operator) {{ {arms} _ => unreachable!(\"no such series was compiled\") }}
        }}"
    );
    let folder = std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    std::fs::write(std::path::Path::new(&folder).join("operators.rs"), source).expect("OUT_DIR can be written");
}

fn function(name: &str, program: &Program) -> String {
    let mut body = String::new();
    for input in 0..program.inputs {
        writeln!(body, "let v{input} = inputs[{input}].load(simd);").unwrap();
    }
    for (place, constant) in program.constants.iter().enumerate() {
        writeln!(body, "let v{} = R::Lanes::<S>::splat(simd, R::of({constant:?}));", program.inputs + place).unwrap();
    }
    let sum =
        |start: String, terms: &[Term]| terms.iter().fold(start, |sum, [a, b]| format!("v{a}.mul_add(v{b}, {sum})"));
    for (place, terms) in program.values.iter().enumerate() {
        let value = sum(format!("v{} * v{}", terms[0][0], terms[0][1]), &terms[1..]);
        writeln!(body, "let v{} = {value};", program.inputs + program.constants.len() + place).unwrap();
    }
    for (place, terms) in program.outputs.iter().enumerate() {
        writeln!(body, "outputs[{place}].0 = {}.to_array();", sum(format!("outputs[{place}].load(simd)"), terms))
            .unwrap();
    }
    format!(
        "#[inline(never)]
        fn {name}<S: Simd, R: Real>(simd: S, inputs: &[Row<R>], outputs: &mut [Row<R>]) {{
            let (inputs, outputs) = (&inputs[..{}], &mut outputs[..{}]);
            vectorized!(simd, {{ {body} }})
        }}\n",
        program.inputs,
        program.outputs.len()
    )
}
