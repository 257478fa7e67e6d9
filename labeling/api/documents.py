"""Finding and deleting documents."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annexa.api.endpoints import Call, Paged, endpoint, routes
from annexa.api.fields import id_field
from annexa.api.projects import PROJECT
from annexa.models import Role
from ingest.api import DOCUMENT
from ingest.models import Document
from labeling.documents.filters import Standing, find_documents, standing_of, with_standing


class DocumentSerializer(serializers.ModelSerializer):
    cluster = serializers.IntegerField(source="placement.cluster_id", allow_null=True)
    subcluster = serializers.IntegerField(source="placement.subcluster_id", allow_null=True)
    standing = serializers.SerializerMethodField()

    class Meta:
        model = Document
        fields = [
            *("id", "name", "state", "refusal", "same_as", "sha256", "added", "reading", "language", "page_count"),
            *("scanned_pages", "company_id", "company_name", "year", "metadata", "cluster", "subcluster", "standing"),
        ]

    @extend_schema_field(serializers.ChoiceField(Standing.choices))
    def get_standing(self, document: Document) -> str:
        return standing_of(document)


class DocumentFilters(Paged):
    q = serializers.CharField(required=False, help_text='In the text, name or company: words, "a phrase", a prefix*.')
    name = serializers.CharField(required=False, help_text="The whole name.")
    state = serializers.ChoiceField(Document.State.choices, default=Document.State.READ.value)
    standing = serializers.ChoiceField(Standing.choices, required=False)
    cluster = id_field(required=False)
    subcluster = id_field(required=False)
    set_aside = serializers.BooleanField(required=False, help_text="If true, only those that no cluster took.")
    language = serializers.CharField(required=False, help_text="ISO 639-1.")
    entity_type = id_field(required=False, help_text="Those with a label of this type, a person's or propagated.")


@endpoint(Role.ANNOTATOR, DocumentSerializer, query=DocumentFilters)
def list_documents(call: Call) -> QuerySet[Document]:
    """List and search documents

    By name. Give a state to see those that wait, were refused or are duplicates.
    """
    return with_standing(find_documents(call.project, **call.query))


@endpoint(Role.ANNOTATOR, DocumentSerializer)
def get_document(call: Call, document_id: int) -> Document:
    """Get a document"""
    return get_object_or_404(with_standing(call.project.documents.all()), pk=document_id)


@endpoint(Role.MANAGER)
def delete_document(call: Call, document_id: int) -> None:
    """Delete a document

    Its files, labels and duplicates go with it, for good.
    """
    from ingest.removal import delete_documents

    document = get_object_or_404(call.project.documents, pk=document_id)
    delete_documents(call.project, call.project.documents.filter(pk=document.pk))


urlpatterns = routes(
    "Documents",
    [
        (PROJECT + "documents/", "documents", {"get": list_documents}),
        (DOCUMENT, "document", {"get": get_document, "delete": delete_document}),
    ],
)
