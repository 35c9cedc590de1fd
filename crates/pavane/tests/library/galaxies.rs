//! Models and backgrounds, from scenarios and from calls.

use pavane::{BodySpec, Group, ModelSpec, Recording, RunFolder, Setup, Simulation};
use pavane_core::vector::{self, norm};

use crate::refusals::assert_refused;
use crate::*;

const CLUSTER: &str = "G = 1\n[[group]]\ncount = 200\nmodel.plummer = { mass = 1, scale_radius = 1 }\n";

const PAIR: &str = "
units = 'kpc,Myr,Msun'
seed = 5
[[group]]
name = 'halo'
galaxy = 'A'
count = 150
model.nfw = { mass = 1e12, scale_radius = 20, concentration = 10 }
[[group]]
galaxy = 'A'
count = 100
softening = '300 pc'
model.disk = { mass = 5e10, scale_radius = 3 }
[[group]]
galaxy = 'A'
model.black_hole.mass = 1e8
[[group]]
name = 'B'
count = 100
model.disk = { mass = 1e10, scale_radius = 1 }
planar = true
tilt = 90
orbit = { around = 'A', q = 30, e = 1, true_anomaly = -90 }
[run]
integrator = 'leapfrog'
dt = 0.5
until = 4
";

const MILKY_WAY: &str = "units = 'kpc,Myr,Msun'\n[[background]]\nname = 'Galaxy'\nmodel = 'milky_way'\n";

/// All that a group keeps.
fn kept(groups: &[Group]) -> Vec<String> {
    let fields = |it: &Group| format!("{:?}", (&it.name, &it.members, it.softening, it.model_softening, &it.model));
    groups.iter().map(fields).collect()
}

#[test]
fn galaxies_are_placed_tilted_and_set_on_their_orbit() {
    let setup = setup(PAIR, &[]);
    let (bodies, groups) = (setup.bodies(), setup.groups());
    let names: Vec<_> =
        groups.iter().map(|it| (it.name.as_str(), it.model.as_ref().unwrap().galaxy.as_str())).collect();
    assert_eq!(names, [("halo", "A"), ("disk", "A"), ("black_hole", "A"), ("B", "B")]);
    assert_eq!((groups[1].softening, groups[2].model_softening), (Some(0.3), groups[1].model_softening));

    let [host, guest] = [0..251, 251..351].map(|members| bodies.barycentre(members));
    assert!(norm(host.position) < 2.0 && norm(host.velocity) < 1e-12 && norm(bodies.positions()[250]) < 0.5);
    assert!(vector::distance(guest.position, [0.0, -60.0, 0.0]) < 1e-6);
    let escape = 2.0 * setup.gravitational_constant() * (host.mass + guest.mass) / 60.0;
    assert!((0.6..0.99).contains(&(vector::square(guest.velocity) / escape)));
    assert!(
        bodies.positions()[251..].iter().all(|position| position[1] == groups[3].model.as_ref().unwrap().centre[1])
    );
}

#[test]
fn a_call_draws_the_same_bodies_as_a_scenario() {
    let mut sim = Simulation::with_constant(1.0).unwrap();
    let cluster = ModelSpec::new("plummer").count(200).mass(1.0).scale_radius(1.0);
    assert!(sim.add_model(cluster.clone().velocity([1e80, 0.0])).is_err() && sim.is_empty());
    sim.add_model(cluster.clone()).unwrap();
    assert_eq!(sim.bodies(), setup(CLUSTER, &["run.threads=1"]).bodies());
    assert_ne!(sim.bodies(), setup(CLUSTER, &["seed=1"]).bodies());

    sim.add_model(cluster).unwrap();
    assert_ne!(sim.bodies().positions()[0], sim.bodies().positions()[200]);
    assert!(sim.take_warnings()[0].contains("plummer and plummer-2 have one centre"));
}

#[test]
fn set_reaches_a_model_and_can_change_its_kind() {
    let model = |settings| format!("{:?}", setup(CLUSTER, settings).groups()[0].model.as_ref().unwrap().model);
    assert_eq!(
        model(&["group.model.plummer.scale_radius=2"]),
        "plummer { mass: 1.0, scale_radius: 2.0, cutoff: 200.0 }"
    );
    assert_eq!(model(&["group.model.uniform={ mass = 3, radius = 4 }"]), "uniform { mass: 3.0, radius: 4.0 }");
    let farther = setup(PAIR, &["group.B.orbit.e=0", "group.B.orbit.a=500"]);
    assert_eq!(farther.groups()[3].model.as_ref().unwrap().centre, [0.0, -500.0, 0.0]);
}

