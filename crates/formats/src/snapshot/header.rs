//! What a snapshot says about itself, and whether we can honour it.

use std::collections::BTreeMap;
use std::ops::Range;

use pavane_core::text::brief;
use pavane_core::units::Units;

use super::access::{JOIN, Outcome, Source};
use super::{VERSION, type_name, type_number, units};
use crate::InputError;

/// A G within this share of what the units imply is another measurement of it.
const G_AGREEMENT: f64 = 0.01;

const SETTINGS: [&str; 2] = ["Parameters", "Header"];

/// All of a snapshot but its bodies.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Header {
    /// The time, in the file's units.
    pub time: f64,
    /// The units, if it states any.
    pub units: Option<Units>,
    /// G, if it states one.
    pub gravitational_constant: Option<f64>,
    /// The groups that Pavane wrote, in order of id, or else the particle types.
    pub parts: Vec<Part>,
    /// Whether Pavane wrote it with ids that do not simply count from 0.
    pub has_own_ids: bool,
    /// What the user should be told.
    pub notes: Vec<String>,
}

/// Bodies that belong together.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// That of its group, [`OTHERS`](super::OTHERS), or `PartType` and a number.
    pub name: String,
    /// Its rows among those of its particle type.
    pub rows: Range<usize>,
    pub(super) particle_type: usize,
}

impl Header {
    pub(super) fn read(source: &Source, file_name: &str) -> Outcome<Self> {
        if !source.has("Header") || !source.groups.iter().any(|name| type_number(name).is_some()) {
            return Err(InputError::new("this HDF5 file is not a GADGET snapshot")
                .remedy("it needs a group called Header, and bodies in one such as PartType1"));
        }
        if source.number(&["Pavane"], "Version")?.is_some_and(|version| version > VERSION.into()) {
            return Err(
                InputError::new("the snapshot was written by a later Pavane").remedy("upgrade Pavane to open it")
            );
        }
        if let Some(files) = source.number(&SETTINGS, "NumFilesPerSnapshot")?.filter(|&files| files > 1.0) {
            return Err(InputError::new(format_args!("this is one of the {files} files of a snapshot")).remedy(JOIN));
        }
        let time = source.number(&["Header"], "Time")?.unwrap_or(0.0);
        if is_cosmological(source, time)? {
            return Err(InputError::new("the snapshot is cosmological, and Pavane has no comoving coordinates")
                .remedy("cut out a region, and write it in physical coordinates with ComovingIntegrationOn = 0"));
        }

        let counts = counts(source)?;
        let mut notes = caveats(source, &counts)?;
        let mut units = units::stated(source)?;
        // GADGET writes 0 for a G that follows from the units.
        let constant = source.number(&SETTINGS, "GravityConstantInternal")?.filter(|&constant| constant > 0.0);
        if let Some(constant) = constant
            && let Some(units) =
                units.take_if(|units| (constant / units.gravitational_constant() - 1.0).abs() > G_AGREEMENT)
        {
            notes.push(format!("its G = {} overrides its units, {units}", brief(constant)));
        }
        if let Some(h) = source.number(&SETTINGS, "HubbleParam")?.filter(|&h| h > 0.0 && h != 1.0 && units.is_some()) {
            notes.push(format!("its units are taken as stated, and not divided by its HubbleParam of {}", brief(h)));
        }
        let (parts, total) = (own_parts(source, &counts)?, counts.values().sum::<usize>() as f64);
        if parts.is_none() && source.has("Pavane") {
            notes.push("its bodies no longer match its groups, so each particle type is one".to_owned());
        }
        let has_own_ids = parts.is_some() && source.number(&["Pavane"], "NextID")?.is_some_and(|next| next != total);
        let whole_type =
            |(particle_type, count)| Part { name: type_name(particle_type), rows: 0..count, particle_type };
        Ok(Self {
            time,
            units,
            gravitational_constant: constant,
            parts: parts.unwrap_or_else(|| counts.into_iter().map(whole_type).collect()),
            has_own_ids,
            notes: notes.into_iter().map(|note| format!("{file_name}: {note}")).collect(),
        })
    }
}

