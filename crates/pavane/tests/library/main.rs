//! The library as a program uses it.

mod analyses;
mod events;
mod galaxies;
mod manual;
mod recordings;
mod references;
mod refusals;
mod scenarios;
mod simulations;
mod snapshots;
mod swarms;

use pavane::{Bodies, InputError, Plan, Run, Scenario, Setup, Vector};

/// A star and a test particle on a circle of radius 1, with more `text` after them.
fn kepler(text: &str) -> String {
    let star = "G = 1\n[[body]]\nname = 'star'\nmass = 1\n";
    format!("{star}[[body]]\nname = 'comet'\nmass = 0\norbit = {{ around = 'star', a = 1 }}\n{text}")
}

/// Applies `--set` for each of `settings`, written `key=value`.
fn with(mut scenario: Scenario, settings: &[&str]) -> Result<Scenario, InputError> {
    for (key, value) in settings.iter().map(|setting| setting.split_once('=').unwrap()) {
        scenario.set(key, value)?;
    }
    Ok(scenario)
}

fn plan(text: &str, settings: &[&str]) -> Result<Plan, InputError> {
    Plan::new(&with(Scenario::parse("test.toml", text)?, settings)?)
}

fn setup(text: &str, settings: &[&str]) -> Setup {
    Setup::new(&with(Scenario::parse("test.toml", text).unwrap(), settings).unwrap()).unwrap()
}

fn example(name: &str, settings: &[&str]) -> Plan {
    Plan::new(&with(Scenario::load(name).unwrap(), settings).unwrap()).unwrap()
}

/// The bodies at the end of `plan`.
fn finish(plan: &Plan) -> Bodies {
    let mut run = Run::new(plan);
    run.advance_to(plan.until().unwrap()).unwrap();
    run.bodies().clone()
}

/// The greatest distance between two lists of points.
fn gap(these: &[Vector], those: &[Vector]) -> f64 {
    assert_eq!(these.len(), those.len());
    these.iter().zip(those).map(|(&a, &b)| pavane_core::vector::distance(a, b)).max_by(f64::total_cmp).unwrap()
}
