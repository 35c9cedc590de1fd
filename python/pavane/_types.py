"""The types of arguments, for type checkers and editors. Nothing imports this at run time."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Protocol, SupportsFloat, SupportsIndex, TypeAlias, TypedDict

import numpy as np
from numpy.typing import NDArray

from pavane.body import Body
from pavane.orbit import Orbit


class Quantity(Protocol):
    """An Astropy quantity."""

    @property
    def unit(self) -> Any: ...


Floats: TypeAlias = NDArray[np.float64]
Path: TypeAlias = str | PathLike[str]
Units: TypeAlias = tuple[str, str, str]
#: A number in the units of the run, text such as "1 Mjup", or a quantity.
Number: TypeAlias = SupportsFloat | str | Quantity
Vector: TypeAlias = Iterable[Number]
#: One number, or the ends of a range.
Range: TypeAlias = Number | Sequence[Number]
#: Bodies that have names.
Names: TypeAlias = str | Body | Sequence[str | Body]
#: A name, an index or a body.
BodyKey: TypeAlias = str | SupportsIndex | Body
BodyKeys: TypeAlias = BodyKey | slice | Iterable[Any]
#: What can be followed through the frames.
Measure: TypeAlias = Literal[
    "distance", "energy", "a", "q", "e", "i", "node", "periapsis", "true_anomaly", "mean_anomaly", "period"
]
PlotKind: TypeAlias = Literal[
    "orbits",
    "energy",
    "density",
    "profile",
    "rotation",
    "lagrangian",
    "tree",
    "distance",
    "elements",
    "host",
    "spectrum",
    "approaches",
    "steps",
    "step-histogram",
]
#: What to do at an event other than a contact.
Action: TypeAlias = Literal["log", "stop", "remove"]
#: Whether to show a bar, or what to call with the share that is done and a line of news.
Progress: TypeAlias = bool | Callable[[float, str], object] | None


class Elements(TypedDict, total=False):
    """An orbit to place a body on. Angles are in degrees."""

    around: BodyKeys
    a: Number
    q: Number
    period: Number
    e: Number
    i: Number
    node: Number
    periapsis: Number
    true_anomaly: Number
    mean_anomaly: Number


class BodyKeywords(TypedDict, total=False):
    name: str
    mass: Number
    radius: Number
    position: Vector
    velocity: Vector
    pinned: bool
    orbit: Elements | Orbit[float]


class Placement(TypedDict, total=False):
    """Where a galaxy stands. Angles are in degrees."""

    position: Vector | None
    velocity: Vector | None
    orbit: Elements | None
    tilt: Number | None
    tilt_node: Number | None


class ModelKeywords(Placement, total=False):
    """The parameters of any model with bodies, and the other keys of a group."""

    mass: Number
    scale_radius: Number
    radius: Number
    cutoff: Number
    concentration: float
    taper: float
    depth: float
    thickness: Number
    at: Names | None
    of: Sequence[str | Body] | None
    spread: Number
    speed_spread: Number
    around: Names
    a: Range
    q: Range
    e: Range
    i: Range
    node: Range
    periapsis: Range
    mean_anomaly: Range

    name: str | None
    count: int | None
    body_radius: Number | None
    softening: Number | None
    planar: bool | None
    velocities: Literal["equilibrium", "circular", "bound"] | None
    axis: Literal["common", "random"] | None
    speed_factor: float | None
    toomre_q: float | None
    masses: Literal["equal", "random", "salpeter", "kroupa"] | None
    mass_range: Sequence[Number] | None


class Component(ModelKeywords):
    """A part of a galaxy."""

    model: str


class FileKeywords(TypedDict, total=False):
    """The settings that only a run's folder heeds."""

    format: Literal["csv", "hdf5"] | None
    picture: Literal["svg", "png", "none"] | None
    view: str | Sequence[str] | None
    checkpoint_every: Number | None
    verify: bool | None
    verify_limit: Number | None


class MotionKeywords(TypedDict, total=False):
    """The settings that bear on the motion, but for G and the end time."""

    seed: int | None
    units: str | Sequence[Any] | Mapping[str, Any] | None
    start: Number | None
    integrator: str | None
    order: int | None
    dt: Number | None
    tolerance: float | None
    precision: Literal["f64", "f32"] | None
    energy_limit: float | None
    device: str | None
    simd: str | None
    gravity: str | None
    accuracy: float | None
    softening: Number | None
    kernel: str | None
    opening_angle: float | None
    leaf_bodies: int | None
    leaf_size: Number | None
    tree_depth: int | None
    splitting: Literal["recursive", "uniform"] | None
    criterion: Literal["motion", "energy"] | None
    velocity_tolerance: float | None
    floor: float | None
    collisions: Literal["merge", "bounce", "stop", "remove", "log", "ignore"] | None
    restitution: float | None
    approaches: Number | None
    on_approach: Action | None
    escape: Number | None
    on_escape: Action | None
    plane: Vector | None
    plane_offset: Number | None
    on_crossing: Action | None


class Settings(MotionKeywords, FileKeywords, total=False):
    """The flags of the command. `None` stands for the default."""

    title: str | None
    G: Number | None
    barycentric: bool | None
    add: Path | Sequence[Path] | None
    columns: str | Sequence[str] | None
    until: Number | None
    threads: int | None
    frames: SupportsIndex | None
    every: Number | None
    only: BodyKeys | None
    out: Path | None
    overwrite: bool | None
    set: Mapping[str, Any] | None
