//! The command as a user runs it.

use std::fs;
use std::process::{Command, Output};

use tempfile::{TempDir, tempdir};

const PAVANE: &str = env!("CARGO_BIN_EXE_pavane");

/// An empty working folder.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempdir().unwrap())
    }

    /// The command with these arguments, in which `_` stands for a space.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PAVANE);
        command.args(arguments.split(' ').map(|word| word.replace('_', " "))).current_dir(&self.0);
        command
    }

    /// Runs it, and returns its output and its messages.
    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> (String, String) {
        let Output { status: found, stdout, stderr } = self.command(arguments).output().unwrap();
        let [output, messages] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(found.code(), Some(status), "{messages}");
        (output, messages)
    }

    fn read(&self, path: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.0.path().join(path)).unwrap()).into_owned()
    }

    fn write(&self, path: &str, text: &str) {
        fs::write(self.0.path().join(path), text).unwrap();
    }

    fn summary(&self, folder: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(&format!("{folder}/summary.json"))).unwrap()
    }
}

#[test]
fn the_first_run_says_what_it_did_and_leaves_a_picture() {
    let desk = Desk::new();
    let (output, messages) = desk.run("run figure-eight", 0);
    assert!(output.is_empty());
    assert!(["gauss", "direct", "energy error", "time taken", "orbits.svg"].iter().all(|word| messages.contains(word)));
    assert!(desk.read("runs/figure-eight/orbits.svg").contains("Lachesis"));
    assert_eq!(desk.summary("runs/figure-eight")["status"], "finished");
    assert!(desk.run("run figure-eight", 0).1.contains("figure-eight-2"));
}

#[test]
fn an_example_can_be_copied_run_resumed_plotted_and_converted() {
    let desk = Desk::new();
    assert!(desk.run("examples", 0).0.contains("outer-planets"));
    desk.write("mine.toml", &desk.run("examples outer-planets", 0).0);
    assert!(desk.run("info mine.toml", 0).0.contains("5.20423"));
    desk.run("run mine.toml --until -3652.5_day --out giants", 0);
    assert!(desk.run("resume giants --softening 1", 2).1.contains("cannot change its `gravity.softening`"));
    desk.run("resume giants --until -20", 0);
    assert!(desk.run("info giants", 0).0.contains("finished at t = -20"));
    desk.run("plot giants energy -o energy.png", 0);
    desk.run("plot giants elements --body Jupiter --around Sun --of e -o shape.png", 0);
    desk.run("plot giants approaches --body Jupiter --count 2 -o nearest.png", 0);
    desk.run("plot giants orbits --view Sun,Jupiter -o turning.svg", 0);
    desk.run("plot giants steps --view Sun -o steps.svg", 2);
    assert!(desk.read("energy.png").contains("IHDR"));
    assert!(desk.read("turning.svg").contains("co-rotating with Sun and Jupiter"));
    desk.run("convert giants last.csv", 0);
    assert_eq!(desk.read("last.csv"), desk.read("giants/final.csv"));

    desk.run("run last.csv --start -20 --until 0 --out home", 0);
    desk.run("run giants --until 0 --out home2", 0);
    assert_eq!(desk.read("home/final.csv"), desk.read("home2/final.csv"));
}

#[test]
fn tables_take_their_units_and_columns_from_flags() {
    let desk = Desk::new();
    desk.write("sun.csv", "Name;Mass;X;Y\nSun;1,0;0;0\n");
    desk.write("rocks.txt", "1\n0 1 0 0 6.2830666\n");
    assert!(desk.run("run sun.csv --until 1", 2).1.contains("--units"));
    desk.run("run sun.csv --add rocks.txt --columns m,x,y,vx,vy --units au,yr,Msun --until 0.5 --only rocks -o out", 0);
    let last = desk.read("out/trajectory.csv").lines().last().unwrap().to_owned();
    assert!((last.split(',').nth(5).unwrap().parse::<f64>().unwrap() + 1.0).abs() < 1e-6, "{last}");
}

