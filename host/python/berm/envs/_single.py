"""One world as a Gymnasium environment."""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

import berm
from berm._arguments import Values
from berm.envs._episodes import Episodes, Outcome, as_actions, check_options, observation_of
from berm.envs._tasks import Arrays


class TaskEnv(gymnasium.Env[Arrays, NDArray[np.float32]]):
    """A machine at one task. Make it with `gymnasium.make`; docs/gymnasium.md has the keywords.

    One world is too little work for a GPU or a second thread, so it takes neither by default.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        task: str,
        *,
        backend: str = "cpu",
        threads: int = 1,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self._episodes = Episodes(
            task, 1, backend=backend, threads=threads, render_mode=render_mode, **settings
        )
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": self._episodes.actions_per_second}
        self.action_space = self._episodes.action_space
        self.observation_space = self._episodes.observation_space

    @property
    def simulation(self) -> berm.Simulation:
        """For reading further channels. Stepping or resetting it would mislead the environment."""
        return self._episodes.simulation

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Arrays, dict[str, Any]]:
        """Starts an episode. `options["values"]` pins random variables of the scene, by name."""
        options = options or {}
        check_options(options, ["values"])
        super().reset(seed=seed)
        self._episodes.reset(np.ones(1, np.bool_), [seed], options.get("values"))
        outcome = self._episodes.outcome()
        return observation_of(outcome, 0), _info_of(outcome)

    def step(self, action: Values) -> tuple[Arrays, float, bool, bool, dict[str, Any]]:
        self._episodes.act(as_actions(action, self._episodes.action_space.shape)[np.newaxis])
        outcome = self._episodes.outcome()
        return (
            observation_of(outcome, 0),
            outcome.reward.item(),
            outcome.terminated.item(),
            outcome.truncated.item(),
            _info_of(outcome),
        )

    def render(self) -> Any:
        """The scene's camera as rows of RGB bytes, if there is a `render_mode`."""
        return None if self.render_mode is None else self._episodes.frames()[0]

    def close(self) -> None:
        self._episodes.close()


def _info_of(outcome: Outcome) -> dict[str, Any]:
    return {name: value.item() for name, value in outcome.info.items()}
