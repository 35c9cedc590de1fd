//! Writing a snapshot, a slab at a time. The same bodies give the same bytes.

use std::io;
use std::ops::Range;
use std::path::Path;

use pavane_core::Bodies;
use pavane_core::units::{Dimension, Units};
use rust_hdf5::{H5Dataset, H5File, H5Group, H5Type, Hdf5Error, Result, VarLenUnicode};

use super::{OTHERS, SLAB, VERSION, type_name, type_number, units};

/// Other programs know no more particle types than this, and take type 0 for gas.
const TYPES: usize = 6;

const GIGAYEAR_IN_SECONDS: f64 = 1e9 * 365.25 * 86_400.0;

/// What a snapshot is made from.
#[derive(Clone, Copy, Debug)]
pub struct Contents<'a> {
    /// The bodies.
    pub bodies: &'a Bodies,
    /// The name and the indices of each group, in order. Bodies may lie between them.
    pub groups: &'a [(String, Range<usize>)],
    /// When.
    pub time: f64,
    /// The units, if there are any.
    pub units: Option<&'a Units>,
    /// G.
    pub gravitational_constant: f64,
}

/// The indices of the bodies to write.
#[derive(Clone, Debug)]
pub enum Rows<'a> {
    /// All of these.
    Range(Range<usize>),
    /// These, which ascend.
    Listed(&'a [usize]),
}

impl<'a> Rows<'a> {
    fn within(&self, bounds: &Range<usize>) -> Self {
        match self {
            Self::Range(range) => Self::Range(range.start.max(bounds.start)..range.end.min(bounds.end)),
            Self::Listed(indices) => {
                let [start, end] = [bounds.start, bounds.end].map(|bound| indices.partition_point(|&at| at < bound));
                Self::Listed(&indices[start..end])
            }
        }
    }

    fn iter(&self) -> impl DoubleEndedIterator<Item = usize> + use<'a> {
        let (range, listed) = match self {
            Self::Range(range) => (range.clone(), &[][..]),
            Self::Listed(indices) => (0..0, *indices),
        };
        range.chain(listed.iter().copied())
    }

    fn len(&self) -> usize {
        match self {
            Self::Range(range) => range.len(),
            Self::Listed(indices) => indices.len(),
        }
    }
}

struct Part<'a> {
    name: &'a str,
    particle_type: usize,
    rows: Rows<'a>,
}

/// Writes the `rows` of `contents` to a new file at `path`, without waiting for the disk.
pub fn write(path: &Path, contents: &Contents, rows: Rows) -> io::Result<()> {
    let fill = |file: &H5File| {
        let parts = parts(contents, &rows);
        write_header(file, contents, &parts)?;
        let has_radii = rows.iter().any(|index| contents.bodies.radii()[index].to_bits() != 0);
        for particle_type in 0..TYPES {
            let of_type = parts.iter().filter(|part| part.particle_type == particle_type);
            let rows: Vec<&Rows> = of_type.map(|part| &part.rows).collect();
            if !rows.is_empty() {
                write_type(&file.create_group(&type_name(particle_type))?, contents, &rows, has_radii)?;
            }
        }
        write_own(&file.create_group("Pavane")?, contents, &parts, &rows)
    };
    // It is closed even after a failure, or the library would print a complaint of its own.
    let outcome = H5File::options().no_locking().create(path).and_then(|file| fill(&file).and(file.close_no_sync()));
    outcome.map_err(|error| match error {
        Hdf5Error::Io(error) => error,
        other => io::Error::other(other.to_string()),
    })
}

/// The groups and the stretches between them, each with its particle type, leaving out those with no `rows`.
fn parts<'a>(contents: &Contents<'a>, rows: &Rows<'a>) -> Vec<Part<'a>> {
    let (mut stretches, mut next) = (Vec::new(), 0);
    for (name, members) in contents.groups {
        stretches
            .extend([(OTHERS, next..members.start), (if name.is_empty() { OTHERS } else { name }, members.clone())]);
        next = members.end;
    }
    stretches.push((OTHERS, next..contents.bodies.len()));
    stretches.retain(|(_, members)| !members.is_empty());

    let claimed = |name| type_number(name).filter(|&number| number < TYPES);
    let mut free = (1..TYPES - 1).filter(|&number| stretches.iter().all(|&(name, _)| claimed(name) != Some(number)));
    let is_alone = stretches.len() == 1 || stretches.iter().all(|&(name, _)| name == OTHERS);
    let parts = stretches.iter().map(|&(name, ref members)| {
        let particle_type = match name {
            _ if is_alone => 1,
            OTHERS => TYPES - 1,
            name => claimed(name).or_else(|| free.next()).unwrap_or(TYPES - 2),
        };
        Part { name, particle_type, rows: rows.within(members) }
    });
    parts.filter(|part| part.rows.len() > 0).collect()
}

