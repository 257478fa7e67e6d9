"""Whose filing it is and for which year, from its eCDF header or the register's stamp."""

import re
from typing import NamedTuple

import numpy as np

from ingest.reading import Filing, PageKind, Reading, Stream

_NUMBER = r"([A-M]) ?(\d{2,7})\b"
_IN_FORM = re.compile(rf"\bR\.?C\.?S\.?L?\b.{{0,20}}?\b{_NUMBER}")
_IN_STAMP = re.compile(rf"\b{_NUMBER}")
_DATE = r"\d\d?[/.]\d\d?[/.]((?:19|20)\d\d)"
_PERIOD = re.compile(rf"(?:Financial year|Exercice|Geschäftsjahr)\b.{{0,25}}?{_DATE}.{{0,25}}?{_DATE}", re.IGNORECASE)
_PERIOD_WORDS = re.compile(r"Financial year|Exercice|Geschäftsjahr", re.IGNORECASE)
_HEAD = 0.35  # of the form's first page


class Identity(NamedTuple):
    company_id: str = ""
    company_name: str = ""
    year: int | None = None


def identify(filing: Filing) -> Identity:
    """The stamp's date is that of the deposit, so the year comes from a form alone."""
    reading = filing.reading
    stamp = " ".join(reading.words[index] for index in np.flatnonzero(reading.stream == Stream.STAMP)[:60])
    rows = (
        _head_of_form(reading, filing.page_kinds.index(PageKind.FORM) + 1) if PageKind.FORM in filing.page_kinds else []
    )
    head = " ".join(text for row in rows for _, text in row)
    number = _IN_FORM.search(head) or (_IN_STAMP.search(stamp) if "Registre" in stamp else None)
    period = _PERIOD.search(head)
    return Identity("".join(number.groups()) if number else "", _name(rows), int(period[2]) if period else None)


def _head_of_form(reading: Reading, page: int) -> list[list[tuple[float, str]]]:
    """The left edge and the text of each line, in rows from the top down."""
    starts = np.array(reading.line_starts[:-1], np.intp)
    wanted = (
        (reading.page[starts] == page) & (reading.box[starts, 1] < _HEAD) & (reading.stream[starts] != Stream.STAMP)
    )
    rows: list[list[tuple[float, str]]] = []
    level = -1.0
    for line in sorted(np.flatnonzero(wanted).tolist(), key=lambda line: reading.box[starts[line], 3]):
        start, end = reading.line_starts[line : line + 2]
        x0, _, _, bottom = reading.box[start].tolist()
        if bottom - level > 0.007:
            rows.append([])
            level = bottom
        rows[-1].append((x0, reading.text(start, end)))
    return [sorted(row) for row in rows]


def _name(rows: list[list[tuple[float, str]]]) -> str:
    """The company's name is the first line under the financial year, above its address."""
    for number, row in enumerate(rows):
        for x0, text in row:
            if _PERIOD_WORDS.match(text):
                below = (text for later in rows[number + 1 :] for left, text in later if abs(left - x0) < 0.02)
                return next(below, "")
    return ""
