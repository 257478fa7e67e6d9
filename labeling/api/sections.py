"""A document's sections, and leaving one out for its whole cluster."""

from dataclasses import asdict
from typing import Any

from rest_framework import serializers

from annexa.api.endpoints import Call, Paged, endpoint, routes
from annexa.api.fields import Input
from annexa.models import Role
from ingest.api import DOCUMENT, read_document
from labeling import ranges
from labeling.annotation.left_out import left_out_in, set_left_out
from labeling.annotation.sections import left_out_ranges, sections_of


class LeaveOut(Input):
    key = serializers.CharField(
        max_length=300, allow_blank=True, help_text="The same in the cluster's other filings. Empty without a heading."
    )
    left_out = serializers.BooleanField()


class SectionSerializer(LeaveOut):
    title = serializers.CharField()
    depth = serializers.IntegerField()
    start = serializers.IntegerField()
    end = serializers.IntegerField()


@endpoint(Role.ANNOTATOR, SectionSerializer, query=Paged)
def list_sections(call: Call, document_id: int) -> list[dict[str, Any]]:
    """List a document's sections"""
    document = read_document(call, document_id)
    filing = document.filing()
    left_out = left_out_ranges(filing, left_out_in(document))
    return [
        asdict(each) | {"left_out": ranges.overlaps(left_out, each.start, each.end)} for each in sections_of(filing)
    ]


@endpoint(Role.MANAGER, body=LeaveOut)
def leave_section_out(call: Call, document_id: int) -> None:
    """Leave a section out in the document's whole cluster, or bring it back

    Nobody is asked to read it or the sections below it, and they stay unknown.
    """
    set_left_out(call.user, read_document(call, document_id), call.body["key"], call.body["left_out"])


urlpatterns = routes(
    "Labels", [(DOCUMENT + "sections/", "sections", {"get": list_sections, "post": leave_section_out})]
)
