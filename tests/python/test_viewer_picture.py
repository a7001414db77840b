"""What the viewer draws, read back from the meshes that it hands to the page."""

import io
import math

import numpy as np
import pytest
from viewer_scenes import BLADE, FLAT, MAST

import berm

pytest.importorskip("viser")
import trimesh

from berm.viewer import _colours as colours
from berm.viewer._server import Server
from berm.viewer._stage import Stage
from berm.viewer._tiles import MOST_TILES, choose_tiles
from berm.viewer._trace import MOST_ROWS, Trace
from berm.viewer._world import World

VOXEL = 0.125


class Picture:
    def __init__(self, server, scene):
        self.simulation = berm.Simulation(scene, backend="cpu", threads=1)
        self.world = World(self.simulation, 0)
        self.layout = self.world.layout()
        self.scene = server.scene
        self.stage = Stage(server)

    def draw(self, steps=0):
        self.simulation.step(steps)
        self.stage.draw(self.world, self.layout, particles=True, wedges=True)
        self.stage.ground.tidy()

    def node(self, name):
        return self.scene.get_handle_by_name(name)

    def names(self, folder):
        return {name for name in self.scene._handle_from_node_name if name.startswith(folder + "/")}

    def surface(self):
        """The upward triangles that show, in the scene's coordinates, and their colours."""
        corners, paints = [], []
        for name in self.names("/ground"):
            file = io.BytesIO(self.node(name).glb_data)
            (mesh,) = trimesh.exchange.gltf.load_glb(file)["geometry"].values()
            paint = mesh["visual"].vertex_attributes["color"][mesh["faces"]] / 65535
            points = mesh["vertices"][mesh["faces"]].astype(float)
            shows = (paint[:, :, 3] == 1).all(axis=1) & (plan_areas(points) > 0)
            corners.append(points[shows] + self.layout.origin)
            paints.append(paint[shows, :, :3])
        return np.concatenate(corners), np.concatenate(paints)


