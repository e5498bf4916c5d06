"""Beside squidpy, scanpy and scib-metrics, for speed and for agreement. Run with -s."""

import anndata
import joblib
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import fastpqa
from bench import designs
from bench.timing import best_time, report
from fastpqa.order._ward.neighbours import nearest_points

THREADS = 2
QUIET = {"n_perms": 1000, "n_jobs": THREADS, "show_progress_bar": False, "copy": True}
pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture
def squidpy():
    return pytest.importorskip("squidpy")


def tissue(n, n_sections=1, is_strong=False):
    labels, arguments = designs.make(
        "graph" if n_sections == 1 else "graph and sections", n, is_strong
    )
    obs = pd.DataFrame({"type": labels, "section": designs.groups(n, n_sections)}, dtype="category")
    graph = sparse.csr_matrix(arguments["graph"])
    return anndata.AnnData(obs=obs.rename(index=str), obsp={"spatial_connectivities": graph})


@pytest.mark.parametrize(
    ("n", "n_sections", "floor"),
    [(10**4, 1, 20), *((n, x, 100) for n in (10**5, 10**6) for x in (1, 10))],
)
def test_neighbourhood_enrichment(squidpy, n, n_sections, floor):
    adata, key = tissue(n, n_sections), "section" if n_sections > 1 else None

    def ours():
        graph, strata = adata.obsp["spatial_connectivities"], key and adata.obs[key]
        return fastpqa.pqa(adata.obs["type"], graph=graph, strata=strata, workers=THREADS).mixing()

    def theirs(**settings):
        return squidpy.gr.nhood_enrichment(adata, "type", library_key=key, **QUIET | settings)

    # Its default processes fail on the read-only arrays that joblib makes of a large graph.
    with joblib.parallel_config(max_nbytes=None):
        ways = [{"n_jobs": THREADS}, {"n_jobs": 1}, {"n_jobs": 1, "numba_parallel": True}]
        fastest = min(
            ways, key=lambda x: best_time(lambda: theirs(n_perms=min(1000, 5 * 10**7 // n), **x))
        )
        seconds = best_time(lambda: theirs(**fastest), warm_up=False)
    assert (
        report(f"nhood_enrichment, {n:,} cells, {n_sections} sections", best_time(ours), seconds)
        >= floor
    )


@pytest.mark.parametrize("n_sections", [1, 10])
def test_z_agrees_with_squidpy(squidpy, n_sections):
    adata, key = tissue(20_000, n_sections, True), "section" if n_sections > 1 else None
    theirs = squidpy.gr.nhood_enrichment(adata, "type", library_key=key, seed=0, **QUIET)[0]
    result = fastpqa.tl.pqa(adata, "type", graph="spatial_connectivities", strata=key)
    pairs = result.mixing().query("abs(zscore) > 2 and expected > 5")
    ratios = pairs["zscore"] / theirs[pairs["class_a"], pairs["class_b"]]
    print(f"\nZ over squidpy's: {ratios.median():.3f}, {ratios.min():.2f} to {ratios.max():.2f}")
    assert ratios.median() == pytest.approx(1, abs=0.01)
    assert ratios.between(0.85, 1.15).all()


def test_autocorrelation_of_twenty_genes(squidpy):
    adata = tissue(10**5)
    counts = np.random.default_rng(0).negative_binomial(0.3, 0.5, (adata.n_obs, 20)).astype("f4")
    adata = anndata.AnnData(sparse.csr_matrix(counts), adata.obs, obsp=adata.obsp)
    found = {}

    def ours():
        found["ours"] = fastpqa.tl.autocorrelation(
            adata, graph="spatial_connectivities", workers=THREADS
        )

    def theirs(**settings):
        found["theirs"] = squidpy.gr.spatial_autocorr(
            adata, transformation=False, **QUIET | settings
        )

    theirs(n_perms=4)
    seconds = min(best_time(lambda x=x: theirs(n_jobs=x), warm_up=False) for x in (1, THREADS))
    ratio = report("spatial_autocorr, 20 genes", best_time(ours), seconds)
    # squidpy takes this figure from scanpy.metrics.morans_i.
    assert found["ours"]["autocorrelation"].to_dict() == pytest.approx(
        found["theirs"]["I"].to_dict(), abs=1e-6
    )
    assert ratio >= 50


@pytest.mark.parametrize("n", [200_000, 10**6])
@pytest.mark.parametrize("gap", [1, 0.45], ids=["apart", "overlapping"])
def test_neighbours_in_fifty_dimensions(n, gap):
    from pynndescent import NNDescent
    from sklearn.neighbors import NearestNeighbors

    rng, found = np.random.default_rng(0), {}
    centres = gap * rng.normal(size=(20, 50))[rng.integers(20, size=n)]
    X = (rng.normal(centres) / np.sqrt(1 + np.arange(50))).astype("f4")
    true = NearestNeighbors(n_neighbors=16).fit(X).kneighbors(X[:1000])[1][:, 1:]

    def ours(X):
        found["ours"] = nearest_points(X.astype(float), 16, THREADS)

    def theirs(X):
        found["theirs"] = NNDescent(X, n_neighbors=16, n_jobs=THREADS).neighbor_graph[0]

    ours(X[:60_000]), theirs(X[:6000])
    report(
        f"pynndescent, {n:,} cells, gap {gap}",
        *(best_time(lambda x=x: x(X), warm_up=False) for x in (ours, theirs)),
    )
    recall = {who: np.mean(list(map(np.isin, true, x))) for who, x in found.items()}
    print(recall)
    assert recall["ours"] > recall["theirs"] - 0.05


@pytest.mark.parametrize("n", [20_000, 200_000])
def test_an_integration_check(n):
    scib = pytest.importorskip("scib_metrics")
    rng = np.random.default_rng(0)
    types, donors = rng.integers(20, size=n), rng.integers(12, size=n)
    X = rng.normal(rng.normal(size=(20, 50))[types] + rng.normal(0, 0.2, (12, 50))[donors]).astype(
        "f4"
    )
    labels = {"type": types, "batch": donors % 3}

    def theirs(rows=slice(None)):
        """With the numbers of neighbours of its own Benchmarker, and one search."""
        found = scib.nearest_neighbors.pynndescent(X[rows], 90, n_jobs=THREADS)
        batches = labels["batch"][rows]
        lisi = scib.ilisi_knn(found, batches), scib.clisi_knn(found, types[rows])
        return lisi, scib.kbet(found.subset_neighbors(50), batches)

    theirs(slice(5000))
    seconds, ratios = best_time(theirs, warm_up=False), []
    for name, layout in {
        "ward-approx": lambda: X,
        "15 neighbours": lambda: fastpqa.neighbors(X, 15, workers=THREADS),
    }.items():
        settings = {"strata": {"batch": "type"}, "replicates": donors, "workers": THREADS}
        ours = best_time(
            lambda x=layout, y=settings: fastpqa.compare(
                labels, {"X": x()}, linkage="ward-approx", **y
            )
        )
        ratios.append(report(f"scib-metrics, {n:,} cells, {name}", ours, seconds))
    assert max(ratios) >= 15
