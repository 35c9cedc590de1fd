//! Series, spectra, hosts, approaches and steps, and their plots.

use std::f64::consts::TAU;
use std::fs;

use pavane::{
    BodyId, Course, Evidence, Measure, Plot, PlotKind, Recording, RunFolder, Simulation, Spectrum, Trajectory, Which,
};
use tempfile::TempDir;

use crate::*;

const DAY: f64 = 86_400.0;
const EVENTS: &str = "time,kind,body,other,distance,speed,body_id,other_id\n";

fn simulation(text: &str) -> Simulation {
    Simulation::new(&Scenario::parse("test", text).unwrap()).unwrap()
}

fn store(mut sim: Simulation, course: Course) -> (TempDir, RunFolder) {
    let out = tempfile::tempdir().unwrap();
    let folder = sim.store(course, &out, false, |_, _| {}).unwrap();
    (out, folder)
}

/// The SVG of a plot with these flags, or its refusal.
fn svg(folder: &RunFolder, kind: PlotKind, flags: &[(&str, &str)]) -> Result<String, String> {
    let (mut plot, file) = (Plot::from(kind), folder.path().join("plot.svg"));
    for &(flag, value) in flags {
        match flag {
            "body" => plot.body = Some(value.to_owned()),
            "around" => plot.around.push(value.to_owned()),
            "view" => plot.view.push(value.to_owned()),
            "of" => plot.of = Some(Measure::named(value).unwrap()),
            _ => plot.count = value.parse().ok(),
        }
    }
    folder.plot(plot, &file).map(|()| fs::read_to_string(file).unwrap()).map_err(|error| error.to_string())
}

fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

#[test]
fn a_spectrum_finds_lines_between_its_terms_and_no_others() {
    let mut times: Vec<f64> = (0..3001).map(|sample| -0.25 * f64::from(sample)).collect();
    times.push(-750.1);
    let wave = |time: &f64| 1e4 + 2.0 * (TAU * time / 7.123_456).sin() + 1e-3 * (TAU * time / 0.654_321 + 1.0).cos();
    let mut values: Vec<f64> = times.iter().map(wave).collect();
    values[100] = f64::NAN;
    let spectrum = Spectrum::of(&times, &values, 5).unwrap();
    assert_eq!((spectrum.interval, spectrum.periods[0]), (0.25, 725.0));
    for (line, (period, amplitude)) in spectrum.lines.iter().zip([(7.123_456, 2.0), (0.654_321, 1e-3)]) {
        assert_near(line.period / period, 1.0, 1e-8);
        assert_near(line.amplitude / amplitude, 1.0, 1e-5);
    }
    assert!(spectrum.lines.len() >= 2 && spectrum.lines[2..].iter().all(|line| line.amplitude < 1e-10));
    assert_eq!(Spectrum::of(&times, &vec![0.1; times.len()], 5).unwrap().lines, []);
    assert!(Spectrum::of(&times[..9], &values[..9], 5).unwrap_err().to_string().contains("--frames"));
}

#[test]
fn the_double_planet_has_its_lines_and_keeps_its_moon() {
    let frames = Simulation::load("double-planet").unwrap().record(Course::default().every("6 h")).unwrap();
    let (analysis, pollux) = (frames.analysis(), [Which::from("Pollux")]);
    let distance = analysis.series(Measure::Distance, "Castor", &pollux).unwrap();
    let [least, most] = [f64::min, f64::max].map(|pick| distance.values.iter().copied().reduce(pick).unwrap());
    assert_near(most - least, 9.8, 0.05);

    let days = |spectrum: Spectrum| Vec::from_iter(spectrum.lines.iter().map(|line| line.period / DAY));
    let early = days(Spectrum::of(&distance.times[..4 * 1461], &distance.values[..4 * 1461], 3).unwrap());
    assert_near(early[0], 1.00004, 5e-6);
    assert_near(early[1], 0.53146, 5e-6);
    // The tide comes twice in each turn of the pair past the moon.
    assert_near(early[2], 2.0 * early[1], 1e-6);
    assert_near(early[2], 1.06295, 3e-5);
    // The whole run splits the line at one day into two, which beat.
    let whole = days(analysis.spectrum(Measure::Distance, "Castor", &pollux, 4).unwrap());
    assert_near(whole[1], early[1], 1e-6);
    assert_near(1.0 / (1.0 / whole[0] - 1.0 / whole[2]) / 365.25, 11.57, 0.4);

    let pair = ["Castor".into(), "Pollux".into()];
    assert!(analysis.series(Measure::Energy, "moon", &pair).unwrap().values.iter().all(|&energy| energy < 0.0));
    let across: Vec<f64> = frames.path("moon").unwrap().map(|[x, ..]| x).collect();
    assert_near(days(Spectrum::of(frames.times(), &across, 1).unwrap())[0], 16.88, 0.005);
}

