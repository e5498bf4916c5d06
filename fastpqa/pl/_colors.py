"""The colours of classes."""

import re
from collections.abc import Hashable, Mapping

import numpy as np
from matplotlib.colors import is_color_like, to_rgb, to_rgba_array

# Petroff's ten colours for colour-blind readers (matplotlib's "petroff10"), then twenty that lie
# as far as they can from those and each other in Oklab, with none too pale for a dot on white.
PALETTE = to_rgba_array(
    [
        *("#3f90da", "#ffa90e", "#bd1f01", "#94a4a2", "#832db6"),
        *("#a96b59", "#e76300", "#b9ac70", "#717581", "#92dadd"),
        *("#008000", "#ff8fef", "#003078", "#9fe768", "#700040"),
        *("#00af58", "#bf60c7", "#705000", "#ffb7b7", "#00609f"),
        *("#9fa7ff", "#204000", "#ff708f", "#a73078", "#006858"),
        *("#00d797", "#600880", "#878700", "#684868", "#00bfdf"),
    ]
)[:, :3]


def class_colors(classes: np.ndarray, own: Mapping[Hashable, str], n_taken: int = 0) -> np.ndarray:
    """The RGB of each class: its own colour, or one from the palette after the first `n_taken`."""
    # By name, a class keeps its colour from one ordering to the next. When colours must repeat,
    # it matters more that classes which sit side by side differ.
    is_few = classes.size <= len(PALETTE)
    ranks = np.argsort(order_by_name(classes)) if is_few else np.arange(classes.size)
    colors = PALETTE[(n_taken + ranks) % len(PALETTE)]
    # Scanpy makes every class the same grey when its palettes run out.
    if len(own) == 1 or len(set(own.values())) > 1:
        for code, name in enumerate(classes):
            if is_color_like(color := own.get(name, "")):
                colors[code] = to_rgb(color)
    return colors


def order_by_name(classes: np.ndarray) -> list[int]:
    """The codes in alphabetical order, with "c2" before "c10"."""
    keys = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(name)) for name in classes]
    return sorted(range(len(keys)), key=lambda code: (keys[code].casefold(), keys[code]))
