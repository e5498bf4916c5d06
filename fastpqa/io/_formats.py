"""Formats that people have at hand, known by their suffix or first bytes, and the way out."""

import re
from typing import NamedTuple


class Format(NamedTuple):
    name: str
    way_out: str
    suffixes: str = ""  # Those that are refused
    start: bytes = b"(?!)"  # A pattern of the first bytes


_CSV, _UNPACK = "Save the table as CSV.", "Unpack it first."
_NEWICK, _EDGES = "Export the tree as Newick.", "Save the graph as GraphML or as a list of edges."
_XML = rb"(\xef\xbb\xbf)?\s*(<[?!][^>]*+>\s*)*+<"
_FORMATS = [
    Format("Loom", "Convert it: anndata.io.read_loom(path).write_h5ad('cells.h5ad').", ".loom"),
    Format("a QIIME 2 archive", "Take its contents out with qiime tools export.", ".qza .qzv"),
    Format("BIOM", "Convert it with biom convert --to-tsv.", ".biom"),
    Format(
        "R data",
        "In R, save a table with write.csv, or a tree with ape::write.tree.",
        ".rds .rda .rdata .h5seurat",
        rb"RD[XAB][23]\n|X\n\0\0\0",
    ),
    Format(
        "GCT",
        "Each annotation of its samples is a row, not a column. Transpose the table, and save "
        "it as CSV without the first two lines.",
        ".gctx",
        rb"#1\.3\s",
    ),
    Format("phyloXML", _NEWICK, ".phyloxml", _XML + rb"(\w+:)?phyloxml"),
    Format("NeXML", _NEWICK, ".nexml", _XML + rb"(\w+:)?nexml"),
    Format("GEXF", _EDGES, ".gexf", _XML + b"gexf"),
    Format("XGMML", _EDGES, ".xgmml"),
    Format("Graphviz", _EDGES, ".dot .gv", rb"\s*(strict )?(di)?graph( \S+)?\s*\{"),
    Format("METIS", f"{_EDGES} If it is one already, name it .txt.", ".graph .metis"),
    Format("HTML", _CSV, ".html .htm", b"(?i)" + _XML + rb"(html|table)\b"),
    Format("JSON", "Save a table as CSV, or a tree as Newick.", ".json .jsonl", rb'[\s\[]*\{\s*"'),
    Format("FASTA", "Build a tree or distances from the sequences first.", ".fasta .fa .fna .faa"),
    Format("Arrow", "Save it as Parquet.", ".arrow .feather", b"ARROW1"),
    Format("a pickle", f"Those can run code, so they are not opened. {_CSV}", ".pkl .pickle"),
    Format("a NumPy archive", "Save one array with numpy.save, or a graph as .mtx.", ".npz"),
    Format("MATLAB data", "Save the array with writematrix.", ".mat", b"MATLAB \\d"),
    Format("statistical data", _CSV, ".sav .dta .sas7bdat"),
    Format("a database", _CSV, "", b"SQLite format 3"),
    Format("a document", _CSV, ".pdf .doc .docx .numbers", b"%PDF-"),
    Format("a Git LFS pointer", "Fetch the data with git lfs pull.", "", rb"version https://git-l"),
    Format(
        "packed", _UNPACK, ".zip .tar .tgz .7z .bz2 .xz .zst", rb"BZh\d1AY|\xfd7zXZ|\(\xb5/\xfd"
    ),
    # These are read, under their own suffixes.
    Format("gzipped", "End its name with .gz.", "", rb"\x1f\x8b"),
    Format(
        "HDF5", "If it is AnnData or MuData, name it .h5ad or .h5mu.", "", rb"\x89HDF|MuData \("
    ),
    Format("Parquet", "Name it .parquet.", "", rb"PAR1\x15"),
    Format("a NumPy array", "Name it .npy.", "", rb"\x93NUMPY"),
    Format("a ZIP archive", "If it is a workbook, name it .xlsx or .ods.", "", rb"PK\x03\x04"),
    Format("an Office file", "If it is a workbook, name it .xls.", "", rb"\xd0\xcf\x11\xe0"),
]


def refuse_known(*, suffix: str | None = None, data: bytes = b"") -> None:
    for name, way_out, suffixes, start in _FORMATS:
        if suffix in suffixes.split() or re.match(start, data[:1000]):
            raise ValueError(f"This is {name}, which is not read here. {way_out}")
