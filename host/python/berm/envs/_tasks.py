"""The tasks: what a policy sees of each, and what it is paid for.

A task scores the state alone, and a step's reward is the change in that score. So no cycle of
states earns anything. Every formula works on all worlds at once, and uses only operations that
IEEE 754 rounds exactly, so that a world's bits do not depend on the size of the batch.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

import berm

Arrays = dict[str, NDArray[Any]]

DATUM = "datum"  # The fixed body that positions and heights are measured from.
MAP = "ground"  # The height map that the policy sees.
FULL_DISTANCE = 4.0  # m, about the reach of an arm or the length of a blade's pass.
FULL_ERROR = 0.25  # m, about the thickness of a cut or a layer.
TARGET = ("target.cut", "target.fill", "target.moving", "target.error")
LEAST_ERROR = 1e-3  # m³. Ground that starts on its target must not divide by zero.


class Motor(NamedTuple):
    """The full scales of one joint, in SI units and radians."""

    speed: float
    """What an action of 1 commands."""
    effort: float
    """The force or torque that is observed as 1."""
    travel: float | None = 1.0
    """The position that is observed as 1. None leaves out that of a wheel or a track."""


class Score(NamedTuple):
    progress: NDArray[np.float64]
    """0 at the start, and 1 when the task is done in full."""
    success: NDArray[np.bool_]
    observation: Arrays
    figures: Arrays


BACKHOE = {
    "backhoe.swing": Motor(speed=0.6, effort=15e3),
    "backhoe.boom": Motor(speed=0.4, effort=60e3),
    "backhoe.arm": Motor(speed=0.6, effort=40e3),
    "backhoe.bucket": Motor(speed=1.0, effort=25e3),
}
DOZER = {
    "dozer.left": Motor(speed=2.5, effort=22e3, travel=None),
    "dozer.right": Motor(speed=2.5, effort=22e3, travel=None),
    "dozer.lift": Motor(speed=0.25, effort=200e3, travel=0.3),
}


@dataclass(kw_only=True)
class Task(ABC):
    """Its fields are keywords of the environment, and their defaults suit the shipped scene."""

    scene: ClassVar[str]
    channels: ClassVar[tuple[str, ...]] = ()

    tool: str = "backhoe.bucket"
    motors: Mapping[str, Motor] = field(default_factory=BACKHOE.copy)
    full_force: float = 10e3  # N
    goal: float = 0.8

    def bind(self, simulation: berm.Simulation) -> None:
        """Checks the settings, and finds the task's parts in a scene."""
        motors = list(self.motors.values())
        if not motors or not all(isinstance(motor, Motor) for motor in motors):
            raise berm.InputError("motors must map one or more joints' names to a berm.envs.Motor.")
        for name, motor in self.motors.items():
            for scale, value in motor._asdict().items():
                if value is not None or scale != "travel":
                    _check_positive(f"The {scale} of {name}", value)
        _check_positive("full_force", self.full_force)
        if not self.goal > 0:
            raise berm.InputError(
                f"goal is {self.goal}. Give a positive share, or math.inf for none."
            )
        for channel in (MAP, *self.channels):
            _find("channel", channel, list(simulation.channels))

        self._tool = _find("body", self.tool, simulation.bodies)
        self._datum = _find("body", DATUM, simulation.bodies)
        self._joints = [_find("joint", name, simulation.joints) for name in self.motors]
        self._limited = [i for i, motor in enumerate(motors) if motor.travel is not None]
        self._travels = np.array([motor.travel for motor in motors if motor.travel is not None])
        self._efforts = np.array([motor.effort for motor in motors])
        self.full_speeds = np.array([motor.speed for motor in motors])

    def read(self, simulation: berm.Simulation) -> Arrays:
        """All that the task needs, with heights and positions measured from the datum."""
        readings = {
            name: simulation.read(name) for name in ("time", "duration", "step", *self.channels)
        }
        for name in ("joint_position", "joint_velocity", "joint_effort", "joint_work"):
            readings[name] = simulation.read(name)[:, self._joints]
        for name in ("body_rotation", "body_velocity", "soil_force", "payload"):
            readings[name] = simulation.read(name)[:, self._tool]
        positions = simulation.read("body_position")
        datum = positions[:, self._datum]
        readings["body_position"] = positions[:, self._tool] - datum
        readings[MAP] = simulation.read(MAP) - datum[:, 2, np.newaxis, np.newaxis]
        return readings

    def observe(self, now: Arrays) -> Arrays:
        """What every task shows."""
        observation = {
            "joint_velocity": now["joint_velocity"] / self.full_speeds,
            "joint_effort": now["joint_effort"] / self._efforts,
            "tool_position": now["body_position"] / [FULL_DISTANCE, FULL_DISTANCE, 1.0],
            "tool_axes": _x_and_z_axes(now["body_rotation"]),
            "tool_velocity": now["body_velocity"],
            "soil_force": now["soil_force"] / self.full_force,
            "height_map": now[MAP],
        }
        if self._limited:
            observation["joint_position"] = now["joint_position"][:, self._limited] / self._travels
        return observation

    @abstractmethod
    def score(self, now: Arrays, start: Arrays) -> Score:
        """From the present readings, and those at the start of each world's episode."""


