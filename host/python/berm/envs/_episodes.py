"""A batch of worlds at one task: the part that single and vector environments share."""

from __future__ import annotations

import os
import secrets
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import error, spaces
from numpy.typing import NDArray

import berm
from berm._arguments import Values, real_numbers
from berm._overrides import Overrides
from berm.envs._tasks import TASKS, Arrays, Score

Mask = NDArray[np.bool_]

OBSERVATION_LIMIT = 10.0  # Full scales. Only the spike of an impact goes further.
SEED_LIMIT = 2**64  # Gymnasium's seeds have no bound, and a simulation's have 64 bits.
CAMERA = "camera.colour"


class Outcome(NamedTuple):
    """What each world shows after a step or a reset. No array is shared with an earlier one."""

    observation: Arrays
    reward: NDArray[np.float64]
    terminated: Mask
    truncated: Mask
    info: Arrays


def choose(mask: Mask, chosen: Arrays, others: Arrays) -> Arrays:
    """Takes the worlds of `mask` from `chosen`, and the rest from `others`."""
    if not mask.any():
        return others
    return {
        name: np.where(mask.reshape(-1, *[1] * (value.ndim - 1)), value, others[name])
        for name, value in chosen.items()
    }


def check_count(name: str, value: int) -> None:
    if not isinstance(value, int | np.integer) or value < 1:
        raise berm.InputError(f"{name} is {value!r}. Give a whole number of at least 1.")


