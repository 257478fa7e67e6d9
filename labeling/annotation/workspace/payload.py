"""What the workspace's page is told of a document."""

from base64 import b64encode
from dataclasses import asdict
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet
from django.urls import reverse
from numpy.typing import NDArray

from annexa.errors import Refusal
from annexa.models import Project
from clustering.models import Cluster
from ingest.models import Document
from ingest.reading import Filing
from labeling.annotation.left_out import left_out_in
from labeling.annotation.rights import editable_types, is_reviewer
from labeling.annotation.sections import left_out_ranges, sections_of
from labeling.models import Annotation, Label, Propagation, Proposal, QueueEntry, Rejection, StrayLabel

Json = dict[str, Any]


def describe_document(project: Project, user: User, annotation: Annotation) -> Json:
    """`annotation` is unsaved for a document that nobody has touched."""
    document = annotation.document
    filing = document.filing()
    reading = filing.reading
    cluster = Cluster.objects.filter(placements__document=document).first()
    names = {"workspace": "workspace", "cluster": "document", "pages": "document-pages"}
    return {
        "id": document.pk,
        "name": document.name,
        "about": [str(fact) for fact in (document.company_name, document.year) if fact],
        "cluster": cluster and {"name": str(cluster), "size": cluster.size},
        "blindId": annotation.pk if annotation.blind else None,
        "readingId": document.reading_id,
        "urls": {key: reverse(name, args=[project.pk, document.pk]) for key, name in names.items()},
        "pages": [_describe_page(document, filing, page.number) for page in reading.pages],
        "firstPage": _first_page(annotation, filing),
        "tokens": {
            "words": reading.words,
            "bodyEnd": reading.body_end,
            "box": _encode(np.rint(reading.box * 65535), "<u2"),
            "page": _encode(reading.page, "<u2"),
            "space": _encode(reading.space, "u1"),
            "stream": _encode(reading.stream, "u1"),
            "lineStarts": reading.line_starts,
        },
        "sections": list(map(asdict, sections_of(filing))),
        "work": describe_work(project, user, annotation, filing),
    }


def describe_work(project: Project, user: User, annotation: Annotation, filing: Filing | None = None) -> Json:
    """All that may change while the page is open."""
    document, reviewer = annotation.document, is_reviewer(user, project)
    types = list(project.entity_types.values("id", "name", "colour", "key", "guideline", passage=F("is_passage")))
    try:
        editable, locked = editable_types(annotation, user, reviewer, [each["id"] for each in types]), ""
    except (Refusal, PermissionDenied) as refusal:
        editable, locked = [], str(refusal)
    own = {"annotation": annotation.pk or 0}
    left_out = left_out_in(document)
    flags = document.flags.filter(resolved=None).order_by("pk")
    return {
        "readingId": document.reading_id,
        "revision": annotation.revision,
        "state": annotation.state,
        "purpose": annotation.purpose,
        "owner": str(annotation.user or ""),
        "otherHolder": str(annotation.leased_to) if annotation.holder_id not in (None, user.pk) else "",
        "skipReason": annotation.skip_reason,
        "againFor": list(annotation.again_for.values_list("pk", flat=True)) if annotation.pk else [],
        "types": types,
        "editable": list(editable),
        "locked": locked,
        "labels": _marks(Label.objects.filter(**own), "accepted", "correction"),
        "rejections": list(Rejection.objects.filter(**own).values_list("entity_type", "start", "end")),
        "checked": annotation.checked,
        "proposals": _proposals(annotation),
        "newRanges": _new_ranges(annotation),
        "leftOutKeys": sorted(left_out),
        "leftOut": left_out_ranges(filing or document.filing(), left_out) if left_out else [],
        "flags": list(
            (flags if reviewer and not annotation.blind else flags.filter(made_by=user)).values(
                "comment", "quote", "page", by=F("made_by__username")
            )
        ),
        "strays": list(StrayLabel.objects.filter(**own).values("text", "boxes", type=F("entity_type"))),
    }


def first_pages(annotation: Annotation) -> list[Json]:
    """The pages that will be on the screen when the document opens."""
    document = annotation.document
    filing = document.filing()
    first = _first_page(annotation, filing)
    return [_describe_page(document, filing, number) for number in (first, first + 1) if number <= document.page_count]


def _first_page(annotation: Annotation, filing: Filing) -> int:
    reading = filing.reading
    new = [start for start, _ in _new_ranges(annotation) if start < reading.body_end]
    return int(reading.page[min(new) if new else filing.in_annex.argmax()]) if len(reading) else 1


def _describe_page(document: Document, filing: Filing, number: int) -> Json:
    page = filing.reading.pages[number - 1]
    image = reverse("page-image", args=[document.project_id, document.pk, number], query={"v": document.reading_id})
    kind = filing.page_kinds[number - 1]
    return {"number": number, "width": page.width, "height": page.height, "kind": kind, "image": image}


def _new_ranges(annotation: Annotation) -> list[list[int]]:
    entry = None if annotation.blind else QueueEntry.objects.filter(document=annotation.document).first()
    return entry.new_ranges if entry else []


def _proposals(annotation: Annotation) -> list[Json]:
    current = Propagation.objects.filter(document=annotation.document, reading=annotation.reading_id)
    if annotation.blind or not current.exists():
        return []
    proposals = Proposal.objects.filter(document=annotation.document)
    return _marks(proposals, "suggestion", sourceStart=F("source_start"), sourceEnd=F("source_end"))


def _marks(rows: QuerySet[Any], *fields: str, **renamed: F) -> list[Json]:
    renamed |= {"type": F("entity_type"), "sourceId": F("source_document"), "sourceName": F("source_document__name")}
    return list(rows.values("start", "end", "confidence", *fields, **renamed))


def _encode(column: NDArray[Any], kind: str) -> str:
    return b64encode(column.astype(kind).tobytes()).decode()
