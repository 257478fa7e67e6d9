"""Chooses the passages of a document that a training format can hold without teaching anything false."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ingest.masking import bare_words, wording_key
from labeling.export.exported import ExportedDocument
from labeling.export.layout import to_mask
from labeling.export.report import Tally
from labeling.export.sentences import sentence_edges
from labeling.knowledge import Span
from labeling.ranges import Ranges


@dataclass(frozen=True)
class Rules:
    max_tokens: int
    cap: int = 0
    joined: bool = True  # neighbouring sentences form one passage, up to `max_tokens`
    partly_known: bool = False  # the format can mark single tokens as unknown
    by_page: bool = False


@dataclass(frozen=True)
class Chosen:
    passages: list[tuple[int, int]]
    labels: list[Span]  # the layer's, within the passages
    unknown: NDArray[np.bool_]  # for any type of the layer


class Layer:
    """The entity types or the passage types of an export. Unknown is reckoned for each layer apart."""

    def __init__(self, type_ids: Sequence[int], rules: Rules, tally: Tally, main: bool) -> None:
        self.type_ids, self.rules, self.tally, self.main = type_ids, rules, tally, main
        self._copies: Counter[int] = Counter()

    def choose(self, document: ExportedDocument, keep_whole: Collection[Span] = ()) -> Chosen:
        reading, rules, tally = document.reading, self.rules, self.tally
        labels = [label for label in document.labels if label.type_id in self.type_ids]
        whole = [(label.start, label.end) for label in (*labels, *keep_whole)]
        edges = sentence_edges(document.filing, whole, rules.max_tokens, rules.by_page)
        starts, sizes = edges[:-1], np.diff(edges)
        unknown_by_types = self._unknown_by_types(document)
        unknown = np.logical_or.reduce(list(unknown_by_types.values()))
        if not len(reading):
            return Chosen([], [], unknown)
        unknown_counts = np.add.reduceat(unknown, starts, dtype=np.intp)
        kept = unknown_counts < (sizes if rules.partly_known else 1)
        if self.main:
            annex = document.filing.in_annex
            dropped = unknown | np.repeat(~kept, sizes)
            tally.count_text(document.language, int(annex.sum()), int((dropped & annex).sum()))
        self._count_costs(unknown_by_types, starts, unknown_counts)

        sentence_of = (np.searchsorted(edges, [label.start for label in labels], "right") - 1).astype(np.intp)
        tally.not_held["labels in sentences that hold unknown text"] += int((~kept[sentence_of]).sum())
        if rules.by_page:
            crossing = kept & (reading.page[starts] != reading.page[edges[1:] - 1])
            tally.not_held["labels that cross pages, or share a sentence with one"] += int(crossing[sentence_of].sum())
            kept &= ~crossing
        if rules.cap and document.side in ("", "train"):
            self._apply_cap(document, labels, edges.tolist(), kept)
        held = [label for label, is_kept in zip(labels, kept[sentence_of].tolist(), strict=True) if is_kept]
        passages = self._join(document, starts[kept].tolist(), edges[1:][kept].tolist())
        tally.count_labels(held, document.side)
        tally.passages[document.side] += len(passages)
        return Chosen(passages, held, unknown)

    def _unknown_by_types(self, document: ExportedDocument) -> dict[tuple[int, ...], NDArray[np.bool_]]:
        sharing = defaultdict(list)
        for type_id in self.type_ids:
            sharing[tuple(document.known[type_id])].append(type_id)
        return {tuple(ids): ~to_mask(known, len(document.reading)) for known, ids in sharing.items()}

    def _count_costs(
        self,
        unknown_by_types: dict[tuple[int, ...], NDArray[np.bool_]],
        starts: NDArray[np.intp],
        unknown_counts: NDArray[np.intp],
    ) -> None:
        self.tally.sentences_known += int((unknown_counts == 0).sum())
        if len(unknown_by_types) > 1:
            spoilt = np.array([np.logical_or.reduceat(mask, starts) for mask in unknown_by_types.values()])
            alone = (spoilt & (spoilt.sum(axis=0) == 1)).sum(axis=1)
            self.tally.sentences_lost_to.update(dict(zip(unknown_by_types, alone.tolist(), strict=True)))

    def _apply_cap(
        self, document: ExportedDocument, labels: list[Span], edges: list[int], kept: NDArray[np.bool_]
    ) -> None:
        """Sentences are alike if they differ only in numbers, dates and entities. People's documents stay whole."""
        words = bare_words(document.reading.words)
        for label in labels:
            if self.tally.types[label.type_id].is_passage:
                words[label.start] += f"<{label.type_id}>"
            else:
                words[label.start : label.end] = [f"<{label.type_id}>", *[""] * (label.end - label.start - 1)]
        for index, (start, end) in enumerate(pairwise(edges)):
            if kept[index]:
                key = hash(wording_key(words[start:end]))
                self._copies[key] += 1
                if self._copies[key] > self.rules.cap and not document.finished:
                    kept[index] = False
                    self.tally.capped += 1

    def _join(self, document: ExportedDocument, starts: list[int], ends: list[int]) -> Ranges:
        if not self.rules.joined:
            return list(zip(starts, ends, strict=True))
        reading = document.reading
        sections = {heading.start for heading in document.filing.headings}
        passages: Ranges = []
        for start, end in zip(starts, ends, strict=True):
            if (
                passages
                and passages[-1][1] == start
                and end - passages[-1][0] <= self.rules.max_tokens
                and start < reading.body_end
                and not (start in sections and start - passages[-1][0] > self.rules.max_tokens / 2)
                and not (self.rules.by_page and reading.page[start] != reading.page[start - 1])
            ):
                start = passages.pop()[0]
            passages.append((start, end))
        return passages
