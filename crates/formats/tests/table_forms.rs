//! Tables as people save them, each read to the right values.

use pavane_core::Body;
use pavane_core::units::Units;
use pavane_formats::table::{self, ReadOptions, Table};

const PLAIN: &str = "name,mass,x,y,vx,vy\nSun,1.5e+03,0,0,0,-0.25\nEarth,2,10.5,-3,0.5,4\n";

fn expected() -> Vec<Body> {
    let body = |name: &str, mass, [x, y, vx, vy]: [f64; 4]| Body {
        name: name.to_owned(),
        mass,
        position: [x, y, 0.0],
        velocity: [vx, vy, 0.0],
        ..Body::default()
    };
    vec![body("Sun", 1500.0, [0.0, 0.0, 0.0, -0.25]), body("Earth", 2.0, [10.5, -3.0, 0.5, 4.0])]
}

#[track_caller]
fn read_with(text: &str, options: ReadOptions) -> Table {
    table::parse("t.csv", text, &options).unwrap_or_else(|error| panic!("{text}\n{error}"))
}

#[track_caller]
fn read(text: &str) -> Table {
    read_with(text, ReadOptions::default())
}

#[track_caller]
fn read_as(columns: &str, text: &str) -> Table {
    let columns: Vec<String> = columns.split(',').map(String::from).collect();
    read_with(text, ReadOptions { columns: Some(&columns), ..ReadOptions::default() })
}

fn each_line(text: &str, change: impl Fn(&str) -> String) -> String {
    text.lines().map(|line| change(line) + "\n").collect()
}

fn names(table: &Table) -> Vec<String> {
    table.bodies.iter().map(|body| body.name).collect()
}

#[test]
fn every_form_gives_the_same_bodies_and_no_notes() {
    let (heading, rows) = PLAIN.split_once('\n').unwrap();
    let spaced = PLAIN.replace(',', " ");
    for text in [
        PLAIN.trim_end().to_owned(),
        format!("\u{feff}{}", PLAIN.replace('\n', "\r\n")),
        PLAIN.replace('\n', "\r"),
        PLAIN.replace(',', ";").replace('.', ","),
        PLAIN.replace(',', "\t").replace('.', ","),
        PLAIN.replace(',', "  ").replace('.', ","),
        PLAIN.replace(',', "\t\t"),
        PLAIN.replace(',', " , "),
        PLAIN.replace(',', "|"),
        PLAIN.replace("e+", "D+").replace('-', "−"),
        format!("sep=:\n{}", PLAIN.replace(',', ":")),
        format!("Positions x and y of two bodies,,,\nG,1,dt,0.5\n\n{PLAIN},,,,,\n\n"),
        format!("# mass, x, y\n{heading} # SI\n% one\n  // two\n{rows}! three\n\"# four, five\",,\n"),
        format!("# {heading}\n{}", rows.replace(',', " ")),
        format!("# columns: {}\n2\n{rows}", heading.replace(',', " ")),
        format!("```\n{spaced}```\n"),
        each_line(PLAIN, |line| format!("\"{}\"", line.replace(',', "\", \""))),
        each_line(PLAIN, |line| format!(",,{line},,")),
        each_line(PLAIN, |line| format!("{line}  # a comment, with \"a quote")),
        each_line(&spaced, |line| format!("  {line} ! Fortran")),
        each_line(PLAIN, |line| format!("| {} |", line.replace(',', " | "))).replacen('\n', "\n|:--|--:|\n", 1),
        format!(",{}", PLAIN.replace("Sun", "0,Sun").replace("Earth", "1,Earth")),
        spaced.replace("Sun", "0 Sun").replace("Earth", "1 Earth"),
    ] {
        let table = read(&text);
        assert_eq!((table.bodies.iter().collect(), table.notes, table.units), (expected(), vec![], None), "{text}");
    }
}

