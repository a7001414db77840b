"""The GIL, threads that share a simulation, and Ctrl-C."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import berm

# Steps that would take hours.
ENDLESS = 10**9


def excavator(worlds=1):
    return berm.Simulation("excavate", worlds, "cpu", threads=1)


@pytest.fixture
def no_forced_switches():
    """Python then passes the GIL to another thread only when its holder lets go."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    yield
    sys.setswitchinterval(interval)


def lets_others_run(call, tries=2000):
    """Whether a thread that waits for the GIL gets it during some `call()`."""
    call()  # The first may import something, which lets go of the GIL too.
    gate, ran = threading.Lock(), []
    gate.acquire()
    waiter = threading.Thread(target=lambda: ran.append(gate.acquire()))
    waiter.start()
    gate.release()
    # It stops at the first success. The tries are for a waiter that the system is slow to wake.
    seen = any((call(), bool(ran))[1] for _ in range(tries))
    waiter.join()
    return seen


@pytest.mark.usefixtures("no_forced_switches")
def test_whatever_takes_time_releases_the_gil():
    sim = excavator(64)
    snapshot = sim.snapshot()
    assert lets_others_run(sim.step)
    assert lets_others_run(sim.reset)
    assert lets_others_run(sim.snapshot)
    assert lets_others_run(lambda: sim.restore(snapshot))
    assert lets_others_run(lambda: sim.read("soil_force"), tries=10**6)
    assert lets_others_run(excavator)
    # The method tells them from a call that keeps the GIL.
    assert not lets_others_run(lambda: sim.set_speed("arm", 0.1))


def test_threads_that_share_a_simulation_take_turns():
    shared, alone = excavator(2), excavator()
    alone.step(120)
    start = shared.snapshot([1])

    def step():
        for _ in range(20):
            shared.step(3)

    def meddle_with_world_1():
        for _ in range(20):
            shared.reset([False, True])
            shared.set_speed("arm", 0.3, [False, True])
            shared.particles(1)
            shared.restore(start)

    with ThreadPoolExecutor(4) as pool:
        jobs = [pool.submit(job) for job in (step, meddle_with_world_1) * 2]
    for job in jobs:
        job.result()
    assert shared.state_hash(0) == alone.state_hash()


def test_ctrl_c_stops_a_long_step_between_two_steps(run_python):
    result = run_python(
        "-c",
        f"""
import os, signal, threading, berm
signal.signal(signal.SIGINT, signal.default_int_handler)
sim = berm.Simulation("excavate", 2, "cpu", threads=1)

def interrupt():
    while sim.time[0] == 0:
        pass
    os.kill(os.getpid(), signal.SIGINT)

threading.Thread(target=interrupt).start()
try:
    sim.step({ENDLESS})
except KeyboardInterrupt:
    first, second = sim.read("step")
    unbroken = berm.Simulation("excavate", 2, "cpu", threads=1)
    unbroken.step(first + 1)
    sim.step()
    print(first == second, sim.state_hash(1) == unbroken.state_hash(1))
""",
    )
    assert result.stdout == "True True\n", result.stderr


def test_python_exits_cleanly_while_a_daemon_thread_steps(run_python):
    result = run_python(
        "-c",
        """
import threading, time, berm
sim = berm.Simulation("excavate", 2, "cpu", threads=2)

def step():
    while True:
        sim.step()

class Lingering:
    # Holds up Python's exit, so that the thread comes back for the GIL in the middle of it.
    def __del__(self, sleep=time.sleep):
        sleep(0.1)

time.lingering = Lingering()
threading.Thread(target=step, daemon=True).start()
while sim.time[0] == 0:
    pass
""",
    )
    assert (result.returncode, result.stderr) == (0, "")
