"""The strings that people labelled, each with all its labels and its unlabelled copies, to show where they drifted."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from django.db.models import Count, F, Min, Q, QuerySet
from django.db.models import Value as Constant

from labeling.models import Annotation, Label, Proposal
from labeling.models.annotations import start_of_text
from labeling.review import values
from labeling.review.copies import copies_in, strings_to_seek
from labeling.review.values import Cursor, Scope, Screen, Value, grouped, to_be_audited

_STRINGS = 6
# The overview looks for copies in this many documents, and offers the rest as a search of their own.
_DOCUMENTS_SEARCHED = 36
_COPY_CARDS = 3
# Likewise, it looks for propagated values of the strings only among the least confident.
_PROPOSALS_SEARCHED = 4000
_PROPOSALS = 120
_SEARCH_BATCH = 50
_KIND_ORDER = ("labelled", "unlabelled", "propagated", "suggested")


def strings_first(scope: Scope, after: Cursor | None) -> Screen:
    """Strings that have several types come first, and then the commonest."""
    rows = _ranked_strings(scope, after)
    texts = [text for text, *_ in rows[:_STRINGS]]
    labelled = _labelled_values(_labels_on(scope, texts))
    copies, more_copies = _first_copies(scope, labelled)
    groups = [group[: values.WINDOW] for group in grouped(labelled) + copies] + _proposed(scope, texts)
    groups.sort(key=lambda group: (texts.index(group[0].text), _KIND_ORDER.index(group[0].kind), -len(group)))
    cursor = rows[_STRINGS - 1][1:] if len(rows) > _STRINGS else None
    return Screen(groups, [], cursor, [text for text in texts if text in more_copies])


def _ranked_strings(scope: Scope, after: Cursor | None) -> list[tuple[str, int, int, int]]:
    """One more than a screen holds, each with its place in the order."""
    labels = _labels(scope)
    if scope.type_id:
        labels = _labels_beginning(scope, Label.objects.filter(entity_type=scope.type_id).values(head=start_of_text()))
    ranked = labels.values("text").annotate(
        types=Count("entity_type", distinct=True), count=Count("pk"), first=Min("pk")
    )
    if scope.type_id:
        ranked = ranked.alias(own=Count("pk", filter=Q(entity_type=scope.type_id))).filter(own__gt=0)
    if after:
        types, count, first = after
        ranked = ranked.filter(
            Q(types__lt=types) | Q(types=types, count__lt=count) | Q(types=types, count=count, first__gt=first)
        )
    ordered = ranked.order_by("-types", "-count", "first")
    return list(ordered.values_list("text", "types", "count", "first")[: _STRINGS + 1])


def _proposed(scope: Scope, texts: list[str]) -> list[list[Value]]:
    weakest = Proposal.objects.filter(scope.narrow("document")).order_by("confidence", "pk")
    # No string is odd for a type that people gave it, and saying so lets the index be read in its order.
    weakest = weakest.filter(odd_shape__in=[False]) if scope.type_id else weakest
    proposals = values.undecided(scope, weakest[:_PROPOSALS_SEARCHED]).filter(text__in=texts)
    found = values.unchecked(values.values_of(proposals.order_by("confidence", "pk")[:_PROPOSALS]))
    return grouped(found)[:_STRINGS]


def _first_copies(scope: Scope, labelled: list[Value]) -> tuple[list[list[Value]], set[str]]:
    """From the documents that label a string least. Also gives the strings that may have further copies."""
    labels = Counter((value.text, value.document_id) for value in labelled)
    searches, more, sought = {}, set(), strings_to_seek(scope, labelled)
    few = len({pk for each in sought for pk in each.holders}) <= _DOCUMENTS_SEARCHED
    most = _DOCUMENTS_SEARCHED if few else _DOCUMENTS_SEARCHED // len(sought)
    for each in sought:
        text = each.example.text
        searches[each.example] = sorted(each.holders, key=lambda pk: labels[text, pk])[:most]
        if len(each.holders) > most:
            more.add(text)
    groups, cards = [], Counter[str]()
    for group in sorted(grouped(copies_in(scope, searches)), key=len, reverse=True):
        cards[group[0].text] += 1
        if cards[group[0].text] <= _COPY_CARDS:
            groups.append(group)
        else:
            more.add(group[0].text)
    return groups, more


def labels_singly(scope: Scope, after: Cursor | None) -> Screen:
    """Of the scope's one string."""
    return _screen_of(sorted(_labelled_values(_labels(scope)), key=_place_of), after)


def copies_singly(scope: Scope, after: Cursor | None) -> Screen:
    """Of the scope's one string, in every finished document."""

    def copies() -> Iterator[Value]:
        for each in strings_to_seek(scope, _labelled_values(_labels_on(scope, [scope.text]))):
            holders = [pk for pk in each.holders if not after or pk >= after[0]]
            for first in range(0, len(holders), _SEARCH_BATCH):
                yield from copies_in(scope, {each.example: holders[first : first + _SEARCH_BATCH]})

    return _screen_of(copies(), after)


def _place_of(value: Value) -> Cursor:
    return value.document_id, value.start, value.end


def _screen_of(in_order: Iterable[Value], after: Cursor | None) -> Screen:
    found = list(islice((value for value in in_order if not after or _place_of(value) > after), values.CARDS + 1))
    shown = found[: values.CARDS]
    return Screen([[value] for value in shown], [], _place_of(shown[-1]) if len(found) > len(shown) else None)


def _labels(scope: Scope) -> QuerySet[Label]:
    # Few annotations are ruled out, so naming those spares two joins on every label.
    not_shown = Annotation.objects.filter(
        ~Q(purpose=Annotation.Purpose.CANONICAL) | ~Q(reading=F("document__reading")) | Q(document__in=to_be_audited())
    )
    return Label.objects.filter(scope.narrow("annotation__document")).exclude(annotation__in=not_shown.values("pk"))


def _labels_beginning(scope: Scope, heads: Iterable[object]) -> QuerySet[Label]:
    """Of any type, found by the index on the start of their text."""
    return _labels(replace(scope, type_id=None)).alias(head=start_of_text()).filter(head__in=heads)


def _labels_on(scope: Scope, texts: list[str]) -> QuerySet[Label]:
    return _labels_beginning(scope, [start_of_text(Constant(text)) for text in texts]).filter(text__in=texts)


def _labelled_values(labels: QuerySet[Label]) -> list[Value]:
    rows = labels.order_by("pk").values_list(
        "annotation__document", "annotation__reading", "entity_type", "start", "end", "text", "made_by__username"
    )
    return [Value("labelled", *row[:-1], author=row[-1]) for row in rows]
