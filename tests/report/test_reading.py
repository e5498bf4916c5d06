import numpy as np
import pytest

import fastpqa
from fastpqa.report._reading import reading, standouts, verdict

BLOCKS = np.arange(600) // 100


def single_out(labels):
    result = fastpqa.pqa(labels, rng=0)
    return " ".join(standouts(result, result.by_class(), result.mixing()))


@pytest.mark.parametrize(
    ("labels", "settings", "words"),
    [
        (BLOCKS, {}, "strongly grouped."),
        (np.arange(600) // 3 % 6, {}, "moderately grouped"),
        (np.arange(600) % 6, {}, "alternate"),
        (list("AABB"), {}, "within what chance gives"),
        (BLOCKS, {"n_resamples": 10}, "too few shuffles"),
        (BLOCKS, {"strata": np.arange(600) % 2}, "grouped, given the strata"),
        (BLOCKS % 2, {"units": BLOCKS}, "within what chance gives, given the units"),
        (list("AABB"), {"units": [0, 0, 1, 1]}, "cannot be told"),
    ],
)
def test_verdict(labels, settings, words):
    assert words in verdict(fastpqa.pqa(labels, rng=0, **settings))


def test_counts_the_shuffles_that_did_as_well():
    assert "labels, none put" in " ".join(reading(fastpqa.pqa(BLOCKS, rng=0)))
    assert "labels, 1,000 put" in " ".join(reading(fastpqa.pqa(np.arange(600) % 6, rng=0)))


def test_names_the_classes_that_mix():
    labels = BLOCKS.copy()
    np.random.default_rng(0).shuffle(labels[200:400])
    assert "are mixed with each other" in single_out(labels)
    assert {word for word in single_out(labels).replace(",", "").split() if "“" in word} == {
        "“2”",
        "“3”",
    }


def test_singles_out_nothing_in_sorted_or_random_labels():
    assert single_out(BLOCKS) == ""
    assert single_out(np.random.default_rng(0).permutation(BLOCKS)) == ""
