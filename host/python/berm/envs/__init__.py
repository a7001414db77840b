"""Gymnasium environments. Importing this package registers them."""

from berm import _extras

with _extras.naming_extras("berm.envs"):
    import gymnasium

from berm.envs._single import TaskEnv
from berm.envs._tasks import TASKS, Motor
from berm.envs._vector import TaskVectorEnv

__all__ = ["Motor", "TaskEnv", "TaskVectorEnv"]

for _name in TASKS:
    # There is no max_episode_steps, since the scene's duration is the time limit.
    gymnasium.register(
        f"berm/{_name}-v0",
        entry_point="berm.envs:TaskEnv",
        vector_entry_point="berm.envs:TaskVectorEnv",
        kwargs={"task": _name},
    )
