"""Improves a dig by the cross-entropy method, with a world for each trajectory that it tries.

    python examples/search_bucket_fill.py --worlds 64 --rounds 8

A trajectory is a few sets of joint angles. Every trial starts from one snapshot and ends in the
same carrying pose, so its payload depends on the trajectory alone.
"""

from __future__ import annotations

import argparse

import numpy as np
from numpy.typing import NDArray

import berm

JOINTS = ["backhoe.boom", "backhoe.arm", "backhoe.bucket"]
FIRST_GUESS = np.radians([(29, 0, 30), (29, -20, 25), (30, -25, -40)])  # It only scrapes.
FIRST_SPREAD = np.radians([4, 8, 12])
CARRYING = np.radians([42, -25, -85])
SECONDS_PER_POSE = 1.5
ELITE_SHARE = 0.25


def dig(
    simulation: berm.Simulation, start: berm.Snapshot, trajectories: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The kilograms that each of `trajectories[world, pose, joint]` lifts."""
    simulation.restore(start, list(range(simulation.worlds)))
    carrying = np.tile(CARRYING, (simulation.worlds, 1))
    for pose in [*trajectories.swapaxes(0, 1), carrying]:
        simulation.set_position(JOINTS, pose)
        simulation.step(round(SECONDS_PER_POSE * simulation.steps_per_second))
    payload = simulation.read("payload")[:, simulation.bodies.index("backhoe.bucket")]
    return np.where(simulation.read("fault") == 0, payload, 0.0)


def search(worlds: int, rounds: int, seed: int) -> tuple[float, float]:
    """The payloads of the first guess and of the last."""
    simulation = berm.Simulation("tasks/fill-bucket", worlds, seed=seed)
    start = simulation.snapshot([0])
    random = np.random.default_rng(seed)
    guess, spread = FIRST_GUESS, np.broadcast_to(FIRST_SPREAD, FIRST_GUESS.shape)

    history = []
    for number in range(rounds):
        trajectories = random.normal(guess, spread, (worlds, *guess.shape))
        trajectories[0] = guess
        payloads = dig(simulation, start, trajectories)
        history.append(float(payloads[0]))
        print(
            f"Round {number}: the guess lifts {payloads[0]:.0f} kg, the best {payloads.max():.0f}"
        )
        elite = trajectories[np.argsort(-payloads)[: max(2, round(ELITE_SHARE * worlds))]]
        # A few elites understate the spread, so half of the old one is kept.
        guess, spread = elite.mean(axis=0), (spread + elite.std(axis=0)) / 2
    return history[0], history[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description="Searches for a dig that fills the bucket.")
    parser.add_argument("--worlds", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.worlds < 4 or arguments.rounds < 2:
        parser.error("a search needs at least 4 worlds and 2 rounds")

    first, last = search(arguments.worlds, arguments.rounds, arguments.seed)
    print(f"The payload went from {first:.0f} kg to {last:.0f} kg.")
    assert last > 1.25 * first, "The search did not improve the fill by a quarter."


if __name__ == "__main__":
    main()
