"""The history of the plotted signals, in bounded memory."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.float64]

MOST_ROWS = 1200  # A few for each pixel of a plot.


class Trace:
    """Rows of a time and some values. A long history is thinned, and keeps its peaks."""

    def __init__(self) -> None:
        self._rows: Rows = np.empty((MOST_ROWS, 1))
        self._count = 0
        self._span = 1  # How many samples make a row.
        self._in_last = 0

    def add(self, time: float, values: Rows) -> None:
        """A time that is not past the last one takes the history back to it."""
        if self._rows.shape[1] != 1 + len(values):
            self._rows, self._count = np.empty((MOST_ROWS, 1 + len(values))), 0
        if self._count and time <= self._rows[self._count - 1, 0]:
            self._count = int(np.searchsorted(self._rows[: self._count, 0], time))
            self._in_last = self._span
        if self._count == 0:
            self._span = self._in_last = 1
        row = np.nan_to_num(np.append(time, values), posinf=0, neginf=0)
        if self._in_last < self._span:
            self._rows[self._count - 1] = _larger(self._rows[self._count - 1], row)
            self._in_last += 1
            return
        if self._count == MOST_ROWS:
            self._count //= 2
            self._rows[: self._count] = _larger(self._rows[::2], self._rows[1::2])
            self._span *= 2
        self._rows[self._count] = row
        self._count += 1
        self._in_last = 1

    def until(self, time: float) -> Rows:
        rows = self._rows[: self._count]
        return rows[: np.searchsorted(rows[:, 0], time, side="right")]


def _larger(a: Rows, b: Rows) -> Rows:
    return np.where(np.abs(a) > np.abs(b), a, b)