#[test]
fn alpha_centauri_captures_the_planet() {
    let (_out, folder) = store(Simulation::load("alpha-centauri").unwrap(), Course::default());
    let hosts = folder.analysis().unwrap().hosts(&["planet".into(), "B".into(), "A".into()]).unwrap();
    let ids = |guest: usize| Vec::from_iter(hosts.of_each[guest].iter().map(|host| host.map(|host| host.id.0)));
    let capture = ids(0).iter().position(|&host| host != Some(2)).unwrap();
    assert_near(hosts.times[capture] / 365.25, 126.0, 1.0);
    assert!(ids(0)[capture..].iter().all(|&host| host == Some(0)) && hosts.of_each[0][1000].unwrap().is_bound);
    assert_eq!((ids(1), ids(2)), (vec![Some(0); 1001], vec![None; 1001]));

    let (body, around) = (("body", "planet"), ("around", "A,B"));
    for (kind, flags, words) in [
        (PlotKind::Host, &[][..], ">Proxima<"),
        (PlotKind::Distance, &[body], ">planet from Proxima<"),
        (PlotKind::Energy, &[body, around], ">planet about A and B<"),
        (PlotKind::Elements, &[body], ">eccentricity<"),
        (PlotKind::Elements, &[("body", "#1"), ("of", "periapsis")], ">argument of periapsis (degrees)<"),
        (PlotKind::Spectrum, &[("body", "B"), ("count", "1")], " yr<"),
        (PlotKind::Approaches, &[body], ">closest approaches to planet<"),
        (PlotKind::Steps, &[], ">time (yr)<"),
        (PlotKind::StepHistogram, &[], ">intervals<"),
        (PlotKind::Orbits, &[("view", "A")], ">centred on A<"),
    ] {
        assert!(svg(&folder, kind, flags).unwrap().contains(words), "{kind:?}");
    }
    for (kind, flags, words) in [
        (PlotKind::Density, &[body][..], "takes no --body"),
        (PlotKind::Host, &[("view", "A")], "plot `orbits`"),
        (PlotKind::Distance, &[body, ("of", "e")], "takes no --of"),
        (PlotKind::Distance, &[], "name it with --body"),
        (PlotKind::Energy, &[around], "name it with --body"),
        (PlotKind::Distance, &[("body", "A,B")], "--around"),
        (PlotKind::Distance, &[("body", "plnet")], "did you mean `planet`?"),
        (PlotKind::Host, &[("body", "A")], "lighter"),
        (PlotKind::Approaches, &[body, ("count", "100")], "--count"),
        (PlotKind::Orbits, &[("view", "A,A")], "itself"),
        (PlotKind::Orbits, &[("view", "A,B,planet")], "names 3 bodies"),
    ] {
        assert!(svg(&folder, kind, flags).unwrap_err().contains(words), "{kind:?} {flags:?}");
    }
}

#[test]
fn a_spectrum_of_frames_too_sparse_for_the_orbit_is_refused() {
    let frames = simulation(&kepler("")).record(Course::until(400.0).frames(100)).unwrap();
    let refusal = frames.analysis().spectrum(Measure::Distance, "comet", &[], 5).unwrap_err();
    assert!(refusal.to_string().contains("--every 1.26"), "{refusal}");
}

