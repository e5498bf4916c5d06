import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastpqa
from fastpqa.io._newick import read_newick


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("(a,b,(c,d));", "a|b|c|d"),
        ("[&R] (\n a : 0.1 , [x,(y)] b:1e-3[&&NHX:S=1]\n,(c,d)95/100:2)root:0;\n", "a|b|c|d"),
        ("('it''s (a), b':1,\"c d\",e_f,g h)", "it's (a), b|c d|e_f|g h"),
        ("(((a)),'[b]');", "a|[b]"),
    ],
)
def test_newick_leaves_come_in_drawn_order(text, names):
    tree = read_newick(text)
    assert "|".join(tree.names[tree.leaves]) == names


def test_newick_heights():
    assert read_newick("((a:1,b:2):3,c:1);").heights.tolist() == [2, 5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("((a,b),c", "cut short"),
        ("(a,b));", "do not pair up"),
        ("(a,b);(a,b);", "just one tree"),
        ("(a,,b);", "Leaf 2 has no name"),
        ("(a:x,b);", "'x' is not a number"),
        ("(a(1),b);", "need quotes"),
        ("(a,b)(c,d);", "need quotes"),
    ],
)
def test_bad_newick(text, message):
    with pytest.raises(ValueError, match=message):
        read_newick(text)


@given(st.text("(),:;'[] a1", max_size=14))
def test_any_text_is_a_whole_tree_or_a_value_error(text):
    try:
        tree = read_newick("(" + text)
    except ValueError:
        return
    assert sorted(tree.leaves) == list(range(len(tree.names)))


def test_a_deep_newick_ladder(tmp_path):
    n = 200_000
    (path := tmp_path / "ladder.nwk").write_text(
        "(" * (n - 1) + "0" + "".join(f",{i})" for i in range(1, n))
    )
    tree = fastpqa.read_tree(path)
    assert np.array_equal(tree.names[tree.leaves].astype(int), np.arange(n))


CDT = """GID\tYORF\tNAME\tGWEIGHT\tlate\tearly\tmid
AID\t\t\t\tARRY2X\tARRY0X\tARRY1X
EWEIGHT\t\t\t\t1\t1\t1
GENE1X\tb\tsecond\t1\t0\t0\t0
GENE2X\tc\tthird\t1\t0\t0\t0
GENE0X\ta\tfirst\t1\t0\t0\t0
"""


@pytest.fixture
def cluster_files(tmp_path):
    (tmp_path / "run.cdt").write_text(CDT)
    (tmp_path / "run.gtr").write_text("NODE1X\tGENE0X\tGENE2X\t0.9\nNODE2X\tNODE1X\tGENE1X\t0.1\n")
    (tmp_path / "run.atr").write_text("NODE1X\tARRY0X\tARRY1X\t0.9\nNODE2X\tARRY2X\tNODE1X\t0.1\n")
    return tmp_path


@pytest.mark.parametrize(
    ("suffix", "names"), [("cdt", "b c a"), ("gtr", "b c a"), ("atr", "late early mid")]
)
def test_treeview_follows_the_table(cluster_files, suffix, names):
    tree = fastpqa.read_tree(cluster_files / f"run.{suffix}")
    assert " ".join(tree.names[tree.leaves]) == names
    assert tree.children.tolist() == [1, 2, 0, 3]


def test_treeview_files_that_do_not_belong_together(cluster_files):
    (cluster_files / "run.gtr").write_text(
        "NODE1X\tGENE0X\tGENE1X\t0.9\nNODE2X\tNODE1X\tGENE2X\t0\n"
    )
    with pytest.raises(ValueError, match="not in the order of"):
        fastpqa.read_tree(cluster_files / "run.cdt")
    (cluster_files / "run.cdt").unlink()
    with pytest.raises(ValueError, match=r"needs run\.cdt"):
        fastpqa.read_tree(cluster_files / "run.atr")


def test_a_tree_file_cut_short_is_refused(cluster_files):
    text = (path := cluster_files / "run.gtr").read_text()
    for size in range(1, text.index("0.1") + 1):
        path.write_text(text[:size])
        with pytest.raises(ValueError, match="cut short"):
            fastpqa.read_tree(path)


def test_real_treeview_files(shared_data):
    drawn = [
        line.split("\t")[1] for line in (shared_data / "spellman.cdt").read_text().splitlines()[2:]
    ]
    genes = fastpqa.read_tree(shared_data / "spellman.cdt")
    assert genes.names[genes.leaves].tolist() == drawn
    assert fastpqa.read_tree(shared_data / "spellman.atr").n_leaves == 60
