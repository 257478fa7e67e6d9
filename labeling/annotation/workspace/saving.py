"""Takes in the edits that the workspace's page sends.

The page has drawn each edit already, perhaps long ago and offline. So it sends the change itself, as the person saw
it, and not a verb to be worked out against proposals that may have been replaced since.
"""

from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User
from rest_framework import serializers

from annexa.errors import Conflict
from annexa.models import Project
from ingest.models import Document
from labeling.annotation import lifecycle
from labeling.annotation.changes import Change, Mark
from labeling.annotation.drafts import editing
from labeling.annotation.edits import undo
from labeling.annotation.leases import extend_lease
from labeling.models import Annotation

KINDS = ["add", "remove", "move", "correct", "accept", "reject", "check", "uncheck", "undo", "finish", "skip", "reopen"]


def _index(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=2**31 - 1, **options)


def _rows(length: int, **options: Any) -> serializers.ListField:
    row = serializers.ListField(child=_index(), min_length=length, max_length=length)
    return serializers.ListField(child=row, default=list, **options)


class MarkMessage(serializers.Serializer[Any]):
    type = _index(source="type_id")
    start = _index()
    end = _index()
    accepted = serializers.BooleanField(default=False)
    confidence = serializers.FloatField(min_value=0, max_value=1, allow_null=True, default=None)
    sourceId = _index(source="source_document_id", allow_null=True, default=None)
    correction = serializers.CharField(max_length=2000, allow_blank=True, default="", trim_whitespace=False)


class CheckedMessage(serializers.Serializer[Any]):
    types = serializers.ListField(child=_index())
    ranges = _rows(2)


class ChangeMessage(serializers.Serializer[Any]):
    added = MarkMessage(many=True, default=list)
    removed = MarkMessage(many=True, default=list)
    rejected = _rows(3)
    unrejected = _rows(3)
    checked = CheckedMessage(many=True, default=list)
    unchecked = CheckedMessage(many=True, default=list)
    reliedOn = _rows(3, source="relied_on")

    def validate(self, attrs: dict[str, Any]) -> Change:
        added, removed = ([Mark(**mark) for mark in attrs[name]] for name in ("added", "removed"))
        return replace(Change.load(attrs | {"added": (), "removed": ()}), added=added, removed=removed)


class EditMessage(serializers.Serializer[Any]):
    uid = serializers.CharField(max_length=64)
    kind = serializers.ChoiceField(KINDS)
    readingId = _index()
    blindId = _index(allow_null=True, default=None)
    change = ChangeMessage(default=Change)
    undoes = serializers.CharField(max_length=64, default="")
    reason = serializers.CharField(max_length=2000, allow_blank=True, default="")
    # Someone who came to mend one label does not take the document on.
    visiting = serializers.BooleanField(default=False)


class FlagMessage(serializers.Serializer[Any]):
    comment = serializers.CharField(max_length=2000, allow_blank=True)
    page = _index(allow_null=True, default=None)
    quote = serializers.CharField(max_length=2000, allow_blank=True, default="")


class LeftOutMessage(serializers.Serializer[Any]):
    title = serializers.CharField(allow_blank=True, trim_whitespace=False)
    left_out = serializers.BooleanField()


def save_edit(project: Project, user: User, document: Document, message: dict[str, Any]) -> dict[str, Any]:
    """The reply holds no `revision` when the page cannot know the outcome, and should fetch the work again."""
    kind, job = message["kind"], None
    if kind == "undo":
        undo(project, user, message["undoes"], message["uid"])
        return {}
    with editing(project, user, [document], kind, message["uid"], blind_id=message["blindId"]) as drafts:
        if not drafts:
            return {}
        draft, annotation = drafts[0], drafts[0].annotation
        if message["readingId"] != annotation.reading_id:
            raise Conflict(f"{document.name} has been read again since this edit was made.")
        draft.work.apply(message["change"])
        if annotation.blind:
            annotation.user = user
        if kind == "finish":
            job = lifecycle.finish(draft, user)
        elif kind == "skip":
            lifecycle.skip(draft, user, message["reason"])
        elif kind == "reopen":
            lifecycle.reopen(draft, user)
        elif annotation.leased_to_id == user.pk or (
            annotation.state == Annotation.State.OPEN and not message["visiting"]
        ):
            extend_lease(annotation, user)
    return {"revision": annotation.revision, "job": job and job.pk}
