"""A gravitational N-body simulator: right by default, and fast.

>>> import pavane
>>> sim = pavane.Simulation(units=("au", "yr", "Msun"))
>>> sun = sim.add(name="Sun", mass=1)
>>> jupiter = sim.add(name="Jupiter", mass="1 Mjup", orbit=dict(around="Sun", a=5.2, e=0.048))
>>> result = sim.run(until=1000, frames=100)
>>> result.positions.shape
(101, 2, 3)
>>> round(jupiter.orbit().period, 2)
11.85

`Simulation` builds and runs bodies, and `load` makes one from an example, a file or a run. `accelerations`,
`potentials` and `ensemble` work on arrays alone. `open_run` reads a folder that a run wrote.
"""

from pavane._native import VERSION as __version__

# Each name is imported when it is first used, so that the `pavane` command does not wait for NumPy.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from pavane.analysis import Approach, Hosts, Line, Spectrum, Steps, spectrum
    from pavane.arrays import accelerations, ensemble, potentials
    from pavane.body import Body
    from pavane.errors import InputError, PavaneWarning, RunError
    from pavane.events import Loss, Verification
    from pavane.folder import RunFolder, open_run
    from pavane.orbit import Orbit
    from pavane.result import Result, Track
    from pavane.simulation import Simulation, examples, load
else:
    _HOMES = {
        "analysis": ("Approach", "Hosts", "Line", "Spectrum", "Steps", "spectrum"),
        "arrays": ("accelerations", "ensemble", "potentials"),
        "body": ("Body",),
        "errors": ("InputError", "PavaneWarning", "RunError"),
        "events": ("Loss", "Verification"),
        "folder": ("RunFolder", "open_run"),
        "orbit": ("Orbit",),
        "result": ("Result", "Track"),
        "simulation": ("Simulation", "examples", "load"),
    }

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(__import__(f"pavane.{home}", fromlist=names), name)
                return globals()[name]
        raise AttributeError(f"module 'pavane' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Approach",
    "Body",
    "Hosts",
    "InputError",
    "Line",
    "Loss",
    "Orbit",
    "PavaneWarning",
    "Result",
    "RunError",
    "RunFolder",
    "Simulation",
    "Spectrum",
    "Steps",
    "Track",
    "Verification",
    "__version__",
    "accelerations",
    "ensemble",
    "examples",
    "load",
    "open_run",
    "potentials",
    "spectrum",
]
