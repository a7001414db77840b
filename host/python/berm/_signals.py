"""The signals that every scene has, as typed properties, and the codes of the signal `fault`."""

from abc import ABC, abstractmethod
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Int32 = NDArray[np.int32]
Int64 = NDArray[np.int64]


class Fault(IntEnum):
    """Why a world stopped. It stands still until it is reset or restored; the others go on."""

    NONE = 0
    BAD_COMMAND = 1
    """A control was NaN or infinite."""
    BODY_RUNAWAY = 2
    """A body's speed is not finite, or is beyond any machine's."""
    PARTICLE_RUNAWAY = 3
    """A particle's speed is not finite."""
    SOIL_CRUSHED = 4
    """Soil was trapped between bodies that cannot yield."""
    OUT_OF_MEMORY = 5
    """Its soil could not grow within the memory limit."""
    SOLID_INVERTED = 6
    """A meshfree solid turned inside out."""
    SOLID_UNBALANCED = 7
    """The step of a meshfree solid did not converge."""
    LOOP_OPEN = 8
    """In joint coordinates, a loop of joints could not be closed."""


class Signals(ABC):
    """Each property is `read` of its own name, so writing to the array changes no world."""

    @abstractmethod
    def read(self, name: str) -> NDArray[Any]: ...

    @property
    def episode(self) -> Int64:
        """The number of each world's episode; [worlds]."""
        return self.read("episode")

    @property
    def time(self) -> Reals:
        """Time since the episode began (s); [worlds]."""
        return self.read("time")

    @property
    def duration(self) -> Reals:
        """How long the scene says that the episode lasts (s); [worlds]."""
        return self.read("duration")

    @property
    def fault(self) -> Int32:
        """Why each world stopped, as a `Fault`; 0 while it runs; [worlds]."""
        return self.read("fault")

    @property
    def body_position(self) -> Reals:
        """The origin of each body's frame (m); [worlds, bodies, 3]."""
        return self.read("body_position")

    @property
    def body_rotation(self) -> Reals:
        """The quaternion of each body's frame: w, x, y, z; [worlds, bodies, 4]."""
        return self.read("body_rotation")

    @property
    def body_velocity(self) -> Reals:
        """The velocity of each body's origin (m/s); [worlds, bodies, 3]."""
        return self.read("body_velocity")

    @property
    def body_angular_velocity(self) -> Reals:
        """Each body's angular velocity in the scene's axes (rad/s); [worlds, bodies, 3]."""
        return self.read("body_angular_velocity")

    @property
    def soil_force(self) -> Reals:
        """The soil's force on each body, in the scene's axes (N); [worlds, bodies, 3]."""
        return self.read("soil_force")

    @property
    def soil_torque(self) -> Reals:
        """The soil's torque on each body, about its frame's origin (N m); [worlds, bodies, 3]."""
        return self.read("soil_torque")

    @property
    def penetration_force(self) -> Reals:
        """The teeth's part of `soil_force` (N); [worlds, bodies, 3]."""
        return self.read("penetration_force")

    @property
    def payload(self) -> Reals:
        """The soil that each bucket or bed carries (kg); [worlds, bodies]."""
        return self.read("payload")

    @property
    def soil_work(self) -> Reals:
        """The work that each body has done on the soil (J); [worlds, bodies]."""
        return self.read("soil_work")

    @property
    def joint_position(self) -> Reals:
        """The position of each joint (rad or m); [worlds, joints]."""
        return self.read("joint_position")

    @property
    def joint_velocity(self) -> Reals:
        """The velocity of each joint (rad/s or m/s); [worlds, joints]."""
        return self.read("joint_velocity")

    @property
    def joint_effort(self) -> Reals:
        """The effort of each joint's motor or driveline (N m or N); [worlds, joints]."""
        return self.read("joint_effort")

    @property
    def joint_work(self) -> Reals:
        """The net work that `joint_effort` has done (J); [worlds, joints]."""
        return self.read("joint_work")

    @property
    def joint_command(self) -> Reals:
        """Each motor's last command, before its dead time (as the mode); [worlds, joints]."""
        return self.read("joint_command")

    @property
    def joint_mode(self) -> Int32:
        """That command's kind: 0 speed, 1 position, 2 effort, -1 no motor; [worlds, joints]."""
        return self.read("joint_mode")

    @property
    def driveline_command(self) -> Reals:
        """Each driveline's last command: throttle, brake, gear; [worlds, drivelines, 3]."""
        return self.read("driveline_command")

    @property
    def engine_speed(self) -> Reals:
        """The speed of each driveline's engine (rad/s); [worlds, drivelines]."""
        return self.read("engine_speed")

    @property
    def engine_torque(self) -> Reals:
        """The torque of each driveline's engine (N m); [worlds, drivelines]."""
        return self.read("engine_torque")

    @property
    def gear(self) -> Int32:
        """The gear that each driveline is in; [worlds, drivelines]."""
        return self.read("gear")

    @property
    def particle_count(self) -> Int32:
        """How many particles of moving soil there are; [worlds]."""
        return self.read("particle_count")

    @property
    def particle_max_speed(self) -> Reals:
        """The speed of the fastest particle (m/s); [worlds]."""
        return self.read("particle_max_speed")
