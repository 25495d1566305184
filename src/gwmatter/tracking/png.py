"""A figure as a PNG file. The jobs of a sweep have the same labels, so each is set only once."""

from functools import lru_cache
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from PIL import Image

_LABELS_KEPT = 1000
# In letters. A label is set on a square canvas, which for a longer one would be large.
_LONGEST_KEPT = 60


def write_png(figure: Figure, path: Path) -> None:
    renderer = _Stamping(*map(round, figure.bbox.size), figure.dpi)
    figure.draw(renderer)
    Image.fromarray(np.asarray(renderer.buffer_rgba())).convert("RGB").save(path, compress_level=1)


class _Stamping(RendererAgg):
    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        return _extent(s, prop.copy(), ismath, self.dpi)

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        """(``x``, ``y``) is the start of the baseline, in pixels from the top left."""
        if len(s) > _LONGEST_KEPT:
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
            return
        stamp, right, up = _stamp(s, prop.copy(), angle, ismath, gc.get_rgb(), self.dpi)
        self.draw_image(gc, round(x) + right, round(self.height - y) + up, stamp)


@lru_cache(_LABELS_KEPT)
def _extent(text: str, font: FontProperties, ismath: Any, dpi: float) -> tuple[float, float, float]:
    return RendererAgg(1, 1, dpi).get_text_width_height_descent(text, font, ismath)


@lru_cache(_LABELS_KEPT)
def _stamp(
    text: str,
    font: FontProperties,
    angle: float,
    ismath: Any,
    colour: tuple[float, ...],
    dpi: float,
) -> tuple[np.ndarray, int, int]:
    """(row, column, RGBA) pixels from the bottom up, and how far right of and above the start of
    the baseline their first one lies."""
    reach = ceil(sum(_extent(text, font, ismath, dpi))) + 1
    renderer = RendererAgg(2 * reach, 2 * reach, dpi)
    pen = renderer.new_gc()
    pen.set_foreground(colour)
    renderer.draw_text(pen, reach, reach, text, font, angle, ismath)
    pixels = np.asarray(renderer.buffer_rgba())
    left, top, right, bottom = Image.fromarray(pixels).getbbox() or (0, 0, 1, 1)
    return pixels[top:bottom, left:right][::-1].copy(), left - reach, reach - bottom
