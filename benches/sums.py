"""One sum of gravity by a tree, beside falcON's."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pavane
from numpy.typing import NDArray
from tambora.dynamics.forces.self_gravity.falcON._falcon import gravity as falcon

from problems import Array, plummer

#: The bodies whose error is measured.
SAMPLE = 1000


@dataclass
class TreeSum:
    title: str
    count: int

    def run(self) -> list[tuple[str, float, float]]:
        """For each code and setting, its CPU time and the 99th percentile of its relative error."""
        masses, state = plummer(self.count, speed=0, seed=1)
        positions = np.ascontiguousarray(state[:, :3])
        exact = np.array([pull(positions, masses, index) for index in range(SAMPLE)])

        def score(call: Callable[[], Array], rows: NDArray[np.intp] | slice, turns: int) -> tuple[float, float]:
            times = []
            for _ in range(turns):
                start, found = time.process_time(), call()
                times.append(time.process_time() - start)
            errors = np.linalg.norm(found[rows] - exact, axis=1) / np.linalg.norm(exact, axis=1)
            return min(times), float(np.percentile(errors, 99))

        # falcON is quickest on bodies that are near their neighbours in memory. Pavane gets them unsorted.
        order = np.lexsort(np.floor(positions * 8).T)
        ordered, places = positions[order], np.argsort(order)[:SAMPLE]
        results = [
            ("falcON, `theta=0.4`", *score(lambda: falcon(ordered, masses, 0.0, theta=0.4, kernel=0)[0], places, 2))
        ]
        for accuracy in 1e-2, 1e-3:
            ours = partial(pavane.accelerations, positions, masses, accuracy=accuracy, threads=1)
            results.append((f"Pavane, `accuracy={accuracy}`", *score(ours, slice(SAMPLE), 5)))
        return results


def pull(positions: Array, masses: Array, index: int) -> Array:
    apart = positions - positions[index]
    squares = np.einsum("ij,ij->i", apart, apart)
    squares[index] = np.inf
    return np.asarray((masses / (squares * np.sqrt(squares))) @ apart)
