"""A scripted policy for each Gymnasium task, as a baseline and a source of demonstrations.

    python examples/scripted_policies.py DigTrench --worlds 4

Each takes a vector environment's observations, and nothing else, and returns its actions.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

Observation = dict[str, NDArray[np.float32]]
Policy = Callable[[Observation], NDArray[Any]]

POSITION_SCALE = np.array([4.0, 4.0, 1.0])  # m, of the observation tool_position

# Of scenes/machines/backhoe.toml, in metres. A point in the arm's plane is reach + height * 1j.
BOOM_FOOT, BOOM, ARM = 0.3 + 1.0j, 2.8, 1.7
EDGE_TO_PIN = 0.4 + 0.7j
FULL_SPEEDS = np.array([0.6, 0.4, 0.6, 1.0])  # rad/s
ACTION_TIME = 0.1  # s


def joint_angles(pose: NDArray[Any]) -> NDArray[Any]:
    """Solves rows of swing, the edge's reach and height, and the bucket's pitch. Angles in deg."""
    swing, reach, height, pitch = pose.T
    pitch = np.radians(pitch)
    pin = reach + 1j * height + EDGE_TO_PIN * np.exp(1j * pitch) - BOOM_FOOT
    bend = np.arccos(np.clip((abs(pin) ** 2 - BOOM**2 - ARM**2) / (2 * BOOM * ARM), -1, 1))
    boom = np.angle(pin) - np.angle(BOOM + ARM * np.exp(-1j * bend))
    arm = np.pi / 2 - bend
    return np.stack([np.radians(swing), boom, arm, pitch - boom - arm], axis=1)


class FollowPoses:
    """Takes the bucket through rows of: seconds since the last row, and a pose as above."""

    def __init__(self, rows: list[tuple[float, float, float, float, float]]) -> None:
        table = np.array(rows)
        self.times, self.poses = np.cumsum(table[:, 0]), table[:, 1:]
        self.time = 0.0

    def angles_at(self, time: float) -> NDArray[Any]:
        return joint_angles(np.array([[np.interp(time, self.times, row) for row in self.poses.T]]))

    def __call__(self, observation: Observation) -> NDArray[Any]:
        gain = 4.0  # 1/s
        now, soon = self.angles_at(self.time), self.angles_at(self.time + 2 * ACTION_TIME)
        self.time += ACTION_TIME
        speed = (soon - now) / (2 * ACTION_TIME) + gain * (now - observation["joint_position"])
        return np.asarray(speed / FULL_SPEEDS)


def fill_bucket() -> Policy:
    """Stabs, drags, curls and lifts."""
    return FollowPoses(
        [
            (1.0, 0, 4.0, 0.25, 70),
            (1.5, 0, 3.75, -0.35, 50),
            (2.0, 0, 2.8, -0.5, 15),
            (2.0, 0, 2.2, -0.1, -45),
            (1.0, 0, 2.15, 0.3, -65),
            (1.5, 0, 2.3, 1.2, -70),
        ]
    )


def dig_trench() -> Policy:
    """Takes passes of rising depth, and empties each to the left."""
    rows: list[tuple[float, float, float, float, float]] = []
    for depth in (0.13, 0.25, 0.35, 0.35):
        rows += [
            (1.5, 0, 4.0, 0.6, 70),
            (1.0, 0, 4.0, 0.15, 70),  # The swing must be still before the bucket is between walls.
            (0.8, 0, 3.9, -depth, 55),
            (1.0, 0, 3.4, -depth, 30),
            (2.0, 0, 2.2, -depth, 15),
            (1.5, 0, 1.95, 0.1, -45),
            (1.0, 0, 2.3, 0.9, -70),
            (1.3, 35, 3.0, 1.1, -65),
            (2.2, 35, 3.9, 0.8, 75),
            (0.5, 35, 3.9, 0.8, 75),
        ]
    return FollowPoses(rows)


def grade() -> Policy:
    """Drives down the lane once, with the blade's edge held at the target."""

    def policy(observation: Observation) -> NDArray[Any]:
        along, across, above = (observation["tool_position"] * POSITION_SCALE).T
        heading = observation["tool_axes"][:, 1]
        forward = 0.35 * np.clip(2 * (6.8 - along), 0, 1)
        left_turn = -forward * (0.5 * across + 2.0 * heading)
        lower = 12.0 * above + 3.0 * observation["tool_velocity"][:, 2]
        return np.stack([forward - left_turn, forward + left_turn, lower], axis=1)

    return policy


POLICIES = {"FillBucket": fill_bucket, "DigTrench": dig_trench, "Grade": grade}


def play(
    envs: gymnasium.vector.VectorEnv[Any, Any, Any], policy: Policy, seed: int
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """The return of each world's first episode, and whether it ended in success."""
    observation, _ = envs.reset(seed=seed)
    returns, running = np.zeros(envs.num_envs), np.ones(envs.num_envs, bool)
    successes = ~running
    while running.any():
        # The scripts know nothing of later episodes, so finished worlds are left standing.
        actions = policy(observation) * running[:, np.newaxis]
        observation, reward, terminated, truncated, _ = envs.step(actions)
        returns += reward * running
        successes |= terminated & running
        running &= ~(terminated | truncated)
    return returns, successes


def main() -> None:
    parser = argparse.ArgumentParser(description="Plays a task with its scripted policy.")
    parser.add_argument("task", choices=POLICIES)
    parser.add_argument("--worlds", type=int, default=8)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    envs = gymnasium.make_vec(f"berm.envs:berm/{arguments.task}-v0", arguments.worlds)
    returns, successes = play(envs, POLICIES[arguments.task](), arguments.seed)
    envs.close()
    print(f"Mean return {returns.mean():.2f}; {successes.sum()} of {len(returns)} succeeded.")


if __name__ == "__main__":
    main()
