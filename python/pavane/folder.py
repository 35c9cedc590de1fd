"""The folder that a run wrote."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pavane import _native, _tables, _values
from pavane._picking import Among
from pavane.analysis import Approach, Steps, checked_count
from pavane.errors import InputError
from pavane.events import as_dict
from pavane.result import Result, Track

if TYPE_CHECKING:
    import pathlib

    from pavane._types import BodyKey, BodyKeys, Floats, Measure, Path, PlotKind, Units


def open_run(path: Path) -> RunFolder:
    """The folder that `pavane run` or `sim.run(out=...)` wrote. Nothing is read until you ask for it.

    >>> _ = pavane.load("figure-eight").run(until=10, frames=100, out="eight")
    >>> run = pavane.open_run("eight")
    >>> run.summary["status"], run.times.shape
    ('finished', (101,))
    >>> run.read(only="Clotho", frames=slice(-5, None)).positions.shape
    (5, 1, 3)

    `pavane.load(path)` gives its last state as a simulation, which goes on to the same bits.
    """
    return RunFolder(path)


class RunFolder(Result):
    """A `Result` on disk, as of its last checkpoint; the run may still be going.

    `positions` and `velocities` read the whole trajectory, and keep it. `read` takes a part of one that is too large.
    """

    __slots__ = ("_cache", "_folder", "_path", "_stamp")

    def __init__(self, path: Path, token: object = None) -> None:
        _native.Folder(path := _values.path(path))
        self._token = token
        # The working folder may change before anything is read.
        self._path = os.path.join(os.getcwd(), path)
        self._folder = _native.Folder(self._path)
        self._stamp = ""
        self._cache: dict[str, Any] = {}

    def _known(self) -> dict[str, Any]:
        """What has been read, unless the run has been saved again since."""
        if (stamp := self._folder.summary()) != self._stamp:
            self._stamp, self._cache = stamp, {}
        return self._cache

    def _frames(self) -> _native._Frames:
        if "frames" not in (known := self._known()):
            known["frames"] = self._folder.frames(None, None)
        frames: _native._Frames = known["frames"]
        return frames

    def _cast(self) -> _native.Cast:
        if "cast" not in (known := self._known()):
            known["cast"] = (known.get("frames") or self._folder.frames(None, []))[0]
        cast: _native.Cast = known["cast"]
        return cast

    def _source(self) -> _native._Source:
        source: _native._Source = self._known().get("frames", self._folder)
        return source

    @property
    def path(self) -> pathlib.Path:
        """Where it is."""
        import pathlib

        return pathlib.Path(self._path)

    @property
    def summary(self) -> dict[str, Any]:
        """`summary.json`: status, time, steps, energy_error and more."""
        import json

        return dict(json.loads(self._folder.summary()))

    @property
    def units(self) -> Units | None:
        """The units of length, time and mass, if the run has any."""
        units = self.summary["units"]
        return None if units is None else (units[0], units[1], units[2])

    @property
    def diagnostics(self) -> dict[str, Floats]:
        """The columns of `diagnostics.csv`: energy, momenta, errors and step counts at each frame."""
        if "diagnostics" not in (known := self._known()):
            known["diagnostics"] = self._folder.diagnostics()
        return dict(known["diagnostics"])

    @property
    def times(self) -> Floats:
        """(frames,)"""
        return self._frames()[1] if "frames" in self._known() else self.diagnostics["time"]

    @property
    def energy_errors(self) -> Floats:
        """(frames,): the size of the relative error in the energy."""
        return self._frames()[2] if "frames" in self._known() else self.diagnostics["energy_error"]

    @property
    def events(self) -> list[dict[str, Any]]:
        """The rows of `events.csv`."""
        return [as_dict(row) for row in self._folder.events()]

    @property
    def steps(self) -> Steps:
        """The substeps of each base step if the run recorded them, and otherwise the steps between its frames."""
        (times, counts), are_substeps, (edges, heights) = self._folder.steps()
        return Steps(times, counts, are_substeps, (heights, edges))

    def approaches(self, body: BodyKey, count: int = 10) -> list[Approach]:
        """As for a `Result`, but read one frame at a time, and with the events of bodies that have no frames."""
        return self._approaches(self._folder, body, count)

    def read(self, only: BodyKeys | None = None, frames: int | slice | Sequence[int] | None = None) -> Result:
        """A part of the trajectory, in no more memory than that part needs.

        Args:
            only: Bodies, by name or by index among those stored, or the names of groups.
            frames: The numbers of frames, as they would index `times`. They come back in order of time.
        """
        numbers = None
        if frames is not None:
            count = len(self.diagnostics["time"])
            try:
                numbers = np.unique(np.arange(count)[list(frames) if isinstance(frames, tuple) else frames]).tolist()
            except (IndexError, TypeError) as error:
                raise InputError(f"`frames` must pick among the run's {count:,} frames: {error}") from None
        chosen = only if only is None or isinstance(only, str) else Among(self._cast(), self._token).only(only)
        return Result(self._folder.frames(chosen, numbers), self.units, self._token)

    def __getitem__(self, body: BodyKey) -> Track:
        """The track of the body with this name or index, read alone."""
        if "frames" in self._known():
            return super().__getitem__(body)
        return self.read(only=self._cast().index(Among(self._cast(), self._token).one(body)))[0]

    def plot(
        self,
        kind: PlotKind,
        file: Path,
        *,
        body: BodyKeys | None = None,
        around: BodyKeys | None = None,
        of: Measure | None = None,
        view: BodyKeys | None = None,
        count: int | None = None,
    ) -> None:
        """Draws what `pavane plot` does, into a file whose name ends in .png or .svg.

        Args:
            body: The body that it is about; for "host", any number.
            around: What that body is measured from. Default: its host at the start.
            of: The one element to show, or the series to take the spectrum of.
            view: For "orbits": a body to centre on, two to co-rotate with, or "none".
            count: How many approaches to list, or lines of a spectrum to name.
        """

        def typed(bodies: BodyKeys | None) -> list[str]:
            if bodies is None or isinstance(bodies, str):
                return [] if bodies is None else [bodies]
            return list(Among(self._cast(), self._token).only(bodies))

        bodies = ",".join(typed(body)) or None, typed(around), typed(view)
        self._folder.plot(kind, _values.path(file), bodies, of, None if count is None else checked_count(count))

    def __fspath__(self) -> str:
        return self._path

    def __reduce__(self) -> tuple[Any, ...]:
        return RunFolder, (self._path,)

    def __repr__(self) -> str:
        try:
            summary = self.summary
        except InputError:
            return f"<RunFolder {self._path!r}, with no state saved>"
        return (
            f"<RunFolder {self._path!r}: {_tables.counted(summary['bodies'], 'body', 'bodies')},"
            f" {summary['status']} at t = {summary['time']:.6g}{_tables.time_unit(self.units)}>"
        )
