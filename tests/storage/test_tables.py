import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gazeline.errors import GazelineError
from gazeline.storage.tables import as_text_cell, read_table


def read(tmp_path, content, **options):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, text=["name"], numbers=["x_px", "on"], required=["name", "x_px"], **options)


@pytest.mark.parametrize(
    "content",
    [
        "name,x_px,on\n007,-1.5,1\nb,,0\n",
        "\ufeffname,x_px,on\r\n007,-1.5,1\r\nb,,0",
        "name,x_px,on\r007,-1.5,1\rb,,0\r",
        "name;x_px;on\n007;-1,5;TRUE\nb;;FALSE\n",
        "sep=;\nname;x_px;on\n007;-1.5;1\nb;NA;0\n",
        "name\tx_px\ton\n007\t−1,5\t1\nb\t\t0\n",
        '"name","x_px","on"\n"007","-1,5","1"\n"b","","0"\n',
        "My study, day 2\n\n Name , X px ,ON,,\n\n 007 , -1.5E0 , 1,,\n,,,,\nb,,0\n",
        'on,"notes; a, b",x_px,name\n1,"two\nlines",-1.5,007\n0,,,b\n',
        "name,x_px,on,notes\n007,-1.5,1,café\nb,,0\n".encode("cp1252"),
        "name\tx_px\ton\r\n007\t-1.5\t1\r\nb\t\t0\r\n".encode("utf-16"),
    ],
)
def test_a_file_reads_the_same_however_a_spreadsheet_saved_it(tmp_path, content):
    table = read(tmp_path, content)
    assert table.text == {"name": ["007", "b"]}
    np.testing.assert_equal(table.numbers, {"x_px": [-1.5, np.nan], "on": [1, 0]})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("title\nname,on\na,1\n", "row 2: the header has no column x_px"),
        ("name,x_px,x_px\n", "column x_px twice"),
        ("name,x_px\n\na,wide\n", "row 3: x_px is 'wide'"),
        ("name,x_px\na,inf\n", "row 2: x_px is infinite"),
        ("name,x_px\na,1,5\n", "row 2: 3 cells under a header of 2"),
        ('name,x_px\na,1\n"b,2\nc,3\n', "row 3: broken quoting"),
        ('name,x_px\na,"2,560"\n', "2,560, which may mean thousands"),
        ("name;x_px\na;2.560\n", "2.560, which may mean thousands"),
        ("name;x_px\na;2.560\nb;0,5\n", "one decimal mark"),
        ("name,x_px\nдверь,1\n".encode("cp1251"), "UTF-8"),
        ("name,x_px\nTür,1\n".encode("mac_roman"), "UTF-8"),
        (b"PK\x03\x04\x14\x00\x06\x00\xa4\x9b", "UTF-8"),
    ],
)
def test_a_faulty_or_ambiguous_file_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(GazelineError, match=f"table.csv.*{message}"):
        read(tmp_path, content)


def test_further_columns_are_kept_only_if_every_cell_is_a_number(tmp_path):
    table = read(tmp_path, "name,x_px,age,note\n" + "a,1,30,5\n" * 600 + "b,2,,late\n", other_numbers=True)
    assert list(table.numbers) == ["x_px", "age"]
    assert table.lines[-1] == 602


@given(
    rows=st.lists(st.tuples(st.text('ab=+-@;,"é 1', min_size=1).map(str.strip), st.floats(-1e6, 1e6)), max_size=8),
    separator=st.sampled_from(",;\t"),
    mark=st.sampled_from(".,"),
)
def test_what_is_written_is_read_back_and_holds_no_formula(tmp_path_factory, rows, separator, mark):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    cells = [(as_text_cell(name), f"{x:.6f}".replace(".", mark)) for name, x in rows]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("name", "x_px"), *cells])
    table = read_table(path, text=["name"], numbers=["x_px"])
    assert not any(name.startswith(("=", "+", "-", "@")) for name, _ in cells)
    assert table.text["name"] == [name for name, _ in rows]
    assert table.numbers["x_px"] == pytest.approx([x for _, x in rows], abs=1e-6)
