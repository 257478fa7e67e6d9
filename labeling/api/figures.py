"""Where a project stands, and how good its propagated labels are."""

from dataclasses import asdict
from typing import Any, get_type_hints

from drf_spectacular.utils import inline_serializer
from rest_framework import serializers

from annexa.api.endpoints import Call, endpoint, routes
from annexa.api.projects import PROJECT
from annexa.models import Role
from labeling.overview.counts import Counts, count_project
from labeling.workflow import next_step

_FIELDS = {int: serializers.IntegerField, float: serializers.FloatField, bool: serializers.BooleanField}


class StatusSerializer(serializers.Serializer):
    counts = inline_serializer("Counts", {name: _FIELDS[kind]() for name, kind in get_type_hints(Counts).items()})
    next_step = serializers.CharField()


class EstimateSerializer(serializers.Serializer):
    value = serializers.FloatField()
    low = serializers.FloatField(help_text="With high, the 95% confidence interval.")
    high = serializers.FloatField()


class ScoreSerializer(serializers.Serializer):
    name = serializers.CharField()
    right = serializers.IntegerField()
    wrong = serializers.IntegerField()
    missed = serializers.IntegerField()
    silent_misses = serializers.IntegerField(help_text="Missed in text that was not marked unknown.")
    precision = EstimateSerializer(allow_null=True)
    recall = EstimateSerializer(allow_null=True)


class AuditSerializer(serializers.Serializer):
    documents = serializers.IntegerField()
    overall = ScoreSerializer(allow_null=True, help_text="Null until a document of the audit is finished.")
    by_type = ScoreSerializer(many=True)


@endpoint(Role.ANNOTATOR, StatusSerializer)
def get_status(call: Call) -> dict[str, Any]:
    """Get a project's counts and its next step"""
    counts = count_project(call.project)
    return {"counts": asdict(counts), "next_step": next_step(counts).name}


@endpoint(Role.REVIEWER, AuditSerializer)
def get_audit(call: Call) -> Any:
    """Get the audit's precision and recall of the propagated labels"""
    from labeling.review.audit import audit_report

    return audit_report(call.project) or {"documents": 0, "overall": None, "by_type": []}


urlpatterns = routes(
    "Projects",
    [(PROJECT + "status/", "status", {"get": get_status}), (PROJECT + "audit/", "audit", {"get": get_audit})],
)