#[test]
fn a_satellite_has_the_speed_of_its_orbit_within_the_host_and_its_backgrounds() {
    let text = "G = 1\n[[group]]\nname = 'host'\ncount = 99\nmodel.hernquist = { mass = 1, scale_radius = 1, cutoff = 1e5 }\n\
        [[group]]\ncount = 50\nmodel.plummer = { mass = 1e-9, scale_radius = 0.1 }\norbit = { around = 'host', q = 2 }";
    let speed_squared = |settings: &[&str]| vector::square(setup(text, settings).bodies().barycentre(99..149).velocity);
    assert!((speed_squared(&[]) - 2.0 / 9.0).abs() < 1e-4);
    assert!((speed_squared(&["group.orbit.e=1"]) - 2.0 / 3.0).abs() < 1e-3);
    for around in ["group.orbit.around=host", "group.orbit.around=hernquist"] {
        let held = speed_squared(&["background.model.hernquist={ mass = 3, scale_radius = 1 }", around]);
        assert!((held - 8.0 / 9.0).abs() < 1e-4, "{held}");
    }
}

#[test]
fn default_steps_follow_a_cold_collapse_and_a_tight_orbit_in_a_background() {
    let sphere = "G = 1\n[[group]]\ncount = 1500\nmodel.uniform = { mass = 1, radius = 1 }\nspeed_factor = 0\n";
    let mut sim = Simulation::new(&Scenario::parse("test.toml", sphere).unwrap()).unwrap();
    sim.run(2.0).unwrap();
    assert!(sim.drift().unwrap().energy < 7e-3, "{:?}", sim.drift());

    let hole = format!("{sphere}position = [500, 0, 0]\n[[background]]\nmodel.point.mass = 1");
    let mut sim = Simulation::new(&Scenario::parse("test.toml", &hole).unwrap()).unwrap();
    sim.add(BodySpec::named("star").mass(0.0).around("point").a(0.001).e(0.8)).unwrap();
    sim.run(0.0005).unwrap();
    let energy = 0.5 * vector::square(sim.bodies().velocities()[1500]) - 1.0 / norm(sim.bodies().positions()[1500]);
    assert!(sim.methods().unwrap().0.has_block_steps() && (energy / 500.0 + 1.0).abs() < 0.01, "{energy}");
    assert!(example("nfw-halo", &["group.count=3000", "run.tolerance=1e-5"]).method().has_block_steps());
}

#[test]
fn a_law_of_masses_decides_the_count() {
    let stars = ["G=", "units=pc,Myr,Msun", "group.model.plummer.mass=3000", "group.masses=kroupa", "group.count="];
    let cluster = setup(CLUSTER, &stars);
    let lightest = cluster.bodies().masses().iter().copied().fold(f64::MAX, f64::min);
    assert!((5200..5260).contains(&cluster.bodies().len()) && (0.07..0.09).contains(&lightest));
    assert!(setup(CLUSTER, &["group.masses=random", "group.mass_range=1,3"]).notes()[0].contains("by about 0.0025"));
}

#[test]
fn a_cusp_that_is_softened_keeps_its_shape() {
    let cusp = ["group.count=1500", "group.model.hernquist={ mass = 1, scale_radius = 1 }", "group.softening=0.2"];
    let plan = plan(&format!("{CLUSTER}[run]\nintegrator = 'leapfrog'\ndt = 0.125\nuntil = 20"), &cusp).unwrap();
    let quartiles = |bodies: &Bodies| {
        let mut radii: Vec<f64> = bodies.positions().iter().copied().map(norm).collect();
        radii.sort_by(f64::total_cmp);
        [radii[375], radii[750], radii[1125]]
    };
    for (before, after) in quartiles(plan.setup().bodies()).into_iter().zip(quartiles(&finish(&plan))) {
        assert!((after / before - 1.0).abs() < 0.12, "{before} became {after}");
    }
}

#[test]
fn a_disk_keeps_its_size_and_its_thickness_for_three_turns() {
    let galaxy = "
        units = 'kpc,Myr,Msun'
        run = { integrator = 'leapfrog', dt = 3, until = 600 }
        background.model.nfw = { mass = 4e11, scale_radius = 10, concentration = 5 }
        group = { count = 2000, softening = 0.4, model.disk = { mass = 2.5e10, scale_radius = 3, thickness = 0.6 } }";
    let bodies = finish(&plan(galaxy, &[]).unwrap());
    let mean = |value: fn(&Vector) -> f64| bodies.positions().iter().map(value).sum::<f64>() / 2000.0;
    // The mean radius is two scale radii, and the mean height z₀ ln 2.
    let shares = [mean(|[x, y, _]| x.hypot(*y)) / 6.0, mean(|[.., z]| z.abs()) / (0.6 * 2f64.ln())];
    assert!(shares.iter().all(|share| (share - 1.0).abs() < 0.08), "{shares:?}");
}

