//! Tables that must be refused, and what the user is told.

use pavane_formats::table::{self, LIMIT_LINES, ReadOptions};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[track_caller]
fn refusal(text: &str, options: ReadOptions) -> String {
    table::parse("t.csv", text, &options).expect_err(text).to_string()
}

#[track_caller]
fn assert_refused(options: ReadOptions, cases: &[(&str, &str)]) {
    for (text, words) in cases {
        let message = refusal(text, options);
        assert!(message.contains(words), "{text}\n{message}");
    }
}

#[test]
fn a_message_names_the_body_the_column_and_the_place() {
    assert_eq!(
        refusal("name,mass,x,y\nCastor,1,0,0\nPollux,1,nan,0\n", ReadOptions::default()),
        "the x of Pollux, `nan`, is not a finite number\n  in t.csv, line 3\n    | Pollux,1,nan,0\n    |          ^^^\n  \
         give it a value, or remove the row"
    );
}

#[test]
fn impossible_values_are_refused() {
    let cases = [
        ("name,m,x,y\nA,1,1e999,0", "the x of A, `1e999`, is not a finite number"),
        ("name,m,x,y\nA,,1,0", "the mass of A is empty"),
        ("name\tm\tx\ty\nVoyager 1\t\t1\t0", "the mass of Voyager 1 is empty"),
        ("m,x,y\n1,,\n2,1,1", "the x of body 0 is empty"),
        ("name,m,x,y\nA,-1,1,0", "the mass of A, `-1`, is negative"),
        ("m,radius,x,y\n1,0,0,0\n1,-2,1,0", "the radius of body 1, `-2`, is negative"),
        ("m,x,y\n1,0,0\n#DIV/0!,1,0", "`#DIV/0!`, is not a number"),
        ("m,x,y\n1,1/3,0", "`1/3`, is not a number"),
        ("m,x,y\n6 x 1024,0,0", "`6 x 1024`"),
        ("m;x;y\n1;1.2.3;0", "`1.2.3`, is not a number"),
        ("name,m,x,y,vx,vy,pinned\nA,1,0,0,0,2,true", "the vy of A, `2`, is not 0, but the body is pinned"),
        ("name,m,x,y,pinned\nA,1,0,0,maybe", "write true or false"),
    ];
    assert_refused(ReadOptions::default(), &cases);
}

#[test]
fn what_could_mean_two_things_is_refused() {
    let cases = [
        ("m;x;y\n1;1,234;0", "`1,234` could mean 1234 or 1.234"),
        ("m;x;y\n0,5;1.234;0", "`1.234` could mean 1234 or 1.234"),
        ("m;x;y\n0,5;1,234;1,000,000", "`1,234` could mean"),
        ("name,m,x,y\nA,1,5,0,0", "the row of A has 5 cells, but there are 4 columns"),
        ("name,m,x,y,\nA,1,5,0,0,", "the row of A has 5 cells"),
        ("name,m,x,y\nA,1,0,0\nB,1,0", "the row of B has 3 cells"),
        ("name m x y\nVoyager 1 700 0 0", "quote a name of several words"),
        ("name,m,x,y\n\"A,1,0,0\n\"B\",1,1,0", "a quote is opened and not closed"),
        ("m,x,y,pos_x\n1,0,0,0", "two columns for x"),
        ("1,0,0\nm,x,y\n2,1,0", "this row stands above the heading"),
        ("m,r,x,y\n1,1,0,0", "did you mean `radius`?"),
        ("m,x,y,px,py\n1,0,0,1,0", "there is no vx column, and `px` could be it"),
        ("m,x,y,speed\n1,0,0,1", "`speed` could be it"),
        ("m,x,y,z,vx,vy,w\n1,0,0,0,0,0,1", "there is no vz column, and `w` could be it"),
    ];
    assert_refused(ReadOptions::default(), &cases);
}

#[test]
fn a_misspelt_column_is_not_dropped() {
    let cases = [
        ("mass,x-ort,y-ort\n1,0,0", "did you mean `x`?"),
        ("mas,x,y\n1,0,0", "did you mean `mass`?"),
        ("m,raduis,x,y\n1,1,0,0", "did you mean `radius`?"),
        ("m,radius_miles,x,y\n1,1,0,0", "did you mean `radius`?"),
        ("m,x,y,zz,vx,vy\n1,0,0,1,0,0", "did you mean `z`?"),
        ("m,x,y,vx,vy,vzz\n1,0,0,0,0,1", "did you mean `vz`?"),
        ("m,x,y,vx,velocty_y\n1,0,0,0,1", "did you mean `vy`?"),
        ("m,x,y,pined\n1,0,0,yes", "did you mean `pinned`?"),
    ];
    assert_refused(ReadOptions::default(), &cases);
}

