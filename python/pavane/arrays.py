"""Gravity on arrays alone, with no simulation to set up."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pavane import _native, _values
from pavane._progress import Display
from pavane.errors import InputError, RunError, as_keywords, warn

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

    from pavane._types import Floats, MotionKeywords, Number, Progress


def _settings(**keywords: Any) -> list[tuple[str, Any]]:
    has_neither = keywords.get("G") is None and keywords.get("units") is None
    return _values.settings(keywords | {"G": 1.0} if has_neither else keywords)


def _field(positions: ArrayLike, masses: ArrayLike, **keywords: Any) -> tuple[_native.Field, Floats, Floats]:
    if keywords.pop("box") is not None:
        raise InputError("this version of Pavane has no periodic space\n  leave `box` out")
    field = _native.Field(_settings(**keywords))
    rows = _values.vectors("positions", positions, field.units())
    return field, rows, _values.scalars("masses", masses, field.units(), rows.shape[:1])


def accelerations(
    positions: ArrayLike,
    masses: ArrayLike,
    G: Number | None = None,
    softening: Number = 0,
    kernel: str = "spline",
    gravity: str = "auto",
    accuracy: float = 1e-3,
    box: Number | None = None,
    threads: int | None = None,
    device: str = "cpu",
    *,
    units: Any = None,
) -> Floats:
    """The acceleration of each body from all the others, as an (N, 3) array.

    >>> pavane.accelerations([[0, 0, 0], [2, 0, 0]], [8, 4])
    array([[ 1.,  0.,  0.],
           [-2.,  0.,  0.]])

    Args:
        positions: (N, 3), or (N, 2) in a plane.
        masses: (N,), or one for all. A body with none is pulled but does not pull.
        G: 1, unless `units` are given.
        softening: The length within which the pull is softened.
        kernel: The shape of the softening: "spline" or "plummer".
        gravity: "direct", "fmm", "barnes-hut", or "auto" for the quickest.
        accuracy: The relative error that 99% of the bodies stay within: down to 1e-9 for a tree.
        box: Only `None`, for open space.
        threads: The most to use; by default one for each core. They never change a bit of the result.
        device: Only "cpu".
        units: Those of the arrays and of the result, such as ("pc", "Myr", "Msun"). Quantities need them.
    """
    field, *arrays = _field(**locals())
    return field.accelerations(*arrays)


def potentials(
    positions: ArrayLike,
    masses: ArrayLike,
    G: Number | None = None,
    softening: Number = 0,
    kernel: str = "spline",
    gravity: str = "auto",
    accuracy: float = 1e-3,
    box: Number | None = None,
    threads: int | None = None,
    device: str = "cpu",
    *,
    units: Any = None,
) -> Floats:
    """The potential energy for unit mass at each body, as an (N,) array. The arguments are those of `accelerations`.

    >>> pavane.potentials([[0, 0, 0], [2, 0, 0]], [8, 4])
    array([-2., -4.])
    """
    field, *arrays = _field(**locals())
    return field.potentials(*arrays)


def ensemble(
    masses: ArrayLike,
    positions: ArrayLike,
    velocities: ArrayLike,
    G: Number | None = None,
    until: Number | None = None,
    threads: int | None = None,
    *,
    progress: Progress = None,
    **settings: Unpack[MotionKeywords],
) -> tuple[Floats, Floats]:
    """Runs many small systems on all cores, and returns their last positions and velocities.

    Each member gets the bits that it would get alone.

    >>> sim = pavane.load("figure-eight")
    >>> nudges = np.random.default_rng(1).normal(0, 1e-3, (100, 3, 3))
    >>> positions, velocities = pavane.ensemble(sim.masses, sim.positions + nudges, sim.velocities, until=10)
    >>> positions.shape
    (100, 3, 3)

    Args:
        masses: (N,) for all members, or (members, N).
        positions: (members, N, 3), or (N, 3) for all members.
        velocities: The same.
        G: 1, unless `units` are given.
        until: The end time.
        threads: The most to use; by default one for each core.
        progress: As for `Simulation.run`.
        **settings: Those of `Simulation` that bear on the motion, such as `units`, `integrator` and `softening`.

    Raises:
        RunError: If any member cannot go on. The others are finished first, and the error's `result` holds the two
            arrays, with NaN for those that failed.
    """
    display = Display(progress)
    runner = _native.Ensemble(_settings(G=G, until=until, threads=threads, **settings))
    motion = _values.members({"positions": positions, "velocities": velocities}, runner.units())
    shape = motion[0].shape
    columns = [_values.scalars("masses", masses, runner.units(), shape[:2]), None, *motion]
    try:
        last_positions, last_velocities, failures, warnings = runner.run(shape[0], columns, display)
    finally:
        display.close()
    result = last_positions.reshape(shape), last_velocities.reshape(shape)
    if warnings:
        warn([_remark(warnings, shape[0], "may be inaccurate")])
    if failures:
        error = RunError(as_keywords(_remark(failures, shape[0], "could not go on")))
        error.result = result
        raise error
    return result


def _remark(remarks: list[tuple[int, str]], members: int, what: str) -> str:
    first, message = remarks[0]
    return f"{len(remarks):,} of {members:,} members {what}; in member {first}, {message}"
