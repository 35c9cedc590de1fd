"""Bodies and settings, to be run and changed."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, SupportsIndex, overload

import numpy as np

from pavane import _native, _tables, _values
from pavane._copies import read_only
from pavane._hints import Strict
from pavane._picking import Among, with_names
from pavane._progress import Display
from pavane.body import Body
from pavane.errors import InputError, RunError, UnknownBodyError, warn
from pavane.events import Loss, Verification, as_dict
from pavane.folder import RunFolder
from pavane.orbit import Orbit, from_rows
from pavane.result import NO_FRAMES, Result

if TYPE_CHECKING:
    import pandas
    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Never, Unpack

    from pavane._types import (
        BodyKey,
        BodyKeys,
        Component,
        Elements,
        FileKeywords,
        Floats,
        ModelKeywords,
        Number,
        Path,
        Placement,
        Progress,
        Settings,
        Units,
        Vector,
    )


def load(input: Path, **settings: Unpack[Settings]) -> Simulation:
    """An example, a scenario, a table of bodies, the last state of a run folder, or what `Simulation.save` wrote.

    The last two go on to the same bits as if they had never stopped. The keywords are those of `Simulation`, and
    override the input as the command's flags do; `set` reaches any key.

    >>> sim = pavane.load("outer-planets", tolerance=1e-12, set={"body.Jupiter.mass": "10 Mjup"})
    >>> sim.names
    ['Sun', 'Jupiter', 'Saturn', 'Uranus', 'Neptune']
    """
    sim = Simulation.__new__(Simulation)
    sim._make(input, settings)
    return sim


def examples() -> dict[str, str]:
    """The name of each built-in scenario, for `load`, and what it shows.

    >>> pavane.examples()["figure-eight"]
    'Three equal stars chase one another around a figure of eight.'
    """
    return dict(_native.examples())


class Simulation(Strict):
    """Bodies and settings, to be run in as many calls as you like, and changed between them.

    >>> sim = pavane.Simulation(units=("km", "s", "kg"))
    >>> earth = sim.add(name="Earth", mass="1 Mearth")
    >>> moon = sim.add(name="Moon", mass=7.342e22, orbit=dict(around="Earth", a=384_400))
    >>> _ = sim.run(until="27.28 day")
    >>> round(moon.orbit().true_anomaly)
    0

    Unless something is changed, the bits are those of one long run, and of the command. A change to the bodies, the
    forces or the method starts the integrator afresh, and errors then count from there.

    Any number may be text with a unit, such as "1 Mjup", or an Astropy quantity. A bare one is in the simulation's
    units, as is every number that comes back. Angles are in degrees.

    Args:
        units: Those of length, time and mass, such as ("au", "yr", "Msun"), from which G follows.
        G: The gravitational constant, in place of units.
        integrator: "gauss", "leapfrog", "rk4" or "euler". By default gauss, or leapfrog for many softened bodies.
        dt: A fixed step; with a `tolerance`, the longest.
        tolerance: The relative error aimed at in each step. By default, machine precision.
        softening: The length within which the pull is softened. By default there is none, but for a model's.
        threads: The most to use; by default one for each core. They never change a bit of the result.
        **settings: Any other flag of the command, with _ for -.
    """

    __slots__ = ("__weakref__", "_among", "_core", "_folder", "_result", "_token")
    _core: _native.Core
    #: The `out` and the `overwrite` of a run that gives none.
    _folder: dict[str, Any]
    _result: list[Result]
    #: Tells its own bodies from those of another, also in results that outlive it.
    _token: object
    _among: Among

    def __init__(self, **settings: Unpack[Settings]) -> None:
        self._make(None, settings)

    def _make(self, input: Path | None, settings: Mapping[str, Any]) -> None:
        folder, others = _folder_apart(settings)
        only = others.pop("only") if not isinstance(others.get("only", ""), str | None) else None
        self._adopt(_native.Core(None if input is None else _values.path(input), _values.settings(others)), folder)
        if only is not None:
            self.set(only=only)
        warn(self._core.take_warnings())

    def _adopt(self, core: _native.Core, folder: dict[str, Any]) -> None:
        self._core, self._folder, self._result = core, folder, [NO_FRAMES]
        self._token = object()
        self._among = Among(core, self._token)

    # Settings

    def set(self, **settings: Unpack[Settings]) -> None:
        """Changes settings, all or none. `None` restores a default.

        >>> sim = pavane.load("figure-eight")
        >>> sim.set(integrator="leapfrog", dt=0.001)
        >>> sim.integrator, sim.settings["dt"]
        ('leapfrog', 0.001)
        """
        folder, others = _folder_apart(settings)
        if others.get("only") is not None:
            # Until there are bodies, an index can only be that of one to come, which will be its id.
            others["only"] = self._among.only(others["only"]) if len(self) else others["only"]
        self._core.configure(_values.settings(others))
        self._folder = self._folder | folder

    @property
    def settings(self) -> Mapping[str, Any]:
        """The settings that have been given. Any other has its default."""
        given = {
            name: value if name in ("title", "only") else _as_typed(value)
            for name, value in self._core.settings().items()
        }
        return MappingProxyType(given | {name: value for name, value in self._folder.items() if value is not None})

    @property
    def units(self) -> Units | None:
        """The units of length, time and mass, if it has any."""
        return self._core.units()

    @property
    def G(self) -> float:
        """The gravitational constant."""
        return self._core.gravitational_constant()

    @property
    def integrator(self) -> str:
        """The one that was named, or chosen."""
        return self._core.methods()[0]

    @property
    def gravity(self) -> str:
        """The way to sum gravity that was named, or chosen."""
        return self._core.methods()[1]

    # Bodies

    def add(
        self,
        name: str | None = None,
        *,
        mass: Number | None = None,
        radius: Number | None = None,
        position: Vector | None = None,
        velocity: Vector | None = None,
        orbit: Elements | Orbit[float] | None = None,
        pinned: bool | None = None,
        **misspelt: Never,
    ) -> Body:
        """Adds one body.

        >>> sim = pavane.Simulation(units="au,yr,Msun")
        >>> sim.add("Sun", mass=1)
        <Body 'Sun': mass 1, position (0, 0, 0), velocity (0, 0, 0)>
        >>> sim.add("comet", mass=0, orbit=dict(around="Sun", q=0.5, e=1, true_anomaly=-90))
        <Body 'comet': mass 0, position (0, -1, 0), velocity (6.28307, 6.28307, 0)>

        Args:
            name: No other body may have it.
            mass: Required; 0 for a test particle, which is pulled but does not pull.
            radius: By default 0, a point.
            position: Two components or three. By default the origin.
            velocity: By default at rest.
            orbit: In place of those two. `around` is a body, or several for their centre of mass; one of `a`, `q` and
                `period` is the size. `e`, `i`, `node`, `periapsis`, and `true_anomaly` or `mean_anomaly` default to 0.
            pinned: Whether it pulls but never moves.
        """
        keys = dict(name=name, mass=mass, radius=radius, position=position, velocity=velocity, orbit=orbit)
        given = {key: value for key, value in (keys | {"pinned": pinned}).items() if value is not None}
        return Body(self, self._core.add(*self._described(given | dict.fromkeys(misspelt, ""))))

    def _described(self, keywords: Mapping[str, Any]) -> tuple[dict[str, Any], list[_native._Pick]]:
        """The keys of a body, and the bodies that its orbit is around, as the native module takes them."""
        keys, around = dict(keywords), []
        orbit = keys["orbit"]._placing() if isinstance(keys.get("orbit"), Orbit) else keys.get("orbit")
        if isinstance(orbit, Mapping):
            keys["orbit"] = {name: value for name, value in orbit.items() if name != "around"}
            around = self._among.several(orbit.get("around"))
            if not keys["orbit"] and not around:
                raise InputError("the orbit is empty\n  give at least `around` and `a`")
        return {name: _values.plain(name, value) for name, value in keys.items()}, around

    def add_many(
        self,
        masses: ArrayLike,
        positions: ArrayLike,
        velocities: ArrayLike | None = None,
        radii: ArrayLike | None = None,
        *,
        names: Iterable[str] | None = None,
        group: str | None = None,
    ) -> None:
        """Adds a body for each row of arrays, which may have any layout and any real dtype.

        >>> sim = pavane.load("figure-eight")
        >>> sim.add_many(masses=0, positions=np.random.default_rng(1).normal(size=(1000, 3)), group="dust")
        >>> len(sim), sim.groups
        (1003, {'dust': slice(3, 1003, None)})

        Args:
            masses: (N,), or one for all.
            positions: (N, 3), or (N, 2) in a plane.
            velocities: The same. By default they are at rest.
            radii: (N,), or one for all. By default they are points.
            names: One for each.
            group: A name for them all, which `only` can use.
        """
        rows = _values.vectors("positions", positions, self.units)
        columns = self._columns(len(rows), masses=masses, radii=radii, velocities=velocities)
        if isinstance(names, str):
            raise InputError("`names` must have one name for each body\n  to name them together, use `group`")
        columns[2] = rows
        self._core.add_many(columns, None if names is None else [str(name) for name in names], group)

    def add_file(
        self,
        file: Path,
        *,
        columns: str | Sequence[str] | None = None,
        mass: Number | None = None,
        radius: Number | None = None,
        group: str | None = None,
        softening: Number | None = None,
    ) -> None:
        """Adds the bodies of a table or a snapshot, as the command's `--add` does.

        Args:
            file: The table.
            columns: Its columns, if it has no heading, such as "mass,x,y,z,vx,vy,vz".
            mass: That of each body, if it has no such column.
            radius: The same.
            group: A name for them all. By default, that of the file.
            softening: Their own softening length.
        """
        keys = dict(columns=columns, mass=mass, radius=radius, name=group, softening=softening)
        self._core.add_file(_values.path(file), _values.plain("keys", keys))
        warn(self._core.take_warnings())

    def add_model(self, model: str, **keys: Unpack[ModelKeywords]) -> None:
        """Adds a group of bodies that are drawn from a model: a swarm about other bodies, or else in equilibrium.

        >>> sim = pavane.Simulation(G=1, seed=3)
        >>> sim.add_model("plummer", count=2000, mass=1, scale_radius=1)
        >>> sim.groups, round(sim.kinetic_energy() / sim.potential_energy(), 1)
        ({'plummer': slice(0, 2000, None)}, -0.5)

        >>> sim = pavane.load("outer-planets")
        >>> sim.add_model("cloud", count=100, at="L4", of=["Sun", "Jupiter"], spread=0.05, speed_spread="30 m/s")
        >>> sim.add_model("belt", count=1000, around="Sun", a=[2.1, 3.3], e=[0, 0.3], i=[0, 20])
        >>> sim.groups
        {'cloud': slice(5, 105, None), 'belt': slice(105, 1105, None)}

        Args:
            model: "plummer", "hernquist", "nfw", "king", "isothermal_in_nfw", "uniform", "disk" or "black_hole";
                or a swarm, "cloud" or "belt".
            **keys: Its parameters, and the keys of a scenario's group: `count`, `name`, `softening`, `planar`,
                `velocities`, `axis`, `speed_factor`, `toomre_q`, `masses` and `mass_range`; and to place it `position`,
                `velocity`, `orbit`, `tilt` and `tilt_node`. `radius` is that of each body, unless the model has one
                of its own, and `body_radius` always is. The `seed` is a setting of the simulation.
        """
        self._add_models([{**keys, "model": model}])

    def add_galaxy(self, name: str, *components: Component, **placement: Unpack[Placement]) -> None:
        """Adds a group for each component, in equilibrium in the potential of them all.

        >>> sim = pavane.Simulation(units="kpc,Myr,Msun")
        >>> halo = dict(model="nfw", count=2000, mass=1e12, scale_radius=20, concentration=10)
        >>> disk = dict(model="disk", count=1000, mass=5e10, scale_radius=3, toomre_q=1.5)
        >>> sim.add_galaxy("A", halo, disk)
        >>> sim.add_galaxy("B", halo, disk, tilt=60, orbit=dict(around="A", q=20, e=1, true_anomaly=-150))
        >>> list(sim.groups)
        ['nfw', 'disk', 'nfw-2', 'disk-2']

        Args:
            name: What the `orbit` of a later galaxy can be `around`.
            *components: For each, a dict of the arguments of `add_model`.
            **placement: `position` and `velocity`, or `orbit`; and `tilt` and `tilt_node`.
        """
        if not isinstance(name, str) or not components or not all(isinstance(it, Mapping) for it in components):
            raise InputError('a galaxy needs a name, and a dict for each component\n  as in dict(model="nfw", ...)')
        if twice := [key for key in placement if key in components[0]]:
            raise InputError(f"the galaxy {name} is given `{twice[0]}` twice\n  give it to the galaxy alone")
        first, *others = ({**component, "galaxy": name} for component in components)
        self._add_models([{**first, **placement}, *others])

    def _add_models(self, models: Sequence[Mapping[str, Any]]) -> None:
        described = [_values.plain("model", with_names(keys)) for keys in models]
        self._core.add_models([(str(keys.pop("model", "")), keys) for keys in described])
        warn(self._core.take_warnings())

    def add_background(
        self, model: str, *, name: str | None = None, position: Vector | None = None, **parameters: Number
    ) -> None:
        """Adds a fixed potential. A model that is added later, at rest at its centre, is in equilibrium in it.

        >>> sim = pavane.Simulation(units="kpc,Myr,Msun")
        >>> sim.add_background("milky_way", name="Galaxy")
        >>> sun = sim.add("Sun", mass=1, orbit=dict(around="Galaxy", a=8.2))
        >>> round(float(sun.velocity[1]) * 977.8)  # km/s
        231

        Args:
            model: "point", "plummer", "hernquist", "nfw", "miyamoto_nagai", "logarithmic" or "milky_way".
            name: What an `orbit` can be `around`. By default, that of the model.
            position: Its centre. By default the origin.
            **parameters: Those of the model, such as `mass` and `scale_radius`.
        """
        self._core.add_background(str(model), _values.plain("model", dict(parameters, name=name, position=position)))

    def remove_backgrounds(self) -> None:
        """Takes out every background."""
        self._core.remove_backgrounds()

    @property
    def backgrounds(self) -> list[str]:
        """The name of each background."""
        return self._core.backgrounds()

    def _columns(self, count: int, **given: Any) -> list[Floats | None]:
        """Masses, radii, positions and velocities, where they are `given`."""
        units = self.units
        sizes = (None if given.get(n) is None else _values.scalars(n, given[n], units, (count,)) for n in _SIZES)
        return [*sizes, *(None if given.get(n) is None else _values.vectors(n, given[n], units) for n in _MOTION)]

    def remove(self, *bodies: BodyKeys) -> None:
        """Takes out bodies by name, index, slice or mask, or a group by its name. The others keep their ids.

        >>> sim = pavane.load("outer-planets")
        >>> sim.remove("Jupiter")
        >>> sim.remove(np.linalg.norm(sim.positions, axis=1) > 15)
        >>> sim.names
        ['Sun', 'Saturn']
        """
        groups = self.groups
        chosen = (
            groups[some] if isinstance(some, str) and some in groups and some not in self else some for some in bodies
        )
        self._core.remove([body for some in chosen for body in self._among.several(some)])

    def move_to_barycentre(self) -> None:
        """Shifts every body so that the centre of mass rests at the origin."""
        self._core.move_to_barycentre()

    def __len__(self) -> int:
        return len(self._core)

    def __getitem__(self, body: BodyKey) -> Body:
        """The body with this name, or in this row of the arrays."""
        return Body(self, self._core.row(self._among.one(body))[0])

    def __delitem__(self, body: BodyKey) -> None:
        self._core.remove([self._among.one(body)])

    def __contains__(self, body: BodyKey) -> bool:
        try:
            self._core.index(self._among.one(body))
        except InputError as error:
            # Otherwise several have the name.
            return not isinstance(error, UnknownBodyError) and isinstance(body, str)
        return True

    def __iter__(self) -> Iterator[Body]:
        return (Body(self, body_id) for body_id in self.ids.tolist())

    # State. An array is a read-only copy, so that a change to part of it cannot pass for a change to the simulation.

    @property
    def time(self) -> float:
        """The time of the bodies. Assigning to it sets the clock, and moves nothing."""
        return self._core.time()

    @time.setter
    def time(self, time: Number) -> None:
        self._core.configure([("start", _values.plain("time", time))])

    @property
    def positions(self) -> Floats:
        """(N, 3). It is a read-only copy: assign a whole array, or use `*=` and the like, to change it."""
        return self._column("positions")

    @positions.setter
    def positions(self, positions: ArrayLike) -> None:
        self._overwrite("positions", positions)

    @property
    def velocities(self) -> Floats:
        """(N, 3). It is a read-only copy: assign a whole array, or use `*=` and the like, to change it."""
        return self._column("velocities")

    @velocities.setter
    def velocities(self, velocities: ArrayLike) -> None:
        self._overwrite("velocities", velocities)

    @property
    def masses(self) -> Floats:
        """(N,). It is a read-only copy: assign a whole array, or use `*=` and the like, to change it."""
        return self._column("masses")

    @masses.setter
    def masses(self, masses: ArrayLike) -> None:
        self._overwrite("masses", masses)

    @property
    def radii(self) -> Floats:
        """(N,). It is a read-only copy: assign a whole array, or use `*=` and the like, to change it."""
        return self._column("radii")

    @radii.setter
    def radii(self, radii: ArrayLike) -> None:
        self._overwrite("radii", radii)

    def _column(self, name: _native._FloatColumn) -> Floats:
        return read_only(self._core.column(name))

    def _overwrite(self, name: str, values: ArrayLike) -> None:
        if values is None:
            raise InputError(f"`{name}` cannot be None")
        self._core.overwrite(self._columns(len(self), **{name: values}))

    @property
    def names(self) -> list[str]:
        """The name of each body, or "" if it has none."""
        return self._core.column("names")

    @property
    def ids(self) -> NDArray[np.int64]:
        """(N,): the number of each body in the order of adding, which never changes and is never reused."""
        return read_only(self._core.column("ids"))

    @property
    def groups(self) -> dict[str, slice]:
        """The rows of the arrays that each table, each model or each named `add_many`, now fills."""
        return {name: slice(start, end) for name, start, end in self._core.groups()}

    @property
    def steps(self) -> int:
        """The steps taken so far."""
        return self._core.steps()

    # Running

    @overload
    def run(
        self,
        until: Number | None = None,
        frames: SupportsIndex | None = None,
        *,
        every: Number | None = None,
        only: BodyKeys | None = None,
        out: Path,
        overwrite: bool | None = None,
        progress: Progress = None,
        **files: Unpack[FileKeywords],
    ) -> RunFolder: ...

    @overload
    def run(
        self,
        until: Number | None = None,
        frames: SupportsIndex | None = None,
        *,
        every: Number | None = None,
        only: BodyKeys | None = None,
        out: None = None,
        overwrite: bool | None = None,
        progress: Progress = None,
        **files: Unpack[FileKeywords],
    ) -> Result: ...

    def run(
        self,
        until: Number | None = None,
        frames: SupportsIndex | None = None,
        *,
        every: Number | None = None,
        only: BodyKeys | None = None,
        out: Path | None = None,
        overwrite: bool | None = None,
        progress: Progress = None,
        **files: Unpack[FileKeywords],
    ) -> Result:
        """Moves to a time, or to an event that is set to stop it. Ctrl-C also stops it at a good state.

        >>> sim = pavane.load("pythagorean")
        >>> sim.run(until=10)
        <Result with no frames: give `frames` to keep some>
        >>> sim.run(until=20, frames=4).times
        array([10. , 12.5, 15. , 17.5, 20. ])

        Args:
            until: The time to reach. Without it, the run is the scenario's own: to its end, with its frames.
            frames: Keep so many equal intervals, which is one more state. They never change the motion.
            every: Keep a state in each such interval, in place of `frames`.
            only: Keep the frames of these bodies or groups alone.
            out: Write a folder, as `pavane run` does, and return it as a `RunFolder`. If the folder holds the run
                that this simulation stands at the end of, that run goes on.
            overwrite: Replace any run that is in that folder.
            progress: By default a run of over a second shows a bar, in a terminal or a notebook. True shows it
                anywhere, and False never. A function is called with the share that is done and a line of news.
            **files: `picture`, `view`, `format`, `verify` and `checkpoint_every`, for a folder.

        Raises:
            RunError: If the run cannot go on. The simulation holds its last good state.
        """
        course = {}
        if until is not None:
            course["until"] = _values.plain("until", until)
        if frames is not None:
            course["frames"] = _values.plain("frames", frames)
        if every is not None or only is not None or files:
            course |= _values.plain(
                "run", dict(files, every=every, only=only if only is None else self._among.only(only))
            )
        display, kept = Display(progress), self._result
        if out is None and self._folder:
            out = self._folder.get("out")
        if out is None and overwrite:
            raise InputError("`overwrite` is about a folder, and this run writes none\n  name one with `out`")
        try:
            if out is not None:
                kept[0] = self._store(course, out, overwrite, display)
            else:
                found, error = self._core.run(course, display)
                kept[0] = NO_FRAMES if found is None else Result(found, self._core.units(), self._token)
                if error is not None:
                    if isinstance(error, RunError):
                        error.result = kept[0]
                    raise error
        finally:
            display.close()
        if warnings := self._core.take_warnings():
            warn(warnings)
        return kept[0]

    def _store(self, course: dict[str, Any], out: Path, overwrite: bool | None, display: Display) -> Result:
        overwrite = self._folder.get("overwrite") if overwrite is None else overwrite
        if overwrite not in (None, True, False):
            raise InputError(f"`overwrite` must be True or False, not {overwrite!r}")
        try:
            self._core.store(course, _values.path(out), bool(overwrite), display)
        except (RunError, KeyboardInterrupt) as error:
            self._stored(out, error)
            raise
        return self._stored(out)

    def _stored(self, out: Path, error: BaseException | None = None) -> Result:
        # The setting clears the way for the first run, and must not destroy that for the second.
        self._folder = {name: value for name, value in self._folder.items() if name != "overwrite"}
        # A run that was stopped at once may have no folder.
        with contextlib.suppress(InputError):
            self._result[0] = RunFolder(out, self._token)
        if isinstance(error, RunError):
            error.result = self._result[0]
        return self._result[0]

    @property
    def result(self) -> Result:
        """What the last `run` returned; or its frames so far, if Ctrl-C or an error stopped it."""
        return self._result[0]

    def verify(
        self, until: Number | None = None, limit: Number | None = None, progress: Progress = None
    ) -> Verification:
        """Sets a run from here to `until` against a tighter one, body by body. The simulation itself does not move.

        >>> found = pavane.load("lagrange-triangle").verify(until=200)
        >>> bool(found.trusted_until.max() < 100)
        True

        Args:
            limit: The distance by which a body may be off. By default, a thousandth of the size of the system.
        """
        course, display = {} if until is None else {"until": _values.plain("until", until)}, Display(progress)
        try:
            return Verification(
                *self._core.verify(course, None if limit is None else _values.plain("limit", limit), display)
            )
        finally:
            display.close()

    # Events

    @property
    def events(self) -> list[dict[str, Any]]:
        """All that has happened in its runs, under the headings of `events.csv`.

        >>> sim = pavane.Simulation(G=1)
        >>> star = sim.add(name="star", mass=1, radius=0.1)
        >>> comet = sim.add(name="comet", mass=0, position=(1, 0))
        >>> _ = sim.run(until=2)
        >>> [(event["kind"], event["body"], round(event["time"], 4)) for event in sim.events]
        [('merge', 'comet', 1.0953)]
        """
        return [as_dict(row) for row in self._core.events()]

    @property
    def stopped_by(self) -> dict[str, Any] | None:
        """The event that it stands at, if one stopped the last run. Another `run` goes on from there."""
        row = self._core.stop()
        return None if row is None else as_dict(row)

    @property
    def lost(self) -> Loss:
        """What events have taken since the start or the last change. `energy_error` allows for it."""
        energy, momentum, angular_momentum = self._core.loss()
        return Loss(energy, np.array(momentum), np.array(angular_momentum))

    @property
    def substeps(self) -> tuple[Floats, NDArray[np.int64]]:
        """For `rk4` with step doubling: the end of each base step, and the substeps that were spent on it."""
        times, counts = self._core.substeps()
        return np.array(times), np.array(counts, dtype=np.int64)

    # Measuring

    def orbit(self, body: BodyKey, around: BodyKeys | None = None) -> Orbit[float]:
        """The osculating elements of one body about another, or about the centre of mass of several.

        By default the centre is the heavier body with the strongest tide on it: for the Moon, the Earth.

        >>> sim = pavane.load("outer-planets")
        >>> sim.orbit("Saturn").around
        'Sun'
        >>> round(sim.orbit("Saturn", around=["Sun", "Jupiter"]).a, 1)
        9.5
        """
        row, host = self._core.orbit(self._among.one(body), self._among.several(around))
        return Orbit(*row[0].tolist(), around=self[host].name or self[host] if around is None else around)  # type: ignore[misc]

    def orbits(self, around: BodyKeys) -> Orbit[Floats]:
        """The same for every body at once, as (N,) arrays. The centre's own elements are NaN.

        >>> pavane.load("outer-planets").orbits(around="Sun").a.round()
        array([nan,  5., 10., 19., 30.])
        """
        return from_rows(self._core.orbits(self._among.several(around)), around)

    def energy(self) -> float:
        """Kinetic plus potential."""
        return sum(self._core.energies())

    def kinetic_energy(self) -> float:
        """The sum of m v² / 2."""
        return self._core.kinetic_energy_and_momenta()[0]

    def potential_energy(self) -> float:
        """That of all the pairs, softened as the force is, and that in any backgrounds."""
        return self._core.energies()[1]

    def momentum(self) -> Floats:
        """(3,)"""
        return np.array(self._core.kinetic_energy_and_momenta()[1])

    def angular_momentum(self) -> Floats:
        """(3,), about the origin."""
        return np.array(self._core.kinetic_energy_and_momenta()[2])

    def energy_error(self) -> float:
        """The size of the relative change in the energy, since the start or the last change to the simulation."""
        return self._core.energy_error()

    def force_error(self) -> float:
        """The relative error in the pull that 99% of a sample of the bodies stay within; 0 for direct sums."""
        return self._core.force_error() or 0.0

    def barycentre(self) -> tuple[Floats, Floats]:
        """The position and the velocity of the centre of mass."""
        position, velocity = self._core.barycentre()
        return np.array(position), np.array(velocity)

    def accelerations(self) -> Floats:
        """(N, 3): the pull of the others, and of any backgrounds, on each body."""
        return self._core.accelerations()

    def potentials(self) -> Floats:
        """(N,): the potential energy for unit mass at each body."""
        return self._core.potentials()

    # Keeping

    def to_pandas(self) -> pandas.DataFrame:
        """A table with the columns of `final.csv`: id, name, mass, radius, x, y, z, vx, vy and vz.

        >>> pavane.load("pythagorean").to_pandas()["mass"].tolist()
        [3.0, 4.0, 5.0]
        """
        columns = {"id": self.ids, "name": self.names, "mass": self.masses, "radius": self.radii}
        return _tables.data_frame(columns | _tables.motion(self.positions, self.velocities), self.units)

    def save(self, file: Path) -> None:
        """Writes it to a file, whole or not at all, which `pavane.load` and the command read.

        A name that ends in .csv gets a table of the bodies alone, and one in .hdf5 a GADGET snapshot. Any other, by
        custom .pavane, gets everything.

        >>> sim = pavane.load("pythagorean")
        >>> _ = sim.run(until=30)
        >>> sim.save("half.pavane")
        >>> later = pavane.load("half.pavane")
        >>> _ = sim.run(until=70), later.run(until=70)
        >>> bool((later.positions == sim.positions).all())
        True
        """
        self._core.save(_values.path(file))
        warn(self._core.take_warnings())

    def copy(self) -> Simulation:
        """Another that goes on to the same bits, and shares nothing with this one."""
        twin = type(self).__new__(type(self))
        twin._adopt(self._core.copy(), self._folder)
        getattr(twin, "__dict__", {}).update(getattr(self, "__dict__", {}))
        return twin

    def __copy__(self) -> Simulation:
        return self.copy()

    def __getstate__(self) -> tuple[bytes, dict[str, Any], dict[str, Any]]:
        # Only a subclass has attributes of its own.
        return self._core.to_bytes(), self._folder, getattr(self, "__dict__", {})

    def __setstate__(self, state: tuple[bytes, dict[str, Any], dict[str, Any]]) -> None:
        self._adopt(_native.Core.from_bytes(state[0]), state[1])
        getattr(self, "__dict__", {}).update(state[2])

    def __repr__(self) -> str:
        try:
            count, units = len(self), self.units
        except RunError:
            return "<Simulation, in the middle of a run>"
        measure = f"units {', '.join(units)}" if units else f"G = {self.G:.6g}"
        return (
            f"<Simulation: {_tables.counted(count, 'body', 'bodies')} at t = {self.time:.10g}"
            f"{_tables.time_unit(units)}; {measure}; {self.integrator} with {self.gravity} gravity>"
        ) + _tables.listing(map(self._core.row, range(min(count, _tables.LISTED))), count)


_SIZES, _MOTION = ("masses", "radii"), ("positions", "velocities")


def _folder_apart(settings: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those of the command's flags that say where a run is written, and the rest, which are keys of a scenario."""
    others = dict(settings)
    return {name: others.pop(name) for name in ("out", "overwrite") if name in others}, others


def _as_typed(value: Any) -> Any:
    """A setting, which is held as text, as the number that it may spell."""
    if isinstance(value, list):
        return tuple(value)
    for kind in (int, float):
        try:
            return kind(value)
        except ValueError:
            pass
    return value
