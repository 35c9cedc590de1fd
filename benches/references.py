"""Answers in long double, which has 11 more bits than the codes that they judge. None of them uses Pavane."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path

import heyoka
import numpy as np

from problems import Array, Problem

Reference = Callable[[Problem], Array]
Long = np.longdouble


def remembered(reference: Reference, problem: Problem, folder: Path) -> Array:
    """Keeps the answer in `folder` for as long as neither the problem nor the reference's source changes."""
    if np.finfo(Long).eps > 1e-18:
        raise SystemExit("the references need a long double that is wider than a double, as Linux has")
    question = f"{inspect.getsource(reference)}{problem.until!r}".encode() + problem.masses.tobytes()
    file = folder / f"{hashlib.sha256(question + problem.state.tobytes()).hexdigest()[:16]}.npy"
    if not file.exists():
        np.save(file, reference(problem))
    return np.asarray(np.load(file))


def taylor(problem: Problem) -> Array:
    """heyoka, with compensated sums."""
    system = heyoka.model.nbody(len(problem.masses), masses=list(problem.masses.astype(Long)))
    start = problem.state.astype(Long).ravel()
    solver = heyoka.taylor_adaptive(system, start, fp_type=Long, high_accuracy=True, compact_mode=True)
    solver.propagate_until(Long(problem.until))
    return np.array(solver.state).reshape(-1, 6)


def kepler(problem: Problem) -> Array:
    """Two bound bodies, by the f and g functions of the change in eccentric anomaly."""
    masses, state, time = problem.masses.astype(Long), problem.state.astype(Long), Long(problem.until)
    total = masses.sum()
    centre, (position, velocity) = masses @ state / total, np.split(state[1] - state[0], 2)
    distance = np.sqrt(position @ position)
    axis = 1 / (2 / distance - velocity @ velocity / total)
    rate = np.sqrt(total / axis**3)
    e_cosine, e_sine = 1 - distance / axis, position @ velocity / (rate * axis**2)

    # Bisection, which cannot fail at a high eccentricity as Newton's method can.
    low, high = rate * time - 2, rate * time + 2
    for _ in range(80):
        angle = (low + high) / 2
        early = angle - e_cosine * np.sin(angle) + e_sine * (1 - np.cos(angle)) < rate * time
        low, high = (angle, high) if early else (low, angle)

    sine, versine = np.sin(angle), 1 - np.cos(angle)
    end = (1 - axis / distance * versine) * position + (distance / axis * sine + e_sine * versine) / rate * velocity
    last = np.sqrt(end @ end)
    end_velocity = -rate * axis**2 * sine / (last * distance) * position + (1 - axis / last * versine) * velocity
    centre[:3] += time * centre[3:]
    return np.asarray(centre + np.outer([-masses[1] / total, masses[0] / total], np.concatenate([end, end_velocity])))


def instant(problem: Problem) -> Array:
    """A time so short that the pulls do not change, so that every integrator has the same answer."""
    state, time = problem.state.astype(Long), Long(problem.until)
    positions, velocities = state[:, :3], state[:, 3:]
    pulls = np.empty_like(positions)
    for body, position in enumerate(positions):
        offsets = positions - position
        squares = (offsets**2).sum(axis=1)
        squares[body] = np.inf
        pulls[body] = problem.masses / (squares * np.sqrt(squares)) @ offsets
    return np.hstack([positions + time * (velocities + time / 2 * pulls), velocities + time * pulls])
