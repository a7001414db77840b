"""Reads what `berm generate` wrote, in the form that a PyTorch DataLoader asks for."""

from __future__ import annotations

import json
import math
import operator
import os
import re
import zlib
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from berm._core import InputError

__all__ = ["Dataset"]

_FORMAT = 1
# For each process: well under the usual limit of 1,024 descriptors.
_MOST_OPEN_FILES = 64
_MEND = "Run the same berm generate command again, which makes what is missing or damaged."
_GROUPS = {"action": "actions", "signal": "signals", "sensor": "sensors", "particles": "particles"}
_FACTS = ("episode", "start", "steps", "fault", "variables")
_COLUMNS = ("episode", "steps", "fault")
_EPISODE_LINE = re.compile(
    rb'    \{"episode": (\d+), "seed": \d+, "file": "[^"]+", "steps": (\d+), "fault": (\d+), '
)

_Item = dict[str, NDArray[Any]]
_Json = dict[str, Any]


class Dataset:
    """The episodes of a dataset, whole or in windows, as dictionaries of NumPy arrays.

    An item of T steps has T rows of each action, T + 1 of each signal, and the sensors' frames
    from its first state to its last. Beside the channels it has `episode`, `start` (its first
    step), `steps` (T), the episode's `fault` code and its sampled `variables`.

    Args:
        folder: The `--out` of `berm generate`.
        channels: Names of channels or sensors, or "actions", "signals", "sensors" or "particles".
            By default, all that were recorded.
        window: Steps in an item. By default an item is a whole episode.
        stride: Steps between the starts of windows, which must fall on the chosen sensors'
            frames. By default, the fewest with which windows share no step.
        episodes: The numbers of the episodes to use, as for a split. By default, all.
        skip_faults: Leave out the episodes that ended in a fault.
        partial: Take what there is of a dataset that is not complete.

    Raises:
        InputError: For bad arguments, and for a dataset that is incomplete, damaged, or of a
            later format.
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        channels: Iterable[str] | None = None,
        window: int | None = None,
        *,
        stride: int | None = None,
        episodes: Iterable[int] | None = None,
        skip_faults: bool = False,
        partial: bool = False,
    ) -> None:
        self._folder = Path(folder).absolute()
        self._manifest, table = _read_manifest(self._folder / "manifest.json")
        if not (partial or self._manifest["complete"]):
            raise InputError(
                f"{self._folder} lists {len(table)} of its {self._manifest['episode_count']} "
                f"episodes. {_MEND} To read those that are there, pass partial=True."
            )
        self._channels = _choose_channels(self._manifest["channels"], channels)
        self._window = window
        self._stride = _checked_stride(window, stride, self._channels)
        self._table = _choose_episodes(table, episodes, skip_faults)
        self._ends = np.cumsum(self._items_in(self._table["steps"]))
        self._firsts = np.array([shard["first_episode"] for shard in self._manifest["shards"]])
        self._files = _OpenShards(self._folder, self._manifest["identity"])
        for shard in self._shards_in_use():
            _check_size(self._folder, shard)

    @property
    def manifest(self) -> Mapping[str, Any]:
        """What manifest.json holds, but for its list of episodes."""
        return self._manifest

    @property
    def channels(self) -> dict[str, Mapping[str, Any]]:
        """The manifest's entry, with the unit, shape and period, for each channel of an item."""
        return {channel["name"]: channel for channel in self._channels}

    def __len__(self) -> int:
        return int(self._ends[-1]) if len(self._ends) else 0

    def __iter__(self) -> Iterator[_Item]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int) -> _Item:
        index = operator.index(index)
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no item {index} in a dataset of {len(self)}")
        index %= len(self)
        row = int(np.searchsorted(self._ends, index, side="right"))
        episode, steps, fault = self._table[row].tolist()
        start = (index - int(self._ends[row - 1] if row else 0)) * self._stride
        steps = self._window or steps
        shard = self._manifest["shards"][int(self._shard_index(episode))]
        file = self._files.open(shard)
        try:
            group = file[f"episode-{episode:08}"]
            facts = (episode, start, steps, fault, group["variables"][()])
            item = {name: np.asarray(fact) for name, fact in zip(_FACTS, facts, strict=True)}
            return item | _read_rows(group, self._channels, start, steps)
        except (OSError, KeyError, RuntimeError) as error:
            raise _damaged(self._folder / shard["file"], str(error)) from error

    def verify(self) -> None:
        """Reads every shard in use, and raises InputError if one fails its checksum."""
        for shard in self._shards_in_use():
            path = _check_size(self._folder, shard)
            checksum = 0
            with path.open("rb") as file:
                while piece := file.read(1 << 20):
                    checksum = zlib.crc32(piece, checksum)
            if checksum != int(shard["crc32"], 16):
                raise _damaged(path, "it fails its checksum")

    def close(self) -> None:
        """Closes this process's files. They open again when an item is asked for."""
        self._files.close()

    @staticmethod
    def collate(items: Sequence[Mapping[str, NDArray[Any]]]) -> dict[str, Any]:
        """Stacks items of unequal length, filling each array's end with zeros.

        For a DataLoader's `collate_fn`. The result's `rows` has each channel's true lengths.
        """
        batch: dict[str, Any] = {"rows": {}}
        for name in items[0]:
            arrays = [item[name] for item in items]
            if name in _FACTS:
                batch[name] = np.stack(arrays)
                continue
            rows = batch["rows"][name] = np.array([len(array) for array in arrays])
            batch[name] = np.zeros((len(items), rows.max(), *arrays[0].shape[1:]), arrays[0].dtype)
            for padded, array in zip(batch[name], arrays, strict=True):
                padded[: len(array)] = array
        return batch

    def _items_in(self, steps: NDArray[np.int64]) -> NDArray[np.int64]:
        if self._window is None:
            return np.ones_like(steps)
        counts: NDArray[np.int64] = np.maximum((steps - self._window) // self._stride + 1, 0)
        if len(steps) and not counts.any():
            raise InputError(
                f"window is {self._window} steps, and the longest episode has {steps.max()}. "
                "Choose a shorter window."
            )
        return counts

    def _shard_index(self, episodes: int | NDArray[np.int64]) -> Any:
        return np.searchsorted(self._firsts, episodes, side="right") - 1

    def _shards_in_use(self) -> list[_Json]:
        indices = np.unique(self._shard_index(self._table["episode"]))
        return [self._manifest["shards"][index] for index in indices]


class _OpenShards:
    """The files that one process has open. Neither a fork nor a pickle inherits them."""

    def __init__(self, folder: Path, identity: str) -> None:
        self._folder = folder
        self._identity = identity
        self._process = os.getpid()
        self._files: OrderedDict[str, h5py.File] = OrderedDict()

    def __reduce__(self) -> tuple[type[_OpenShards], tuple[Path, str]]:
        return _OpenShards, (self._folder, self._identity)

    def open(self, shard: _Json) -> h5py.File:
        if self._process != os.getpid():
            self.close()
            self._process = os.getpid()
        file = self._files.pop(shard["file"], None) or self._open_anew(shard)
        self._files[shard["file"]] = file
        if len(self._files) > _MOST_OPEN_FILES:
            self._files.popitem(last=False)  # It closes when no thread is reading it.
        return file

    def close(self) -> None:
        while self._files:
            self._files.popitem()[1].close()

    def _open_anew(self, shard: _Json) -> h5py.File:
        path = _check_size(self._folder, shard)
        try:
            file = _open_hdf5(path)
            identity = file.attrs["identity"]
        except (OSError, KeyError, RuntimeError) as error:
            raise _damaged(path, str(error)) from error
        if identity != self._identity:
            raise InputError(f"{path} is a shard of another dataset. Move it away. {_MEND}")
        return file


def _open_hdf5(path: Path) -> h5py.File:
    # Locks come first, since HDF5 lets a process open one file in one way only.
    try:
        return h5py.File(path, "r")
    except OSError:
        # Some cluster file systems have none, and a shard, which never changes, needs none.
        return h5py.File(path, "r", locking=False)


def _damaged(path: Path, problem: str) -> InputError:
    return InputError(f"{path} is damaged: {problem}. {_MEND}")


def _check_size(folder: Path, shard: _Json) -> Path:
    path = folder / Path(shard["file"]).name
    if not path.is_file():
        raise InputError(f"{path} is missing. {_MEND}")
    if (size := path.stat().st_size) != shard["bytes"]:
        raise _damaged(path, f"it has {size} bytes, and the manifest says {shard['bytes']}")
    return path


def _split_manifest(path: Path) -> tuple[Any, list[tuple[int, ...]]]:
    """Its JSON, and three numbers for each episode that is written as berm writes them.

    Those lines are left out of the JSON, since a million of them are gigabytes.
    """
    others, rows = [], []
    with path.open("rb") as file:
        for line in file:
            if found := _EPISODE_LINE.match(line):
                rows.append(tuple(map(int, found.groups())))
            else:
                others.append(line)
    return json.loads(b"".join(others)), rows


def _read_manifest(path: Path) -> tuple[_Json, NDArray[Any]]:
    try:
        manifest, rows = _split_manifest(path)
        version = operator.index(manifest["format"]) if manifest["kind"] == "berm dataset" else 0
        if version == _FORMAT and manifest.keys() >= {"identity", "channels", "complete", "shards"}:
            rows += [tuple(entry[name] for name in _COLUMNS) for entry in manifest.pop("episodes")]
            return manifest, np.array(rows, dtype=[(name, np.int64) for name in _COLUMNS])
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Give the folder that berm generate wrote."
        ) from error
    except (ValueError, KeyError, TypeError):
        version = 0
    if version > _FORMAT:
        raise InputError(
            f"{path} is in format {version}, and this berm reads format {_FORMAT}. Upgrade berm."
        )
    raise InputError(
        f"{path} cannot be read as the manifest of a berm dataset. If it is a damaged one, remove "
        "it and run the same berm generate command, which makes it again from the shards."
    )


