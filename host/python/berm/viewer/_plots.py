"""The plots of soil force, payload and joint effort."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import viser
from viser import uplot

from berm.viewer import _colours as colours
from berm.viewer._trace import Rows
from berm.viewer._world import Layout, World

MOST_LINES = len(colours.LINES)  # In one plot.
HEIGHT = 130  # Pixels
PANEL_WIDTH = 300


class Plot(NamedTuple):
    title: str
    channel: str
    scale: float
    lines: dict[int, str]  # The name of each body or joint, by its index.


def choose_plots(layout: Layout) -> list[Plot]:
    """Those that have a line in this scene."""
    holders = {i: body.name for i, body in enumerate(layout.bodies) if body.holds_soil}
    moving = {i: body.name for i, body in enumerate(layout.bodies) if not body.fixed}
    driven = {i: j for i, j in enumerate(layout.joints) if j.has_motor or j.in_driveline}
    sliding = {i: joint.name for i, joint in driven.items() if not joint.turns}
    turning = {i: joint.name for i, joint in driven.items() if joint.turns}
    plots = [
        Plot("Soil force, kN", "soil_force", 1e-3, holders or moving),
        Plot("Payload, kg", "payload", 1, holders),
        Plot("Joint force, kN", "joint_effort", 1e-3, sliding),
        Plot("Joint torque, kN m", "joint_effort", 1e-3, turning),
    ]
    return [p._replace(lines=dict(list(p.lines.items())[:MOST_LINES])) for p in plots if p.lines]


def sample(world: World, plots: list[Plot]) -> Rows:
    """A value for each line of each plot. That of a vector is its size."""
    values = [np.empty(0)]
    for plot in plots:
        read = world.read(plot.channel)[list(plot.lines)]
        values.append(plot.scale * (np.linalg.norm(read, axis=1) if read.ndim == 2 else read))
    return np.concatenate(values)


class Plots:
    """A panel at the left of the page."""

    def __init__(self, gui: viser.GuiApi, plots: list[Plot]) -> None:
        self._plots = plots
        self._panel = gui.add_panel(visible=bool(plots))
        with self._panel.add_tab("Plots"):
            self._charts = [_add_chart(gui, plot) for plot in plots]
        self._panel.dock_left()
        self._panel.set_width(PANEL_WIDTH)

    def draw(self, rows: Rows) -> None:
        """Each row has a time, and then what `sample` gives."""
        if len(rows) == 0:
            return
        first = 1
        for plot, chart in zip(self._plots, self._charts, strict=True):
            chart.data = (rows[:, 0], *rows[:, first : first + len(plot.lines)].T)
            first += len(plot.lines)

    def remove(self) -> None:
        self._panel.remove()


def _add_chart(gui: viser.GuiApi, plot: Plot) -> viser.GuiUplotHandle:
    lines = [
        uplot.Series(label=name, stroke=colour, width=1.5, points={"show": False})
        for name, colour in zip(plot.lines.values(), colours.LINES, strict=False)
    ]
    return gui.add_uplot(
        tuple(np.zeros((1 + len(lines), 1))),
        (uplot.Series(label="s"), *lines),
        title=plot.title,
        scales={"x": {"time": False}},
        axes=({"size": 28, "ticks": {"size": 3}}, {"size": 44, "ticks": {"size": 3}}),
        legend={"live": False},
        height=HEIGHT,
        padding=(8, 12, 0, 0),
    )
