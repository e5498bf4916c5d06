import anndata
import networkx as nx
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite

from fastpqa.io.graphs import read_graph

EDGES = [("lexA", "recA"), ("lexA", "sulA"), ("recA", "sulA"), ("sulA", "ftsZ"), ("ftsZ", "minC")]
TABLE = pd.DataFrame(EDGES, columns=["source", "target"])


def edges_of(graph):
    names = graph.nodes.index
    return {frozenset(names[list(ends)]) for ends in zip(*graph.adjacency.nonzero(), strict=True)}


def lines(template):
    return "".join(template.format(*edge, i=i) + "\n" for i, edge in enumerate(EDGES, 1))


@pytest.fixture
def read(tmp_path):
    def read(text, name="edges.txt", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_graph(tmp_path / name, **options)

    return read


LISTS = {
    "spaces": lines("{} {}"),
    "padded": lines("  {}   {} "),
    "tabs and comments": "# Nodes: 5\n% more\n" + lines("{}\t{}"),
    "networkx": lines("{} {} {{'weight': 2, 'sign': 1}}"),
    "header": "Source,Target\n" + lines("{},{}"),
    "title": "My network\n\nsource;target;score\n" + lines("{};{};0,5"),
    "two headers": "Ends,,Values\nsource,target,kind\n" + lines("{},{},binds"),
    "pandas index": TABLE.to_csv(),
    "pandas numbers": pd.DataFrame(EDGES).to_csv(index=False),
    "other columns first": "id,from,to\n" + lines("e{i},{},{}"),
    "source of the data": "source,tf,target\n" + lines("db,{},{}"),
    "empty column": lines("\t{}\t{}"),
    "r": '"from" "to"\n' + lines('"{i}" "{}" "{}"'),
    "unknown titles over weights": "a,b,score\n" + lines("{},{},0.{i}"),
    "windows": b"\xef\xbb\xbf" + lines("{},{}\r").encode(),
}


@pytest.mark.parametrize("form", LISTS)
def test_edge_lists(read, form):
    graph = read(LISTS[form])
    assert edges_of(graph) == set(map(frozenset, EDGES))
    assert list(graph.nodes.index) == ["lexA", "recA", "sulA", "ftsZ", "minC"]
    assert (graph.weights is not None) == (form == "unknown titles over weights")
    notes = {"tabs and comments": "Skipped 2 comment lines.", "title": "Skipped 1 title line."}
    notes["two headers"] = notes["title"]
    assert "".join(graph.notes) == notes.get(form, "")


def test_numbered_nodes_stand_in_rising_order(read):
    graph = read("u v\n10 2\n2 0\n0 0\n2 10\n")
    assert list(graph.nodes.index) == [0, 2, 10]
    assert edges_of(graph) == {frozenset([10, 2]), frozenset([2, 0])}
    assert graph.notes == ("Loops dropped: 1.", "Repeated edges dropped: 1.")
    assert list(read("01 1\n1 2\n").nodes.index) == ["01", "1", "2"]


@pytest.mark.parametrize("spelling", ["100000", "1e+05", "100000.0", "1.000000000000000000e+05"])
def test_a_number_is_one_node_however_it_is_spelled(read, spelling):
    assert list(read(f"{spelling} 2\n2 3\n3 100000\n").nodes.index) == [2, 3, 100000]
    assert list(read("1.10 1.1\n1.1 2\n").nodes.index) == ["1.10", "1.1", "2"]


@pytest.mark.parametrize(
    "text", ["x 1\n1 2\n2 3\n", "0,1\n,\n1,2\n2,3\n", "a,b,NA\nb,c,0.5\nc,d,0.7\n"]
)
def test_an_odd_first_edge_is_not_taken_for_a_header(read, text):
    assert read(text).n_edges == 3


@pytest.mark.parametrize(
    ("text", "source", "target"),
    [
        ("id,a,b\n" + lines("{i},{},{}"), "a", "B"),
        ("#id\tOfficial A\tOfficial B\n" + lines("{i}\t{}\t{}"), "Official A", "3"),
        ("a,alias,b\n" + lines("{0},{0},{1}"), "a", "b"),
        (lines("{} binds {}"), "1", "3"),
        (lines("2020 {} {}"), "2", "3"),
    ],
)
def test_ends_with_several_readings_are_asked_for(read, text, source, target):
    with pytest.raises(ValueError, match=r"give source=.*give target="):
        read(text)
    assert edges_of(read(text, source=source, target=target)) == set(map(frozenset, EDGES))


def test_numbered_edges_between_numbered_nodes_are_asked_about(read):
    text = "".join(f"{i} {a} {b}\n" for i, (a, b) in enumerate(nx.complete_graph(5).edges))
    with pytest.raises(ValueError, match="give source="):
        read(text)


def test_a_count_of_nodes_and_edges_is_not_taken_for_an_edge(read):
    text = "6 15\n" + "".join(f"{a} {b}\n" for a, b in nx.complete_graph(6).edges)
    with pytest.raises(ValueError, match="give header="):
        read(text)
    assert read(text, header=True).n_nodes == 6


@pytest.mark.parametrize(
    ("text", "name"),
    [(lines("{}\t{}\t+"), "a.txt"), (lines("{} pp {}"), "a.sif"), (lines("{} {};"), "a.txt")],
)
def test_ends_with_one_reading(read, text, name):
    assert edges_of(read(text, name)) == set(map(frozenset, EDGES))


def weights_of(graph):
    """In the order of EDGES."""
    matrix = sparse.csr_array((graph.weights, graph.indices, graph.indptr))
    return [matrix[tuple(graph.nodes.index.get_indexer(edge))] for edge in EDGES]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (lines("{} {} {i}"), {}),
        (lines("{};{};{i},0"), {}),
        (lines("{} {} {i} 1700000000"), {}),
        (lines("{} {} {{'sign': 7, 'weight': {i}}}"), {}),
        (lines("{},{},{{'weight': np.float64({i}.0)}}"), {}),
        ("Weight,year,from,to\n" + lines("{i},200{i},{},{}"), {}),
        ("#node1\tnode2\ttextmining\tcombined_score\n" + lines("{}\t{}\t0.5\t{i}"), {}),
        ("from,to,calls\n" + lines("{},{},{i}"), {"weight": "calls"}),
    ],
)
def test_weights_of_listed_edges(read, text, options):
    graph = read(text, **options)
    assert (weights_of(graph), graph.notes) == ([1, 2, 3, 4, 5], ())


