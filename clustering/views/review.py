"""Near-merge review: two typical documents side by side."""

from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from annexa.access import get_project, signed_in
from annexa.models import Project, Role
from clustering.features import KIND_SHIFT, Kind, describe_features, heading_ids
from clustering.forms import PairForm
from clustering.models import Decision, Level, groups_in
from clustering.near_pairs import waiting_counts, waiting_pairs
from clustering.views.sheets import full_pages, sheets_of
from ingest.models import Document
from ingest.reading import Filing

_PAGES_A_SIDE = 3
_MOST_HEADINGS = 60
_UNDOABLE = 20
_LOOK_KINDS = (Kind.FONT, Kind.COVER, Kind.RUNNING_TEXT)

# The left text, the right text (empty where it is the same), and whether each is in both documents.
Row = tuple[str, str, bool, bool]


def _aligned(left: list[tuple[int, str]], right: list[tuple[int, str]]) -> list[Row]:
    """Takes each side's features with their words."""
    left_ids, right_ids = ([id_ for id_, _ in side] for side in (left, right))
    rows = []
    for _, a, b, c, d in SequenceMatcher(None, left_ids, right_ids, autojunk=False).get_opcodes():
        for one, other in zip_longest(left[a:b], right[c:d], fillvalue=(0, "")):
            rows.append((one[1], other[1] * (one[0] != other[0]), one[0] in right_ids, other[0] in left_ids))
    return rows


def _headings(filing: Filing) -> list[tuple[int, str]]:
    texts = (filing.reading.text(heading.start, heading.end) for heading in filing.headings)
    return list(zip(heading_ids(filing), texts, strict=True))


def _look(filing: Filing) -> list[tuple[int, str]]:
    features = [(id_, text) for id_, text in describe_features(filing).items() if id_ >> KIND_SHIFT in _LOOK_KINDS]
    return sorted(features, key=lambda feature: (feature[0] >> KIND_SHIFT, feature[1]))[:_MOST_HEADINGS]


def _side(group: Any, document: Document, filing: Filing, other: Filing) -> dict[str, Any]:
    theirs = set(heading_ids(other))
    marked: dict[str, Any] = {"shared": [], "differing": []}
    for id_, heading in zip(heading_ids(filing), filing.headings, strict=True):
        marked["shared" if id_ in theirs else "differing"].append((heading.start, heading.end))
    sheets = sheets_of(document, filing, full_pages(filing)[:_PAGES_A_SIDE], marked)
    return {"group": group, "document": document, "sheets": sheets}


def _comparison(project: Project, level: str, ids: tuple[int, int]) -> dict[str, Any] | None:
    found = groups_in(project, level).select_related("typical").in_bulk(ids)
    if len(found) < 2:
        return None
    groups = sorted(found.values(), key=lambda group: (-group.size, group.pk))
    typical = (group.typical or Document.objects.filter(**{f"placement__{level}": group}).first() for group in groups)
    if len(documents := list(filter(None, typical))) < 2:
        return None
    left, right = (document.filing() for document in documents)
    scored = project.near_pairs.filter(level=level, left__in=ids, right__in=ids).first()
    return {
        "level": level,
        "sides": [_side(groups[0], documents[0], left, right), _side(groups[1], documents[1], right, left)],
        "headings": _aligned(_headings(left)[:_MOST_HEADINGS], _headings(right)[:_MOST_HEADINGS]),
        "look": _aligned(_look(left), _look(right)) if level == Level.SUBCLUSTER else [],
        "scored": scored,
        "words_saved": scored and int(round(scored.covered * documents[1].annex_tokens, -1)),
    }


def _pair(project: Project, level: str, asked: dict[str, Any]) -> dict[str, Any] | None:
    if asked["first"] and asked["second"] and (pair := _comparison(project, level, (asked["first"], asked["second"]))):
        return pair
    avoid = asked["avoid"][:_UNDOABLE]
    waiting = waiting_pairs(project, level).exclude(left__in=avoid).exclude(right__in=avoid)
    comparisons = (_comparison(project, level, ids) for ids in waiting.values_list("left", "right")[:_UNDOABLE])
    return next(filter(None, comparisons), None)


@require_safe
def merge_review(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    asked = PairForm.values(request.GET)
    level = asked["level"] or Level.CLUSTER
    mine = project.decisions.filter(made_by=signed_in(request), level=level, undone=None).order_by("-pk")
    undoable = mine.filter(kind__in=[Decision.Kind.MERGE, Decision.Kind.KEEP_APART])[:_UNDOABLE]
    context = {
        "level": level,
        "pair": _pair(project, level, asked),
        "waiting": waiting_counts(project),
        "history": [
            {"decision": pk, "first": first, "second": second}
            for pk, first, second in undoable.values_list("pk", "first_id", "second_id")
        ][::-1],
    }
    return render(request, "clustering/merge_review.html", context)


@require_safe
def next_pair(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    asked = PairForm.values(request.GET)
    pair = _pair(project, asked["level"] or Level.CLUSTER, asked)
    return render(request, "clustering/_pair.html", {"pair": pair}) if pair else HttpResponse(status=204)
