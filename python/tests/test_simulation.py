"""Building, changing and running bodies."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pavane


def test_a_planet_keeps_keplers_time():
    sim = pavane.Simulation(G=2)
    sim.add("star", mass=3)
    sim.add("planet", mass=1, orbit=dict(around="star", a=2, e=0.6, i=20, node=30, periapsis=40, mean_anomaly=-50))
    orbit = sim.run(until=2 * np.pi, frames=8).orbit("planet")
    assert_allclose(orbit.period, 2 * np.pi, rtol=1e-13)
    assert_allclose([orbit.a, orbit.e, orbit.i, orbit.node, orbit.periapsis], np.outer([2, 0.6, 20, 30, 40], [1] * 9))
    assert_allclose(orbit.mean_anomaly, (-50 + 45 * np.arange(9) + 180) % 360 - 180, atol=1e-10)


@pytest.mark.parametrize("e", [0, 0.3, 1, 4])
def test_an_orbit_places_another_body_on_the_same_spot(planets, e):
    first = planets.add(mass=0, orbit=dict(around=["Sun", "Jupiter"], q=9, e=e, i=130, node=7, true_anomaly=70))
    second = planets.add(mass=0, orbit=first.orbit(around=["Sun", 3]))
    assert_allclose([second.position, second.velocity], [first.position, first.velocity], atol=1e-13)


def test_the_default_centre_is_the_body_with_the_strongest_tide(planets):
    assert [planets.orbit(name).around for name in planets.names[1:]] == ["Sun", "Earth", "Sun"]
    assert planets.orbits(around="Sun").e[3] == planets["Jupiter"].orbit().e == pytest.approx(0.048)


def test_frames_and_the_division_into_calls_change_no_bit(planets):
    whole = planets.copy()
    whole.run(until=3)
    planets.run(until=0.7, frames=13)
    planets.set(threads=1, energy_limit=1e-12)
    planets["Moon"].name = "Luna"
    planets.run(until="400 day", every="1 day", only=[planets[1], "Luna"])
    assert planets.result.names == ["Earth", "Luna"]
    planets.run(until=2, out="folder")
    planets.run(until=3)
    assert_array_equal(planets.positions, whole.positions)


def test_running_back_returns_to_the_start(planets):
    start = planets.positions
    planets.run(until=2)
    assert planets.run(until=0, frames=2).times.tolist() == [2, 1, 0]
    assert_allclose(planets.positions, start, atol=1e-12)


def test_a_changed_simulation_moves_as_a_new_one_with_those_bodies(planets):
    planets.run(until=1)
    planets.remove("Moon")
    planets["Jupiter"].mass *= 10
    planets.add("comet", mass=0, position=[3, 0], velocity=["0", "20 km/s"])
    planets.velocities = planets.velocities * 1.01
    new = pavane.Simulation(units=planets.units, start=1)
    new.add_many(planets.masses, planets.positions, planets.velocities)
    for sim in planets, new:
        sim.run(until=5)
    assert_array_equal(planets.positions, new.positions)
    assert planets.ids.tolist() == [0, 1, 3, 4] and planets.energy_error() < 1e-14


def test_a_handle_follows_its_body_and_not_its_row(planets):
    earth, jupiter = planets["Earth"], planets[-1]
    del planets["Earth"]
    assert (jupiter.name, jupiter.index, jupiter.id) == ("Jupiter", 2, 3)
    assert earth not in planets and "Earth" not in planets and jupiter in planets
    with pytest.raises(KeyError, match="gone"):
        earth.mass = 1


def test_groups_shrink_with_their_members(planets):
    planets.add_many(0, [[2 + n, 0, 0] for n in range(5)], np.tile([0, 3, 0], (5, 1)), group="belt")
    planets.remove("Moon", [5, 8])
    assert planets.groups == {"belt": slice(3, 6)}
    assert planets.run(until=0.1, frames=1, only="belt").ids.tolist() == [4, 6, 7]


def test_a_table_is_added_in_the_units_of_the_simulation(planets, tmp_path):
    (tmp_path / "rocks.csv").write_text("name,x [km],y [km],vx [km/s],vy [km/s]\nrock,299195741.4,0,0,21\n")
    planets.add_file("rocks.csv", mass=0)
    assert_allclose(planets["rock"].position, [2, 0, 0])
    assert planets.groups == {"rocks": slice(4, 5)}


def test_with_no_end_time_a_run_is_the_scenarios_own():
    sim = pavane.load("figure-eight", frames=7)
    start, result = sim.positions, sim.run()
    assert len(result.times) == 8 and len(sim.run(until=7).times) == 8 and len(sim.run(until=8, every=0.5).times) == 3
    assert_allclose(result.positions[-1], start, atol=1e-7)
    assert pavane.load("figure-eight").run(until=1).times.size == 0


def test_conserved_quantities_are_those_of_the_textbook(cloud):
    sim = cloud(50)
    m, x, v = sim.masses, sim.positions, sim.velocities
    assert sim.kinetic_energy() == pytest.approx(0.5 * m @ (v * v).sum(1))
    assert sim.potential_energy() == pytest.approx(0.5 * m @ sim.potentials())
    assert_allclose(sim.angular_momentum(), m @ np.cross(x, v))
    assert_array_equal(sim.accelerations(), pavane.accelerations(x, m))
    sim.move_to_barycentre()
    assert_allclose([*sim.barycentre(), sim.momentum()], 0, atol=1e-16)


def test_a_breakdown_keeps_the_frames_so_far_and_can_be_mended():
    sim = pavane.Simulation(G=1)
    sim.add_many([1, 1], [[-0.5, 0], [0.5, 0]], names=["A", "B"])
    with pytest.raises(pavane.RunError, match="A and B fell onto each other at t = 0.785398") as caught:
        sim.run(until=1, frames=10)
    assert caught.value.result is sim.result and len(sim.result.times) == 8
    sim.remove("B")
    sim.run(until=1)
    assert np.isfinite(sim.positions).all()


def test_a_loss_of_accuracy_is_warned_of_once_at_the_callers_line():
    sim = pavane.load("pythagorean", integrator="leapfrog", dt=0.01)
    with pytest.warns(pavane.PavaneWarning, match='energy error(.|\n)*integrator="gauss"') as caught:
        _ = [sim.run(until=until) for until in range(1, 20)]
    assert [warning.filename for warning in caught] == [__file__]


def test_tables_for_pandas(planets):
    table = planets.run(until=1, frames=4).to_pandas()
    assert_array_equal(table[table["name"] == "Moon"][["x", "y", "z"]], planets.result["Moon"].positions)
    assert planets.to_pandas().set_index("name").loc["Moon", "vy"] == planets["Moon"].velocity[1]
    assert table.attrs["units"] == ("au", "yr", "Msun")


def test_a_repr_says_what_there_is_and_cannot_command_a_terminal(planets, cloud):
    planets[0].name = "Sun\x1b[2J"
    assert repr(planets).startswith("<Simulation: 4 bodies at t = 0 yr; units au, yr, Msun; gauss with direct gravity>")
    assert "Jupiter" in repr(planets) and "\x1b" not in repr(planets) + repr(planets[0])
    assert repr(cloud(1000)).endswith("and 990 more")


def test_operators_in_place_change_the_simulation_and_give_plain_arrays(planets):
    before = planets.velocities
    planets.velocities *= 2
    planets["Sun"].velocity += [0, 0, 1]
    assert_array_equal(planets.velocities, 2 * before + np.outer([1, 0, 0, 0], [0, 0, 1]))
    assert {type(array) for array in (before + 1, before.copy(), before.sum(0), np.sqrt(before[0] ** 2))} == {
        np.ndarray
    }


def test_a_body_is_never_taken_for_another(planets):
    planets.remove("Earth")
    planets.add("2", mass=0, position=[9, 0])
    other = pavane.load("outer-planets")
    result = planets.run(until=0.1, frames=1, only=[1, other["Jupiter"]])
    assert result.names == ["Moon", "Jupiter"]
    assert_array_equal(result[other["Jupiter"]].positions, result[planets[2]].positions)
    planets.set(only=1)
    assert planets.run(until=0.2, frames=1).names == ["Moon"]
