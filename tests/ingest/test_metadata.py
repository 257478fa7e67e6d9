import io
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annexa.errors import Refusal
from ingest.metadata.apply import load_table, match_table
from ingest.metadata.matching import Named, pair_names, told_apart
from ingest.metadata.table import Row, read_table
from tests.samples import add_document

TABLE = [
    ["document", "company_id", "company_name", "year", "Auditor"],
    ["a.pdf", "B123", "Société Générale d'Épargne S.à r.l.", "2021", "Müller"],
    ["b.pdf", "007", "Bœuf & Frères", "", ""],
]
ROWS = [
    Row("a.pdf", {"company_id": "B123", "company_name": TABLE[1][2], "year": 2021}, {"Auditor": "Müller"}),
    Row("b.pdf", {"company_id": "007", "company_name": "Bœuf & Frères"}, {}),
]


def as_text(lines, delimiter=","):
    return "".join(delimiter.join(line) + "\r\n" for line in lines)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_csv_as_spreadsheets_save_it(encoding, delimiter):
    header = ["Document", "Company ID", " COMPANY_NAME ", "Year", "Auditor"]
    lines = [["Filings, as of March"], [], header, TABLE[1], [""] * 5, TABLE[2]]
    assert read_table(as_text(lines, delimiter).encode(encoding)) == ROWS


def test_a_workbook_with_a_cover_sheet_numbers_and_dates():
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet()
    for line in ([], TABLE[0], [17, 123, "A", 2021.0], ["b.pdf", None, None, datetime(2022, 12, 31)]):
        sheet.append(line)
    workbook.save(content := io.BytesIO())
    assert read_table(content.getvalue()) == [
        Row("17", {"company_id": "123", "company_name": "A", "year": 2021}, {}),
        Row("b.pdf", {"year": 2022}, {}),
    ]


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"file,year\na.pdf,2021\n", "no column 'document'"),
        (b"document,year\na.pdf,21\n", "Row 2: '21' is not a year"),
        (b"document,year\na.pdf,2021\na.pdf,2022\n", "Rows 2 and 3"),
        (b"document,year,Year\na.pdf,2021,2022\n", "two columns 'year'"),
        (b"document,company_name\na.pdf,A\nb.pdf,B, C\n", "Row 3 has more values"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_what_could_be_misread_is_refused(content, cause):
    with pytest.raises(Refusal, match=cause):
        read_table(content)


@given(st.binary(max_size=80))
def test_any_bytes_give_rows_or_a_refusal(content):
    try:
        assert all(row.name for row in read_table(b"document,year\n" + content))
    except Refusal as refusal:
        assert str(refusal)


def paired(rows, documents):
    pairs, ambiguous = pair_names(dict(enumerate(rows)), [Named(n, name, "f" * 64) for n, name in enumerate(documents)])
    return [documents[pairs[n]] if n in pairs else "?" if n in ambiguous else None for n in range(len(rows))]


def test_rows_find_their_documents_despite_case_extension_and_folders():
    documents = ["zip/a.PDF", "b.pdf", "c.pdf", "2022/d.pdf"]
    assert paired(["A.pdf", "b", "C:/scans/c.pdf", "2021/d.pdf"], documents) == [*documents[:3], None]


def test_a_row_that_fits_two_documents_gets_neither():
    assert paired(["a.pdf"], ["2021/a.pdf", "2022/a.pdf"]) == ["?"]
    assert paired(["2021/a.pdf", "2022/a.pdf"], ["a.pdf"]) == ["?", "?"]
    twins = ["a.pdf", told_apart("a.pdf", "f" * 64)]
    assert paired(["a.pdf"], twins) == ["?"]
    assert paired(twins, twins) == twins


def identity(document):
    document.refresh_from_db()
    return document.company_id, document.year, document.metadata


def test_the_table_may_come_before_or_after_and_be_corrected(project):
    early = add_document(project, "a.pdf", "Texte")
    load_table(project, ROWS)
    late = add_document(project, "b.pdf", "Autre texte")
    match_table(project)
    assert (identity(early), identity(late)) == (("B123", 2021, {"Auditor": "Müller"}), ("007", None, {}))
    load_table(project, [Row("a.pdf", {"company_id": "B9"}, {})])
    assert (identity(early), identity(late)) == (("B9", 2021, {"Auditor": "Müller"}), ("007", None, {}))
    # An empty cell clears, where the table fills that column.
    load_table(project, [Row("a.pdf", {}, {}), Row("b.pdf", {"year": 2022}, {})])
    assert (identity(early), identity(late)) == (("B9", None, {"Auditor": "Müller"}), ("007", 2022, {}))


def test_what_the_filing_prints_stands_where_the_table_is_silent_or_unsure(project):
    document = add_document(project, "2021/a.pdf", "Texte")
    project.documents.update(printed_identity={"company_id": "B1", "year": 2020})
    load_table(project, [Row("a.pdf", {"company_id": "B2"}, {})])
    assert identity(document) == ("B2", 2020, {})
    add_document(project, "2022/a.pdf", "Autre texte")
    match_table(project)
    assert identity(document) == ("B1", 2020, {})
    assert project.metadata_rows.get().why_unmatched.startswith("Several")
