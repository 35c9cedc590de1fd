//! The command line. The flags of a scenario are made from the library's list of keys.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches, Parser, Subcommand};
use pavane::{InputError, KEYS, Key, Measure, Plot, PlotKind, Scenario};

/// A gravitational N-body simulator. Try `pavane run figure-eight`.
#[derive(Parser)]
#[command(name = "pavane", bin_name = "pavane", version, args_override_self = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Simulate, and store the results in a folder
    Run {
        /// The folder for the results. Default: a new one under runs/
        #[arg(short, long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Replace the run that is in the folder of --out
        #[arg(long, requires = "out")]
        overwrite: bool,
        #[command(flatten)]
        input: Input,
    },
    /// Continue a stopped, killed or finished run, to the same bits as if it had never stopped
    Resume {
        /// The folder of the run
        run: PathBuf,
        #[command(flatten)]
        flags: Flags<true>,
    },
    /// List the built-in scenarios, or print one to edit
    Examples {
        /// The one to print
        name: Option<String>,
    },
    /// Show what an input holds and what would be run, without running it
    Info {
        #[command(flatten)]
        input: Input,
    },
    /// Write an input's starting bodies, or a run's last ones, as a table or a GADGET snapshot
    Convert {
        #[command(flatten)]
        input: Input,
        /// The file to write, ending in .csv or .hdf5
        output: PathBuf,
    },
    /// Draw a picture of a run
    Plot {
        /// The folder of the run
        run: PathBuf,
        #[command(flatten)]
        subject: Subject,
        /// The file to write, ending in .png or .svg
        #[arg(short, long, value_name = "FILE", alias = "out")]
        output: PathBuf,
    },
}

/// What a plot is of.
#[derive(Args)]
pub struct Subject {
    /// What to show
    #[arg(value_parser = plot_kinds())]
    kind: PlotKind,
    /// The body that it is about, by name or by id; for host, any number
    #[arg(long, value_name = "NAME")]
    body: Option<String>,
    /// The body that it is measured from, or several for their centre of mass. Default: its host at the start
    #[arg(long, value_name = "NAMES")]
    around: Option<String>,
    /// For elements and spectrum: distance, energy, a, q, e, i, node, periapsis, true_anomaly, mean_anomaly or period
    #[arg(long, value_name = "NAME")]
    of: Option<String>,
    /// For orbits: a body to centre on, a pair to co-rotate with, or none. Default: the run's output.view
    #[arg(long, value_name = "NAMES")]
    view: Option<String>,
    /// How many approaches to list (default 10), or lines of a spectrum to name (default 5)
    #[arg(long, value_name = "N")]
    count: Option<usize>,
}

impl Subject {
    pub fn plot(self) -> Result<Plot, InputError> {
        let mut plot = Plot::from(self.kind);
        (plot.body, plot.around, plot.view) = (self.body, Vec::from_iter(self.around), Vec::from_iter(self.view));
        (plot.of, plot.count) = (self.of.as_deref().map(Measure::named).transpose()?, self.count);
        Ok(plot)
    }
}

fn plot_kinds() -> impl TypedValueParser<Value = PlotKind> {
    PossibleValuesParser::new(PlotKind::ALL.iter().map(|kind| kind.name()))
        .try_map(|name| PlotKind::ALL.iter().copied().find(|kind| kind.name() == name).ok_or("no such plot"))
}

#[derive(Args)]
pub struct Input {
    /// A scenario (.toml), a table, a snapshot, the folder of a run, a saved simulation or the name of an example
    #[arg(value_name = "INPUT")]
    pub path: PathBuf,
    #[command(flatten)]
    pub flags: Flags<false>,
}

impl Input {
    /// The input with the flags on top.
    pub fn scenario(&self) -> Result<Scenario, InputError> {
        self.flags.apply(Scenario::load(&self.path)?)
    }
}

/// The flags that were given, in order: each with its key, or `None` for `--set`.
pub struct Flags<const RESUMING: bool>(Vec<(Option<&'static Key>, String)>);

impl<const RESUMING: bool> Flags<RESUMING> {
    fn offered() -> impl Iterator<Item = (&'static str, Option<&'static Key>)> {
        KEYS.iter().filter_map(|&key| Some((key.flag?, Some(key)))).chain([("set", None)])
    }

    fn allows(key: Option<&Key>) -> bool {
        !RESUMING || key.is_some_and(Key::is_resumable)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn apply(&self, mut scenario: Scenario) -> Result<Scenario, InputError> {
        for (key, value) in &self.0 {
            let path = key.map_or(value.split('=').next().unwrap_or_default().trim(), |key| key.path);
            if !Self::allows(KEYS.iter().copied().find(|key| key.path == path)) {
                return Err(InputError::new(format_args!("a run that has begun cannot change its `{path}`"))
                    .remedy("give the flag to `pavane run`: with the run's scenario.toml to start again,")
                    .remedy("or with its folder to go on from its last state"));
            }
            match (key, value.split_once('=')) {
                (Some(key), _) => scenario.set_flag(key, value)?,
                (None, Some((path, value))) => scenario.set(path, value)?,
                (None, None) => {
                    let error = InputError::new(format_args!("`--set {value}` gives no value"));
                    return Err(error.remedy("write KEY=VALUE, as in --set run.until=100"));
                }
            }
        }
        Ok(scenario)
    }
}

impl<const RESUMING: bool> Args for Flags<RESUMING> {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(Self::offered().map(|(flag, key)| {
            let any_key = "Set any key of the scenario, such as body.Moon.mass=1e22; no value removes it";
            let (value, help) = key.map_or(("KEY=VALUE", any_key), |key| (key.value, key.help));
            let arg = Arg::new(flag)
                .long(flag)
                .value_name(value)
                .help(help)
                .help_heading("Scenario")
                .hide(!Self::allows(key));
            // A switch needs no value, and must not take the input for one.
            let arg = if value == "BOOL" {
                arg.num_args(0..=1).require_equals(true).default_missing_value("true")
            } else {
                arg
            };
            // Times may be negative, and carry units.
            arg.action(ArgAction::Append).allow_hyphen_values(matches!(value, "TIME" | "NUMBER" | "LENGTH" | "N"))
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl<const RESUMING: bool> FromArgMatches for Flags<RESUMING> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut given = Vec::new();
        for (flag, key) in Self::offered() {
            let (places, values) = (matches.indices_of(flag), matches.get_many::<String>(flag));
            given.extend(
                places
                    .into_iter()
                    .flatten()
                    .zip(values.into_iter().flatten())
                    .map(|(place, value)| (place, key, value)),
            );
        }
        // Order matters: `--columns` describes the table before it, and a later flag overrides an earlier one.
        given.sort_by_key(|&(place, ..)| place);
        Ok(Self(given.into_iter().map(|(_, key, value)| (key, value.clone())).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
