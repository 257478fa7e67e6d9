"""The API's uploads, tokens, page images and originals."""

from dataclasses import asdict
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annexa.api.endpoints import Call, Paged, endpoint, routes
from annexa.api.fields import Input, Upload, index_field
from annexa.api.projects import PROJECT, JobSerializer
from annexa.errors import Refusal
from annexa.models import Job, Role
from ingest import intake, pages
from ingest.models import Document, MetadataRow
from ingest.readers.settings import LANGUAGE_NAMES
from ingest.reading import PageKind, Stream
from ingest.report import report_on
from ingest.sources import files_uploaded
from ingest.views import files

DOCUMENT = PROJECT + "documents/<int:document_id>/"


class Files(Upload):
    files = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        min_length=1,
        help_text="Up to 100 filings, ZIPs and metadata tables.",
    )
    names = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="A path for each file, in place of its own name."
    )


class RefusedSerializer(serializers.Serializer):
    document = serializers.CharField()
    reason = serializers.CharField()


class DuplicateSerializer(serializers.Serializer):
    document = serializers.CharField()
    same_as = serializers.CharField()


class ReceiptSerializer(serializers.Serializer):
    job = JobSerializer(allow_null=True, help_text="Reads the files. Null if there is nothing to read.")
    documents = serializers.ListField(child=serializers.IntegerField(), help_text="The ids of all that were given.")
    already_read = serializers.IntegerField()
    duplicates = DuplicateSerializer(many=True)
    refused = RefusedSerializer(many=True, help_text="Refused at sight. The job may refuse more.")
    ignored = serializers.ListField(child=serializers.CharField(), help_text="Notes and the like, in folders and ZIPs.")
    metadata_rows = serializers.IntegerField()


class MetadataRowSerializer(serializers.ModelSerializer):
    class Meta:
        model = MetadataRow
        fields = ["name", "document", "ambiguous", "identity", "further_columns"]


class MetadataFilters(Paged):
    matched = serializers.BooleanField(required=False, help_text="Whether the row has found its document.")


class TokenSerializer(serializers.Serializer):
    index = serializers.IntegerField(help_text="Labels are ranges of these.")
    text = serializers.CharField()
    page = serializers.IntegerField()
    box = serializers.ListField(
        child=serializers.FloatField(), help_text="x0, top, x1, bottom in fractions of the page."
    )
    line = serializers.IntegerField()
    space = serializers.BooleanField(help_text="Whether white space follows.")
    stream = serializers.ChoiceField([stream.name.lower() for stream in Stream])
    font = serializers.CharField(allow_blank=True)
    size = serializers.FloatField()
    bold = serializers.BooleanField()
    italic = serializers.BooleanField()
    colour = serializers.IntegerField(help_text="0xRRGGBB")
    confidence = serializers.IntegerField(help_text="OCR's, in percent.")


class PageSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    kind = serializers.ChoiceField([kind.value for kind in PageKind])
    source = serializers.ChoiceField(["text", "ocr"])  # type: ignore[assignment]
    language = serializers.CharField(allow_blank=True)
    width = serializers.FloatField(help_text="In points.")
    height = serializers.FloatField()


class HeadingSerializer(serializers.Serializer):
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    depth = serializers.IntegerField()


class ReadingSerializer(serializers.Serializer):
    reading = serializers.IntegerField(help_text="Token indices hold for as long as this stays the same.")
    pages = PageSerializer(many=True)
    headings = HeadingSerializer(many=True)
    # Already in `TokenSerializer`'s shape: a field at a time, a long filing would take seconds.
    tokens = serializers.SerializerMethodField()

    @extend_schema_field(TokenSerializer(many=True))
    def get_tokens(self, reading: dict[str, Any]) -> Any:
        return reading["tokens"]


class TokenFilters(Input):
    number = index_field(required=False, help_text="Only the tokens of this page.")


class ImageOptions(Input):
    width = index_field(required=False, help_text="In pixels, rounded up to a width that is cached.")
    box = serializers.CharField(required=False, help_text="Only this part: x0,top,x1,bottom in fractions of the page.")


class SomePages(Input):
    pages = serializers.ListField(child=index_field(), min_length=1)


class KindOfPages(SomePages):
    kind = serializers.ChoiceField([kind.value for kind in PageKind])


class ReadingAgain(SomePages):
    language = serializers.ChoiceField(list(LANGUAGE_NAMES), required=False, help_text="Detected if left out.")


def read_document(call: Call, document_id: int) -> Document:
    return get_object_or_404(call.project.documents.read(), pk=document_id)


