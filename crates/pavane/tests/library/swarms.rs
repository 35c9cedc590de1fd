//! Clouds and belts, and the radii of groups.

use std::fs;

use pavane::{BodySpec, Elements, LagrangePoint, ModelSpec, Recording, RunFolder, Setup, Simulation, Swarm};
use pavane_core::vector::{self, distance, norm};

use crate::refusals::assert_refused;
use crate::*;

/// Off the origin and moving, on an eccentric, inclined orbit.
const PAIR: &str = "
G = 2
[[body]]
name = 'A'
mass = 3
position = [5, -1, 2]
velocity = [0.3, 0.1, -0.2]
[[body]]
name = 'B'
mass = 0.06
orbit = { around = 'A', a = 2, e = 0.4, i = 50, node = 20, true_anomaly = 100 }
[[group]]
count = 50
";

const CLOUD: &str = "model.cloud = { at = 'L4', of = ['A', 'B'], spread = 0.01, speed_spread = 0.002 }\n";
const BELT: &str = "model.belt = { around = ['A', 'B'], a = [10, 14], e = [0.1, 0.9], i = [5, 25] }\n";

fn drawn(model: &str, settings: &[&str]) -> Bodies {
    setup(&format!("{PAIR}{model}"), settings).bodies().clone()
}

/// The position and the velocity of each body after the pair, relative to a `centre`.
fn relative(bodies: &Bodies, centre: &pavane::Body) -> Vec<[Vector; 2]> {
    let state =
        |it: pavane::Body| [vector::sub(it.position, centre.position), vector::sub(it.velocity, centre.velocity)];
    bodies.iter().skip(2).map(state).collect()
}

fn belt_elements(bodies: &Bodies) -> Vec<Elements> {
    let states = relative(bodies, &bodies.barycentre(0..2)).into_iter().zip(&bodies.masses()[2..]);
    states.map(|([x, v], mass)| Elements::from_state(x, v, 2.0 * (3.06 + mass)).unwrap()).collect()
}

/// By the test of Kolmogorov and Smirnov, at odds of a thousand to one.
#[track_caller]
fn assert_uniform(values: impl Iterator<Item = f64>, [from, to]: [f64; 2]) {
    let mut shares: Vec<f64> = values.map(|value| (value - from) / (to - from)).collect();
    shares.sort_by(f64::total_cmp);
    let count = shares.len() as f64;
    assert!(shares[0] > -1e-9 && shares[shares.len() - 1] < 1.0 + 1e-9);
    assert!(shares.iter().enumerate().all(|(rank, share)| (share - rank as f64 / count).abs() < 1.95 / count.sqrt()));
}

#[test]
fn a_probe_on_each_point_keeps_its_place_beside_an_eccentric_pair() {
    let exact = ["group.count=1", "group.model.cloud.spread=0", "group.model.cloud.speed_spread=", "run.until=7"];
    for point in LagrangePoint::ALL {
        let at = format!("group.model.cloud.at={}", point.name());
        let plan = plan(&format!("{PAIR}{CLOUD}"), &[&exact[..], &[&at]].concat()).unwrap();
        let error = |it: &Bodies| distance(it.positions()[2], point.of(&it.get(0), &it.get(1)).unwrap().position);
        // Within this one orbit, L1 multiplies rounding by a billion.
        assert!(error(plan.setup().bodies()) == 0.0 && error(&finish(&plan)) < 1e-4, "{point:?}");
    }
}

#[test]
fn a_cloud_is_gaussian_and_uncorrelated() {
    let bodies = drawn(CLOUD, &["group.count=40000"]);
    let states = relative(&bodies, &LagrangePoint::L4.of(&bodies.get(0), &bodies.get(1)).unwrap());
    // The mean of the product of these of the six components, each over its spread.
    let moment = |parts: &[usize]| {
        let product = |it: &[Vector; 2]| parts.iter().map(|n| it[n / 3][n % 3] / [0.01, 0.002][n / 3]).product::<f64>();
        states.iter().map(product).sum::<f64>() / 40000.0
    };
    for part in 0..6 {
        assert!(moment(&[part]).abs() < 0.02 && (moment(&[part; 4]) - 3.0).abs() < 0.2);
        assert!((0..6).all(|other| (moment(&[part, other]) - f64::from(part == other)).abs() < 0.03));
    }
    assert!(bodies.masses()[2..].iter().chain(bodies.radii()).all(|&size| size == 0.0));
}

