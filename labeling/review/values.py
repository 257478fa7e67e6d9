"""The propagated values that await a decision, a screenful at a time."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.lookups import Exact

from annexa.models import Project
from clustering.models import Placement
from labeling import ranges
from labeling.knowledge import load_known
from labeling.lookup import canonical_annotations
from labeling.models import Annotation, Label, Proposal, Rejection

# As many as a laptop shows without scrolling.
CARDS = 20
# Identical values are grouped among this many of the most doubtful, which bounds the cost of a screen.
WINDOW = 700
_SURE = 0.95

Kind = Literal["suggested", "propagated", "labelled", "unlabelled"]
# The place in the order after which a screen begins. Unlike a page number, it holds as decisions shorten the list.
Cursor = tuple[float, float, float]


class Value(NamedTuple):
    kind: Kind
    document_id: int
    reading_id: int
    type_id: int
    start: int
    end: int
    text: str
    confidence: float | None = None
    odd_shape: bool = False
    source_document_id: int | None = None
    source_start: int | None = None
    source_end: int | None = None
    pk: int = 0
    author: str | None = None
    around: tuple[str, ...] = ()  # the wording on each side of an unlabelled copy


@dataclass(frozen=True)
class Scope:
    project: Project
    type_id: int | None = None
    cluster_id: int | None = None
    only: str = ""  # "suggested" or "propagated"
    text: str = ""  # one string, whose values are then shown singly

    def narrow(self, document: str) -> Q:
        """For rows with a type and a text, whose document is found at that path."""
        wanted = Q(text=self.text) if self.text else Q()
        if not self.cluster_id:
            return (
                wanted & Q(entity_type__project=self.project) & (Q(entity_type=self.type_id) if self.type_id else Q())
            )
        members = Placement.objects.filter(cluster=self.cluster_id, cluster__project=self.project)
        # Adding 0 keeps SQLite from reading the type's index, which holds far more rows than any cluster.
        of_type = Q(Exact(F("entity_type") + 0, self.type_id)) if self.type_id else Q()
        return wanted & of_type & Q(**{f"{document}__in": members.values("document")})


@dataclass(frozen=True)
class Screen:
    groups: list[list[Value]]  # each holds identical values, the most doubtful first
    upcoming: list[Value]  # those that the next screen will picture
    after: Cursor | None  # where the next screen begins; None on the last
    more_copies: Sequence[str] = ()  # the strings that may have more unlabelled copies than are shown


def to_be_audited() -> QuerySet[Annotation, int]:
    """The ids of documents whose labels review hides, since whoever audits one must not have seen them."""
    audits = Annotation.objects.filter(purpose=Annotation.Purpose.AUDIT, state=Annotation.State.OPEN)
    return audits.values_list("document", flat=True)


def undecided(scope: Scope, among: QuerySet[Proposal] | None = None) -> QuerySet[Proposal]:
    """`among` is a part of the scope's proposals."""
    canonical = {"annotation__document": OuterRef("document"), "annotation__purpose": Annotation.Purpose.CANONICAL}
    labels = Label.objects.filter(
        **canonical,
        start__lt=OuterRef("end"),
        end__gt=OuterRef("start"),
        entity_type__is_passage=OuterRef("entity_type__is_passage"),
    )
    rejections = Rejection.objects.filter(
        **canonical, start=OuterRef("start"), end=OuterRef("end"), entity_type=OuterRef("entity_type")
    )
    wanted = scope.narrow("document") if among is None else Q(pk__in=among.values("pk"))
    proposals = Proposal.objects.filter(wanted, document__propagation__reading=F("document__reading"))
    if scope.only:
        proposals = proposals.filter(suggestion=scope.only == "suggested")
    return proposals.filter(~Exists(labels), ~Exists(rejections)).exclude(document__in=to_be_audited())


def values_of(proposals: QuerySet[Proposal]) -> list[Value]:
    rows = proposals.values_list(
        *("suggestion", "document", "document__reading", "entity_type", "start", "end", "text"),
        *("confidence", "odd_shape", "source_document", "source_start", "source_end", "pk"),
    )
    return [Value("suggested" if row[0] else "propagated", *row[1:]) for row in rows]


def unchecked(values: list[Value]) -> list[Value]:
    """Without those in text that a person has checked since the last run."""
    annotations = canonical_annotations().filter(document__in={value.document_id for value in values})
    checked = {document: load_known(stored) for document, stored in annotations.values_list("document", "checked")}
    return [
        value
        for value in values
        if not ranges.overlaps(checked.get(value.document_id, {}).get(value.type_id, ()), value.start, value.end)
    ]


def doubtful_first(scope: Scope, after: Cursor | None) -> Screen:
    window = _window(scope, after)
    while not (values := unchecked(window)) and len(window) == WINDOW:
        window = _window(scope, _place_of(window[-1]))
    groups = [[value] for value in values] if scope.text else grouped(values)
    shown, upcoming = groups[:CARDS], [group[0] for group in groups[CARDS : 2 * CARDS]]
    if upcoming:
        return Screen(shown, upcoming, _place_of(shown[-1][0]))
    return Screen(shown, [], _place_of(window[-1]) if len(window) == WINDOW else None)


def _window(scope: Scope, after: Cursor | None) -> list[Value]:
    if scope.cluster_id:
        # No index orders a cluster's values, and sorting them all costs less than looking up decisions on them all.
        first = _in_order(Proposal.objects.filter(scope.narrow("document")), after)[: 2 * WINDOW]
        if len(window := values_of(_in_order(undecided(scope, first), None)[:WINDOW])) == WINDOW:
            return window
    window = []
    # One query for each shape, so that both read the index in its order.
    for odd in (True, False):
        proposals = undecided(scope).filter(odd_shape__in=[odd])
        if after and after[0] == odd:
            proposals = proposals.filter(confidence__gte=after[1])
        if not after or odd <= after[0]:
            window += values_of(_in_order(proposals, after)[: WINDOW - len(window)])
    return window


def _in_order(proposals: QuerySet[Proposal], after: Cursor | None) -> QuerySet[Proposal]:
    if after:
        odd, confidence, pk = after
        later = Q(odd_shape=bool(odd)) & (Q(confidence__gt=confidence) | Q(confidence=confidence, pk__gt=pk))
        proposals = proposals.filter(later | Q(odd_shape=False) if odd else later)
    return proposals.order_by("-odd_shape", "confidence", "pk")


def _place_of(value: Value) -> Cursor:
    return int(value.odd_shape), value.confidence or 0, value.pk


def grouped(values: Iterable[Value]) -> list[list[Value]]:
    """One card decides for its whole group, so a doubtful value joins only those that are doubtful in the same way."""
    groups = defaultdict(list)
    for value in values:
        doubt = None
        if value.confidence is not None and value.confidence < _SURE:
            # With no label to follow, nothing says that two of them fill the same slot.
            doubt = round(value.confidence, 1), value.source_document_id or -value.pk, value.source_start
        groups[value.kind, value.type_id, value.text, doubt, value.around].append(value)
    return list(groups.values())


def first_type_to_review(project: Project, type_ids: Sequence[int], only: str) -> int | None:
    waiting = (pk for pk in type_ids if undecided(Scope(project, pk, only=only)).exists())
    return next(waiting, next(iter(type_ids), None))
