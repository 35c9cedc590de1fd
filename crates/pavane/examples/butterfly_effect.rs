//! How large a nudge changes the ending of the Pythagorean three-body problem? An ensemble tries many, on all cores.
//!
//! `cargo run --release --example butterfly_effect`

use pavane::{Columns, Ensemble, Scenario, Simulation};

const TRIES: usize = 50;

fn main() -> Result<(), pavane::Error> {
    let scenario = Scenario::load("pythagorean")?.with("until", 100.0)?;
    let (ensemble, sim) = (Ensemble::new(&scenario)?, Simulation::new(&scenario)?);
    let start = sim.bodies();
    let (masses, velocities) = (start.masses().repeat(TRIES), start.velocities().repeat(TRIES));

    println!("nudge  the lightest star is still the one thrown out");
    for power in -9..=-3 {
        let mut positions = start.positions().repeat(TRIES);
        for (number, member) in positions.chunks_mut(3).enumerate() {
            member[0][0] += 10f64.powi(power) * (number + 1) as f64 / TRIES as f64;
        }
        let outcome = ensemble.run(TRIES, Columns::new(&masses, &positions, &velocities), |_| {})?;
        let apart = |a: [f64; 3], b: [f64; 3]| (a[0] - b[0]).hypot(a[1] - b[1]);
        let same = outcome.positions.chunks(3).filter(|ends| apart(ends[0], ends[1]) > 10.0 * apart(ends[1], ends[2]));
        println!("1e{power}   {} of {TRIES}", same.count());
    }
    Ok(())
}
