import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose

from fastpqa.hybrid._regions import Places, find_mixed, locate
from fastpqa.hybrid._rows import Rows


def naive_place(x, centroids, width, ball):
    nearest, second = np.argsort(norm(x - centroids, axis=1))[:2]
    p, q = centroids[nearest], centroids[second]
    if ball:
        on_border = norm(x - (p + q) / 2) <= width * norm(p - q) / 2
    else:
        on_border = norm(x - q) ** 2 - norm(x - p) ** 2 <= width * norm(p - q) ** 2
    depth = (x - (p + q) / 2) @ (p - q) / (norm(p - q) ** 2 / 2)
    return nearest, second if on_border else nearest, depth


@pytest.mark.parametrize(("ball", "width"), [(True, 1), (True, 1.3), (False, 1), (False, 0.3)])
@pytest.mark.parametrize(("n_clusters", "n_features"), [(2, 1), (3, 2), (40, 3)])
@pytest.mark.parametrize("offset", [0, 1e9])
def test_places_match_the_definition(ball, width, n_clusters, n_features, offset):
    rng = np.random.default_rng(n_clusters)
    points = rng.normal(offset, size=(200, n_features))
    centroids = rng.normal(offset, size=(n_clusters, n_features))
    places = locate(Rows(points), centroids, width=width, ball=ball)
    assert 0 < places.on_border.mean() < 1
    expected = [naive_place(x, centroids, width, ball) for x in points]
    assert_allclose(np.transpose(places), expected, atol=1e-4)


def mixed_regions(*groups, n_clusters=3):
    """Each group is (cluster, neighbour, class, points). Every core also has 1,000 of its own."""
    table = np.array([*groups, *((k, k, k, 1000) for k in range(n_clusters))])
    cluster, neighbour, codes = table[:, :3].repeat(table[:, 3], axis=0).T
    mixed = find_mixed(Places(cluster, neighbour, None), codes, majority=np.arange(n_clusters))
    return {tuple(region) for region in np.argwhere(mixed).tolist()}


def test_a_border_98_percent_right_is_clear():
    assert mixed_regions((0, 1, 0, 98), (0, 1, 1, 2)) == set()


def test_an_impure_border_is_mixed_on_both_sides():
    assert mixed_regions((0, 1, 0, 97), (0, 1, 1, 3)) == {(0, 1), (1, 0)}


def test_an_impure_core_takes_its_whole_cluster():
    assert mixed_regions((0, 0, 1, 30)) == {(0, 0), (0, 1), (0, 2)}


def test_errors_on_a_thin_border_cast_doubt_on_the_clusters_other_thin_borders():
    regions = mixed_regions((0, 1, 1, 2), (0, 2, 0, 5), (1, 2, 1, 100))
    assert regions == {(0, 1), (1, 0), (0, 2)}


def test_a_region_that_hides_a_rare_class_is_mixed():
    cluster = np.repeat([0, 0, 1], [1000, 3, 20])
    codes = np.repeat([0, 1, 1], [1000, 3, 20])
    mixed = find_mixed(Places(cluster, cluster, None), codes, majority=np.arange(2))
    assert mixed.diagonal().tolist() == [True, False]
