import copy
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import fastpqa


@pytest.fixture
def adata():
    rng = np.random.default_rng(0)
    types = rng.integers(3, size=120)
    obs = pd.DataFrame(
        {
            "type": pd.Categorical.from_codes(types, ["T", "B", "NK"]),
            "batch": pd.Categorical(rng.choice(["x", "y"], 120)),
            "time": np.where(np.arange(120) < 5, np.inf, types + rng.random(120)),
        },
        [f"cell{i}" for i in range(120)],
    )
    points = rng.normal(size=(120, 6)) + 2 * types[:, None]
    return anndata.AnnData(
        points, obs, obsm={"X_pca": points}, uns={"type_colors": ["r", "g", "b"]}
    )


def test_columns_share_a_tree_and_match_pqa(adata):
    results = fastpqa.tl.pqa(adata, ["type", "batch"], n_pcs=3, rng=0)
    expected = fastpqa.pqa(adata.obs["type"], tree=fastpqa.linkage(adata.X[:, :3]), rng=0)
    assert results["type"].to_dict() == expected.to_dict() | {"source": "X_pca"}
    assert results["type"].tree is results["batch"].tree
    assert results["type"].colors == {"T": "r", "B": "g", "NK": "b"}
    assert fastpqa.tl.pqa(adata, "type", use_rep="X", n_pcs=3, rng=0).score == expected.score


def test_entries_survive_writing(adata, tmp_path):
    by_time = fastpqa.tl.pqa(adata, "type", sort_by="time", strata="batch")
    by_tree = fastpqa.tl.pqa(adata, "batch", linkage="ward-approx")
    adata.write_h5ad(tmp_path / "a.h5ad")
    stored = anndata.read_h5ad(tmp_path / "a.h5ad").uns["pqa"]
    np.testing.assert_equal(stored, adata.uns["pqa"])
    assert (stored["type"]["score"], stored["type"]["n_unordered"]) == (by_time.score, 5)
    assert stored["type"]["params"]["strata"] == "batch"
    assert tuple(stored["batch"]["score_interval"]) == by_tree.score_interval
    assert (stored["batch"]["linkage"], stored["batch"]["format_version"]) == ("ward-approx", 2)
    assert (
        fastpqa.tl.pqa(adata, "batch", rng=stored["batch"]["params"]["seed"]).seed == by_tree.seed
    )


def test_entries_have_the_layout_of_format_2(adata):
    fastpqa.tl.pqa(adata, "type")
    kinds = {
        float: "score zscore pvalue log10_pvalue_normal noise contiguity contiguity_zscore "
        "contiguity_pvalue contiguity_noise serial_correlation perfect_correlation null_mean "
        "null_sd",
        int: "n_items n_classes n_missing n_unordered n_resamples seed format_version",
        str: "null method linkage notes version column layout source",
        np.ndarray: "score_interval contiguity_interval null_distribution",
        dict: "params by_class mixing",
    }
    layout = {name: kind for kind, names in kinds.items() for name in names.split()}
    assert {name: type(value) for name, value in adata.uns["pqa"]["type"].items()} == layout


def test_repeated_cell_names_are_no_obstacle(adata, recwarn):
    expected = fastpqa.tl.pqa(adata, "type", rng=0).score
    adata.obs_names = ["same"] * 120
    assert fastpqa.tl.pqa(adata, "type", rng=0).score == expected
    assert fastpqa.tl.pqa(adata, "type", sort_by="time", strata="batch").n_items == 115


def test_errors_name_the_cause_and_store_nothing(adata):
    with pytest.raises(ValueError, match="obs columns are: 'type', 'batch', 'time'"):
        fastpqa.tl.pqa(adata, "kind")
    with pytest.raises(ValueError, match="embeddings are: 'X_pca'"):
        fastpqa.tl.pqa(adata, "type", use_rep="X_umap")
    with pytest.raises(ValueError, match=r"column 'time'.*continuous"):
        fastpqa.tl.pqa(adata, ["type", "time"])
    adata.obsm["X_pca"][7, 0] = np.nan
    with pytest.raises(ValueError, match="cell7"):
        fastpqa.tl.pqa(adata, "type")
    assert "pqa" not in adata.uns


def test_wrong_arguments_are_named(adata):
    with pytest.raises(TypeError, match="AnnData object, not str"):
        fastpqa.tl.pqa("cells.h5ad", "type")
    with pytest.raises(TypeError, match="by name, not as Series"):
        fastpqa.tl.pqa(adata, "type", strata=adata.obs["batch"])
    with pytest.raises(ValueError, match="key_added"):
        fastpqa.tl.pqa(adata, "type", key_added="type_colors")
    with pytest.raises(ValueError, match="n_neighbors needs"):
        fastpqa.tl.pqa(adata, "type", n_neighbors=15)
    with pytest.raises(ValueError, match="do not go with near"):
        fastpqa.tl.pqa(adata, "type", near="X_pca", n_pcs=3)
    with pytest.raises(TypeError, match=r"adata.obs\["):
        fastpqa.compare(adata, {"as given": None})
    with pytest.raises(TypeError, match="not its name 'batch'"):
        fastpqa.compare(adata.obs["type"], {"as given": None}, replicates="batch")


