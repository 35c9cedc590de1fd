//! `pavane info`: what an input holds and what would be run.

use pavane::text::{brief, list};
use pavane::{Cadence, Dimension, Error, Group, Plan, RunFolder, Setup, Status, Vector, examples};

use crate::arguments::Input;
use crate::report::{self, counted, line, print};

/// Only so many bodies are listed.
const LISTED: usize = 20;

pub fn show(input: &Input) -> Result<(), Error> {
    let stored = RunFolder::open(&input.path).ok().filter(|_| examples::find(&input.path.to_string_lossy()).is_err());
    let scenario = match &stored {
        Some(folder) if folder.summary().is_err() && input.flags.is_empty() => {
            let error = folder.summary().err().map(|error| error.to_string()).unwrap_or_default();
            report::warn(&[error + "\n  these are its starting bodies:"]);
            folder.scenario()?
        }
        Some(folder) => {
            print(&status(folder)?)?;
            input.scenario()?
        }
        None => input.scenario()?,
    };
    // The bodies are worth seeing even if the plan is refused.
    let setup = Setup::new(&scenario)?;
    print(&(contents(scenario.name(), &setup) + &models(&setup) + &states(&setup) + &orbits(&setup)))?;
    let plan = Plan::with_setup(&scenario, setup)?;
    print(&intentions(&plan, stored.is_some()))?;
    report::warn(plan.setup().notes());
    Ok(())
}

fn status(folder: &RunFolder) -> Result<String, Error> {
    let summary = folder.summary()?;
    let status = match summary.status {
        _ if folder.is_running() => "running; last saved",
        Status::Finished => "finished",
        Status::Failed => "failed",
        _ => "interrupted",
    };
    let now = report::time(summary.time, summary.until - summary.start);
    let mut text = format!("{}: a run from {}\n", summary.title, summary.stretch(summary.start, summary.until));
    text += &(line("status", format_args!("{status} at t = {now}")) + &report::outcome(&summary));
    let remarks =
        summary.warnings.iter().map(|text| ("warning", text)).chain(summary.error.iter().map(|text| ("error", text)));
    text.extend(remarks.map(|(label, text)| line(label, text.replace('\n', &format!("\n{:14}", "")))));
    Ok(text + "\n")
}

fn contents(name: &str, setup: &Setup) -> String {
    let bodies = setup.bodies();
    let massless = bodies.masses().iter().filter(|&&mass| mass == 0.0).count();
    let pinned = bodies.pinned().iter().filter(|&&pinned| pinned).count();
    let mut text = format!("{name}: {}", counted(bodies.len() as u64, "body", "bodies"));
    for (count, kind) in [(massless, "massless"), (pinned, "pinned")].into_iter().filter(|&(count, _)| count > 0) {
        text += &format!(", {}", counted(count as u64, kind, kind));
    }
    let units = setup.units().map_or("none".to_owned(), ToString::to_string);
    text += &format!("\n{}", line("units", format_args!("{units}; G = {}", brief(setup.gravitational_constant()))));
    text += &line("total mass", brief(bodies.masses().iter().sum()) + &report::unit(setup, Dimension::MASS));
    if setup.groups().iter().any(|group| group.members.len() < bodies.len()) {
        text += &line(
            "groups",
            list(
                setup.groups().iter().map(|group| {
                    format!("{} ({})", if group.name.is_empty() { "others" } else { &group.name }, group.members.len())
                }),
                "and",
            ),
        );
    }
    for (name, background) in setup.backgrounds() {
        let values = background.model.parameters().filter(|(parameter, _)| !parameter.is_for_bodies);
        let values = list(values.map(|(parameter, value)| format!("{} {}", parameter.name, brief(value))), "and");
        let (kind, centre) = (background.model.kind().name, background.centre.map(brief).join(", "));
        text += &line("background", format_args!("{name}: {kind} at ({centre}), with {values}"));
    }
    for (name, swarm) in setup.groups().iter().filter_map(|group| Some((&group.name, group.swarm.as_ref()?))) {
        text += &line("swarm", format_args!("{name}: {swarm}"));
    }
    text
}

