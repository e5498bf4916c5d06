"""Slow, obvious versions of what the package computes."""

import itertools
import math
from collections import Counter
from fractions import Fraction

import numpy as np
from scipy import stats


def number(labels):
    codes = {}
    return [codes.setdefault(label, len(codes) + 1) for label in labels]


def rho(codes):
    """Pearson's correlation of the two slices, in exact integers up to the last step."""
    codes = np.asarray(codes).tolist()
    head, tail, n = codes[:-1], codes[1:], len(codes) - 1

    def comoment(x, y):
        return n * sum(map(int.__mul__, x, y)) - sum(x) * sum(y)

    covariance, variances = comoment(head, tail), comoment(head, head) * comoment(tail, tail)
    return math.copysign(math.sqrt(Fraction(covariance**2, variances or 1)), covariance)


def joins(labels):
    return sum(a == b for a, b in itertools.pairwise(labels))


def neighbours(labels, a, b):
    return sum({x, y} == {a, b} for x, y in itertools.pairwise(labels))


def sorted_vector(sizes):
    return np.repeat(np.arange(len(sizes)), sizes)


def arrangements(labels):
    """Every distinct arrangement. All are equally likely under a shuffle."""
    counts = Counter(labels)
    if len(counts) <= 1:
        return [tuple(labels)]
    return [
        (label, *rest)
        for label in counts
        for rest in arrangements(list((counts - Counter([label])).elements()))
    ]


def arrangements_within(labels, strata):
    places = [[i for i, s in enumerate(strata) if s == stratum] for stratum in set(strata)]
    for parts in itertools.product(*(arrangements([labels[i] for i in x]) for x in places)):
        label_at = dict(zip(itertools.chain(*places), itertools.chain(*parts), strict=True))
        yield tuple(label_at[i] for i in range(len(labels)))


def arrangements_among(labels, units, strata=None):
    label_of = dict(zip(units, labels, strict=True))
    stratum_of = dict(zip(units, strata or [0] * len(units), strict=True))
    for shuffled in arrangements_within(list(label_of.values()), list(stratum_of.values())):
        yield tuple(dict(zip(label_of, shuffled, strict=True))[unit] for unit in units)


def outcomes(vectors, renumber):
    return [(rho(number(x) if renumber else x), joins(x)) for x in vectors]


def chi_square_pvalue(draws, population):
    """Whether rows of `draws` are a sample of the equally likely rows of `population`."""
    # The offset keeps round fractions away from the edges of the bins.
    rows = np.floor(np.concatenate([population, draws]) * 1e7 + 0.318).reshape(
        -1, np.size(draws[0])
    )
    kinds = np.unique(rows, axis=0, return_inverse=True)[1]
    chances = np.bincount(kinds[: len(population)], minlength=kinds.max() + 1) / len(population)
    seen = np.bincount(kinds[len(population) :], minlength=chances.size)
    assert chances.all(), "an impossible outcome was drawn"
    return stats.chisquare(seen, chances * len(draws)).pvalue


def plant(sizes, share, rng):
    labels = sorted_vector(sizes)
    chosen = rng.choice(labels.size, round(share * labels.size), replace=False)
    labels[chosen] = rng.permutation(labels[chosen])
    return labels


def drawings(node, is_ordered=False):
    """Every order of the leaves of nested tuples, with its chance. A root may keep its order."""
    if not isinstance(node, tuple):
        return [((node,), Fraction(1))]
    orders = [node] if is_ordered else list(itertools.permutations(node))
    return [
        (sum((leaves for leaves, _ in parts), ()), math.prod(x for _, x in parts) / len(orders))
        for order in orders
        for parts in itertools.product(*map(drawings, order))
    ]


def weights_of(node, n, is_ordered=False):
    """The chance that each two leaves are consecutive, above the diagonal."""
    weights = np.zeros((n, n))
    for leaves, chance in drawings(node, is_ordered):
        for i, j in itertools.pairwise(leaves):
            weights[min(i, j), max(i, j)] += chance
    return weights


def pruned(node, kept):
    """Without the other leaves, and with those kept numbered from 0."""
    if not isinstance(node, tuple):
        return kept.index(node) if node in kept else ()
    return tuple(child for child in (pruned(x, kept) for x in node) if child != ())


def weighted_joins(weights, labels):
    labels = np.asarray(labels)
    return np.sum(weights * (labels[..., :, None] == labels[..., None, :]), axis=(-2, -1))


def table_correlation(groups, labels, are_ordered, renumber=True):
    table = np.zeros((max(groups) + 1, max(labels) + 1))
    np.add.at(table, (groups, labels), 1)
    x = np.arange(table.shape[1], dtype=float)
    if renumber:
        x[sorted(range(x.size), key=lambda a: tuple(-table[:, a]))] = np.arange(x.size)
    x -= np.average(x, weights=table.sum(axis=0))
    sizes, sums, squares, n = table.sum(axis=1), table @ x, table @ x**2, len(labels)
    u = sums / sizes
    borders = u[1:] @ u[:-1] if are_ordered else (u.sum() ** 2 - u @ u) / u.size
    return (np.sum((sums**2 - squares) / sizes) + borders) / (n - 1) / (squares.sum() / n)


def numbers_of(summary):
    """A result's dict, without what it says of the input's names and lines."""
    return {x: summary[x] for x in summary.keys() - {"column", "layout", "source", "notes"}}
