//! A ball of stars falls together from rest. Those that escape are taken out as it goes.
//!
//! `cargo run --release --example cold_collapse`

use pavane::{Columns, Scenario, Simulation, Vector};

fn radius([x, y, z]: Vector) -> f64 {
    (x * x + y * y + z * z).sqrt()
}

fn main() -> Result<(), pavane::Error> {
    // Multiples of these numbers fill a cube evenly, with no need for random ones.
    let point =
        |n: u32| [0.819_172_513, 0.671_043_607, 0.549_700_478].map(|step| 2.0 * (step * f64::from(n)).fract() - 1.0);
    let positions: Vec<Vector> = (1..).map(point).filter(|&point| radius(point) < 1.0).take(1000).collect();
    let masses = vec![1.0 / positions.len() as f64; positions.len()];

    let settings = Scenario::new("collapse").with("G", 1.0)?.with("softening", 0.03)?;
    let mut sim = Simulation::new(&settings.with("integrator", "leapfrog")?.with("dt", 0.002)?)?;
    sim.add_many(Columns { masses: Some(&masses), positions: Some(&positions), ..Columns::default() })?;

    println!("time  stars  2K/|U|");
    for step in 1..=12 {
        sim.run(0.5 * f64::from(step))?;
        sim.take_warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
        let far: Vec<usize> = (0..sim.len()).filter(|&index| radius(sim.bodies().positions()[index]) > 4.0).collect();
        sim.remove(far)?;
        let totals = sim.conserved()?;
        println!("{:4.1}  {:5}  {:6.2}", sim.time(), sim.len(), -2.0 * totals.kinetic / totals.potential);
    }
    Ok(())
}
