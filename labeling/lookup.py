"""Loads people's and the machine's work on documents, with the same few queries for any number of them."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import F, QuerySet

from annexa.models import Project
from labeling import ranges
from labeling.knowledge import Knowledge, MachinesWork, PeoplesWork, Span, combine, load_known
from labeling.models import Annotation, Label, Propagation, Proposal, Rejection


def passage_flags(project: Project) -> dict[int, bool]:
    return dict(project.entity_types.values_list("pk", "is_passage"))


def work_in(annotations: QuerySet[Annotation]) -> dict[int, PeoplesWork]:
    """By document id, so at most one annotation of each document."""
    labels, rejections = defaultdict(list), defaultdict(set)
    for document, type_id, start, end, accepted, confidence, correction, source in (
        Label.objects.filter(annotation__in=annotations)
        .order_by("start", "entity_type")
        .values_list(
            *("annotation__document", "entity_type", "start", "end"),
            *("accepted", "confidence", "correction", "source_document"),
        )
    ):
        sureness = 1.0 if confidence is None else confidence
        labels[document].append(
            Span(
                type_id,
                start,
                end,
                "propagated" if accepted else "human",
                sureness,
                accepted,
                False,
                correction,
                source,
            )
        )
    for document, type_id, start, end in Rejection.objects.filter(annotation__in=annotations).values_list(
        "annotation__document", "entity_type", "start", "end"
    ):
        rejections[document].add((type_id, start, end))
    return {
        document: PeoplesWork(
            labels[document],
            rejections[document],
            load_known(checked),
            state == Annotation.State.FINISHED,
            ranges.union(doubted),
        )
        for document, checked, state, doubted in annotations.values_list("document", "checked", "state", "doubted")
    }


def canonical_annotations() -> QuerySet[Annotation]:
    """One that still refers to an earlier reading is left out until its labels have been moved over."""
    return Annotation.objects.filter(purpose=Annotation.Purpose.CANONICAL, reading=F("document__reading"))


def finished_audits() -> QuerySet[Annotation]:
    return Annotation.objects.filter(
        purpose=Annotation.Purpose.AUDIT, state=Annotation.State.FINISHED, reading=F("document__reading")
    )


def peoples_work(document_ids: Collection[int]) -> dict[int, PeoplesWork]:
    return work_in(canonical_annotations().filter(document__in=document_ids))


def machines_work(document_ids: Collection[int]) -> dict[int, MachinesWork]:
    rows = Propagation.objects.filter(document__in=document_ids, reading=F("document__reading")).values_list(
        "document", "known"
    )
    proposals = defaultdict(list)
    for document, type_id, start, end, confidence, suggestion, source in Proposal.objects.filter(
        document__in=document_ids
    ).values_list("document", "entity_type", "start", "end", "confidence", "suggestion", "source_document"):
        proposals[document].append(Span(type_id, start, end, "propagated", confidence, False, suggestion, "", source))
    return {document: MachinesWork(proposals[document], load_known(known)) for document, known in rows}


def knowledge_of(
    project: Project, document_ids: Collection[int], *, propagated: bool = True, least_confidence: float = 0
) -> dict[int, Knowledge]:
    people = peoples_work(document_ids)
    machine = machines_work(document_ids) if propagated else {}
    flags = passage_flags(project)
    return {
        pk: combine(people.get(pk, PeoplesWork()), machine.get(pk, MachinesWork()), flags, least_confidence)
        for pk in document_ids
    }