/// The groups that were drawn from models.
fn models(setup: &Setup) -> String {
    let row = |group: &Group| {
        let model = group.model.as_ref()?;
        let distribution = model.distribution();
        let half = distribution.profile().map_or(0.0, |profile| profile.radius_holding(0.5));
        let names = [&group.name, &model.galaxy, model.model.kind().name, &group.members.len().to_string()];
        let softening = group.softening.or(group.model_softening).unwrap_or(0.0);
        let numbers = [distribution.mass(), half, softening].into_iter().chain(model.centre).map(brief);
        Some(names.map(str::to_owned).into_iter().chain(numbers).collect())
    };
    let heading = ["group", "galaxy", "model", "count", "mass", "half-mass radius", "own softening", "x", "y", "z"];
    table(&heading, setup.groups().iter().filter_map(row).collect())
}

fn states(setup: &Setup) -> String {
    let bodies = setup.bodies();
    let row = |index: usize| {
        let motion: [Vector; 2] = [bodies.positions()[index], bodies.velocities()[index]];
        let numbers = [bodies.masses()[index], bodies.radii()[index]].into_iter().chain(motion.into_iter().flatten());
        [bodies.label(index)].into_iter().chain(numbers.map(brief)).collect()
    };
    let heading = ["name", "mass", "radius", "x", "y", "z", "vx", "vy", "vz"];
    let mut text = table(&heading, (0..bodies.len().min(LISTED)).map(row).collect());
    if bodies.len() > LISTED {
        text += &format!("  and {}\n", counted((bodies.len() - LISTED) as u64, "more", "more"));
    }
    text
}

/// The elements of each listed body about its host.
fn orbits(setup: &Setup) -> String {
    let bodies = setup.bodies();
    // A star of a galaxy, or a body in a background, orbits no one body.
    let is_drawn = |index| setup.groups().iter().any(|group| group.model.is_some() && group.members.contains(&index));
    let row = |index: usize| {
        let orbit = (!is_drawn(index) && setup.backgrounds().next().is_none()).then(|| setup.orbit(index))??;
        let elements = orbit.elements;
        let shape = [elements.semi_major_axis(), elements.periapsis_distance, elements.eccentricity].map(brief);
        let angles = [elements.inclination, elements.node, elements.periapsis, elements.true_anomaly]
            .map(|angle| format!("{angle:.4}"));
        let (names, period) =
            ([index, orbit.host].map(|index| bodies.label(index)), orbit.period.map_or("open".to_owned(), brief));
        Some(names.into_iter().chain(shape).chain(angles).chain([period]).collect())
    };
    let heading = ["name", "around", "a", "q", "e", "i", "node", "periapsis", "true_anomaly", "period"];
    table(&heading, (0..bodies.len().min(LISTED)).filter_map(row).collect())
}

/// Rows under a heading, in columns; nothing if there are no rows.
fn table(heading: &[&str], mut rows: Vec<Vec<String>>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    rows.insert(0, heading.iter().map(|&name| name.to_owned()).collect());
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count().min(40)).max().unwrap_or(0);
    let cell = |(column, cell): (usize, &String)| match column {
        0 => format!("\n  {cell:<0$.0$}", width(column)),
        _ => format!("  {cell:>0$.0$}", width(column)),
    };
    rows.iter().flat_map(|row| row.iter().enumerate().map(cell)).collect::<String>() + "\n"
}

fn intentions(plan: &Plan, stored: bool) -> String {
    let (mut text, unit) = (format!("\n{}", report::methods(plan)), report::time_unit(plan.setup()));
    match plan.until() {
        Some(until) => {
            let [from, to] = [plan.start(), until].map(|time| report::time(time, until - plan.start()));
            text += &line("time", format_args!("from {from} to {to}{unit}"));
            let states = match plan.cadence() {
                Cadence::Frames(count) => counted(count + 1, "state", "states"),
                Cadence::Every(interval) => format!("a state every {}{unit}", brief(interval)),
            };
            text += &line("output", format_args!("{states}, as {}", plan.storage().name()));
        }
        None if stored => {}
        None => text += &line("time", "no end time yet: give one with --until"),
    }
    text
}
