"""Models and backgrounds."""

import pickle

import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose, assert_array_equal

import pavane


def test_a_plummer_sphere_has_its_profile_and_its_speeds():
    sim = pavane.Simulation(G=2, softening=0)
    sim.add_model("plummer", count=100_000, mass=3, scale_radius=0.5)
    radii = norm(sim.positions, axis=1)
    for radius in 0.25, 0.5, 2:
        assert_allclose(sim.masses[radii < radius].sum(), 3 * (radius / np.hypot(radius, 0.5)) ** 3, rtol=0.03)
    # Over the escape speed, the square of a speed has the distribution Beta(3/2, 9/2) at every radius.
    shares = norm(sim.velocities, axis=1) ** 2 * np.hypot(radii, 0.5) / 12
    assert_allclose([shares.mean(), shares.var()], [1 / 4, 3 / 112], rtol=0.02)


def test_a_galaxy_is_placed_and_tilted_whole():
    sim = pavane.Simulation(units="kpc,Myr,Msun")
    halo = dict(model="hernquist", name="halo", count=3000, mass=1e12, scale_radius=30)
    disk = dict(model="disk", count=3000, mass=3e10, scale_radius="3000 pc")
    sim.add_galaxy("A", halo, disk, position=[100, 0], velocity=[0, "200 km/s"], tilt=90)
    assert_allclose(sim.barycentre(), [[100, 0, 0], [0, 0.20454, 0]], atol=1e-5)
    stars = sim.groups["disk"]
    spin = np.cross(sim.positions[stars] - [100, 0, 0], sim.velocities[stars] - sim.barycentre()[1]).sum(0)
    assert_allclose(spin / norm(spin), [0, -1, 0], atol=0.01)


@pytest.mark.parametrize(("factor", "least", "most"), [(0, 0, 0.5), (1, 0.75, 1.3), (2, 3, 99)])
def test_the_speed_factor_decides_the_fate_of_a_flat_galaxy(factor, least, most):
    sim = pavane.Simulation(G=1, integrator="leapfrog", dt=0.01, energy_limit=0.1)
    keys = dict(planar=True, speed_factor=factor)
    sim.add_model("plummer", count=1000, mass=1, scale_radius=1, **keys)
    before = np.median(norm(sim.positions, axis=1))
    sim.run(until=1.2 if factor == 0 else 4)
    assert least < np.median(norm(sim.positions, axis=1)) / before < most
    assert not sim.positions[:, 2].any()


def test_a_background_goes_through_a_pickle():
    sim = pavane.Simulation(G=1)
    sim.add_background("hernquist", name="host", mass=4, scale_radius=1, position=[1, 1])
    star = sim.add(mass=2, orbit=dict(around="host", a=1))
    assert_allclose([star.velocity, sim.accelerations()[0]], [[0, 1, 0], [-1, 0, 0]], atol=1e-15)
    assert sim.energy() == pytest.approx(1 - 4)
    sim.run(until=1)
    twin = pickle.loads(pickle.dumps(sim))
    sim.run(until=np.pi), twin.run(until=np.pi)
    assert twin.backgrounds == ["host"]
    assert_array_equal(twin.positions, sim.positions)
    assert_allclose(star.position, [0, 1, 0], atol=1e-13)


def test_a_refusal_changes_nothing():
    sim = pavane.Simulation(G=1)
    with pytest.raises(TypeError, match="did you mean `scale_radius`"):
        sim.add_model("plummer", count=10, mass=1, scale_radus=1)
    with pytest.raises(pavane.InputError, match="did you mean `hernquist`"):
        sim.add_background("hernqist", mass=1, scale_radius=1)
    with pytest.raises(pavane.InputError, match="memory"):
        sim.add_model("plummer", count=10**13, mass=1, scale_radius=1)
    with pytest.raises(pavane.InputError, match="a dict for each component"):
        sim.add_galaxy("A", "plummer")
    assert (len(sim), sim.groups, sim.backgrounds) == (0, {}, [])
