"""Turns one tile's heights into a coloured mesh, packed as binary glTF."""

from __future__ import annotations

import json
import struct
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from berm.viewer import _colours as colours

OVERLAP = 0.2  # Of a cell. This much of the outer ring is drawn, to cover cracks between tiles.
TUCK = 0.05  # Of a cell. A skirt between two tiles starts this far down, or it shows as a seam.
MOTTLE = 0.05  # Of the ground's brightness. It shows level ground's distance and motion.


class GroundMesh(NamedTuple):
    vertices: NDArray[np.float32]
    colours: NDArray[np.float32]  # Linear red, green and blue, and 1 where it is drawn.
    triangles: NDArray[np.intp]


def ground_colours(rise: NDArray[np.float32], full_scale: float) -> NDArray[np.float32]:
    """In sRGB. The root lets a rut of a few centimetres show beside a trench."""
    share = np.sqrt(np.clip(np.abs(np.nan_to_num(rise)) / full_scale, 0, 1))[..., None]
    changed = np.where(rise[..., None] < 0, colours.CUT, colours.FILL)
    return np.asarray((1 - share) * colours.GROUND + share * changed, np.float32)


def ground_mesh(
    xs: list[int],
    ys: list[int],
    heights: NDArray[np.float32],
    *,
    resolution: float,
    depth: float,
    full_scale: float,
) -> GroundMesh:
    """`heights` has the starting and the present surface at the columns of `Tile.columns`.

    The page finds normals from the triangles, so the outer ring is kept to make neighbours shade
    alike, but is transparent. Skirts hang down to the bedrock: at the site's rim they are its
    sides, and elsewhere they close the cracks beside coarser tiles.
    """
    start, now = heights
    x, y = np.meshgrid(xs, ys)
    top = np.stack([(x + 0.5) * resolution, (y + 0.5) * resolution, now], axis=-1).reshape(-1, 3)
    noise = ((x * 73856093 ^ y * 19349663) ** 2 >> 12) % 256 / 255  # A hash of the column.
    paint = np.zeros((*now.shape, 4), np.float32)
    paint[..., :3] = colours.linear(ground_colours(now - start, full_scale))
    paint[..., :3] *= 1 + MOTTLE * (2 * noise[..., None] - 1)
    paint[1:-1, 1:-1, 3] = 1
    grid = np.arange(now.size).reshape(now.shape)
    vertices, paints, triangles = [top], [paint.reshape(-1, 4)], [_triangles(grid)]

    own = grid[1:-1, 1:-1]
    sides = (own[0], own[:, -1], own[-1, ::-1], own[::-1, 0])
    to_neighbours = (ys[1] - ys[0], xs[-1] - xs[-2], ys[-1] - ys[-2], xs[1] - xs[0])
    for side, gap in zip(sides, to_neighbours, strict=True):
        if gap > 0 and np.ptp(top[side, 2]) == 0:
            continue  # Level ground has no cracks.
        foot, waist = top[side], top[side]
        foot[:, 2] = start.ravel()[side] - depth
        waist[:, 2] -= TUCK * resolution * gap
        colour = np.append(colours.linear(colours.GROUND if gap else colours.SIDES), 1)
        triangles.append(
            _triangles(sum(map(len, vertices)) + np.arange(2 * len(side)).reshape(2, -1))
        )
        vertices += [foot, waist]
        paints.append(np.tile(colour, (2 * len(side), 1)))

    points, corners = np.concatenate(vertices).astype(np.float32), np.concatenate(triangles)
    whole = np.isfinite(points[corners, 2]).all(axis=1)
    return GroundMesh(np.nan_to_num(points), np.concatenate(paints), corners[whole])


def _triangles(points: NDArray[np.intp]) -> NDArray[np.intp]:
    """Two for each cell of a grid of points, anticlockwise when its rows run upward."""
    a, b, c, d = points[:-1, :-1], points[:-1, 1:], points[1:, 1:], points[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def to_glb(mesh: GroundMesh) -> bytes:
    """glTF is the one way to give viser a colour for each vertex."""
    unsigned_short, single = 5123, 5126  # glTF's names for the types
    parts = [
        mesh.vertices.astype("<f4").tobytes(),
        np.round(np.clip(mesh.colours, 0, 1) * 65535).astype("<u2").tobytes(),
        mesh.triangles.astype("<u2").tobytes(),
    ]
    count = len(mesh.vertices)
    bounds = {"min": mesh.vertices.min(axis=0).tolist(), "max": mesh.vertices.max(axis=0).tolist()}
    accessors: list[dict[str, object]] = [
        {"componentType": single, "type": "VEC3", "count": count, **bounds},
        {"componentType": unsigned_short, "type": "VEC4", "count": count, "normalized": True},
        {"componentType": unsigned_short, "type": "SCALAR", "count": mesh.triangles.size},
    ]
    # Without normals a glTF mesh is shaded flat. The page overwrites these with its own.
    parts.insert(0, bytes(len(parts[0])))
    accessors.insert(0, {"componentType": single, "type": "VEC3", "count": count})
    data = b"".join(parts)
    primitive = {"attributes": {"NORMAL": 0, "POSITION": 1, "COLOR_0": 2}, "indices": 3}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{**primitive, "material": 0}]}],
        "materials": [
            {
                "pbrMetallicRoughness": {"metallicFactor": 0},
                "alphaMode": "MASK",
                "alphaCutoff": 1 - OVERLAP,
            }
        ],
        "accessors": [{**accessor, "bufferView": i} for i, accessor in enumerate(accessors)],
        "bufferViews": [
            {"buffer": 0, "byteOffset": sum(map(len, parts[:i])), "byteLength": len(part)}
            for i, part in enumerate(parts)
        ],
        "buffers": [{"byteLength": len(data)}],
    }
    chunks = _chunk(b"JSON", json.dumps(document).encode(), b" ") + _chunk(b"BIN\0", data, b"\0")
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def _chunk(kind: bytes, content: bytes, padding: bytes) -> bytes:
    content += padding * (-len(content) % 4)
    return struct.pack("<I4s", len(content), kind) + content
