"""Size and power in every design: python -m tests.calibration [RUNS]

Items are points in a plane, and a layout is made from the points alone. Under the null, labels
depend on the strata at most. The tests run these designs too, with fewer runs.
"""

import itertools
import sys

import numpy as np
import pandas as pd
from scipy import sparse

import fastpqa

N_RESAMPLES, LEVEL = 199, 0.05


def with_hubs(points, rng):
    """Each item is also joined to one of five, so that degrees differ a hundredfold."""
    n = len(points)
    spokes = sparse.coo_array(
        (np.ones(n), (np.arange(n), rng.permutation(n)[rng.integers(5, size=n)])), (n, n)
    )
    return fastpqa.neighbors(points, 3, workers=1) + spokes


LAYOUTS = {
    "order": lambda points, rng: {"sort_by": points[:, 0]},
    "ordered ties": lambda points, rng: {"sort_by": np.floor(2 * points[:, 0])},
    "unordered ties": lambda points, rng: {"sort_by": pd.Categorical(np.floor(2 * points[:, 0]))},
    "tree": lambda points, rng: {"tree": fastpqa.linkage(points, rng=rng, workers=1)},
    "tree with polytomies": lambda points, rng: {
        "tree": fastpqa.linkage(points.round(), rng=rng, workers=1)
    },
    "graph": lambda points, rng: {"graph": fastpqa.neighbors(points, workers=1)},
    "graph with hubs": lambda points, rng: {"graph": with_hubs(points, rng)},
}


def free(rng, effect):
    labels = np.sort(rng.integers(4, size=300))  # Files are often sorted by class.
    return labels, rng.normal(size=(300, 2)) + effect * 0.45 * labels[:, None], {}


def rare_class(rng, effect):
    labels = np.arange(600) < 10
    return (
        labels,
        rng.normal(size=(600, 2)) * np.where(labels, 1 - 0.6 * effect, 1)[:, None]
        + 2 * effect * labels[:, None],
        {},
    )


def within(size, count):
    def make(rng, effect):
        """Each stratum has its own place, and its own shares of the classes."""
        strata = np.arange(count).repeat(size)
        own = rng.integers(3, size=strata.size)
        points = rng.normal(size=(strata.size, 2)) + 0.7 * rng.normal(size=(count, 2))[strata]
        return own + strata % 2, points + effect * 0.7 * own[:, None], {"strata": strata}

    return make


def among_units(yield_ratio):
    def make(rng, effect):
        """Twelve donors that differ. The treated half may yield more cells."""
        is_treated = np.arange(12) < 6
        units = np.arange(12).repeat(
            rng.integers(15, 30, 12) * np.where(is_treated, yield_ratio, 1)
        )
        places = 0.5 * rng.normal(size=(12, 2)) + 1.2 * effect * is_treated[:, None]
        return is_treated[units], rng.normal(size=(units.size, 2)) + places[units], {"units": units}

    return make


NULLS = {
    "free": free,
    "a class of 10 in 600": rare_class,
    "2 strata of 150": within(150, 2),
    "75 strata of 4": within(4, 75),
    "12 units": among_units(1),
    "12 units, 4 times the yield": among_units(4),
}


def rejections(layout, null, effect, n_runs):
    """The share of runs in which contiguity, serial correlation and autocorrelation reject."""
    rng, rows = np.random.default_rng(0), []
    for _ in range(n_runs):
        labels, points, restriction = NULLS[null](rng, effect)
        settings = (
            LAYOUTS[layout](points, rng)
            | restriction
            | {"n_resamples": N_RESAMPLES, "rng": rng, "workers": 1}
        )
        result, moran = fastpqa.pqa(labels, **settings), np.nan
        if "units" not in restriction:
            counts = rng.poisson(0.1 + labels**2) * rng.geometric(
                0.5, labels.size
            )  # Sparse and skewed
            moran = fastpqa.autocorrelation(counts, **settings)["pvalue"].item()
        rows.append([result.contiguity_pvalue, result.pvalue, moran])
    return np.where(np.isnan(rows).all(axis=0), np.nan, np.mean(np.array(rows) <= LEVEL, axis=0))


def donors(rng, n_donors, n_items):
    """Labels, two equally good embeddings, and donors that differ in how clear they are."""
    owners, labels, coins = (rng.integers(count, size=n_items) for count in (n_donors, 3, 2))
    strata = (labels + coins) // 2  # They differ in their classes.
    clarity, place = rng.uniform(1, 3, (2, n_donors, 1)), 0.2 * rng.normal(size=(2, n_donors, 2))
    points = rng.normal(size=(2, n_items, 2)) + place[:, owners]
    return labels, points + (clarity[:, owners] * (labels[:, None] - 1)), owners, strata


def coverage(layout, n_donors, has_strata, n_runs):
    """How often an interval holds the mean over runs, and how often a paired test rejects."""
    rng, rows = np.random.default_rng(0), []
    for _ in range(n_runs):
        labels, embeddings, owners, strata = donors(rng, n_donors, max(400, 10 * n_donors))
        orders = {name: LAYOUTS[layout](points, rng) for name, points in enumerate(embeddings)}
        settings = {"strata": strata if has_strata else None, "replicates": owners, "baseline": 0}
        table = fastpqa.compare(labels, orders, **settings, n_resamples=99, rng=rng, workers=1)
        rows.append(table[table["order"] == 1])
    table = pd.concat(rows)
    mean = table["contiguity"].mean()
    is_covered = (table["contiguity_low"] <= mean) & (mean <= table["contiguity_high"])
    return is_covered.mean(), (table["difference_pvalue"] <= LEVEL).mean()


def main(n_runs=2000):
    print(
        "| Layout | Null | Contiguity | Serial correlation | Autocorrelation |",
        "|---" * 5 + "|",
        sep="\n",
    )
    for layout, null in itertools.product(LAYOUTS, NULLS):
        sizes = rejections(layout, null, 0, n_runs)
        powers = rejections(layout, null, 1, n_runs // 5)
        cells = [
            "" if np.isnan(x) else f"{100 * x:.1f} / {100 * y:.0f}"
            for x, y in zip(sizes, powers, strict=True)
        ]
        print("| " + " | ".join([layout, null, *cells]) + " |", flush=True)
    print("\n| Layout | Strata | 4 donors | 12 | 300 |\n|---|---|---|---|---|")
    for layout, has_strata in itertools.product(
        ["order", "unordered ties", "tree", "graph"], [False, True]
    ):
        rates = (
            coverage(layout, count, has_strata, n_runs // (5 if count < 99 else 10))
            for count in (4, 12, 300)
        )
        cells = [f"{100 * x:.0f} / {100 * y:.1f}" for x, y in rates]
        print("| " + " | ".join([layout, "2" if has_strata else "", *cells]) + " |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
