"""The colours of classes."""

import re

import numpy as np
from matplotlib.colors import is_color_like, to_rgb, to_rgba_array

from fastpqa._assess.result import PQAResult

# Petroff's ten colours for colour-blind readers (matplotlib's "petroff10"), then the same ten
# lighter, and darker.
_TEN = to_rgba_array(
    [
        *("#3f90da", "#ffa90e", "#bd1f01", "#94a4a2", "#832db6"),
        *("#a96b59", "#e76300", "#b9ac70", "#717581", "#92dadd"),
    ]
)[:, :3]
PALETTE = np.concatenate([_TEN, 0.55 + 0.45 * _TEN, 0.55 * _TEN])


def class_colors(result: PQAResult) -> np.ndarray:
    """The RGB of each class: its own colour if it has one, and else one from the palette."""
    classes = result.classes
    # By name, a class keeps its colour from one ordering to the next. When colours must repeat,
    # it matters more that classes which sit side by side differ.
    is_few = classes.size <= len(PALETTE)
    ranks = np.argsort(order_by_name(classes)) if is_few else np.arange(classes.size)
    colors = PALETTE[ranks % len(PALETTE)]
    # Scanpy makes every class the same grey when its palettes run out.
    if len(result.colors) == 1 or len(set(result.colors.values())) > 1:
        for code, name in enumerate(classes):
            if is_color_like(own := result.colors.get(name, "")):
                colors[code] = to_rgb(own)
    return colors


def order_by_name(classes: np.ndarray) -> list[int]:
    """The codes in alphabetical order, with "c2" before "c10"."""
    keys = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(name)) for name in classes]
    return sorted(range(len(keys)), key=lambda code: (keys[code].casefold(), keys[code]))
