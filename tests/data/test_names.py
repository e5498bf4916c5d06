"""Items are matched by name, or by position, or refused where that would be a guess."""

import pickle

import numpy as np
import pandas as pd
import pytest

import fastpqa

RNG = np.random.default_rng(0)
TIME = pd.Series(np.arange(120) + 0.5)
LABELS = pd.Series(np.repeat(list("abc"), 40))
X = RNG.normal(size=(120, 3)) + np.repeat([0, 10, 20], 40)[:, None]
SHUFFLE = RNG.permutation(120)
NAMES = pd.Index([f"cell{i}" for i in range(120)])


def contiguity(labels, **ordering):
    return fastpqa.pqa(labels, n_resamples=2, **ordering).contiguity


@pytest.mark.parametrize("kind", [int, str, float])
def test_row_numbers_name_the_rows_of_a_shuffled_column(kind):
    key, labels = (x.iloc[SHUFFLE].set_axis(SHUFFLE.astype(kind)) for x in (TIME, LABELS))
    assert contiguity(LABELS, sort_by=key) == contiguity(labels, sort_by=TIME) == 1


@pytest.mark.parametrize("index", [NAMES, np.arange(0, 240, 2), SHUFFLE + 1000])
def test_a_column_without_names_goes_by_position(index):
    key = pd.Series(TIME.to_numpy()[SHUFFLE])
    assert contiguity(LABELS.iloc[SHUFFLE].set_axis(index), sort_by=key) == 1


@pytest.mark.parametrize(("instead", "message"), [(999, "cannot be found"), (6, "repeats")])
def test_a_failed_match_does_not_fall_back_to_position(instead, message):
    with pytest.raises(ValueError, match=f"{message}.*plain array"):
        contiguity(LABELS, sort_by=TIME.iloc[SHUFFLE].rename({5: instead}))


def test_row_numbers_of_two_lengths_are_not_names():
    with pytest.raises(ValueError, match="100 items in the labels and 120 in sort_by"):
        contiguity(LABELS[:100], sort_by=TIME)
    with pytest.raises(ValueError, match="100 items in the tree and 120 in the labels"):
        contiguity(LABELS, tree=fastpqa.linkage(pd.DataFrame(X[20:])))


@pytest.mark.parametrize("kind", [int, str])
def test_a_tree_of_numbered_rows_and_shuffled_labels_are_refused(kind):
    tree, labels = fastpqa.linkage(pd.DataFrame(X[SHUFFLE])), LABELS.iloc[SHUFFLE]
    with pytest.raises(ValueError, match="row numbers but no names"):
        contiguity(labels.set_axis(SHUFFLE.astype(kind)), tree=tree)
    assert contiguity(labels.to_numpy(), tree=tree) == 1


def test_a_linkage_matrix_keeps_its_names_and_method():
    matrix = fastpqa.linkage(pd.DataFrame(X, NAMES).iloc[SHUFFLE], "ward-approx")
    for tree in matrix, pickle.loads(pickle.dumps(matrix)):
        result = fastpqa.pqa(LABELS.set_axis(NAMES), tree=tree)
        assert (result.contiguity, result.linkage) == (1, "ward-approx")
    assert (type(matrix.max()), type(matrix + 1)) == (np.float64, np.ndarray)


def test_levels_are_matched_by_their_names():
    index = pd.MultiIndex.from_product([range(10), range(10)], names=["plate", "well"])
    labels, key = LABELS[:100].set_axis(index), TIME[:100].set_axis(index)
    assert contiguity(labels, sort_by=key.swaplevel()) == 1
    assert contiguity(labels, sort_by=key.swaplevel().sort_index()) == 1


def test_items_that_are_left_out_need_no_stratum():
    strata = np.r_[np.nan, np.arange(119) % 2]
    assert fastpqa.pqa(LABELS, sort_by=TIME.shift(), strata=strata).n_items == 119


def test_the_command_refuses_untitled_row_numbers_in_another_order(run):
    LABELS.iloc[SHUFFLE].rename("type").to_csv("meta.csv")
    command = "score meta.csv --labels type --cluster x.csv --format json".split()
    pd.DataFrame(X).to_csv("x.csv")
    assert "row numbers but no names" in run(*command, status=2).stderr
    pd.DataFrame(X).to_csv("x.csv", index_label="id")
    assert '"contiguity": 1.0' in run(*command).stdout
