//! A distant star makes a tilted planet trade its inclination for eccentricity: the von Zeipel-Lidov-Kozai cycle.
//!
//! `cargo run --release --example kozai`

use pavane::{BodySpec, Course, Simulation};

fn main() -> Result<(), pavane::Error> {
    let inclination: f64 = 65.0;
    let mut sim = Simulation::with_units("au", "yr", "Msun")?;
    sim.add(BodySpec::named("star").mass(1.0))?;
    sim.add(BodySpec::named("companion").mass(1.0).around("star").a(30.0))?;
    sim.add(BodySpec::named("planet").mass("1 Mearth").around("star").a(1.0).e(0.01).i(inclination))?;

    let frames = sim.record(Course::until("60 kyr").frames(600))?;
    let orbits: Vec<_> = frames.orbits("planet", &["star".into()])?.into_iter().flatten().collect();
    println!("  time [yr]      e  i [deg]");
    for (time, orbit) in frames.times().iter().zip(&orbits).step_by(25) {
        println!("{time:11.0}  {:.3}  {:7.1}", orbit.elements.eccentricity, orbit.elements.inclination);
    }

    let peak = orbits.iter().map(|orbit| orbit.elements.eccentricity).fold(0.0, f64::max);
    let expected = (1.0 - 5.0 / 3.0 * inclination.to_radians().cos().powi(2)).sqrt();
    println!("e peaks at {peak:.3}; quadrupole theory gives {expected:.3}");
    Ok(())
}
