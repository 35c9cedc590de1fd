"""Long work: Ctrl-C, other threads, other processes and progress. This work would take days unless it is stopped."""

import _thread
import multiprocessing
import os
import signal
import subprocess
import sys
import threading

import nbclient
import nbformat
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pavane

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals or a terminal")


def interrupted(call):
    # The timer's thread can run only if the call lets go of the GIL.
    timer = threading.Timer(0.2, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        call()


@pytest.mark.parametrize("output", [{}, {"every": 1e7}, {"every": 1e7, "out": "run"}])
def test_after_ctrl_c_a_run_goes_on_to_the_same_bits(output):
    sim, unbroken = pavane.load("figure-eight"), pavane.load("figure-eight")
    interrupted(lambda: sim.run(until=1e11, **output))
    assert 0 < sim.time < 1e11 and len(sim.result.times) == bool(output)
    for each in unbroken, sim:
        each.run(until=sim.time + 10)
    assert_array_equal(sim.positions, unbroken.positions)


def test_ctrl_c_stops_one_long_sum(cloud):
    sim = cloud(1_000_000, integrator="leapfrog", dt=1e-3, softening=0.01, gravity="direct")
    start = sim.positions
    interrupted(lambda: sim.run(until=1))
    interrupted(sim.energy)
    interrupted(lambda: pavane.accelerations(start, 1, gravity="direct"))
    assert_array_equal(sim.positions, start)
    sim.remove(np.arange(10, len(sim)))
    sim.run(until=0.01)


def test_ctrl_c_stops_an_ensemble():
    eight = pavane.load("figure-eight")
    interrupted(lambda: pavane.ensemble(eight.masses, [eight.positions] * 50, eight.velocities, until=1e11))


def test_a_running_simulation_refuses_another_caller():
    sim = pavane.load("figure-eight")
    with pytest.raises(pavane.RunError, match="in the middle of a run"):
        sim.run(until=1e11, progress=lambda share, news: sim.add(mass=0))
    assert len(sim) == 3


def advanced(sim):
    sim.run(until=sim.time + 0.01)
    return sim


INHERITED = []


def advanced_inherited(_):
    return advanced(INHERITED[0].copy()), advanced(INHERITED[0])


@posix
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_work_again_after_a_fork(cloud):
    INHERITED[:] = [advanced(cloud(400, integrator="leapfrog", dt=1e-3, softening=0.1, threads=3))]
    with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
        children = pool.map_async(advanced_inherited, range(4), chunksize=1).get(timeout=60)
    expected = advanced(INHERITED[0]).positions
    assert all((sim.positions == expected).all() for pair in children for sim in pair)


ENDLESS = """
import pavane, threading, _thread
threading.Timer(2, _thread.interrupt_main).start()
try:
    pavane.load("figure-eight").run(until=1e11)
except KeyboardInterrupt:
    pass
"""


@posix
def test_a_bar_shows_in_a_terminal_and_not_in_a_log():
    ours, theirs = os.openpty()
    quiet = subprocess.Popen([sys.executable, "-c", ENDLESS], stderr=subprocess.PIPE)
    subprocess.run([sys.executable, "-c", ENDLESS], stderr=theirs, check=True)
    shown = os.read(ours, 1 << 16).decode()
    assert "0%  t = " in shown and "to go" in shown and shown.endswith(" \r")
    assert quiet.communicate()[1] == b""


def test_a_bar_shows_in_a_notebook():
    notebook, seen = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(ENDLESS)]), []

    class Client(nbclient.NotebookClient):
        def process_message(self, message, *cell):
            seen.append((message["msg_type"], message["content"].get("data", {}).get("text/plain")))
            return super().process_message(message, *cell)

    Client(notebook, timeout=60).execute()
    shown = [(kind, text) for kind, text in seen if text is not None]
    assert shown[0][0] == "display_data" and "0%  t = " in shown[0][1]
    assert shown[-1] == ("update_display_data", "")


@posix
def test_the_command_answers_ctrl_c_without_a_traceback():
    arguments = [sys.executable, "-m", "pavane", "run", "figure-eight", "--until", "1e11"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as command:
        command.stderr.readline()
        command.send_signal(signal.SIGINT)
        said = command.stderr.read()
    assert command.returncode == 130 and "pavane resume" in said and "Traceback" not in said


def test_the_command_needs_no_numpy_and_the_package_nothing_else():
    script = """
import sys, pavane.__main__
assert "numpy" not in sys.modules
from pavane import *
load("figure-eight").run(until=1, frames=1)
assert not {"astropy", "pandas", "IPython", "typing_extensions"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
