"""The register's standard form pages (eCDF), which come before the annex."""

from ingest.demo.accounts import Accounts
from ingest.demo.typesetting import Sheets, Style
from ingest.reading import PageKind, Stream

_PLAIN, _SMALL = Style("Helvetica", 9), Style("Helvetica", 6.5, colour=0x555555)
_BOLD, _TITLE = Style("Helvetica", 9, bold=True), Style("Helvetica", 13, bold=True)
_LEFT, _COLUMN_ENDS, _RULE = 50, (340, 445, 548), 0xAAAAAA


def set_forms(sheets: Sheets, accounts: Accounts) -> None:
    form, company = accounts.words["form"], accounts.company
    pages = form["pages"][: accounts.habits.choice((2, 2, 3))]
    for number, (title, *captions) in enumerate(pages, 1):
        sheets.add_page(PageKind.FORM)
        sheets.stream, sheets.baseline = Stream.HEADER, 46
        sheets.put(f"{form['register']} {company.register}", _LEFT, _PLAIN)
        sheets.put(f"eCDF {number}/{len(pages)}", _COLUMN_ENDS[-1], _PLAIN, align=1)
        sheets.fill(_LEFT, 54, _COLUMN_ENDS[-1] - _LEFT, 0.8)
        sheets.stream, sheets.baseline = Stream.BODY, 100
        sheets.put(title, _LEFT, _TITLE)
        if number == 1:
            for line in (accounts.fill(form["period"]).string, company.name, company.address):
                sheets.baseline += 17
                sheets.put(line, _LEFT, _PLAIN)
        sheets.baseline += 40
        for caption, end in zip(form["columns"], _COLUMN_ENDS, strict=True):
            sheets.put(caption, end, _SMALL, align=1)
        for row, caption in enumerate(captions):
            _set_row(sheets, accounts, caption, 1001 + 100 * number + 2 * row)
        sheets.stream, sheets.baseline = Stream.FOOTER, 806
        sheets.put(form["footer"], sheets.sizes[-1][0] / 2, _PLAIN, align=0.5)
    sheets.stream = Stream.BODY


def _set_row(sheets: Sheets, accounts: Accounts, caption: str, code: int) -> None:
    sheets.baseline += 26
    minor = caption[0] in "IV"
    sheets.put(caption, _LEFT + 16 * minor, _PLAIN if minor else _BOLD)
    sheets.put(str(code), _COLUMN_ENDS[0] - 40, _SMALL)
    filled = accounts.habits.random() < 0.6 or caption.isupper()
    for end in _COLUMN_ENDS[1:]:
        sheets.fill(end - 88, sheets.baseline + 3, 88, 0.4, _RULE)
        if filled:
            sheets.put(accounts.figure(accounts.amount()), end, _PLAIN, align=1)
