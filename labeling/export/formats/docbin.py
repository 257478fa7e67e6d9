"""spaCy's DocBin. Unknown tokens are missing, which spaCy neither learns from nor scores."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from annexa.errors import Refusal
from labeling.export.exported import ExportedDocument
from labeling.export.formats.training import TrainingWriter
from labeling.export.passages import Chosen, Layer, Rules
from labeling.knowledge import Span

try:
    from spacy import tokens as spacy_tokens
    from spacy.strings import get_string_id
    from spacy.vocab import Vocab
except ImportError as error:
    raise Refusal("The spacy format needs spaCy: pip install 'annexa[spacy]'") from error

MISSING, INSIDE, OUTSIDE, BEGIN = range(4)
# spaCy loads a DocBin whole, and reads a folder of them as one corpus.
MOST_TOKENS = 1_500_000
# Span groups cannot mark text as unknown. So only the files of fully known passages use the key that spancat reads.
TRAINING_KEY, OTHER_KEY = "sc", "passages"


@dataclass
class Part:
    docs: spacy_tokens.DocBin = field(default_factory=lambda: spacy_tokens.DocBin(["ENT_IOB", "ENT_TYPE"]))
    tokens: int = 0
    number: int = 1


class DocBins(TrainingWriter):
    """Fills in the DocBin's arrays, which is several times as fast as making a `Doc` for `DocBin.add`."""

    suffix = ".spacy"

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._parts: dict[str, Part] = defaultdict(Part)
        self._no_spans: dict[str, bytes] = {}

    def rules(self, passages: bool) -> Rules:
        return replace(super().rules(passages), partly_known=not passages)

    def keep_whole(self, document: ExportedDocument, layer: Layer) -> Collection[Span]:
        return [label for label in document.labels if self.types[label.type_id].is_passage]

    def write(self, document: ExportedDocument, layer: Layer, chosen: Chosen) -> None:
        name, reading = self.data_name(layer, document.side), document.reading
        if self._parts[name].tokens >= MOST_TOKENS:
            self._save(name, more=True)
        part, for_spans = self._parts[name], self.is_passages(layer.type_ids)
        columns = np.zeros((len(reading), 3), np.uint64)
        columns[:, 0] = np.fromiter(map(get_string_id, reading.words), np.uint64, len(reading))
        if not for_spans:
            columns[:, 1] = np.where(chosen.unknown, MISSING, OUTSIDE)
            for label in chosen.labels:
                columns[label.start : label.end, 1] = INSIDE
                columns[label.start, 1] = BEGIN
                columns[label.start : label.end, 2] = get_string_id(self.types[label.type_id].name)
        spans = self.keep_whole(document, layer)
        docs = part.docs
        for start, end in chosen.passages:
            docs.tokens.append(columns[start:end].copy())
            docs.spaces.append(reading.space[start:end].reshape(-1, 1).copy())
            docs.strings.update(reading.words[start:end])
            docs.cats.append({})
            docs.flags.append({"has_unknown_spaces": False})
            within = [span for span in spans if start <= span.start < end]
            key = TRAINING_KEY if for_spans else OTHER_KEY
            docs.span_groups.append(
                self._span_groups(document, start, end, within, key) if within or for_spans else b""
            )
            part.tokens += end - start

    def _span_groups(self, document: ExportedDocument, start: int, end: int, spans: list[Span], key: str) -> bytes:
        if not spans and key in self._no_spans:
            return self._no_spans[key]
        reading = document.reading
        doc = spacy_tokens.Doc(Vocab(), reading.words[start:end], reading.space[start:end].tolist())
        doc.spans[key] = [
            spacy_tokens.Span(doc, span.start - start, span.end - start, self.types[span.type_id].name)
            for span in spans
        ]
        if not spans:
            self._no_spans[key] = doc.spans.to_bytes()
        return doc.spans.to_bytes()

    def _save(self, name: str, more: bool) -> None:
        part = self._parts[name]
        part.docs.strings.update(one.name for one in self.types.values())
        several = more or part.number > 1
        part.docs.to_disk(self.folder.new(f"{name}/{part.number:04}.spacy" if several else name))
        self._parts[name] = Part(number=part.number + 1)
        if several and not more:
            self.tally.warnings.append(f"{name} is a folder of {part.number} files, which spacy train reads as one.")

    def finish(self) -> None:
        for name in self.data_names():
            self._save(name, more=False)
