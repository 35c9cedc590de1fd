//! The folder of a run: writing it, reading it and drawing from it.

mod charts;
mod checkpoint;
mod claim;
mod frames;
mod history;
mod lanes;
mod paths;
mod plots;
mod reading;
mod recording;
mod request;
mod series_charts;
mod sketch;
mod snapshots;
mod summary;
mod tables;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use pavane_core::{Bodies, integrate};
use pavane_formats::snapshot::Rows;
use pavane_formats::{InputError, Place};
use pavane_picture::Format;

use self::checkpoint::Checkpoint;
use self::claim::Claim;
pub(crate) use self::frames::{Item, find};
pub use self::plots::PlotKind;
pub use self::recording::Recording;
pub use self::request::Plot;
use self::snapshots::Layout;
pub use self::summary::{Status, Summary};
use crate::files::{self, Durability};
use crate::run::State;
use crate::scenario::Past;
use crate::{Error, Group, Scenario, Setup, Storage};

const SCENARIO: &str = "scenario.toml";
const SUMMARY: &str = "summary.json";
const SNAPSHOTS: &str = "snapshots";
const TRAJECTORY: &str = "trajectory.csv";
const DIAGNOSTICS: &str = "diagnostics.csv";
const EVENTS: &str = "events.csv";
const SUBSTEPS: &str = "substeps.csv";
const VERIFICATION: &str = "verify.csv";
const CHECKPOINT: &str = "checkpoint.bin";
const LOCK: &str = ".pavane-lock";

/// What any run writes, beside its scenario and its bodies.
const RESULTS: [&str; 6] = [CHECKPOINT, SUMMARY, DIAGNOSTICS, EVENTS, "orbits.svg", "orbits.png"];

/// What a run of many bodies draws in place of its orbits.
const DENSITIES: [&str; 2] = ["density.svg", "density.png"];

const SNAPSHOT_ENDINGS: [&str; 2] = ["hdf5", "h5"];

/// The name of the last good state.
fn final_file(storage: Storage) -> String {
    format!("final.{}", storage.name())
}

/// The name of the copy of a group's bodies.
fn group_file(number: usize, storage: Storage) -> String {
    let ending = storage.name();
    if number == 0 { format!("bodies.{ending}") } else { format!("bodies-{}.{ending}", number + 1) }
}

/// A stored run.
#[derive(Clone, Debug)]
pub struct RunFolder {
    path: PathBuf,
}

impl RunFolder {
    /// Whether a run has been started in `path`.
    pub fn is_run(path: &Path) -> bool {
        path.join(SCENARIO).is_file() && [LOCK, CHECKPOINT, SUMMARY].iter().any(|name| path.join(name).is_file())
    }

    /// The run in `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, InputError> {
        let path = path.as_ref();
        if Self::is_run(path) {
            return Ok(Self { path: path.to_owned() });
        }
        let cause = if path.exists() { "is not the folder of a run" } else { "does not exist" };
        Err(InputError::new(format_args!("`{}` {cause}", path.display()))
            .remedy("name a folder that `pavane run` wrote, such as runs/figure-eight"))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether a run is writing in it now.
    pub fn is_running(&self) -> bool {
        Claim::is_held(&self.path)
    }

    /// The scenario that it ran.
    pub fn scenario(&self) -> Result<Scenario, InputError> {
        Scenario::read(&self.path.join(SCENARIO))
    }

    /// The kind of file that holds its bodies.
    pub fn storage(&self) -> Result<Storage, InputError> {
        Ok(Storage::asked(&self.scenario()?.settings)?.unwrap_or(Storage::Csv))
    }

