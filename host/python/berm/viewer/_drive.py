"""The controls that take joints and drivelines from the scene's schedule."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
import viser

from berm.viewer._inbox import Inbox, show
from berm.viewer._world import Driveline, Joint, Layout, World

SCHEDULE, SPEED, POSITION, MANUAL = "schedule", "speed", "position", "manual"
FREE_TRAVEL = 2.0  # m either way from the start, offered for a sliding joint that has no range.
NOTCHES = 100  # A slider has at least this many.


class JointControl:
    """A choice of mode, and a slider for each. Angles are in degrees."""

    def __init__(self, gui: viser.GuiApi, inbox: Inbox, world: World, joint: Joint, index: int):
        self._world, self._name, self._index = world, joint.name, index
        self._scale = math.degrees(1) if joint.turns else 1.0
        self._limited = joint.range is not None
        self._travel = 180.0 if joint.turns else FREE_TRAVEL
        unit = "°" if joint.turns else "m"
        top = self._scale * joint.top_speed
        low, high = -self._travel, self._travel
        if joint.range is not None:
            low, high = (self._scale * end for end in joint.range)
        self.mode = gui.add_dropdown(joint.name, (SCHEDULE, SPEED, POSITION))
        self.speed = _add_slider(gui, f"speed, {unit}/s", -top, top)
        self.position = _add_slider(gui, f"position, {unit}", low, high)
        inbox.on_change(self.mode, self.take)
        inbox.on_change(self.speed, lambda _: self._command())
        inbox.on_change(self.position, lambda _: self._command())

    def take(self, mode: str) -> None:
        """Either manual mode starts by holding the joint where it is."""
        show(self.mode, mode)
        self.speed.visible, self.position.visible = mode == SPEED, mode == POSITION
        show(self.speed, 0.0)
        if mode == POSITION:
            now = self._scale * float(self._world.read("joint_position")[self._index])
            if not self._limited and math.isfinite(now):
                self.position.min = round(now) - self._travel
                self.position.max = round(now) + self._travel
            show(self.position, now if math.isfinite(now) else 0.0)
        self._command()

    def stop(self) -> None:
        self.take(SPEED)

    def _command(self) -> None:
        simulation, mask = self._world.simulation, self._world.mask
        if self.mode.value == SPEED:
            simulation.set_speed(self._name, self.speed.value / self._scale, mask=mask)
        elif self.mode.value == POSITION:
            simulation.set_position(self._name, self.position.value / self._scale, mask=mask)
        else:
            simulation.release(self._name, mask=mask)


class DrivelineControl:
    """A choice of mode, and the throttle, brake and gear."""

    def __init__(self, gui: viser.GuiApi, inbox: Inbox, world: World, driveline: Driveline):
        self._world, self._name = world, driveline.name
        self.mode = gui.add_dropdown(driveline.name, (SCHEDULE, MANUAL))
        self.throttle = _add_slider(gui, "throttle", 0, 1)
        self.brake = _add_slider(gui, "brake", 0, 1)
        self.gear = gui.add_slider(
            "gear", -driveline.reverse_gears, driveline.forward_gears, 1, 0, visible=False
        )
        inbox.on_change(self.mode, self.take)
        inbox.on_change(self.throttle, lambda _: self._command())
        inbox.on_change(self.brake, lambda _: self._command())
        inbox.on_change(self.gear, lambda _: self._command())

    def take(self, mode: str) -> None:
        """By hand, it starts in neutral with the brake on."""
        show(self.mode, mode)
        self.throttle.visible = self.brake.visible = self.gear.visible = mode == MANUAL
        show(self.throttle, 0.0)
        show(self.brake, 1.0)
        show(self.gear, 0)
        self._command()

    def stop(self) -> None:
        self.take(MANUAL)

    def _command(self) -> None:
        simulation, mask = self._world.simulation, self._world.mask
        if self.mode.value == MANUAL:
            simulation.set_throttle(self._name, self.throttle.value, mask=mask)
            simulation.set_brake(self._name, self.brake.value, mask=mask)
            simulation.set_gear(self._name, self.gear.value, mask=mask)
        else:
            simulation.release(self._name, mask=mask)


class Drive:
    """The controls of one episode of one world."""

    def __init__(self, gui: viser.GuiApi, inbox: Inbox, world: World, layout: Layout) -> None:
        self.controls: list[JointControl | DrivelineControl] = []
        self._folder = gui.add_folder("Drive")
        actions: dict[str, Callable[[], None]] = {"Stop": self.stop, "Release": self.release}
        with self._folder:
            inbox.on_choice(gui.add_button_group("All", list(actions)), actions)
            for index, joint in enumerate(layout.joints):
                if joint.has_motor:
                    self.controls.append(JointControl(gui, inbox, world, joint, index))
            for driveline in layout.drivelines:
                self.controls.append(DrivelineControl(gui, inbox, world, driveline))
        self._folder.visible = bool(self.controls)

    @property
    def by_hand(self) -> bool:
        return any(control.mode.value != SCHEDULE for control in self.controls)

    def stop(self) -> None:
        for control in self.controls:
            control.stop()

    def release(self) -> None:
        for control in self.controls:
            control.take(SCHEDULE)

    def remove(self) -> None:
        """Nothing stays commanded that the page no longer shows."""
        self.release()
        self._folder.remove()


def _add_slider(
    gui: viser.GuiApi, label: str, low: float, high: float
) -> viser.GuiSliderHandle[float]:
    """With round notches, one of which is zero."""
    digits = -math.floor(math.log10(max(high - low, 1e-6) / NOTCHES))
    step = round(10.0**-digits, digits)
    low, high = round(float(low), digits), round(float(high), digits)
    start = float(np.clip(0, low, high))
    return gui.add_slider(label, low, high, step, start, visible=False)
