"""Where a project and its team stand."""

from dataclasses import asdict
from typing import Any, get_type_hints

from django.contrib.auth.models import User
from drf_spectacular.utils import inline_serializer
from rest_framework import serializers

from annexa.api.endpoints import Call, Paged, endpoint, routes
from annexa.api.projects import PROJECT
from annexa.models import Role
from labeling.overview.counts import Counts, count_project
from labeling.overview.throughput import throughput
from labeling.workflow import next_step

_FIELDS = {int: serializers.IntegerField, float: serializers.FloatField, bool: serializers.BooleanField}


class StatusSerializer(serializers.Serializer):
    counts = inline_serializer("Counts", {name: _FIELDS[kind]() for name, kind in get_type_hints(Counts).items()})
    next_step = serializers.CharField()


class OutputSerializer(serializers.Serializer):
    username = serializers.CharField()
    documents = serializers.IntegerField(help_text="Finished.")
    this_week = serializers.IntegerField(help_text="Finished in the last seven days.")
    labels = serializers.IntegerField()
    median_seconds = serializers.FloatField(allow_null=True, help_text="From opening a document to finishing it.")


@endpoint(Role.ANNOTATOR, StatusSerializer)
def get_status(call: Call) -> dict[str, Any]:
    """Get a project's counts and its next step"""
    counts = count_project(call.project)
    return {"counts": asdict(counts), "next_step": next_step(counts).name}


@endpoint(Role.MANAGER, OutputSerializer, query=Paged)
def list_throughput(call: Call) -> list[dict[str, Any]]:
    """List how much each person has labelled"""
    outputs, _ = throughput(call.project)
    people = User.objects.filter(pk__in=outputs).order_by("username")
    return [asdict(outputs[person.pk]) | {"username": person.username} for person in people]


urlpatterns = routes(
    "Projects",
    [
        (PROJECT + "status/", "status", {"get": get_status}),
        (PROJECT + "throughput/", "throughput", {"get": list_throughput}),
    ],
)
