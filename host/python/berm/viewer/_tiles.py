"""Divides a site into square tiles: fine ones round the work, and ever coarser ones further off."""

from __future__ import annotations

import heapq
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Columns from x0 to x1 and from y0 to y1, the far sides left out.
Rectangle = tuple[int, int, int, int]

CELLS = 32  # Along a tile's side. A bucket then changes one to four tiles at a time.
MOST_TILES = 200  # Half a million triangles, which a laptop's graphics draw with ease.
NEAR = 0.75  # A tile is split while a body is within this part of its side.


class Tile(NamedTuple):
    """A square of CELLS by CELLS cells, each `stride` columns wide, from column (x, y)."""

    stride: int
    x: int
    y: int

    @property
    def side(self) -> int:
        return CELLS * self.stride

    def touches(self, area: Rectangle) -> bool:
        """Whether it draws on any column of `area`, counting the ring of cells round it."""
        x0, y0, x1, y1 = area
        reach = self.side + self.stride
        return (
            x0 < x1
            and x0 <= self.x + reach
            and y0 <= self.y + reach
            and x1 > self.x - self.stride
            and y1 > self.y - self.stride
        )

    def quarters(self, extent: Rectangle) -> list[Tile]:
        """Those that hold a cell of the site."""
        half = self.side // 2
        return [
            Tile(self.stride // 2, x, y)
            for y in (self.y, self.y + half)
            for x in (self.x, self.x + half)
            if x < extent[2] - 1 and y < extent[3] - 1
        ]

    def columns(self, extent: Rectangle) -> tuple[list[int], list[int]]:
        """Along x and along y: its own, and one more at each end, which is repeated at the rim."""

        def along(first: int, low: int, high: int) -> list[int]:
            last = min(first + self.side, high - 1)
            own = [*range(first, last, self.stride), last]
            return [max(first - self.stride, low), *own, min(last + self.stride, high - 1)]

        return along(self.x, extent[0], extent[2]), along(self.y, extent[1], extent[3])


def choose_tiles(extent: Rectangle, bodies: NDArray[np.float64], disturbed: Rectangle) -> set[Tile]:
    """Covers `extent` once. `bodies` has the x and y of each, in columns."""

    def remoteness(tile: Tile) -> float:
        """Tiles are split in this order; infinity is never."""
        if tile.stride == 1:
            return math.inf
        middle = (tile.x + tile.side / 2, tile.y + tile.side / 2)
        gap = float(np.abs(bodies - middle).max(axis=1).min(initial=math.inf)) / tile.side - 0.5
        if gap >= NEAR and not tile.touches(disturbed):
            return math.inf
        # Disturbed ground counts even with no body in sight. Among equals, the largest goes first.
        return min(max(gap, 0.0), float(MOST_TILES)) + 1 / tile.side

    stride = 1
    while CELLS * stride < max(extent[2] - extent[0], extent[3] - extent[1]) - 1:
        stride *= 2
    whole = Tile(stride, extent[0], extent[1])
    tiles = [(remoteness(whole), whole)]
    while tiles and tiles[0][0] < math.inf and len(tiles) + 3 <= MOST_TILES:
        for quarter in heapq.heappop(tiles)[1].quarters(extent):
            heapq.heappush(tiles, (remoteness(quarter), quarter))
    return {tile for _, tile in tiles}