#[test]
fn a_stored_run_keeps_its_models_their_softening_and_its_backgrounds() {
    let (scratch, text) =
        (tempfile::tempdir().unwrap(), format!("{PAIR}[[background]]\nmodel.point.mass = 1e9\nposition = [500, 0]"));
    let (original, path) = (plan(&text, &[]).unwrap(), scratch.path());
    Recording::start(original.clone(), Some(path), false).unwrap().complete(|_| {}).unwrap();

    // The bodies come from their copy, so another seed stands for another sampler.
    let stored = || RunFolder::open(path).unwrap().scenario().unwrap();
    let again = Plan::new(&with(stored(), &["seed=6"]).unwrap()).unwrap();
    assert_eq!(
        (kept(again.setup().groups()), again.dynamics()),
        (kept(original.setup().groups()), original.dynamics())
    );
    assert_eq!(finish(&again), finish(&original));
    for setting in ["group.count=5", "group.model.disk.mass=1"] {
        assert!(Plan::new(&with(stored(), &[setting]).unwrap()).unwrap_err().to_string().contains("keeps the bodies"));
    }

    let onward = Plan::new(&Scenario::load(path).unwrap()).unwrap();
    assert_eq!(
        (kept(onward.setup().groups()), onward.dynamics()),
        (kept(original.setup().groups()), original.dynamics())
    );
    let mut sim = Simulation::from_bytes(&Simulation::load(path).unwrap().to_bytes()).unwrap();
    assert_eq!(kept(sim.groups()), kept(original.setup().groups()));
    sim.run(8.0).unwrap();
    assert_eq!(sim.bodies(), &finish(&plan(&text, &["run.until=8"]).unwrap()));

    sim.save(path.join("saved.pavane")).unwrap();
    let converted =
        Setup::new(&Scenario::load(path.join("saved.pavane")).unwrap().with("units", "pc,Myr,Msun").unwrap()).unwrap();
    let disk = &converted.groups()[1];
    let scale = disk.model.as_ref().unwrap().distribution().profile().unwrap().scale();
    let lengths = [disk.softening.unwrap(), scale, converted.backgrounds().next().unwrap().1.centre[0]];
    assert!(vector::distance(lengths, [300.0, 3000.0, 5e5]) < 1e-9, "{lengths:?}");
}

#[test]
fn an_orbit_in_a_background_turns_at_its_stated_distances() {
    let mut sim = Simulation::new(&Scenario::parse("test.toml", MILKY_WAY).unwrap()).unwrap();
    sim.add(BodySpec::named("star").mass(1.0).around("Galaxy").q(5.0).e(0.5).true_anomaly(-100.0)).unwrap();
    let (position, velocity) = (sim.bodies().positions()[0], sim.bodies().velocities()[0]);
    assert!(vector::dot(position, velocity) < 0.0 && vector::cross(position, velocity)[2] > 0.0);
    let frames = sim.record(pavane::Course::until(500.0).frames(2000)).unwrap();
    let (least, most) = frames.path("star").unwrap().map(norm).fold((99.0, 0.0), |(a, b), r| (r.min(a), r.max(b)));
    assert!((least - 5.0).abs() < 1e-3 && (most - 15.0).abs() < 1e-3, "{least} {most}");
    let drift = sim.drift().unwrap();
    assert!(drift.energy < 1e-14 && drift.momentum.is_nan());

    sim.remove_backgrounds().unwrap();
    assert_eq!(sim.accelerations().unwrap(), [[0.0; 3]]);
}

#[test]
fn tracers_are_in_equilibrium_in_a_background() {
    let tracers = "[[group]]\ncount = 3000\nmodel.hernquist = { mass = 0, scale_radius = 20 }\n";
    let plan = plan(&format!("{MILKY_WAY}{tracers}[run]\nintegrator = 'leapfrog'\ndt = 1\nuntil = 400"), &[]).unwrap();
    let within = |bodies: &Bodies| bodies.positions().iter().filter(|&&x| norm(x) < 20.0).count();
    assert!([within(plan.setup().bodies()), within(&finish(&plan))].iter().all(|count| (680..820).contains(count)));
}

