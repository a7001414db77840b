"""The whole state of some worlds, to go back to later."""

from __future__ import annotations

import os
from collections.abc import Callable

from berm import _core


class Snapshot:
    """What `Simulation.snapshot` gives.

    It never changes, can be pickled, and suits any simulation of the same scene on any back end.
    """

    def __init__(self, core: _core.Snapshot) -> None:
        """Private: use `Simulation.snapshot`, `load` or `from_bytes`."""
        self._core = core

    @property
    def worlds(self) -> int:
        """How many it holds."""
        return self._core.worlds()

    def save(self, file: str | os.PathLike[str]) -> None:
        """Writes it as a checkpoint. The file is replaced whole or not at all."""
        self._stored().save(file)

    @classmethod
    def load(cls, file: str | os.PathLike[str]) -> Snapshot:
        """Reads a checkpoint. Raises InputError if it is damaged, or from a later berm."""
        return cls(_core.Snapshot.load(file))

    def to_bytes(self) -> bytes:
        """What `save` would write."""
        return self._stored().to_bytes()

    @classmethod
    def from_bytes(cls, content: bytes | bytearray | memoryview) -> Snapshot:
        """As `load`, from memory."""
        return cls(_core.Snapshot.from_bytes(bytes(content)))

    def __reduce__(self) -> tuple[Callable[[bytes], Snapshot], tuple[bytes]]:
        return type(self).from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<berm.Snapshot of {self.worlds} world{'' if self.worlds == 1 else 's'}>"

    def _stored(self) -> _core.Snapshot:
        if self.worlds == 0:
            raise _core.InputError("The snapshot has no worlds to store. Take one of at least one.")
        return self._core
