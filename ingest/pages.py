"""What people can put right about a document's pages."""

from collections.abc import Collection
from contextlib import closing

from annexa.errors import Conflict, Refusal
from annexa.jobs import enqueue
from annexa.models import Job, Project
from annexa.progress import Progress
from ingest.headings.detect import find_headings
from ingest.headings.signals.choice import turned_on
from ingest.models import Document
from ingest.originals import on_this_machine
from ingest.packing import pack_filing
from ingest.readers.pool import Again, Task, read_files
from ingest.readers.settings import LANGUAGE_NAMES, ReadingSettings
from ingest.reading import Filing, PageKind
from ingest.store import store_revision

READ_AGAIN_JOB = "ingest.pages.read_again"


def _check_pages(document: Document, pages: Collection[int]) -> None:
    if not pages:
        raise Refusal("Choose at least one page.")
    if missing := [number for number in pages if not 1 <= number <= document.page_count]:
        raise Refusal(f"{document.name} has no page {missing[0]}.")


def set_page_kind(document: Document, pages: Collection[int], kind: PageKind) -> None:
    """The tokens stay as they are. Headings are found anew, since only annex pages have them."""
    _check_pages(document, pages)
    filing = document.filing()
    kinds = [kind if number in pages else old for number, old in enumerate(filing.page_kinds, 1)]
    store_revision(document, pack_filing(Filing(filing.reading, kinds, find_headings(filing.reading, kinds))))
    if turned_on() and document.original:
        # The neural signals are too slow to wait for.
        _queue_reading(document, f"Finding the headings of {document.name[-150:]}", (), "")


def request_reading_again(document: Document, pages: Collection[int], language: str = "") -> Job:
    """Have the pages read by OCR, whatever text they hold. Without a language, it is detected."""
    _check_pages(document, pages)
    if not document.original:
        raise Refusal(f"{document.name} was generated without a file, so there is nothing to read again.")
    if language and language not in LANGUAGE_NAMES:
        raise Refusal(f"Choose a language among {', '.join(LANGUAGE_NAMES)}.")
    return _queue_reading(document, f"Reading {document.name[-150:]} again", pages, language)


def _queue_reading(document: Document, title: str, pages: Collection[int], language: str) -> Job:
    return enqueue(
        document.project,
        READ_AGAIN_JOB,
        title,
        queue="reading",
        document_id=document.pk,
        pages=sorted(set(pages)),
        language=language,
    )


def read_again(project: Project, progress: Progress, document_id: int, pages: list[int], language: str) -> None:
    """A repeat gives the same tokens, and so no further version."""

    def tick(share: float) -> None:
        progress(int(100 * share), 100, "Reading, in percent")

    settings = project.settings_for(ReadingSettings)
    while document := project.documents.read().filter(pk=document_id).first():
        with on_this_machine(document.original) as path:
            task = Task(document.pk, path, Again(document.filing(), pages, language))
            with closing(read_files([task], pack_filing, settings, tick=tick)) as outcomes:
                outcome = next(outcomes)
        if outcome.refusal:
            raise Refusal(f"{document.name} keeps its earlier reading. {outcome.refusal}")
        try:
            return store_revision(document, outcome.result)
        except Conflict:
            continue  # Someone changed the document meanwhile, and their change has to be built on.
    return None
