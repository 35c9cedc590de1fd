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
