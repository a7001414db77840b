"""Reads what a run's summary or a dataset's manifest says of how to run an episode again."""

from __future__ import annotations

import json
from pathlib import Path
from typing import NamedTuple, TypeVar

from berm import InputError

T = TypeVar("T")

SUMMARY, MANIFEST = "summary.json", "manifest.json"
FORMAT = 1  # Of both.
LONGEST_START = 1e9  # s. No run comes near, and a count of steps then fits in 64 bits.


class Recording(NamedTuple):
    scene: Path
    overrides: list[str]
    fingerprint: int
    seed: int
    episode: int
    start: float  # s; above zero for a run that began from a snapshot.
    steps: int  # From that start.
    state_hash: int
    faulted: bool


class _Table:
    """A JSON object whose members are checked as they are read."""

    def __init__(self, file: Path, content: object, prefix: str = "") -> None:
        self._file, self._prefix = file, prefix
        self._content = content if isinstance(content, dict) else {}

    def get(self, key: str, kind: type[T], described: str) -> T:
        value = self._content.get(key)
        if not isinstance(value, kind) or isinstance(value, bool):
            raise self.error(key, described)
        return value

    def error(self, key: str, described: str) -> InputError:
        state = f"is not {described}" if key in self._content else "is missing"
        return InputError(
            f"{self._file}: {self._prefix}{key} {state}, so this cannot be replayed. The file is "
            "damaged or from an older berm; make it again."
        )

    def table(self, key: str) -> _Table:
        return _Table(self._file, self.get(key, dict, "an object"), f"{self._prefix}{key}.")

    def count(self, key: str) -> int:
        value = self.get(key, int, "a whole number")
        if not 0 <= value < 1 << 64:
            raise self.error(key, "from 0 to 2^64")
        return value

    def seconds(self, key: str) -> float:
        value = self._content.get(key)
        if not isinstance(value, int | float) or not 0 <= value <= LONGEST_START:
            raise self.error(key, "a time")
        return float(value)

    def text(self, key: str) -> str:
        value = self.get(key, str, "text")
        if not _is_text(value):
            raise self.error(key, "text")
        return value

    def texts(self, key: str) -> list[str]:
        values = self.get(key, list, "a list of texts")
        if not all(_is_text(value) for value in values):
            raise self.error(key, "a list of texts")
        return values

    def hash(self, key: str) -> int:
        try:
            return int(self.text(key), 16)
        except ValueError:
            raise self.error(key, "hexadecimal") from None


def read_recording(folder: Path, episode: int | None) -> Recording:
    """Of a run's folder, or of one episode of a dataset's; by default its first."""
    if (folder / MANIFEST).is_file() and (episode is not None or not (folder / SUMMARY).is_file()):
        return _of_dataset(folder / MANIFEST, episode)
    if not (folder / SUMMARY).is_file():
        raise InputError(
            f"{folder} has neither the {SUMMARY} of a finished run nor the {MANIFEST} of a "
            "dataset. Give the folder that berm run or berm generate wrote, or a scene."
        )
    recording = _of_run(folder / SUMMARY)
    if episode not in (None, recording.episode):
        raise InputError(f"{folder} is a run of episode {recording.episode}. Leave out --episode.")
    return recording


def _of_run(file: Path) -> Recording:
    summary = _load(file)
    return Recording(
        scene=Path(summary.text("scene_file")),
        overrides=summary.texts("overrides"),
        fingerprint=summary.hash("fingerprint"),
        seed=summary.count("seed"),
        episode=summary.count("episode"),
        start=summary.seconds("start_s"),
        steps=summary.count("steps"),
        state_hash=summary.hash("state_hash"),
        faulted=False,
    )


def _of_dataset(file: Path, episode: int | None) -> Recording:
    manifest = _load(file)
    entries = [_Table(file, item, "episodes.") for item in manifest.get("episodes", list, "a list")]
    by_number = {entry.count("episode"): entry for entry in entries}
    if not by_number:
        raise InputError(f"{file} lists no episode yet. Let berm generate finish some.")
    episode = min(by_number) if episode is None else episode
    if episode not in by_number:
        raise InputError(
            f"{file} has no episode {episode}. It lists {len(by_number)}, from {min(by_number)} "
            f"to {max(by_number)}."
        )
    scene, entry = manifest.table("scene"), by_number[episode]
    return Recording(
        scene=Path(scene.text("file")),
        overrides=scene.texts("overrides"),
        fingerprint=scene.hash("fingerprint"),
        seed=entry.count("seed"),
        episode=episode,
        start=0,
        steps=entry.count("steps"),
        state_hash=entry.hash("state_hash"),
        faulted=entry.count("fault") != 0,
    )


def _load(file: Path) -> _Table:
    try:
        table = _Table(file, json.loads(file.read_bytes()))
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{file} is damaged, and no longer JSON: {error}. Make it again."
        ) from None
    if (version := table.count("format")) != FORMAT:
        raise InputError(f"{file} has format {version}, and this berm reads {FORMAT}. Upgrade it.")
    return table


def _is_text(value: object) -> bool:
    """JSON can also hold half a character, or a null, which no path or setting can."""
    return isinstance(value, str) and not any(c == "\0" or "\ud800" <= c <= "\udfff" for c in value)
