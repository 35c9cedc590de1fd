"""How trees and block steps scale. docs/performance.md describes the method."""

import argparse
import os
import subprocess
import tempfile
import time
import timeit
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pavane

import overheads
import report

ROOT = Path(__file__).resolve().parent.parent
MILLION = 1_000_000
EXAMPLES = "spinning-galaxy", "nfw-halo", "disk-galaxy", "galaxy-merger", "tidal-stream"

Rows = Iterator[list[str]]


def best(*calls: Callable[[], object], turns: int = 5) -> list[float]:
    """The least wall time of each call, which take turns."""
    return list(np.min([[timeit.timeit(call, number=1) for call in calls] for _ in range(turns)], axis=0))


def model(kind: str, count: int) -> pavane.Simulation:
    sim = pavane.Simulation(G=1)
    sim.add_model(kind, count=count, mass=1, scale_radius=1)
    return sim


def sums() -> Rows:
    small, large = (
        partial(pavane.accelerations, sim.positions, sim.masses)
        for sim in (model("plummer", count) for count in (MILLION, 10 * MILLION))
    )
    lengths = 0.01, 0.03
    variants = [partial(small, threads=2), *(partial(small, threads=1, softening=length) for length in lengths)]
    plummer = partial(small, threads=1, softening=lengths[-1], kernel="plummer")
    plain, two, *softened, smooth = best(partial(small, threads=1), *variants, plummer, turns=9)
    [tenfold] = best(partial(large, threads=1), turns=3)
    yield ["Time for each body at ten million, over that at one million", f"{tenfold / 10 / plain:.2f}"]
    yield ["Speed on two threads, over that on one", f"{plain / two:.2f}"]
    for length, seconds in zip(lengths, softened, strict=True):
        yield [f"Time with a spline softening of {length} scale radii, over that with none", f"{seconds / plain:.2f}"]
    yield [f"The same with Plummer's kernel, at {lengths[-1]}", f"{smooth / plain:.2f}"]


def drawing() -> Rows:
    [seconds] = best(lambda: model("hernquist", MILLION), turns=3)
    yield ["Drawing a Hernquist halo of a million", report.duration(seconds)]


def peak_bytes(count: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        scenario = Path(folder, "sphere.toml")
        scenario.write_text(f"G = 1\n[[group]]\ncount = {count}\nmodel.plummer = {{ mass = 1, scale_radius = 1 }}\n")
        words = [overheads.program(), "run", str(scenario), "--until=0.03", "--frames=2", f"--out={folder}/run"]
        # A child that is forked would start with this program's own peak.
        measured = subprocess.run(["time", "--format=%M", *words], check=True, capture_output=True, text=True)
        return 1024 * int(measured.stderr.split()[-1])


def memory() -> Rows:
    for millions in 1, 10:
        each = peak_bytes(millions * MILLION) / (millions * MILLION)
        yield [f"Peak memory of a whole run of {millions} million, with snapshots", f"{each:.0f} bytes a body"]


def gain(halo: pavane.Simulation, until: float) -> float:
    """How many times as fast block steps are as one shared step with the same greatest energy error."""

    def cost(dt: float | None) -> tuple[float, float]:
        sim = halo.copy()
        sim.set(integrator="leapfrog", dt=dt)
        start = time.perf_counter()
        errors = sim.run(until=until, frames=4).energy_errors
        return float(errors.max()), time.perf_counter() - start

    error, seconds = cost(None)
    shared = [cost(1 / 8)]
    while shared[-1][0] > error and len(shared) < 11:
        shared.append(cost(1 / 8 / 2 ** len(shared)))
    return float(np.exp(np.interp(np.log(error), *np.log(sorted(shared[-2:])).T))) / seconds


def steps() -> Rows:
    warnings.simplefilter("ignore", pavane.PavaneWarning)
    halo, sharper = (model("hernquist", 30_000) for _ in range(2))
    sharper.set(softening=0.005)
    with_bulge = pavane.Simulation(G=1)
    with_bulge.add_galaxy(
        "galaxy",
        {"model": "hernquist", "count": 30_000, "mass": 1, "scale_radius": 1},
        {"model": "hernquist", "count": 1000, "mass": 0.02, "scale_radius": 0.02},
    )
    yield ["Speed of block steps over that of a shared step, on a Hernquist halo", f"{gain(halo, 4):.1f}"]
    yield ["The same, with a sixth of its usual softening", f"{gain(sharper, 4):.1f}"]
    yield ["The same, about a bulge with a fiftieth of its mass and size", f"{gain(with_bulge, 1):.1f}"]


def examples() -> Rows:
    for name in EXAMPLES:
        yield [f"`pavane run {name}`", report.duration(overheads.command("run", name))]


def measure(block: str, description: str | None, *parts: Callable[[], Rows]) -> None:
    """The command that measures `parts`, for this `block` of the manual."""
    parser = argparse.ArgumentParser(description=description)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", choices=[part.__name__ for part in parts])
    choice.add_argument("--write", action="store_true", help="put the results in docs/")
    arguments = parser.parse_args()
    rows = (row for part in parts if arguments.only in (None, part.__name__) for row in part())
    results = report.table([f"measure, on {os.cpu_count()} cores", "result"], rows)
    print(results, end="")
    if arguments.write:
        report.rewrite(ROOT / "docs/performance.md", block, results)


if __name__ == "__main__":
    measure("galaxies", __doc__, sums, drawing, memory, steps, examples)