#[test]
fn every_example_with_a_model_sets_out_without_a_warning() {
    for pavane::examples::Example { name, .. } in pavane::examples::ALL.iter().filter(|it| it.text.contains("\nmodel"))
    {
        assert_eq!(example(name, &[]).setup().notes(), [""; 0], "{name}");
    }
}

#[test]
fn the_tide_draws_a_cluster_out_along_its_orbit() {
    let bodies = finish(&example("tidal-stream", &["group.count=200", "run.until=600"]));
    let (mut offsets, centre) = (Vec::new(), bodies.barycentre(0..200));
    for &position in bodies.positions() {
        let offset = vector::sub(position, centre.position);
        offsets.push([norm(offset), vector::dot(offset, centre.velocity).abs() / norm(centre.velocity)]);
    }
    offsets.retain(|&[apart, _]| apart > 1.0);
    assert!((20..180).contains(&offsets.len()), "{}", offsets.len());
    assert!(offsets.iter().map(|[apart, along]| along - 0.8 * apart).sum::<f64>() > 0.0);
}

#[test]
fn a_fall_into_a_point_names_the_body() {
    let plan =
        plan("G = 1\n[[background]]\nmodel.point.mass = 1\n[[body]]\nname = 'X'\nmass = 0\nposition = [1, 0]", &[]);
    let message = Run::new(&plan.unwrap()).advance_to(2.0).unwrap_err().to_string();
    assert!(message.contains("X cannot be followed through a background after t = 1.1107"), "{message}");
}

#[test]
fn no_key_of_a_model_is_wrong_or_idle_without_a_refusal() {
    let cases: &[(&[&str], &[&str])] = &[
        (&["group.model.plumer.mass=1"], &["did you mean `plummer`?"]),
        (&["group.model.plummer.scale_radus=1"], &["did you mean `scale_radius`?"]),
        (&["group.model.plummer.count=1"], &["beside `model`"]),
        (&["group.model.point.mass=1"], &["not a model for a group", "black_hole"]),
        (&["group.model.nfw={ mass = 1, scale_radius = 1 }"], &["has no `concentration`"]),
        (&["group.model.plummer.scale_radius=0"], &["`scale_radius` must be from"]),
        (&["group.model.plummer.cutoff=1e30"], &["within a factor of 1e6"]),
        (&["group.model.plummer.mass=0"], &["no mass to hold", "line 4"]),
        (&["group.count="], &["plummer: there is no `count`", "line 2"]),
        (&["group.count=1e13"], &["--set group.count", "GB of memory", "smaller `count`"]),
        (&["group.mass=1"], &["`mass` is for a group from a `file`"]),
        (&["group.toomre_q=2"], &["is for a disk"]),
        (&["group.masses=random"], &["`mass_range`"]),
        (&["group.mass_range=1,2"], &["not equal"]),
        (&["group.masses=kroupa", "group.mass_range=2,1"], &["a lighter mass and a heavier"]),
        (&["group.model.disk={ mass = 1, scale_radius = 1 }", "group.toomre_q=9"], &["too hot", "lower `toomre_q`"]),
        (&["group.model.disk={ mass = 1, scale_radius = 1, thickness = 1 }", "group.planar=true"], &["no `thickness`"]),
        (&["group.orbit={ around = 'plummer', a = 1 }"], &["leads back"]),
        (&["group.orbit={ around = 'sun', a = 1 }"], &["nothing is called `sun`"]),
        (&["background.model=milky_way"], &["needs a run with units"]),
        (&["background.model.plummer.cutoff=1"], &["no parameter `cutoff`"]),
        (&["background.name=x"], &["has no `model`"]),
        (&["background.model.point.mass=1", "barycentric=true"], &["in a background"]),
        (&["background.model.point.mass=1", "group.orbit={ around = 'point', q = 9, e = 1 }"], &["e below 1"]),
        (&["background.model.point.mass=1", "group.model.uniform={ mass = 1, radius = 1 }"], &["negative", "circular"]),
    ];
    for (settings, words) in cases {
        assert_refused(CLUSTER, settings, words);
    }
    assert_refused(&format!("{CLUSTER}model.uniform.mass = 1"), &[], &["two models"]);
    assert_refused(PAIR, &["group.halo.tilt=1", "group.1.tilt=2"], &["A is given `tilt` twice"]);
    assert_refused(&kepler("[[background]]\nmodel.point.mass = 1"), &[], &["star starts on the background"]);
    assert_refused(&kepler(&"[[background]]\nmodel.point.mass = 1\n".repeat(9)), &[], &["more than 8"]);
}
