"""Runs a recorded episode again, so that any of its steps can be shown."""

from __future__ import annotations

import bisect
import time
import warnings

from berm import InputError, Simulation, Snapshot, _core
from berm.viewer._plots import choose_plots, sample
from berm.viewer._recording import Recording
from berm.viewer._trace import Trace
from berm.viewer._world import World

FIRST_GAP = 15  # Steps between snapshots, until they outgrow their memory.
SNAPSHOT_BYTES = 256_000_000


class Rerun:
    """One simulation scouts ahead, and leaves snapshots. Another goes wherever it is asked."""

    def __init__(self, recording: Recording, backend: str, memory: int = SNAPSHOT_BYTES) -> None:
        if not recording.scene.is_file():
            raise InputError(
                f"A replay simulates the scene again, and {recording.scene} is no longer there. "
                "Say where it is now with --scene FILE."
            )
        self.recording = recording
        self.world = _start(recording, backend)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They were given once already.
            self._scout = _start(recording, backend)
        simulation = self.world.simulation
        self.scene_changed = _core.scene_fingerprint(simulation._core) != recording.fingerprint
        self.steps = round(recording.start * simulation.steps_per_second) + recording.steps
        self.scouted = 0  # The last step that can be shown so far.
        self.matches: bool | None = None  # Whether it ends as recorded, once that is known.
        self.trace = Trace()
        self._plots = choose_plots(self._scout.layout())
        self._memory, self._gap = memory, FIRST_GAP
        self._snapshots: list[tuple[int, bytes]] = []
        self._note()

    @property
    def step(self) -> int:
        """Where `world` is."""
        return int(self.world.read("step"))

    @property
    def snapshot_bytes(self) -> int:
        return sum(len(content) for _, content in self._snapshots)

    def scout(self, deadline: float) -> None:
        """Goes further, until that time on the monotonic clock or the end."""
        simulation = self._scout.simulation
        while self.matches is None:
            if self.scouted < self.steps and not self._scout.read("fault"):
                simulation.step()
                self.scouted = int(self._scout.read("step"))
                self._note()
            else:
                self.matches = self._ends_as_recorded()
                self.steps = self.scouted
            if time.monotonic() >= deadline:
                return

    def seek(self, step: int) -> None:
        """Takes `world` to that step, or as near as the scout has come."""
        step = min(max(step, 0), self.scouted)
        # From strictly before it, since a world has no wedges until it has taken a step.
        before = max(bisect.bisect_left(self._snapshots, step, key=lambda s: s[0]) - 1, 0)
        saved_at, content = self._snapshots[before]
        if not saved_at <= self.step <= step:
            self.world.simulation.restore(Snapshot.from_bytes(content))
        self.world.simulation.step(step - self.step)

    def _note(self) -> None:
        self.trace.add(self._scout.time, sample(self._scout, self._plots))
        if self.scouted % self._gap == 0:
            self._snapshots.append((self.scouted, self._scout.simulation.snapshot().to_bytes()))
            while self.snapshot_bytes > self._memory and len(self._snapshots) > 1:
                self._gap *= 2
                self._snapshots = [kept for kept in self._snapshots if kept[0] % self._gap == 0]

    def _ends_as_recorded(self) -> bool:
        simulation = self._scout.simulation
        if self.scouted != self.steps:
            return False
        if self.recording.faulted and simulation.state_hash() != self.recording.state_hash:
            simulation.step()  # The step that failed is not counted, but it left its mark.
        return simulation.state_hash() == self.recording.state_hash


def _start(recording: Recording, backend: str) -> World:
    simulation = Simulation(
        recording.scene,
        backend=backend,
        overrides=recording.overrides,
        seed=recording.seed,
        first_episode=recording.episode,
    )
    return World(simulation, 0)
