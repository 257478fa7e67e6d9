"""A random sample that people label blind, and propagation's precision and recall on it."""

from dataclasses import dataclass
from random import SystemRandom

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annexa.errors import Refusal
from annexa.models import Project
from labeling import ranges
from labeling.knowledge import Key
from labeling.lookup import canonical_annotations, finished_audits, knowledge_of, work_in
from labeling.models import Annotation
from labeling.review.scores import Estimate, checked_in, estimate
from labeling.review.second_opinions import not_begun
from labeling.selection.routing import waiting_documents
from labeling.workflow import queue_changed, sources_changed

MOST_AUDITED = 500


@dataclass(frozen=True)
class Comparison:
    """Propagation against the auditor, on one document."""

    document_id: int
    right: set[Key]
    wrong: set[Key]
    missed: set[Key]
    silent: set[Key]  # missed in text that was not marked unknown


@dataclass(frozen=True)
class Score:
    name: str
    right: int
    wrong: int
    missed: int
    silent_misses: int
    precision: Estimate | None
    recall: Estimate | None


@dataclass(frozen=True)
class AuditReport:
    documents: int
    overall: Score
    by_type: list[Score]


def audits_of(project: Project) -> QuerySet[Annotation]:
    return Annotation.objects.filter(document__project=project, purpose=Annotation.Purpose.AUDIT)


@transaction.atomic
def draw_sample(project: Project, count: int) -> int:
    """Add up to `count` documents, from all whose labels only propagation gives. Returns how many were added."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    if audits_of(project).count() + count > MOST_AUDITED:
        raise Refusal(f"An audit holds at most {MOST_AUDITED} documents.")
    # Whoever has begun a document has seen it filled in, and is still to be handed it.
    begun = Q(leased_until__gt=timezone.now()) | Q(user__isnull=False, revision__gt=0)
    in_hand = canonical_annotations().filter(begun).values("document")
    population = list(
        waiting_documents(project).filter(annex_tokens__gt=0).exclude(pk__in=in_hand).values_list("pk", "reading")
    )
    if not population:
        raise Refusal("No document is left to draw: all are finished, skipped, being labelled or in the audit already.")
    drawn = SystemRandom().sample(population, min(count, len(population)))
    Annotation.objects.bulk_create(
        Annotation(document_id=document, reading_id=reading, purpose=Annotation.Purpose.AUDIT)
        for document, reading in drawn
    )
    _sample_changed(project)
    return len(drawn)


@transaction.atomic
def withdraw_unstarted(project: Project) -> None:
    """All of them or none, since leaving out the awkward ones would flatter the figures."""
    not_begun(audits_of(project)).delete()
    _sample_changed(project)


def _sample_changed(project: Project) -> None:
    """Propagation learns from decisions in the review grid, except in the sample's documents."""
    queue_changed(project)
    sources_changed(project)


def compare(project: Project, least_confidence: float = 0) -> list[Comparison]:
    """What an export would hold now, against the audit. A document that someone has since finished tests nothing."""
    audited = work_in(finished_audits().filter(document__project=project))
    comparisons = []
    for pk, knowledge in knowledge_of(project, sorted(audited), least_confidence=least_confidence).items():
        if knowledge.finished:
            continue
        audit = audited[pk]
        found = checked_in(((span.type_id, span.start, span.end) for span in knowledge.labels), audit.checked)
        truth = checked_in(((span.type_id, span.start, span.end) for span in audit.labels), audit.checked)
        missed = truth - found
        silent = {key for key in missed if ranges.covers(knowledge.known[key[0]], *key[1:])}
        comparisons.append(Comparison(pk, truth & found, found - truth, missed, silent))
    return comparisons


def audit_report(project: Project, least_confidence: float = 0) -> AuditReport | None:
    """None until a document of the audit is finished."""
    return report_on(project, compare(project, least_confidence))


def report_on(project: Project, comparisons: list[Comparison]) -> AuditReport | None:
    if not comparisons:
        return None
    names = dict(project.entity_types.values_list("pk", "name"))
    by_type = [_score(name, comparisons, {pk}) for pk, name in names.items()]
    return AuditReport(len(comparisons), _score("All types", comparisons, set(names)), by_type)


def _score(name: str, comparisons: list[Comparison], type_ids: set[int]) -> Score:
    counts = [
        [sum(key[0] in type_ids for key in keys) for keys in (each.right, each.wrong, each.missed, each.silent)]
        for each in comparisons
    ]
    right, wrong, missed, silent = map(sum, zip(*counts, strict=True))
    precision = estimate([(row[0], row[0] + row[1]) for row in counts])
    recall = estimate([(row[0], row[0] + row[2]) for row in counts])
    return Score(name, right, wrong, missed, silent, precision, recall)
