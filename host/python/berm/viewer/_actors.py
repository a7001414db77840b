"""What moves in the picture: bodies, cylinders, particles and wedges."""

from __future__ import annotations

import numpy as np
import viser
from numpy.typing import NDArray

from berm.viewer import _colours as colours
from berm.viewer._world import Frame, Layout, Skin

Floats = NDArray[np.float32]

MOST_PARTICLES = 20_000  # Past this, an even share is drawn, each larger, to keep the volume.
ROUND_SIDES = 12

# A wedge's six corners are two triangles: edge, end of the failure plane, top of the plate.
WEDGE_FACES = np.array(
    [[0, 1, 2], [3, 5, 4], [0, 3, 4], [0, 4, 1], [1, 4, 5], [1, 5, 2], [2, 5, 3], [2, 3, 0]]
)
WEDGE_EDGES = np.array([[0, 1], [1, 2], [2, 0], [3, 4], [4, 5], [5, 3], [0, 3], [1, 4], [2, 5]])


class Bodies:
    """A mesh for each skin, which the page keeps and only moves."""

    def __init__(self, scene: viser.SceneApi) -> None:
        self._scene = scene
        self._skins: tuple[Skin, ...] = ()
        self._nodes: list[viser.MeshHandle] = []

    def draw(self, layout: Layout, frame: Frame) -> None:
        if layout.skins != self._skins:
            self._rebuild(layout.skins)
        sound = np.isfinite(frame.positions.sum(axis=1) + frame.rotations.sum(axis=1))
        for skin, node in zip(self._skins, self._nodes, strict=True):
            if sound[skin.body]:
                node.position = frame.positions[skin.body]
                node.wxyz = frame.rotations[skin.body]

    def _rebuild(self, skins: tuple[Skin, ...]) -> None:
        for node in self._nodes:
            node.remove()
        self._skins = skins
        self._nodes = [
            self._scene.add_mesh_simple(
                f"/bodies/{number}",
                np.frombuffer(skin.vertices, np.float32).reshape(-1, 3),
                np.frombuffer(skin.triangles, np.uint32).reshape(-1, 3),
                color=colours.LIVERIES[skin.livery],
                flat_shading=True,
                side="double",  # A mesh file's faces may be flipped, or its shell open.
                receive_shadow=False,  # Such faces would speckle themselves.
            )
            for number, skin in enumerate(skins)
        ]


class Copies:
    """Any number of copies of one shape."""

    def __init__(self, scene: viser.SceneApi, name: str, profile: list[tuple[float, float]]):
        """`profile` has the radius and the height of each ring, from the bottom up."""
        angles = np.linspace(0, 2 * np.pi, ROUND_SIDES, endpoint=False)
        vertices = [(r * np.cos(a), r * np.sin(a), z) for r, z in profile for a in angles]
        a = np.arange(len(vertices) - ROUND_SIDES).reshape(-1, ROUND_SIDES)
        b = np.roll(a, -1, axis=1)
        faces = np.stack([a, b, b + ROUND_SIDES, a, b + ROUND_SIDES, a + ROUND_SIDES], axis=-1)
        self._node = scene.add_batched_meshes_simple(
            name,
            np.array(vertices),
            faces.reshape(-1, 3),
            np.array([[1.0, 0, 0, 0]]),
            np.zeros((1, 3)),
            batched_scales=np.ones((1, 3)),
            batched_colors=np.zeros((1, 3), np.uint8),
            lod="off",
            visible=False,
        )

    def draw(self, positions: Floats, rotations: Floats, scales: Floats, paint: Floats) -> None:
        self._node.visible = len(positions) > 0
        if len(positions):
            self._node.batched_positions = positions
            self._node.batched_wxyzs = rotations
            self._node.batched_scales = scales
            self._node.batched_colors = np.round(255 * paint).astype(np.uint8)


class Rods:
    """The rods and barrels of hydraulic cylinders."""

    def __init__(self, scene: viser.SceneApi) -> None:
        # A repeated ring keeps the rim sharp.
        profile = [(0.0, 0.0), (1, 0), (1, 0), (1, 1), (1, 1), (0, 1)]
        self._copies = Copies(scene, "/cylinders", profile)

    def draw(self, rods: Floats) -> None:
        rods = rods[np.isfinite(rods).all(axis=1)]
        start, line, radius = rods[:, :3], rods[:, 3:6] - rods[:, :3], rods[:, 6]
        # Drawn from the lower end, since the shortest turn from z to its opposite is undefined.
        falls = line[:, 2:] < 0
        start, line = np.where(falls, start + line, start), np.where(falls, -line, line)
        length = np.linalg.norm(line, axis=1) + 1e-9
        turn = np.stack([length + line[:, 2], -line[:, 1], line[:, 0], 0 * length], axis=1)
        self._copies.draw(
            start,
            turn / np.linalg.norm(turn, axis=1, keepdims=True),
            np.stack([radius, radius, length], axis=1),
            colours.linear(colours.LIVERIES)[rods[:, 7].astype(int)],
        )


class Particles:
    """Moving soil, as spheres."""

    def __init__(self, scene: viser.SceneApi) -> None:
        latitudes = np.linspace(-np.pi / 2, np.pi / 2, ROUND_SIDES // 2 + 1)
        self._copies = Copies(scene, "/particles", [(np.cos(a), np.sin(a)) for a in latitudes])

    def draw(self, spheres: Floats) -> None:
        """Each row has a centre and a radius."""
        every = max(1, -(-len(spheres) // MOST_PARTICLES))
        spheres = spheres[np.isfinite(spheres).all(axis=1)][::every]
        radii = spheres[:, 3:] * np.float32(every ** (1 / 3))
        self._copies.draw(
            spheres[:, :3],
            np.tile(np.array([1, 0, 0, 0], np.float32), (len(spheres), 1)),
            np.repeat(radii, 3, axis=1),
            np.tile(colours.linear(colours.PARTICLES), (len(spheres), 1)),
        )


class Wedges:
    """The slices of failing soil in front of each tool, translucent and outlined."""

    def __init__(self, scene: viser.SceneApi) -> None:
        self._faces = scene.add_mesh_simple(
            "/wedges/faces",
            np.zeros((6, 3)),
            WEDGE_FACES,
            color=colours.WEDGES,
            opacity=0.35,
            flat_shading=True,
            side="double",
            cast_shadow=False,
            receive_shadow=False,
            visible=False,
        )
        self._edges = scene.add_line_segments(
            "/wedges/edges",
            np.zeros((1, 2, 3)),
            colours.WEDGES,
            thickness=2,
            thickness_units="screen",
            visible=False,
        )

    def draw(self, wedges: Floats) -> None:
        wedges = wedges[np.isfinite(wedges).all(axis=(1, 2))]
        self._faces.visible = self._edges.visible = len(wedges) > 0
        if len(wedges):
            faces = WEDGE_FACES + 6 * np.arange(len(wedges))[:, None, None]
            self._faces.vertices = wedges.reshape(-1, 3)
            self._faces.faces = faces.reshape(-1, 3).astype(np.uint32)
            self._edges.points = wedges[:, WEDGE_EDGES].reshape(-1, 2, 3)
