"""What waits for a reviewer: propagated values, conflicts, flags and stray labels."""

from typing import Any
from uuid import uuid4

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from annexa.api.endpoints import Call, Paged, endpoint, routes
from annexa.api.fields import Input, id_field
from annexa.api.projects import PROJECT
from annexa.errors import Conflict, Refusal
from annexa.models import Role
from labeling.annotation.changes import Operation
from labeling.annotation.flags import resolve_flag
from labeling.api.labels import BoxSerializer, EditSerializer, LabelOperation, OnReading, Repeatable
from labeling.models import Flag, SlotConflict, StrayLabel
from labeling.review import conflicts, decisions, values
from labeling.review.forms import GridForm, valid


class ValueSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(["suggested", "propagated"])
    document = serializers.IntegerField(source="document_id")
    reading = serializers.IntegerField(source="reading_id")
    entity_type = serializers.IntegerField(source="type_id")
    start = serializers.IntegerField()
    end = serializers.IntegerField()
    text = serializers.CharField()
    confidence = serializers.FloatField()
    odd_shape = serializers.BooleanField(help_text="Its text looks unlike people's labels of its type.")
    source_document = serializers.IntegerField(source="source_document_id", allow_null=True)


class ScreenSerializer(serializers.Serializer):
    groups = serializers.ListField(child=ValueSerializer(many=True), help_text="Each holds identical values.")
    after = serializers.CharField(allow_null=True, help_text="Where the next part begins. Null on the last.")


class ValueFilters(Input):
    entity_type = id_field(required=False, help_text="Without it or a cluster, the first type that has values.")
    cluster = id_field(required=False)
    only = serializers.ChoiceField(["suggested", "propagated"], required=False)
    text = serializers.CharField(required=False, trim_whitespace=False, help_text="The whole text of the value.")
    after = serializers.CharField(required=False, help_text="From the answer before.")


class ValueOperation(LabelOperation, OnReading):
    document = id_field(source="document_id")


class ValueDecisions(Repeatable):
    operations = ValueOperation(many=True)


class ConflictSerializer(serializers.ModelSerializer):
    class Meta:
        model = SlotConflict
        fields = [
            *("id", "document", "entity_type", "start", "end", "text", "votes"),
            *("other_document", "other_entity_type", "other_start", "other_end", "other_text", "other_votes"),
        ]


class Verdict(Input):
    conflict = id_field(help_text="Each pass of propagation gives the conflicts new ids.")
    side = serializers.ChoiceField(["first", "second", "both"], help_text="Which document is right.")


class VerdictSerializer(serializers.Serializer):
    uid = serializers.CharField(allow_null=True, help_text="By which the edit can be undone. Null for both.")


class FlagSerializer(serializers.ModelSerializer):
    made_by = serializers.CharField(allow_null=True)

    class Meta:
        model = Flag
        fields = ["id", "document", "comment", "page", "quote", "made_by", "made"]


class StrayLabelSerializer(serializers.ModelSerializer):
    document = serializers.IntegerField(source="annotation.document_id")
    boxes = serializers.SerializerMethodField(help_text="Where it stood.")

    class Meta:
        model = StrayLabel
        fields = ["id", "document", "entity_type", "text", "correction", "boxes"]

    @extend_schema_field(BoxSerializer(many=True))
    def get_boxes(self, stray: StrayLabel) -> list[dict[str, Any]]:
        return [{"page": page, "box": box} for page, box in stray.boxes]


