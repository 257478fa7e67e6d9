"""Loads all that selection needs of a project, reading tokens only for documents that have changed."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.utils import timezone

from annexa.models import Project
from annexa.progress import Progress
from clustering.rows import in_batches, update_rows
from ingest.models import StoredReading
from labeling.annotation.left_out import left_out_titles
from labeling.models import Annotation, Pin
from labeling.selection.coverage import Coverage
from labeling.selection.per_cluster import ClusterPlan, Member, plan_cluster
from labeling.selection.phrases import Wording, stamp_for, wording_of
from labeling.selection.routing import OUT_OF_THE_QUEUE

_BATCH = 200
# Opening, skimming and finishing a document take about as long as reading this many tokens.
_TOKENS_OF_OVERHEAD = 1000
# A document read with a mean confidence of 93% is worth half a clean one.
_QUALITY_POWER = 10


class Candidate(NamedTuple):
    sha256: str
    pk: int
    revision: int
    reading_id: int
    language: str
    tokens: int
    quality: float
    cluster: int | None
    subcluster: int | None


@dataclass(frozen=True)
class Pool:
    """Documents are in the order of their content hashes, so that no tie depends on names or on arrival."""

    documents: list[Candidate]
    wordings: list[Wording]
    left_out: Mapping[int, Collection[str]]  # section titles, by document id
    # These are positions in `documents`.
    finished: list[int]
    unavailable: set[int]
    pinned: list[int]
    in_hand: list[int]

    def coverage(self) -> Coverage:
        """With the finished documents taken."""
        clusters = [document.cluster for document in self.documents]
        subclusters = [document.subcluster for document in self.documents]
        coverage = Coverage([wording.phrases for wording in self.wordings], [clusters, subclusters])
        for row in self.finished:
            coverage.take(row)
        return coverage

    def preference(self, *, by_reading_time: bool) -> np.ndarray:
        quality = np.array([document.quality for document in self.documents])
        tokens = np.array([document.tokens for document in self.documents])
        preference = np.maximum(quality, 0.01) ** _QUALITY_POWER
        preference[list(self.unavailable)] = 0
        return preference / (_TOKENS_OF_OVERHEAD + tokens) if by_reading_time else preference

    @cached_property
    def plans(self) -> list[ClusterPlan]:
        finished, clusters = set(self.finished), defaultdict(list)
        cleanest_first = sorted(enumerate(self.documents), key=lambda entry: -entry[1].quality)
        for row, document in cleanest_first:
            if document.cluster is not None:
                subtitles = frozenset(self.wordings[row].subtitles.tolist())
                member = Member(row, subtitles, row in finished, row not in self.unavailable)
                clusters[document.cluster].append(member)
        return [plan_cluster(members) for members in clusters.values() if len(members) > 1]


def load_pool(project: Project, progress: Progress) -> Pool:
    rows = project.documents.read().values_list(
        *("sha256", "pk", "revision", "reading", "language", "annex_tokens", "quality"),
        *("placement__cluster", "placement__subcluster"),
    )
    documents = sorted(map(Candidate._make, rows))
    left_out = left_out_titles(project)
    wordings = _wordings(project, documents, left_out, progress)
    documents = [document for document in documents if document.reading_id in wordings]
    row_of = {document.pk: row for row, document in enumerate(documents)}

    def rows_of(document_ids: Collection[int]) -> list[int]:
        return [row_of[pk] for pk in document_ids if pk in row_of]

    annotations = Annotation.objects.filter(document__project=project).values_list("document", flat=True)
    canonical = annotations.filter(purpose=Annotation.Purpose.CANONICAL)
    unavailable = set(rows_of(annotations.filter(OUT_OF_THE_QUEUE)))
    pinned = rows_of(Pin.objects.filter(document__project=project).order_by("made").values_list("pk", flat=True))
    in_hand = rows_of(canonical.filter(leased_until__gt=timezone.now()).order_by("started"))
    return Pool(
        documents,
        [wordings[document.reading_id] for document in documents],
        left_out,
        rows_of(canonical.filter(state=Annotation.State.FINISHED).order_by("finished", "document__sha256")),
        unavailable,
        [row for row in pinned if row not in unavailable],
        [row for row in in_hand if row not in unavailable],
    )


def _wordings(
    project: Project, documents: list[Candidate], left_out: Mapping[int, Collection[str]], progress: Progress
) -> dict[int, Wording]:
    """By reading id. That of a document which was deleted or read again meanwhile may be missing."""
    stored = project.documents.read().values_list("reading", "reading__wording")
    wordings = {reading: Wording.unpack(packed) for reading, packed in stored if packed}
    stale = {
        document.reading_id: document
        for document in documents
        if document.reading_id not in wordings
        or wordings[document.reading_id].stamp != stamp_for(document.revision, left_out.get(document.pk, ()))
    }
    for number, batch in enumerate(in_batches(stale, _BATCH)):
        progress(number * _BATCH, len(stale), "Comparing wording")
        rows = []
        for reading in StoredReading.objects.filter(pk__in=batch):
            document = stale[reading.pk]
            wordings[reading.pk] = wording_of(reading.filing(), document.revision, left_out.get(document.pk, ()))
            rows.append((wordings[reading.pk].pack(), reading.pk))
        with transaction.atomic():
            update_rows(StoredReading, ["wording", "id"], rows)
    return wordings
