"""What to label next."""

from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annexa.api.endpoints import Call, Paged, endpoint, routes
from annexa.api.fields import Input, index_field
from annexa.api.projects import PROJECT, JobSerializer
from annexa.jobs import enqueue
from annexa.models import Job, Project, Role
from annexa.progress import Progress
from ingest.api import DOCUMENT, read_document
from ingest.readers.settings import LANGUAGE_NAMES
from labeling.annotation.handout import take_next
from labeling.api.labels import ranges_field
from labeling.models import QueueEntry
from labeling.selection import routing


class QueueEntrySerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="document.name")
    new_ranges = ranges_field(help_text="The tokens that it was picked for: wording that no earlier pick covers.")
    gain = serializers.FloatField(help_text="The coverage that it adds.")

    class Meta:
        model = QueueEntry
        fields = ["document", "name", "gain", "new_ranges"]


class HandoutSerializer(serializers.Serializer):
    document = serializers.IntegerField(allow_null=True, help_text="Null when nothing is left.")
    leased_until = serializers.DateTimeField(allow_null=True, help_text="Each edit extends the lease.")


class Selection(Input):
    budget = index_field(required=False, help_text="Without it, each cluster gets the picks that its coverage needs.")


class Languages(Input):
    languages = serializers.ListField(child=serializers.ChoiceField(list(LANGUAGE_NAMES)), help_text="None means all.")


@endpoint(Role.ANNOTATOR, QueueEntrySerializer, query=Paged)
def list_queue(call: Call) -> QuerySet[QueueEntry]:
    """List the queue, best first"""
    return routing.whole_queue(call.project).select_related("document")


@endpoint(Role.ANNOTATOR, HandoutSerializer)
def take_next_document(call: Call) -> dict[str, Any]:
    """Take the next document

    Nobody else is handed it until you finish it, skip it or let the lease run out. Second opinions and audits are
    handed out in the browser only.
    """
    taken = take_next(call.project, call.user, blind=False)
    return {"document": taken and taken.document_id, "leased_until": taken and taken.leased_until}


@endpoint(Role.MANAGER, JobSerializer, status=202, body=Selection)
def select(call: Call) -> Job:
    """Choose the documents to label

    The job's result holds document_ids, best first, and the coverage once they are labelled.
    """
    return enqueue(call.project, f"{__name__}.run_selection", "Choosing documents", budget=call.body.get("budget"))


def run_selection(project: Project, progress: Progress, budget: int | None) -> dict[str, Any]:
    from labeling.selection.queue import select_documents

    return asdict(select_documents(project, progress, budget))


@endpoint(Role.MANAGER)
def pin_document(call: Call, document_id: int) -> None:
    """Put a document at the head of the queue"""
    routing.pin_document(call.project, call.user, read_document(call, document_id))


@endpoint(Role.MANAGER)
def unpin_document(call: Call, document_id: int) -> None:
    """Take a document's pin away"""
    routing.unpin_document(call.project, read_document(call, document_id))


@endpoint(Role.MANAGER, body=Languages)
def route_languages(call: Call, membership_id: int) -> None:
    """Choose the languages of the documents that a member is handed"""
    membership = get_object_or_404(call.project.memberships, pk=membership_id)
    routing.route_languages(call.project, membership.pk, set(call.body["languages"]))


urlpatterns = routes(
    "Queue",
    [
        (PROJECT + "queue/", "queue", {"get": list_queue}),
        (PROJECT + "queue/next/", "next-document", {"post": take_next_document}),
        (PROJECT + "selection/", "selection", {"post": select}),
        (DOCUMENT + "pin/", "pin", {"put": pin_document, "delete": unpin_document}),
        (PROJECT + "members/<int:membership_id>/languages/", "member-languages", {"put": route_languages}),
    ],
)