fn is_cosmological(source: &Source, time: f64) -> Outcome<bool> {
    let flag =
        source.number(&SETTINGS, "ComovingIntegrationOn")?.or(source.number(&["Cosmology"], "Cosmological run")?);
    let number = |name| source.number(&SETTINGS, name).map(Option::unwrap_or_default);
    // Older files have no flag. In a cosmological one the time is the scale factor, which is 1 at a redshift of 0.
    let is_today = (time - 1.0).abs() < 1e-4 && number("Omega0")? > 0.0;
    Ok(flag.map_or(is_today || number("Redshift")?.abs() > 1e-4, |flag| flag != 0.0))
}

/// The number of bodies of each type that has any.
fn counts(source: &Source) -> Outcome<BTreeMap<usize, usize>> {
    let mut counts = BTreeMap::new();
    for (particle_type, group) in source.groups.iter().filter_map(|name| Some((type_number(name)?, name))) {
        match source.column(group, &["Coordinates"], 3)? {
            Some(column) => counts.extend(Some((particle_type, column.rows)).filter(|_| column.rows > 0)),
            None if source.members(group)?.is_empty() => {}
            None => {
                let error = InputError::new(format_args!("{group} has no Coordinates"));
                return Err(error.remedy("add them, or take that group out of the file"));
            }
        }
    }
    if counts.is_empty() {
        Err(InputError::new("the snapshot holds no bodies").remedy("use another"))
    } else {
        Ok(counts)
    }
}

fn caveats(source: &Source, counts: &BTreeMap<usize, usize>) -> Outcome<Vec<String>> {
    let (mut notes, found) = (Vec::new(), counts.values().sum::<usize>());
    let stated = source.numbers("Header", "NumPart_ThisFile")?.into_iter().reduce(|sum, count| sum + count);
    if let Some(stated) = stated.filter(|&stated| stated != found as f64) {
        notes.push(format!("its header counts {stated} bodies, but it holds {found}, which are all read"));
    }
    let total = source.numbers("Header", "NumPart_Total")?.into_iter().sum::<f64>();
    if notes.is_empty() && total > found as f64 {
        notes.push(format!("it holds {found} bodies of a snapshot of {total}, so it may be one of several files"));
    }
    for (particle_type, &common) in source.numbers("Header", "MassTable")?.iter().enumerate() {
        let group = type_name(particle_type);
        if common > 0.0
            && counts.contains_key(&particle_type)
            && let Some(masses) = source.column(&group, &["Masses", "Mass"], 1)?.filter(|column| column.rows > 0)
            && (masses.read::<f64>(0..1)?[0] / common - 1.0).abs() > 1e-5
        {
            notes.push(format!("its MassTable disagrees with the Masses of {group}, which are used"));
        }
    }
    if counts.contains_key(&0) {
        notes.push("its gas, PartType0, feels only gravity here".to_owned());
    }
    if let Some(side) = source.number(&SETTINGS, "BoxSize")?.filter(|&side| side > 0.0) {
        notes.push(format!("its BoxSize of {} is not used: space is open, not periodic", brief(side)));
    }
    Ok(notes)
}

/// The groups that we wrote, unless another program has since added or removed bodies.
fn own_parts(source: &Source, counts: &BTreeMap<usize, usize>) -> Outcome<Option<Vec<Part>>> {
    if !source.has("Pavane") {
        return Ok(None);
    }
    let [names, types, sizes] =
        ["GroupNames", "GroupTypes", "GroupSizes"].map(|name| source.column("Pavane", &[name], 1));
    let (Some(names), Some(types), Some(sizes)) = (names?, types?, sizes?) else { return Ok(None) };
    let places = types.read::<u32>(0..types.rows)?.into_iter().zip(sizes.read::<u64>(0..sizes.rows)?);
    let (mut parts, mut taken) = (Vec::new(), BTreeMap::new());
    for (name, (particle_type, size)) in names.texts()?.into_iter().zip(places).filter(|(_, (_, size))| *size > 0) {
        let end: &mut usize = taken.entry(particle_type as usize).or_default();
        let start = std::mem::replace(end, end.saturating_add(size as usize));
        parts.push(Part { name, rows: start..*end, particle_type: particle_type as usize });
    }
    Ok((taken == *counts).then_some(parts))
}
