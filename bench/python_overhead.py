"""Measures what Python adds to a control loop, against the same calls made from C++.

Each step sets every motor's speed, steps, and takes the readings. Both loops start from the same
snapshot, take turns, and must end in the same state. The best time of each counts.
"""

import argparse
import sys
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

import berm
from berm import _core

SIGNALS = ["joint_position", "joint_velocity", "joint_effort", "soil_force", "payload", "fault"]
# The share that Python may add.
LIMIT = 0.05


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", nargs="?", default="dig-random")
    parser.add_argument("--worlds", type=int, default=64)
    parser.add_argument("--backend", default="auto")
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument("--start", type=float, default=3.0, help="simulated seconds to skip")
    parser.add_argument("--steps", type=int, default=30, help="in each round")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--read", nargs="+", default=SIGNALS, metavar="CHANNEL")
    parser.add_argument("--cpu-time", action="store_true", help="in place of wall time")
    return parser.parse_args()


def present_speeds(sim: berm.Simulation) -> tuple[list[str], NDArray[np.float64]]:
    """The joints with motors, and the speeds that carry on the dig as it is going."""
    driven = np.flatnonzero(sim.joint_mode[0] >= 0)
    return [sim.joints[i] for i in driven], np.ascontiguousarray(sim.joint_velocity[:, driven])


def best_times(
    sim: berm.Simulation, loops: list[Callable[[], None]], rounds: int, clock: Callable[[], float]
) -> list[float]:
    start = sim.snapshot()
    best = [np.inf] * len(loops)
    endings = set()
    for _ in range(rounds):
        for i, loop in enumerate(loops):
            sim.restore(start)
            began = clock()
            loop()
            best[i] = min(best[i], clock() - began)
            endings.add(tuple(sim.state_hash(world) for world in range(sim.worlds)))
    if len(endings) != 1:
        raise RuntimeError("The loops did not do the same work.")
    return best


def main() -> int:
    options = parse_options()
    sim = berm.Simulation(options.scene, options.worlds, options.backend, threads=options.threads)
    sim.step(round(options.start * sim.steps_per_second))
    joints, speeds = present_speeds(sim)
    columns = speeds.T.tolist()

    def in_cpp() -> None:
        _core.run_control_loop(sim._core, joints, columns, options.read, options.steps)

    def in_python() -> None:
        for _ in range(options.steps):
            sim.set_speed(joints, speeds)
            sim.step()
            for channel in options.read:
                sim.read(channel)

    clock = time.process_time if options.cpu_time else time.perf_counter
    cpp, python = best_times(sim, [in_cpp, in_python], options.rounds, clock)
    added = python / cpp - 1
    print(
        f"{options.scene}, {sim.worlds} worlds on {sim.backend}, "
        f"{sim.particle_count.mean():.0f} particles each, "
        f"{len(joints)} motors, {len(options.read)} readings\n"
        f"C++     {1e3 * cpp / options.steps:9.3f} ms a step\n"
        f"Python  {1e3 * python / options.steps:9.3f} ms a step, {added:+.1%}"
    )
    return 0 if added < LIMIT else 1


if __name__ == "__main__":
    sys.exit(main())