#[test]
fn a_cloud_is_about_a_body_or_the_origin_and_can_be_offset() {
    let offset = ["group.count=1", "group.position=[1, 2]", "group.velocity.z=0.5"];
    let probe = drawn("model.cloud = { at = 'A', spread = 0 }", &offset).get(2);
    assert_eq!((probe.position, probe.velocity), ([6.0, 1.0, 2.0], [0.3, 0.1, 0.3]));
    assert_eq!(drawn("model.cloud.spread = 0", &offset).positions()[2], [1.0, 2.0, 0.0]);
}

#[test]
fn a_planar_swarm_lies_in_its_plane() {
    let bodies = drawn(CLOUD, &["group.planar=true"]);
    let [position, velocity] = [bodies.positions(), bodies.velocities()].map(|it| vector::sub(it[1], it[0]));
    let pole = vector::cross(position, velocity);
    assert!(relative(&bodies, &bodies.get(0)).concat().iter().all(|&it| vector::dot(it, pole).abs() < 1e-13));

    let flat = ["group.planar=true", "body.A.position=", "body.A.velocity=", "body.B.orbit.i=0"];
    for model in [CLOUD, "model.cloud = { at = 'B', spread = 1 }", "model.belt = { around = 'A', a = [3, 4], i = 180 }"]
    {
        let bodies = drawn(model, &flat);
        assert!(bodies.positions().iter().chain(bodies.velocities()).all(|it| it[2] == 0.0), "{model}");
    }
}

#[test]
fn the_elements_of_a_belt_are_uniform_in_their_ranges() {
    let orbits = belt_elements(&drawn(BELT, &["group.count=20000"]));
    assert_uniform(orbits.iter().map(Elements::semi_major_axis), [10.0, 14.0]);
    assert_uniform(orbits.iter().map(|it| it.eccentricity), [0.1, 0.9]);
    assert_uniform(orbits.iter().map(|it| it.inclination), [5.0, 25.0]);
    assert_uniform(orbits.iter().map(|it| it.node), [0.0, 360.0]);
    assert_uniform(orbits.iter().map(|it| it.periapsis), [0.0, 360.0]);
    assert_uniform(orbits.iter().filter_map(Elements::mean_anomaly), [-180.0, 180.0]);
}

#[test]
fn a_belt_takes_fixed_elements_unequal_masses_and_a_tilt() {
    let elements =
        "group.model.belt={ q = 7, e = 0.5, i = 0, periapsis = '30 deg', mean_anomaly = [-10, 10], mass = 5 }";
    let bodies = drawn(BELT, &[elements, "group.masses=salpeter", "group.tilt=40", "group.tilt_node=70"]);
    let masses = &bodies.masses()[2..];
    assert!((masses.iter().sum::<f64>() - 5.0).abs() < 1e-14 && masses[0] != masses[1]);
    let orbits = belt_elements(&bodies);
    for it in &orbits {
        assert!(distance([it.periapsis_distance, it.eccentricity, it.inclination], [7.0, 0.5, 40.0]) < 1e-12);
        assert!((it.node - 70.0).hypot(it.periapsis - 30.0) < 1e-11);
    }
    assert_uniform(orbits.iter().filter_map(Elements::mean_anomaly), [-10.0, 10.0]);
}

#[test]
fn a_swarm_depends_on_its_seed_and_not_on_the_threads_or_its_count() {
    for model in [CLOUD, BELT] {
        let bodies = drawn(model, &["group.count=10000", "run.threads=1"]);
        assert_eq!(bodies, drawn(model, &["group.count=10000", "run.threads=3"]));
        assert_eq!(bodies.positions()[..52], *drawn(model, &[]).positions());
        assert_ne!(bodies.positions()[2], drawn(model, &["seed=1"]).positions()[2]);
    }
}

#[test]
fn a_swarm_brings_no_softening_and_leaves_a_galaxy_alone() {
    let heavy = plan(&format!("{PAIR}{CLOUD}"), &["group.model.cloud.mass=1"]).unwrap();
    assert_eq!((heavy.dynamics().softening, heavy.setup().bodies().masses()[2]), (None, 0.02));

    let galaxy = "model.plummer = { mass = 1, scale_radius = 1 }\n";
    let both = setup(&format!("{PAIR}{galaxy}[[group]]\ncount = 5\n{BELT}"), &[]);
    assert_eq!(both.bodies().positions()[..52], *drawn(galaxy, &[]).positions());
    assert_eq!((both.groups()[1].name.as_str(), both.notes()), ("belt", [].as_slice()));
}

