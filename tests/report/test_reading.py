import numpy as np

import fastpqa
from fastpqa.report._reading import reading

BLOCKS = np.arange(600) // 100


def read(labels, **settings):
    return " ".join(reading(fastpqa.pqa(labels, rng=0, **settings)))


def test_gives_the_test_and_the_noise_of_contiguity():
    labels = np.arange(600) // 3 % 6
    assert "shuffled gives p ≤ 0.001" in read(labels)
    assert f"By contiguity, the noise is {fastpqa.pqa(labels).contiguity_noise:.1%}" in read(labels)
    assert "among units gives p = " in read(BLOCKS % 2, units=BLOCKS)


def test_sections_in_one_frame():
    sections = np.arange(600) % 10
    words = read((BLOCKS + sections) % 6, strata=sections)
    assert "each laid out alone: 1.000" in words
    assert "10 of the 10 strata (" in words


def test_names_no_stratum_by_luck():
    words = read(np.random.default_rng(0).permutation(BLOCKS), strata=np.arange(600) // 20)
    assert "none of the 30 strata" in words
    assert "“" not in words


def test_names_the_classes_that_overlap_and_not_a_rare_contact():
    labels = np.r_[BLOCKS, 6, 6, 7, 7]
    np.random.default_rng(0).shuffle(labels[200:400])
    words = read(labels)
    assert "“2” and “3” mix the most" in words or "“3” and “2” mix the most" in words
    assert "“6”" not in words


def test_singles_out_nothing_in_sorted_or_random_labels():
    assert "“" not in read(BLOCKS) + read(np.random.default_rng(0).permutation(BLOCKS))