def test_views_and_backed_files(adata, tmp_path, recwarn):
    adata.write_h5ad(tmp_path / "a.h5ad")
    backed = anndata.read_h5ad(tmp_path / "a.h5ad", backed="r")
    expected = fastpqa.tl.pqa(adata, "type", rng=0).score
    assert fastpqa.tl.pqa(backed, "type", use_rep="X", rng=0).score == expected
    assert fastpqa.tl.pqa(adata[::-1], "type", rng=0).score == expected
    with pytest.raises(ValueError, match="to_memory"):
        fastpqa.tl.pqa(backed[:100], "type")


def test_an_entry_of_format_1_stays_whole_beside_new_ones(adata, tmp_path):
    old = anndata.read_h5ad(Path(__file__).with_name("format_1.h5ad")).uns["pqa"]
    adata.uns["pqa"] = copy.deepcopy(old)
    fastpqa.tl.pqa(adata, "type")
    adata.write_h5ad(tmp_path / "a.h5ad")
    stored = anndata.read_h5ad(tmp_path / "a.h5ad").uns["pqa"]
    np.testing.assert_equal(stored["kind"], old["kind"])
    assert (stored["kind"]["format_version"], stored["type"]["format_version"]) == (1, 2)


@pytest.mark.filterwarnings("ignore:.*[zZ]arr")
def test_graphs_tables_and_items(adata, tmp_path):
    adata.obsm["spatial"] = adata.X[:, :2]
    adata.obsp["near"] = fastpqa.neighbors(adata.X[:, :2])
    adata.obs["a\\b/c"] = adata.obs["type"].where(np.arange(120) > 0)
    result = fastpqa.tl.pqa(adata, "a\\b/c", graph="near", replicates="items", by_item=True, rng=0)
    again = fastpqa.tl.pqa(adata, "a\\b/c", near="spatial", key_added="again", rng=0)
    assert again.contiguity == result.contiguity
    assert np.array_equal(result.coordinates, adata.X[1:, :2])
    del adata.obs["a\\b/c"]  # AnnData itself cannot write this name.
    adata.write_zarr(tmp_path / "a.zarr")
    stored = anndata.read_zarr(tmp_path / "a.zarr")
    entry = stored.uns["pqa"]["a|b|c"]
    assert pd.DataFrame(entry["mixing"]).to_dict("list") == result.mixing().to_dict("list")
    assert entry["by_class"]["contiguity"].tolist() == result.by_class()["contiguity"].tolist()
    assert tuple(entry["contiguity_interval"]) == result.contiguity_interval
    assert stored.obs["pqa_a|b|c_margin"].equals(result.by_item()["margin"])
    with pytest.raises(ValueError, match="graphs are: 'near'"):
        fastpqa.tl.pqa(adata, "type", graph="connectivities")


def test_autocorrelation_of_columns_and_sparse_genes(adata, tmp_path):
    adata.obsp["connectivities"] = graph = fastpqa.neighbors(adata.X)
    dense, adata.X = adata.X.clip(0), sparse.csr_array(adata.X.clip(0))
    table = fastpqa.tl.autocorrelation(adata, ["4", "time", "type", "1"], rng=0)
    expected = fastpqa.autocorrelation(
        {"4": dense[:, 4], "time": adata.obs["time"]}, graph=graph, rng=0
    )
    assert table["autocorrelation"][:2].equals(expected["autocorrelation"])
    assert table["n_items"].tolist() == [120, 115, 0, 120]
    assert "neither numbers nor ordered" in table["reason"]["type"]
    assert len(fastpqa.tl.autocorrelation(adata, sort_by="time")) == 6
    adata.write_h5ad(tmp_path / "a.h5ad")
    with pytest.raises(ValueError, match="cannot be found in obs or var_names: 'x'"):
        fastpqa.tl.autocorrelation(adata, "x")


def test_real_cells_on_their_graph(shared_data, recwarn):
    adata = anndata.read_h5ad(shared_data / "pbmc68k_reduced.h5ad")
    r = fastpqa.tl.pqa(adata, "bulk_labels", graph="connectivities")
    assert (r.n_edges, r.contiguity, r.contiguity_zscore) == pytest.approx(
        (4996, 0.658766, 85.6253)
    )
    table = fastpqa.tl.autocorrelation(adata, ["n_genes", "percent_mito"])
    assert table["autocorrelation"].tolist() == pytest.approx([0.424772, 0.128263], abs=1e-6)
    with pytest.raises(ValueError, match=r"look like counts.*autocorrelation.*categorical"):
        fastpqa.tl.pqa(adata, "n_genes")