class Episodes:
    """Turns actions into motor commands, and readings into observations and rewards."""

    def __init__(
        self,
        task: str,
        worlds: int,
        *,
        backend: str,
        threads: int,
        render_mode: str | None,
        device: int = 0,
        scene: str | os.PathLike[str] | None = None,
        overrides: Overrides | None = None,
        frame_skip: int = 6,
        max_episode_steps: int | None = None,
        **task_settings: Any,
    ) -> None:
        if task not in TASKS:
            raise berm.InputError(f"There is no task {task!r}. Choose one of {', '.join(TASKS)}.")
        if render_mode not in (None, "rgb_array"):
            raise berm.InputError(f'render_mode is {render_mode!r}. Give "rgb_array" or None.')
        check_count("num_envs", worlds)
        check_count("frame_skip", frame_skip)
        if max_episode_steps is not None:
            check_count("max_episode_steps", max_episode_steps)

        self._task = TASKS[task](**task_settings)
        self._simulation: berm.Simulation | None = berm.Simulation(
            self._task.scene if scene is None else scene,
            worlds,
            backend,
            threads=threads,
            device=device,
            overrides=overrides,
        )
        self._task.bind(self.simulation)
        if render_mode is not None and CAMERA not in self.simulation.channels:
            raise berm.InputError('To render, give the scene a [sensor.camera] of type "camera".')
        self._frame_skip = frame_skip
        self._step_limit = np.inf if max_episode_steps is None else max_episode_steps * frame_skip
        self.actions_per_second = self.simulation.steps_per_second / frame_skip

        # Worlds that are never given a seed differ from each other, and from run to run.
        first_seed = np.uint64(secrets.randbelow(SEED_LIMIT - worlds))
        self._seeds = first_seed + np.arange(worlds, dtype=np.uint64)
        self._next_episodes = np.zeros(worlds, np.int64)
        self.started = np.zeros(worlds, np.bool_)
        self._fresh = np.zeros(worlds, np.bool_)
        self._start = self._readings = self._task.read(self.simulation)
        score = self._task.score(self._readings, self._start)
        self._progress = score.progress

        self.action_space = spaces.Box(-1.0, 1.0, (len(self._task.motors),), np.float32)
        self.observation_space: spaces.Space[Any] = spaces.Dict(
            {
                name: spaces.Box(-OBSERVATION_LIMIT, OBSERVATION_LIMIT, value.shape[1:], np.float32)
                for name, value in self._observe(score).items()
            }
        )

    @property
    def simulation(self) -> berm.Simulation:
        if self._simulation is None:
            raise error.ClosedEnvironmentError("The environment is closed. Make a new one.")
        return self._simulation

    def close(self) -> None:
        self._simulation = None

    def reset(
        self,
        mask: Mask,
        seeds: Sequence[int | None] = (),
        values: Mapping[str, Values] | None = None,
    ) -> None:
        """Starts the first episode of each seed given, and the next one in other masked worlds."""
        new_seeds, episodes = self._seeds.copy(), self._next_episodes.copy()
        for world, seed in enumerate(seeds):
            if seed is not None and mask[world]:
                new_seeds[world], episodes[world] = seed % SEED_LIMIT, 0
        self.simulation.reset(mask, episodes=episodes, seeds=new_seeds, values=values)
        self._seeds, self._next_episodes = new_seeds, episodes + mask
        self.started |= mask
        self._fresh |= mask

    def act(self, actions: NDArray[np.float64]) -> None:
        """Holds each world's action for `frame_skip` steps."""
        if not self.started.all():
            raise error.ResetNeeded("Call reset() before step().")
        # Infinity is left to cause a fault, as NaN does. Clipping it would hide a broken policy.
        clipped = np.where(np.isfinite(actions), np.clip(actions, -1.0, 1.0), actions)
        self.simulation.set_speed(list(self._task.motors), clipped * self._task.full_speeds)
        self.simulation.step(self._frame_skip)

    def outcome(self) -> Outcome:
        """Reads the worlds. The reward is the progress since the last call, or since a reset."""
        faults = self.simulation.read("fault")
        faulted = faults != 0
        # The state of a faulted world means nothing, so it shows its last sound one.
        now = choose(faulted, self._readings, self._task.read(self.simulation))
        self._start = choose(self._fresh, now, self._start)
        score = self._task.score(now, self._start)
        reward = np.where(self._fresh, 0.0, score.progress - self._progress)
        terminated = score.success & ~faulted & ~self._fresh
        late = (now["time"] >= now["duration"]) | (now["step"] >= self._step_limit)
        self._readings, self._progress = now, score.progress
        self._fresh[:] = False

        info = {
            **score.figures,
            "progress": score.progress.copy(),
            "work_j": sum(now["joint_work"].T),
            "is_success": terminated.copy(),
            "fault": faults.astype(np.int64),
            "fault_message": self._fault_messages(faulted),
        }
        return Outcome(self._observe(score), reward, terminated, faulted | late, info)

    def frames(self) -> NDArray[np.uint8]:
        return np.asarray(self.simulation.read(CAMERA)[..., :3], np.uint8)

    def _observe(self, score: Score) -> Arrays:
        observation = self._task.observe(self._readings) | score.observation
        # NaN is the height where there is no ground, which is shown as the deepest of holes.
        return {
            name: np.fmin(np.fmax(value, -OBSERVATION_LIMIT), OBSERVATION_LIMIT).astype(np.float32)
            for name, value in observation.items()
        }

    def _fault_messages(self, faulted: Mask) -> NDArray[np.object_]:
        messages = np.full(faulted.shape, "", object)
        for world in np.flatnonzero(faulted):
            messages[world] = self.simulation.fault_message(int(world))
        return messages


def as_actions(actions: Values, shape: tuple[int, ...]) -> NDArray[np.float64]:
    result = real_numbers("The action", actions)
    if result.shape != shape:
        raise berm.InputError(f"The action has the shape {result.shape}. Give one of {shape}.")
    return result


def check_options(options: Mapping[str, Any], known: Sequence[str]) -> None:
    for name in options:
        if name not in known:
            raise berm.InputError(
                f"reset() has no option {name!r}. It takes {' and '.join(known)}."
            )


def observation_of(outcome: Outcome, world: int) -> Arrays:
    return {name: value[world].copy() for name, value in outcome.observation.items()}
