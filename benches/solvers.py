"""Each code behind one interface, on one thread and at its fastest settings."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import heyoka
import numpy as np
import pavane
import rebound

from problems import Array, Problem

#: From the first state to the last. This alone is timed.
Solve = Callable[[Array], Array]


@dataclass(frozen=True)
class Solver:
    """Its two names identify it. In a plot, those with the same `method` share a line."""

    method: str
    setting: str
    #: Does what is not timed, such as compiling.
    prepare: Callable[[Problem], Solve] = field(compare=False)


def spelt(settings: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in settings.items()).replace("e-0", "e-")


def ours(method: str, **settings: Any) -> Solver:
    """Its time includes making the simulation, checking the bodies and measuring their energy."""

    def prepare(problem: Problem) -> Solve:
        def solve(state: Array) -> Array:
            sim = pavane.Simulation(G=1, threads=1, **settings)
            sim.add_many(problem.masses, state[:, :3], state[:, 3:])
            sim.run(until=problem.until, progress=False)
            return np.hstack([sim.positions, sim.velocities])

        return solve

    return Solver(f"Pavane {method}", spelt(settings), prepare)


def gauss(**settings: Any) -> Solver:
    return ours("gauss", **settings)


def leapfrog(dt: float, order: int = 2) -> Solver:
    return ours(f"leapfrog, order {order}", integrator="leapfrog", dt=dt, order=order, gravity="direct")


def taylor(**settings: Any) -> Solver:
    def prepare(problem: Problem) -> Solve:
        heyoka.set_nthreads(1)
        system = heyoka.model.nbody(len(problem.masses), masses=list(problem.masses))
        solver = heyoka.taylor_adaptive(system, problem.state.ravel(), fast_math=True, **settings)

        def solve(state: Array) -> Array:
            solver.time, solver.state[:] = 0.0, state.ravel()
            solver.propagate_until(problem.until)
            return np.array(solver.state).reshape(-1, 6)

        return solve

    return Solver("heyoka", spelt(settings), prepare)


def ias15(**options: Any) -> Solver:
    return by_rebound("IAS15", **options)


def by_rebound(integrator: str, dt: float | None = None, **options: Any) -> Solver:
    def prepare(problem: Problem) -> Solve:
        start = rebound.Simulation()
        start.dt, start.integrator = dt or start.dt, integrator.lower()
        for option, value in options.items():
            setattr(start.integrator, option, value)
        for mass in problem.masses:
            start.add(m=mass)

        def solve(state: Array) -> Array:
            sim, end = start.copy(), np.empty_like(state)
            sim.set_serialized_particle_data(xyzvxvyvz=state)
            sim.integrate(problem.until)
            sim.serialize_particle_data(xyzvxvyvz=end)
            return end

        return solve

    return Solver(f"REBOUND {integrator}", spelt(options if dt is None else {"dt": dt} | options), prepare)
