"""Loads a project's documents as the engine's cases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from annexa.models import Project
from ingest.models import StoredReading
from labeling.annotation.left_out import left_out_titles
from labeling.annotation.sections import left_out_ranges
from labeling.knowledge import PeoplesWork
from labeling.lookup import canonical_annotations, work_in
from labeling.models import Annotation
from labeling.propagation.documents import Case, Mark

TOKENS_PER_BATCH = 120_000
DOCUMENTS_PER_BATCH = 200


class Entry(NamedTuple):
    """A read document, without its tokens."""

    id: int
    reading: int
    cluster: int | None
    author: int | None
    language: str
    size: int


@dataclass(frozen=True)
class Standing:
    """What people have done on a document, in brief."""

    finished: bool
    # Whether anyone labelled or rejected something there, and did not merely accept.
    corrected: bool


class Holdings:
    """A project's documents at one moment, in an order that depends only on their contents."""

    def __init__(self, project: Project) -> None:
        rows = project.documents.read().filter(reading__isnull=False).order_by("sha256", "name")
        fields = ("pk", "reading", "placement__cluster", "placement__subcluster", "language", "annex_tokens")
        self.entries = list(map(Entry._make, rows.values_list(*fields)))
        self._left_out = left_out_titles(project)
        audited = Annotation.objects.filter(document__project=project, purpose=Annotation.Purpose.AUDIT)
        self._annotations = (
            canonical_annotations().filter(document__project=project).exclude(document__in=audited.values("document"))
        )
        self._annotation_ids = dict(self._annotations.values_list("reading", "pk"))

    def standings(self) -> dict[int, Standing]:
        """For each document that has something to teach."""

        def having(**conditions: object) -> set[int]:
            return set(self._annotations.filter(**conditions).values_list("document", flat=True).distinct())

        finished = having(state=Annotation.State.FINISHED)
        corrected = having(labels__accepted=False) | having(rejections__isnull=False)
        touched = finished | corrected | having(labels__accepted=True)
        return {pk: Standing(pk in finished, pk in corrected) for pk in touched}

    def batches(self, entries: Sequence[Entry], teaching: bool = False) -> Iterator[list[tuple[Entry, Case]]]:
        batch: list[Entry] = []
        tokens = 0
        for entry in entries:
            batch.append(entry)
            tokens += entry.size
            if tokens >= TOKENS_PER_BATCH or len(batch) == DOCUMENTS_PER_BATCH:
                yield self._load(batch, teaching)
                batch, tokens = [], 0
        if batch:
            yield self._load(batch, teaching)

    def cases(self, entries: Sequence[Entry], teaching: bool = False) -> Iterator[Case]:
        return (case for batch in self.batches(entries, teaching) for _, case in batch)

    def _load(self, entries: list[Entry], teaching: bool) -> list[tuple[Entry, Case]]:
        readings = StoredReading.objects.defer("features").in_bulk([entry.reading for entry in entries])
        ids = [self._annotation_ids[entry.reading] for entry in entries if entry.reading in self._annotation_ids]
        work = work_in(canonical_annotations().filter(pk__in=ids))
        loaded = []
        for entry in entries:
            if entry.reading not in readings:
                continue
            filing, people = readings[entry.reading].filing(), work.get(entry.id, PeoplesWork())
            case = Case(
                entry.id,
                filing,
                entry.cluster,
                entry.author,
                labels=[Mark(label.type_id, label.start, label.end) for label in people.labels],
                rejections=sorted(map(Mark._make, people.rejections)),
                # Until it is finished, a document's unlabelled text may still get a label.
                checked=people.checked if people.finished or not teaching else {},
                left_out=left_out_ranges(filing, self._left_out.get(entry.id, ())),
            )
            loaded.append((entry, case))
        return loaded
