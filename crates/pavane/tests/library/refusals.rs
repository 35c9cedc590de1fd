//! Bad input is refused with its place, its cause and a remedy.

use crate::*;

#[track_caller]
pub fn assert_refused(text: &str, settings: &[&str], words: &[&str]) {
    let message = plan(text, settings).expect_err("it was accepted").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not all in:\n{message}");
}

#[test]
fn a_misspelt_key_is_pointed_at() {
    let message = plan(&kepler("[gravity]\nsofening = 0.1"), &[]).unwrap_err().to_string();
    let expected = "`gravity.sofening` is not a scenario key
  in test.toml, line 10
    | sofening = 0.1
    | ^^^^^^^^
  did you mean `softening`?";
    assert_eq!(message, expected);
}

#[test]
fn a_misplaced_key_is_sent_home() {
    assert_refused(&kepler("until = 5"), &[], &["line 9", "`until` belongs under [run]"]);
    assert_refused(&kepler("G = 5"), &[], &["at the top of the file"]);
    assert_refused(&kepler("e = 0.5"), &[], &["`orbit = { ... }`"]);
    assert_refused(&kepler("pos = [1, 2]"), &[], &["did you mean `position`?"]);
    assert_refused("gravity = 'direct'", &[], &["`method` belongs under [gravity]"]);
    assert_refused(&kepler(""), &["softening=1"], &["--set softening=1", "`gravity.softening`"]);
    assert_refused(&kepler(""), &["body.comit.mass=1"], &["`body.comet.mass`"]);
}

#[test]
fn values_must_be_of_their_kind() {
    assert_refused(
        "units = 'SI'\n[[body]]\nname = 'Io'\nmass = '30 km'",
        &[],
        &["Io", "30 km", "a mass", "line 4", "Msun"],
    );
    assert_refused("units = 'SI'\n[[body]]\nmass = '3 Msum'", &[], &["did you mean `Msun`?"]);
    assert_refused(&kepler("[run]\nuntil = 250 day"), &[], &["line 10", "quotes"]);
    assert_refused(&kepler(""), &["run.until=1 yr"], &["this run has none", "--units"]);
    assert_refused(&kepler(""), &["run.integrator=leapfrg"], &["did you mean `leapfrog`?"]);
    assert_refused(&kepler(""), &["body.star.position=[nan, 0]"], &["star", "finite"]);
    assert_refused(&kepler(""), &["body.star.mass=-1"], &["star", "zero or more"]);
    assert_refused(&kepler(""), &["run.dt=-1"], &["backward"]);
}

#[test]
fn units_are_never_guessed_or_contradicted() {
    assert_refused("[[body]]\nmass = 1", &[], &["--units", "--G"]);
    assert_refused(&kepler(""), &["units=au,yr,Msun"], &["contradicts", "39.4769"]);
    assert_refused("[[body]]\nmass = 1", &["units=mpc,yr,Msun"], &["`Mpc` or `milliparsec`"]);
    assert_refused("[[body]]\nmass = 1", &["units=km,s"], &["do not include a mass"]);
}

#[test]
fn impossible_bodies_are_named() {
    assert_refused(&kepler("[[body]]\nname = 'twin'\nmass = 0"), &[], &["star and twin", "same point", "line 9"]);
    assert_refused(&kepler("[[body]]\nname = 'star'\nmass = 1"), &[], &["two bodies are called `star`"]);
    assert_refused(&kepler("pinned = true"), &[], &["comet", "cannot move"]);
    assert_refused(&kepler("velocity = [0, 1]"), &[], &["`orbit` and `velocity`"]);
    assert_refused(&kepler(""), &["body.star.position=[1e200, 0]"], &["star", "too large"]);
}

#[test]
fn impossible_orbits_are_explained() {
    assert_refused(&kepler(""), &["body.comet.orbit.e=1"], &["`a`", "q, the least distance"]);
    assert_refused(&kepler(""), &["body.comet.orbit={ q = 1, e = 2, true_anomaly = 130 }"], &["-120 and 120"]);
    assert_refused(&kepler(""), &["body.comet.orbit.around=stra"], &["did you mean `star`?"]);
    assert_refused(&kepler(""), &["body.star.orbit={ around = 'comet', a = 1 }"], &["ring"]);
    assert_refused(&kepler(""), &["body.star.mass=0"], &["no mass"]);
}

#[test]
fn settings_that_would_do_nothing_or_never_end_are_refused() {
    assert_refused(&kepler(""), &["run.integrator=leapfrog"], &["--dt 0.01"]);
    assert_refused(&kepler(""), &["gravity.kernel=plummer"], &["--softening"]);
    assert_refused(&kepler(""), &["collisions.restitution=0.5"], &["is for --collisions bounce"]);
    assert_refused(&kepler(""), &["events.on_escape=stop"], &["is for `events.escape`"]);
    assert_refused(&kepler(""), &["run.splitting=uniform"], &["--integrator rk4"]);
    assert_refused(&kepler(""), &["run.integrator=rk4", "run.criterion=energy"], &["comet has no mass"]);
    assert_refused(&kepler(""), &["output.frames=1", "output.every=1"], &["keep one"]);
    assert_refused(&kepler(""), &["run.until=1", "run.dt=1e-300"], &["steps"]);
    assert_refused(&kepler(""), &["run.until=1", "output.every=1e-300"], &["rows"]);
    assert_refused("version = 2\nnovelty = true", &[], &["later Pavane"]);
    assert_refused(&format!("title = {}", "[".repeat(100_000)), &[], &["not valid TOML"]);
}
