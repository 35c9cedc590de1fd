"""One body of a simulation, and the ways to name one."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sized
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from pavane import _values
from pavane._native import Core
from pavane.errors import InputError, UnknownBodyError
from pavane.orbit import Orbit

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from pavane._native import _Pick, _Row
    from pavane._types import BodyKey, BodyKeys, BodyKeywords, Floats, Number, Vector
    from pavane.simulation import Simulation

Array = TypeVar("Array", bound="np.ndarray[Any, Any]")


class Body:
    """A handle on one body, from `sim[name]`, `sim[index]` or `sim.add`. It always shows the present state.

    >>> sim = pavane.load("outer-planets")
    >>> jupiter = sim["Jupiter"]
    >>> jupiter.mass = "10 Mjup"
    >>> jupiter.velocity = jupiter.velocity * 1.01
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
        """A read-only copy; assign a whole vector to change it."""
        return read_only(np.array(self._row()[4]))

    @position.setter
    def position(self, position: Vector) -> None:
        self.update(position=position)

    @property
    def velocity(self) -> Floats:
        """A read-only copy; assign a whole vector to change it."""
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
        core = self._sim._core
        core.update((self._id,), *described(changes, core))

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


def read_only(array: Array) -> Array:
    """`array`, which is a copy, locked so that a change to it is not taken for a change to the simulation."""
    array.setflags(write=False)
    return array


def pick(body: BodyKey, owner: Sized) -> _Pick:
    """One body of `owner`, as the native module takes it."""
    if isinstance(body, str):
        return body
    if isinstance(body, Body):
        # In another simulation its id may be another body's, and its name is the better guide.
        is_foreign = isinstance(owner, Core) and owner is not body._sim._core
        return is_foreign and body.name or (body._id,)
    if isinstance(body, (bool, np.bool_)) or not hasattr(body, "__index__") or np.ndim(body):  # type: ignore[arg-type]
        raise InputError(f"a body is picked by its name or its index, not by {type(body).__name__}")
    index, count = operator.index(body), len(owner)
    if not -count <= index < count:
        raise UnknownBodyError(f"there is no body at index {index}\n  there are {count}, counted from 0")
    return index % count


def picks(bodies: BodyKeys | None, owner: Sized) -> list[_Pick]:
    """The same for none, one, several, or a mask with a value for each."""
    if bodies is None:
        return []
    if isinstance(bodies, str) or not isinstance(bodies, Iterable) or getattr(bodies, "ndim", 1) == 0:
        return [pick(bodies, owner)]  # type: ignore[arg-type]
    items: list[Any] = bodies.tolist() if isinstance(bodies, np.ndarray) else list(bodies)
    if items and all(isinstance(item, (bool, np.bool_)) for item in items):
        if len(items) != len(owner):
            raise InputError(f"the mask has {len(items)} values, but there are {len(owner)} bodies")
        return [index for index, chosen in enumerate(items) if chosen]
    return [pick(item, owner) for item in items]


def described(keywords: Any, core: Core) -> tuple[dict[str, Any], list[_Pick]]:
    """The keys of a body, and the bodies that its orbit is around, as the native module takes them."""
    keys, around = {name: value for name, value in keywords.items() if value is not None}, []
    orbit = keys["orbit"]._placing() if isinstance(keys.get("orbit"), Orbit) else keys.get("orbit")
    if isinstance(orbit, dict):
        keys["orbit"] = {name: value for name, value in orbit.items() if name != "around"}
        around = picks(orbit.get("around"), core)
        if not keys["orbit"] and not around:
            raise InputError("the orbit is empty\n  give at least `around` and `a`")
    return {name: _values.plain(name, value) for name, value in keys.items()}, around
