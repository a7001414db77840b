"""The driver's part of `berm cluster`: finds the missing shards, and sees that each is made."""

import json
import logging
import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from berm import _cluster_task
from berm._cluster_files import SceneFiles
from berm._cluster_ray import Share, live_nodes
from berm._cluster_task import Order, Task, shard_name
from berm._core import InputError

log = logging.getLogger("berm.cluster")

# Of each length, in the layout of a dataset.
SHARDS_OF_A_LENGTH = 64
# For each that runs at once, so that fast nodes take more and a lost task is a small loss.
TASKS_IN_TURN = 4
# A task with fewer episodes would leave a GPU mostly idle.
EPISODES_TO_FILL_A_GPU = 4096
EPISODES_TO_FILL_A_CPU = 16
# Seconds. Tidying up is not worth waiting longer for a node that does not answer.
TIDYING_PATIENCE = 10


def read_manifest(out: Path) -> dict[str, Any]:
    """Without its list of episodes, which comes last and may not fit in memory."""
    lines = []
    with (out / "manifest.json").open(encoding="utf-8") as file:
        for line in file:
            if line.startswith('  "episodes": ['):
                lines.append('"episodes": []}')
                break
            lines.append(line)
    manifest: dict[str, Any] = json.loads("".join(lines))
    return manifest


def shard_lengths(manifest: dict[str, Any], episodes: int) -> list[int]:
    """The count of episodes in each shard that the first `episodes` need."""
    lengths: list[int] = []
    start, length = 0, manifest["episodes_per_shard"]["first"]
    while start < episodes:
        lengths.append(min(length, manifest["episode_count"] - start))
        start += length
        if len(lengths) % SHARDS_OF_A_LENGTH == 0:
            length = min(2 * length, manifest["episodes_per_shard"]["most"])
    return lengths


def missing_shards(out: Path, manifest: dict[str, Any], lengths: list[int]) -> dict[int, int]:
    """The number and the length of each. A large manifest may not list the newest shards yet."""
    listed = {shard["file"]: shard["episodes"] for shard in manifest["shards"]}
    listed.update(dict.fromkeys(manifest["damaged"], 0))
    present = {file.name for file in out.iterdir()}
    return {
        shard: length
        for shard, length in enumerate(lengths)
        if shard_name(shard) not in present or listed.get(shard_name(shard), length) < length
    }


def task_count(missing: dict[int, int], share: Share) -> int:
    at_once = max(share.tasks, 1)
    filling = EPISODES_TO_FILL_A_GPU if share.gpus else EPISODES_TO_FILL_A_CPU * share.cpus
    turns = sum(missing.values()) // (filling * at_once)
    # A cluster that starts with no nodes grows by what it is asked for.
    return at_once * max(min(turns, TASKS_IN_TURN) if share.tasks else turns, 1)


class Driver:
    """Keeps tasks going until no shard is missing."""

    def __init__(self, order: Order, files: SceneFiles, share: Share, retries: int) -> None:
        self._order = order
        self._files = ray.put(files)
        self._share = share
        self._retries = retries
        self._remote: Any = ray.remote(
            num_cpus=share.cpus, num_gpus=share.gpus, max_retries=0, scheduling_strategy="SPREAD"
        )(_cluster_task.run)
        self._running: dict[Any, Task] = {}
        self._missing: dict[int, int] = {}
        self._any_killed = False

    def make(self, missing: dict[int, int], on_left: Callable[[int], None]) -> None:
        """`on_left` is told how many episodes are still missing."""
        self._missing = dict(missing)
        left = sum(missing.values())
        count = task_count(missing, self._share)
        groups: dict[int, list[int]] = {}
        for shard in missing:
            groups.setdefault(shard % count, []).append(shard)
        try:
            for index, shards in groups.items():
                self._submit(Task(index, count, tuple(shards)))
            while self._running:
                ready, _ = ray.wait(list(self._running), timeout=1)
                for stream in ready:
                    if made := self._attend(stream):
                        left -= made
                        on_left(left)
        finally:
            self._tidy_up()

    def _submit(self, task: Task) -> None:
        self._running[self._remote.remote(self._order, task, self._files)] = task

    def _attend(self, stream: Any) -> int:
        """Takes a task's next news, and returns the count of episodes that it adds."""
        try:
            shard, content = ray.get(next(stream))
        except StopIteration:
            self._follow_up(self._running.pop(stream), "The task ended early.")
            return 0
        except RayError as error:
            cause = error.cause if isinstance(error, RayTaskError) else error
            if isinstance(cause, InputError):
                raise InputError(str(cause)) from None
            self._any_killed = True
            self._follow_up(self._running.pop(stream), str(cause).strip())
            return 0
        if content is not None:
            self._store(shard, content)
        return self._missing.pop(shard, 0)

    def _follow_up(self, task: Task, cause: str) -> None:
        left = tuple(shard for shard in task.shards if shard in self._missing)
        if not left:
            return
        # A task that is getting on, between the deaths of its nodes, is not given up.
        failures = 1 + (task.failures if left == task.shards else 0)
        if failures > self._retries:
            raise RuntimeError(
                f"Task {task.index}/{task.count} failed, with {self._retries} retries: {cause}\n"
                "The finished shards are whole. Run the same again to go on."
            )
        log.warning("Task %d/%d was lost, and will run again: %s", task.index, task.count, cause)
        self._submit(replace(task, shards=left, failures=failures))

    def _store(self, shard: int, content: bytes) -> None:
        file = self._order.out / shard_name(shard)
        draft = file.with_name(f"{self._order.token}-draft")
        try:
            with draft.open("wb") as stream:
                stream.write(content)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(file)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise RuntimeError(
                f"Cannot write {file}: {error.strerror}. The finished shards are whole. Mend that, "
                "and run the same again to go on."
            ) from error

    def _tidy_up(self) -> None:
        for stream in self._running:
            ray.cancel(stream, force=True)
        if not self._running and not self._any_killed:
            return
        sweep: Any = ray.remote(num_cpus=0, max_retries=0)(_cluster_task.clear_away)
        places = [NodeAffinitySchedulingStrategy(n["NodeID"], soft=False) for n in live_nodes()]
        sweeps = [sweep.options(scheduling_strategy=at).remote(self._order.token) for at in places]
        ray.wait(sweeps, num_returns=len(sweeps), timeout=TIDYING_PATIENCE)
