"""Takes files into a project, where they wait to be read."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from django.db import transaction

from annexa.errors import Refusal
from annexa.jobs import enqueue
from annexa.models import Job, Project
from annexa.progress import Progress, silent
from ingest.metadata.apply import load_table, match_table
from ingest.metadata.matching import set_back, told_apart
from ingest.metadata.table import Row, read_table
from ingest.models import Document, DocumentQuerySet, lock_documents_of
from ingest.originals import STORED_AT_ONCE, start_storing
from ingest.sources import FilingFile, Found, IgnoredFile, RefusedFile, TableFile

READING_JOB = "ingest.waiting.read_waiting"
READING_TITLE = "Reading files"
_BATCH = 250
State = Document.State


class _Stored(NamedTuple):
    name: str
    sha256: str = ""
    original: str = ""
    refusal: str = ""


@dataclass
class Receipt:
    """What became of the files. It holds only ids and names, so that it stays small for a whole register."""

    document_ids: set[int] = field(default_factory=set)
    already_read: set[int] = field(default_factory=set)
    # By name, since a table that is named as the metadata may also lie in the folder.
    table_rows: set[str] = field(default_factory=set)
    ignored: list[str] = field(default_factory=list)
    job: Job | None = None


def queue_reading(project: Project) -> Job:
    return enqueue(project, READING_JOB, READING_TITLE, queue="reading")


def take_in(
    project: Project,
    files: Iterable[Found],
    progress: Progress = silent,
    *,
    queue: bool = True,
    receipt: Receipt | None = None,
) -> Receipt:
    """Store the files. Giving the same ones again adds nothing, and retries the refused.

    Their reading is queued, unless the caller is going to do it.
    """
    receipt = receipt or Receipt()
    stored = _store(project, files, progress, receipt)
    while batch := list(islice(stored, _BATCH)):
        _admit(project, batch, receipt, queue)
    # The reading pairs the table with the documents; without one, duplicates still need their rows.
    if queue and not receipt.job:
        match_table(project)
    return receipt


def take_in_table(project: Project, rows: Sequence[Row], receipt: Receipt) -> None:
    load_table(project, rows)
    receipt.table_rows.update(row.name for row in rows)


def _store(project: Project, files: Iterable[Found], progress: Progress, receipt: Receipt) -> Iterator[_Stored]:
    """In their order. Several are under way at once, since each mostly waits for the disk or for S3."""
    under_way: deque[tuple[str, Future[tuple[str, str]] | str]] = deque()

    def oldest() -> _Stored:
        name, outcome = under_way.popleft()
        return _Stored(name, refusal=outcome) if isinstance(outcome, str) else _Stored(name, *outcome.result())

    for count, found in enumerate(files):
        progress(count, 0, "Storing files")
        if isinstance(found, FilingFile):
            under_way.append((found.name, start_storing(project, found.file)))
        elif isinstance(found, RefusedFile):
            under_way.append((found.name, found.reason))
        else:
            try:
                if isinstance(found, TableFile):
                    take_in_table(project, read_table(found.file.read()), receipt)
                elif isinstance(found, IgnoredFile):
                    receipt.ignored.append(found.name)
                project.documents.refused().filter(name=found.name, original="").delete()
            except Refusal as refusal:
                under_way.append((found.name, str(refusal)))
        if len(under_way) > STORED_AT_ONCE:
            yield oldest()
    while under_way:
        yield oldest()


@transaction.atomic
def _admit(project: Project, batch: Sequence[_Stored], receipt: Receipt, queue: bool) -> None:
    lock_documents_of(project)
    names = [name for file in batch for name in (file.name, told_apart(file.name, file.sha256))]
    by_name = {document.name: document for document in project.documents.filter(name__in=names)}
    given: dict[str, Document] = {}
    for file in batch:
        name, other_name = file.name, told_apart(file.name, file.sha256)
        holder = by_name.get(name)
        if other_name in by_name:
            name = other_name
        elif holder and holder.sha256 != file.sha256:
            # A mended file takes the place of the refused one of its name, unless the two came together.
            if holder.state != State.REFUSED or name in given or holder.pk in receipt.document_ids:
                name = other_name
            elif holder.original:
                _keep_refused(holder)
        document = given[name] = by_name.setdefault(name, Document(project=project, name=name, state=State.REFUSED))
        if document.state == State.REFUSED:
            document.sha256, document.original, document.refusal = file.sha256, file.original, file.refusal

    unread = [document for document in given.values() if document.state == State.REFUSED]
    _line_up(project, unread)
    receipt.document_ids.update(document.pk for document in given.values())
    receipt.already_read.update(document.pk for document in given.values() if document.state == State.READ)
    if queue and any(document.state == State.WAITING for document in given.values()):
        receipt.job = queue_reading(project)


def _keep_refused(document: Document) -> None:
    """It stays listed under another name, since the file that takes its place may be a different filing."""
    Document.objects.get_or_create(
        project_id=document.project_id,
        name=set_back(document.name, document.sha256),
        defaults={name: getattr(document, name) for name in ("sha256", "original", "state", "refusal")},
    )


def _line_up(project: Project, documents: Sequence[Document]) -> None:
    """Save new or refused documents. Each that has a file now waits to be read, or is the duplicate of another."""
    same_content = project.documents.filter(sha256__in={document.sha256 for document in documents})
    first = {other.sha256: other for other in same_content if other.state in (State.WAITING, State.READ)}
    for document in documents:
        if document.original:
            earlier = first.setdefault(document.sha256, document)
            document.state, document.refusal = State.WAITING if earlier is document else State.DUPLICATE, ""
    copies = [document for document in documents if document.state == State.DUPLICATE]
    _save([document for document in documents if document.state != State.DUPLICATE])
    for copy in copies:
        copy.same_as = first[copy.sha256]
    _save(copies)


def _save(documents: Sequence[Document]) -> None:
    known = [document for document in documents if document.pk]
    Document.objects.bulk_create([document for document in documents if not document.pk])
    Document.objects.bulk_update(known, ["sha256", "original", "state", "refusal", "same_as"])


def retry(project: Project, documents: DocumentQuerySet, *, queue: bool = True) -> Job | None:
    """Have the refused ones among the documents read again. Those whose file was never stored stay refused."""
    job = None
    ids = list(documents.refused().exclude(original="").order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), _BATCH):
        with transaction.atomic():
            lock_documents_of(project)
            _line_up(project, list(project.documents.refused().filter(pk__in=ids[start : start + _BATCH])))
            job = queue_reading(project) if queue else None
    return job
