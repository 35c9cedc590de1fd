import subprocess
import sys

import numpy as np
import pytest

import pavane


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    def run(*arguments, status=0):
        line = [sys.executable, "-m", "pavane", *map(str, arguments)]
        done = subprocess.run(line, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def planets():
    sim = pavane.Simulation(units=("au", "yr", "Msun"))
    sim.add("Sun", mass=1)
    sim.add("Earth", mass="1 Mearth", orbit=dict(around="Sun", a=1, e=0.0167))
    sim.add("Moon", mass="7.342e22 kg", orbit=dict(around="Earth", a="384400 km", e=0.055, i=5.1))
    sim.add("Jupiter", mass="1 Mjup", orbit=dict(around="Sun", a=5.2, e=0.048, i=1.3, node=100, periapsis=274))
    return sim


@pytest.fixture
def cloud():
    def make(count, **settings):
        rng = np.random.default_rng(count)
        sim = pavane.Simulation(G=1, **settings)
        sim.add_many(1 / count, rng.normal(size=(count, 3)), rng.normal(0, 0.3, (count, 3)))
        return sim

    return make