@pytest.mark.parametrize(
    "text",
    [
        lines("{} {} 200{i}"),
        lines("{} {} 170000000{i}.5"),
        lines("{} {} -{i}"),
        "from,to,id\n" + lines("{},{},{i}"),
        "from,to,pvalue\n" + lines("{},{},0.0{i}"),
        "".join(f"n{a} n{b} {i}\n" for i, (a, b) in enumerate(nx.complete_graph(6).edges, 1)),
    ],
)
def test_other_numbers_are_not_weights(read, text):
    graph = read(text)
    assert graph.weights is None
    assert graph.notes[0].startswith("No column was taken for weights")


@pytest.mark.parametrize("suffix", ["gml", "graphml", "pajek"])
def test_weights_as_networkx_writes_them(tmp_path, suffix):
    original = nx.Graph((*edge, {"weight": i}) for i, edge in enumerate(EDGES, 1))
    getattr(nx, f"write_{suffix}")(original, tmp_path / f"a.{suffix}")
    assert weights_of(read_graph(tmp_path / f"a.{suffix}")) == [1, 2, 3, 4, 5]


def test_numbers_as_igraph_writes_them_in_gml(read):
    nodes = 'node [ id 0 x Inf label "an Inf" ] node [ id 1 x -Inf ] node [ id 2 x NaN ]'
    edges = "edge [ source 0 target 1 value 1e-05 ] edge [ source 1 target 2 value 2 ]"
    graph = read(f"graph [ {nodes} {edges} ]", "a.gml")
    assert graph.nodes["x"].astype(str).tolist()[:2] == ["inf", "-inf"]
    assert (graph.nodes["label"][0], set(graph.weights)) == ("an Inf", {1e-5, 2})


@pytest.mark.parametrize(
    "links",
    [
        "*Arcs\n*Edges\n1 2\n2 3 1 c Blue\n",
        '*Arcs :1 "likes"\n1 2\n2 1\n% a comment\n*edges\n3 2\n*Partition x\n*Vertices 4\n1\n',
        "*Edgeslist\n2 1 3\n4\n",
        "*Matrix\n0 1 0 0\n1 0 1 0\n0 1 0 0\n0 0 0 0\n",
    ],
)
def test_pajek(read, links):
    graph = read(f'*Network n\n*Vertices 4\n1 "a b" 0.5 0.5\n2 c\n{links}', "a.net")
    assert list(graph.nodes.index) == ["a b", "c", "3", "4"]
    assert edges_of(graph) == {frozenset(["a b", "c"]), frozenset("c3")}


def test_nodes_may_start_with_a_hash(read):
    assert read("from,to\n#a,#b\n# a comment\nc,#a\nc,d\nd,e\n").n_edges == 4


def test_nodes_may_be_named_like_titles(read):
    assert read("gene1 gene2\ngene2 gene3\ngene3 gene1\n").n_edges == 3


def test_a_doubtful_first_line_needs_an_answer(read):
    text = "bait,prey\n" + lines("{},{}")
    with pytest.raises(ValueError, match="may be a header or an edge"):
        read(text)
    assert (read(text, header=True).n_edges, read(text, header=False).n_edges) == (5, 6)


