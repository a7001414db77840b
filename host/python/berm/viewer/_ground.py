"""Keeps the page's ground up to date, sending only the tiles that changed."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

import numpy as np
import viser
from numpy.typing import NDArray

from berm.viewer._ground_mesh import ground_mesh, to_glb
from berm.viewer._tiles import Rectangle, Tile, choose_tiles
from berm.viewer._world import Frame, Layout, World

FULL_SCALE_VOXELS = 10  # The cut or fill that takes the full colour.


@dataclass
class _Shown:
    heights: NDArray[np.float32]
    node: viser.GlbHandle | None  # None where the survey has no data.


def full_scale(layout: Layout) -> float:
    """The cut or fill, in metres, that takes the full colour."""
    return FULL_SCALE_VOXELS * layout.resolution


class Ground:
    """The tiles that the page has."""

    def __init__(self, scene: viser.SceneApi) -> None:
        self._scene = scene
        self._new_names = (f"/ground/{number}" for number in itertools.count())
        self._free_names: list[str] = []  # viser remembers every name that it has ever removed.
        self._shown: dict[Tile, _Shown] = {}
        self._replaced: list[viser.GlbHandle] = []
        self._disturbed: Rectangle = (0, 0, 0, 0)
        self._layout: Layout | None = None

    def draw(self, world: World, layout: Layout, frame: Frame) -> None:
        self.tidy()
        old = self._layout
        if old is not None and (old.resolution, old.depth, old.extent) != (
            layout.resolution,
            layout.depth,
            layout.extent,
        ):
            self._keep_only(set())
        moving = [not body.fixed for body in layout.bodies]
        places = frame.positions[moving, :2].astype(np.float64) / layout.resolution
        tiles = choose_tiles(layout.extent, places[np.isfinite(places).all(1)], frame.disturbed)
        self._keep_only(tiles)
        for tile in sorted(tiles):
            # Going back in time undoes changes, so the last frame's disturbed ground counts too.
            doubtful = tile.touches(frame.disturbed) or tile.touches(self._disturbed)
            if doubtful or layout is not old or tile not in self._shown:
                self._refresh(tile, world, layout)
        self._disturbed, self._layout = frame.disturbed, layout

    def tidy(self) -> None:
        """Removes what the last draw replaced.

        The page takes a moment to load a tile, which would blink if the old one went at once.
        """
        while self._replaced:
            node = self._replaced.pop()
            self._free_names.append(node.name)
            node.remove()

    def _keep_only(self, tiles: set[Tile]) -> None:
        for tile in self._shown.keys() - tiles:
            self._drop(tile)

    def _drop(self, tile: Tile) -> None:
        node = self._shown.pop(tile).node
        if node is not None:
            self._replaced.append(node)

    def _refresh(self, tile: Tile, world: World, layout: Layout) -> None:
        xs, ys = tile.columns(layout.extent)
        heights = world.heights(xs, ys)
        if tile in self._shown:
            if np.array_equal(heights, self._shown[tile].heights, equal_nan=True):
                return
            self._drop(tile)
        mesh = ground_mesh(
            xs,
            ys,
            heights,
            resolution=layout.resolution,
            depth=layout.depth,
            full_scale=full_scale(layout),
        )
        node = None
        if len(mesh.triangles):
            name = self._free_names.pop() if self._free_names else next(self._new_names)
            node = self._scene.add_glb(name, to_glb(mesh), cast_shadow=False)
        self._shown[tile] = _Shown(heights, node)
