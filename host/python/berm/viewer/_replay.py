"""A finished run in the page, with a time slider."""

from __future__ import annotations

import time

from berm.viewer._inbox import show
from berm.viewer._page import BAD, FRAME, GOOD, PLAIN, Note, Page
from berm.viewer._rerun import Rerun
from berm.viewer._server import Server


def verdict(rerun: Rerun) -> list[Note]:
    """Whether what is shown is what was recorded."""
    notes = []
    if rerun.scene_changed and not rerun.matches:
        notes.append((BAD, f"{rerun.recording.scene}, or a file that it names, has changed."))
    if rerun.matches is None:
        notes.append((PLAIN, f"Simulating again: {rerun.scouted / max(rerun.steps, 1):.0%}"))
    elif rerun.matches:
        notes.append((GOOD, "This replay ends in the recorded state, bit for bit."))
    else:
        notes.append((BAD, "This replay ends in another state, so it is not what was recorded."))
        if rerun.recording.start > 0:
            notes.append((BAD, "The run began from a snapshot, whose past is not recorded."))
        elif not rerun.scene_changed:
            notes.append((BAD, "The scene is the same. Is this another version or build of berm?"))
    if rerun.recording.faulted:
        notes.append((BAD, "The episode had a fault, and is shown up to its last good step."))
    return notes


class Replay:
    """It plays only while a page is open, but scouts ahead at once."""

    def __init__(self, server: Server, rerun: Rerun) -> None:
        self.page = Page(server, rerun.world, "1x")
        self.rerun = rerun
        self._rate = rerun.world.simulation.steps_per_second
        self._wanted = 0  # The step to show.
        self._slider = server.gui.add_slider(
            "Time, s", 0.0, self._seconds(max(rerun.steps, 1)), 0.01, 0.0
        )
        self.page.inbox.on_change(self._slider, self._scrub)
        self.page.draw(rerun.trace)

    def tick(self, wait: float = 0) -> None:
        """One frame: scouts or waits for the user at most so long, moves on, and draws."""
        page, rerun = self.page, self.rerun
        if rerun.matches is None:
            rerun.scout(time.monotonic() + max(wait, FRAME / 2))
            wait = 0
        was_playing = page.pace.playing
        changed = page.inbox.act(wait)
        if page.pace.playing and not was_playing and self._wanted >= rerun.steps:
            self._wanted = 0
        due = page.pace.steps_due(self._rate)
        if page.watched and due:
            # A second at a time, so that even the fastest replay is seen.
            ahead = min(self._wanted + min(due, max(round(self._rate), 1)), rerun.scouted)
            self._wanted = max(self._wanted, ahead)
            show(self._slider, self._seconds(self._wanted))
        if page.pace.playing and self._wanted >= rerun.steps:
            page.pace.play(False)
        if rerun.step != min(self._wanted, rerun.scouted):
            rerun.seek(self._wanted)
            changed = True
        if changed:
            page.draw(rerun.trace)
        else:
            page.rest(rerun.trace)
        page.tell(verdict(rerun))

    def _seconds(self, step: int) -> float:
        return round(step / self._rate, 2)

    def _scrub(self, seconds: float) -> None:
        self.page.pace.play(False)
        if 0 <= seconds < self._slider.max:
            self._wanted = round(seconds * self._rate)
        else:
            self._wanted = 0 if seconds < 0 else self.rerun.steps
