"""Writes overrides of a scene's keys as the `KEY=VALUE` that `--set` takes."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from berm._arguments import text
from berm._core import InputError

Overrides = Mapping[str, Any] | Iterable[str]


def settings(overrides: Overrides | None) -> list[str]:
    if overrides is None:
        return []
    if isinstance(overrides, Mapping):
        return [f"{text('A key', key)}={toml(key, value)}" for key, value in overrides.items()]
    if isinstance(overrides, str) or not isinstance(overrides, Iterable):
        raise InputError(
            f"overrides is {overrides!r:.80}. Give a dict, as in {{'terrain.soil': 'sand-1'}}, or "
            "a list, as in ['terrain.soil=sand-1']."
        )
    return [text("An override", setting) for setting in overrides]


def quoted(string: str) -> str:
    # JSON's escapes are TOML's too, but JSON lets the control character DEL through.
    return json.dumps(string, ensure_ascii=False).replace("\x7f", "\\u007f")


def toml(key: str, value: object) -> str:
    """`value` as TOML on one line. Floats keep every bit."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return repr(int(value))
    if isinstance(value, float):
        return repr(value)
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, os.PathLike):
        # A Path means the same here as everywhere in Python; a string is relative to the scene.
        return quoted(str(Path(value).absolute()))
    if isinstance(value, Mapping):
        members = (f"{quoted(text('A key', k))} = {toml(key, v)}" for k, v in value.items())
        return "{" + ", ".join(members) + "}"
    if isinstance(value, list | tuple | range):
        return "[" + ", ".join(toml(key, item) for item in value) + "]"
    raise InputError(
        f"The override of {key} holds {value!r:.80}, which a scene cannot. Use numbers, "
        "booleans, strings, paths, lists, arrays and dicts."
    )
