"""Writes a run's findings: each document whole, only where they changed, and never over a later run's."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from hashlib import blake2b
from typing import Any

import orjson
from django.db import transaction
from django.db.models import F

from annexa.models import Project
from clustering.rows import in_batches, insert_rows
from ingest.models import Document
from labeling.knowledge import dump_known
from labeling.models import Propagation, PropagationClock, Proposal, SlotConflict, UnknownPassage
from labeling.propagation.documents import Case, Findings, Origin
from labeling.propagation.loading import Entry
from labeling.propagation.settings import PropagationSettings

_PROPOSAL_FIELDS = (
    *("document", "entity_type", "start", "end", "text", "confidence", "suggestion", "odd_shape"),
    *("source_document", "source_start", "source_end"),
)
_PASSAGE_FIELDS = ("project", "document", "start", "end", "text", "score", "entity_type", "wording")
Rows = list[tuple[Any, ...]]


class Superseded(Exception):
    """Another pass, which read later labels, has completed or is certain to follow."""


class Run:
    """Begin it before reading any label: its number then says how new its labels are."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._owed: dict[int, set[tuple[int, int, int]]] = defaultdict(set)
        with transaction.atomic():
            PropagationClock.objects.get_or_create(project=project)
            self._clock = PropagationClock.objects.filter(project=project)
            self._clock.update(last_started=F("last_started") + 1)
            self.number = self._clock.get().last_started
        project.refresh_from_db(fields=["overrides"])
        self._threshold = project.settings_for(PropagationSettings).threshold

    def spare(self, document_ids: Sequence[int], unread: Collection[int]) -> None:
        """Leave a document to the full pass if this run would cost it a label that an unread source may have given."""
        fields = ("source_document", "document", "entity_type", "start", "end")
        for ids in in_batches(document_ids) if unread else ():
            labels = Proposal.objects.filter(document__in=ids, suggestion=False).order_by()
            for source, document, type_id, start, end in labels.values_list(*fields):
                if source is None or source in unread:
                    self._owed[document].add((type_id, start, end))

    def store(
        self, batch: Sequence[tuple[Entry, Case]], findings: Sequence[Findings], disowned: Mapping[int | None, set[int]]
    ) -> None:
        """`disowned` has, by cluster, the sources whose labels may only be suggested there."""
        rows = {
            entry.id: self._rows(entry, case, found, disowned.get(entry.cluster, ()))
            for (entry, case), found in zip(batch, findings, strict=True)
        }
        for pk in rows.keys() & self._owed.keys():
            placed = {row[1:4] for row in rows[pk][1] if not row[_PROPOSAL_FIELDS.index("suggestion")]}
            if self._owed[pk] - placed:
                del rows[pk]
        with transaction.atomic():
            self._lock()
            current = dict(Document.objects.filter(pk__in=rows).values_list("pk", "reading"))
            stored = Propagation.objects.filter(document__in=rows)
            states = {pk: (run, digest) for pk, run, digest in stored.values_list("document", "run", "digest")}
            changed = []
            for entry, _ in batch:
                run, digest = states.get(entry.id, (0, ""))
                if current.get(entry.id) == entry.reading and run < self.number and digest != rows[entry.id][0][-1]:
                    changed.append(entry.id)
            stored.filter(run__lt=self.number).update(run=self.number)
            if changed:
                self._replace(changed, [rows[pk] for pk in changed])

    def complete(self, conflicts: Sequence[SlotConflict]) -> None:
        """For a pass over the whole project."""
        with transaction.atomic():
            self._lock()
            self._check_references(
                {pk for one in conflicts for pk in (one.document_id, one.other_document_id)},
                {pk for one in conflicts for pk in (one.entity_type_id, one.other_entity_type_id)},
            )
            self.project.slot_conflicts.all().delete()
            SlotConflict.objects.bulk_create(conflicts, batch_size=500)
            self._clock.update(last_completed=self.number)

    def clear(self, document_ids: Sequence[int]) -> None:
        with transaction.atomic():
            self._lock()
            older = Propagation.objects.filter(document__in=document_ids, run__lt=self.number)
            ids = list(older.values_list("document", flat=True))
            for model in (Proposal, UnknownPassage, Propagation):
                model.objects.filter(document__in=ids).delete()

    def _lock(self) -> None:
        clock = self._clock.select_for_update().first()
        if clock is None or clock.last_completed > self.number:
            raise Superseded

    def _rows(
        self, entry: Entry, case: Case, found: Findings, disowned: Collection[int]
    ) -> tuple[tuple[Any, ...], Rows, Rows]:
        def is_withdrawn(origin: Origin | None) -> bool:
            return origin.document_id in disowned if origin else bool(disowned)

        text = case.filing.reading.text
        proposals = [
            (
                *(entry.id, type_id, start, end, text(start, end)),
                *(confidence, confidence < self._threshold or is_withdrawn(origin), odd_shape),
                *(origin or (None, None, None)),
            )
            for type_id, start, end, confidence, odd_shape, origin in found.guesses
        ]
        passages = [
            (self.project.pk, entry.id, start, end, text(start, end), score, type_id, wording)
            for start, end, score, type_id, wording in found.leads
        ]
        known = orjson.dumps(dump_known(found.known)).decode()
        digest = blake2b(repr((entry.reading, known, proposals, passages)).encode(), digest_size=16).hexdigest()
        return (entry.id, entry.reading, known, self.number, digest), proposals, passages

    def _replace(self, ids: list[int], rows: list[tuple[tuple[Any, ...], Rows, Rows]]) -> None:
        proposals = [row for _, of_document, _ in rows for row in of_document]
        passages = [row for _, _, of_document in rows for row in of_document]
        self._check_references(
            {row[-3] for row in proposals}, {row[1] for row in proposals} | {r[-2] for r in passages}
        )
        Proposal.objects.filter(document__in=ids).delete()
        UnknownPassage.objects.filter(document__in=ids).delete()
        insert_rows(Propagation, ("document", "reading", "known", "run", "digest"), (row[0] for row in rows), key=1)
        insert_rows(Proposal, _PROPOSAL_FIELDS, proposals)
        insert_rows(UnknownPassage, _PASSAGE_FIELDS, passages)

    def _check_references(self, document_ids: set[int | None], type_ids: set[int | None]) -> None:
        """Deleting a source or a type queues another pass, so this one can stop."""
        for rows, ids in (
            (self.project.documents, document_ids),
            (self.project.entity_types, type_ids),
        ):
            if rows.filter(pk__in=[pk for pk in ids if pk]).count() < len(ids - {None}):
                raise Superseded
