"""What every kind of viewer has: the picture, the plots, the status and the pace."""

from __future__ import annotations

import html
import math
import time
from collections.abc import Sequence

import viser

from berm.viewer import _colours as colours
from berm.viewer._ground import full_scale
from berm.viewer._inbox import Inbox
from berm.viewer._plots import Plot, Plots, choose_plots
from berm.viewer._server import Server
from berm.viewer._stage import Stage
from berm.viewer._trace import Trace
from berm.viewer._world import Layout, World

FRAME = 1 / 30  # s between pictures, at best.
PLOT_FRAME = 0.2  # s between plots, which take the page longer.
SPEEDS = {"0.1x": 0.1, "0.25x": 0.25, "0.5x": 0.5, "1x": 1.0, "2x": 2.0, "5x": 5.0}
SPEEDS["unlimited"] = math.inf

PLAIN, GOOD, BAD = "inherit", "#1a7f37", "#c92a2a"
Note = tuple[str, str]  # A colour and some text.


class Pace:
    """Pause, single steps and speed."""

    def __init__(self, gui: viser.GuiApi, inbox: Inbox, speed: str) -> None:
        self.playing = True
        self.single_steps = 0  # Asked for, and not yet taken.
        self._owed = 0.0  # The part of a step that was due and not yet whole.
        self._last = time.monotonic()
        self._button = gui.add_button("Pause", icon=viser.Icon.PLAYER_PAUSE)
        inbox.on_click(self._button, lambda: self.play(not self.playing))
        inbox.on_click(gui.add_button("Step", icon=viser.Icon.PLAYER_SKIP_FORWARD), self._step)
        self._speed = gui.add_dropdown("Speed", list(SPEEDS), initial_value=speed)

    @property
    def speed(self) -> float:
        return SPEEDS.get(self._speed.value, 1.0)

    def play(self, playing: bool) -> None:
        self.playing, self.single_steps = playing, 0
        self._owed, self._last = 0, time.monotonic()
        self._button.label = "Pause" if playing else "Play"
        self._button.icon = viser.Icon.PLAYER_PAUSE if playing else viser.Icon.PLAYER_PLAY

    def steps_due(self, steps_per_second: float) -> int:
        """Since it was last asked. A machine that falls behind does not try to catch up."""
        now = time.monotonic()
        passed, self._last = min(now - self._last, 4 * FRAME), now
        if not self.playing:
            due, self.single_steps = self.single_steps, 0
            return due
        if math.isinf(self.speed):
            return 1 << 30
        self._owed += passed * self.speed * steps_per_second
        due = int(self._owed)
        self._owed -= due
        return due

    def _step(self) -> None:
        if self.playing:
            self.play(False)
        self.single_steps += 1


class Page:
    """Shows one world. Text from a scene reaches it as labels, or escaped, never as markup."""

    def __init__(self, server: Server, world: World, speed: str) -> None:
        self.server = server
        self.inbox = Inbox()
        self.world = world
        self.layout = world.layout()
        self.plots: list[Plot] = choose_plots(self.layout)
        self._key = world.key()
        self._stage = Stage(server)
        self._panel = Plots(server.gui, self.plots)
        self._plotted = -math.inf
        self._stale_plots = False
        gui = server.gui
        self._status = gui.add_html("")
        self.pace = Pace(gui, self.inbox, speed)
        with gui.add_folder("Show", order=1e9):  # Last, under what each kind of viewer adds.
            self._legend = gui.add_html(_legend(self.layout))
            self._particles = gui.add_checkbox("Particles", True)
            self._wedges = gui.add_checkbox("Wedges", True)
            self.inbox.on_click(gui.add_button("Look at the work"), self.aim)
        self.inbox.on_change(self._particles, lambda _: None)  # Any action brings a new picture.
        self.inbox.on_change(self._wedges, lambda _: None)
        self.aim()

    @property
    def watched(self) -> bool:
        return bool(self.server.get_clients())

    def offer_worlds(self) -> None:
        """Adds the choice of world, if there is one."""
        simulation = self.world.simulation
        last = simulation.worlds - 1

        def choose(index: int) -> None:
            self.world = World(simulation, min(max(index, 0), last))

        if last > 0:
            choice = self.server.gui.add_number("World", self.world.index, min=0, max=last, step=1)
            self.inbox.on_change(choice, choose)

    def follow_episode(self) -> bool:
        """Takes in a change of world or of episode, and says whether there was one."""
        key = self.world.key()
        if key == self._key:
            return False
        self._key, self.layout = key, self.world.layout()
        self._legend.content = _legend(self.layout)
        plots = choose_plots(self.layout)
        if plots != self.plots:
            self._panel.remove()
            self.plots, self._panel = plots, Plots(self.server.gui, plots)
        return True

    def aim(self) -> None:
        self._stage.aim(self.world, self.layout)

    def draw(self, trace: Trace) -> None:
        self._stage.draw(
            self.world, self.layout, particles=self._particles.value, wedges=self._wedges.value
        )
        self._stale_plots = True
        self._plot(trace)

    def rest(self, trace: Trace) -> None:
        """For a frame in which nothing moved: finishes what the last one left."""
        self._stage.ground.tidy()
        self._plot(trace)

    def tell(self, notes: Sequence[Note] = ()) -> None:
        """Shows the time, the faults and `notes`."""
        lines = [*_describe(self.world), *notes]
        text = "".join(f'<div style="color:{c}">{html.escape(line)}</div>' for c, line in lines)
        self._status.content = _box(text)

    def _plot(self, trace: Trace) -> None:
        if self._stale_plots and time.monotonic() - self._plotted >= PLOT_FRAME:
            self._panel.draw(trace.until(self.world.time))
            self._plotted, self._stale_plots = time.monotonic(), False


def _describe(world: World) -> list[Note]:
    simulation = world.simulation
    episode, particles = int(world.read("episode")), int(world.read("particle_count"))
    lines = [(PLAIN, f"Episode {episode} · {world.time:.2f} s · {particles:,} particles")]
    if fault := simulation.fault_message(world.index):
        lines.append((BAD, f"This world has stopped: {fault}"))
    others = [str(i) for i in simulation.read("fault").nonzero()[0] if i != world.index]
    if others:
        most = 10
        more = f" and {len(others) - most} more" if len(others) > most else ""
        lines.append((BAD, f"Other worlds with a fault: {', '.join(others[:most])}{more}"))
    return lines


def _legend(layout: Layout) -> str:
    # The colour goes with the root of the change, so half of it is reached at a quarter.
    def half(colour: colours.Colour) -> str:
        return f"color-mix(in srgb, {colours.css(colour)}, {colours.css(colours.GROUND)})"

    stops = (
        f"{colours.css(colours.CUT)}, {half(colours.CUT)} 37.5%, {colours.css(colours.GROUND)}, "
        f"{half(colours.FILL)} 62.5%, {colours.css(colours.FILL)}"
    )
    scale = f"{full_scale(layout):.3g} m"
    return _box(
        f'<div style="height:0.7em;background:linear-gradient(to right, {stops})"></div>'
        '<div style="display:flex;justify-content:space-between">'
        f"<span>cut {scale}</span><span>fill {scale}</span></div>"
    )


def _box(content: str) -> str:
    style = "font-size:0.8em;padding:0 0.9em 0.7em;overflow-wrap:anywhere"
    return f'<div style="{style}">{content}</div>'
