"""How swarms and the search for contacts scale. docs/performance.md describes the method."""

import subprocess
import tempfile
from functools import partial

import numpy as np
import pavane

import overheads
import report
from galaxies import Rows, best, measure

EXAMPLES = "l4-swarm", "trojans", "sun-earth-l1", "step-splitting", "merging-cloud"


def run(start: pavane.Simulation, until: float) -> None:
    start.copy().run(until=until)


def swarm() -> Rows:
    def sized(count: int, threads: int = 1, collisions: str = "merge") -> partial[None]:
        changes = {"group.count": count, "collisions.outcome": collisions}
        return partial(run, pavane.load("l4-swarm", threads=threads, approaches=None, set=changes), 250)

    few, one, two, points = best(sized(100), sized(20_000), sized(20_000, 2), sized(20_000, 1, "ignore"))
    yield ["100 asteroids of `l4-swarm` for 250 days, on one thread", report.duration(few)]
    yield ["Each of 20,000", report.duration(one / 20_000)]
    yield ["Their speed on two threads, over that on one", f"{one / two:.2f}"]
    yield ["Their time with contacts, over that without", f"{one / points:.2f}"]


def memory() -> Rows:
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--set=group.count=1000000", "--until=20", "--frames=2", f"--out={folder}/run"]
        words = ["time", "--format=%M", overheads.program(), "run", "l4-swarm", *flags]
        peak = 1024 * int(subprocess.run(words, check=True, capture_output=True, text=True).stderr.split()[-1])
    yield ["Peak memory of a whole run of a million", f"{peak / 1e6:.0f} bytes each"]


def contacts() -> Rows:
    points = pavane.Simulation(G=1, integrator="leapfrog", dt=0.01, threads=1)
    points.add_model("plummer", count=100_000, mass=1, scale_radius=1)
    sized = points.copy()
    sized.radii = np.full(len(sized), 1e-4)
    without, with_radii = best(*(partial(run, sim, 0.4) for sim in (points, sized)), turns=3)
    yield [
        "Time of leapfrog steps of 100,000 bodies that merge, over that without radii",
        f"{with_radii / without:.2f}",
    ]


def examples() -> Rows:
    for name in EXAMPLES:
        yield [f"`pavane run {name}`", report.duration(overheads.command("run", name))]


if __name__ == "__main__":
    measure("swarms", __doc__, swarm, memory, contacts, examples)
