"""What it costs to call Pavane, apart from the physics. Each time is the best of several, by the wall clock."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pavane

TURNS = 9


@dataclass(frozen=True)
class Overhead:
    title: str
    #: Takes one turn, and returns its seconds.
    turn: Callable[[], float]

    def best(self) -> float:
        return min(self.turn() for _ in range(TURNS))


def idle_run() -> float:
    sim, calls = pavane.load("figure-eight"), 2000
    sim.run(until=1)
    return timeit.timeit(lambda: sim.run(until=1), number=calls) / calls


def adding(count: int) -> float:
    random, sim = np.random.default_rng(0), pavane.Simulation(G=1)
    masses, positions, velocities = random.random(count), random.random((count, 3)), random.random((count, 3))
    return timeit.timeit(lambda: sim.add_many(masses, positions, velocities), number=1)


def first_use() -> float:
    script = "import numpy, timeit; print(timeit.timeit('import pavane; pavane.Simulation(G=1)', number=1))"
    return float(subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.PIPE).stdout)


def program() -> str:
    """$PAVANE, or the `pavane` on the path, or the one beside this Python."""
    name = os.environ.get("PAVANE")
    found = shutil.which(name or "pavane") or (not name and shutil.which("pavane", path=Path(sys.executable).parent))
    if not found:
        raise SystemExit(f"cannot find the command {name or 'pavane'}: give its path in PAVANE")
    return found


def program_kind() -> str:
    with open(program(), "rb") as file:
        return "the package's script, which starts Python" if file.read(2) == b"#!" else "the standalone binary"


def command(*arguments: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        words, before = [program(), *arguments, "--out", f"{folder}/run"], time.perf_counter()
        subprocess.run(words, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return time.perf_counter() - before