#[test]
fn headings_have_many_spellings() {
    let rows = PLAIN.split_once('\n').unwrap().1;
    for heading in [
        "NAME, M, X, Y, VX, VY",
        "body,m,pos_x,pos_y,vel_x,vel_y",
        "Object Name,Planet Mass,X Position,Y Position,Velocity X,Velocity Y",
        "label,mass,x0,y0,vx0,vy0",
        "planet,mass,rx,ry,v_x,v_y",
        "name,mass,px,py,xdot,ydot",
        "name,mass,x,y,u,v",
        "name,mass,initialX,initialY,dx/dt,dy/dt",
        "**name**,$m$,x (N-body units),y [-],$v_x$,v(y)",
    ] {
        assert_eq!(read(&format!("{heading}\n{rows}")).bodies.iter().collect::<Vec<_>>(), expected(), "{heading}");
    }
}

#[test]
fn units_are_found_wherever_they_are_written() {
    let si = Units::si();
    for text in [
        "m [g],x [km],y [km],vx [km/s],vy [km/s]\n2000,3,0,4,0",
        "m (g),x (km),y (km),vx (km s^-1),vy (km s⁻¹)\n2000,3,0,4,0",
        "m/g,x/km,y/km,vx/(km/s),vy / km/s\n2000,3,0,4,0",
        "mass_g,x_km,y_km,vx_km_s,vy_kms\n2000,3,0,4,0",
        "mass in g,x km,y km,vx_km_per_s,vy km/s\n2000,3,0,4,0",
        "\"mass\n(g)\",x [km],y [km],vx [km/s],vy [km/s]\n2000,3,0,4,0",
        "m [g] x [km] y [km] vx [km s-1] vy [km s-1]\n2000 3 0 4 0",
        "name,m,x,y,vx,vy\n,g,km,km,km/s,km/s\nA,2000,3,0,4,0",
        "# name m x y vx vy\n# [g] [km] [km] [km/s] [km/s]\nA 2000 3 0 4 0",
        "m,x,y,vx,vy\n2000 g,3km,0,4 km/s,0",
    ] {
        let converted = read_with(text, ReadOptions { units: Some(&si), ..ReadOptions::default() });
        let body = converted.bodies.get(0);
        assert_eq!((body.mass, body.position[0], body.velocity[0], converted.units), (2.0, 3e3, 4e3, None), "{text}");

        let own = read(text);
        assert_eq!(own.units.unwrap().to_string(), "km, s, g", "{text}");
        assert_eq!((own.bodies.masses()[0], own.bodies.velocities()[0][0]), (2000.0, 4.0), "{text}");
    }
}

#[test]
fn a_table_is_brought_into_its_own_units() {
    let table = read("m [10^24 kg],radius [m],x [0.1 km],y [m],vx [km/h],vy [m/s]\n6,500,1,200,3,1\n2e24 kg,,0,0,0,0");
    assert_eq!(table.units.unwrap().to_string(), "0.1 km, h, 10^24 kg");
    let body = table.bodies.get(0);
    assert_eq!((body.radius, body.position, body.velocity), (5.0, [1.0, 2.0, 0.0], [30.0, 36.0, 0.0]));
    assert!((table.bodies.masses()[1] - 2.0).abs() < 1e-15);
}

#[test]
fn bare_columns_are_in_the_bare_units_and_a_common_mass_is_not() {
    let (units, bare) = (Units::si(), Units::parse("km", "min", "g").unwrap());
    let options = ReadOptions { units: Some(&units), bare_units: Some(&bare), mass: Some(7.0), columns: None };
    let table = read_with("x,y [m],vx,vy\n1,2,3,0", options);
    let body = table.bodies.get(0);
    assert_eq!((body.mass, body.position, body.velocity), (7.0, [1000.0, 2.0, 0.0], [50.0, 0.0, 0.0]));
    assert_eq!(table.notes, ["t.csv states a unit for y but none for x: km is assumed"]);
}

#[test]
fn numbers_have_many_spellings() {
    for (cell, value) in [
        ("+.5", 0.5),
        ("1.234", 1.234),
        ("0,125", 0.125),
        ("1234,567", 1234.567),
        ("1.234,5", 1234.5),
        ("1,234.5", 1234.5),
        ("-1,234,567", -1234567.0),
        ("1 234\u{a0}", 1234.0),
        ("12'345.5", 12345.5),
        ("1,5d-3", 0.0015),
        ("1.234E3", 1234.0),
        ("–6 × 10^24", -6e24),
        ("6x10⁻³", 0.006),
        ("'2.5", 2.5),
    ] {
        assert_eq!(read(&format!("m;x;y\n1;{cell};0")).bodies.positions()[0][0], value, "{cell}");
    }
}

