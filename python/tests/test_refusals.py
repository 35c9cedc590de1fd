"""Mistakes are named, with a remedy in Python's own spelling, and change nothing."""

import pickle
import typing

import numpy as np
import pytest

import pavane
from pavane import _native

STAY = np.zeros((4, 3))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda sim: pavane.Simulation(), 'units="km,s,kg"'),
        (lambda sim: pavane.Simulation(G=1, integrater="rk4"), "did you mean `integrator`"),
        (lambda sim: pavane.Simulation(G=1, integrator="leapfrg"), "did you mean `leapfrog`"),
        (lambda sim: pavane.Simulation(G=1, barycentric=True), "move_to_barycentre"),
        (lambda sim: pavane.Simulation(G=1).run(until=1), "no bodies"),
        (lambda sim: pavane.Simulation(G=1).add(mass="1 kg"), "has a unit"),
        (lambda sim: pavane.load("figure-eigth"), "did you mean the example `figure-eight`"),
        (lambda sim: pavane.load("figure-eight", integrator="leapfrog").run(), r"such as dt=0\.0"),
        (lambda sim: pavane.load("figure-eight", kernel="plummer").run(), "kernel=None"),
        (lambda sim: sim.add(m=1), "did you mean `mass`"),
        (lambda sim: sim.add(mass=0, a=1), "belongs to the `orbit`"),
        (lambda sim: sim.add("Sun", mass=1), "two bodies are called `Sun`"),
        (lambda sim: sim.add("x", mass=float("nan")), "x: `mass` must be a finite number"),
        (lambda sim: sim.add(mass="1 km"), "is a length, where a mass is needed"),
        (lambda sim: sim.add(mass=1j), "cannot be complex"),
        (lambda sim: sim.add(mass=0, position=[1e80, 0]), "too large"),
        (lambda sim: sim.add(mass=0, orbit=dict(a=1)), "what it is around"),
        (lambda sim: sim.add(mass=0, orbit=dict(around="sun", a=1)), "did you mean `Sun`"),
        (lambda sim: sim.add(mass=0, orbit=dict(around="Sun", a=1, ecc=0.1)), "did you mean `e`"),
        (lambda sim: sim.add_many([1, -1], STAY[:2]), "`masses` holds -1 in row 1"),
        (lambda sim: sim.add_many([1], STAY), "there are 4 bodies"),
        (lambda sim: sim.add_many(1, np.zeros((3, 5))), "transpose"),
        (lambda sim: sim.add_many(1, [[1, 2, 3], [1, 2]]), "real numbers"),
        (lambda sim: sim.add_many(1, STAY + 0j), "complex"),
        (lambda sim: sim.add_many(1, np.ma.masked_equal(STAY, 0)), "masked"),
        (lambda sim: sim.add_many(1, STAY, STAY[:3]), "`velocities` has 3 rows"),
        (lambda sim: sim.add_many(1, STAY[:2], names=["a", "Moon"]), "two bodies are called `Moon`"),
        (lambda sim: sim.remove("Sun", "Pluto"), "nothing is called `Pluto`"),
        (lambda sim: sim.remove([True, False]), "the mask has 2 values"),
        (lambda sim: sim[4], "no body at index 4"),
        (lambda sim: sim[1.0], "not by float"),
        (lambda sim: sim["Earth"].update(pinned=True), "a pinned body cannot move"),
        (lambda sim: sim.orbit("Sun"), "is the heaviest"),
        (lambda sim: sim.orbit("Earth", around="Earth"), "cannot orbit itself"),
        (lambda sim: setattr(sim, "positions", STAY * np.nan), "`positions` holds NaN in row 0"),
        (lambda sim: sim.set(tolerance=1e-9, dt=-1), "`dt` must be above zero"),
        (lambda sim: sim.set(units="SI"), "only when a simulation is made"),
        (lambda sim: sim.set(G=1), "contradicts the units"),
        (lambda sim: sim.run(), "no end time"),
        (lambda sim: sim.run(until=np.inf), "finite"),
        (lambda sim: sim.run(until=2, frame=3), "did you mean `frames`"),
        (lambda sim: sim.run(until=2, frames=3, every=1), "both given"),
        (lambda sim: sim.run(until=2, dt=1), "not of one run"),
        (lambda sim: sim.run(until=2, picture="png"), "writes none"),
        (lambda sim: sim.run(until=2, every=1e-13), "GB of memory"),
        (lambda sim: sim.run(until=2, out=""), "is empty"),
        (lambda sim: sim.run(until=2, out="run", overwrite="no"), "True or False"),
        (lambda sim: sim.run(until=np.timedelta64(3, "ns")), "cannot be timedelta"),
        (lambda sim: sim.add(mass=1, positon=None), "did you mean `position`"),
        (lambda sim: setattr(sim[0], "mass", None), "cannot be None"),
        (lambda sim: sim.remove(pavane.Simulation(G=1).add(mass=1)), "another simulation's"),
        (lambda sim: sim.copy().run(0.2, 1, only=["Sun", "Moon"]).orbit("Moon"), "only some of the bodies"),
        (lambda sim: sim.add_many(1, [STAY[0], np.ma.masked_equal(STAY[0], 0)]), "masked"),
        (lambda sim: sim.set(device="gpu"), "no other device"),
        (lambda sim: sim.save("sim.toml"), r"use \.pavane"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(planets, mistake, message):
    planets.run(until=0.1)
    before = pickle.dumps(planets)
    with pytest.raises(pavane.InputError, match=message) as caught:
        mistake(planets)
    assert " --" not in str(caught.value)
    assert pickle.dumps(planets) == before


def test_errors_are_also_of_the_kinds_that_python_expects(planets):
    for mistake, kind in [(lambda: planets.set(sofening=1), TypeError), (lambda: planets["Pluto"], KeyError)]:
        with pytest.raises(kind) as caught:
            mistake()
        assert str(pickle.loads(pickle.dumps(caught.value))) == caught.value.args[0]


def test_a_misspelt_attribute_is_an_error(planets):
    result = planets.run(until=0.1, frames=1)
    for owner, name in [(planets, "postions"), (planets, "dt"), (planets[0], "m"), (result, "time")]:
        with pytest.raises(AttributeError):
            setattr(owner, name, 1)
        assert not hasattr(owner, name)
    with pytest.raises(AttributeError, match=r"sim\.set\(integrator="):
        planets.integrator = "rk4"


def test_a_change_to_part_of_an_array_is_not_lost_in_silence(planets):
    for array in planets.positions, planets.masses, planets[0].velocity:
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1


def test_the_type_of_the_settings_lists_every_keyword():
    from pavane._types import Settings

    keywords = {keyword for _, keyword in _native.keywords()}
    assert set(typing.get_type_hints(Settings)) == keywords | {"out", "overwrite", "set"}
