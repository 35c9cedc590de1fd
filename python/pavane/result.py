"""The frames that a run kept."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pavane import _native, _tables
from pavane._native import Cast
from pavane._picking import Among
from pavane.analysis import Approach, Hosts, Spectrum, checked_count, from_terms
from pavane.errors import InputError
from pavane.orbit import Orbit, from_rows

if TYPE_CHECKING:
    import pandas
    from numpy.typing import NDArray

    from pavane._native import _Frames, _Source
    from pavane._types import BodyKey, BodyKeys, Floats, Measure, Units


class Track(NamedTuple):
    """One body's way through the frames: (frames,) times, and (frames, 3) positions and velocities."""

    times: Floats
    positions: Floats
    velocities: Floats


class Result:
    """The frames of one run, as arrays that are yours to keep or change. A body that is gone is NaN.

    >>> result = pavane.load("outer-planets").run(until="100 yr", frames=200)
    >>> result.times.shape, result.positions.shape
    ((201,), (201, 5, 3))
    >>> result["Saturn"].positions.shape
    (201, 3)
    >>> round(float(result.orbit("Saturn", around="Sun").a.mean()), 1)
    9.6
    """

    __slots__ = ("_kept", "_token", "_units")

    def __init__(self, frames: _Frames, units: Units | None, token: object = None) -> None:
        self._kept, self._units, self._token = frames, units, token

    def _frames(self) -> _Frames:
        return self._kept

    def _cast(self) -> Cast:
        return self._kept[0]

    @property
    def units(self) -> Units | None:
        """The units of length, time and mass, if the run has any."""
        return self._units

    @property
    def times(self) -> Floats:
        """(frames,)"""
        return self._frames()[1]

    @property
    def energy_errors(self) -> Floats:
        """(frames,): the size of the relative error in the energy."""
        return self._frames()[2]

    @property
    def positions(self) -> Floats:
        """(frames, N, 3)"""
        return self._frames()[3]

    @property
    def velocities(self) -> Floats:
        """(frames, N, 3)"""
        return self._frames()[4]

    @property
    def names(self) -> list[str]:
        """The name of each body, or "" if it has none."""
        return self._cast().column("names")

    @property
    def ids(self) -> NDArray[np.int64]:
        """(N,)"""
        return self._cast().column("ids")

    @property
    def masses(self) -> Floats:
        """(N,): as they were when the run began."""
        return self._cast().column("masses")

    def __getitem__(self, body: BodyKey) -> Track:
        """The track of the body with this name or index."""
        cast, times, _, positions, velocities = self._whole()
        index = cast.index(Among(cast, self._token).one(body))
        return Track(times, positions[:, index], velocities[:, index])

    # Without this, Python would take the indices of bodies for those of a sequence of frames.
    __iter__: Any = None

    def _whole(self) -> _Frames:
        if self is NO_FRAMES:
            raise InputError("this run kept no frames\n  ask for some, as in sim.run(until=10, frames=100)")
        return self._frames()

    def _source(self) -> _Source:
        """Where an analysis finds the frames."""
        return self._whole()

    def _ids(self, body: BodyKey, around: BodyKeys | None = None) -> tuple[int, list[int]]:
        cast = self._cast()
        among = Among(cast, self._token)
        return cast.row(among.one(body))[0], [cast.row(member)[0] for member in among.several(around)]

    def orbit(self, body: BodyKey, around: BodyKeys | None = None) -> Orbit[Floats]:
        """The elements of `body` at each frame.

        `around` is as for `Simulation.orbit`, and is chosen at the start. It is required if `only` left bodies out.
        Here and in the other analyses, a body that merged goes on as the one that it went into.
        """
        rows, host = _native.orbits(self._source(), *self._ids(body, around))
        if around is None and host is not None:
            around = self._cast().row((host,))[1] or self._cast().index((host,))
        return from_rows(rows, around)

    def distance(self, body: BodyKey, around: BodyKeys | None = None) -> Floats:
        """(frames,): how far `body` is from the centre of its `orbit`; NaN once either is gone, or the two are one.

        >>> result = pavane.load("outer-planets").run(until="100 yr", frames=200)
        >>> round(float(result.distance("Jupiter", "Sun").max()), 1)
        5.5
        """
        return _native.series(self._source(), "distance", *self._ids(body, around))

    def energy(self, body: BodyKey, around: BodyKeys | None = None) -> Floats:
        """(frames,): the energy of that orbit for each unit of mass, v²/2 - G (M + m) / r; negative while bound."""
        return _native.series(self._source(), "energy", *self._ids(body, around))

    def hosts(self, body: BodyKey) -> Hosts:
        """What `body` orbits at each frame: the heavier body with the strongest tide on it.

        >>> hosts = pavane.load("alpha-centauri").run().hosts("planet")
        >>> hosts.names[0], hosts.names[-1]
        ('Proxima', 'A')
        """
        rows = _native.hosts(self._source(), self._ids(body)[0])
        ids, bound = np.array([row[0] for row in rows], np.int64), np.array([row[2] for row in rows], np.bool_)
        return Hosts(ids, [row[1] for row in rows], bound)

    def spectrum(
        self, body: BodyKey, around: BodyKeys | None = None, *, of: Measure = "distance", count: int = 5
    ) -> Spectrum:
        """The periods in the distance, the energy or an element of `body`, with up to `count` of the strongest.

        >>> result = pavane.load("outer-planets").run(until="500 yr", frames=1000)
        >>> round(result.spectrum("Jupiter", "Sun").lines[0].period, 2)
        11.86
        """
        return from_terms(_native.spectrum(self._source(), of, *self._ids(body, around), checked_count(count)))

    def approaches(self, body: BodyKey, count: int = 10) -> list[Approach]:
        """The `count` bodies that came nearest to `body`, the nearest first.

        >>> result = pavane.load("outer-planets").run(until="100 yr", frames=200)
        >>> [approach.name for approach in result.approaches("Jupiter", 2)]
        ['Saturn', 'Sun']
        """
        return self._approaches(self._source(), body, count)

    def _approaches(self, source: _Source, body: BodyKey, count: int) -> list[Approach]:
        return [Approach(*row) for row in _native.approaches(source, self._ids(body)[0], checked_count(count))]

    def to_pandas(self) -> pandas.DataFrame:
        """A table with a row for each body in each frame: time, id, name, mass, x, y, z, vx, vy and vz.

        >>> pavane.load("figure-eight").run(until=1, frames=10).to_pandas().shape
        (33, 10)
        """
        cast, times, _, positions, velocities = self._frames()
        columns: dict[str, Any] = {"time": np.repeat(times, len(cast))}
        fixed = {"id": self.ids, "name": np.array(self.names, dtype=object), "mass": self.masses}
        columns |= {name: np.tile(column, len(times)) for name, column in fixed.items()}
        columns |= _tables.motion(positions.reshape(-1, 3), velocities.reshape(-1, 3))
        present = ~np.isnan(columns["x"])
        return _tables.data_frame({name: column[present] for name, column in columns.items()}, self.units)

    def __reduce__(self) -> str | tuple[Any, ...]:
        return "NO_FRAMES" if self is NO_FRAMES else (Result, (self._kept, self._units))

    def __repr__(self) -> str:
        if not len(self.times):
            return "<Result with no frames: give `frames` to keep some>"
        frames, bodies = len(self.times), len(self._cast())
        return (
            f"<Result: {_tables.counted(frames, 'frame', 'frames')} of {_tables.counted(bodies, 'body', 'bodies')}"
            f" from t = {self.times[0]:.6g} to {self.times[-1]:.6g}{_tables.time_unit(self.units)},"
            f" energy error up to {self.energy_errors.max():.1g}>"
        )


NO_FRAMES = Result((Cast([], 1.0, True), np.empty(0), np.empty(0), np.empty((0, 0, 3)), np.empty((0, 0, 3))), None)