/// A star, three planets and a comet, which the files say merged although the motion knows nothing of it: at 2.5 the
/// pebble into the rock, at 5 the rock into the giant, and at 7.5 the comet into the star. Times have this `sign`.
fn merged_run(sign: f64, only: &str) -> (TempDir, RunFolder, Trajectory) {
    let planet =
        |(name, mass, a)| format!("[[body]]\nname = '{name}'\nmass = {mass}\norbit = {{ around = 'star', a = {a} }}\n");
    let text = kepler(&[("pebble", 0.001, 2), ("rock", 0.002, 4), ("giant", 0.004, 8)].map(planet).concat());
    let course = Course::until(10.0 * sign).frames(10);
    let unmerged = simulation(&text).record(course.clone()).unwrap();
    let (out, folder) = store(simulation(&text), course.only(only));
    let mergers = [(2.5, "2", "3"), (5.0, "3", "4"), (7.5, "1", "0")];
    let lines = mergers.map(|(time, body, into)| format!("{},merge,,,0.01,3,{body},{into}\n", sign * time));
    fs::write(out.path().join("events.csv"), format!("{EVENTS}{},escape,,,9,1,1,\n{}", 0.5 * sign, lines.concat()))
        .unwrap();
    let is_left = |row: &&str| {
        let cells: Vec<&str> = row.split(',').collect();
        !mergers.iter().any(|&(time, body, _)| cells[1] == body && cells[0].parse::<f64>().unwrap().abs() >= time)
    };
    let table = fs::read_to_string(out.path().join("trajectory.csv")).unwrap();
    fs::write(out.path().join("trajectory.csv"), table.split_inclusive('\n').filter(is_left).collect::<String>())
        .unwrap();
    (out, folder, unmerged)
}

#[test]
fn series_follow_mergers_with_the_masses_of_their_time() {
    for sign in [1.0, -1.0] {
        let (_out, folder, unmerged) = merged_run(sign, "0,1,2,3,4");
        let (trajectory, star) = (folder.trajectory(None, |_| true).unwrap(), [Which::from("star")]);
        let masses = Vec::from_iter(trajectory.history().mergers.iter().map(|merger| merger.mass));
        assert_eq!(masses, [0.001, 0.003, 0.0]);
        for analysis in [folder.analysis().unwrap(), trajectory.analysis()] {
            let series = |measure, body| analysis.series(measure, body, &star).unwrap().values;
            let [distances, energies, axes] =
                [Measure::Distance, Measure::Energy, Measure::SemiMajorAxis].map(|measure| series(measure, "pebble"));
            for (frame, heir, mass) in [(2, 2, 0.001), (3, 3, 0.003), (4, 3, 0.003), (5, 4, 0.007), (10, 4, 0.007)] {
                let [distance, speed] = [unmerged.positions(), unmerged.velocities()]
                    .map(|rows| pavane_core::vector::distance(rows[5 * frame], rows[5 * frame + heir]));
                assert_eq!(distances[frame], distance);
                assert_near(energies[frame], 0.5 * speed * speed - (1.0 + mass) / distance, 1e-15);
                assert_near(axes[frame], -0.5 * (1.0 + mass) / energies[frame], 1e-12);
            }
            assert_eq!(series(Measure::Distance, "comet").iter().position(|distance| distance.is_nan()), Some(8));
            let hosts = analysis.hosts(&["pebble".into(), "comet".into()]).unwrap().of_each;
            assert!(hosts[0].iter().all(|host| host.is_some_and(|host| host.id == BodyId(0) && host.is_bound)));
            assert_eq!(hosts[1].iter().position(Option::is_none), Some(8));

            // The rock and then the giant take the pebble in, and the giant meets the star only from then on.
            let nearest = analysis.approaches("pebble", 10).unwrap();
            let told = Vec::from_iter(nearest[..2].iter().map(|it| (it.name.as_str(), it.time, it.speed, it.evidence)));
            assert_eq!(told, [("rock", 2.5 * sign, 3.0, Evidence::Merge), ("giant", 5.0 * sign, 3.0, Evidence::Merge)]);
            assert_eq!(nearest.len(), 4);
        }
        // A frame alone has the mergers before it, and none after.
        let lone = folder.trajectory(Some("star,rock".into()), |frame| frame == 3).unwrap();
        let whole = trajectory.orbits("pebble", &star).unwrap();
        assert_eq!(lone.orbits("rock", &star).unwrap()[0].unwrap().elements, whole[3].unwrap().elements);
    }
}

#[test]
fn bodies_that_have_no_frames_are_refused_but_their_events_count() {
    let (out, folder, _) = merged_run(1.0, "star,rock");
    let analysis = folder.analysis().unwrap();
    let distances = analysis.series(Measure::Distance, "rock", &[]).unwrap().values;
    assert_eq!(distances.iter().position(|distance| distance.is_nan()), Some(5));
    assert!(analysis.hosts(&["rock".into()]).unwrap_err().to_string().contains("no trajectory of pebble"));
    assert_eq!(analysis.approaches("star", 1).unwrap()[0].name, "comet");
    fs::write(out.path().join("events.csv"), "").unwrap();
    assert_eq!(folder.analysis().unwrap().approaches("star", 1).unwrap()[0].name, "rock");
}

