"""Shows a simulation that the user's own program steps."""

from __future__ import annotations

import math
import time
from typing import SupportsIndex

from berm import InputError, Simulation
from berm._arguments import whole_number
from berm.viewer._page import FRAME, Page
from berm.viewer._plots import sample
from berm.viewer._server import HOST, PORT, Server
from berm.viewer._trace import Trace
from berm.viewer._world import World

UNWATCHED_FRAME = 2.0  # s between pictures while no page is open.
DRAWING_SHARE = 0.2  # Of the program's time, at most, while it runs at full speed.


class Viewer:
    """A page that shows a simulation while your own loop steps it.

    It only reads the simulation, so results are the same with and without it. It also works in a
    `with` block, which closes it.
    """

    def __init__(
        self,
        simulation: Simulation,
        world: SupportsIndex = 0,
        *,
        host: str = HOST,
        port: int = PORT,
    ) -> None:
        """Starts to serve the page, at `url`.

        Args:
            simulation: What to show.
            world: The one to show first. The page can choose another.
            host: The IP address to listen on. Any but a loopback address brings a warning.
            port: The first to try. Zero takes any that is free.
        """
        if not isinstance(simulation, Simulation):
            raise InputError(f"{simulation!r:.80} is no berm.Simulation.")
        shown = World(simulation, whole_number("The world", world, simulation.worlds - 1))
        self._page = Page(Server(host, port), shown, "unlimited")
        self._page.offer_worlds()
        self._open = True
        self._trace = Trace()
        self._drawn = self._drawing_took = 0.0
        self._left = time.monotonic(), shown.time  # As the last update ended.
        self._sample()
        self._draw()

    def __enter__(self) -> Viewer:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def url(self) -> str:
        """Where the page is."""
        return self._page.server.url

    def close(self) -> None:
        """Stops serving, and frees the port. After this, `update` does nothing."""
        if self._open:
            self._open = False
            self._page.server.stop()

    def update(self) -> None:
        """Call it after each step. It draws when a picture is due.

        It waits while the page has paused the loop, or has set a speed that the loop exceeds.
        """
        if not self._open:
            return
        page = self._page
        watched = page.watched
        rest = max(FRAME, self._drawing_took / DRAWING_SHARE) if watched else UNWATCHED_FRAME
        due = time.monotonic() - self._drawn >= rest
        if not watched and not due:
            self._left = -math.inf, 0.0
            return
        acted = page.inbox.act()
        self._sample()
        if due or acted or not page.pace.playing:
            self._draw()
        while self._holds():
            if page.inbox.act(min(FRAME, self._early()) if page.pace.playing else FRAME):
                self._sample()
                self._draw()
            elif not page.pace.playing:
                page.rest(self._trace)
        page.pace.single_steps = max(page.pace.single_steps - 1, 0)
        self._left = time.monotonic(), page.world.time

    def _holds(self) -> bool:
        """Closing the last page lets the program go on, even if it was paused."""
        pace = self._page.pace
        return self._page.watched and (self._early() > 0 if pace.playing else not pace.single_steps)

    def _early(self) -> float:
        """By how many seconds the program is ahead of the chosen speed."""
        wall, simulated = self._left
        return wall + (self._page.world.time - simulated) / self._page.pace.speed - time.monotonic()

    def _sample(self) -> None:
        page = self._page
        if page.follow_episode():
            self._trace = Trace()
            self._left = self._left[0], page.world.time
        self._trace.add(page.world.time, sample(page.world, page.plots))

    def _draw(self) -> None:
        began = time.monotonic()
        self._page.draw(self._trace)
        self._page.tell()
        self._drawn = time.monotonic()
        self._drawing_took = self._drawn - began
