"""The serial correlation of the other orders that ties or a tree allow."""

import numpy as np

from fastpqa._data.columns import Numbered
from fastpqa._data.hierarchy import Hierarchy
from fastpqa._kernels import redraws as kernels
from fastpqa._null.models import NullModel
from fastpqa._null.options import Options
from fastpqa._null.samplers import Sampler
from fastpqa._statistics.noise import variance_of_rho
from fastpqa._support.seeding import derive_seed

# With this standard error, the scores from two seeds nearly always agree to 0.03.
_STANDARD_ERROR = 0.007
# Scores that spread less than this have the same interval, to two digits, from a few redraws.
_NARROW = 0.002
_FEWEST, FOR_INTERVAL, _MOST = 24, 200, 1024
_SPARE_NANOSECONDS = 1e6
_MOST_WALKED_CLASSES = 256


def only_numbers_matter(labels: Numbered) -> bool:
    """Whether the classes are so large that a drawing sways rho only by how it numbers them."""
    return labels.sizes.size <= _MOST_WALKED_CLASSES and variance_of_rho(labels.sizes) < 1e-5


def measure_redraws(
    hierarchy: Hierarchy, labels: Numbered, options: Options, *, for_mean: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Rho and the perfect correlation of enough random drawings for an interval, or for a mean."""
    sampler, seed = _sampler(hierarchy, labels), derive_seed(options.seed, "order")
    most = _MOST if for_mean else FOR_INTERVAL
    # Scores are skewed, so a few can look alike by luck. Start with many where they are cheap.
    rows = np.empty((0, 3))
    wanted = int(np.clip(_SPARE_NANOSECONDS / sampler.cost, _FEWEST, min(most, 512)))
    while len(rows) < wanted:
        more = np.empty((wanted - len(rows), 3))
        sampler.fill(more, True, seed, len(rows), options.workers)
        rows = np.concatenate([rows, more])
        spread = float(np.std(rows[:, 0] / np.maximum(rows[:, 2], 0.1)))
        wanted = min(most, max(FOR_INTERVAL * (spread > _NARROW), _enough(spread, len(rows))))
    return rows[:, 0], rows[:, 2]


def mean_by_chance(hierarchy: Hierarchy, model: NullModel, options: Options) -> float:
    """The mean rho of a random drawing of shuffled labels."""
    sample, seed = model.sample, derive_seed(options.seed, "shuffled order")
    rhos: list[float] = []
    out, wanted = np.empty((1, 2)), int(np.clip(_SPARE_NANOSECONDS / 50 / sample.size, 6, 256))
    while len(rhos) < wanted:
        codes = model.shuffled(seed, len(rhos))
        sizes = sample.labels.sizes if sample.units is None else np.bincount(codes)
        _exact_sampler(hierarchy, codes, sizes).fill(out, options.renumber, seed + 1, len(rhos), 1)
        rhos.append(out[0, 0])
        if len(rhos) == wanted:
            wanted = min(_MOST, _enough(float(np.std(rhos)), wanted))
    return float(np.mean(rhos))


def _enough(spread: float, count: int) -> int:
    """The draws for a precise mean, with some to spare if `spread` is itself from a few."""
    return int((spread / _STANDARD_ERROR) ** 2 * (1 + 32 / count))


def _exact_sampler(hierarchy: Hierarchy, codes: np.ndarray, sizes: np.ndarray) -> Sampler:
    arguments = hierarchy.nodes, hierarchy.leaf_counts, codes, sizes
    return Sampler("", kernels.measure_redraws, arguments, codes.size, codes.dtype, 4 * codes.size)


def _sampler(hierarchy: Hierarchy, labels: Numbered) -> Sampler:
    (codes, sizes, _), nodes = labels, hierarchy.nodes
    if not only_numbers_matter(labels):
        return _exact_sampler(hierarchy, codes, sizes)
    # Classes of like size share a bit, so that a common one does not hide a rare one's absence.
    ranks = np.argsort(np.argsort(sizes, kind="stable"))
    bit_of = np.uint64(1) << (ranks * 64 // max(64, sizes.size)).astype(np.uint64)
    marks = kernels.mark_classes(nodes, codes, bit_of)
    pairs = hierarchy.drawn.pairs(codes, sizes.size)
    arguments = nodes, marks, bit_of, codes, sizes, tuple(pairs)
    cost = 1000 * sizes.size + 0.3 * codes.size
    return Sampler("", kernels.measure_numberings, arguments, nodes.children.size, np.uint32, cost)
