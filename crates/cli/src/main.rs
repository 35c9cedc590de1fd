//! The `pavane` command: arguments in, results out.

mod arguments;
mod info;
mod progress;
mod report;

use std::process::ExitCode;

use clap::Parser;
use pavane::{Error, Interrupt, Plan, Recording, RunFolder, Setup, examples};
use signal_hook::consts::{SIGINT, SIGTERM};

use self::arguments::{Arguments, Command};
use self::progress::Progress;
use self::report::{print, tell};

const COULD_NOT_GO_ON: u8 = 1;
const REFUSED: u8 = 2;
const INTERRUPTED: u8 = 130;

fn main() -> ExitCode {
    // A file that outgrows its quota should be an error that we report, not a signal that kills us.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Interrupt::default().flag());

    execute(Arguments::parse().command).unwrap_or_else(|error| {
        tell(format_args!("error: {error}"));
        exit_code(&error)
    })
}

fn exit_code(error: &Error) -> ExitCode {
    ExitCode::from(match error {
        Error::Input(_) => REFUSED,
        Error::Interrupted => INTERRUPTED,
        _ => COULD_NOT_GO_ON,
    })
}

fn execute(command: Command) -> Result<ExitCode, Error> {
    match command {
        Command::Run { input, out, overwrite } => {
            let plan = Plan::new(&input.scenario()?)?;
            return Ok(record(Recording::start(plan, out.as_deref(), overwrite)?));
        }
        Command::Resume { run, flags } => {
            let folder = RunFolder::open(run)?;
            return Ok(record(Recording::resume(&folder, &flags.apply(folder.scenario()?)?)?));
        }
        Command::Examples { name: Some(name) } => print(examples::find(&name)?.text)?,
        Command::Examples { name: None } => print(&report::examples())?,
        Command::Info { input } => info::show(&input)?,
        Command::Convert { input, output } => {
            let setup = Setup::new(&input.scenario()?)?;
            report::warn(setup.notes());
            report::warn(setup.table_note().as_slice());
            pavane::save_bodies(&setup, &output)?;
            tell(format_args!(
                "wrote {} to {}",
                report::counted(setup.bodies().len() as u64, "body", "bodies"),
                output.display()
            ));
        }
        Command::Plot { run, kind, output } => {
            RunFolder::open(run)?.plot(kind, &output)?;
            tell(format_args!("wrote {}", output.display()));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Carries a run to its end, and says how it went.
fn record(mut recording: Recording) -> ExitCode {
    catch_signals(recording.run().interrupt());
    report::opening(&recording);
    let mut progress = Progress::new(recording.plan(), recording.run());
    let outcome = recording.complete(|run| progress.show(run));
    progress.finish(recording.run());
    report::closing(&recording, &outcome);
    outcome.map_or_else(|error| exit_code(&error), |()| ExitCode::SUCCESS)
}

/// Makes Ctrl-C, or a batch system's request to end, stop the run in good order.
fn catch_signals(interrupt: &Interrupt) {
    for signal in [SIGINT, SIGTERM] {
        // If this fails the signal kills the run, which can be resumed all the same.
        let _ = signal_hook::flag::register(signal, interrupt.flag());
    }
}
