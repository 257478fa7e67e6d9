"""The audit's sample, and how good it shows the propagated labels to be."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from annexa.api.endpoints import Call, Paged, endpoint, routes
from annexa.api.fields import Input
from annexa.api.projects import PROJECT
from annexa.models import Role
from labeling.models import Annotation
from labeling.review import audit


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


class AuditedSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="document.name")

    class Meta:
        model = Annotation
        fields = ["document", "name", "state"]


class Draw(Input):
    count = serializers.IntegerField(min_value=1, max_value=audit.MOST_AUDITED)


class DrawnSerializer(serializers.Serializer):
    drawn = serializers.IntegerField(help_text="Fewer than were asked for, if no more documents were left.")


@endpoint(Role.REVIEWER, AuditSerializer)
def get_audit(call: Call) -> Any:
    """Get the audit's precision and recall of the propagated labels"""
    return audit.audit_report(call.project) or {"documents": 0, "overall": None, "by_type": []}


@endpoint(Role.REVIEWER, AuditedSerializer, query=Paged)
def list_sample(call: Call) -> QuerySet[Annotation]:
    """List the audit's documents"""
    return audit.audits_of(call.project).select_related("document").defer("checked").order_by("pk")


@endpoint(Role.REVIEWER, DrawnSerializer, status=201, body=Draw)
def draw_sample(call: Call) -> dict[str, int]:
    """Add random documents to the audit

    People label them in the browser, with nothing filled in.
    """
    return {"drawn": audit.draw_sample(call.project, call.body["count"])}


@endpoint(Role.REVIEWER)
def withdraw_sample(call: Call) -> None:
    """Withdraw the audit's documents that nobody has begun"""
    audit.withdraw_unstarted(call.project)


urlpatterns = routes(
    "Review",
    [
        (PROJECT + "audit/", "audit", {"get": get_audit}),
        (PROJECT + "audit/sample/", "sample", {"get": list_sample, "post": draw_sample, "delete": withdraw_sample}),
    ],
)
