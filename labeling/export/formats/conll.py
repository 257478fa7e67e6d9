"""CoNLL: a token and its IOB2 tag on each line, and an empty line after each sentence."""

import re
from dataclasses import replace
from functools import cached_property

import numpy as np

from labeling.export.exported import ExportedDocument
from labeling.export.formats.training import TrainingWriter, tag_numbers
from labeling.export.passages import Chosen, Layer, Rules

DOCUMENT_START = "-DOCSTART- -X- O O\n\n"
_SPACE = re.compile(r"\s")


class Conll(TrainingWriter):
    suffix = ".conll"

    def rules(self, passages: bool) -> Rules:
        return replace(super().rules(passages), joined=False)

    @cached_property
    def _line_ends(self) -> dict[Layer, np.ndarray]:
        names: dict[int, str] = {}
        plain = {one.name for one in self.types.values()}
        for pk, one in self.types.items():
            name = "_".join(one.name.split())
            while name != one.name and (name in plain or name in names.values()):
                name += "_"
            names[pk] = name
            if name != one.name:
                self.tally.warnings.append(f"A CoNLL tag holds no space, so {one.name} is written as {name}.")
        return {
            layer: np.array([" O\n", *(f" {part}-{names[pk]}\n" for pk in layer.type_ids for part in "BI")], object)
            for layer in self.layers
        }

    def write(self, document: ExportedDocument, layer: Layer, chosen: Chosen) -> None:
        words = document.reading.words
        line_ends = self._line_ends[layer][tag_numbers(document, layer, chosen)].tolist()
        pieces = [""] * (2 * len(words))
        pieces[::2], pieces[1::2] = words, line_ends
        if _SPACE.search("".join(words)):
            for index, word in enumerate(words):
                if _SPACE.search(word):
                    pieces[2 * index : 2 * index + 2] = _divided(word, line_ends[index]), ""
        sentences = ("".join(pieces[2 * start : 2 * end]) + "\n" for start, end in chosen.passages)
        self.file(self.data_name(layer, document.side)).write("".join([DOCUMENT_START, *sentences]).encode())

    def finish(self) -> None:
        for name in self.data_names():
            self.file(name)


def _divided(word: str, line_end: str) -> str:
    """A token with a no-break space in it becomes several."""
    first, *others = word.split() or ["_"]
    return first + line_end + "".join(other + line_end.replace(" B-", " I-", 1) for other in others)
