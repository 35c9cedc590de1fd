"""The analyses of single bodies, in memory and from a folder."""

import pickle

import numpy as np
import pytest

import pavane


def test_a_folder_answers_as_frames_in_memory_do(planets):
    result = planets.copy().run(until=1, frames=400)
    folder = planets.run(until=1, frames=400, out="run")
    apart = np.linalg.norm(result["Moon"].positions - result["Earth"].positions, axis=1)
    for run in result, folder:
        np.testing.assert_allclose(run.distance("Moon"), apart, rtol=1e-15)
        strength = planets.G * run.masses[1:3].sum()
        np.testing.assert_allclose(run.energy(2, planets["Earth"]), -strength / 2 / run.orbit("Moon").a, rtol=1e-12)
        assert run.orbit("Moon").around == "Earth"
        assert run.spectrum("Moon").lines[0].period * 365.25 == pytest.approx(27.5, abs=1)
        assert set(run.hosts("Moon").names) == {"Earth"} and run.hosts("Moon").bound.all()
        assert (run.hosts("Sun").ids == -1).all()
        moon, sun = run.approaches("Earth", 2)
        assert (moon.name, moon.id, sun.name) == ("Moon", 2, "Sun")
        assert 0.999 * apart.min() < moon.distance <= apart.min()
        jupiter = run.approaches("Earth")[2]
        assert jupiter.evidence == "interpolated" and jupiter.distance < run.distance("Earth", "Jupiter").min()
    assert folder.steps.counts.sum() == folder.diagnostics["steps"][-1] and folder.steps.histogram[0].sum() == 400


def test_mergers_are_followed_in_a_part_that_was_read_and_pickled(planets):
    folder = planets.run(until=1, frames=4, out="run")
    earth = folder.distance("Earth", "Sun")
    with open("run/events.csv", "a") as events:
        events.write("0.6,merge,Moon,Earth,5e-5,2,2,1\n")
    table = folder.path / "trajectory.csv"
    heading, *rows = table.read_text().splitlines(keepends=True)
    table.write_text(heading + "".join(row for row in rows if "Moon" not in row or float(row.split(",")[0]) < 0.6))
    for run in folder, pickle.loads(pickle.dumps(folder.read())):
        assert (run.distance("Moon", "Sun") == earth).tolist() == [False, False, False, True, True]
        assert run.hosts("Moon").names == ["Earth", "Earth", "Earth", "Sun", "Sun"]
        assert run.approaches("Earth")[0] == (2, "Moon", 5e-5, 0.6, 2, "merge")


def test_plots_take_bodies_in_any_form(planets, tmp_path):
    folder = planets.run(until=1, frames=100, out="run", view=("Sun", "Earth"))
    assert "co-rotating with Sun and Earth" in (folder.path / "orbits.svg").read_text("utf-8")
    for kind, keywords, words in [
        ("orbits", dict(view=planets["Earth"]), "centred on Earth"),
        ("elements", dict(body=3, around=["Sun", 1], of="e"), "Jupiter about Sun and Earth"),
        ("host", dict(body=["Moon", 1]), ">Moon<"),
        ("approaches", dict(body="Sun", count=2), "closest approaches to Sun"),
    ]:
        folder.plot(kind, "plot.svg", **keywords)
        assert words in (tmp_path / "plot.svg").read_text("utf-8")
    with pytest.raises(pavane.InputError, match="takes no `count`"):
        folder.plot("orbits", "plot.svg", count=3)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda sim: sim.run(until=1).distance("Moon"), "kept no frames"),
        (lambda sim: sim.run(until=1, frames=20, only=["Sun", "Moon"]).hosts("Moon"), "only some"),
        (lambda sim: sim.run(until=1, frames=20).spectrum("Moon"), "every="),
        (lambda sim: sim.run(until=1, frames=20).spectrum("Moon", of="mass"), "no series called `mass`"),
        (lambda sim: sim.run(until=1, frames=20).approaches("Moon", -1), "`count`"),
        (lambda sim: sim.run(until=1, view="Sun"), "writes none"),
        (lambda _: pavane.spectrum(range(30), range(31)), "30 times, but 31 values"),
        (lambda _: pavane.spectrum(range(30), np.ones((30, 3))), "one row"),
    ],
)
def test_refusals(planets, call, words):
    with pytest.raises(pavane.InputError, match=words):
        call(planets)
