"""Reads the documents that wait. Any number of processes, on any machines, may do so at once.

Nothing is claimed, so a crash leaves nothing to release. Each process draws its own random order, skips what has been
read meanwhile, and loses no more than a few files' work when another stores them first.
"""

import random
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

from django.db import transaction
from django.db.models import Q

from annexa.errors import Refusal
from annexa.jobs import documents_changed
from annexa.models import Project
from annexa.progress import Progress
from annexa.recovery import has_idle_machine
from ingest.intake import queue_reading
from ingest.metadata.apply import match_table
from ingest.models import Document, lock_documents_of
from ingest.originals import on_this_machine
from ingest.packing import PackedFiling, pack_filing
from ingest.readers.pool import Task, read_files
from ingest.readers.settings import ReadingSettings
from ingest.store import store_first_readings

# Clustering starts on the first documents, so that people can label while the rest are read.
FIRST_BATCH = 300
FIRST_BATCH_SECONDS = 60
HEAD_START = 5
_DRAWN_AT_ONCE = 8
_STORE_EVERY_SECONDS = 1
_FEW_FILES = 20


def read_waiting(project: Project, progress: Progress, add_more: Callable[[], None] | None = None) -> dict[str, int]:
    """`add_more` is called once those that wait now are in hand, so that the processes start up while it works."""
    match_table(project)
    run = _Run(project, progress)
    try:
        run.read_all(add_more)
    finally:
        # Even after an attempt that read nothing: the one before may have been killed just short of this point.
        if project.documents.read().exists():
            documents_changed(project)
    match_table(project)
    return {"read": run.read, "refused": run.refused}


class _Run:
    def __init__(self, project: Project, progress: Progress) -> None:
        self.project, self.progress = project, progress
        self.read = self.refused = 0
        self.waiting = self.total = project.documents.waiting().count()
        self.in_hand: dict[int, tuple[Document, ExitStack]] = {}
        self.unstored: list[tuple[Document, PackedFiling]] = []
        self.started = self.stored_at = time.monotonic()
        self.first_batch_out = False

    def read_all(self, add_more: Callable[[], None] | None) -> None:
        settings = self.project.settings_for(ReadingSettings)
        try:
            with closing(read_files(self.all_tasks(add_more), pack_filing, settings, tick=self.tick)) as outcomes:
                for outcome in outcomes:
                    document, local_copy = self.in_hand.pop(outcome.key)
                    local_copy.close()
                    if outcome.refusal:
                        self.refuse(document, outcome.refusal)
                    else:
                        self.unstored.append((document, outcome.result))
                    self.store_when_due()
        finally:
            for _, local_copy in self.in_hand.values():
                local_copy.close()
            self.store()

    def all_tasks(self, add_more: Callable[[], None] | None) -> Iterator[Task]:
        drawn: set[int] = set()
        if add_more:
            # Any more would be read out of turn, and keep the rest of the files waiting.
            if self.waiting <= HEAD_START:
                yield from self.tasks(drawn)
            add_more()
            match_table(self.project)
            self.waiting = self.project.documents.waiting().count()
            self.started = time.monotonic()
        yield from self.tasks(drawn)

    def tasks(self, drawn: set[int]) -> Iterator[Task]:
        waiting = self.project.documents.waiting()
        while ids := [pk for pk in waiting.values_list("pk", flat=True) if pk not in drawn]:
            random.shuffle(ids)
            drawn.update(ids)
            for start in range(0, len(ids), _DRAWN_AT_ONCE):
                for document in Document.objects.filter(pk__in=ids[start : start + _DRAWN_AT_ONCE]):
                    if document.state != Document.State.WAITING:
                        continue
                    local_copy = ExitStack()
                    try:
                        path = local_copy.enter_context(on_this_machine(document.original))
                    except Refusal as refusal:
                        self.refuse(document, str(refusal))
                        continue
                    self.in_hand[document.pk] = document, local_copy
                    yield Task(document.pk, path)

    def refuse(self, document: Document, reason: str) -> None:
        """Its duplicates are refused with it, each in its own right."""
        with transaction.atomic():
            lock_documents_of(self.project)
            if Document.objects.select_for_update().waiting().filter(pk=document.pk, sha256=document.sha256):
                with_copies = Document.objects.filter(Q(pk=document.pk) | Q(same_as=document))
                with_copies.update(state=Document.State.REFUSED, refusal=reason, same_as=None)
        self.refused += 1
        self.waiting -= 1

    def store_when_due(self) -> None:
        now = time.monotonic()
        if now - self.stored_at < _STORE_EVERY_SECONDS:
            return
        self.store()
        self.waiting = self.project.documents.waiting().count()
        if self.waiting >= _FEW_FILES and has_idle_machine("reading"):
            queue_reading(self.project)
        enough = self.read >= FIRST_BATCH or (self.read >= _FEW_FILES and now - self.started > FIRST_BATCH_SECONDS)
        if enough and self.waiting > self.read and not self.first_batch_out:
            self.first_batch_out = True
            documents_changed(self.project)

    def store(self) -> None:
        batch, self.unstored = self.unstored, []
        if batch:
            store_first_readings(batch)
        self.read += len(batch)
        self.stored_at = time.monotonic()

    def tick(self, under_way: float) -> None:
        self.store_when_due()
        # What other processes read counts as done, and what is uploaded meanwhile adds to the total.
        total = self.total = max(self.total, self.read + self.refused + self.waiting)
        done = min(total - self.waiting + len(self.unstored) + under_way, total)
        if total < _FEW_FILES:
            # A count of a few long scans would stand still for minutes, and tell nothing of the time left.
            self.progress(int(100 * done / max(total, 1)), 100, "Reading, in percent")
        else:
            self.progress(int(done), total, "Reading")
