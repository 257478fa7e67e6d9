import io
from datetime import datetime
from itertools import permutations

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annexa.errors import Refusal
from ingest.metadata.apply import load_table, match_table
from ingest.metadata.matching import Named, pair_names, told_apart
from ingest.metadata.table import Row, read_table
from ingest.packing import pack_filing
from ingest.store import store_revision
from tests.ingest.given_files import annex, give, give_and_read
from tests.samples import add_document, make_filing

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


def give_table(project, *lines):
    load_table(project, read_table("\n".join(lines).encode()))


def test_a_duplicate_is_another_name_of_its_document(project):
    give(project, {"a.pdf": annex("Alpha")})
    document = project.documents.get()
    give_table(project, "document,company_id,year,auditor", "2023/a.pdf,B1,2023,Lorin")
    give(project, {"2023/a.pdf": annex("Alpha")})
    assert identity(document) == ("B1", 2023, {"auditor": "Lorin"})
    # The document's own row outranks the duplicate's, even a later one.
    give_table(project, "document,company_id", "a.pdf,B2")
    give_table(project, "document,company_id,year", "2023/a.pdf,B3,2024")
    assert identity(document) == ("B2", 2024, {"auditor": "Lorin"})
    assert not project.metadata_rows.filter(document=None).exists()


def test_a_duplicates_row_fills_the_cells_that_the_documents_own_leaves_empty(project):
    give(project, {"a.pdf": annex("Alpha")})
    document = project.documents.get()
    give(project, {"copy.pdf": annex("Alpha")})
    give_table(project, "document,company_id,year,auditor", "a.pdf,B1,,", "copy.pdf,B2,2023,Lorin")
    assert identity(document) == ("B1", 2023, {"auditor": "Lorin"})


@pytest.mark.parametrize(
    "name, content",
    [
        ("backup/a.pdf", annex("Alpha")),
        ("2023/a.pdf", annex("Beta")),
        ("2023/a.pdf", b""),
        ("2023/a.pdf", b"%PDF-1.4 cut"),
        ("backup/a.pdf", b""),
    ],
    ids=["a copy", "a copy of another", "empty", "cut", "empty elsewhere"],
)
def test_a_copy_or_a_failed_upload_takes_no_row_away(project, name, content):
    give(project, {"2023/a.pdf": annex("Alpha"), "b.pdf": annex("Beta")})
    give_table(project, "document,year", "a.pdf,2023", "b.pdf,2020")
    give_and_read(project, {name: content})
    assert dict(project.documents.read().values_list("name", "year")) == {"2023/a.pdf": 2023, "b.pdf": 2020}


@pytest.mark.parametrize("first, second", [*permutations(["2023/a.pdf", "A", "scans/2023/a.pdf"], 2)])
@pytest.mark.parametrize("document_first", [True, False])
def test_tables_add_up_however_they_spell_a_name(project, first, second, document_first):
    if document_first:
        add_document(project, "2023/a.pdf", "Texte")
    give_table(project, "document,company_id,year,auditor,town", f"{first},B1,2021,Lorin,Wiltz")
    give_table(project, "document,auditor,year", f"{second},Weber,", "b.pdf,,2020")
    give_table(project, "document,town", f"{first},Esch")
    document = project.documents.first() or add_document(project, "2023/a.pdf", "Texte")
    match_table(project)
    assert identity(document) == ("B1", None, {"auditor": "Weber", "town": "Esch"})
    give_table(project, "document,company_id,year,auditor,town", f"{first},B1,2021,Lorin,Esch")
    assert identity(document) == ("B1", 2021, {"auditor": "Lorin", "town": "Esch"})


def test_rows_for_different_files_never_share_a_document(project):
    a, b = add_document(project, "a.pdf", "Texte"), add_document(project, "b.pdf", "Texte")
    give_table(project, "document,year,auditor", "a.pdf,2021,", "2022/a.pdf,2022,Lorin", "2021/b.pdf,2021,")
    give_table(project, "document,year", "a.pdf,2020", "2022/b.pdf,2022")
    assert (identity(a), identity(b)) == (("", 2020, {}), ("", None, {}))


def test_a_new_reading_changes_only_what_no_table_says(project):
    def read_as(**printed):
        packed = pack_filing(make_filing(str(printed)))
        packed.document_fields["printed_identity"] = printed
        store_revision(document, packed)
        return identity(document)[:2]

    document = add_document(project, "a.pdf", "Texte")
    assert read_as(company_id="B1", year=2020) == ("B1", 2020)
    give_table(project, "document,company_id", "a.pdf,B1")
    assert read_as(company_id="B7", year=2021) == ("B1", 2021)
    assert read_as() == ("B1", 2021)
