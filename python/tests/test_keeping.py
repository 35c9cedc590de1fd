"""Copies, files and folders, all of which go on to the same bits."""

import copy
import pathlib
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pavane


def through_a_file(sim):
    sim.save("state.pavane")
    return pavane.load("state.pavane")


def through_a_folder(sim):
    return pavane.load(sim.copy().run(until=sim.time + 0.1, out="folder"))


@pytest.mark.parametrize(
    "keep", [copy.copy, copy.deepcopy, lambda sim: pickle.loads(pickle.dumps(sim)), through_a_file, through_a_folder]
)
@pytest.mark.parametrize("settings", [{}, {"integrator": "leapfrog", "dt": "0.07 day", "precision": "f32"}])
def test_what_is_kept_goes_on_to_the_same_bits(planets, keep, settings):
    planets.set(**settings)
    planets.add_many(0, [[3, 0, 0], [4, 0, 0]], [[0, 3, 0], [0, 3, 0]], group="rocks")
    planets.remove("Earth")
    planets.run(until=0.777)
    kept = keep(planets)
    for sim in planets, kept:
        sim.run(until=2)
    assert_array_equal([kept.positions, kept.velocities], [planets.positions, planets.velocities])
    assert (kept.names, kept.ids.tolist(), kept.steps) == (planets.names, [0, 2, 3, 4, 5], planets.steps)
    assert (kept.units, kept.energy_error()) == (planets.units, planets.energy_error())
    assert kept.groups["rocks"] == slice(3, 5)


def test_a_simulation_can_be_kept_before_it_can_run():
    sim = through_a_file(pavane.Simulation(G=1, integrator="leapfrog", frames=3))
    sim.add(mass=1, velocity=[1, 0])
    sim.set(dt=0.5)
    assert sim.run(until=3)[0].positions[:, 0].tolist() == [0, 1, 2, 3]


def test_a_saved_simulation_converts_to_other_units(planets):
    planets.set(softening=1e-6)
    planets.run(until=1)
    planets.save("state")
    metric = pavane.load("state", units="km,day,kg")
    assert (metric.time, metric.settings["softening"]) == pytest.approx((365.25, 149.5978707))
    assert_allclose(metric.velocities, planets.velocities * 149597870.7 / 365.25, rtol=1e-15)


def test_a_damaged_file_is_refused(planets):
    planets.save(file := pathlib.Path("state.pavane"))
    file.write_bytes(file.read_bytes()[:-9])
    with pytest.raises(pavane.InputError, match="the simulation is damaged\n  in state.pavane"):
        pavane.load(file)


def test_a_result_survives_pickling(planets):
    result = planets.run(until=1, frames=5)
    assert_array_equal(pickle.loads(pickle.dumps(result)).orbit("Moon").e, result.orbit("Moon").e)


def test_python_and_the_command_share_their_folders_and_their_bits(command):
    command("run", "pythagorean", "--until", 60, "--every", 1, "--out", "whole")
    sim = pavane.load("pythagorean", every=1, out="parts")
    sim.run(until=20)
    command("resume", "parts", "--until", 40)
    run = pavane.load("parts").run(until=60, out="parts")
    for name in "trajectory.csv", "final.csv", "diagnostics.csv":
        assert (run.path / name).read_text() == pathlib.Path("whole", name).read_text()
    with pytest.raises(pavane.InputError, match="not empty"):
        sim.run(until=30)


def test_the_command_runs_what_python_saved(command, planets):
    planets.remove("Moon")
    for file in "planets.pavane", "planets.csv":
        planets.save(file)
        command("run", file, "--until", 3, "--out", "run", "--overwrite")
        twin = planets.copy()
        assert_array_equal(pavane.open_run("run").positions[-1], twin.run(until=3, frames=1).positions[-1])
    assert "does not exist" in command("resume", "nowhere", status=2).stderr
    assert command("--version").stdout.split() == ["pavane", pavane.__version__]


def test_a_folder_reads_back_whole_or_in_part(planets):
    planets.remove("Moon")
    planets["Earth"].name = '=Earth, "home"'
    expected = planets.copy().run(until=-2, frames=20)
    run = planets.run(until=-2, frames=20, out="back")
    assert_array_equal(run["Jupiter"].velocities, expected["Jupiter"].velocities)
    assert_array_equal(run.read(only=[2, "Sun"], frames=slice(1, None, 7)).positions, expected.positions[1::7, [0, 2]])
    assert run.to_pandas().equals(expected.to_pandas())
    assert_array_equal(run.energy_errors, expected.energy_errors)
    assert (run.units, run.events, run.diagnostics["steps"][-1]) == (planets.units, [], planets.steps)


def test_a_folder_is_read_only_when_asked_and_only_as_far_as_it_was_saved(planets):
    run = planets.run(until=1, frames=4, only=["Moon"], out="run")
    with open("run/trajectory.csv", "a") as file:
        file.write("1.25,2,Moon,0,0,1,1,1,1,1,1\n1.5,2,Mo")
    assert run.positions.shape == (5, 1, 3)
    planets.run(until=2, out="run")
    assert run.times[-1] == 2 and np.isfinite(run.positions).all()
    with pytest.raises(pavane.InputError, match="kept no trajectory of Sun"):
        run.read(only="Sun")
    pathlib.Path("run/trajectory.csv").unlink()
    assert pavane.open_run("run").summary["status"] == "finished"


def test_a_failed_run_leaves_its_folder_and_its_event():
    sim = pavane.Simulation(G=1)
    sim.add_many([1, 2], [[0, 0], [1, 0]], names=["-light", "heavy"])
    with pytest.raises(pavane.RunError) as caught:
        sim.run(until=1, out="fall")
    [event] = caught.value.result.events
    assert (event["kind"], event["body"], event["other_id"]) == ("singularity", "-light", 1)


def test_a_folder_goes_on_only_as_it_began(planets):
    planets.run(until=1, frames=2, only="Moon", out="run")
    for change, message in ({"until": 2, "only": "Sun"}, "cannot change its `only`"), ({"until": 0}, "the other way"):
        with pytest.raises(pavane.InputError, match=message):
            planets.run(out="run", **change)
    assert planets.run(until=2, only=planets["Moon"], out="run").positions.shape == (5, 1, 3)


def test_the_defaults_that_a_folder_records_do_not_become_choices(planets):
    loaded = pavane.load(planets.run(until=1, out="run"))
    for sim in planets, loaded:
        sim.set(integrator="leapfrog", dt=1e-4)
        sim.run(until=2)
    assert_array_equal(loaded.positions, planets.positions)
    assert "collisions" not in loaded.settings and not loaded.groups
