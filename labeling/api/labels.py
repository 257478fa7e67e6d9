"""A document's labels, people's edits to them, and propagation."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, get_args, get_type_hints

from django.db import transaction
from rest_framework import serializers

from annexa.api.endpoints import Call, endpoint, routes
from annexa.api.fields import Input, id_field, index_field
from annexa.api.projects import PROJECT, JobSerializer
from annexa.errors import Conflict, Refusal
from annexa.jobs import hurry_jobs
from annexa.models import Job, Role
from ingest.api import DOCUMENT, read_document
from ingest.models import Document
from labeling import workflow
from labeling.annotation import edits, flags, lifecycle
from labeling.annotation.changes import Operation
from labeling.annotation.leases import extend_lease
from labeling.knowledge import Span
from labeling.lookup import canonical_annotations, knowledge_of, passage_flags
from labeling.models import Annotation


class BoxSerializer(serializers.Serializer):
    page = serializers.IntegerField()
    box = serializers.ListField(child=serializers.FloatField())


class LabelSerializer(serializers.Serializer):
    entity_type = serializers.IntegerField(source="type_id")
    start = serializers.IntegerField(help_text="The first token.")
    end = serializers.IntegerField(help_text="One past the last token.")
    text = serializers.CharField()
    correction = serializers.CharField(allow_blank=True, help_text="As a person retyped it, where OCR misread it.")
    boxes = BoxSerializer(many=True, help_text="One for each line.")
    source = serializers.ChoiceField(["human", "propagated"])  # type: ignore[assignment]
    accepted = serializers.BooleanField(help_text="Propagated, and then accepted by a person.")
    confidence = serializers.FloatField()
    source_document = serializers.IntegerField(source="source_document_id", allow_null=True)


def ranges_field(**options: Any) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.ListField(child=index_field(), min_length=2, max_length=2), **options
    )


class LabelsSerializer(serializers.Serializer):
    reading = serializers.IntegerField()
    finished = serializers.BooleanField()
    labels = LabelSerializer(many=True)
    suggestions = LabelSerializer(many=True, help_text="Too unsure to count as labels until someone accepts them.")
    unknown = ranges_field(help_text="The token ranges that are unknown for any of the types.")


class LabelOperation(Input):
    kind = serializers.ChoiceField(get_args(get_type_hints(Operation)["kind"]))
    entity_type = id_field(source="type_id", help_text="With start and end, names a label or a proposal.")
    start = index_field()
    end = index_field()
    new_entity_type = id_field(
        source="new_type_id", required=False, help_text="For move, as are new_start and new_end."
    )
    new_start = index_field(required=False)
    new_end = index_field(required=False)
    correction = serializers.CharField(max_length=2000, required=False, allow_blank=True, help_text="For correct.")


class OnReading(Input):
    reading = id_field(help_text="The reading that the indices refer to, as given with the tokens.")


class Repeatable(Input):
    uid = serializers.SlugField(max_length=64, required=False, help_text="Your own id. A repeat is saved only once.")


class NewEdit(OnReading, Repeatable):
    operations = LabelOperation(many=True)


class Check(OnReading):
    ranges = ranges_field(min_length=1)


class Finish(OnReading):
    confirm = ranges_field(required=False, help_text="The token ranges that were read. By default, all annex pages.")


class EditSerializer(serializers.Serializer):
    uid = serializers.CharField(help_text="By which the edit can be undone.")


class Undo(Input):
    uid = serializers.SlugField(max_length=64)


class Reason(Input):
    reason = serializers.CharField(max_length=2000)


@contextmanager
def _on_reading(call: Call, document_id: int) -> Iterator[Document]:
    """Indices into an earlier reading would label other words."""
    with transaction.atomic():
        # Held to the end, so that no new reading is stored between this check and the edit.
        list(call.project.documents.select_for_update(no_key=True).filter(pk=document_id).values_list("pk"))
        document = read_document(call, document_id)
        if document.reading_id != call.body["reading"]:
            raise Conflict(f"The document's reading is {document.reading_id}. Fetch its tokens again.")
        yield document
        # As in the workspace, an unfinished document is held for whoever is editing it.
        for annotation in canonical_annotations().filter(document=document, state=Annotation.State.OPEN):
            extend_lease(annotation, call.user)
            annotation.save(update_fields=["user", "leased_to", "leased_until"])


def _within(document: Document, ranges: list[list[int]]) -> list[list[int]]:
    count = len(document.filing().reading)
    if not all(start < end <= count for start, end in ranges):
        raise Refusal(f"A range is [start, end], with the start before the end, within the {count} tokens.")
    return ranges


@endpoint(Role.ANNOTATOR, LabelsSerializer)
def get_labels(call: Call, document_id: int) -> dict[str, Any]:
    """Get a document's labels

    People's and propagated ones, where people's work overrules the machine's.
    """
    document = read_document(call, document_id)
    reading = document.filing().reading
    knowledge = knowledge_of(call.project, [document.pk])[document.pk]

    def described(span: Span) -> dict[str, Any]:
        boxes = [{"page": page, "box": [round(x, 5) for x in box]} for page, box in reading.boxes(span.start, span.end)]
        return asdict(span) | {"text": reading.text(span.start, span.end), "boxes": boxes}

    return {
        "reading": document.reading_id,
        "finished": knowledge.finished,
        "labels": list(map(described, knowledge.labels)),
        "suggestions": list(map(described, knowledge.suggestions)),
        "unknown": knowledge.unknown(passage_flags(call.project), len(reading)),
    }


@endpoint(Role.ANNOTATOR, EditSerializer, body=NewEdit)
def edit_labels(call: Call, document_id: int) -> dict[str, str]:
    """Add, change, accept or reject labels

    All the operations are saved, or none.
    """
    with _on_reading(call, document_id) as document:
        operations = [Operation(document_id=document.pk, **fields) for fields in call.body["operations"]]
        return {"uid": edits.edit_documents(call.project, call.user, operations, call.body.get("uid"))}


@endpoint(Role.ANNOTATOR, EditSerializer, body=Check)
def check_ranges(call: Call, document_id: int) -> dict[str, str]:
    """Mark text as read, without finishing

    The propagated labels there are accepted, and the rest of it counts as no entity.
    """
    with _on_reading(call, document_id) as document:
        return {"uid": edits.check_ranges(call.project, call.user, document, _within(document, call.body["ranges"]))}


@endpoint(Role.ANNOTATOR, EditSerializer, body=Undo)
def undo_edit(call: Call) -> dict[str, str]:
    """Undo an edit

    Undoing is itself an edit. Undo that one to redo.
    """
    return {"uid": edits.undo(call.project, call.user, call.body["uid"])}


@endpoint(Role.ANNOTATOR, JobSerializer, status=202, body=Finish)
def finish_document(call: Call, document_id: int) -> Job | None:
    """Finish a document

    In the confirmed text, propagated labels are accepted and the rest counts as no entity; undecided suggestions stay
    unknown. The job labels the document's cluster, and its result tells how many documents it reached.
    """
    with _on_reading(call, document_id) as document:
        confirm = _within(document, call.body["confirm"]) if "confirm" in call.body else None
        return lifecycle.finish_document(call.project, call.user, document, confirm)


@endpoint(Role.ANNOTATOR, body=Reason)
def skip_document(call: Call, document_id: int) -> None:
    """Skip a document"""
    lifecycle.skip_document(call.project, call.user, read_document(call, document_id), call.body["reason"])


@endpoint(Role.ANNOTATOR)
def reopen_document(call: Call, document_id: int) -> None:
    """Reopen a finished or skipped document"""
    lifecycle.reopen_document(call.project, call.user, read_document(call, document_id))


@endpoint(Role.ANNOTATOR, body=Reason)
def flag_document(call: Call, document_id: int) -> None:
    """Flag a document for a reviewer"""
    flags.flag_document(call.project, call.user, read_document(call, document_id), call.body["reason"])


@endpoint(Role.MANAGER, JobSerializer, status=202)
def propagate(call: Call) -> Job:
    """Propagate from all finished documents

    This also happens by itself, shortly after labels have changed.
    """
    with transaction.atomic():
        job = workflow.sources_changed(call.project)
        hurry_jobs(call.project)
    return job


urlpatterns = routes(
    "Labels",
    [
        (DOCUMENT + "labels/", "labels", {"get": get_labels, "post": edit_labels}),
        (DOCUMENT + "check/", "check", {"post": check_ranges}),
        (DOCUMENT + "finish/", "finish", {"post": finish_document}),
        (DOCUMENT + "skip/", "skip", {"post": skip_document}),
        (DOCUMENT + "reopen/", "reopen", {"post": reopen_document}),
        (DOCUMENT + "flag/", "flag", {"post": flag_document}),
        (PROJECT + "undo/", "undo", {"post": undo_edit}),
        (PROJECT + "propagation/", "propagation", {"post": propagate}),
    ],
)
