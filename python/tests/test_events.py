"""Collisions, approaches and verification."""

import pickle

import numpy as np
import pytest

import pavane


def head_on(**settings):
    sim = pavane.Simulation(G=1, **settings)
    sim.add(name="cue", mass=1e-15, radius=0.25, position=(-1, 0), velocity=(1, 0))
    sim.add(name="eight", mass=2e-15, radius=0.25)
    return sim


def test_a_merged_body_says_when_and_into_what():
    sim = head_on()
    cue, result = sim["cue"], sim.run(until=1, frames=10)
    assert sim.names == ["eight"] and sim.velocities[0, 0] == pytest.approx(1 / 3)
    assert np.isnan(result.positions[6:, 0]).all() and not np.isnan(result.positions[:5]).any()
    assert sim.lost.energy == pytest.approx(1e-15 / 3) and sim.energy_error() < 1e-14
    for ask in (lambda: sim["cue"], lambda: cue.position, lambda: pickle.loads(pickle.dumps(sim))["cue"]):
        with pytest.raises(pavane.InputError, match="cue merged into eight at t = 0.5"):
            ask()


def test_a_bounce_keeps_its_share_of_the_speed():
    sim = head_on(collisions="bounce", restitution=0.5)
    sim.run(until=1)
    assert sim.velocities[:, 0] == pytest.approx([0, 0.5], abs=1e-12)


def test_a_stop_can_be_passed():
    sim = head_on(collisions="stop", softening=0.1, escape=3)
    assert sim.run(until=5, frames=5).times == pytest.approx([0, 0.5])
    assert (sim.stopped_by["kind"], sim.stopped_by["other"]) == ("contact", "eight")
    sim.run(until=5)
    assert sim.time == 5 and sim.stopped_by is None
    assert [(event["kind"], event["other_id"]) for event in sim.events] == [("contact", 1), ("escape", None)]


def test_verification_matches_the_true_error_of_a_massless_body():
    sims = [pavane.Simulation(G=1, **method) for method in ({}, dict(integrator="rk4", dt=0.01))]
    for sim in sims:
        sim.add(name="star", mass=1)
        sim.add(mass=0, orbit=dict(around="star", a=1, e=0.8))
    found = sims[1].verify(until=20, limit=1e-4)
    exact, rough = (sim.run(until=20, frames=1).positions[-1, 1] for sim in sims)
    assert found.differences[1] == pytest.approx(np.linalg.norm(rough - exact), rel=0.1)
    assert found.trusted_until[0] == 20 and 0 < found.trusted_until[1] < 20


def test_substeps_are_kept():
    sim = pavane.load("step-splitting", dt=4)
    sim.run(until=400)
    times, counts = sim.substeps
    assert times == pytest.approx(np.arange(4, 401, 4)) and counts.min() > 1


@pytest.mark.parametrize("method", [{}, {"integrator": "leapfrog", "dt": 0.01}])
@pytest.mark.parametrize(
    "rule", [{"approaches": 0.9, "on_approach": "stop"}, {"plane": [1, 0, 0], "on_crossing": "stop"}]
)
def test_a_run_that_is_edited_at_a_stop_goes_on_to_the_next(method, rule):
    for anomaly in range(100, 260, 16):
        sim = pavane.Simulation(G=1, **method, **rule)
        sim.add("star", mass=1, position=(1e-3, 0))
        sim.add("planet", mass=0, orbit={"around": "star", "a": 1, "e": 0.5, "true_anomaly": anomaly})
        times = []
        for _ in range(5):
            sim.run(until=100)
            sim["planet"].radius += 1e-3
            times.append(sim.time)
        assert np.diff(times).min() > 1


def test_a_loss_among_thousands_counts_the_star_once():
    sim = pavane.Simulation(G=1, integrator="leapfrog", dt=0.001, softening=0.001, escape=2.01)
    sim.add("star", mass=1)
    sim.add_model("belt", count=9000, around="star", a=[1, 1.5], mass=5e-4)
    sim.add("stray", mass=1e-4, position=(0, 0, 2), velocity=(0, 0, 0.5))
    sim.run(until=0.04)
    assert sim.lost.energy == pytest.approx(1e-4 * (0.125 - 0.5), rel=0.01)


def test_an_orbit_in_a_tilted_plane_never_crosses_it():
    sim = pavane.Simulation(G=1, plane=[0, -1, 1])
    sim.add("star", mass=1)
    sim.add(mass=0, orbit={"around": "star", "a": 1, "i": 45})
    sim.run(until=100)
    assert len(sim.events) == 0


def test_verify_shows_the_error_of_step_doubling():
    sims = [pavane.Simulation(G=1), pavane.Simulation(G=1, integrator="rk4", tolerance=1e-4)]
    for sim in sims:
        sim.add("star", mass=1)
        sim.add(mass=0, orbit={"around": "star", "a": 1, "e": 0.3})
    found = sims[1].verify(until=300).differences[1]
    for sim in sims:
        sim.run(until=300)
    assert found == pytest.approx(np.linalg.norm(sims[0].positions[1] - sims[1].positions[1]), rel=0.1)


def test_a_run_goes_on_without_the_bodies_that_its_output_names(tmp_path):
    head_on(view=["cue", "eight"]).run(until=1, only=["cue", "eight"], out=tmp_path / "run")
    sim = pavane.load(tmp_path / "run")
    sim.run(until=2, out=tmp_path / "run")
    assert sim.names == ["eight"] and pavane.load(tmp_path / "run").time == 2
