"""The strings that people labelled, each with all its labels and its unlabelled copies, to show where they drifted."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from django.db.models import Count, F, Min, Q, QuerySet

from ingest.models import with_filings
from ingest.reading import Filing
from ingest.search import containing
from labeling import ranges
from labeling.lookup import canonical_annotations, knowledge_of, passage_flags
from labeling.models import Annotation, Label, Rejection
from labeling.review.values import CARDS, WINDOW, Cursor, Scope, Screen, Value, grouped, unchecked, undecided, values_of

_STRINGS = 12
_DOCUMENTS_SEARCHED = 25
# Shorter strings, such as "2", turn up everywhere by chance.
_LEAST_CHARACTERS = 3
_KIND_ORDER = ("labelled", "unlabelled", "propagated", "suggested")


def strings_first(scope: Scope, after: Cursor | None) -> Screen:
    """Strings that have several types come first, and then the commonest."""
    any_type = replace(scope, type_id=None)
    strings = _labels(any_type).filter(text__in=_labels(scope).values("text")).values("text")
    ranked = strings.annotate(types=Count("entity_type", distinct=True), count=Count("pk"), first=Min("pk"))
    if after and not scope.text:
        types, count, first = after
        ranked = ranked.filter(
            Q(types__lt=types) | Q(types=types, count__lt=count) | Q(types=types, count=count, first__gt=first)
        )
    rows = list(ranked.order_by("-types", "-count", "first")[: _STRINGS + 1])
    texts = [row["text"] for row in rows[:_STRINGS]]
    labelled = _labelled_values(_labels(any_type).filter(text__in=texts))
    proposals = undecided(scope).filter(text__in=texts).order_by("confidence", "pk")[:WINDOW]
    values, proposed = [*labelled, *_copies(scope, labelled)], unchecked(values_of(proposals))
    if scope.text:
        return _singly(values + proposed, after)
    groups = [group[:WINDOW] for group in grouped(values)] + grouped(proposed)[:CARDS]
    groups.sort(key=lambda group: (texts.index(group[0].text), _KIND_ORDER.index(group[0].kind), -len(group)))
    if len(rows) <= _STRINGS:
        return Screen(groups, [], None)
    last = rows[_STRINGS - 1]
    return Screen(groups, [], (last["types"], last["count"], last["first"]))


def _singly(values: list[Value], after: Cursor | None) -> Screen:
    placed = sorted(((value.document_id, value.start, value.end), value) for value in values)
    placed = [(place, value) for place, value in placed if not after or place > after]
    return Screen([[value] for _, value in placed[:CARDS]], [], placed[CARDS - 1][0] if len(placed) > CARDS else None)


def _labels(scope: Scope) -> QuerySet[Label]:
    canonical = Q(
        annotation__purpose=Annotation.Purpose.CANONICAL, annotation__reading=F("annotation__document__reading")
    )
    return Label.objects.filter(scope.narrow("annotation__document"), canonical)


def _labelled_values(labels: QuerySet[Label]) -> list[Value]:
    rows = labels.order_by("pk").values_list(
        "annotation__document", "annotation__reading", "entity_type", "start", "end", "text", "made_by__username"
    )
    return [Value("labelled", *row[:-1], author=row[-1]) for row in rows]


def _copies(scope: Scope, labelled: list[Value]) -> Iterator[Value]:
    """In finished documents, those without any label on the string first. Each gets the string's commonest type."""
    by_text = defaultdict(list)
    for value in labelled:
        if sum(map(str.isalnum, value.text)) >= _LEAST_CHARACTERS:
            by_text[value.text].append(value)
    done = canonical_annotations().filter(document__project=scope.project, state=Annotation.State.FINISHED)
    finished = scope.project.documents.filter(pk__in=done.values("document"))
    finished = finished.filter(placement__cluster=scope.cluster_id) if scope.cluster_id else finished
    holders = {}
    for text, values in by_text.items():
        found = containing(finished, '"{}"'.format(text.replace('"', " "))).order_by("pk").values_list("pk", flat=True)
        labelling = {value.document_id for value in values}
        holders[text] = sorted(found, key=labelling.__contains__)[:_DOCUMENTS_SEARCHED]

    wanted = {pk for pks in holders.values() for pk in pks} | {values[0].document_id for values in by_text.values()}
    loaded = {pair[0].pk: pair for pair in with_filings(scope.project.documents.filter(pk__in=wanted))}
    knowledge, is_passage = knowledge_of(scope.project, loaded), passage_flags(scope.project)
    rejections = Rejection.objects.filter(annotation__in=done.filter(document__in=loaded))
    rejected = set(rejections.values_list("annotation__document", "entity_type", "start", "end"))
    for text, values in by_text.items():
        example = values[0]
        words = loaded[example.document_id][1].reading.words[example.start : example.end]
        type_id = Counter(value.type_id for value in values).most_common(1)[0][0]
        for pk in holders[text]:
            (document, filing), spans = loaded[pk], knowledge[pk].labels + knowledge[pk].suggestions
            taken = [(span.start, span.end) for span in spans if is_passage[span.type_id] == is_passage[type_id]]
            for start, end in _occurrences(filing, words):
                if not ranges.overlaps(taken, start, end) and (pk, type_id, start, end) not in rejected:
                    taken.append((start, end))
                    yield Value("unlabelled", pk, document.reading_id or 0, type_id, start, end, text)


def _occurrences(filing: Filing, words: list[str]) -> Iterator[tuple[int, int]]:
    every = filing.reading.words
    for start in [index for index, word in enumerate(every) if word == words[0]]:
        end = start + len(words)
        if every[start:end] == words and filing.in_annex[start] and filing.reading.can_label(start, end):
            yield start, end
