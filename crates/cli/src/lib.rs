//! The `pavane` command: arguments in, results out. It is a library so that the Python package can carry it.

mod arguments;
mod info;
mod progress;
mod report;

use std::ffi::OsString;
use std::io::Write;

use clap::Parser;
use pavane::{Error, Interrupt, Plan, Recording, RunFolder, Setup, examples};
use signal_hook::consts::{SIGINT, SIGTERM};

use self::arguments::{Arguments, Command};
use self::progress::Progress;
use self::report::{print, tell};

const FINISHED: u8 = 0;
const COULD_NOT_GO_ON: u8 = 1;
const REFUSED: u8 = 2;
const INTERRUPTED: u8 = 130;

/// Does what the `arguments` say, the first of which names the program, and returns the exit status. It takes over the
/// process's signals, and sets up its allocator.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    pavane::return_when_freed();
    // A file that outgrows its quota should be an error that we report, not a signal that kills us.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Interrupt::default().flag());

    let status = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => execute(arguments.command).unwrap_or_else(|error| {
            tell(format_args!("error: {error}"));
            exit_code(&error)
        }),
        Err(help_or_refusal) => {
            let _ = help_or_refusal.print();
            if help_or_refusal.use_stderr() { REFUSED } else { FINISHED }
        }
    };
    let _ = std::io::stdout().flush();
    status
}

fn exit_code(error: &Error) -> u8 {
    match error {
        Error::Input(_) => REFUSED,
        Error::Interrupted => INTERRUPTED,
        _ => COULD_NOT_GO_ON,
    }
}

fn execute(command: Command) -> Result<u8, Error> {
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
            let scenario = input.scenario()?;
            let setup = Setup::new(&scenario)?;
            report::warn(setup.notes());
            if output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("csv")) {
                report::warn(setup.table_note().as_slice());
            }
            pavane::save_bodies_at(&setup, setup.start(&scenario)?, &output)?;
            tell(format_args!(
                "wrote {} to {}",
                report::counted(setup.bodies().len() as u64, "body", "bodies"),
                output.display()
            ));
        }
        Command::Plot { run, subject, output } => {
            RunFolder::open(run)?.plot(subject.plot()?, &output)?;
            tell(format_args!("wrote {}", output.display()));
        }
    }
    Ok(FINISHED)
}

/// Carries a run to its end, and says how it went.
fn record(mut recording: Recording) -> u8 {
    catch_signals(recording.run().interrupt());
    report::opening(&recording);
    let mut progress = Progress::new(recording.plan(), recording.run());
    let outcome = recording.complete(|run| progress.show(run));
    progress.finish(recording.run());
    report::closing(&recording, &outcome);
    outcome.map_or_else(|error| exit_code(&error), |()| FINISHED)
}

/// Makes Ctrl-C, or a batch system's request to end, stop the run in good order.
fn catch_signals(interrupt: &Interrupt) {
    for signal in [SIGINT, SIGTERM] {
        // If this fails the signal kills the run, which can be resumed all the same.
        let _ = signal_hook::flag::register(signal, interrupt.flag());
    }
}
