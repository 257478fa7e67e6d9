"""Lays out an invented annex in its author's manner."""

from collections.abc import Sequence
from functools import lru_cache
from string import ascii_lowercase

from ingest.demo.accounts import Accounts, Table
from ingest.demo.templates import Section
from ingest.demo.typesetting import A4, SetHeading, Sheets, Text, width_of
from ingest.headings.enumerators import ROMAN_NUMERALS
from ingest.reading import PageKind, Stream

_GREY, _RULE, _SHADE = 0x555555, 0x999999, 0xECEFF3
_BOTTOM_MARGIN = 72
# Slots for text that no template foresees, with the share of filings that have it.
_ONE_OFFS = {"{risk}": 0.15, "{remark}": 0.1}


class AnnexLayout:
    def __init__(self, sheets: Sheets, accounts: Accounts) -> None:
        self.sheets, self.accounts = sheets, accounts
        self.author, self.template = accounts.author, accounts.template
        self.size = (A4[1], A4[0]) if self.template.landscape else A4
        self.left, self.right = self.author.left, self.size[0] - self.author.right
        self.body, self.bold = self.author.body, self.author.body._replace(bold=True)
        self.pitch = self.body.size * self.author.leading
        self.top = self.author.top + 12 * len(self.author.header) + 30
        self.counters = [0, 0, 0]
        self.tables = 0
        self.depth_above = 0  # 1 where the notes are one part among others
        self.open_heading = ""  # what a new page repeats as continued
        self.run_in_x: float | None = None

    def set_all(self) -> None:
        sheets, author, accounts = self.sheets, self.author, self.accounts
        if author.cover:
            self._cover()
        first_page = sheets.page + 1
        if author.contents:
            sheets.add_page(PageKind.ANNEX, self.size)
        if self.template.statement:
            self._statement()
        self._new_page()
        self._title()
        sections = [section for section in self.template.sections if accounts.habits.random() < section.share]
        hosts = [section for section in sections[-6:] if section.paragraphs]
        one_offs = {accounts.random.choice(hosts).key: k for k, v in _ONE_OFFS.items() if accounts.random.random() < v}
        for section in sections:
            self._heading(section)
            for phrase in section.paragraphs:
                if phrase[0] != "~" or accounts.random.random() < 0.5:
                    self._content(phrase.removeprefix("~"), section)
            if section.key in one_offs:
                self._paragraph(accounts.fill(one_offs[section.key]))
        if author.signature:
            self._signature()
        if author.contents:
            self._contents(first_page)
        self._running_text(first_page)

    def _new_page(self) -> None:
        self.sheets.add_page(PageKind.ANNEX, self.size)
        self.sheets.baseline = self.top

    def _down(self, distance: float, room: float = 0) -> None:
        """Move to the next line, on a new page unless there is `room` below it."""
        self.sheets.baseline += distance
        if self.sheets.baseline + room > self.size[1] - _BOTTOM_MARGIN:
            self._new_page()
            if room and self.open_heading and self.author.continued:
                self.sheets.put(
                    f"{self.open_heading} {self.author.continued}", self.left, self.author.headings[0].style
                )
                self.sheets.baseline += 2 * self.pitch

    def _next_line(self) -> None:
        self._down(self.pitch)

    def _across(self, text: Text | str, points_more: float, bold: bool = False, centred: bool = True) -> None:
        style = self.body._replace(size=self.body.size + points_more, bold=bold, colour=self.author.accent * bold)
        self.sheets.put(text, (self.left + self.right) / 2 if centred else self.left, style, align=0.5 * centred)
        self.sheets.baseline += 1.7 * style.size

    def _cover(self) -> None:
        sheets, fill = self.sheets, self.accounts.fill
        self._new_page()
        sheets.baseline = self.size[1] / 3
        self._across(fill("{company}"), 8, bold=True)
        sheets.fill(self.size[0] / 2 - 60, sheets.baseline - 12, 120, 1.2, self.author.accent)
        sheets.baseline += 24
        self._across(fill(self.author.cover), 2)
        sheets.baseline = self.size[1] * 0.72
        for phrase in ("{address}", "R.C.S. Luxembourg {register}", self.author.firm):
            self._across(fill(phrase), 0)

    def _statement(self) -> None:
        """A balance sheet in the author's own layout, on a page before the notes."""
        self._new_page()
        self._part_title(self.template.statement)
        self._across(self.accounts.fill("{closing}"), 0, bold=self.author.justified, centred=self.author.centred)
        self._table(self.accounts.table("summary"), "")
        self._paragraph(self.accounts.fill(self.accounts.words["approval"]))

    def _part_title(self, title: str) -> None:
        if "{company}" not in "".join(self.author.header):
            self._across(
                self.accounts.fill("{company}"),
                self.author.title_points - 2 * self.author.justified,
                bold=True,
                centred=self.author.centred,
            )
        if title not in "".join(self.author.header):
            run = len(self.sheets.runs)
            self._across(title, self.author.title_points, bold=True, centred=self.author.centred)
            if self.template.statement:
                self.sheets.headings.append(SetHeading(run, run, run + 1, 1))
                self.depth_above = int(title == self.template.title)

    def _title(self) -> None:
        self._part_title(self.template.title)
        if self.author.letterhead:
            for phrase in ("{address}", "R.C.S. Luxembourg {register}"):
                self._across(self.accounts.fill(phrase), 0, bold=self.author.justified, centred=self.author.centred)
        self.sheets.baseline -= self.pitch

    def _heading(self, section: Section) -> None:
        sheets, author, depth = self.sheets, self.author, section.depth
        look = author.headings[depth - 1]
        self.counters[depth - 1 :] = [self.counters[depth - 1] + 1] + [0] * (3 - depth)
        number = _enumerator(self.template.numbering[depth - 1], self.accounts.words["note"], *self.counters)
        title = section.heading.upper() if look.capitals else section.heading
        run_in = look.run_in and len(title) < 40 and "".join(section.paragraphs)[:1] not in "@"
        if depth == 1:
            self.open_heading = ""
        self._down(self.pitch + author.paragraph_gap + author.heading_gap / depth, room=4 * self.pitch)
        first_run, x = len(sheets.runs), self.left + look.indent
        if number:
            sheets.put(number, x, look.style)
            width = width_of(f"{number} ", look.style)
            x += max(width + 4, 24) if author.number_tab else width
        title_run = len(sheets.runs)
        text = Text(title + (look.ending or "." * run_in))
        sheets.wrap(text, (x, self.right), look.style, self._next_line, from_x=x if number else None)
        sheets.headings.append(SetHeading(first_run, title_run, len(sheets.runs), depth + self.depth_above))
        for run in sheets.runs[title_run:] if look.underlined else ():
            sheets.fill(run.x, run.baseline + 1.5, width_of(run.string, run.style), 0.5, look.style.colour)
        if depth == 1:
            self.open_heading = f"{number} {title}".strip() if len(title) < 40 else ""
            if author.heading_rule:
                sheets.baseline += 4
                sheets.fill(self.left, sheets.baseline, self.right - self.left, 0.6, author.accent)
        self.run_in_x = x + width_of(f"{text.string} ", look.style) if run_in else None

    def _content(self, phrase: str, section: Section) -> None:
        accounts = self.accounts
        if phrase == "@officers" and not self.template.officers_as_table:
            self._list([accounts.fill("{person}, {role}", person=name, role=role) for name, role in accounts.officers])
        elif phrase[0] == "@":
            self._table(accounts.table(phrase[1:]), section.heading)
        else:
            paragraph, *items = map(accounts.fill, phrase.split("\n"))
            self._paragraph(paragraph)
            if items:
                self._list(items[: accounts.habits.randint(2, len(items))])

    def _paragraph(self, text: Text) -> None:
        margins = (self.left + self.author.indent, self.right)
        if self.run_in_x is None:
            # Authors who mark continued sections keep each paragraph on one page.
            lines = width_of(text.string, self.body) // (margins[1] - margins[0]) + 1 if self.author.continued else 0
            self._down(self.pitch + self.author.paragraph_gap, room=lines * self.pitch)
        self.sheets.wrap(text, margins, self.body, self._next_line, self.author.justified, self.run_in_x)
        self.run_in_x = None

    def _list(self, items: list[Text]) -> None:
        x = self.left + self.author.indent + self.author.top % 4 * 6
        self.sheets.baseline += self.author.paragraph_gap / 2
        for place, item in enumerate(items):
            self._down(self.pitch + 1)
            marker = self.template.item_marker.format(n=place + 1, a=ascii_lowercase[place])
            if marker:
                self.sheets.put(marker, x, self.body)
            start = x + width_of(marker, self.body) + 6
            self.sheets.wrap(item, (start, self.right), self.body, self._next_line, from_x=start if marker else None)

    def _table(self, table: Table, subject: str) -> None:
        sheets, look, left = self.sheets, self.author.tables, self.left + self.author.indent
        largest = 7.5 if self.body.family in ("Courier", "Vera") else 11
        plain = self.body._replace(size=min(self.body.size - look.smaller, largest))
        bold, pitch, width = plain._replace(bold=True), plain.size * look.pitch, self.right - left
        headers: list[Sequence[Text | str]] = [table.columns]
        if look.unit and not table.columns[0]:
            headers.append(["", *[look.unit] * (len(table.columns) - 1)])
        height = pitch * (len(table.rows) + len(headers) + look.group_gap * len(table.main_rows))
        latest = sheets.runs[-1]
        beside = look.beside_heading and all(self.template.numbering[:2]) and bool(subject)
        beside = beside and sheets.headings[-1].end_run == len(sheets.runs)
        beside = (
            beside and latest.x + width_of(latest.string, latest.style) < left + 0.4 * width and not table.columns[0]
        )
        self._down(0 if beside else pitch + self.author.paragraph_gap, room=height)
        if self.template.table_captions and subject and not beside:
            self.tables += 1
            sheets.put(f"{self.accounts.words['table']} {self.tables}: {subject[:50].strip()}", left, bold)
            sheets.baseline += pitch + 2
        above = pitch / 2 + 0.3 * plain.size  # from a row's baseline to its upper edge
        if look.shaded and not beside:
            sheets.fill(left, sheets.baseline - above, width, pitch * len(headers), _SHADE)
        sheets.fill(left, sheets.baseline - above + pitch * len(headers), width, 0.5, _RULE)
        sheets.baseline -= pitch
        for row in (*headers, *table.rows):
            main, total = row[0] in table.main_rows, table.has_total and row is table.rows[-1]
            sheets.baseline += pitch * (1 + look.group_gap * main)
            style = bold if main or total or row in headers else plain
            if total:
                sheets.fill(left, sheets.baseline - above, width, 0.5, _RULE)
            if row[0]:
                sheets.put(
                    str(row[0]).upper() if main and look.group_capitals else row[0], left + 4 * look.shaded, style
                )
            for place, cell in enumerate(row[1:], 2):
                sheets.put(cell, self.right - 4 - (len(row) - place) * 0.19 * width, style, align=1)
        sheets.baseline += 4

    def _signature(self) -> None:
        self.open_heading = ""
        self._down(3 * self.pitch, room=4 * self.pitch)
        self.sheets.put(self.accounts.fill(self.author.signature), self.left, self.body)
        self.sheets.baseline += 2 * self.pitch
        for phrase, style in (("{person}", self.bold), ("{role}", self.body)):
            self.sheets.baseline += self.pitch
            self.sheets.put(self.accounts.fill(phrase), self.left, style)

    def _contents(self, page: int) -> None:
        sheets = self.sheets
        sheets.page, sheets.baseline = page, self.top
        self._across(self.author.contents, 4, bold=True, centred=self.author.centred)
        pitch = min(2 * self.pitch, (self.size[1] - sheets.baseline - _BOTTOM_MARGIN) / len(sheets.headings))
        for heading in sheets.headings:
            if heading.depth <= 1 + self.depth_above:
                runs = sheets.runs[heading.first_run : heading.end_run]
                sheets.baseline += pitch
                sheets.put(" ".join(run.string for run in runs)[:56].strip(), self.left, self.body)
                sheets.put(str(runs[0].page - page + 1), self.right, self.body, align=1)

    def _running_text(self, first_page: int) -> None:
        sheets, author, pages = self.sheets, self.author, range(first_page, len(self.sheets.sizes) + 1)
        for page in pages:
            sheets.page, sheets.stream, sheets.baseline = page, Stream.HEADER, author.top - 12
            for line in author.header:
                sheets.baseline += 12
                self._running_line(line, bold=line.startswith("{company}"))
            if author.header:
                sheets.fill(self.left, sheets.baseline + 6, self.right - self.left, 0.5, author.accent or _RULE)
            if author.footer:
                sheets.stream, sheets.baseline = Stream.FOOTER, self.size[1] - 38
                self._running_line(author.footer.format(page - first_page + 1, len(pages)), bold=False)

    def _running_line(self, phrase: str, bold: bool) -> None:
        style = self.body._replace(size=self.body.size - 1.5, colour=_GREY)
        first, *rest = map(self.accounts.fill, phrase.split("\t"))
        centred = self.author.centred and "\t" not in "".join((phrase, *self.author.header))
        x = (self.left + self.right) / 2 if centred else self.left
        self.sheets.put(first, x, style._replace(bold=bold), align=0.5 * centred)
        for text in rest:
            self.sheets.put(text, self.right, style, align=1)


@lru_cache(maxsize=8192)
def _enumerator(form: str, note: str, *counters: int) -> str:
    fields: dict[str, object] = {"note": note, "NOTE": note.upper()}
    for depth, count in enumerate(counters, 1):
        letter = ascii_lowercase[(count - 1) % 26]
        fields |= {
            f"n{depth}": count,
            f"R{depth}": ROMAN_NUMERALS[count],
            f"A{depth}": letter.upper(),
            f"a{depth}": letter,
        }
    return form.format_map(fields)