def test_an_adjacency_table_is_not_taken_for_edges(read):
    table = nx.to_pandas_adjacency(nx.Graph(EDGES), dtype=int)
    assert read("0 1 0\n1 0 1\n0 1 0\n").degrees.tolist() == [1, 2, 1]
    assert edges_of(read(table.to_csv())) == set(map(frozenset, EDGES))
    assert read(table.to_csv(sep=" ", header=False, index=False)).n_edges == 5
    assert read(table.to_csv(lineterminator="\n").replace("\n", ",\n")).n_edges == 5


@pytest.mark.parametrize(
    "damage",
    [
        lambda table: table[:9],
        lambda table: table[:-1],
        lambda table: table.assign(remark="checked"),
        lambda table: table.reset_index().iloc[:, ::-1].set_index(33),
    ],
)
def test_a_damaged_adjacency_table_is_refused(read, damage):
    table = nx.to_pandas_adjacency(nx.karate_club_graph(), weight=None, dtype=int)
    with pytest.raises(ValueError, match="not a square one"):
        read(damage(table.rename(index="n{}".format)).to_csv())


@pytest.mark.parametrize("suffix", ["gml", "graphml", "mtx"])
def test_files_that_are_cut_short_are_refused(read, tmp_path, suffix):
    path, graph = tmp_path / f"whole.{suffix}", nx.Graph(EDGES)
    if suffix == "mtx":
        mmwrite(path, nx.to_scipy_sparse_array(graph))
    else:
        getattr(nx, f"write_{suffix}")(graph, path)
    data = path.read_bytes().strip()
    for length in range(1, len(data), 7):
        with pytest.raises(ValueError, match=f"cut.{suffix}: "):
            read(data[:length], f"cut.{suffix}")


@pytest.mark.parametrize("suffix", ["gml", "graphml"])
def test_names_and_attributes_are_kept(tmp_path, suffix):
    original = nx.relabel_nodes(nx.DiGraph(EDGES), {"minC": "mínC"})
    original.add_node("alone", role="none")
    path = tmp_path / f"graph.{suffix}"
    getattr(nx, f"write_{suffix}")(original, path)
    graph = read_graph(path)
    assert edges_of(graph) == set(map(frozenset, original.edges))
    assert graph.nodes.loc["alone", "role"] == "none"
    assert graph.notes == ("Directions were ignored.",)


def test_gml_may_repeat_edges_and_labels(read):
    nodes, edge = 'node [ id 1 label "a" ] node [ id 2 label "a" ]', "edge [ source 1 target 2 ]"
    graph = read(f"graph [ {nodes} {edge} {edge} ]", "graph.gml")
    assert list(graph.nodes.index) == [1, 2]
    assert graph.notes == ("Repeated edges dropped: 1.",)


def test_matrix_market_nodes_count_from_one(read):
    graph = read("%%MatrixMarket matrix coordinate pattern symmetric\n4 4 2\n2 1\n3 2", "a.mtx")
    assert list(graph.nodes.index) == [1, 2, 3, 4]
    assert edges_of(graph) == {frozenset([1, 2]), frozenset([2, 3])}


def test_workbooks(tmp_path):
    TABLE.to_excel(tmp_path / "edges.xlsx", index=False)
    assert edges_of(read_graph(tmp_path / "edges.xlsx")) == set(map(frozenset, EDGES))


def test_anndata(tmp_path):
    data = anndata.AnnData(obs=pd.DataFrame({"depth": [5, 6, 7]}, ["a", "b", "c"]))
    data.write_h5ad(tmp_path / "cells.h5ad")
    with pytest.raises(ValueError, match="neighbors"):
        read_graph(tmp_path / "cells.h5ad")
    data.obsp["connectivities"] = sparse.csr_array([[0, 0.5, 0], [0.5, 0, 1], [0, 1, 0]])
    data.write_h5ad(tmp_path / "cells.h5ad")
    graph = read_graph(tmp_path / "cells.h5ad")
    assert edges_of(graph) == {frozenset("ab"), frozenset("bc")}
    assert graph.nodes["depth"].tolist() == [5, 6, 7]


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("", "a.txt", "empty"),
        ("# nothing\n", "a.txt", "no rows"),
        ("1 2\n3\n2 3\n", "a.txt", "Line 2, '3', has 1 field"),
        ("source,target\na,b\nNA,b\n", "a.csv", "only one end"),
        ("a\nb\nc\n", "a.txt", "two node names"),
        ("gene,score\na,0.5\nb,0.25\n", "a.csv", "which two columns"),
        ("digraph { a -> b }", "a.txt", "Graphviz"),
        ("*Vertices 2\n*Edges\n1 3\n", "a.net", "Line 3, '1 3', does not fit"),
        ("from,to,weight\na,b,1\nb,c,\n", "a.csv", "Line 3, 'b,c,', has no number"),
        ("graph [ node [", "a.gml", "cannot be read"),
        ("<graphml", "a.graphml", "cannot be read"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 2\n", "a.mtx", "square"),
    ],
)
def test_bad_files_are_named(read, text, name, message):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read(text, name)
