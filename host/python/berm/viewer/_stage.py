"""The picture of one world: its light, its camera and all that is in it."""

from __future__ import annotations

import numpy as np
import viser

from berm.viewer import _colours as colours
from berm.viewer._actors import Bodies, Particles, Rods, Wedges
from berm.viewer._ground import Ground
from berm.viewer._world import Layout, World

FIELD_OF_VIEW = 0.8  # rad, upward. Wide enough for the work to fit between the two panels.
STEP_BACK = 1.15  # From where a still picture is taken, since the work moves.
NEAREST_VOXELS = 110  # The camera's least distance. A lone tool travels several times its size.
SUN_ASIDE = 1.1  # rad, from behind the camera, so that the faces in view are lit unalike.
SUN_HEIGHT = 1.2  # The tangent of its elevation.


class Stage:
    """Everything is drawn about the model's own origin, so a survey's coordinates lose nothing."""

    def __init__(self, server: viser.ViserServer) -> None:
        self._server = server
        scene = server.scene
        scene.configure_environment_map(None)
        scene.configure_default_lights(False)
        self._sun = scene.add_light_directional("/sun", intensity=2.8, cast_shadow=True)
        scene.add_light_hemisphere(
            "/sky", ground_color=colours.GROUND, intensity=1.3, position=(0, 0, 1)
        )
        sky = np.linspace(colours.SKY, colours.HORIZON, 64).astype(np.uint8)
        scene.set_background_image(np.repeat(sky[:, None], 2, axis=1), "png")
        self.ground = Ground(scene)
        self._bodies = Bodies(scene)
        self._rods = Rods(scene)
        self._particles = Particles(scene)
        self._wedges = Wedges(scene)

    def draw(self, world: World, layout: Layout, *, particles: bool, wedges: bool) -> None:
        frame = world.frame()
        spheres = world.particles(layout) if particles else np.empty((0, 4), np.float32)
        # The page must never see some of a frame's arrays without the others.
        with self._server.atomic():
            self.ground.draw(world, layout, frame)
            self._bodies.draw(layout, frame)
            self._rods.draw(frame.rods)
            self._particles.draw(spheres)
            self._wedges.draw(frame.wedges if wedges else frame.wedges[:0])

    def aim(self, world: World, layout: Layout) -> None:
        """Points every page's camera at the work, and those of pages that open later."""
        eye, target = world.camera()
        if not np.isfinite([eye, target]).all():
            return
        nearest = NEAREST_VOXELS * layout.resolution
        eye = target + (eye - target) * max(STEP_BACK, nearest / np.linalg.norm(eye - target))
        bearing = np.arctan2(eye[1] - target[1], eye[0] - target[0]) + SUN_ASIDE
        self._sun.position = (np.cos(bearing), np.sin(bearing), SUN_HEIGHT)
        x0, y0, x1, y1 = layout.extent
        first = self._server.initial_camera
        first.fov = FIELD_OF_VIEW
        first.far = max(1000.0, 4 * layout.resolution * max(x1 - x0, y1 - y0))
        first.near = layout.resolution
        first.position, first.look_at = eye, target
        for client in self._server.get_clients().values():
            with client.atomic():
                client.camera.position, client.camera.look_at = eye, target
