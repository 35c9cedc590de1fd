//! What the command says before and after a run.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use indicatif::HumanCount;
use pavane::text::{brief, rounded};
use pavane::{Dimension, Error, GravityMethod, Plan, Precision, Recording, Setup, Stepping, Summary};

/// `text` with nothing in it that a terminal would obey, since it may hold names from a file.
fn plain(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\n' { ' ' } else { c }).collect()
}

/// Writes a line to standard error. If no one is listening, the work goes on.
pub fn tell(message: impl Display) {
    let _ = io::stderr().write_all(plain(&format!("{message}\n")).as_bytes());
}

/// Writes a result to standard output. A reader that has seen enough, such as `head`, is no error.
pub fn print(text: &str) -> Result<(), Error> {
    match io::stdout().write_all(plain(text).as_bytes()) {
        Err(source) if source.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Output { path: "the output".into(), source })
        }
        _ => Ok(()),
    }
}

pub fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| tell(format_args!("warning: {warning}")));
}

/// A line of a report: a label, and its value in a column.
pub fn line(label: &str, value: impl Display) -> String {
    format!("  {label:<14}{value}\n")
}

/// "1 body", "2,000 bodies".
pub fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{} {}", HumanCount(count), if count == 1 { one } else { many })
}

/// The unit of `dimension` after a space, or nothing.
pub fn unit(setup: &Setup, dimension: Dimension) -> String {
    setup.units().map(|units| format!(" {}", units.symbol(dimension))).unwrap_or_default()
}

pub fn time_unit(setup: &Setup) -> String {
    unit(setup, Dimension::TIME)
}

/// A time with enough digits to tell it from others in a run that lasts `span`.
pub fn time(time: f64, span: f64) -> String {
    rounded(time, 6 + (time / span).abs().log10().clamp(0.0, 10.0) as usize)
}

