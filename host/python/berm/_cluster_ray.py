"""Joins a Ray cluster, or starts one that neither listens nor reaches beyond this machine."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from unittest import mock

import ray
from ray.exceptions import RayError

from berm._core import InputError

# Few enough to pack into any node, and to keep a task's threads busy to its end.
USUAL_CPUS_PER_TASK = 4


@contextmanager
def loopback_only() -> Iterator[None]:
    """While this lasts, the Ray nodes that are started keep to the loopback interface."""
    # Despite its name, the first works on Linux too. Without it Ray swaps 127.0.0.1 for the address
    # that faces 8.8.8.8, and listens on every interface.
    variables = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
    # Ray 2.61 starts its dashboard's process even with the dashboard and usage statistics off, and
    # that asks three clouds' metadata services where it is. No option prevents it.
    with (
        mock.patch.dict(os.environ, variables),
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        mock.patch("ray._private.node.Node.start_api_server"),
    ):
        yield


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """A connection that the caller made before is used as it is, and left open."""
    if ray.is_initialized():
        if address is not None:
            raise InputError("Ray is connected already. Leave address out, or call ray.shutdown().")
        yield
        return
    if address is not None and "://" in address:
        raise InputError(
            f"The address {address} is for Ray Client or Ray Jobs, which cannot stream shards. Run "
            "berm cluster on a node of the cluster, with the address auto or HOST:PORT."
        )
    try:
        if address in (None, "local"):
            with loopback_only():
                # Ray asks a metadata service about any TPU that it finds.
                ray.init(
                    "local",
                    include_dashboard=False,
                    resources={"TPU": 0},
                    logging_level=logging.ERROR,
                )
                yield
        else:
            join(address)
            yield
    finally:
        ray.shutdown()


def join(address: str | None) -> None:
    try:
        ray.init(address, logging_level=logging.ERROR)
    except (ConnectionError, RayError, ValueError) as error:
        raise InputError(
            f"Cannot join Ray at {address}: {error} Give the address that `ray start --head` "
            "printed, or none to use this machine alone."
        ) from error


def live_nodes() -> list[dict[str, Any]]:
    list_nodes: Callable[[], list[dict[str, Any]]] = ray.nodes
    return [node for node in list_nodes() if node["Alive"]]


@dataclass(frozen=True)
class Share:
    """What each task gets, and how many such tasks the cluster holds now."""

    cpus: int
    gpus: int
    tasks: int

    def __str__(self) -> str:
        each = f"{self.cpus} CPU{'s' * (self.cpus > 1)}{' and a GPU' * self.gpus}"
        if self.tasks == 0:
            return f"Waiting for nodes with {each}."
        return f"Each task has {each}, and there is room for {self.tasks} at once."


def share_out(backend: str, cpus_per_task: int | None) -> Share:
    """One task for each GPU, if there are any and the back end can use them."""
    resources = [node["Resources"] for node in live_nodes()]
    nodes = [(int(r["CPU"]), int(r.get("GPU", 0))) for r in resources if r.get("CPU", 0) >= 1]
    with_gpus = [(cpus, gpus) for cpus, gpus in nodes if gpus > 0]
    if backend == "cuda" and nodes and not with_gpus:
        raise InputError("The back end is cuda, and Ray knows of no GPU. Use auto or cpu.")
    on_gpus = backend == "cuda" or (backend == "auto" and bool(with_gpus))
    if on_gpus:
        nodes = with_gpus
        usual = min((cpus // gpus for cpus, gpus in nodes), default=USUAL_CPUS_PER_TASK)
    else:
        usual = min([USUAL_CPUS_PER_TASK, *(cpus for cpus, _ in nodes)])
    each = cpus_per_task or max(usual, 1)
    tasks = sum(min(cpus // each, gpus) if on_gpus else cpus // each for cpus, gpus in nodes)
    if nodes and tasks == 0:
        most = max(cpus for cpus, _ in nodes)
        raise InputError(f"A task needs {each} CPUs, and no node has over {most}. Ask for fewer.")
    return Share(each, int(on_gpus), tasks)