#[test]
fn a_call_draws_what_a_scenario_does() {
    let mut sim = Simulation::with_constant(2.0).unwrap();
    let typed = drawn(BELT, &["group.radius=1e-6"]);
    for body in typed.iter().take(2) {
        sim.add(BodySpec::from(body)).unwrap();
    }
    let belt = ModelSpec::new("Belt").with("a", [10, 14]).with("e", [0.1, 0.9]).with("i", [5, 25]).count(50);
    assert!(sim.add_model(belt.clone().with("around", "C")).unwrap_err().to_string().contains("called `C`"));
    assert_eq!(sim.add_model(belt.with("around", ["A", "B"]).with("radius", 1e-6)), Ok(2..52));
    assert_eq!(sim.bodies(), &typed);

    let ball = sim.add_model(ModelSpec::new("uniform").count(9).mass(1.0).with("radius", 3.0).body_radius(0.001));
    assert_eq!(sim.bodies().radii()[ball.unwrap()], [0.001; 9]);
}

#[test]
fn a_table_takes_a_radius_unless_it_has_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("dust.csv");
    let text = format!("[[group]]\nfile = '{}'\nradius = '500 m'", file.display());
    fs::write(&file, "mass (kg),x (km),y (km),vx (km/s),vy (km/s)\n1,2,3,0,0\n1,4,5,0,0\n").unwrap();
    assert_eq!(setup(&text, &[]).bodies().radii(), [0.5; 2]);
    fs::write(&file, "mass (kg),radius (km),x (km),y (km),vx (km/s),vy (km/s)\n1,1,2,3,0,0\n").unwrap();
    assert_refused(&text, &[], &["have their own", "line 3", "--set group.radius="]);
}

#[test]
fn a_stored_run_keeps_its_swarms() {
    let more = format!("position = [0.1, 0]\nplanar = true\n[[group]]\ncount = 5\ntilt = 9\nradius = 1e-9\n{BELT}");
    let settings = ["G=", "units=au,yr,Msun", "run.until=0.01", "output.frames=1"];
    let (original, scratch) = (plan(&format!("{PAIR}{CLOUD}{more}"), &settings).unwrap(), tempfile::tempdir().unwrap());
    Recording::start(original.clone(), Some(scratch.path()), false).unwrap().complete(|_| {}).unwrap();
    let swarms = |groups: &[pavane::Group]| groups.iter().map(|it| it.swarm.clone().unwrap()).collect::<Vec<Swarm>>();

    let stored = || RunFolder::open(scratch.path()).unwrap().scenario().unwrap();
    let again = Plan::new(&with(stored(), &["seed=6"]).unwrap()).unwrap();
    assert_eq!(again.setup().bodies(), original.setup().bodies());
    assert_eq!(swarms(again.setup().groups()), swarms(original.setup().groups()));
    let changed = Plan::new(&with(stored(), &["group.model.belt.e=0"]).unwrap());
    assert!(changed.unwrap_err().to_string().contains("keeps the bodies"));

    let saved = scratch.path().join("saved.pavane");
    Simulation::load(scratch.path()).unwrap().save(&saved).unwrap();
    let converted = Setup::new(&Scenario::load(saved).unwrap().with("units", "km,s,kg").unwrap()).unwrap();
    assert_eq!(
        swarms(converted.groups()).iter().map(Swarm::to_string).collect::<Vec<_>>(),
        [
            "a planar cloud about L4 of A and B, with spread 1495980, speed_spread 0.00948094 and position \
             (1.49598e7, 0, 0)",
            "a belt about A and B, with a 1.49598e9 to 2.09437e9, e 0.1 to 0.9, i 5 to 25 and tilt 9",
        ]
    );
}

