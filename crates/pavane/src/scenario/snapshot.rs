//! The scenario that a snapshot stands for.

use std::path::{Path, PathBuf};

use pavane_formats::InputError;
use pavane_formats::snapshot::{Header, Snapshot};
use toml_writer::ToTomlValue;

use super::entry::Source;
use super::{Scenario, parse, stem, unicode};

/// The units, the G and the time of the snapshot at `path`, and a group for each of its parts. Flags then act on them
/// as on those of any scenario.
pub(super) fn scenario(path: &Path) -> Result<Scenario, InputError> {
    let snapshot = Snapshot::open(path)?;
    let Header { time, units, gravitational_constant, parts, has_own_ids, .. } = snapshot.header();
    let mut lines = Vec::new();
    lines.extend(units.iter().map(|units| format!("units = {}", units.names().to_vec().to_toml_value())));
    let is_implied = |&constant: &f64| units.as_ref().is_some_and(|units| units.gravitational_constant() == constant);
    lines.extend(gravitational_constant.filter(|constant| !is_implied(constant)).map(|value| format!("G = {value:?}")));
    lines.push(format!("run.start = {time:?}"));
    for (number, part) in parts.iter().enumerate() {
        let [name, file] = [part.name.as_str(), unicode(path)?].map(|text| text.to_toml_value());
        lines.push(format!("[[group]]\nname = {name}\nfile = {file}\npart = {number}\nkeep_ids = {has_own_ids}"));
    }
    let name = format!("the settings from {}", path.display());
    parse::scenario(&stem(path), Source { name, text: lines.join("\n"), folder: PathBuf::new() })
}
