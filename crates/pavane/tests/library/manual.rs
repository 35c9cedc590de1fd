//! The manual's generated tables, and that what they say is so. `UPDATE_MANUAL=1` rewrites them.

use std::fs;
use std::path::{Path, PathBuf};

use pavane::{Dynamics, GravityMethod, IntegratorKind, KEYS, Kernel, Method, Precision, Stepping, text};
use pavane_core::models::{Fallback, KINDS, Kind, Parameter};
use pavane_core::units::NAMED_UNITS;

use crate::*;

fn page(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(name)
}

fn check_table(name: &str, table: &str, rows: Vec<Vec<String>>) {
    let mut lines: Vec<String> = rows.iter().map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    lines.insert(1, "|---".repeat(rows[0].len()) + "|\n");
    let (manual, opening) =
        (fs::read_to_string(page(name)).unwrap().replace('\r', ""), format!("<!-- generated: {table} -->\n"));
    let (before, rest) = manual.split_once(&opening).unwrap();
    let (found, after) = rest.split_once("<!-- end -->").unwrap();
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        fs::write(page(name), format!("{before}{opening}{}<!-- end -->{after}", lines.concat())).unwrap();
    } else {
        assert_eq!(found, lines.concat(), "docs/{name} is out of date: run this test with UPDATE_MANUAL=1");
    }
}

fn cells<const N: usize>(words: [&str; N]) -> Vec<String> {
    words.map(str::to_owned).to_vec()
}

#[test]
fn the_reference_lists_every_key_and_unit() {
    let key_row = |key: &&pavane::Key| {
        let flag = key.flag.map(|flag| format!("`--{flag}`")).unwrap_or_default();
        cells([&format!("`{}`", key.path), &flag, &key.value.to_lowercase(), key.help])
    };
    let heading = cells(["key", "flag", "value", "meaning"]);
    check_table("scenarios.md", "keys", [heading].into_iter().chain(KEYS.iter().map(key_row)).collect());

    let unit_row = |units: &[pavane_core::units::NamedUnit]| {
        let names: Vec<_> = units.iter().map(|unit| format!("`{}`", unit.names[0])).collect();
        vec![units[0].dimension.to_string(), names.join(", ")]
    };
    let rows = NAMED_UNITS.chunk_by(|a, b| a.dimension == b.dimension).map(unit_row);
    check_table("scenarios.md", "units", [cells(["for", "units"])].into_iter().chain(rows).collect());
}

#[test]
fn the_manuals_scenario_runs() {
    let manual = fs::read_to_string(page("scenarios.md")).unwrap();
    let scenario = manual.split("```").find_map(|block| block.strip_prefix("toml")).unwrap();
    let bodies = finish(&plan(scenario, &[]).unwrap());
    assert!((363_000.0..406_000.0).contains(&gap(&bodies.positions()[..1], &bodies.positions()[1..2])));
}

#[test]
fn the_page_on_galaxies_lists_every_model() {
    let parameter = |Parameter { name, fallback, help, .. }: &Parameter| match fallback {
        Fallback::Required => format!("`{name}`: {help}"),
        Fallback::Quantity(value) => format!("`{name}` ({value}): {help}"),
        Fallback::ScaleRadii(factor) => format!("`{name}` ({factor} scale radii): {help}"),
    };
    let row = |kind: &&Kind| {
        let roles = [(kind.has_bodies(), "group"), (kind.has_potential(), "background")];
        let roles = text::list(roles.iter().filter(|role| role.0).map(|role| role.1), "or");
        let parameters: Vec<_> = kind.parameters.iter().map(parameter).collect();
        cells([&format!("`{}`", kind.name), &roles, kind.summary, &parameters.join("<br>")])
    };
    let heading = cells(["model", "for a", "is", "parameters"]);
    check_table("galaxies.md", "models", [heading].into_iter().chain(KINDS.iter().map(row)).collect());
}

#[test]
fn the_scenarios_with_models_are_sound() {
    let pages = ["galaxies.md", "swarms.md"].map(|name| fs::read_to_string(page(name)).unwrap());
    for scenario in pages.iter().flat_map(|page| page.split("```")).filter_map(|it| it.strip_prefix("toml")) {
        assert_eq!(plan(scenario, &[]).unwrap().setup().notes(), [""; 0]);
    }
}

const STEP: f64 = 1.0 / 1024.0;

fn is_declared(method: Method, gravity: GravityMethod) -> bool {
    method.check(&Dynamics { gravity, ..Dynamics::newtonian(1.0) }.offers()).is_ok()
}