#[test]
fn other_cells_settle_what_a_doubtful_mark_means() {
    for (text, value, notes) in [
        ("m;x;y\n1;384,400;0\n0,5;0;0", 384.4, 0),
        ("m;x;y\n1;384,400;0\n1,000,000;0;0", 384400.0, 1),
        ("m;x;y\n1;384.400;0\n1.234,5;0;0", 384400.0, 1),
        ("m,x,y\n1,\"384,400\",0\n0.5,0,0", 384400.0, 1),
    ] {
        let table = read(text);
        assert_eq!((table.bodies.positions()[0][0], table.notes.len()), (value, notes), "{text}");
    }
}

#[test]
fn names_keep_their_words_and_marks() {
    assert_eq!(names(&read("name m x y\nAlpha Centauri A 1 0 0\n1 Ceres 1 1 0")), ["Alpha Centauri A", "1 Ceres"]);
    assert_eq!(names(&read("name  m  x  y\nVoyager 1  1  0  0\nSun  1  1  0")), ["Voyager 1", "Sun"]);
    assert_eq!(names(&read("m,x,y,name\n1,0,0,Star #1\n1,1,0,Star #1 # twin")), ["Star #1", "Star #1"]);
    assert_eq!(names(&read("name,m,x,y\n'Oumuamua,1,0,0\n\"Big\" Ben,1,1,0")), ["'Oumuamua", "\"Big\" Ben"]);
}

#[test]
fn ids_become_names_unless_they_only_count() {
    assert_eq!(names(&read("id,m,x,y\n0,1,0,0\n1,1,1,0")), ["", ""]);
    assert_eq!(names(&read("#,m,x,y\n1,1,0,0\n2,1,1,0")), ["", ""]);
    assert_eq!(names(&read("id,m,x,y\n1,1,0,0\n2,1,1,0\n399,1,2,0")), ["1", "2", "399"]);
    assert_eq!(names(&read(",m,x,y\nSun,1,0,0\nEarth,1,1,0")), ["Sun", "Earth"]);
}

#[test]
fn lines_count_what_an_editor_shows() {
    assert_eq!(read("title\r\n\r\nname,m,x,y\r\n\"two\r\nlines\",1,0,0\r\n# note\r\nB,1,1,0").lines, [4, 7]);
}

#[test]
fn what_is_left_out_is_noted() {
    let table =
        read("name,m,x,y,colour,charge,pinned,notes\nA,1,0,0,#ff8800,2,YES,heavy\n#2,1,1,0,red,0,no\nC,1,2,0,,0,");
    assert_eq!(table.bodies.pinned(), [true, false]);
    assert_eq!(
        table.notes,
        [
            "ignored the columns `colour`, `charge` and `notes` of t.csv",
            "skipped line 3 of t.csv as a comment; if it is a body, quote its name"
        ]
    );
    assert_eq!(read("m,x,y,z,vx,vy\n1,0,0,1,0,0").notes, ["t.csv has no vz column: it is taken as 0"]);
}

#[test]
fn given_columns_serve_with_or_without_a_heading() {
    let rows = "3 9 1 3\n4 9 -2, -1\n";
    for above in ["", "2\n", "2 0.0\n", "2\n0.0\n", "Two stars\nGewicht Farbe Ost Nord\n", "y x mass radius\n"] {
        let table = read_as("mass,_,x,y", &format!("{above}{rows}# then x,y,z,vx,vy were plotted\n"));
        assert_eq!(table.bodies.masses(), [3.0, 4.0], "{above}");
        assert_eq!(table.bodies.positions(), [[1.0, 3.0, 0.0], [-2.0, -1.0, 0.0]], "{above}");
    }
    let table = read_as("skip,m [kg],x [km],y [m],vx [km/s],vy [km/s]", "a;1;2;500;0;0,5\n");
    assert_eq!(table.bodies.positions(), [[2.0, 0.5, 0.0]]);
    assert_eq!(read_as("m,x,y", "m,x [km],y [km]\n1,0,0").notes.len(), 1);
}
