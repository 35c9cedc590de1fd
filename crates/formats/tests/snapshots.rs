//! GADGET snapshots: our own, other programs', and damaged ones.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use pavane_core::units::Units;
use pavane_core::{Bodies, Body, BodyId};
use pavane_formats::InputError;
use pavane_formats::snapshot::{self, Contents, ReadOptions, Rows, Snapshot};
use rust_hdf5::{H5File, H5Group};
use tempfile::{TempDir, tempdir};

fn scratch() -> (TempDir, PathBuf) {
    let folder = tempdir().unwrap();
    let path = folder.path().join("snapshot");
    (folder, path)
}

/// Bodies with gaps in their ids, of which a few have names, radii or pins.
fn crowd(count: u64) -> Bodies {
    let mut bodies = Bodies::default();
    for number in 0..count {
        let (x, pinned) = (number as f64, number % 31 == 3);
        let name = ["", "Ἀλκυόνη", " a, \"b\"\n"].get(number as usize % 1000).copied().unwrap_or_default().to_owned();
        let (position, velocity) = ([x.sin(), -0.0, 1e-310 * x], if pinned { [0.0; 3] } else { [x.cos(), x, 1e70] });
        bodies.push_as(BodyId(2 * number), Body { name, mass: x / 7.0, radius: x % 3.0, position, velocity, pinned });
    }
    bodies
}

fn write(path: &Path, bodies: &Bodies, groups: &[(String, Range<usize>)], rows: Rows) {
    let units = Units::parse("kpc", "0.5 Myr", "1e10 Msun").unwrap();
    let gravitational_constant = 1.001 * units.gravitational_constant();
    snapshot::write(path, &Contents { bodies, groups, time: -0.1, units: Some(&units), gravitational_constant }, rows)
        .unwrap();
}

fn read(path: &Path, options: ReadOptions) -> Result<Bodies, InputError> {
    Snapshot::open(path)?.bodies(&options)
}

const WITH_IDS: ReadOptions = ReadOptions { part: None, units: None, bare_units: None, mass: None, keep_ids: true };

#[test]
fn our_own_come_back_whole_with_any_number_of_groups() {
    let ((_folder, path), bodies) = (scratch(), crowd(70_000));
    let mut groups: Vec<_> = (1..9).map(|number| (format!("group {number}"), 10 * number..10 * number + 10)).collect();
    groups.push(("large".to_owned(), 95..70_000));
    write(&path, &bodies, &groups, Rows::Range(0..bodies.len()));
    assert!(snapshot::is_in(&path));
    // Unlike equality, the debug form tells the two zeros apart.
    assert!(format!("{:?}", read(&path, WITH_IDS).unwrap()) == format!("{bodies:?}"));

    let header = Snapshot::open(&path).unwrap().header().clone();
    let units = header.units.unwrap();
    assert_eq!((header.time, units.names()), (-0.1, ["kpc", "0.5 Myr", "1e10 Msun"]));
    assert_eq!(header.gravitational_constant, Some(1.001 * units.gravitational_constant()));
    assert!(header.has_own_ids && header.notes.is_empty());
    let parts: Vec<_> = header.parts.iter().map(|part| (part.name.as_str(), part.rows.len())).collect();
    assert_eq!((parts[0], &parts[8..]), (("others", 10), &[("group 8", 10), ("others", 5), ("large", 69_905)][..]));
    let seventh = read(&path, ReadOptions { part: Some(7), ..WITH_IDS }).unwrap();
    assert_eq!(seventh, bodies.subset(&Vec::from_iter(70..80)));
}

#[test]
fn some_rows_can_be_written_alone_and_always_to_the_same_bytes() {
    let ((_folder, path), bodies, kept) = (scratch(), crowd(50), [1, 3, 20, 49]);
    let [first, second] = [(); 2].map(|()| {
        write(&path, &bodies, &[("a".to_owned(), 5..10), ("b".to_owned(), 10..50)], Rows::Listed(&kept));
        fs::read(&path).unwrap()
    });
    assert!(first == second);
    assert_eq!(read(&path, WITH_IDS).unwrap(), bodies.subset(&kept));
    assert_eq!(H5File::open(&path).unwrap().dataset("PartType2/Masses").unwrap().shape().unwrap(), [2]);
}

