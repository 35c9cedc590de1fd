"""What happened in a run, and how far its paths can be trusted."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from pavane._types import Floats

_COLUMNS = ("time", "kind", "body", "other", "distance", "speed", "body_id", "other_id")


def as_dict(row: tuple[Any, ...]) -> dict[str, Any]:
    """An event under the headings of `events.csv`."""
    return dict(zip(_COLUMNS, row, strict=True))


class Loss(NamedTuple):
    """What events have taken from the motion: as heat or spin, or with the bodies that were removed."""

    energy: float
    momentum: Floats
    angular_momentum: Floats


class Verification(NamedTuple):
    """How a run differs from a tighter one. The arrays have a row for each body of the simulation."""

    #: In position: at the end, or when both last had the body. It is infinite if only one of them lost it.
    differences: Floats
    #: The time up to which the difference stayed within `limit`.
    trusted_until: Floats
    limit: float
    verdict: str

    def __repr__(self) -> str:
        return f"<Verification: {self.verdict}>"
