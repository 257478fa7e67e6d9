"""How far second opinions agree with the documents' own labels, and the settling of their differences."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, QuerySet

from annexa.errors import Conflict
from annexa.models import Project
from labeling.annotation import edits
from labeling.annotation.changes import Operation
from labeling.knowledge import Key, Known, load_known
from labeling.lookup import canonical_annotations, passage_flags
from labeling.models import Annotation, EntityType, Label, Settlement
from labeling.review.scores import Difference, checked_in, differences
from labeling.review.second_opinions import second_opinions


@dataclass(frozen=True)
class _Opinion:
    labels: set[Key]
    checked: Known


@dataclass(frozen=True)
class Pair:
    """Two people's labels in the text of one document that both checked."""

    document_id: int
    first: set[Key]  # as they were before any difference was settled
    second: set[Key]
    unsettled: list[Difference]


@dataclass(frozen=True)
class Agreement:
    entity_type: EntityType | None  # None for all types together
    both: int
    first_only: int
    second_only: int

    @property
    def f1(self) -> float | None:
        """Kappa would need a count of the ranges that neither labelled, which has no meaning."""
        labels = 2 * self.both + self.first_only + self.second_only
        return 2 * self.both / labels if labels else None


def pairs_of(project: Project, document_id: int | None = None) -> list[Pair]:
    done = second_opinions(project).filter(state=Annotation.State.FINISHED, reading=F("document__reading"))
    done = done.filter(document=document_id) if document_id else done
    seconds = _opinions(done)
    firsts = _opinions(canonical_annotations().filter(document__in=done.values("document")))
    is_passage, settled = passage_flags(project), defaultdict[int, list[Settlement]](list)
    settlements = Settlement.objects.filter(second_opinion__in=done, reading=F("second_opinion__reading"))
    for settlement in settlements.annotate(document_id=F("second_opinion__document")).order_by("-pk"):
        settled[settlement.document_id].append(settlement)
    return [_pair(pk, firsts[pk], seconds[pk], settled[pk], is_passage) for pk in sorted(seconds) if pk in firsts]


def _opinions(annotations: QuerySet[Annotation]) -> dict[int, _Opinion]:
    """By document id. Bare ranges, since the page compares every pair."""
    labels = defaultdict(set)
    for row in Label.objects.filter(annotation__in=annotations).values_list(
        "annotation", "entity_type", "start", "end"
    ):
        labels[row[0]].add(row[1:])
    rows = annotations.values_list("pk", "document", "checked")
    return {document: _Opinion(labels[pk], load_known(checked)) for pk, document, checked in rows}


def _pair(
    document_id: int, one: _Opinion, other: _Opinion, settlements: list[Settlement], is_passage: dict[int, bool]
) -> Pair:
    counted = checked_in(one.labels | other.labels, one.checked, other.checked)
    first, second = one.labels & counted, other.labels & counted

    def within(settlement: Settlement, layer: bool, start: int, end: int) -> bool:
        return settlement.is_passage == layer and settlement.start < end and start < settlement.end

    unsettled = [
        each
        for each in differences(first, second, is_passage)
        if not any(within(settlement, each.is_passage, each.start, each.end) for settlement in settlements)
    ]
    for settlement in settlements:
        first = {key for key in first if not within(settlement, is_passage[key[0]], *key[1:])}
        first |= {(type_id, start, end) for type_id, start, end in settlement.first_labels if type_id in is_passage}
    return Pair(document_id, first, second, unsettled)


def agreement_by_type(project: Project, pairs: list[Pair]) -> list[Agreement]:
    """The last one is for all types together."""
    counts = [Counter[int]() for _ in range(3)]
    for pair in pairs:
        parts = pair.first & pair.second, pair.first - pair.second, pair.second - pair.first
        for count, keys in zip(counts, parts, strict=True):
            count.update(key[0] for key in keys)
    rows = [Agreement(kind, *(count[kind.pk] for count in counts)) for kind in project.entity_types.all()]
    return [*rows, Agreement(None, *(count.total() for count in counts))]


@transaction.atomic
def settle(project: Project, user: User, document_id: int, at: tuple[bool, int, int], take_second: bool) -> Settlement:
    """`at` is the difference's layer, start and end. Taking the second opinion changes the document's labels."""
    second_opinion = second_opinions(project).select_for_update(of=["self"]).filter(document=document_id).first()
    unsettled = [each for pair in pairs_of(project, document_id) for each in pair.unsettled]
    difference = next((each for each in unsettled if (each.is_passage, each.start, each.end) == at), None)
    if not difference or not second_opinion:
        raise Conflict("That difference has been settled or changed meanwhile.")
    operations = [Operation("remove", document_id, *key) for key in difference.first]
    operations += [Operation("add", document_id, *key) for key in difference.second]
    return Settlement.objects.create(
        second_opinion=second_opinion,
        reading_id=second_opinion.reading_id,
        is_passage=difference.is_passage,
        start=difference.start,
        end=difference.end,
        first_labels=difference.first,
        edit=edits.edit_documents(project, user, operations) if take_second else "",
        made_by=user,
    )


@transaction.atomic
def unsettle(project: Project, user: User, settlement: Settlement) -> None:
    if settlement.edit:
        edits.undo(project, user, settlement.edit)
    settlement.delete()
