"""Clouds and belts, and the radii of groups."""

import pickle

import astropy.units as u
import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose, assert_array_equal

import pavane


@pytest.fixture
def sim():
    sim = pavane.Simulation(units="km,s,kg")
    sim.add("Earth", mass="1 Mearth")
    sim.add("Moon", mass=7.342e22, orbit=dict(around="Earth", a=384_400))
    return sim


def test_a_cloud_has_its_centre_and_its_spreads(sim):
    sim.add_model("cloud", count=50_000, at="L5", of=[sim["Earth"], "Moon"], spread=1e7 * u.m, speed_spread="30 m/s")
    cloud, turn = sim.groups["cloud"], np.array([[0.5, 0.75**0.5, 0], [-(0.75**0.5), 0.5, 0], [0, 0, 1]])
    for column, spread in (sim.positions, 1e4), (sim.velocities, 0.03):
        assert_allclose(column[cloud].mean(0), turn @ column[1], atol=0.02 * spread)
        assert_allclose(column[cloud].std(0), spread, rtol=0.02)
    assert not sim.masses[cloud].any()


def test_a_belt_fills_its_ranges_and_goes_through_a_pickle(sim):
    sim.add_model("belt", count=5000, around=sim["Moon"], a=[2, 3] * u.Mm, i=(0, 30), mass=1e9, radius="5 m")
    positions, velocities = sim.positions[2:] - sim.positions[1], sim.velocities[2:] - sim.velocities[1]
    radii, spins = norm(positions, axis=1), np.cross(positions, velocities)
    assert_allclose(norm(velocities, axis=1) ** 2 * radii, sim.G * 7.342e22, rtol=1e-12)
    assert_allclose(np.quantile(radii, [0, 0.5, 1]), [2000, 2500, 3000], rtol=0.01)
    assert_allclose(np.degrees(np.arccos(spins[:, 2] / norm(spins, axis=1))).max(), 30, rtol=0.01)
    assert_allclose([sim.masses[2:].sum(), *sim.radii[-2:]], [1e9, 0.005, 0.005])
    twin = pickle.loads(pickle.dumps(sim))
    assert twin.groups == {"belt": slice(2, 5002)}
    assert_array_equal(twin.positions, sim.positions)


def test_any_group_takes_a_radius(sim, tmp_path):
    (tmp_path / "dust.csv").write_text("mass,x,y\n0,1e6,0\n")
    sim.add_file(tmp_path / "dust.csv", radius="1 km")
    sim.add_model("plummer", count=1, mass=1, scale_radius=1e6, radius=2)
    sim.add_model("uniform", count=1, mass=1, radius=1e6, body_radius=3, position=[9e6, 0])
    assert_array_equal(sim.radii, [0, 0, 1, 2, 3])


def test_a_refusal_changes_nothing(sim):
    with pytest.raises(pavane.InputError, match="did you mean `Moon`"):
        sim.add_model("cloud", count=1, at="L1", of=["Earth", "Mon"], spread=0)
    with pytest.raises(pavane.InputError, match="too large"):
        sim.add_model("belt", count=1, around="Earth", a=1e200)
    with pytest.raises(TypeError, match="takes no `spread`"):
        sim.add_model("belt", count=1, around="Earth", a=1e4, spread=1)
    with pytest.raises(pavane.InputError, match="has no name"):
        sim.add_model("cloud", count=1, at=sim.add(mass=1, position=[1e6, 0]), spread=1)
    assert (len(sim), sim.groups) == (3, {})