#[test]
fn approaches_are_found_between_frames_but_not_across_long_gaps() {
    let orbit = "orbit = { around = 'star', a = 0.9, e = 0.5, mean_anomaly = 180 }";
    let text = kepler(&format!("[[body]]\nname = 'diver'\nmass = 0\n{orbit}"));
    let period = TAU * 0.9f64.powf(1.5);
    for (sign, format) in [(1.0, "csv"), (-1.0, "hdf5")] {
        let (out, folder) = store(simulation(&text), Course::until(5.0 * sign).frames(100).with("format", format));
        let nearest = || folder.analysis().unwrap().approaches("star", 1).unwrap().remove(0);
        assert_eq!((nearest().name.as_str(), nearest().evidence), ("diver", Evidence::Interpolated));
        assert_near(nearest().distance, 0.45, 3e-6);
        assert_near(nearest().time, sign * period / 2.0, 1e-4);
        assert_near(nearest().speed, (1.5f64 / 0.45).sqrt(), 1e-3);
        // An event is believed over an interpolation that came out a little nearer.
        fs::write(out.path().join("events.csv"), format!("{EVENTS}{sign},approach,,,0.450004,2,2,0\n")).unwrap();
        assert_eq!((nearest().distance, nearest().evidence), (0.450004, Evidence::Approach));
    }
    for frames in 3..60 {
        let sparse = simulation(&text).record(Course::until(100.0).frames(frames)).unwrap();
        let approaches = sparse.analysis().approaches("star", 10).unwrap();
        assert!(approaches[0].distance > 0.44 && approaches[1].distance > 0.98, "{frames}: {approaches:?}");
    }
}

#[test]
fn steps_come_from_the_frames_or_from_the_substeps_up_to_the_checkpoint() {
    let (out, folder) = store(simulation(&kepler("[run]\ndt = 0.125")), Course::until(2.5).every(1.0));
    let steps = folder.steps().unwrap();
    assert_eq!(
        (&steps.times[..], &steps.counts[..], steps.are_substeps),
        (&[1.0, 2.0, 2.5][..], &[8.0, 8.0, 4.0][..], false)
    );

    fs::write(out.path().join("substeps.csv"), "time [s],substeps\n0.5,3\n1,7\n2,3\n2.5,4\n3,63\n").unwrap();
    let histogram = folder.steps().unwrap().histogram();
    assert_eq!(histogram.edges, [2.5, 3.5, 4.5, 5.5, 6.5, 7.5]);
    assert_eq!(histogram.counts, [2.0, 1.0, 0.0, 0.0, 1.0]);
    for kind in [PlotKind::Steps, PlotKind::StepHistogram] {
        assert!(svg(&folder, kind, &[]).unwrap().contains(">substeps of a base step<"));
    }
}

#[test]
fn a_view_is_checked_kept_and_can_be_changed() {
    let specks = (0..60).map(|n| format!("[[body]]\nmass = 0\norbit = {{ around = 'star', a = {} }}\n", 2 + n));
    let text = kepler(&specks.collect::<String>()).replace("comet", "<i>&");
    assert!(plan(&text, &["output.view=stra"]).unwrap_err().to_string().contains("did you mean `star`?"));

    let out = tempfile::tempdir().unwrap();
    let settings = ["run.until=1", "output.view=star,<i>&", "output.only=star"];
    Recording::start(plan(&text, &settings).unwrap(), Some(out.path()), false).unwrap().complete(|_| {}).unwrap();
    let (folder, own) = (RunFolder::open(&out).unwrap(), || fs::read_to_string(out.path().join("orbits.svg")).unwrap());
    assert!(own().contains(">co-rotating with star and &lt;i&gt;&amp;<"));
    assert_eq!(svg(&folder, PlotKind::Orbits, &[]).unwrap(), own());
    assert!(!svg(&folder, PlotKind::Orbits, &[("view", "none")]).unwrap().contains("co-rotating"));

    let resume = |view: &str| Recording::resume(&folder, &with(folder.scenario().unwrap(), &[view]).unwrap());
    assert!(resume("output.view=#61").err().unwrap().to_string().contains("no trajectory of body 61"));
    resume("output.view=star").unwrap().complete(|_| {}).unwrap();
    assert!(own().contains(">centred on star<"));

    // The last speck has frames here, but no path of its own.
    let (_out, folder) = store(simulation(&text), Course::until(1.0));
    assert!(svg(&folder, PlotKind::Orbits, &[("view", "#61")]).unwrap().contains(">centred on body 61<"));
}
