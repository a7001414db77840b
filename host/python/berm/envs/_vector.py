"""The worlds of one simulation as a Gymnasium vector environment."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import error
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

import berm
from berm._arguments import Values, world_mask
from berm.envs._episodes import Episodes, Mask, Outcome, as_actions, check_options, observation_of
from berm.envs._tasks import Arrays


class TaskVectorEnv(VectorEnv[Arrays, NDArray[np.float32], NDArray[Any]]):
    """Many machines at one task. Make it with `gymnasium.make_vec`.

    It gives the same bits as a `SyncVectorEnv` of `TaskEnv`, in each autoreset mode.
    """

    metadata = {  # noqa: RUF012
        "render_modes": ["rgb_array"],
        "render_fps": 10,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        task: str,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        backend: str = "auto",
        threads: int = 0,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self._episodes = Episodes(
            task, num_envs, backend=backend, threads=threads, render_mode=render_mode, **settings
        )
        self.num_envs = num_envs
        self.render_mode = render_mode
        self.metadata = {
            **self.metadata,
            "render_fps": self._episodes.actions_per_second,
            "autoreset_mode": self.autoreset_mode,
        }
        self.single_action_space = self._episodes.action_space
        self.single_observation_space = self._episodes.observation_space
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self._everyone = np.ones(num_envs, np.bool_)
        self._ended = np.zeros(num_envs, np.bool_)

    @property
    def simulation(self) -> berm.Simulation:
        """For reading further channels. Stepping or resetting it would mislead the environment."""
        return self._episodes.simulation

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Arrays, dict[str, Any]]:
        """Starts episodes: world i with `seed + i`, or with `seed[i]`.

        `options["reset_mask"]` chooses the worlds, and `options["values"]` pins random variables
        of the scene, by name.
        """
        options = options or {}
        check_options(options, ["reset_mask", "values"])
        chosen = world_mask(options.get("reset_mask"), self.num_envs)
        mask = self._everyone if chosen is None else chosen
        self._episodes.reset(mask, self._seeds_from(seed), options.get("values"))
        if isinstance(seed, int):
            super().reset(seed=seed)
        self._ended = self._ended & ~mask
        outcome = self._episodes.outcome()
        return outcome.observation, _info_of(outcome, mask)

    def step(
        self, actions: Values
    ) -> tuple[Arrays, NDArray[np.float64], Mask, Mask, dict[str, Any]]:
        shape = (self.num_envs, *self._episodes.action_space.shape)
        if self.autoreset_mode is AutoresetMode.DISABLED and self._ended.any():
            raise error.ResetNeeded(
                f"The episodes of worlds {np.flatnonzero(self._ended)} have ended. Start new ones "
                'with reset(options={"reset_mask": terminated | truncated}).'
            )
        self._episodes.act(as_actions(actions, shape))
        if self._ended.any():
            self._episodes.reset(self._ended)
        outcome = shown = self._episodes.outcome()
        self._ended = outcome.terminated | outcome.truncated

        final = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and self._ended.any():
            final = _final_info_of(outcome, self._ended)
            self._episodes.reset(self._ended)
            self._ended = np.zeros_like(self._ended)
            shown = self._episodes.outcome()
        info = _info_of(shown, self._everyone) | final
        return shown.observation, outcome.reward, outcome.terminated, outcome.truncated, info

    def render(self) -> tuple[Any, ...] | None:
        """Each world's camera as rows of RGB bytes, if there is a `render_mode`."""
        return None if self.render_mode is None else tuple(self._episodes.frames())

    def close_extras(self, **kwargs: Any) -> None:
        # Older Gymnasiums close on deletion, even if the constructor raised.
        if hasattr(self, "_episodes"):
            self._episodes.close()

    def _seeds_from(self, seed: int | Sequence[int | None] | None) -> Sequence[int | None]:
        if seed is None:
            return ()
        seeds = range(seed, seed + self.num_envs) if isinstance(seed, int | np.integer) else seed
        if len(seeds) != self.num_envs:
            raise berm.InputError(f"There are {len(seeds)} seeds for {self.num_envs} worlds.")
        if any(each is not None and each < 0 for each in seeds):
            raise berm.InputError("A seed must not be negative.")
        return [None if each is None else int(each) for each in seeds]


def _info_of(outcome: Outcome, mask: Mask) -> dict[str, Any]:
    """In Gymnasium's layout, where the key `_name` says which worlds have `name`."""
    return outcome.info | {f"_{name}": mask.copy() for name in outcome.info}


def _final_info_of(outcome: Outcome, ended: Mask) -> dict[str, Any]:
    observations = np.full(ended.shape, None, object)
    for world in np.flatnonzero(ended):
        observations[world] = observation_of(outcome, int(world))
    return {
        "final_obs": observations,
        "_final_obs": ended.copy(),
        "final_info": _info_of(outcome, ended),
        "_final_info": ended.copy(),
    }