    /// How it stood at its last checkpoint.
    pub fn summary(&self) -> Result<Summary, InputError> {
        let path = self.path.join(SUMMARY);
        if !path.exists() {
            return Err(self.not_saved());
        }
        let refuse = |cause: String| InputError::new(cause).at(Place::file(&path));
        let damaged =
            |error| refuse(format!("the summary is damaged: {error}")).remedy("`pavane resume` writes it again");
        let fields: serde_json::Value =
            serde_json::from_str(&pavane_formats::read_text(&path, 1 << 20)?).map_err(damaged)?;
        if fields["version"].as_u64().is_some_and(|version| version > summary::FOLDER_VERSION.into()) {
            return Err(refuse("this run was written by a later Pavane".to_owned()).remedy("upgrade Pavane to open it"));
        }
        serde_json::from_value(fields).map_err(damaged)
    }

    /// A scenario with the same settings that starts from its last state.
    pub(crate) fn continuation(&self) -> Result<Scenario, InputError> {
        let folder = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let summary = self.summary()?;
        let last_state = self.path.join(final_file(self.storage()?));
        let mut scenario = self.scenario()?.restarted(name, &last_state, summary.time)?;
        if summary.status == Status::Failed {
            scenario.notes.push(format!("this is the state in which the run failed; its start is in {SCENARIO}"));
        }
        scenario.past = Some(Past::Folder(self.clone()));
        Ok(scenario)
    }

    /// The state of its run and of its integrator at its checkpoint, if it has one.
    pub(crate) fn last_state(&self) -> Result<Option<(State, Option<integrate::Checkpoint>)>, InputError> {
        Ok(Checkpoint::read(&self.path.join(CHECKPOINT))?.map(|saved| (saved.run.into_owned(), saved.integrator)))
    }

    /// Draws a plot into `file`, whose name ends in `.png` or `.svg`.
    ///
    /// It may be a [`PlotKind`], or a [`Plot`] that also says which bodies to show.
    pub fn plot(&self, plot: impl Into<Plot>, file: &Path) -> Result<(), Error> {
        let plot = plot.into();
        plot.check()?;
        let format = if ending(file, &["png", "svg"])? == "png" { Format::Png } else { Format::Svg };
        let summary = self.summary()?;
        let saved = || Checkpoint::read(&self.path.join(CHECKPOINT))?.ok_or_else(|| self.not_saved());
        let picture = match plot.kind {
            PlotKind::Energy if plot.body.is_some() => series_charts::energy(self, &summary, &plot)?,
            PlotKind::Energy => plots::energy(&summary, &self.path.join(DIAGNOSTICS))?,
            PlotKind::Orbits => {
                let (saved, view) = (saved()?, self.view(&plot.view)?);
                self.orbits(&summary, &saved.sketch, saved.run.time, &saved.run.bodies, &view)?.draw()
            }
            PlotKind::Density => {
                let (state, plan) = (saved()?.run, self.plan()?.1);
                plots::density_of_kept(&summary, state.time, &state.bodies, &plan)
            }
            PlotKind::Tree => plots::tree(&summary, &saved()?.run),
            PlotKind::Profile => charts::profile(&summary, self.plan()?.1.setup(), &saved()?.run.bodies)?.draw(),
            PlotKind::Rotation => charts::rotation(&summary, self.plan()?.1.setup(), &saved()?.run.bodies)?.draw(),
            PlotKind::Lagrangian => charts::lagrangian(&summary, &self.plan()?.1, self)?.draw(),
            PlotKind::Distance => series_charts::distance(self, &summary, &plot)?,
            PlotKind::Elements => series_charts::elements(self, &summary, &plot)?,
            PlotKind::Spectrum => series_charts::spectrum(self, &summary, &plot)?.draw(),
            PlotKind::Host => lanes::hosts(&self.analysis()?, &summary, &plot)?.draw(),
            PlotKind::Approaches => lanes::approaches(&self.analysis()?, &summary, &plot)?.draw(),
            PlotKind::Steps => series_charts::steps(&summary, &self.steps()?)?.draw(),
            PlotKind::StepHistogram => series_charts::step_histogram(&summary, &self.steps()?)?.draw(),
        };
        files::replace(file, Durability::Cached, |file| file.write_all(&picture.encode(format)))
    }