def plan_areas(triangles):
    a, b = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    return (a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / 2


@pytest.fixture
def picture_of(tmp_path):
    server = Server("127.0.0.1", 0)

    def make(text):
        (tmp_path / "scene.toml").write_text(text)
        return Picture(server, tmp_path / "scene.toml")

    yield make
    server.stop()


def test_tiles_cover_any_site_once_and_are_fine_at_the_bodies():
    random = np.random.default_rng(1)
    for size in ((2, 2), (33, 34), (1000, 7), (20_001, 13_333)):
        extent = (-5, 9, size[0] - 5, size[1] + 9)
        bodies = random.uniform(extent[:2], np.subtract(extent[2:], 1), (2, 2))
        tiles = choose_tiles(extent, bodies, extent)
        spans = [(tile, *tile.columns(extent)) for tile in tiles]
        assert len(tiles) <= MOST_TILES
        area = sum((xs[-2] - xs[1]) * (ys[-2] - ys[1]) for _, xs, ys in spans)
        assert area == (size[0] - 1) * (size[1] - 1)
        for x, y in bodies:
            under = [t for t, xs, ys in spans if xs[1] <= x < xs[-2] and ys[1] <= y < ys[-2]]
            assert [tile.stride for tile in under] == [1]


def test_a_kilometre_of_utm_survey_is_drawn_to_a_tenth_of_a_millimetre(picture_of, tmp_path):
    west, south, cell = 708_000.0, 4_827_000.0, 50.0

    def height(x, y):
        return 220 + 0.02 * (x - west) - 0.01 * (y - south)

    centres = cell * (np.arange(20) + 0.5)
    grid = height(*np.meshgrid(west + centres, south + centres[::-1]))
    header = f"ncols 20\nnrows 20\nxllcorner {west}\nyllcorner {south}\ncellsize {cell}"
    np.savetxt(tmp_path / "site.asc", grid, "%.4f", header=header, comments="")
    x, y = west + 401.368, south + 198.517
    ground = 'height_map = "site.asc"'
    picture = picture_of(BLADE.format(ground=ground, x=x, y=y, z=height(x, y) + 1))
    picture.draw()

    triangles, _ = picture.surface()
    assert plan_areas(triangles).sum() == pytest.approx((1000 - VOXEL) ** 2)
    assert len(triangles) < 300_000  # Of 128 million at full resolution.
    near = triangles[np.abs(triangles[:, 0, :2] - (x, y)).max(axis=1) < 2]
    assert plan_areas(near) == pytest.approx(VOXEL**2 / 2)
    assert near[..., 2] == pytest.approx(height(near[..., 0], near[..., 1]), abs=1e-4, rel=0)
    blade = picture.node("/bodies/0").position + picture.layout.origin
    assert blade == pytest.approx((x, y, height(x, y) + 1), abs=1e-5, rel=0)


def test_only_changed_tiles_are_sent_and_cut_is_red_and_fill_blue(picture_of):
    picture = picture_of(FLAT)
    picture.draw()
    before, (first, _) = picture.names("/ground"), picture.surface()
    start = picture.simulation.snapshot()
    picture.draw()
    assert picture.names("/ground") == before

    picture.draw(150)
    after = picture.names("/ground")
    assert after - before and after & before
    triangles, paints = picture.surface()
    heights, paints = triangles[..., 2].ravel(), paints.reshape(-1, 3)
    assert heights.min() == pytest.approx(-0.25, abs=0.02)
    assert heights.max() > 0.02
    hues = paints[:, 2] / paints[:, 0]
    red, _, blue = colours.linear(colours.GROUND)
    assert (hues[heights < -0.1] < 0.9 * blue / red).all()
    assert (hues[heights > 0.02] > 1.1 * blue / red).all()

    picture.simulation.restore(start)
    picture.draw()
    assert np.array_equal(np.sort(picture.surface()[0][..., 2], None), np.sort(first[..., 2], None))


def test_the_server_keeps_no_more_as_the_work_goes_on(picture_of):
    picture = picture_of(FLAT)
    start, kept = picture.simulation.snapshot(), []
    for _ in range(3):
        picture.simulation.restore(start)
        for _ in range(8):
            picture.draw(5)
        kept.append(len(picture.scene._websock_interface.get_message_buffer().message_from_id))
    assert kept[2] == kept[1]


def test_wedges_rise_from_the_whole_cutting_edge_to_the_surface_ahead(picture_of):
    picture = picture_of(FLAT)
    picture.draw(6)
    corners = picture.node("/wedges/faces").vertices.reshape(-1, 3, 3) + picture.layout.origin
    edge, end, top = corners[:, 0], corners[:, 1], corners[:, 2]
    blade = picture.simulation.read("body_position")[0, 0]
    assert np.abs(edge - blade)[:, [0, 2]].max() < 1e-5
    assert (edge[:, 1].min(), edge[:, 1].max()) == pytest.approx((-0.5, 0.5))
    assert top[:, 0] == pytest.approx(edge[:, 0], abs=1e-5)  # The plate is upright.
    assert (end[:, 0] > edge[:, 0]).all()
    assert end[:, 2] == pytest.approx(0, abs=VOXEL)


def test_particles_and_every_kind_of_shape_and_cylinders_are_where_they_belong(picture_of):
    picture = picture_of(FLAT + MAST)
    picture.draw(40)
    origin = np.array(picture.layout.origin)
    particles = picture.simulation.particles(0)
    assert len(particles) > 0
    drawn = picture.node("/particles")
    assert drawn.batched_positions + origin == pytest.approx(particles[:, :3], abs=1e-5)
    assert drawn.batched_scales[:, 0] == pytest.approx(particles[:, 6])

    mast = picture.node("/bodies/1")
    volume = math.pi * (0.1**2 * (1 + 0.4 / 3) + 4 / 3 * 0.2**3 + 0.3**2 * 0.2) + 0.4**3 / 6
    # Round shapes are drawn as polygons of 24 sides inside them.
    assert 0.97 < trimesh.Trimesh(mast.vertices, mast.faces, process=False).volume / volume < 1

    rods = picture.node("/cylinders")
    assert len(rods.batched_positions) == 2  # A rod and its barrel.
    turn = trimesh.transformations.quaternion_matrix(rods.batched_wxyzs[0])[:3, :3]
    foot = rods.batched_positions[0] + origin
    pin = picture.simulation.read("body_position")[0, 1]
    assert pin[0] > -1.9
    assert foot == pytest.approx((-4, 2, 1), abs=1e-5)
    assert foot + turn @ (0, 0, rods.batched_scales[0, 2]) == pytest.approx(pin, abs=1e-5)


def test_a_long_trace_is_bounded_keeps_its_peaks_and_can_go_back():
    trace = Trace()
    for step in range(5000):
        trace.add(step, np.array([{1234: 7.0, 4321: -9.0}.get(step, 0.5)]))
    rows = trace.until(math.inf)
    assert MOST_ROWS / 2 <= len(rows) <= MOST_ROWS
    assert (np.diff(rows[:, 0]) > 0).all()
    assert (rows[:, 1].max(), rows[:, 1].min(), rows[-1, 0]) == (7, -9, 4999)
    trace.add(2000, np.array([1.0]))
    assert trace.until(math.inf)[:, 1].min() == 0.5