def _answers_to(channel: _Json, name: str) -> bool:
    own: str = channel["name"]
    return name in (own, _GROUPS[channel["kind"]]) or own.startswith(f"{name}.")


def _choose_channels(recorded: list[_Json], names: Iterable[str] | None) -> list[_Json]:
    # A sensor may be named as one of an item's other keys, and then goes by its path.
    recorded = [c | {"name": c["path"]} if c["name"] in (*_FACTS, "rows") else c for c in recorded]
    if names is None:
        return recorded
    wanted = [names] if isinstance(names, str) else list(names)
    for name in wanted:
        if name not in _FACTS and not any(_answers_to(channel, name) for channel in recorded):
            there = ", ".join(channel["name"] for channel in recorded)
            raise InputError(f'The dataset has no channel "{name}". It has: {there}.')
    return [channel for channel in recorded if any(_answers_to(channel, n) for n in wanted)]


def _choose_episodes(
    table: NDArray[Any], numbers: Iterable[int] | None, skip_faults: bool
) -> NDArray[Any]:
    if numbers is not None:
        wanted = np.fromiter(map(operator.index, numbers), dtype=np.int64)
        if len(absent := np.setdiff1d(wanted, table["episode"])):
            raise InputError(f"The dataset has no episode {absent[0]}; it has {len(table)} in all.")
        table = table[np.searchsorted(table["episode"], wanted)]
    return table[table["fault"] == 0] if skip_faults else table


def _checked_stride(window: int | None, stride: int | None, channels: list[_Json]) -> int:
    for name, value in (("window", window), ("stride", stride)):
        if value is not None and not (isinstance(value, int | np.integer) and value >= 1):
            raise InputError(f"{name} is {value!r}. Give a whole number of steps, at least 1.")
    if window is None:
        if stride is not None:
            raise InputError("stride is for windows. Give a window too, or no stride.")
        return 0
    beat = math.lcm(*(channel["every"] for channel in channels))
    if stride is None:
        return -(-window // beat) * beat
    if stride % beat:
        raise InputError(
            f"stride is {stride}, and the chosen channels share a frame every {beat} steps. Give "
            f"a multiple of {beat}, or choose only actions and signals."
        )
    return stride


def _read_rows(episode: h5py.Group, channels: list[_Json], start: int, steps: int) -> _Item:
    item = {}
    for channel in channels:
        first = start // channel["every"]
        end = first + steps // channel["every"] + (channel["kind"] != "action")
        if channel["kind"] == "particles" and channel["path"] != "particles/count":
            counts = episode["particles/count"][:end]
            first, end = int(counts[:first].sum()), int(counts.sum())
        item[channel["name"]] = episode[channel["path"]][first:end]
    return item