@endpoint(Role.MANAGER, ReceiptSerializer, status=202, body=Files)
def upload(call: Call) -> dict[str, Any]:
    """Upload filings, ZIPs and metadata tables

    They are read, clustered and queued by themselves. Sending a file again adds nothing.
    """
    receipt = intake.take_in(call.project, files_uploaded(call.body["files"], call.body.get("names", ())))
    return report_on(call.project, receipt) | {"job": receipt.job, "documents": sorted(receipt.document_ids)}


@endpoint(Role.MANAGER, MetadataRowSerializer, query=MetadataFilters)
def list_metadata_rows(call: Call) -> QuerySet[MetadataRow]:
    """List the rows of the metadata table"""
    rows = call.project.metadata_rows.order_by("name")
    return rows.filter(document__isnull=not call.query["matched"]) if "matched" in call.query else rows


@endpoint(Role.MANAGER, JobSerializer, status=202)
def retry_document(call: Call, document_id: int) -> Job:
    """Try a refused file again"""
    document = get_object_or_404(call.project.documents, pk=document_id)
    if not (job := intake.retry(call.project, call.project.documents.filter(pk=document.pk))):
        raise Refusal("Only a refused file of which Annexa kept a copy can be tried again.")
    return job


@endpoint(Role.ANNOTATOR, ReadingSerializer, query=TokenFilters)
def get_tokens(call: Call, document_id: int) -> dict[str, Any]:
    """Get a document's pages, headings and tokens

    The body comes first, in reading order across all pages. Running headers, footers and stamps follow it.
    """
    document = read_document(call, document_id)
    filing = document.filing()
    reading, number = filing.reading, call.query.get("number")
    if number is not None and not 1 <= number <= len(reading.pages):
        raise Http404
    chosen = [index for part in reading.page_ranges(number) for index in part] if number else list(range(len(reading)))
    columns = {name: getattr(reading, name)[chosen].tolist() for name in ("page", "line", "space", "bold", "italic")}
    columns |= {name: getattr(reading, name)[chosen].tolist() for name in ("colour", "confidence")}
    columns |= {name: getattr(reading, name)[chosen].astype(float).round(5).tolist() for name in ("box", "size")}
    streams = [stream.name.lower() for stream in Stream]
    columns = {"index": chosen, "text": [reading.words[index] for index in chosen]} | columns
    columns["stream"] = [streams[stream] for stream in reading.stream[chosen].tolist()]
    columns["font"] = [reading.fonts[font] for font in reading.font[chosen].tolist()]
    return {
        "reading": document.reading_id,
        "pages": [asdict(page) | {"kind": kind} for page, kind in zip(reading.pages, filing.page_kinds, strict=True)],
        "headings": filing.headings,
        "tokens": [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)],
    }


@endpoint(Role.ANNOTATOR, "image/jpeg", query=ImageOptions)
def get_page_image(call: Call, document_id: int, number: int) -> HttpResponseBase:
    """Get a page's image, upright"""
    return files.page_image(call.request, call.project.pk, document_id, number)


@endpoint(Role.ANNOTATOR, "application/octet-stream")
def get_original(call: Call, document_id: int) -> HttpResponseBase:
    """Download the file as it was uploaded"""
    return files.original(call.request, call.project.pk, document_id)


@endpoint(Role.ANNOTATOR, body=KindOfPages)
def set_page_kind(call: Call, document_id: int) -> None:
    """Change the kind of pages

    Only annex pages are clustered and labelled.
    """
    pages.set_page_kind(read_document(call, document_id), set(call.body["pages"]), PageKind(call.body["kind"]))


@endpoint(Role.ANNOTATOR, JobSerializer, status=202, body=ReadingAgain)
def read_again(call: Call, document_id: int) -> Job:
    """Read pages again by OCR

    The document gets a new reading, and people's labels move over by their boxes.
    """
    return pages.request_reading_again(read_document(call, document_id), **call.body)


urlpatterns = routes(
    "Uploads",
    [
        (PROJECT + "uploads/", "uploads", {"post": upload}),
        (PROJECT + "metadata-rows/", "metadata-rows", {"get": list_metadata_rows}),
        (DOCUMENT + "retry/", "retry-document", {"post": retry_document}),
    ],
) + routes(
    "Pages",
    [
        (DOCUMENT + "tokens/", "document-tokens", {"get": get_tokens}),
        (DOCUMENT + "pages/<int:number>/image/", "page-image", {"get": get_page_image}),
        (DOCUMENT + "original/", "original", {"get": get_original}),
        (DOCUMENT + "page-kinds/", "page-kinds", {"post": set_page_kind}),
        (DOCUMENT + "read-again/", "read-again", {"post": read_again}),
    ],
)
