"""Which lines of a text table are items."""

import csv
import io
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastpqa.io._cells import as_sort_key
from fastpqa.io._delimited import read_columns
from fastpqa.io._request import Request
from fastpqa.io._rows import Rows

BODY = "a,T\nb,T\nc,B\nd,B\n"
LONG = "".join(f"c{i},T\n" for i in range(300))


def labels(text, column="type", **settings):
    return read_columns(text, Request([column], **settings))[column].tolist()


@given(st.text('ab ,"\n', max_size=30))
def test_fields_are_those_of_the_csv_module(text):
    text += "\n"
    rows = Rows(text.encode(), ",")
    records = csv.reader(io.StringIO(text), skipinitialspace=True)
    expected = [[cell.strip() for cell in record] or [""] for record in records]
    assert [rows.cells(row) for row in range(rows.widths.size)] == expected
    firsts = rows.column(np.arange(len(expected)), 0)
    assert firsts.tolist() == [record[0] for record in expected]


@pytest.mark.parametrize(
    "text",
    [
        "##version 2\n" * 3000 + "#id,type\n" + BODY,
        '# a "quote, and a comma\nid,type\n' + BODY + "# the end, at last\n",
        "Exported,2024\nid,type\n" + BODY,
        "id,type\n<chr>,<fct>\n" + BODY,
        "id,type\nstring,T B\nmeta,class\n" + BODY,
        "id,type\nTYPE,group\na,T\nb,T\nid,type\nTYPE,group\nc,B\nd,B\n",
        "#Id,Type\n#Its id,Its type\n#STRING,STRING\n#1,1\nSAMPLE_ID,ONCOTREE\n" + BODY,
        "+--+--+\n|id|type|\n+==+===+\n|a|T|\n|b|T|\n|c|B|\n|d|B|\n+---+--+\n".replace(
            "+--+--+", "+---+"
        ),
        "id type\n---- ----\n" + BODY.replace(",", "   "),
        "id,type\n#1,T\n#2,T\n#3,B\n#4,B\n",
        "id,type\n#N/A,T\nb,T\nc,B\nd,B\n",
        f"id,type\n{'x' * 200_000}" + BODY,
        f'id,type\n"{"x" * 200_000}"' + BODY[1:],
    ],
    ids=lambda text: text[:30],
)
def test_only_items_are_read(text):
    assert labels(text) == list("TTBB")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("type,id\n#1,a\nB,b\n# checked, twice\nB,c\n", ["#1", "B", "B"]),
        ("type\n#1\nB\nB\n", ["#1", "B", "B"]),
        ("type\ntype\ntype\nB\n", ["type", "type", "B"]),
        ("id,type\na,type\nb,B\nc,type\n", ["type", "B", "type"]),
        ("id,type\na,-\nb,+\nc,None\n", ["-", "+", "None"]),
    ],
)
def test_odd_labels_are_kept(text, expected):
    assert labels(text) == expected


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        (f"id,type\n{LONG}x\n{BODY}", "type", "Line 302, 'x', has 1 field"),
        (f"id,type\n{LONG}x,T,\n", "type", "Line 302, 'x,T,', has 3 fields"),
        (f"id,type\n{LONG}Cell,Type\n{BODY}", "type", "Line 302, 'Cell,Type', looks like a second"),
        (f'id,type\n{BODY}e,"B, nai', "type", "Line 6, .* opens a quote"),
        ('id,type\na,T\nb,"\nc,B\nd,"\n', "type", "Line 3, .* opens a quote"),
        ("batch\ttype\tclone\nc0\tb0\tT\t\nc1\tb1\tB\t\n", "type", "give those a title"),
        ("id,a,b,c,d,e\ntype,T,T,T,B,B\nsize,1,2,3,4,5\n", "type", "Transpose"),
        ("a,2\nb,2\nc,1\nd,1\n", "2", "give no_header="),
    ],
    ids=lambda value: value[-20:],
)
def test_rows_that_do_not_fit_are_shown(text, column, message):
    with pytest.raises(ValueError, match=message):
        labels(text, column)


@pytest.mark.parametrize(("sep", "gap"), [(",", ","), (":", ":"), ("tab", "\t"), ("space", " ")])
def test_sep_overrules_the_delimiter(sep, gap):
    text = "a;1 T\nb;2 T\nc;3 B\n".replace(" ", gap)
    assert labels(text, "2", no_header=True, sep=sep) == list("TTB")


@pytest.mark.parametrize(
    "template",
    ["17000000000000000{}", "1700000000.0000000{}", "0.100000000000000{}", "0,1{}", "1.{}e-400"],
)
@pytest.mark.parametrize("gap", ["", "x;NA\n"])
def test_sort_keys_keep_every_digit(template, gap):
    keys = [template.format(i) for i in np.random.default_rng(0).integers(10, 40, 40)]
    text = "type;key\n" + "".join(f"x;{key}\n" for key in keys) + gap
    column = read_columns(text, Request(["type", "key"], keys=["key"]))["key"]
    found = (as_sort_key(column, "key") if column.dtype == "category" else column)[:40]
    exact = [Decimal(key.replace(",", ".")) for key in keys]
    assert (found.rank(method="min") - 1).tolist() == [sorted(exact).index(x) for x in exact]
