"""The viewer's colours, as sRGB from 0 to 255."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

Colour = tuple[int, int, int]

# In the order of `Livery` in kernels/shapes/moving_shape.hpp: machine, tool, running gear, rock.
LIVERIES: tuple[Colour, ...] = ((240, 178, 30), (100, 130, 160), (74, 74, 80), (165, 165, 165))

SKY: Colour = (176, 202, 230)
HORIZON: Colour = (236, 240, 244)
GROUND: Colour = (186, 168, 132)
SIDES: Colour = (150, 122, 90)
CUT: Colour = (178, 45, 35)  # As on the map in a run's report, and so is the next.
FILL: Colour = (28, 92, 166)
PARTICLES: Colour = (172, 130, 88)
WEDGES: Colour = (0, 200, 140)

# Okabe and Ito's, which stay apart for colour-blind readers.
LINES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555", "#b8a800")


def linear(colours: ArrayLike) -> NDArray[np.float32]:
    """From sRGB to intensities between 0 and 1, which vertex and instance colours must be."""
    shares = np.asarray(colours, np.float32) / 255
    dark = shares <= 0.04045
    return np.where(dark, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4).astype(np.float32)


def css(colour: Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)