    fn not_saved(&self) -> InputError {
        let remedy =
            if self.is_running() { "it is still going: try again in a moment" } else { "`pavane resume` completes it" };
        InputError::new("this run has saved no state yet").at(Place::file(&self.path)).remedy(remedy)
    }
}

/// Writes the starting bodies of `setup` to `file`: a table if its name ends in `.csv`, and a GADGET snapshot at time 0
/// if in `.hdf5` or `.h5`.
pub fn save_bodies(setup: &Setup, file: &Path) -> Result<(), Error> {
    save_bodies_at(setup, 0.0, file)
}

/// The same, with the `time` for a snapshot.
pub fn save_bodies_at(setup: &Setup, time: f64, file: &Path) -> Result<(), Error> {
    if ending(file, &["csv", "hdf5", "h5"])? != "csv" {
        return save_snapshot(setup, setup.groups(), time, setup.bodies(), file);
    }
    check_free(file, &setup.inputs)?;
    tables::write_bodies(file, Durability::Cached, setup.bodies(), 0..setup.bodies().len(), setup.units())
}

/// Writes `bodies`, which are in the units of `setup`, to a `file` that the user named.
pub(crate) fn save_snapshot(
    setup: &Setup,
    groups: &[Group],
    time: f64,
    bodies: &Bodies,
    file: &Path,
) -> Result<(), Error> {
    ending(file, &SNAPSHOT_ENDINGS)?;
    check_free(file, &setup.inputs)?;
    Layout::new(setup, groups, bodies).write(file, Durability::Cached, time, bodies, Rows::Range(0..bodies.len()))
}

/// Whether `file` has the name and the place of one that a run wrote.
fn belongs_to_a_run(file: &Path) -> bool {
    let Ok(file) = fs::canonicalize(file) else { return false };
    let (folder, name) = (file.parent().unwrap_or(&file), file.file_name().unwrap_or_default().to_string_lossy());
    if folder.ends_with(SNAPSHOTS) && snapshots::frame_of(&name).is_some() {
        return folder.parent().is_some_and(RunFolder::is_run);
    }
    let Ok(storage) = RunFolder::open(folder).map(|run| run.storage().unwrap_or(Storage::Csv)) else { return false };
    let mut copies = (0..).map(|number| group_file(number, storage)).take_while(|copy| folder.join(copy).exists());
    RESULTS.contains(&&*name)
        || [SCENARIO, TRAJECTORY, SUBSTEPS, VERIFICATION, &final_file(storage)].contains(&&*name)
        || copies.any(|copy| copy == name)
}

/// Refuses to write a `file` that is one of the `inputs`, or that belongs to a run.
pub(crate) fn check_free(file: &Path, inputs: &[PathBuf]) -> Result<(), InputError> {
    if is_among(file, inputs) || belongs_to_a_run(file) {
        return Err(InputError::new("this would overwrite the input, or a file of a run")
            .at(Place::file(file))
            .remedy("choose another name"));
    }
    Ok(())
}

/// Which of `endings` a `file` that is to be written has.
fn ending(file: &Path, endings: &[&'static str]) -> Result<&'static str, InputError> {
    let refuse = |cause: &str| InputError::new(cause).at(Place::file(file));
    if file.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        return Err(refuse("the folder for this file does not exist").remedy("make it first"));
    }
    let found = endings.iter().find(|&ending| file.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending)));
    found.copied().ok_or_else(|| {
        let endings = crate::text::list(endings.iter().map(|ending| format!(".{ending}")), "or");
        refuse("cannot write a file of this kind").remedy(format_args!("use a name that ends in {endings}"))
    })
}

/// Whether `file` is one of `others`, by whatever path.
fn is_among(file: &Path, others: &[PathBuf]) -> bool {
    fs::canonicalize(file)
        .is_ok_and(|file| others.iter().any(|other| fs::canonicalize(other).is_ok_and(|other| other == file)))
}
