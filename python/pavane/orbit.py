"""Orbital elements."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

if TYPE_CHECKING:
    from pavane._types import BodyKeys, Floats

Element = TypeVar("Element")


@dataclass(frozen=True, eq=False, repr=False)
class Orbit(Generic[Element]):
    """Osculating elements: numbers for one body at one time, or arrays over frames or bodies. Angles are in degrees.

    In an array, an orbit that does not exist is NaN. One of numbers can place another body, as `orbit=`.

    >>> orbit = pavane.load("outer-planets")["Jupiter"].orbit(around="Sun")
    >>> round(orbit.a, 1), round(orbit.period, 1)
    (5.2, 11.9)

    Attributes:
        a: The semi-major axis: negative for a hyperbola, infinite for a parabola.
        q: The least distance.
        e: The eccentricity.
        i: The inclination to the x-y plane.
        node: The longitude of the ascending node; 0 for an orbit in that plane.
        periapsis: The argument of periapsis; 0 for a circle.
        true_anomaly: The angle from periapsis, from -180 to 180.
        mean_anomaly: Negative before periapsis; NaN for a parabola.
        period: Infinite for an open orbit.
        around: The body or bodies at its centre.
    """

    a: Element
    q: Element
    e: Element
    i: Element
    node: Element
    periapsis: Element
    true_anomaly: Element
    mean_anomaly: Element
    period: Element
    around: BodyKeys | None

    def __repr__(self) -> str:
        values = {field.name: getattr(self, field.name) for field in fields(self)[:-1]}
        if isinstance(self.a, np.ndarray):
            return f"<Orbit around {self.around!r}: {', '.join(values)}, each of {len(self.a):,} values>"
        return f"<Orbit around {self.around!r}: {', '.join(f'{name}={value:.6g}' for name, value in values.items())}>"

    def _placing(self) -> dict[str, Any]:
        """The elements that place a body, whatever the conic."""
        return {name: getattr(self, name) for name in ("around", "q", "e", "i", "node", "periapsis", "true_anomaly")}


def from_rows(rows: Floats, around: BodyKeys | None) -> Orbit[Floats]:
    """From the native module's table, which has a row for each orbit."""
    return Orbit(*rows.T, around=around)  # type: ignore[misc]