@dataclass(kw_only=True)
class BucketTask(Task):
    rated_load: float = 200.0  # kg, of the backhoe's bucket when level with loose soil.

    def bind(self, simulation: berm.Simulation) -> None:
        _check_positive("rated_load", self.rated_load)
        super().bind(simulation)

    def observe(self, now: Arrays) -> Arrays:
        return super().observe(now) | {"payload": now["payload"][:, np.newaxis] / self.rated_load}


@dataclass(kw_only=True)
class FillBucket(BucketTask):
    """Pays for soil that the bucket holds in the air. A buried bucket holds none."""

    scene = "tasks/fill-bucket"
    # m/s. A load that is being thrown, or is about to be, has not been lifted.
    steady_speed: ClassVar[float] = 0.25

    goal: float = 1.0
    carry_height: float = 0.8  # m, at which the backhoe's bucket hangs clear however it is turned.

    def bind(self, simulation: berm.Simulation) -> None:
        _check_positive("carry_height", self.carry_height)
        super().bind(simulation)

    def score(self, now: Arrays, start: Arrays) -> Score:
        highest_ground = np.fmax.reduce(start[MAP], axis=(1, 2))
        clearance = now["body_position"][:, 2] - highest_ground
        lift = np.fmin(np.fmax(clearance / self.carry_height, 0.0), 1.0)
        lifted = now["payload"] * lift
        progress = lifted / self.rated_load
        x, y, z = now["body_velocity"].T
        steady = x * x + y * y + z * z < self.steady_speed**2
        return Score(
            progress,
            success=(progress >= self.goal) & (lift == 1) & steady,
            observation={"error": np.stack([1 - progress, 1 - lift], axis=1)},
            figures={"payload_kg": now["payload"].copy(), "lifted_kg": lifted},
        )


@dataclass(kw_only=True)
class DigTrench(BucketTask):
    """Pays for soil taken out of the trench, less what is dug under its floor or beside it."""

    scene = "tasks/dig-trench"
    channels = (*TARGET, "trench.fill", "surroundings.fill")

    def score(self, now: Arrays, start: Arrays) -> Score:
        # Both are what lies open below the starting surface, and the second includes the first.
        beside = np.maximum(now["surroundings.fill"] - now["trench.fill"], 0.0)
        return _earthworks_score(now, start, {"damage_m3": beside}, self.goal)


@dataclass(kw_only=True)
class Grade(Task):
    """Pays for soil moved from above the target to below it, and not for soil pushed away."""

    scene = "tasks/grade"
    channels = TARGET

    tool: str = "dozer.blade"
    motors: Mapping[str, Motor] = field(default_factory=DOZER.copy)
    full_force: float = 30e3  # N
    goal: float = 0.7

    def score(self, now: Arrays, start: Arrays) -> Score:
        # Cut less fill is the soil that the region has to spare. Only that may leave it.
        before, after = (_cut(readings) - readings["target.fill"] for readings in (start, now))
        lost = np.maximum(np.minimum(before, 0.0) - after, 0.0)
        return _earthworks_score(now, start, {"lost_m3": lost}, self.goal)


TASKS: dict[str, type[Task]] = {"FillBucket": FillBucket, "DigTrench": DigTrench, "Grade": Grade}


def _cut(readings: Arrays) -> NDArray[np.float64]:
    """Soil that is loosened, but still over the target, has yet to be moved."""
    return np.asarray(readings["target.cut"] + readings["target.moving"])


def _earthworks_score(now: Arrays, start: Arrays, other_errors: Arrays, goal: float) -> Score:
    """Progress is the share of the starting cut and fill by which the errors' sum has fallen."""
    figures = {"cut_m3": _cut(now), "fill_m3": now["target.fill"].copy(), **other_errors}
    first = _cut(start) + start["target.fill"]
    scale = np.maximum(first, LEAST_ERROR)
    progress = (first - sum(figures.values())) / scale
    shares = np.stack(list(figures.values()), axis=1) / scale[:, np.newaxis]
    observation = {"error": shares, "error_map": now["target.error"] / FULL_ERROR}
    return Score(progress, progress >= goal, observation, figures)


def _x_and_z_axes(rotation: NDArray[np.float64]) -> NDArray[np.float64]:
    """Unlike a quaternion or angles, these have one value for each pose, and never jump."""
    w, x, y, z = rotation.T
    x_axis = [1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)]
    z_axis = [2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)]
    return np.stack(x_axis + z_axis, axis=1)


def _find(kind: str, name: str, names: Sequence[str]) -> int:
    if name not in names:
        raise berm.InputError(
            f'The task needs the {kind} "{name}", and the scene has only {", ".join(names)}. '
            'docs/gymnasium.md says what it must have, under "Your own scene".'
        )
    return names.index(name)


def _check_positive(name: str, value: float | None) -> None:
    if value is None or not 0 < value < math.inf:
        raise berm.InputError(f"{name} is {value}. Give a positive number.")
