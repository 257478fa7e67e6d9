"""What the training formats share: a file for each side and layer, and IOB2 tags."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from labeling.export.exported import ExportedDocument
from labeling.export.formats.writer import Writer
from labeling.export.options import SIDES
from labeling.export.passages import Chosen, Layer, Rules
from labeling.knowledge import Span


class TrainingWriter(Writer):
    """Passage types may hold entities, so they get files of their own."""

    suffix = ""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        groups = [[pk for pk, one in self.types.items() if one.is_passage == flag] for flag in (False, True)]
        groups = list(filter(None, groups))
        self.layers = [Layer(ids, self.rules(self.is_passages(ids)), self.tally, ids is groups[0]) for ids in groups]

    def rules(self, passages: bool) -> Rules:
        return Rules(self.options.max_tokens, self.options.cap)

    def is_passages(self, type_ids: Collection[int]) -> bool:
        return any(self.types[pk].is_passage for pk in type_ids)

    def keep_whole(self, document: ExportedDocument, layer: Layer) -> Collection[Span]:
        return ()

    def write(self, document: ExportedDocument, layer: Layer, chosen: Chosen) -> None:
        raise NotImplementedError

    def add(self, document: ExportedDocument) -> None:
        written = False
        for layer in self.layers:
            chosen = layer.choose(document, self.keep_whole(document, layer))
            if chosen.passages:
                self.write(document, layer, chosen)
                written = True
        self.tally.documents[document.side] += written

    def data_name(self, layer: Layer, side: str) -> str:
        stem = side or ("test" if self.options.source == "audit" else "train")
        if layer.main:
            return self.folder.data_name(stem, self.suffix)
        return self.folder.extra_name(
            f"passages{self.suffix}" if self.folder.single_file else f"passages/{stem}{self.suffix}"
        )

    def data_names(self) -> Iterator[str]:
        sides = [side for side, share in zip(SIDES, self.options.shares, strict=False) if share] or [""]
        return (self.data_name(layer, side) for layer in self.layers for side in sides)

    def tag_names(self, layer: Layer) -> list[str]:
        return ["O", *(f"{part}-{self.types[pk].name}" for pk in layer.type_ids for part in "BI")]


def tag_numbers(document: ExportedDocument, layer: Layer, chosen: Chosen) -> NDArray[np.int32]:
    """For each token, its place in `tag_names`."""
    tags = np.zeros(len(document.reading), np.int32)
    for label in chosen.labels:
        begin = 2 * layer.type_ids.index(label.type_id) + 1
        tags[label.start : label.end] = begin + 1
        tags[label.start] = begin
    return tags
