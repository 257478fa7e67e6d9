"""Exports and imports."""

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annexa.api.endpoints import Call, Paged, endpoint, routes
from annexa.api.fields import Input, Upload, id_field, index_field
from annexa.api.projects import PROJECT, JobSerializer
from annexa.models import Job, Role
from labeling.export import transfers
from labeling.export.options import FORMATS, SOURCES, ExportOptions
from labeling.models import Export, Import

_MOST_LISTED = 5000


def _several(child: serializers.Field, help_text: str) -> serializers.ListField:
    return serializers.ListField(child=child, max_length=_MOST_LISTED, required=False, help_text=help_text)


class NewExport(Input):
    format = serializers.ChoiceField(list(FORMATS))
    source = serializers.ChoiceField(list(SOURCES), default=ExportOptions.source)  # type: ignore[assignment]
    least_confidence = serializers.FloatField(min_value=0, max_value=1, required=False)
    types = _several(serializers.CharField(), "The names of the entity types to export. By default, all.")
    leave_out = _several(serializers.CharField(), "The names of entity types to leave out.")
    languages = _several(serializers.CharField(), "ISO 639-1.")
    clusters = _several(id_field(), "Their ids.")
    split = _several(index_field(), "Percentages for train, dev and test; [] for none. By default, the format's.")
    seed = index_field(required=False, help_text="For the split.")
    propagated_in_test = serializers.BooleanField(required=False, help_text="Let propagated labels into dev and test.")
    cap = index_field(required=False, help_text="The most copies of near-identical passages. 0 keeps all.")
    max_tokens = index_field(default=ExportOptions.max_tokens, help_text="The longest passage of a training format.")
    wide = serializers.BooleanField(required=False, help_text="For tables: a row a document and a column a type.")
    image_url = serializers.CharField(required=False, help_text="For Label Studio: what precedes each image's path.")


class NewImport(Upload):
    file = serializers.FileField(help_text="Annexa JSON Lines, or Label Studio's export.")
    replace = serializers.BooleanField(default=False, help_text="Overrule the labels that people have made.")


class TransferSerializer(serializers.ModelSerializer):
    state = serializers.ChoiceField(Job.State.choices)
    job = JobSerializer(allow_null=True)
    report = serializers.JSONField(allow_null=True, help_text="Null until the job is done.")


class ExportSerializer(TransferSerializer):
    class Meta:
        model = Export
        fields = ["id", "name", "state", "job", "created", "options", "size", "report"]


class ImportSerializer(TransferSerializer):
    class Meta:
        model = Import
        fields = ["id", "name", "state", "job", "created", "replace", "report"]


@endpoint(Role.MANAGER, ExportSerializer, query=Paged)
def list_exports(call: Call) -> QuerySet[Export]:
    """List the exports, newest first"""
    return call.project.exports.select_related("job")


@endpoint(Role.MANAGER, ExportSerializer, status=202, body=NewExport)
def start_export(call: Call) -> Export:
    """Start an export"""
    return transfers.start_export(call.project, call.user, ExportOptions(**call.body))


@endpoint(Role.MANAGER, ExportSerializer)
def get_export(call: Call, export_id: int) -> Export:
    """Get an export, with its report"""
    return get_object_or_404(call.project.exports, pk=export_id)


@endpoint(Role.MANAGER)
def delete_export(call: Call, export_id: int) -> None:
    """Delete an export"""
    transfers.delete_export(get_object_or_404(call.project.exports, pk=export_id))


@endpoint(Role.MANAGER, "*/*")
def download_export(call: Call, export_id: int) -> HttpResponseBase:
    """Download an export

    A format with several files comes as a ZIP.
    """
    return transfers.download_response(get_object_or_404(call.project.exports, pk=export_id))


@endpoint(Role.MANAGER, ImportSerializer, query=Paged)
def list_imports(call: Call) -> QuerySet[Import]:
    """List the imports, newest first"""
    return call.project.imports.select_related("job")


@endpoint(Role.MANAGER, ImportSerializer, status=202, body=NewImport)
def start_import(call: Call) -> Import:
    """Import labels"""
    return transfers.start_import(call.project, call.user, **call.body)


@endpoint(Role.MANAGER, ImportSerializer)
def get_import(call: Call, import_id: int) -> Import:
    """Get an import, with its report"""
    return get_object_or_404(call.project.imports, pk=import_id)


EXPORT = PROJECT + "exports/<int:export_id>/"
urlpatterns = routes(
    "Exports and imports",
    [
        (PROJECT + "exports/", "exports", {"get": list_exports, "post": start_export}),
        (EXPORT, "export", {"get": get_export, "delete": delete_export}),
        (EXPORT + "file/", "export-file", {"get": download_export}),
        (PROJECT + "imports/", "imports", {"get": list_imports, "post": start_import}),
        (PROJECT + "imports/<int:import_id>/", "import", {"get": get_import}),
    ],
)
