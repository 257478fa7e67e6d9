"""The values as a table: one row a value or, in the wide form, one row a document."""

import csv
from collections import defaultdict
from typing import Any

from annexa.spreadsheets import never_a_formula
from labeling import ranges
from labeling.export.exported import ExportedDocument
from labeling.export.formats.writer import Writer

Cell = str | int | float | bool | None

DOCUMENT_COLUMNS = ("document", "company_id", "company_name", "year", "language", "cluster")
VALUE_COLUMNS = ("label", "value", "as_read", "page", "source", "accepted", "confidence")
BETWEEN_VALUES = " | "
SHEET_ROWS, CELL_CHARACTERS = 1_048_576, 32_767


class Table(Writer):
    def header(self) -> list[Cell]:
        fixed = [*DOCUMENT_COLUMNS, *(["side"] if self.options.shares else [])]
        if not self.options.wide:
            return [*fixed, *VALUE_COLUMNS]
        fixed += ["finished", "known_share"]
        return [*fixed, *(f"{one.name} (type)" if one.name in fixed else one.name for one in self.types.values())]

    def write_row(self, row: list[Cell]) -> None:
        raise NotImplementedError

    def add(self, document: ExportedDocument) -> None:
        unknown, reading = document.unknown(), document.reading
        self.count_whole(document, unknown)
        fixed: list[Cell] = [document.name, *(getattr(document, name) for name in DOCUMENT_COLUMNS[1:])]
        fixed += [document.side] if self.options.shares else []
        values = defaultdict(list)
        for label in document.labels:
            text = reading.text(label.start, label.end)
            values[label.type_id].append(value := label.correction or text)
            if not self.options.wide:
                name, page = self.types[label.type_id].name, int(reading.page[label.start])
                origin = [label.source, label.accepted, round(label.confidence, 4)]
                self.write_row([*fixed, name, value, text, page, *origin])
        if self.options.wide:
            # An empty cell means "none" only as far as the text is known.
            annex = ranges.from_mask(document.filing.in_annex)
            share = round(ranges.size(ranges.subtract(annex, unknown)) / (ranges.size(annex) or 1), 3)
            cells = [BETWEEN_VALUES.join(dict.fromkeys(values[pk])) for pk in self.types]
            self.write_row([*fixed, document.finished, share, *cells])


class Csv(Table):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        # Without the byte-order mark, Excel garbles accents.
        path = self.folder.new(self.folder.data_name("values", ".csv"))
        self._rows = csv.writer(self.enter_context(path.open("w", encoding="utf-8-sig", newline="")))
        self.write_row(self.header())

    def write_row(self, row: list[Cell]) -> None:
        self._rows.writerow([never_a_formula(cell) if isinstance(cell, str) else cell for cell in row])


class Workbook(Table):
    """Values stay text, since 1.234 is another number in each language."""

    def __init__(self, *args: Any) -> None:
        import xlsxwriter

        super().__init__(*args)
        # Its working files go where the export's are cleared away if it fails.
        settings = {"constant_memory": True, "use_zip64": True, "tmpdir": str(self.folder.path.parent)}
        self._book = xlsxwriter.Workbook(self.folder.new(self.folder.data_name("values", ".xlsx")), settings)
        self._bold = self._book.add_format({"bold": True})
        self._start_sheet()

    def _start_sheet(self) -> None:
        number = len(self._book.worksheets()) + 1
        self._sheet = self._book.add_worksheet("Values" if number == 1 else f"Values {number}")
        self.callback(self._sheet.row_data_fh.close)
        self._sheet.freeze_panes(1, 1)
        self._sheet.set_row(0, None, self._bold)
        for column, name in enumerate(self.header()):
            narrow = name in ("year", "language", "cluster", "side", "page", "accepted", "finished")
            self._sheet.set_column(column, column, 10 if narrow else 26)
        self._row = 0
        self.write_row(self.header())

    def write_row(self, row: list[Cell]) -> None:
        if self._row == SHEET_ROWS:
            self._start_sheet()
        for column, cell in enumerate(row):
            if isinstance(cell, str) and cell:
                if len(cell) > CELL_CHARACTERS:
                    self.tally.not_held[f"cells that were cut at {CELL_CHARACTERS:,} characters"] += 1
                self._sheet.write_string(self._row, column, cell[:CELL_CHARACTERS])
            elif cell not in (None, ""):
                self._sheet.write(self._row, column, cell)
        self._row += 1

    def finish(self) -> None:
        from xlsxwriter.exceptions import FileCreateError

        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from error
