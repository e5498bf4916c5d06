import json
import warnings

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import fastpqa
from fastpqa.io import _annotated as annotated
from fastpqa.io._request import Request

RNG = np.random.default_rng(0)
CODES, POINTS = RNG.integers(-1, 3, size=40).astype(np.int8), RNG.normal(size=(40, 3))
LABELS = pd.Categorical.from_codes(CODES, ["T", "B", "Müller"])
NAMES = [f"cell{i}" for i in range(40)]


def write_current(path):
    obs = pd.DataFrame({"type": LABELS, "nullable": pd.array(CODES, "Int8")}, NAMES)
    obs.loc[CODES < 0, "nullable"] = pd.NA
    adata = anndata.AnnData(np.zeros((40, 2)), obs, obsm={"X_pca": POINTS})
    adata.uns["type_colors"] = ["#ff0000", "#00ff00", "#0000ff"]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        (adata.write_zarr if path.suffix == ".zarr" else adata.write_h5ad)(path)


def write_0_7(path):
    with h5py.File(path, "w") as file:
        obs = file.create_group("obs")
        obs.attrs.update(
            {
                "_index": "_index",
                "column-order": ["type"],
                "encoding-type": "dataframe",
                "encoding-version": "0.1.0",
            }
        )
        obs["_index"], obs["type"], obs["__categories/type"] = NAMES, CODES, list(LABELS.categories)
        obs["type"].attrs["categories"] = obs["__categories/type"].ref
        file["obsm/X_pca"] = POINTS


def write_0_6(path):
    with h5py.File(path, "w") as file:
        file["obs"] = np.rec.fromarrays([np.array(NAMES, "S"), CODES], names="index,type")
        file["uns/type_categories"] = list(LABELS.categories)
        file["obsm"] = np.array([(row,) for row in POINTS], [("X_pca", float, 3)])


def write_0_14(path):
    """With compat="0.14", members are numbered, and an array has their names."""
    write_current(path)
    with h5py.File(path, "r+") as file:
        for group, version, listing, stem, keys in [
            (file["obs"], "0.3.0", "columns", "column", ["_index", "type", "nullable"]),
            (file["obsm"], "0.2.0", "keys", "item", ["X_pca"]),
        ]:
            for i, key in enumerate(keys):
                group.move(key, f"{stem}_{i}")
            anndata.io.write_elem(group, listing, np.array(keys, object))
            group.attrs["encoding-version"] = version
        del file["obs"].attrs["_index"], file["obs"].attrs["column-order"]
        file["obs"].attrs["df:index"] = 0


def write_fixed_lengths(path):
    write_current(path)
    with h5py.File(path, "r+") as file:
        file["obs"].attrs["column-order"] = np.array(["type", "nullable"], "S")
        file["obs"].attrs["_index"] = np.bytes_("_index")


@pytest.mark.parametrize(
    ("write", "name", "column"),
    [
        (write_current, "a.h5ad", "type"),
        (write_current, "a.h5ad", "nullable"),
        (write_current, "a.zarr", "type"),
        (write_0_14, "a.h5ad", "type"),
        (write_fixed_lengths, "a.h5ad", "type"),
        (write_0_7, "a.h5ad", "type"),
        (write_0_6, "a.h5ad", "type"),
    ],
)
def test_every_encoding(run, tmp_path, write, name, column):
    write(tmp_path / name)
    output = run(
        "score", name, "--labels", column, "--cluster", "X_pca", "--seed", 0, "--format", "json"
    )
    expected = fastpqa.pqa(LABELS, tree=fastpqa.linkage(POINTS), rng=0).to_dict()
    assert json.loads(output.stdout) == expected | {"column": column, "source": "X_pca"}
    table = annotated.read_columns(tmp_path / name, Request(["type"], with_names=True))
    assert (table.index.tolist(), table["type"].tolist()) == (NAMES, LABELS.tolist())


def test_x_is_never_read_and_colours_are(run, tmp_path):
    write_current(path := tmp_path / "a.h5ad")
    with h5py.File(path, "r+") as file:
        file["X"].attrs["encoding-type"] = "unreadable"
    assert annotated.read_columns(path, Request(["type"])).attrs["colors"]["type"]["B"] == "#00ff00"
    assert "'type', 'nullable'" in run("score", path, "--labels", "kind", status=2).stderr
    assert "'type', 'nullable'" in run("score", path, status=2).stderr
    assert "'X_pca'" in run("score", path, "--labels", "type", "--cluster", "pca", status=2).stderr


@pytest.mark.parametrize(
    ("name", "column", "n_items"),
    [("pbmc68k_reduced", "bulk_labels", 700), ("squidpy_visium49_anndata07", "leiden", 49)],
)
def test_real_files(run, shared_data, name, column, n_items):
    output = run(
        "score",
        shared_data / f"{name}.h5ad",
        "--labels",
        column,
        "--cluster",
        "X_pca",
        "--format",
        "json",
    )
    result = json.loads(output.stdout)
    assert result["n_items"] == n_items
    assert result["contiguity"] > 0.5


def test_modalities_of_mudata_follow_its_cells(tmp_path):
    obs = pd.DataFrame({"type": pd.Categorical(["T", "B"]), "depth": [5, 6]}, ["c", "a"])
    links = {"connectivities": sparse.csr_array([[0, 2], [3, 0]])}
    rna = anndata.AnnData(obs=obs, obsm={"X_pca": POINTS[:2]}, obsp=links)
    with h5py.File(path := tmp_path / "a.h5mu", "w") as file:
        anndata.io.write_elem(file, "obs", pd.DataFrame(index=["a", "b", "c"]))
        anndata.io.write_elem(file, "mod", {"rna": rna})
        anndata.io.write_elem(file, "obsmap", {"rna": np.array([2, 0, 1], np.uint32)})
    table = annotated.read_columns(path, Request(["rna:type", "rna:depth"], with_names=True))
    assert table.dropna(how="all").T.to_dict("list") == {"a": ["B", 6], "c": ["T", 5]}
    assert annotated.read_embedding(path, "rna:X_pca").loc["a"].tolist() == POINTS[1].tolist()
    matrix = annotated.read_pairwise(path, "rna:connectivities")
    assert matrix.toarray().tolist() == [[0, 0, 3], [0, 0, 0], [2, 0, 0]]


def test_graphs_come_as_sparse_arrays_and_anndatas_setting_is_kept(tmp_path):
    adata = anndata.AnnData(np.zeros((2, 1)), obsp={"near": sparse.csr_array([[0, 1], [1, 0]])})
    adata.write_h5ad(path := tmp_path / "a.h5ad")
    with anndata.settings.override(use_sparse_array_on_read=False):
        assert isinstance(annotated.read_pairwise(path, "near"), sparse.csr_array)
        assert not anndata.settings.use_sparse_array_on_read


def test_a_zarr_chunk_that_is_cut_short(run, tmp_path):
    write_current(tmp_path / "a.zarr")
    chunk = next(x for x in (tmp_path / "a.zarr/obs/type/codes").rglob("0") if x.is_file())
    chunk.write_bytes(chunk.read_bytes()[:-9])
    assert "cut short" in run("score", "a.zarr", "--labels", "type", status=2).stderr


@pytest.mark.parametrize("kind", [list, np.array])
def test_colours_as_numbers(kind):
    colors = kind([(1, 0, 0), (0, 0.2, 0), (0, 0, 1.0)])
    found = annotated.class_colors(pd.Series(LABELS), colors)
    assert found == {"T": "#ff0000", "B": "#003300", "Müller": "#0000ff"}