#[test]
fn a_g_that_a_table_cannot_hold_is_not_lost_in_silence() {
    let desk = Desk::new();
    desk.run("run outer-planets --G 39.478 --until 1 --out out", 0);
    assert!(desk.run("convert out last.csv", 0).1.contains("G = 3.9478e1"));
    assert!(desk.run("info out/final.csv", 0).1.contains("G = 3.9478e1"));
    assert!(desk.run("info out/final.csv --G 39.478", 0).1.is_empty());
}

#[test]
fn refused_input_exits_with_2_and_writes_nothing() {
    let desk = Desk::new();
    for (arguments, word) in [
        ("run nothing-like-it", "pavane examples"),
        ("run figure-eigth", "did you mean the example `figure-eight`?"),
        ("run figure-eight --set run.until=", "--until"),
        ("run figure-eight --set until", "KEY=VALUE"),
        ("run figure-eight --sofening 1", "--softening"),
        ("run figure-eight --format hdf", "csv"),
        ("resume nowhere", "does not exist"),
        ("convert figure-eight out.xlsx", ".csv"),
    ] {
        assert!(desk.run(arguments, 2).1.contains(word), "{arguments}");
    }
    assert_eq!(fs::read_dir(&desk.0).unwrap().count(), 0);
}

#[test]
fn a_breakdown_exits_with_1_and_names_stay_text() {
    let desk = Desk::new();
    desk.write("pair.csv", "name,mass,x,y\n=A<b>,1,-0.5,0\nB\x1b[2J,1,0.5,0\n");
    let (_, messages) = desk.run("run pair.csv --G 1 --until 1 --out out", 1);
    assert!(messages.contains("=A<b> and B [2J fell onto each other") && messages.contains("final.csv"), "{messages}");
    assert!(desk.read("out/events.csv").contains(",'=A<b>,") && desk.read("out/orbits.svg").contains("=A&lt;b"));
}

#[cfg(unix)]
mod stops {
    use std::process::Stdio;
    use std::time::Duration;

    use super::*;

    const LONG: &str = "run figure-eight --until 200000 --frames 4000 --checkpoint-every 0.02 --out";

    fn assert_resumes_to_the_same_files(desk: &Desk) {
        desk.run("resume stopped", 0);
        desk.run(&format!("{LONG} whole"), 0);
        for name in ["final.csv", "trajectory.csv", "diagnostics.csv"] {
            assert!(desk.read(&format!("stopped/{name}")) == desk.read(&format!("whole/{name}")), "{name} differs");
        }
    }

    /// Signals a run as soon as it has saved itself once.
    fn stop_with(signal: &str) -> (Desk, Option<i32>) {
        let desk = Desk::new();
        let mut run = desk.command(&format!("{LONG} stopped")).stderr(Stdio::null()).spawn().unwrap();
        while !desk.0.path().join("stopped/summary.json").exists() && run.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(2));
        }
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", run.id())]).status().unwrap();
        let status = run.wait().unwrap().code();
        assert_eq!(desk.summary("stopped")["status"], "interrupted");
        (desk, status)
    }

    #[test]
    fn after_ctrl_c() {
        let (desk, status) = stop_with("INT");
        assert_eq!(status, Some(130));
        assert_resumes_to_the_same_files(&desk);
    }

    #[test]
    fn after_a_kill() {
        let (desk, status) = stop_with("KILL");
        assert_eq!(status, None);
        assert_resumes_to_the_same_files(&desk);
    }

    #[test]
    fn after_a_write_fails() {
        let desk = Desk::new();
        let script = format!("ulimit -f 1000 && exec \"$0\" {LONG} stopped");
        let output = Command::new("sh").args(["-c", &script, PAVANE]).current_dir(&desk.0).output().unwrap();
        let messages = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && messages.contains("pavane resume stopped"), "{messages}");
        assert_eq!(desk.summary("stopped")["status"], "failed");
        assert_resumes_to_the_same_files(&desk);
    }
}