@endpoint(Role.REVIEWER, ScreenSerializer, query=ValueFilters)
def list_values(call: Call) -> dict[str, Any]:
    """List the propagated values that await a decision, most doubtful first

    They come in parts that stay in place while decisions shorten the list.
    """
    project, query = call.project, call.query
    type_id, cluster_id, only = query.get("entity_type"), query.get("cluster"), query.get("only", "")
    if type_id:
        get_object_or_404(project.entity_types, pk=type_id)
    if cluster_id:
        get_object_or_404(project.clusters, pk=cluster_id)
    elif not type_id:
        type_id = values.first_type_to_review(project, list(project.entity_types.values_list("pk", flat=True)), only)
    after = valid(GridForm({"after": query.get("after")}))["after"]
    screen = values.doubtful_first(values.Scope(project, type_id, cluster_id, only, query.get("text", "")), after)
    return {"groups": screen.groups, "after": screen.after and "_".join(map(str, screen.after))}


@endpoint(Role.REVIEWER, EditSerializer, body=ValueDecisions)
def decide_values(call: Call) -> dict[str, str]:
    """Accept, reject or change values across documents

    All the operations are saved, or none. One that would overrule a person's decision gets 409: change those through
    the document's labels.
    """
    operations, readings = [], dict[int, int]()
    for fields in call.body["operations"]:
        reading = fields.pop("reading")
        if readings.setdefault(fields["document_id"], reading) != reading:
            raise Refusal("The operations on one document must name the same reading.")
        operations.append(Operation(**fields, undecided=True))
    return {"uid": decisions.decide(call.project, call.user, operations, readings, call.body.get("uid", uuid4().hex))}


@endpoint(Role.REVIEWER, ConflictSerializer, query=Paged)
def list_conflicts(call: Call) -> QuerySet[SlotConflict]:
    """List the places where finished documents disagree"""
    return conflicts.open_conflicts(call.project)


@endpoint(Role.REVIEWER, VerdictSerializer, body=Verdict)
def resolve_conflict(call: Call) -> dict[str, str | None]:
    """Settle a conflict

    The document that is wrong is labelled as the other is. If both are right, the conflict is only dismissed.
    """
    if not (conflict := conflicts.open_conflicts(call.project).filter(pk=call.body["conflict"]).first()):
        raise Conflict("That conflict has been settled or has changed meanwhile. List the conflicts again.")
    if call.body["side"] == "both":
        conflicts.dismiss(call.user, conflict)
        return {"uid": None}
    return {"uid": conflicts.follow_side(call.project, call.user, conflict, call.body["side"] == "first")}


@endpoint(Role.REVIEWER, FlagSerializer, query=Paged)
def list_flags(call: Call) -> QuerySet[Flag]:
    """List the open flags"""
    return Flag.objects.filter(document__project=call.project, resolved=None).select_related("made_by").order_by("pk")


@endpoint(Role.REVIEWER)
def close_flag(call: Call, flag_id: int) -> None:
    """Resolve a flag"""
    resolve_flag(get_object_or_404(Flag, document__project=call.project, pk=flag_id))


@endpoint(Role.REVIEWER, StrayLabelSerializer, query=Paged)
def list_stray_labels(call: Call) -> QuerySet[StrayLabel]:
    """List people's labels that found no place when their document was read again"""
    return StrayLabel.objects.filter(entity_type__project=call.project).select_related("annotation").order_by("pk")


@endpoint(Role.REVIEWER)
def dismiss_stray_label(call: Call, stray_id: int) -> None:
    """Dismiss a stray label"""
    get_object_or_404(StrayLabel, entity_type__project=call.project, pk=stray_id).delete()


urlpatterns = routes(
    "Review",
    [
        (PROJECT + "values/", "values", {"get": list_values, "post": decide_values}),
        (PROJECT + "conflicts/", "conflicts", {"get": list_conflicts}),
        (PROJECT + "conflicts/resolve/", "resolve-conflict", {"post": resolve_conflict}),
        (PROJECT + "flags/", "flags", {"get": list_flags}),
        (PROJECT + "flags/<int:flag_id>/resolve/", "resolve-flag", {"post": close_flag}),
        (PROJECT + "stray-labels/", "stray-labels", {"get": list_stray_labels}),
        (PROJECT + "stray-labels/<int:stray_id>/", "stray-label", {"delete": dismiss_stray_label}),
    ],
)
