"""Times the `pavane` command beside heyoka and REBOUND: `python benches/command.py [ROW ...]`.

Our time is the CPU time of the whole process on one thread: start-up, input, files and picture included. A peer's is
that of its integration alone, without compiling. Each is the best of several turns, taken alternately. Build with
`cargo build --release` first, and use a quiet Unix machine.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import heyoka
import numpy as np
import rebound
from numpy.typing import NDArray

Array = NDArray[np.float64]
Solver = Callable[[], Array]

PAVANE = os.environ.get("PAVANE", str(Path(__file__).resolve().parent.parent / "target/release/pavane"))
TURNS = 9
RANDOM = np.random.default_rng()


@dataclass
class Problem:
    """Bodies with G = 1, as rows of a mass and a state."""

    bodies: Array
    until: float


def pavane(*arguments: object) -> tuple[float, float]:
    """Runs the command, and returns its CPU time and its wall time."""

    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before, start = spent(), time.perf_counter()
    subprocess.run([PAVANE, *map(str, arguments)], check=True, stderr=subprocess.DEVNULL)
    return spent() - before, time.perf_counter() - start


def read_bodies(path: Path) -> Array:
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=(2, 4, 5, 6, 7, 8, 9))


def example(scratch: Path, name: str, until: float, gravitational_constant: float = 1) -> Problem:
    pavane("convert", name, scratch / "example.csv")
    return Problem(read_bodies(scratch / "example.csv") * [gravitational_constant, 1, 1, 1, 1, 1, 1], until)


def comet() -> Problem:
    """2000 orbits with e = 0.99, from apocentre."""
    state = np.outer([-1e-3, 0.999], [1.99, 0, 0, 0, np.sqrt(0.01 / 1.99), 0])
    return Problem(np.column_stack([[0.999, 1e-3], state]), 4000 * np.pi)


def plummer(count: int, speed: float, until: float) -> Problem:
    radii = ((0.999 * RANDOM.random(count)) ** (-2 / 3) - 1) ** -0.5
    directions = RANDOM.normal(size=(count, 3))
    positions = directions * (radii / np.linalg.norm(directions, axis=1))[:, None]
    return Problem(np.column_stack([np.full(count, 1 / count), positions, RANDOM.normal(0, speed, (count, 3))]), until)


def taylor(problem: Problem) -> Solver:
    masses, state = problem.bodies[:, 0], problem.bodies[:, 1:].ravel()
    solver = heyoka.taylor_adaptive(heyoka.model.nbody(len(masses), masses=list(masses)), state, fast_math=True)

    def solve() -> Array:
        solver.time, solver.state[:] = 0.0, state
        solver.propagate_until(problem.until)
        return np.array(solver.state.reshape(-1, 6)[:, :3])

    return solve


def by_rebound(problem: Problem, integrator: str = "ias15", step: float = 0.001) -> Solver:
    start = rebound.Simulation()
    start.dt, start.integrator = step, integrator
    for mass, x, y, z, vx, vy, vz in problem.bodies:
        start.add(m=mass, x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)

    def solve() -> Array:
        simulation, positions = start.copy(), np.empty((len(problem.bodies), 3))
        simulation.integrate(problem.until)
        simulation.serialize_particle_data(xyz=positions)
        return positions

    return solve


def race(scratch: Path, problem: Problem, peer: Callable[[Problem], Solver], *flags: str) -> str:
    table, out, solve = scratch / "bodies.csv", scratch / "run", peer(problem)
    np.savetxt(table, problem.bodies, delimiter=",", header="mass,x,y,z,vx,vy,vz", comments="")
    ours, theirs = np.inf, np.inf
    for _ in range(TURNS):
        shutil.rmtree(out, ignore_errors=True)
        settings = "--G=1", f"--until={problem.until!r}", "--frames=1", "--threads=1"
        ours = min(ours, pavane("run", table, "--out", out, *settings, *flags)[0])
        start = time.process_time()
        expected = solve()
        theirs = min(theirs, time.process_time() - start)
    gap = np.median(np.linalg.norm(read_bodies(out / "final.csv")[:, 1:4] - expected, axis=1))
    return f"{theirs / ours:5.2f}x  {ours * 1e3:6.1f} ms against {theirs * 1e3:7.1f} ms, positions {gap:.0e} apart"


def alone(scratch: Path, *flags: str) -> str:
    def turn() -> float:
        shutil.rmtree(scratch / "run", ignore_errors=True)
        return pavane("run", "figure-eight", "--out", scratch / "run", *flags)[1]

    return f"        {min(turn() for _ in range(TURNS)) * 1e3:6.1f} ms by the wall clock"


def main(names: list[str]) -> None:
    heyoka.set_nthreads(1)
    step = 2.0**-20
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        leapfrog = partial(by_rebound, integrator="leapfrog", step=step), "--integrator=leapfrog", f"--dt={step!r}"
        rows: dict[str, Callable[[], str]] = {
            "eight": lambda: race(scratch, example(scratch, "figure-eight", 6325.91398), taylor),
            "giants": lambda: race(scratch, example(scratch, "outer-planets", 1e5, 39.476926408897626), taylor),
            "comet": lambda: race(scratch, comet(), taylor),
            "cluster": lambda: race(scratch, plummer(64, 0.3, 3.0), by_rebound),
            "direct": lambda: race(scratch, plummer(4096, 0, 20 * step), *leapfrog),
            "trivial": lambda: alone(scratch),
            "frames": lambda: alone(scratch, "--frames=100000"),
        }
        for name in names or rows:
            print(f"{name:8} {rows[name]()}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
