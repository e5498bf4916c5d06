"""Plots and the report at a million cells, from a fresh result to a written file."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

import fastpqa
from fastpqa import pl, report

N, N_CLASSES, N_SECTIONS = 10**6, 25, 10
plt.switch_backend("agg")


@pytest.fixture(scope="module")
def tissue():
    """Square patches of one class each, with a fifth of the labels drawn at random."""
    rng = np.random.default_rng(0)
    points = rng.random((N, 2))
    labels = (points * 10).astype(int) @ [10, 1] % N_CLASSES
    return points, np.where(rng.random(N) < 0.2, rng.integers(N_CLASSES, size=N), labels)


@pytest.fixture(scope="module", params=["graph", "graph in sections", "order", "tree"])
def layout(request, tissue):
    points, sections = tissue[0], np.arange(N) % N_SECTIONS
    return {
        "graph": lambda: {"graph": fastpqa.neighbors(points)},
        "graph in sections": lambda: {
            "graph": fastpqa.neighbors(points, within=sections),
            "strata": sections,
        },
        "order": lambda: {"sort_by": points[:, 0]},
        "tree": lambda: {"tree": fastpqa.linkage(points, "ward-approx", rng=0)},
    }[request.param]()


@pytest.mark.parametrize("who", ["summary.png", "summary.pdf", "report.html"])
def test_a_million_cells(race, who, layout, tissue, tmp_path):
    def write():
        result = fastpqa.pqa(tissue[1], rng=0, **layout)  # Afresh, since it keeps its tables.
        if who == "report.html":
            report.write(result, tmp_path / who)
        else:
            pl.summary(result).savefig(tmp_path / who, dpi=150)
            plt.close()

    race(write, rounds=3)
    assert 10_000 < (tmp_path / who).stat().st_size < 10_000_000
