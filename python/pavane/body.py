"""One body of a simulation."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from pavane._copies import read_only
from pavane.errors import InputError, UnknownBodyError

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from pavane._native import _Row
    from pavane._types import BodyKeys, BodyKeywords, Floats, Number, Vector
    from pavane.orbit import Orbit
    from pavane.simulation import Simulation


class Body:
    """A handle on one body, from `sim[name]`, `sim[index]` or `sim.add`. It always shows the present state.

    >>> sim = pavane.load("outer-planets")
    >>> jupiter = sim["Jupiter"]
    >>> jupiter.mass = "10 Mjup"
    >>> jupiter.velocity *= 1.01
    >>> round(jupiter.mass, 4)
    0.0095
    """

    __slots__ = ("_id", "_sim")

    def __init__(self, sim: Simulation, id: int) -> None:
        self._sim, self._id = sim, id

    def _row(self) -> _Row:
        return self._sim._core.row((self._id,))

    @property
    def id(self) -> int:
        """Its number in the order of adding, which never changes and is never reused."""
        return self._id

    @property
    def index(self) -> int:
        """Its row in the simulation's arrays, which changes when an earlier body is removed."""
        return self._sim._core.index((self._id,))

    @property
    def name(self) -> str:
        """Empty if it has none."""
        return self._row()[1]

    @name.setter
    def name(self, name: str) -> None:
        self.update(name=name)

    @property
    def mass(self) -> float:
        """0 for a test particle, which is pulled but does not pull."""
        return self._row()[2]

    @mass.setter
    def mass(self, mass: Number) -> None:
        self.update(mass=mass)

    @property
    def radius(self) -> float:
        """0 for a point."""
        return self._row()[3]

    @radius.setter
    def radius(self, radius: Number) -> None:
        self.update(radius=radius)

    @property
    def position(self) -> Floats:
        """A read-only copy; assign a whole vector, or use `+=`, to change it."""
        return read_only(np.array(self._row()[4]))

    @position.setter
    def position(self, position: Vector) -> None:
        self.update(position=position)

    @property
    def velocity(self) -> Floats:
        """A read-only copy; assign a whole vector, or use `+=`, to change it."""
        return read_only(np.array(self._row()[5]))

    @velocity.setter
    def velocity(self, velocity: Vector) -> None:
        self.update(velocity=velocity)

    @property
    def pinned(self) -> bool:
        """Whether it pulls but never moves."""
        return self._row()[6]

    @pinned.setter
    def pinned(self, pinned: bool) -> None:
        self.update(pinned=pinned)

    def update(self, **changes: Unpack[BodyKeywords]) -> None:
        """Changes any of the keywords of `Simulation.add` at once. An `orbit` replaces the whole of the old one.

        >>> saturn = pavane.load("outer-planets")["Saturn"]
        >>> saturn.update(mass=0, orbit=dict(around="Sun", a=4, e=0.25))
        >>> round(saturn.orbit().q, 9)
        3.0
        """
        for name in (name for name, value in changes.items() if value is None):
            raise InputError(f"`{name}` cannot be None")
        self._sim._core.update((self._id,), *self._sim._described(changes))

    def orbit(self, around: BodyKeys | None = None) -> Orbit[float]:
        """Its elements: see `Simulation.orbit`."""
        return self._sim.orbit(self, around)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Body) and (self._sim, self._id) == (other._sim, other._id)

    def __hash__(self) -> int:
        return hash((self._sim, self._id))

    def __repr__(self) -> str:
        try:
            _, name, mass, _, position, velocity, pinned = self._row()
        except UnknownBodyError:
            return f"<Body with id {self._id}, which is gone>"
        position_text, velocity_text = (", ".join(f"{x:.6g}" for x in vector) for vector in (position, velocity))
        motion = "pinned" if pinned else f"velocity ({velocity_text})"
        return f"<Body {name or self.index!r}: mass {mass:.6g}, position ({position_text}), {motion}>"
