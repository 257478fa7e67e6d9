"""What every format does."""

from contextlib import ExitStack
from typing import BinaryIO

from labeling import ranges
from labeling.export.exported import ExportedDocument, Types
from labeling.export.options import ExportOptions
from labeling.export.output import Folder
from labeling.export.report import Tally


class Writer(ExitStack):
    """Enter it, `add` each document, then `finish`. Leaving it closes its files."""

    def __init__(self, folder: Folder, types: Types, options: ExportOptions, tally: Tally) -> None:
        super().__init__()
        self.folder, self.types, self.options, self.tally = folder, types, options, tally
        self._files: dict[str, BinaryIO] = {}

    def add(self, document: ExportedDocument) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        pass

    def file(self, name: str) -> BinaryIO:
        if name not in self._files:
            self._files[name] = self.enter_context(self.folder.new(name).open("wb", buffering=1 << 18))
        return self._files[name]

    def has(self, name: str) -> bool:
        return name in self._files

    def count_whole(self, document: ExportedDocument, unknown: ranges.Ranges) -> None:
        """For formats that hold a document as a whole. Its unknown text counts as dropped."""
        self.tally.documents[document.side] += 1
        self.tally.count_labels(document.labels, document.side)
        annex = ranges.from_mask(document.filing.in_annex)
        self.tally.count_text(document.language, ranges.size(annex), ranges.size(ranges.intersect(annex, unknown)))