/// A file as GADGET-2 writes it: two compressed bodies of type 1 in single precision, with their mass in the header.
fn foreign(path: &Path, attributes: &[(&str, f64)], more: impl FnOnce(&H5Group)) {
    let file = H5File::create(path).unwrap();
    let (header, group) = (file.create_group("Header").unwrap(), file.create_group("PartType1").unwrap());
    header.set_attr_array_numeric("MassTable", &[0.0, 0.25, 0.0, 0.0, 0.0, 0.0]).unwrap();
    attributes.iter().for_each(|(name, value)| header.set_attr_numeric(name, value).unwrap());
    for name in ["Coordinates", "Velocities"] {
        let data = group.new_dataset::<f32>().shape([2, 3]).chunk(&[1, 3]).shuffle_deflate(6).create(name).unwrap();
        data.write_raw(&[1f32, 2.0, 3.0, 4.0, 5.0, 6.0]).unwrap();
    }
    more(&group);
    file.close().unwrap();
}

const GADGET_UNITS: [(&str, f64); 3] =
    [("UnitLength_in_cm", 3.085678e21), ("UnitMass_in_g", 1.989e43), ("UnitVelocity_in_cm_per_s", 1e5)];

#[test]
fn another_programs_units_get_their_usual_names_and_are_converted() {
    let (_folder, path) = scratch();
    foreign(&path, &GADGET_UNITS, |_| {});
    let own = Snapshot::open(&path).unwrap().header().units.clone().unwrap();
    assert_eq!(own.names(), ["kpc", "kpc s/km", "1e10 Msun"]);
    assert!((own.gravitational_constant() / 43_007.1 - 1.0).abs() < 1e-4);

    let units = Units::parse("pc", "Myr", "Msun").unwrap();
    let body = read(&path, ReadOptions { units: Some(&units), ..ReadOptions::default() }).unwrap().get(1);
    let ratios = [body.mass / 2.5e9, body.position[0] / 4000.0, body.velocity[1] / (5.0 * 1.022_712_165)];
    assert!(ratios.iter().all(|ratio| (ratio - 1.0).abs() < 1e-9), "{body:?}");
}

#[test]
fn what_is_not_used_is_noted() {
    let (_folder, path) = scratch();
    let more = [("GravityConstantInternal", 1.0), ("BoxSize", 9.0), ("NumPart_ThisFile", 5.0)];
    foreign(&path, &[GADGET_UNITS, more].concat(), |_| {});
    let header = Snapshot::open(&path).unwrap().header().clone();
    assert_eq!((header.units, header.gravitational_constant), (None, Some(1.0)));
    for words in ["counts 5 bodies, but it holds 2", "BoxSize of 9 is not used", "G = 1 overrides its units"] {
        assert!(header.notes.iter().any(|note| note.contains(words)), "{:?}", header.notes);
    }
}

#[test]
fn what_could_only_be_misread_is_refused() {
    let (_folder, path) = scratch();
    let refusal = || read(&path, ReadOptions::default()).unwrap_err().to_string();
    for (attributes, words) in [
        (&[("NumFilesPerSnapshot", 8.0)][..], "one of the 8 files"),
        (&[("Redshift", 3.0), ("Time", 0.25)], "cosmological"),
        (&[("Time", 1.0), ("Omega0", 0.3)], "cosmological"),
        (&[("ComovingIntegrationOn", 1.0)], "cosmological"),
        (&GADGET_UNITS[..2], "incomplete"),
        (&[("Time", f64::NAN)], "Header/Time is NaN"),
    ] {
        foreign(&path, attributes, |_| {});
        assert!(refusal().contains(words), "{}", refusal());
    }
    for (masses, words) in [(&[1.0, -1.0][..], "PartType1/Masses holds -1 in row 1"), (&[1.0], "1 rows, for 2 bodies")]
    {
        foreign(&path, &[], |group| {
            group.new_dataset::<f64>().shape([masses.len() as u64]).create("Masses").unwrap().write_raw(masses).unwrap()
        });
        assert!(refusal().contains(words), "{}", refusal());
    }
    foreign(&path, &[], |group| drop(group.new_dataset::<f64>().shape([1 << 40]).chunk(&[1 << 28]).create("Masses")));
    assert!(refusal().contains("larger than the file"), "{}", refusal());
    H5File::create(&path).unwrap().close().unwrap();
    assert!(refusal().contains("not a GADGET snapshot"));
}

#[test]
fn a_file_that_is_cut_short_is_refused_and_a_changed_one_is_never_half_read() {
    let ((_folder, path), bodies) = (scratch(), crowd(5));
    write(&path, &bodies, &[], Rows::Range(0..5));
    let whole = fs::read(&path).unwrap();
    for length in (0..whole.len()).step_by(97) {
        fs::write(&path, &whole[..length]).unwrap();
        assert!(read(&path, WITH_IDS).is_err(), "cut at {length}");
    }
    for place in (0..whole.len()).step_by(29) {
        let mut changed = whole.clone();
        changed[place] ^= 0xa5;
        fs::write(&path, changed).unwrap();
        assert!(read(&path, WITH_IDS).map_or(true, |found| found.len() == 5), "changed at {place}");
    }
}
