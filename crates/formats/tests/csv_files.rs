//! Writing CSV, and reading files back.

use std::fs;

use pavane_core::units::{Dimension, Units};
use pavane_core::{Bodies, Body};
use pavane_formats::table::{self, ReadOptions};
use pavane_formats::write::{self, Cell};
use pavane_formats::{InputError, read_text};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::NamedTempFile;

fn file(content: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    file
}

fn written(bodies: &Bodies, time: Option<f64>, units: Option<&Units>) -> String {
    let mut out = Vec::new();
    write::bodies_heading(&mut out, time.is_some(), true, units);
    write::body_rows(&mut out, time, true, bodies, 0..bodies.len());
    String::from_utf8(out).unwrap()
}

fn columns(content: &str, names: &[&str]) -> Result<String, InputError> {
    let mut rows = Vec::new();
    table::read_columns(file(content).path(), names, |row| rows.push(row.to_vec()))?;
    Ok(format!("{rows:?}"))
}

#[test]
fn bodies_are_written_under_headings_with_units() {
    let body = |name: &str| Body { name: name.into(), mass: 6e24, position: [0.1, -0.0, 3.0], ..Body::default() };
    let bodies: Bodies = ["=1+1", "a, \"b\""].map(body).into_iter().collect();
    assert_eq!(
        written(&bodies, Some(2.5), Some(&Units::parse("km", "s", "kg").unwrap())),
        "time [s],id,name,mass [kg],radius [km],x [km],y [km],z [km],vx [km/s],vy [km/s],vz [km/s],pinned\n\
         2.5,0,'=1+1,6e+24,0.0,0.1,-0.0,3.0,0.0,0.0,0.0,false\n\
         2.5,1,\"a, \"\"b\"\"\",6e+24,0.0,0.1,-0.0,3.0,0.0,0.0,0.0,false\n"
    );
}

#[test]
fn columns_stream_back_without_a_cut_last_line() {
    let mut out = Vec::new();
    let headings = [("kind", Dimension::NUMBER), ("energy", Dimension::ENERGY), ("steps", Dimension::NUMBER)];
    write::heading(&mut out, &headings, Some(&Units::si()));
    write::row(&mut out, &[Cell::Text("a,\nb"), Cell::Number(-1.5), Cell::Count(7)]);
    write::row(&mut out, &[Cell::Text(""), Cell::Number(f64::INFINITY), Cell::Count(8)]);
    let text = String::from_utf8(out).unwrap() + "c,2.5,9";
    assert!(text.starts_with("kind,energy [kg m^2/s^2],steps\n"));
    assert_eq!(columns(&text, &["steps", "energy"]).unwrap(), "[[7.0, -1.5], [8.0, NaN]]");
}

#[test]
fn rows_stream_across_the_reader_s_buffer() {
    let text: String = (0..20_000).map(|row| format!("{row},0.5\n")).collect();
    let mut sum = 0.0;
    table::read_columns(file(format!("a,b\n{text}")).path(), &["a"], |row| sum += row[0]).unwrap();
    assert_eq!(sum, 199_990_000.0);
}

#[test]
fn damaged_columns_are_refused() {
    for (text, words) in
        [("", "no heading"), ("b\n", "no column `a`"), ("a\n1\nx\n", "line 3"), ("a,b\n1\n", "1 cells")]
    {
        let message = columns(text, &["a"]).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn byte_order_marks_are_honoured() {
    let utf16: Vec<u8> = "\u{feff}é\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in ["é\n".as_bytes(), "\u{feff}é\n".as_bytes(), &utf16] {
        assert_eq!(read_text(file(content).path(), 100).unwrap(), "é\n");
    }
}

#[test]
fn what_is_not_a_text_file_is_refused() {
    let refusal = |path: &std::path::Path| read_text(path, 16).unwrap_err().to_string();
    let message = refusal(file(b"name\nCaf\xe9\n").path());
    assert!(message.contains("line 2") && message.contains("save it as UTF-8"), "{message}");
    assert!(refusal(file([b'a'; 17]).path()).contains("larger than the limit"));
    let folder = tempfile::tempdir().unwrap();
    assert!(refusal(folder.path()).contains("is a folder"));
    assert!(refusal(&folder.path().join("absent.csv")).contains("there is no file"));
    #[cfg(unix)]
    assert!(refusal("/dev/zero".as_ref()).contains("larger than the limit"));
}

fn number() -> impl Strategy<Value = f64> {
    let any_bits = any::<u64>().prop_map(f64::from_bits).prop_filter("finite", |value| value.is_finite());
    prop_oneof![any_bits, (-9999..9999).prop_map(|count| f64::from(count) / 1000.0), Just(-0.0), Just(5e-324)]
}

prop_compose! {
    fn body()(
        name in "([-=+@'\",;|#%!/ \t\r\n\u{0}\u{a0}\u{200b}\u{feff}]|1|2,5|km|mass|x|\\PC){0,6}",
        [mass, radius, x, y, z, vx, vy, vz] in proptest::array::uniform8(number()),
        pinned: bool,
    ) -> Body {
        let velocity = if pinned { [0.0; 3] } else { [vx, vy, vz] };
        Body { name, mass: mass.abs(), radius: radius.abs(), position: [x, y, z], velocity, pinned }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn written_bodies_read_back_bit_for_bit(
        bodies in proptest::collection::vec(body(), 1..5),
        time in proptest::option::of(number()),
        units in proptest::option::of(("km|au|0\\.3 kpc", "s|yr|kpc/\\(km/s\\)", "kg|1e10 Msun")),
        run_has_units: bool,
    ) {
        let bodies: Bodies = bodies.into_iter().collect();
        let units = units.map(|(length, time, mass)| Units::parse(&length, &time, &mass).unwrap());
        let options = ReadOptions { units: units.as_ref().filter(|_| run_has_units), ..ReadOptions::default() };
        let table = table::parse("final.csv", &written(&bodies, time, units.as_ref()), &options)?;
        // `Debug` tells -0.0 from 0.0, which `==` does not.
        prop_assert_eq!(format!("{:?}", table.bodies), format!("{bodies:?}"));
        prop_assert_eq!(table.units, units.filter(|_| !run_has_units));
        prop_assert!(table.notes.is_empty());
    }
}