#[test]
fn no_key_of_a_swarm_is_wrong_or_idle_without_a_refusal() {
    let of_both: &[(&[&str], &[&str])] = &[
        (&["group.count="], &["there is no `count`", "line 12"]),
        (&["group.count=1e13"], &["--set group.count", "4000000 GB of memory"]),
        (&["group.velocities=circular"], &["--set group.velocities", "models of a galaxy", "leave it out"]),
        (&["group.axis=common"], &["models of a galaxy"]),
        (&["group.speed_factor=2"], &["models of a galaxy"]),
        (&["group.toomre_q=2"], &["models of a galaxy"]),
        (&["group.galaxy=A"], &["models of a galaxy"]),
        (&["group.orbit.a=1"], &["takes no `orbit`", "name it in"]),
        (&["group.mass=1"], &["`mass` is for a group from a `file`"]),
        (&["group.masses=kroupa"], &["massless", "give its model a `mass`"]),
        (&["group.mass_range=1,2"], &["not equal"]),
        (&["group.radius=-1"], &["zero or more"]),
        (&["group.planar=flat"], &["true or false"]),
    ];
    let of_cloud: &[(&[&str], &[&str])] = &[
        (&["group.model=clod"], &["did you mean `cloud`?"]),
        (&["group.model.cloud.sprad=1"], &["did you mean `spread`?"]),
        (&["group.model.cloud.spread="], &["has no `spread`", "line 14"]),
        (&["group.model.cloud.speed_spread=-1"], &["zero or more"]),
        (&["group.model.cloud.at=L6"], &["L1, L2, L3, L4 or L5"]),
        (&["group.model.cloud.at="], &["none of its points"]),
        (&["group.model.cloud.of="], &["which pair's L4"]),
        (&["group.model.cloud.of=A,A"], &["two different bodies"]),
        (&["group.model.cloud.of=A,C"], &["nothing is called `C`", "A and B"]),
        (&["group.model.cloud.at=L2", "body.B.mass=0"], &["A and B have no L2", "give both a mass"]),
        (&["body.A.velocity=", "body.A.pinned=true"], &["A and B have no L4", "unpin"]),
        (&["group.model.cloud={ at = 'B', spread = 0 }", "group.model.cloud.of="], &["the same point", "line 12"]),
        (&["group.tilt=1"], &["not a cloud"]),
        (&["background.model=cloud"], &["`model` must be plummer"]),
    ];
    let of_belt: &[(&[&str], &[&str])] = &[
        (&["group.model.belt.around="], &["has no `around`"]),
        (&["group.model.belt.around=[]"], &["the name of a body"]),
        (&["group.model.belt.around=point", "background.model.point.mass=1"], &["a swarm needs bodies"]),
        (&["group.model.belt.around=B", "body.B.mass=0"], &["no mass to hold"]),
        (&["group.model.belt.a="], &["has no size"]),
        (&["group.model.belt={ a = 1, q = 1 }"], &["both given"]),
        (&["group.model.belt.a=[0, 1]"], &["above zero"]),
        (&["group.model.belt.a=[2, 1]"], &["a lesser and a greater"]),
        (&["group.model.belt.node=[1, 2, 3]"], &["a lesser and a greater"]),
        (&["group.model.belt.e=[0, 1]"], &["below 1", "closed"]),
        (&["group.model.belt.i=[-5, 5]"], &["from 0 to 180"]),
        (&["group.model.belt.a=1e200"], &["too large", "line 12"]),
        (&["group.planar=true"], &["an `i` of 0"]),
        (&["group.position=1,1"], &["cannot move a belt"]),
    ];
    for (model, cases) in [(CLOUD, of_both), (BELT, of_both), (CLOUD, of_cloud), (BELT, of_belt)] {
        cases.iter().for_each(|(settings, words)| assert_refused(&format!("{PAIR}{model}"), settings, words));
    }
    assert_refused(&format!("{PAIR}{CLOUD}{BELT}"), &[], &["two models"]);
}

/// The positions at each of `frames` times of the example with this `name`.
fn sampled(name: &str, frames: usize) -> Vec<Vec<Vector>> {
    let plan = example(name, &[]);
    let mut run = Run::new(&plan);
    let at = |frame| {
        run.advance_to(plan.until().unwrap() * frame as f64 / frames as f64).unwrap();
        run.bodies().positions().to_vec()
    };
    (1..=frames).map(at).collect()
}

#[test]
fn the_trojans_trace_tadpoles_and_horseshoes() {
    let frames = sampled("trojans", 300);
    for index in 2..frames[0].len() {
        let longitude = |frame: &[Vector], body: usize| frame[body][1].atan2(frame[body][0]).to_degrees();
        let ahead = frames.iter().map(|frame| (longitude(frame, index) - longitude(frame, 1)).rem_euclid(360.0));
        let (least, most) = ahead.fold((360.0, 0.0), |(least, most), angle| (angle.min(least), angle.max(most)));
        let is_right = match index {
            2..10 => least > 25.0 && most < 150.0,
            10..18 => least > 210.0 && most < 335.0,
            _ => (10.0..40.0).contains(&least) && (320.0..350.0).contains(&most),
        };
        assert!(is_right, "{index}: from {least} to {most}");
    }
}

#[test]
fn errors_at_l1_and_l2_grow_e_fold_in_23_days() {
    let (frames, start) = (sampled("sun-earth-l1", 12), example("sun-earth-l1", &[]).setup().bodies().clone());
    for index in 2..start.len() {
        let point = if index < 8 { LagrangePoint::L1 } else { LagrangePoint::L2 };
        let along = point.of(&start.get(0), &start.get(1)).unwrap().position[0] - start.positions()[1][0];
        let error = |frame: &[Vector]| {
            let apart = vector::sub(frame[1], frame[0]);
            distance(frame[index], vector::add_scaled(frame[1], along / norm(apart), apart))
        };
        let e_fold = 30.0 / (error(&frames[4]) / error(&frames[3])).ln();
        assert!((21.0..26.0).contains(&e_fold) && error(&frames[11]) > 2e5, "{index}: {e_fold}");
    }
}
