"""Reads a metadata table as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from typing import Any, NamedTuple

from annexa.errors import Refusal
from ingest.masking import fold
from ingest.sources import clean_name

MAX_TABLE_BYTES = 200 * 10**6
_LENGTHS = {"company_id": 100, "company_name": 500}
METADATA_COLUMNS = ("document", "company_id", "company_name", "year")
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "mac-roman"]
_DIALECT_SAMPLE = 20_000
_HEADER_WITHIN = 30
# Spreadsheets write a year as 2021, 2021.0, 2,021 or 2 021.
_YEAR = re.compile(r"([12])[.,'’\s]?(\d{3})(?:[.,]0+)?")
_DATE = re.compile(r"(\d{4})[-/.]\d\d?[-/.]\d\d?(?:[ T][\d:]+)?|\d\d?[-/.]\d\d?[-/.](\d{4})")
_NO_VALUE = {"", "-", "–", "na", "n/a", "#n/a", "nan", "null", "none"}


class Row(NamedTuple):
    name: str
    identity: dict[str, Any]  # those of company_id, company_name and year that the row gives
    further_columns: dict[str, str]


def read_table(content: bytes, known: Sequence[str] = METADATA_COLUMNS) -> list[Row]:
    """Of a workbook, the first sheet that has a `document` column. The `known` titles may be spelt loosely."""
    if len(content) > MAX_TABLE_BYTES:
        raise Refusal(f"The table is larger than the limit of {MAX_TABLE_BYTES // 10**6} MB. Split it.")
    for sheet in _workbook_sheets(content) if content.startswith(_WORKBOOK_SIGNATURES) else [_text_sheet(content)]:
        lines = [[_text(cell) for cell in line] for line in sheet]
        titles = [[_column(cell, known) for cell in line] for line in lines[:_HEADER_WITHIN]]
        headers = [number for number, line in enumerate(titles) if "document" in line]
        if headers:
            # A title may also say "Document", but the header says more.
            header = max(headers, key=lambda number: sum(title in known for title in titles[number]))
            return _rows(lines, header, titles[header])
    raise Refusal(f"The table has no column 'document'. The columns that count are: {', '.join(known)}.")


def _workbook_sheets(content: bytes) -> Iterator[Sequence[Sequence[object]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for name in workbook.sheet_names:
            yield workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
    except CalamineError as error:
        raise Refusal(f"The workbook is damaged or has a password ({error}). Save it again, or as CSV.") from error


def _text_sheet(content: bytes) -> Sequence[Sequence[object]]:
    import chardet
    import clevercsv

    encoding = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding or "utf-8").read()
        dialect = clevercsv.Sniffer().sniff(text[:_DIALECT_SAMPLE], delimiters=list(",;\t|"))
        delimiter = (dialect and dialect.delimiter) or ","
        return list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True))
    except (UnicodeError, csv.Error, clevercsv.Error) as error:
        raise Refusal(f"The table cannot be read ({error}). Save it as CSV in UTF-8, or as XLSX.") from error


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    elif isinstance(cell, datetime) and cell.time() == time():
        cell = cell.date()
    return cell.isoformat() if isinstance(cell, date) else str(cell).replace("\0", "").strip()


def _column(title: str, known: Sequence[str]) -> str:
    """The known column that a title stands for, or the title."""
    letters = re.sub(r"[\W_]", "", fold(title))
    return next((name for name in known if name.replace("_", "") == letters), title)


def _rows(lines: Sequence[Sequence[str]], header: int, columns: Sequence[str]) -> list[Row]:
    if repeated := [name for name in columns if name and columns.count(name) > 1]:
        raise Refusal(f"The table has two columns '{repeated[0]}'. Rename or remove one.")
    rows: dict[str, tuple[int, Row]] = {}
    for number, line in enumerate(lines[header + 1 :], header + 2):
        if any(line[len(columns) :]):
            raise Refusal(f"Row {number} has more values than the table has columns. Put quotes around its text.")
        values = {name: value for name, value in zip(columns, line, strict=False) if name and value}
        if "document" not in values or line == lines[header]:
            continue
        row = Row(clean_name(values.pop("document")), _take_identity(values, number), values)
        earlier_number, earlier = rows.setdefault(row.name, (number, row))
        if earlier != row:
            raise Refusal(f"Rows {earlier_number} and {number} say different things of {row.name}. Remove one.")
    return [row for _, row in rows.values()]


def _take_identity(values: dict[str, str], number: int) -> dict[str, Any]:
    identity: dict[str, Any] = {}
    for name, most in _LENGTHS.items():
        if (value := " ".join(values.pop(name, "").split())).lower() not in _NO_VALUE:
            if len(value) > most:
                raise Refusal(f"Row {number}: the {name} is longer than {most} characters.")
            identity[name] = value
    if (value := values.pop("year", "")).lower() not in _NO_VALUE:
        if not (year := _YEAR.fullmatch(value) or _DATE.fullmatch(value)):
            raise Refusal(f"Row {number}: '{value}' is not a year. Write it as four digits, such as 2024.")
        identity["year"] = int("".join(filter(None, year.groups())))
    return identity
