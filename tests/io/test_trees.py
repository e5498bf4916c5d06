import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastpqa
from fastpqa.cli._inputs import Source
from fastpqa.cli._layouts import _read_tree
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


@pytest.mark.parametrize(
    "blocks",
    [
        "BEGIN TREES; TREE * 'a = b' = [&U] ('it''s; 1',(b_c,d)[&h={1,2}]:0.5); END;",
        "begin trees; translate 1 'it''s; 1', 3 d, 2 b_c,; tree t [&lnP=-1] = (1,(2,3)); end;",
        "begin taxa; taxlabels d 'it''s; 1'[&!color=#fff] b_c; end; [a; [nested] tree x = (a,b);]"
        'begin trees; tree t=(2,(3,1)); end; begin figtree; set a.b=";"; end;',
    ],
)
def test_nexus(tmp_path, blocks):
    (tmp_path / "tree").write_text(f"#NEXUS\n{blocks}\n")
    tree = fastpqa.read_tree(tmp_path / "tree")
    assert tree.names[tree.leaves].tolist() == ["it's; 1", "b_c", "d"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#NEXUS\nbegin trees; tree a = (x,y); tree b = (y,x); end;", "holds 2 trees"),
        ("#NEXUS\nbegin trees; tree a = (x,(y", "cut short"),
        ('{"version": "v2", "tree": {}}', "This is JSON"),
        ("0,1,0.5\n2,3,0.75\n", "this has 3"),
        ("some words\nand more\n", "not Newick"),
    ],
)
def test_files_without_one_tree(tmp_path, text, message):
    (tmp_path / "tree").write_text(text)
    with pytest.raises(ValueError, match=message):
        fastpqa.read_tree(tmp_path / "tree")


def test_pruning_leaves_the_tree_of_the_rest(tmp_path):
    (table := tmp_path / "t.csv").write_text("id,type\na,T\nb,T\nc,B\n")
    (path := tmp_path / "t.nwk").write_text("((x,y),(c,z,(b,a)));")
    settings = {"names_column": None, "sheet": None, "missing": (), "prune": True}
    source = Source(table, ["type"], keys=[], joins=True, **settings)
    tree, expected = _read_tree(source, path), read_newick("((c,(b,a)));")
    for part in ("children", "ends", "names", "lengths"):
        assert getattr(tree, part).tolist() == getattr(expected, part).tolist()
    assert source.notes[0].startswith("Left out 3 of the 6 leaves")
