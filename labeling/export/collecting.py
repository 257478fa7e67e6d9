"""Reads the documents of an export from the database, a batch at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from django.db.models import QuerySet

from annexa.errors import Refusal
from annexa.models import Project
from ingest.models import Document, with_filings
from ingest.originals import on_this_machine
from ingest.reading import Filing, PageKind
from labeling import ranges
from labeling.export.exported import ExportedDocument, ExportedType, Types
from labeling.export.layout import tokens_on
from labeling.export.options import ExportOptions
from labeling.knowledge import MachinesWork, PeoplesWork, combine
from labeling.lookup import finished_audits, machines_work, passage_flags, peoples_work, work_in

if TYPE_CHECKING:
    from PIL.Image import Image

BATCH_DOCUMENTS = 200
BATCH_PAGES = 3000


class Listed(NamedTuple):
    name: str
    id: int
    page_count: int
    cluster: int | None
    subcluster: int | None


def chosen_types(project: Project, options: ExportOptions) -> dict[int, ExportedType]:
    types = {one.pk: ExportedType(one.name, one.is_passage, one.colour) for one in project.entity_types.all()}
    names = [one.name for one in types.values()]
    if missing := [name for name in (*options.types, *options.leave_out) if name not in names]:
        raise Refusal(f"There is no entity type '{missing[0]}'. The types are: {', '.join(names) or 'none yet'}.")
    wanted = set(options.types or names) - set(options.leave_out)
    if not wanted and (names or options.kind.for_training):
        raise Refusal("There is no entity type to export." + ("" if names else " Label a document first."))
    return {pk: one for pk, one in types.items() if one.name in wanted}


def chosen_documents(project: Project, options: ExportOptions) -> QuerySet[Document]:
    documents = project.documents.read()
    if options.languages:
        present = set(documents.values_list("language", flat=True).distinct())
        if missing := [language for language in options.languages if language not in present]:
            raise Refusal(f"No document is in '{missing[0]}'. The languages are: {', '.join(sorted(present - {''}))}.")
        documents = documents.filter(language__in=options.languages)
    if options.clusters:
        if absent := set(options.clusters) - set(project.clusters.values_list("pk", flat=True)):
            raise Refusal(f"The project has no cluster {min(absent)}.")
        documents = documents.filter(placement__cluster__in=options.clusters)
    if options.source == "audit":
        documents = documents.filter(pk__in=finished_audits().values("document"))
        if not documents.exists():
            raise Refusal("No audit document has been finished. Draw a sample on the Audit page, and label it.")
    return documents


def list_documents(project: Project, options: ExportOptions) -> list[Listed]:
    """By name, sorted here because databases differ on that order."""
    columns = ("name", "pk", "page_count", "placement__cluster", "placement__subcluster")
    return sorted(Listed(*row) for row in chosen_documents(project, options).values_list(*columns).iterator())


def exported_documents(
    project: Project, listed: Sequence[Listed], types: Types, options: ExportOptions, sides: Mapping[int, str]
) -> Iterator[ExportedDocument]:
    is_passage = passage_flags(project)
    held_out = () if options.propagated_in_test else ("dev", "test")
    for batch in _batches(listed):
        ids = list(batch)
        people = {} if options.source == "audit" else peoples_work(ids)
        audits = work_in(finished_audits().filter(document__in=ids))
        propagated = [pk for pk in ids if options.source == "all" and sides.get(pk) not in held_out]
        machine = machines_work(propagated)
        documents = Document.objects.in_bulk(ids)
        for document, filing in with_filings((documents[pk] for pk in ids), len(ids)):
            pk = document.pk
            work = people.get(pk, PeoplesWork())
            if audited := pk in audits and not work.finished:
                work = _with_audit(work, audits[pk], is_passage)
            knowledge = combine(work, machine.get(pk, MachinesWork()), is_passage, options.least_confidence)
            exported = ExportedDocument(
                pk,
                document.name,
                filing,
                [label for label in knowledge.labels if label.type_id in types],
                {type_id: knowledge.known[type_id] for type_id in types},
                {type_id: work.checked[type_id] for type_id in types if type_id in work.checked},
                knowledge.finished,
                audited,
                document.language,
                batch[pk].cluster,
                batch[pk].subcluster,
                sides.get(pk, ""),
                document.company_id,
                document.company_name,
                document.year,
                document.metadata,
                partial(_page_images, document, filing),
            )
            if PageKind.UNREADABLE in filing.page_kinds:
                _forget_unreadable_pages(exported)
            yield exported


def _batches(listed: Sequence[Listed]) -> Iterator[dict[int, Listed]]:
    batch: dict[int, Listed] = {}
    pages = 0
    for one in listed:
        batch[one.id] = one
        pages += one.page_count
        if len(batch) == BATCH_DOCUMENTS or pages >= BATCH_PAGES or one is listed[-1]:
            yield batch
            batch, pages = {}, 0


def _with_audit(work: PeoplesWork, audit: PeoplesWork, is_passage: Mapping[int, bool]) -> PeoplesWork:
    """An audit fills in a document that nobody else has finished. The document's own labels come first."""
    labels = list(work.labels)
    for label in audit.labels:
        layer = [(own.start, own.end) for own in work.labels if is_passage[own.type_id] == is_passage[label.type_id]]
        if not ranges.overlaps(layer, label.start, label.end):
            labels.append(label)
    disputed = [(label.start, label.end) for label in audit.labels if label not in labels]
    checked = {
        pk: ranges.union(work.checked.get(pk, ()), ranges.subtract(audit.checked.get(pk, ()), disputed))
        for pk in work.checked.keys() | audit.checked.keys()
    }
    doubted = ranges.union(work.doubted, audit.doubted, disputed)
    return replace(work, labels=labels, checked=checked, finished=True, doubted=doubted)


def _forget_unreadable_pages(document: ExportedDocument) -> None:
    kinds = enumerate(document.filing.page_kinds, 1)
    unreadable = tokens_on(document.reading, (number for number, kind in kinds if kind == PageKind.UNREADABLE))
    lost = [one for one in document.labels if not one.by_person and ranges.overlaps(unreadable, one.start, one.end)]
    document.labels = [label for label in document.labels if label not in lost]
    # What such a label held on a readable page is not outside an entity.
    unknown = ranges.union(unreadable, [(label.start, label.end) for label in lost])
    document.known = {pk: ranges.subtract(known, unknown) for pk, known in document.known.items()}
    document.checked = {pk: ranges.subtract(checked, unreadable) for pk, checked in document.checked.items()}


def _page_images(document: Document, filing: Filing, numbers: Iterable[int], width: int) -> Iterator["Image"]:
    from ingest.plain_page import draw_page
    from ingest.readers.render import page_image

    if not document.original:
        yield from (draw_page(filing.reading, number, width, None) for number in numbers)
        return
    try:
        with on_this_machine(document.original) as path:
            for number in numbers:
                yield page_image(path, filing.reading.pages[number - 1], width)
    except Refusal as refusal:
        raise Refusal(f"{document.name}: {refusal}") from refusal
