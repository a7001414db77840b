"""Reads one world of a simulation. host/view says what each field means."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from berm import Simulation, _core
from berm.viewer._tiles import Rectangle

Floats = NDArray[np.float32]


class Body(NamedTuple):
    name: str
    fixed: bool
    holds_soil: bool


class Skin(NamedTuple):
    body: int
    livery: int
    vertices: bytes
    triangles: bytes


class Joint(NamedTuple):
    name: str
    turns: bool
    has_motor: bool
    in_driveline: bool
    range: list[float] | None
    top_speed: float


class Driveline(NamedTuple):
    name: str
    forward_gears: int
    reverse_gears: int


class Layout(NamedTuple):
    origin: list[float]
    resolution: float
    depth: float
    extent: Rectangle
    bodies: tuple[Body, ...]
    skins: tuple[Skin, ...]
    joints: tuple[Joint, ...]
    drivelines: tuple[Driveline, ...]


class Frame(NamedTuple):
    positions: Floats  # [bodies, 3]
    rotations: Floats  # [bodies, 4]
    rods: Floats  # [rods, 8]
    wedges: Floats  # [wedges, 6, 3]
    disturbed: Rectangle


class World:
    """Its positions are local: the scene's own less `Layout.origin`."""

    def __init__(self, simulation: Simulation, index: int) -> None:
        self.simulation = simulation
        self.index = index
        self.mask = np.arange(simulation.worlds) == index
        self._core = simulation._core

    @property
    def time(self) -> float:
        return float(self.read("time"))

    def read(self, channel: str) -> Any:
        return self.simulation.read(channel)[self.index]

    def key(self) -> tuple[int, int]:
        """While it stays the same, so does the layout."""
        return self.index, _core.episode_key(self._core, self.index)

    def layout(self) -> Layout:
        origin, resolution, depth, extent, *parts = _core.view_layout(self._core, self.index)
        bodies, skins, joints, drivelines = parts
        return Layout(
            origin,
            resolution,
            depth,
            tuple(extent),
            tuple(map(Body._make, bodies)),
            tuple(map(Skin._make, skins)),
            tuple(map(Joint._make, joints)),
            tuple(map(Driveline._make, drivelines)),
        )

    def frame(self) -> Frame:
        positions, rotations, rods, wedges, disturbed = _core.view_frame(self._core, self.index)
        return Frame(
            _floats(positions, -1, 3),
            _floats(rotations, -1, 4),
            _floats(rods, -1, 8),
            _floats(wedges, -1, 6, 3),
            tuple(disturbed),
        )

    def heights(self, xs: list[int], ys: list[int]) -> Floats:
        """The starting and the present surface at those columns; [2, ys, xs]."""
        return _floats(_core.view_heights(self._core, self.index, xs, ys), 2, len(ys), len(xs))

    def particles(self, layout: Layout) -> Floats:
        """The centre and the radius of each."""
        rows = self.simulation.particles(self.index)
        return np.hstack([rows[:, :3] - layout.origin, rows[:, 6:]]).astype(np.float32)

    def camera(self) -> NDArray[np.float64]:
        """An eye and its target."""
        return np.array(_core.view_camera(self._core, self.index))


def _floats(content: bytes, *shape: int) -> Floats:
    return np.frombuffer(content, np.float32).reshape(shape)
