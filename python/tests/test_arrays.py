"""Arrays and quantities in; sums and ensembles out."""

import astropy.constants
import astropy.table
import astropy.units as u
import numpy as np
import pandas
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pavane

WHOLE = np.random.default_rng(0).permutation(120).reshape(40, 3)


def unaligned(array):
    return np.frombuffer(b"\0" + array.astype(float).tobytes(), offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        unaligned,
        lambda array: array.astype(">f4"),
        lambda array: array.astype(np.uint8),
        lambda array: array.astype(np.longdouble),
        lambda array: array.astype(object),
        lambda array: np.repeat(array[::-1].astype(float), 2, axis=0)[::-2],
        lambda array: pandas.DataFrame(array) if array.ndim == 2 else pandas.Series(array),
    ],
)
def test_any_layout_and_dtype_gives_the_same_bodies(form):
    sim = pavane.Simulation(G=1)
    sim.add_many(form(WHOLE[:, 0]), form(WHOLE), form(WHOLE[::-1]))
    sim.add(mass=form(WHOLE[:, 0])[1], position=form(WHOLE[0]))
    assert_array_equal(sim.positions, [*WHOLE, WHOLE[0]])
    assert_array_equal(sim.masses, [*WHOLE[:, 0], WHOLE[1, 0]])
    assert_array_equal(pavane.potentials(form(WHOLE), form(WHOLE[:, 0])), pavane.potentials(1.0 * WHOLE, WHOLE[:, 0]))


def test_sums_agree_with_numpy_where_some_bodies_are_massless():
    rng = np.random.default_rng(1)
    positions, masses = rng.normal(size=(500, 3)), rng.random(500) * (rng.random(500) < 0.7)
    apart = positions - positions[:, None]
    depth = ((apart**2).sum(-1) + 0.1**2) ** -0.5 * (1 - np.eye(500))
    settings = dict(G=3, softening=0.1, kernel="plummer")
    expected = 3 * np.einsum("ijk,ij,j->ik", apart, depth**3, masses)
    assert_allclose(pavane.accelerations(positions, masses, **settings), expected, rtol=0, atol=1e-11)
    assert_allclose(pavane.potentials(positions, masses, **settings), -3 * depth @ masses, rtol=1e-13)


def test_sums_of_no_bodies_and_of_two_on_one_spot():
    assert pavane.accelerations([], []).shape == (0, 3)
    with pytest.raises(pavane.InputError, match="bodies 0 and 2 are at the same point"):
        pavane.accelerations([[1, 0], [0, 0], [1, 0]], 1)


def test_quantities_are_converted_wherever_a_number_goes():
    sim = pavane.Simulation(units=(u.au, u.yr, u.Msun), dt=1 * u.day, G=astropy.constants.G)
    sim.add("Sun", mass=1 * u.Msun)
    sim.add("a", mass=1e6 * u.mg, position=[1.3 * u.au, 0], velocity=[0, 30] * u.km / u.s)
    sim.add("b", mass=0, orbit=dict(around="Sun", a=299195.7414 * u.Mm, e=10 * u.percent, i=np.pi / 6 * u.rad))
    column = astropy.table.Column([1, 2], unit="Mjup")
    sim.add_many(column, [[5, 0, 0] * u.au, [0, 1, 0] * u.pc], np.ones((2, 3)) * u.au / u.day)
    assert sim["a"].position[0] == 1.3 and sim["Sun"].mass == pytest.approx(1, rel=1e-15)
    assert_allclose(sim["a"].velocity[1], (30 * u.km / u.s).to_value("au/yr"), rtol=1e-15)
    assert_allclose(sim.masses[[1, 4]], [u.kg.to("Msun"), 2 * u.Mjup.to("Msun")], rtol=1e-15)
    assert_allclose([sim.positions[4, 1], sim.velocities[4, 0]], [u.pc.to("au"), 365.25], rtol=1e-15)
    orbit = sim.orbit("b", around="Sun")
    assert_allclose([orbit.a, orbit.e, orbit.i], [2, 0.1, 30])
    assert sim.run(until=2 * u.wk, every=7 * u.d).times * 365.25 == pytest.approx([0, 7, 14])


def test_a_quantity_never_loses_its_unit_in_silence():
    positions, masses = [[0, 0, 0], [1, 0, 0]] * u.R_earth, [1, 0] * u.M_earth
    assert pavane.accelerations(positions, masses, units="SI")[1, 0] == pytest.approx(-9.798, abs=1e-3)
    with pytest.raises(pavane.InputError, match="has a unit, but this run has none"):
        pavane.accelerations(positions, masses)
    with pytest.raises(pavane.InputError, match="is a mass, where a length is needed"):
        pavane.accelerations(positions.value * u.kg, masses, units="SI")

    class Foreign(np.ndarray):
        units = "kilometer"

    with pytest.raises(pavane.InputError, match="kilometer"):
        pavane.accelerations(positions.value.view(Foreign), 1)


def test_each_member_of_an_ensemble_gets_the_bits_that_it_gets_alone():
    eight, rng = pavane.load("figure-eight"), np.random.default_rng(2)
    masses, positions = rng.uniform(0.9, 1.1, (9, 3)), eight.positions + rng.normal(0, 1e-2, (9, 3, 3))
    for settings in {"threads": 1}, {"threads": 3, "integrator": "leapfrog", "dt": 1e-3, "softening": 0.1}:
        ends = pavane.ensemble(masses, positions, eight.velocities, G=1, until=5, **settings)
        for member in range(9):
            alone = pavane.Simulation(G=1, **settings)
            alone.add_many(masses[member], positions[member], eight.velocities)
            alone.run(until=5)
            assert_array_equal([ends[0][member], ends[1][member]], [alone.positions, alone.velocities])


def test_a_member_that_fails_is_named_and_the_others_are_kept():
    velocities = np.multiply.outer([1, 0, 1], [[0, 1, 0], [0, -1, 0]])
    with pytest.raises(pavane.RunError, match="1 of 3 members could not go on; in member 1") as caught:
        pavane.ensemble([2, 2], [[-0.5, 0, 0], [0.5, 0, 0]], velocities, until=np.pi)
    assert_allclose(caught.value.result[0][:, 0, 0], [-0.5, np.nan, -0.5])
    with pytest.raises(pavane.InputError, match="member 1: body 0 and body 1 start at the same point"):
        pavane.ensemble([2, 2], velocities, velocities, until=1)


def test_each_row_of_a_list_keeps_its_own_unit(planets):
    planets.add_many(["1 Mjup", 0], [[7, 0, 0], [1, 0, 0] * u.pc], [np.zeros(3), [0, 1 * u.au / u.day, "1 au/day"]])
    assert_allclose([planets.masses[4], *planets.positions[4:, 0]], [planets.masses[3], 7, u.pc.to("au")])
    assert_allclose(planets.velocities[5], [0, 365.25, 365.25])
