"""GADGET snapshots, as h5py and pynbody read and write them."""

import h5py
import numpy as np
import pynbody
import pytest

import pavane


@pytest.fixture
def galaxy():
    random = np.random.default_rng(1)
    sim = pavane.Simulation(units=("pc", "Myr", "1e5 Msun"), softening=1, start=250, collisions="ignore")
    sim.add(name="Sgr A★", mass=40, radius=1e-6, pinned=True)
    for name, count in ("disk", 30), ("halo", 20):
        sim.add_many(
            random.random(count), 100 * random.normal(size=(count, 3)), random.normal(size=(count, 3)), group=name
        )
    return sim


def test_h5py_finds_every_number(galaxy, tmp_path):
    galaxy.save(tmp_path / "galaxy.hdf5")
    with h5py.File(tmp_path / "galaxy.hdf5") as file:
        assert list(file["Header"].attrs["NumPart_Total"]) == [0, 30, 20, 0, 0, 1]
        assert file["Header"].attrs["Time"] == 250
        assert file["Units"].attrs["UnitLength_in_cm"] == pytest.approx(3.0856776e18)
        for name, values in (
            ("Coordinates", galaxy.positions),
            ("Velocities", galaxy.velocities),
            ("Masses", galaxy.masses),
        ):
            assert (np.concatenate([file[f"PartType{n}/{name}"] for n in (5, 1, 2)]) == values).all()
        assert list(file["PartType2/ParticleIDs"]) == list(range(31, 51))
        assert list(file["Pavane/Names"].asstr()) == ["Sgr A★"]


def test_pynbody_reads_a_run_with_its_units(galaxy, tmp_path):
    run = galaxy.run(until=251, frames=2, out=tmp_path / "run", format="hdf5")
    snapshot = pynbody.load(run.path / "snapshots" / "snapshot_000002.hdf5")
    order = np.argsort(snapshot["iord"])
    assert (len(snapshot.dm), len(snapshot.bh)) == (50, 1)
    assert np.asarray(snapshot["pos"].in_units("kpc"))[order] == pytest.approx(galaxy.positions / 1000, rel=1e-5)
    assert np.asarray(snapshot["vel"].in_units("km s^-1"))[order] == pytest.approx(
        0.977792 * galaxy.velocities, rel=1e-5
    )
    assert np.asarray(snapshot["mass"].in_units("Msol"))[order] == pytest.approx(1e5 * galaxy.masses, rel=1e-3)
    assert snapshot.properties["time"].in_units("Myr") == pytest.approx(251)
    assert (run.read(frames=-1).positions[0] == galaxy.positions).all()
    assert (pavane.load(run.path).velocities == galaxy.velocities).all()


def test_a_compressed_file_from_h5py_is_read(tmp_path):
    random = np.random.default_rng(2)
    positions, masses = random.normal(size=(70_100, 3)).astype("f4"), random.random(100)
    with h5py.File(tmp_path / "other", "w", userblock_size=1024) as file:
        file.create_group("Header").attrs.update(Time=[3.0], MassTable=[0, 0.5, 0, 0, 0, 0], NumFilesPerSnapshot=1)
        for name in "Coordinates", "Velocities":
            file.create_dataset(f"PartType1/{name}", data=positions[:-100], compression="gzip", shuffle=True)
            file.create_dataset(f"PartType4/{name}", data=positions[-100:], dtype=">f8")
        file["PartType4/Masses"] = masses
    with pytest.raises(pavane.InputError, match="units"):
        pavane.load(tmp_path / "other")
    sim = pavane.load(tmp_path / "other", G=1)
    assert sim.time == 3
    assert (sim.positions == positions).all()
    assert (sim.masses == np.concatenate([np.full(70_000, 0.5), masses])).all()


def test_a_snapshot_from_which_h5py_took_bodies_is_still_read(galaxy, tmp_path):
    galaxy.save(tmp_path / "galaxy.h5")
    with h5py.File(tmp_path / "galaxy.h5", "r+") as file:
        del file["PartType1"]
        file["Header"].attrs["NumPart_ThisFile"] = file["Header"].attrs["NumPart_Total"] = [0, 0, 20, 0, 0, 1]
    with pytest.warns(pavane.PavaneWarning, match="no longer match its groups"):
        sim = pavane.load(tmp_path / "galaxy.h5")
    assert (len(sim), sim["Sgr A★"].mass, sim.units) == (21, 40, galaxy.units)


@pytest.mark.parametrize("kind", ["density", "profile", "rotation", "lagrangian"])
def test_a_galaxy_is_plotted_from_its_snapshots(galaxy, tmp_path, kind):
    galaxy.run(until=251, frames=2, out=tmp_path / "run", format="hdf5").plot(kind, tmp_path / "plot.svg")
    assert ("data:image/png" if kind == "density" else ">halo<") in (tmp_path / "plot.svg").read_text("utf-8")
