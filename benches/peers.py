"""Measures the installed Pavane package beside other codes. docs/performance.md describes the method."""

import argparse
import sys
from pathlib import Path

import overheads
import plots
import race
import references
import report
from overheads import Overhead
from problems import Problem, comet, example, plummer, velocity_error
from race import Race
from solvers import by_rebound, gauss, ias15, leapfrog, taylor
from sums import TreeSum

ROOT = Path(__file__).resolve().parent.parent

GAUSS = [gauss(tolerance=tolerance) for tolerance in (1e-14, 1e-12, 1e-10, 1e-8, 1e-6, 1e-4)]
TAYLOR = [taylor(tol=tolerance) for tolerance in (1e-18, 1e-14, 1e-12, 1e-10, 1e-8)]
IAS15 = [ias15(epsilon=epsilon) for epsilon in (1e-7, 1e-6, 1e-5, 1e-4, 1e-3)]
#: A step in which no pull changes, so that the error is that of the sums alone.
INSTANT = 2.0**-40

ROWS: dict[str, Race | TreeSum | Overhead] = {
    "eight": Race(
        "Figure-eight, 1000 periods",
        lambda: example("figure-eight", until=6325.91398),
        references.taylor,
        # At its default, IAS15 takes over twice as long here for no gain in accuracy.
        peers=[taylor(), ias15(epsilon=1e-6)],
        sweep=[
            *GAUSS,
            *TAYLOR,
            *IAS15[3:],
            *(leapfrog(dt, order=8) for dt in (0.2, 0.1, 0.05, 0.025)),
            *(leapfrog(dt) for dt in (4e-3, 1e-3, 2.5e-4)),
        ],
    ),
    "giants": Race(
        "Outer planets, 1e5 years",
        lambda: example("outer-planets", until=1e5),
        references.taylor,
        peers=[taylor(), ias15()],
        sweep=[*GAUSS, *TAYLOR, *IAS15[1:4], *(leapfrog(dt, order=8) for dt in (1.6, 0.8, 0.4, 0.2))],
        measure="position error, au",
    ),
    "comet": Race(
        "Comet with e = 0.99, 2000 orbits",
        lambda: comet(eccentricity=0.99, orbits=2000),
        references.kepler,
        peers=[taylor(), ias15()],
        sweep=[*GAUSS, *TAYLOR, *IAS15[:3]],
    ),
    "cluster": Race(
        "Plummer cluster of 64, to t = 3",
        # No hard binary forms in this draw, so the answer does not depend on rounding.
        lambda: Problem(*plummer(64, speed=0.3, seed=3), until=3),
        references.taylor,
        peers=[ias15()],
        sweep=[*GAUSS, *IAS15, ias15(epsilon=1e-2)],
    ),
    "direct": Race(
        "Direct sums, 4096 bodies, 20 steps",
        lambda: Problem(*plummer(4096, speed=0, seed=0), until=20 * INSTANT, error=velocity_error),
        references.instant,
        peers=[by_rebound("leapfrog", dt=INSTANT)],
        ours=[leapfrog(INSTANT)],
    ),
    "tree": TreeSum("Plummer sphere of a million, one sum", 1_000_000),
    "call": Overhead("`sim.run` to the time that it is at", overheads.idle_run),
    "add": Overhead("`sim.add_many` with a million bodies", lambda: overheads.adding(1_000_000)),
    "import": Overhead("`import pavane` and a first `Simulation`, after `import numpy`", overheads.first_use),
    "command": Overhead(
        "`pavane run figure-eight`, with its 1000 frames and its picture",
        lambda: overheads.command("run", "figure-eight"),
    ),
    "frames": Overhead(
        "`pavane run figure-eight --frames 100000`",
        lambda: overheads.command("run", "figure-eight", "--frames=100000"),
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; by default all")
    parser.add_argument("--write", action="store_true", help="put the results and the picture in docs/")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]}; choose from {', '.join(ROWS)}")
    if arguments.write and arguments.rows:
        parser.error("--write replaces all the results, so it takes no ROW")

    # Before the minutes of measuring, since it fails if the command is missing.
    conditions = report.conditions()
    scratch = ROOT / "target/peers"
    scratch.mkdir(parents=True, exist_ok=True)
    races, sums, calls = [], [], []
    for name in arguments.rows or ROWS:
        print(f"measuring {name}", file=sys.stderr)
        if isinstance(row := ROWS[name], Race):
            races.append((row, race.run(row, scratch)))
        elif isinstance(row, TreeSum):
            sums.append((row.title, row.run()))
        else:
            calls.append((row.title, row.best()))

    tables = [report.races(races)] if races else []
    tables += ([report.sums(sums)] if sums else []) + ([report.calls(calls)] if calls else [])
    results = "\n".join([*tables, conditions])
    print(results, end="")
    if arguments.write:
        report.rewrite(ROOT / "docs/performance.md", "results", results)
    if panels := [(row, scores) for row, scores in races if row.sweep]:
        picture = (ROOT / "docs" if arguments.write else scratch) / "work-error.svg"
        plots.save(plots.draw(panels), picture)
        print(f"drew {picture}", file=sys.stderr)


if __name__ == "__main__":
    main()
