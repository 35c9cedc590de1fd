"""What the analyses of a `Result` give back, and the spectrum of any series."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pavane import _native
from pavane.errors import InputError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from pavane._types import Floats


class Hosts(NamedTuple):
    """A body's host at each frame. While it is the heaviest, and once it is gone, the id is -1 and the name empty.

    `bound` says whether the two would stay together if they were alone.
    """

    ids: NDArray[np.int64]
    names: list[str]
    bound: NDArray[np.bool_]


class Approach(NamedTuple):
    """The nearest that a body came to another: the distance between their centres, when, and at what relative speed.

    `evidence` is the kind of event that gave these exactly: "approach", "merge", "bounce" or "contact". Otherwise it is
    "interpolated", or "frame" if the least distance is that of a frame.
    """

    id: int
    name: str
    distance: float
    time: float
    speed: float
    evidence: str


class Line(NamedTuple):
    """A sine wave within a series. Its amplitude is half its swing."""

    period: float
    amplitude: float


class Spectrum(NamedTuple):
    """The amplitude at each period, longest first; and the strongest peaks, each placed between those periods."""

    periods: Floats
    amplitudes: Floats
    lines: list[Line]


class Steps(NamedTuple):
    """The steps in each stretch of a run, and the times at which those end.

    The stretches are the base steps of step doubling if `are_substeps`, and otherwise the intervals between frames.
    `histogram` has the heights of the bars and their edges, as from `numpy.histogram`.
    """

    times: Floats
    counts: Floats
    are_substeps: bool
    histogram: tuple[Floats, Floats]


def spectrum(times: ArrayLike, values: ArrayLike, count: int = 5) -> Spectrum:
    """The periods in any series, from its longest stretch of finite values at evenly spaced times.

    >>> times = np.arange(1000.0)
    >>> line = pavane.spectrum(times, 3 * np.sin(2 * np.pi * times / 7.25)).lines[0]
    >>> round(line.period, 6), round(line.amplitude, 6)
    (7.25, 3.0)
    """
    return from_terms(_native.spectrum_of(_series("times", times), _series("values", values), checked_count(count)))


def _series(name: str, numbers: ArrayLike) -> Floats:
    """A masked value is a gap."""
    array = np.asarray(numbers)
    if array.ndim != 1 or array.dtype.kind not in "biuf":
        raise InputError(f"`{name}` must be one row of real numbers, not {array.dtype} of shape {array.shape}")
    return np.where(getattr(numbers, "mask", False), np.nan, array).astype(np.float64)


def from_terms(terms: _native._Spectrum) -> Spectrum:
    """From the native module's tuple."""
    periods, amplitudes, lines = terms
    return Spectrum(periods, amplitudes, [Line(*line) for line in lines])


def checked_count(count: int) -> int:
    """Refuses what is no number of things to list."""
    if isinstance(count, bool) or not hasattr(count, "__index__") or count < 1:
        raise InputError(f"`count` must be a whole number of 1 or more, not {count!r}")
    return min(operator.index(count), 2**31)