fn write_header(file: &H5File, contents: &Contents, parts: &[Part]) -> Result<()> {
    let mut counts = [0u64; TYPES];
    parts.iter().for_each(|part| counts[part.particle_type] += part.rows.len() as u64);
    let header = file.create_group("Header")?;
    header.set_attr_array_numeric("NumPart_ThisFile", &counts)?;
    header.set_attr_array_numeric("NumPart_Total", &counts)?;
    header.set_attr_array_numeric("NumPart_Total_HighWord", &[0u32; TYPES])?;
    header.set_attr_array_numeric("MassTable", &[0.0f64; TYPES])?;
    header.set_attr_numeric("Time", &contents.time)?;
    for (name, value) in
        [("Redshift", 0.0f64), ("BoxSize", 0.0), ("Omega0", 0.0), ("OmegaLambda", 0.0), ("HubbleParam", 1.0)]
    {
        header.set_attr_numeric(name, &value)?;
    }
    header.set_attr_numeric("NumFilesPerSnapshot", &1i32)?;
    header.set_attr_numeric("Flag_DoublePrecision", &1i32)?;

    // With no HubbleParam here, pynbody takes the units as physical.
    let parameters = file.create_group("Parameters")?;
    parameters.set_attr_numeric("ComovingIntegrationOn", &0i32)?;
    parameters.set_attr_numeric("GravityConstantInternal", &contents.gravitational_constant)?;
    let Some(units) = contents.units else { return Ok(()) };
    let gigayears = contents.time * (units::in_cgs(units, Dimension::TIME) / GIGAYEAR_IN_SECONDS);
    parameters.set_attr_numeric("Time_GYR", &gigayears)?;
    // GADGET-4's readers look in one place, and EAGLE's in the other.
    for group in [parameters, file.create_group("Units")?] {
        for (name, dimension) in [
            (units::LENGTH[0], Dimension::LENGTH),
            (units::MASS[0], Dimension::MASS),
            (units::SPEED[0], Dimension::SPEED),
            (units::TIME[0], Dimension::TIME),
        ] {
            group.set_attr_numeric(name, &units::in_cgs(units, dimension))?;
        }
    }
    Ok(())
}

fn write_type(group: &H5Group, contents: &Contents, rows: &[&Rows], has_radii: bool) -> Result<()> {
    let bodies = contents.bodies;
    // The words are those by which pynbody knows the units.
    let describe = |data: H5Dataset, words: &str, dimension| {
        let Some(units) = contents.units else { return Ok(()) };
        data.new_attr::<VarLenUnicode>().shape(()).create("VarDescription")?.write_string(words)?;
        let size = units::in_cgs(units, dimension);
        let numbers = [("CGSConversionFactor", size), ("aexp-scale-exponent", 0.0), ("h-scale-exponent", 0.0)];
        numbers.iter().try_for_each(|(name, value)| data.new_attr::<f64>().shape(()).create(name)?.write_numeric(value))
    };
    describe(column(group, "Coordinates", rows, bodies.positions(), |&row| row)?, "U_L [cm]", Dimension::LENGTH)?;
    describe(column(group, "Velocities", rows, bodies.velocities(), |&row| row)?, "U_V [cm/s]", Dimension::SPEED)?;
    describe(column(group, "Masses", rows, bodies.masses(), |&mass| [mass])?, "U_M [g]", Dimension::MASS)?;
    if has_radii {
        describe(column(group, "Radii", rows, bodies.radii(), |&radius| [radius])?, "U_L [cm]", Dimension::LENGTH)?;
    }
    describe(column(group, "ParticleIDs", rows, bodies.ids(), |id| [id.0])?, "A number", Dimension::NUMBER)
}

/// Makes a dataset of the `rows` of `values`.
fn column<Value, Number: H5Type, const WIDTH: usize>(
    group: &H5Group,
    name: &str,
    rows: &[&Rows],
    values: &[Value],
    numbers: impl Fn(&Value) -> [Number; WIDTH],
) -> Result<H5Dataset> {
    let (count, rank) = (rows.iter().map(|rows| rows.len()).sum::<usize>(), WIDTH.min(2));
    let data = group.new_dataset::<Number>().shape(&[count as u64, WIDTH as u64][..rank]).create(name)?;
    let (mut indices, mut slab) = (rows.iter().flat_map(|rows| rows.iter()), Vec::with_capacity(SLAB.min(count)));
    for start in (0..count).step_by(SLAB) {
        slab.clear();
        slab.extend(indices.by_ref().take(SLAB).map(|index| numbers(&values[index])));
        data.write_slice(&[start as u64, 0][..rank], &[slab.len() as u64, WIDTH as u64][..rank], slab.as_flattened())?;
    }
    Ok(data)
}

/// What GADGET's layout has no place for. Among the particle types, text would trip other readers.
fn write_own(group: &H5Group, contents: &Contents, parts: &[Part], rows: &Rows) -> Result<()> {
    let bodies = contents.bodies;
    let id = |index: usize| bodies.ids()[index].0;
    group.set_attr_numeric("Version", &VERSION)?;
    group.set_attr_numeric("NextID", &rows.iter().next_back().map_or(0, |last| id(last) + 1))?;
    for (attribute, name) in units::NAMES.into_iter().zip(contents.units.into_iter().flat_map(Units::names)) {
        group.set_attr_string(attribute, name)?;
    }
    let list = |name, numbers: Vec<u64>| match numbers.len() as u64 {
        0 => Ok(()),
        count => group.new_dataset::<u64>().shape([count]).create(name)?.write_raw(&numbers),
    };
    let texts = |name, texts: Vec<&str>| match texts.len() {
        0 => Ok(()),
        _ => group.write_vlen_strings(name, &texts).map(drop),
    };
    texts("GroupNames", parts.iter().map(|part| part.name).collect())?;
    list("GroupTypes", parts.iter().map(|part| part.particle_type as u64).collect())?;
    list("GroupSizes", parts.iter().map(|part| part.rows.len() as u64).collect())?;

    let is_written = |index: usize| rows.within(&(index..index + 1)).len() > 0;
    let named = bodies.names().filter(|&(id, _)| bodies.index_of(id).is_some_and(is_written));
    texts("Names", named.clone().map(|(_, name)| name).collect())?;
    list("NamedIDs", named.map(|(id, _)| id.0).collect())?;
    list("PinnedIDs", rows.iter().filter(|&index| bodies.pinned()[index]).map(id).collect())
}