/// `path` as one word of a shell's command line.
fn quoted(path: &Path) -> String {
    let text = path.display().to_string();
    let text = if text.starts_with('-') { format!("./{text}") } else { text };
    if text.chars().all(|c| c.is_alphanumeric() || "_-./:".contains(c) || c == std::path::MAIN_SEPARATOR) {
        text
    } else if cfg!(windows) {
        format!("\"{text}\"")
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

pub fn examples() -> String {
    let row = |example: &pavane::examples::Example| format!("{:<22}{}\n", example.name, example.summary());
    let rows: String = pavane::examples::ALL.iter().map(row).collect();
    rows + "\nRun one with `pavane run NAME`, or copy it to edit with `pavane examples NAME > mine.toml`.\n"
}

/// The lines on the integrator and on gravity.
pub fn methods(plan: &Plan) -> String {
    let (method, dynamics, unit) = (plan.method(), plan.dynamics(), time_unit(plan.setup()));
    let steps = match method.stepping {
        Stepping::Fixed(step) => format!("fixed steps of {}{unit}", brief(step)),
        Stepping::Adaptive { tolerance, longest } => {
            let exact = tolerance == Stepping::MACHINE_PRECISION;
            let aim =
                if exact { "machine precision".to_owned() } else { format!("a tolerance of {}", brief(tolerance)) };
            let limit = longest.map(|step| format!(", up to {}{unit}", brief(step))).unwrap_or_default();
            let kind = match (method.has_block_steps(), method.has_doubling()) {
                (true, _) => "block steps".to_owned(),
                (_, true) => format!("{} step doubling", method.doubling.splitting.name()),
                _ => "adaptive steps".to_owned(),
            };
            format!("{kind} at {aim}{limit}")
        }
    };
    let precision = if method.precision == Precision::Single { ", in f32" } else { "" };
    let softening = dynamics.softening.map_or("point masses".to_owned(), |softening| {
        let unit = self::unit(plan.setup(), Dimension::LENGTH);
        let others = if dynamics.own_softenings.is_empty() { "" } else { ", or each group's own" };
        format!("{} softening of {}{unit}{others}", softening.kernel.name(), brief(softening.length))
    });
    let aim = match (dynamics.gravity, dynamics.tree.opening.angle) {
        (GravityMethod::Direct, _) => String::new(),
        (_, Some(angle)) => format!(" at an opening angle of {}", brief(angle)),
        _ => format!(" to an accuracy of {}", brief(dynamics.tree.accuracy)),
    };
    line("integrator", format_args!("{}, order {}, {steps}{precision}", method.integrator.name(), method.order))
        + &line("gravity", format_args!("{}{aim}, {softening}", dynamics.gravity.name()))
        + &rules(plan)
}

/// The line on the events that are looked for, if any are.
fn rules(plan: &Plan) -> String {
    let (rules, unit) = (plan.dynamics().rules, unit(plan.setup(), Dimension::LENGTH));
    let restitution =
        rules.restitution.map(|share| format!(" with a restitution of {}", brief(share))).unwrap_or_default();
    let parts = [
        rules.contact.map(|action| format!("{} on contact{restitution}", action.name())),
        rules
            .approach
            .map(|(within, action)| format!("{} on an approach within {}{unit}", action.name(), brief(within))),
        rules.escape.map(|(beyond, action)| format!("{} on an escape beyond {}{unit}", action.name(), brief(beyond))),
        rules.crossing.map(|(_, action)| format!("{} on crossing a plane", action.name())),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    if parts.is_empty() { String::new() } else { line("events", parts.join(", ")) }
}

/// The lines on what a run cost and how good it is.
pub fn outcome(summary: &Summary) -> String {
    let error = summary.energy_error.map_or("not known".to_owned(), |error| rounded(error, 2));
    let taken = match summary.wall_seconds {
        seconds @ ..1.0 => format!("{} ms", rounded(1e3 * seconds, 2)),
        seconds @ ..600.0 => format!("{} s", rounded(seconds, 3)),
        seconds => format!("{} h", rounded(seconds / 3600.0, 2)),
    };
    let (steps, threads) =
        (counted(summary.steps, "step", "steps"), counted(summary.threads as u64, "thread", "threads"));
    let momentum = summary
        .momentum_error
        .map(|error| format!("; the momentum drifted by {}", rounded(error, 2)))
        .unwrap_or_default();
    let of_tree = summary
        .force_error
        .map(|error| line("force error", format_args!("99% of a sample within {}{momentum}", rounded(error, 2))));
    let events = (summary.events > 0).then(|| {
        let left = counted(summary.bodies as u64, "body is", "bodies are");
        line("happened", format_args!("{}; {left} left", counted(summary.events, "event", "events")))
    });
    events.unwrap_or_default()
        + &line("energy error", error)
        + &summary.verification.as_ref().map(|verdict| line("verified", verdict)).unwrap_or_default()
        + &of_tree.unwrap_or_default()
        + &line("time taken", format_args!("{taken} for {steps}, on {threads} with {}", summary.simd))
}

/// Says what is about to be run.
pub fn opening(recording: &Recording) {
    let (plan, summary) = (recording.plan(), recording.summary());
    let bodies = counted(summary.bodies as u64, "body", "bodies");
    tell(format_args!("{}: {bodies}, from {}", summary.title, summary.stretch(summary.time, summary.until)));
    tell(methods(plan).trim_end());
    warn(plan.setup().notes());
}

/// Says how a run ended, and what can be done next.
pub fn closing(recording: &Recording, ending: &Result<(), Error>) {
    let (summary, folder) = (recording.summary(), recording.path());
    let mut lines = outcome(&summary) + &line("files", folder.display());
    if let Some(picture) = recording.picture().filter(|_| !matches!(ending, Err(Error::Output { .. }))) {
        lines += &line("picture", picture.display());
    }
    tell(lines.trim_end());
    if let Some(warning) = recording.run().warning() {
        tell(format_args!("warning: {warning}"));
    }
    let resume = format!("pavane resume {}", quoted(folder));
    let now = time(summary.time, summary.until - summary.start) + &time_unit(recording.plan().setup());
    match ending {
        Ok(()) => summary
            .stopped_by
            .iter()
            .for_each(|story| tell(format_args!("stopped at t = {now}: {story}\n  to go on: {resume}"))),
        Err(Error::Interrupted) => tell(format_args!("interrupted at t = {now}\n  to go on: {resume}")),
        Err(error @ Error::Output { .. }) => {
            tell(format_args!("error: {error}\n  when it can be written, go on with: {resume}"))
        }
        Err(error) => {
            tell(format_args!("error: {error}\n  the last good state is in {}", recording.last_state().display()))
        }
    }
}