#[test]
fn the_table_of_combinations_is_what_the_methods_declare() {
    let mut heading = cells(["integrator", "`--order`", "adaptive steps", "fixed steps", "`--precision f32`", "needs"]);
    heading.extend(GravityMethod::ALL.iter().map(|gravity| format!("`--gravity {}`", gravity.name())));
    let row = |&kind: &IntegratorKind| {
        let (profile, fixed) = (kind.profile(), Method::new(kind, Stepping::Fixed(STEP)));
        let answer = |able: bool| if able { "yes" } else { "no" };
        let able = |method| answer(GravityMethod::ALL.iter().any(|&gravity| is_declared(method, gravity)));
        let mut row = cells([
            &format!("`{}`", profile.name),
            &text::list(profile.orders.iter().map(u32::to_string), "or"),
            match kind {
                IntegratorKind::Leapfrog => "if softened",
                IntegratorKind::Rk4 => "with `direct`",
                _ => able(Method::new(kind, Stepping::default())),
            },
            able(fixed),
            able(Method { precision: Precision::Single, ..fixed }),
            &text::list(profile.needs.iter().map(|need| need.description()), "and"),
        ]);
        row.extend(GravityMethod::ALL.iter().map(|&gravity| answer(is_declared(fixed, gravity)).to_owned()));
        row
    };
    check_table(
        "methods.md",
        "combinations",
        [heading].into_iter().chain(IntegratorKind::ALL.iter().map(row)).collect(),
    );
}

/// Every integrator with every order that any has, each kind of step and each precision, and the settings that ask for
/// it.
fn methods() -> Vec<(Method, Vec<String>)> {
    let tolerance = 1e-12;
    let steppings = [
        (Stepping::default(), vec![]),
        (Stepping::Fixed(STEP), vec![format!("run.dt={STEP}")]),
        (Stepping::Adaptive { tolerance, longest: None }, vec![format!("run.tolerance={tolerance}")]),
        (
            Stepping::Adaptive { tolerance, longest: Some(0.01) },
            vec![format!("run.tolerance={tolerance}"), "run.dt=0.01".to_owned()],
        ),
    ];
    let mut all = Vec::new();
    for &integrator in IntegratorKind::ALL {
        for &order in IntegratorKind::ALL.iter().flat_map(|kind| kind.profile().orders) {
            for ((stepping, steps), &precision) in
                steppings.iter().flat_map(|s| Precision::ALL.iter().map(move |p| (s, p)))
            {
                let named =
                    [("integrator", integrator.name()), ("order", &order.to_string()), ("precision", precision.name())];
                let settings = named.map(|(key, value)| format!("run.{key}={value}")).into_iter().chain(steps.clone());
                let mut method = Method { order, precision, ..Method::new(integrator, *stepping) };
                if integrator == IntegratorKind::Rk4 && steps.is_empty() {
                    method.stepping = Stepping::Adaptive { tolerance: 1e-13, longest: None };
                }
                all.push((method, settings.collect()));
            }
        }
    }
    all
}

#[test]
fn each_combination_runs_right_or_is_refused_with_an_alternative() {
    let kernels =
        Kernel::ALL.iter().map(|kernel| format!("gravity={{ softening = 0.5, kernel = '{}' }}", kernel.name()));
    let mut ran = 0;
    for law in kernels.chain(["gravity.softening=0".to_owned()]) {
        let eight = |more: &[String]| {
            let settings: Vec<&str> =
                ["run.until=0.7", &law].into_iter().chain(more.iter().map(String::as_str)).collect();
            plan(pavane::examples::find("figure-eight").unwrap().text, &settings)
        };
        let exact = finish(&eight(&[]).unwrap());
        for ((method, mut settings), &gravity) in
            methods().into_iter().flat_map(|m| GravityMethod::ALL.iter().map(move |g| (m.clone(), g)))
        {
            // Block steps need a softening, and have tests of their own.
            if method.integrator == IntegratorKind::Leapfrog
                && !matches!(method.stepping, Stepping::Fixed(_))
                && law.contains("kernel")
            {
                continue;
            }
            settings.push(format!("gravity={{ method = '{}', accuracy = 1e-9 }}", gravity.name()));
            match eight(&settings) {
                Ok(plan) => {
                    assert!(is_declared(method, gravity) && *plan.method() == method, "{settings:?}");
                    let rounding = if method.precision == Precision::Single { 1e-4 } else { 1e-10 };
                    let gap = gap(finish(&plan).positions(), exact.positions());
                    assert!(gap < 3.0 * STEP.powi(method.order as i32) + rounding, "{law} {settings:?}: {gap:e}");
                    ran += 1;
                }
                Err(error) => {
                    let remedy = error.to_string().lines().last().unwrap().to_owned();
                    assert!(!is_declared(method, gravity) && remedy.contains("use --"), "{settings:?}: {error}");
                }
            }
        }
    }
    assert!(ran >= 3 * 16);
}
