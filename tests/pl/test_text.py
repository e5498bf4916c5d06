import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastpqa.pl._text import fit_names

TWINS = [f"naive thymus-derived CD{i}-positive, alpha-beta T cell" for i in (4, 8)]


@pytest.mark.parametrize("width", [0.5, 1, 2.5])
def test_twins_keep_what_tells_them_apart(width):
    four, eight = (name.replace("\n", "") for name in fit_names(TWINS, width))
    assert "CD4" in four
    assert "CD8" in eight


def test_a_name_is_wrapped_before_it_is_cut():
    assert [name.replace("\n", " ") for name in fit_names(TWINS, 2)] == TWINS


@given(st.lists(st.text("a [1]", max_size=5) | st.integers(0, 1), max_size=8), st.integers(0, 40))
def test_no_two_names_look_the_same(cores, padding):
    values = [x if isinstance(x, int) else "x" * padding + x + "y" * padding for x in cores]
    assert len({" ".join(name.split()) for name in fit_names(values, 1)}) == len(values)
