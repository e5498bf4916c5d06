"""Read a plot as its viewer would."""

from xml.etree import ElementTree

import numpy as np
from matplotlib.colors import to_hex

from fastpqa.pl._export import render


def noisy(n, k, share=0.2):
    rng = np.random.default_rng(0)
    codes = np.arange(n) * k // n
    moved = rng.choice(n, int(share * n), replace=False)
    codes[moved] = codes[rng.permutation(moved)]
    return codes


def names(axis):
    return [text.get_text() for text in axis.get_ticklabels()]


def texts(ax):
    return [text.get_text() for text in ax.texts]


def svg_texts(draw):
    root = ElementTree.fromstring(render(draw, "svg"))
    return [element.text for element in root.iterfind(".//{*}text")]


def key(legend):
    """A name for each colour."""
    entries = zip(legend.get_patches(), legend.get_texts(), strict=True)
    return {to_hex(patch.get_facecolor()): text.get_text() for patch, text in entries}


def cut_off(figure):
    """The titles, labels, legends and notes that do not lie wholly on the Figure."""
    figure.draw_without_rendering()
    found = []
    for ax in figure.axes:
        found += [*ax.texts, ax.xaxis.label, ax.yaxis.label, ax._left_title, *ax.artists]
        found += [ax.get_legend()] if ax.get_legend() else []
    page = figure.bbox.padded(1)
    boxes = {artist: artist.get_window_extent() for artist in found}
    return [x for x, box in boxes.items() if box.width and page.count_contains(box.corners()) < 4]
