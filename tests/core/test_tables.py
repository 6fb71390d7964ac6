import csv
import io
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from idcurate.core.errors import BadFileError
from idcurate.core.inputs import InputFile
from idcurate.core.tables import read_table


def read(data):
    return read_table(InputFile("labels.csv", data), {"file", "label"}, {"filename": "file"})


cell = st.text('abcé護 ,;\t"\n1', min_size=1, max_size=8).map(str.strip).filter(bool)


@given(
    rows=st.lists(st.tuples(cell, cell), max_size=5),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    above=st.sampled_from([[], [["Batch 7"], []]]),
    header=st.sampled_from([["file", "label"], [" Filename", "LABEL "]]),
)
def test_every_dialect_gives_the_same_rows(rows, delimiter, encoding, above, header):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([*above, header, *rows, ["", ""]])
    found = read(text.getvalue().encode(encoding))
    assert [(row.cells["file"], row.cells["label"]) for row in found] == rows
    assert [row.number for row in found] == [len(above) + 2 + n for n in range(len(rows))]


def test_it_reads_what_excel_saves_on_windows():
    [row] = read("file;label\r\nMüller\xa0é.jpg;x\r\n".encode("cp1252"))
    assert row.cells["file"] == "Müller é.jpg"


def test_it_reads_xlsx():
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["File", "Label", "Case number", "Seen"])
    book.active.append(["a.jpg", None, 17, datetime(2020, 3, 4)])
    book.save(data)
    [row] = read(data.getvalue())
    assert row.cells == {"file": "a.jpg", "case_number": "17", "seen": "2020-03-04"}


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"name,class\n", "columns file and label"), (b"file,label,File\n", "two columns")],
)
def test_a_bad_header_names_its_cause(data, cause):
    with pytest.raises(BadFileError, match=cause):
        read(data)


def test_a_row_that_overflows_the_header_is_marked():
    assert "more cells" in read(b"file,label\nSmith, J.jpg,x\n")[0].problem
