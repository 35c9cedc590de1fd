"""The bodies that the codes are timed on, all with G = 1, and how an answer is judged."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import isqrt
from typing import Any

import numpy as np
import pavane
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]

#: 5 × 13 × 17, the hypotenuse of thirteen whole right triangles.
HYPOTENUSE = 1105
#: The cosine and the sine of thirteen angles, times `HYPOTENUSE`.
TURNS = [
    (leg, other)
    for leg in range(1, HYPOTENUSE)
    if leg < (other := isqrt(HYPOTENUSE**2 - leg**2)) and leg**2 + other**2 == HYPOTENUSE**2
]


def position_error(found: Array, exact: Array) -> float:
    """The greatest distance of a body from its place."""
    return float(np.linalg.norm((found - exact)[:, :3], axis=1).max())


def velocity_error(found: Array, exact: Array) -> float:
    """The greatest relative error in a body's velocity."""
    return float((np.linalg.norm((found - exact)[:, 3:], axis=1) / np.linalg.norm(exact[:, 3:], axis=1)).max())


@dataclass
class Problem:
    masses: Array
    #: A row for each body: its position, then its velocity.
    state: Array
    until: float
    error: Callable[[Array, Array], float] = position_error

    def __post_init__(self) -> None:
        # Whole multiples of the hypotenuse turn without rounding. No number moves by over 1e-12 of the largest.
        grain = HYPOTENUSE * np.spacing(4 * np.abs(self.state).max())
        self.state = np.round(self.state / grain) * grain

    def copies(self, exact: Array) -> Iterator[tuple[Array, Array]]:
        """Starts and `exact` ends, turned about the z axis. Each is the same problem, but rounds in its own way."""
        for turn in TURNS:
            yield turned(self.state, *turn), turned(exact, *turn)


def turned(state: Array, cosine: int, sine: int) -> Array:
    x, y = state[:, 0::3] / HYPOTENUSE, state[:, 1::3] / HYPOTENUSE
    result = state.copy()
    result[:, 0::3], result[:, 1::3] = cosine * x - sine * y, sine * x + cosine * y
    return result


def example(name: str, until: float) -> Problem:
    sim = pavane.load(name)
    return Problem(sim.G * sim.masses, np.hstack([sim.positions, sim.velocities]), until)


def comet(eccentricity: float, orbits: int) -> Problem:
    """From apocentre, with a semi-major axis of 1."""
    relative = [1 + eccentricity, 0, 0, 0, np.sqrt((1 - eccentricity) / (1 + eccentricity)), 0]
    return Problem(np.array([0.999, 0.001]), np.outer([-0.001, 0.999], relative), 2 * np.pi * orbits)


def plummer(count: int, speed: float, seed: int) -> tuple[Array, Array]:
    """The masses and the state of a Plummer sphere of mass 1 and scale 1, with normal velocities."""
    random = np.random.default_rng(seed)
    # The outermost thousandth of the mass is left out, since it reaches to any distance.
    radii = (random.uniform(0, 0.999, (count, 1)) ** (-2 / 3) - 1) ** -0.5
    directions = random.normal(size=(count, 3))
    positions = radii * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    return np.full(count, 1 / count), np.hstack([positions, random.normal(0, speed, (count, 3))])