#[test]
fn other_kinds_of_table_get_advice() {
    let cases = [
        ("", "holds no bodies"),
        ("name,mass,x,y\n", "holds no bodies"),
        ("1 0 0 0\n1 1 0 0\n", "--columns mass,x,y,z,vx,vy,vz"),
        ("time,m,x,y\n0.0,1,0,0\n0,1,1,0\n0.5,1,0,0", "final.csv"),
        ("name,mass,a,e,i\nEarth,1,1,0.017,0", "orbit = {"),
        ("name,mass,x\nA,1,0", "no y column"),
        ("x,y\n0,0", "group.mass"),
    ];
    assert_refused(ReadOptions::default(), &cases);
    assert_refused(ReadOptions { mass: Some(1.0), ..ReadOptions::default() }, &[("m,x,y\n1,0,0", "is set too")]);
}

#[test]
fn units_must_be_known_fitting_and_complete() {
    let cases = [
        ("m,x [km],y [km],vx [km/s],vy [km/s]\n1,0,0,0,0", "none for its masses"),
        ("m [kg],x [km],y [km]\n1,0,0", "--units"),
        ("m [kg],x [km],y,vx [km/s],vy [km/s]\n1,0,5,0,0", "`5`, has no unit"),
        ("m,x,y\n1,0,0\n1 Mearth,1,0", "--units"),
        ("m [km],x,y\n1,0,0", "`km` is a length, where a mass is needed"),
        ("m [Msunn],x,y\n1,0,0", "did you mean `Msun`?"),
        ("m,x,y\n30 km,0,0", "`km` is a length"),
        ("m,x [km],y\nkg,au,au\n1,0,0", "a second unit"),
        ("# m x y vx vy\n# kg km km/s\n1 0 0 0 0", "which of these units"),
    ];
    assert_refused(ReadOptions::default(), &cases);
}

#[test]
fn given_columns_are_checked_against_the_rows() {
    let columns = ["mass", "x", "y"].map(String::from);
    let cases = [
        ("3\n1 0 0\n1 1 0\n", "the count line says 3 bodies, but the table holds 2"),
        ("1 0 0 0\n1 1 0 0\n", "has 4 cells, but there are 3 columns"),
        ("1 oops 0\n1 1 0\n", "`oops`, is not a number"),
    ];
    assert_refused(ReadOptions { columns: Some(&columns), ..ReadOptions::default() }, &cases);

    let columns = ["mss", "x", "y"].map(String::from);
    let message = refusal("1 0 0", ReadOptions { columns: Some(&columns), ..ReadOptions::default() });
    assert_eq!(message, "`mss` is not a known column\n  in the --columns of t.csv\n  did you mean `mass`?");
}

#[test]
fn limits_are_stated() {
    let (wide, long) = (format!("m,x,y\n{}", "1,".repeat(2000)), "\n".repeat(LIMIT_LINES + 1));
    assert!(refusal(&wide, ReadOptions::default()).contains("limit of 1000 cells"));
    assert!(refusal(&"1 ".repeat(70_000), ReadOptions::default()).contains("limit of 65536 bytes"));
    assert!(refusal(&long, ReadOptions::default()).contains("limit of 20000000 lines"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_is_read_soundly_or_refused(
        heading in "(sep=.\n)?#?(m,x,y|name m x y|m;x\\[km\\];y;vx|\\|m\\|x\\|y\\||id\tm\tx\ty\tnotes|)\n",
        rows in "(1|0|2,5|1\\.234|e3|km|nan|é|−|⁻|[-,;|\t\n\r \"'#%/\\[\\]()]|1,0,0\n|a 1 0 0\n){0,30}",
        has_columns: bool,
    ) {
        let columns = ["m", "x", "y"].map(String::from);
        let options = ReadOptions { columns: has_columns.then_some(&columns), ..ReadOptions::default() };
        if let Ok(table) = table::parse("t.csv", &(heading + &rows), &options) {
            prop_assert_eq!(table.lines.len(), table.bodies.len());
            prop_assert!(table.bodies.iter().all(|body| body.mass >= 0.0 && body.position[0].is_finite()));
        }
    }
}
