"""A simulation that the page runs and drives."""

from __future__ import annotations

import time

from berm import InputError, Simulation
from berm.viewer._drive import Drive
from berm.viewer._page import BAD, FRAME, PLAIN, Note, Page
from berm.viewer._plots import sample
from berm.viewer._server import Server
from berm.viewer._trace import Trace
from berm.viewer._world import World


class Live:
    """It steps only while a page is open, so nobody misses the start."""

    def __init__(self, server: Server, simulation: Simulation) -> None:
        self.page = page = Page(server, World(simulation, 0), "1x")
        self._simulation = simulation
        self._trace = Trace()
        self._problem = ""
        actions = {"Reset": self.reset, "Next": self.next_episode}
        page.inbox.on_choice(server.gui.add_button_group("Episode", list(actions)), actions)
        page.offer_worlds()
        self.drive = Drive(server.gui, page.inbox, page.world, page.layout)
        self._sample()
        page.draw(self._trace)
        page.tell(self._notes())

    def tick(self, wait: float = 0) -> None:
        """One frame: waits for the user at most so long, takes the steps that are due, draws."""
        page = self.page
        changed = page.inbox.act(wait)
        if page.follow_episode():
            self.drive.remove()
            page.inbox.discard()
            self.drive = Drive(page.server.gui, page.inbox, page.world, page.layout)
            self._trace = Trace()
            self._sample()
        due = page.pace.steps_due(self._simulation.steps_per_second)
        if page.watched and due:
            self.advance(due, time.monotonic() + FRAME)
            changed = True
        if changed:
            page.draw(self._trace)
            page.tell(self._notes())
        else:
            page.rest(self._trace)

    def advance(self, steps: int, deadline: float) -> None:
        """Stops early at the deadline, at a fault, and where the schedule ends."""
        page = self.page
        for _ in range(steps):
            was_over = self._over()
            self._simulation.step()
            self._sample()
            if page.world.read("fault") or (
                self._over() and not was_over and not self.drive.by_hand
            ):
                page.pace.play(False)
                return
            if page.pace.playing and time.monotonic() > deadline:
                return

    def reset(self) -> None:
        self.drive.release()
        self._simulation.reset(episodes=self._simulation.read("episode"))
        self._problem = ""
        self._sample()

    def next_episode(self) -> None:
        try:
            self._simulation.reset()
            self._problem = ""
        except InputError as error:
            self._problem = str(error)

    def _over(self) -> bool:
        return self.page.world.time >= float(self.page.world.read("duration"))

    def _sample(self) -> None:
        self._trace.add(self.page.world.time, sample(self.page.world, self.page.plots))

    def _notes(self) -> list[Note]:
        notes = [(BAD, self._problem)] if self._problem else []
        if self._over() and not self.page.pace.playing:
            notes.append((PLAIN, "The episode is over. Play carries on past its end."))
        return notes
