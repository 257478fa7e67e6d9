"""The API's clusters, near merges and reviewers' decisions."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annexa.api.endpoints import Call, Paged, endpoint, routes
from annexa.api.fields import Input, id_field, index_field
from annexa.api.projects import PROJECT, JobSerializer
from annexa.errors import Refusal
from annexa.models import Job, Role
from clustering import decisions
from clustering.decisions import Seen
from clustering.models import Cluster, Decision, Level, NearPair, Subcluster, groups_in
from clustering.near_pairs import waiting_pairs
from clustering.runs import queue_clustering

_GROUP_FIELDS = ["id", "name", "size", "confirmed", "confidence", "typical", "revision"]
_MOST_DOCUMENTS = 50_000
# What each kind of decision needs, beside the first group.
_NEEDS = {
    "merge": ["second"],
    "keep_apart": ["second"],
    "split": ["documents"],
    "move": ["second", "documents"],
    "confirm": [],
    "rename": ["name"],
}


class ClusterSerializer(serializers.ModelSerializer):
    class Meta:
        model = Cluster
        fields = [*_GROUP_FIELDS, "language", "authors", "outline"]


class SubclusterSerializer(serializers.ModelSerializer):
    class Meta:
        model = Subcluster
        fields = [*_GROUP_FIELDS, "cluster"]


class NearPairSerializer(serializers.ModelSerializer):
    class Meta:
        model = NearPair
        fields = ["level", "left", "right", "similarity", "covered"]


class DecisionSerializer(serializers.ModelSerializer):
    made_by = serializers.CharField(allow_null=True)

    class Meta:
        model = Decision
        fields = ["id", "kind", "level", "summary", "made_by", "made", "undone"]


class ClusterFilters(Paged):
    language = serializers.CharField(required=False, help_text="ISO 639-1.")
    least_size = index_field(source="size__gte", required=False)


class SubclusterFilters(Paged):
    cluster = id_field(required=False)


class PairFilters(Paged):
    level = serializers.ChoiceField(Level.choices, default=Level.CLUSTER.value)


class SeenGroup(Input):
    id = id_field()
    revision = index_field(required=False, help_text="If given, the decision is refused once the group has changed.")


class NewDecision(Input):
    kind = serializers.ChoiceField(list(_NEEDS))
    level = serializers.ChoiceField(Level.choices, default=Level.CLUSTER.value)
    first = SeenGroup()
    second = SeenGroup(required=False, help_text="For merge and keep_apart, and the target of a move.")
    documents = serializers.ListField(
        child=id_field(), max_length=_MOST_DOCUMENTS, required=False, help_text="For split and move."
    )
    name = serializers.CharField(required=False, allow_blank=True, help_text="For rename.")

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        if sorted(given.keys() - {"kind", "level", "first"}) != sorted(_NEEDS[given["kind"]]):
            raise Refusal(f"A decision to {given['kind']} takes: {', '.join(['first', *_NEEDS[given['kind']]])}.")
        return given


class ClusteringRun(Input):
    rebuild = serializers.BooleanField(default=False, help_text="Start from nothing. Reviewers' decisions still hold.")


@endpoint(Role.ANNOTATOR, ClusterSerializer, query=ClusterFilters)
def list_clusters(call: Call) -> QuerySet[Cluster]:
    """List the clusters, largest first

    A cluster is a template. Its documents are found by the filter in the list of documents.
    """
    return call.project.clusters.filter(**call.query).order_by("-size", "pk")


@endpoint(Role.ANNOTATOR, ClusterSerializer)
def get_cluster(call: Call, cluster_id: int) -> Cluster:
    """Get a cluster"""
    return get_object_or_404(call.project.clusters, pk=cluster_id)


@endpoint(Role.ANNOTATOR, SubclusterSerializer, query=SubclusterFilters)
def list_subclusters(call: Call) -> QuerySet[Subcluster]:
    """List the sub-clusters, largest first

    A sub-cluster is one author's use of a template.
    """
    return groups_in(call.project, Level.SUBCLUSTER).filter(**call.query).order_by("-size", "pk")


@endpoint(Role.MANAGER, JobSerializer, status=202, body=ClusteringRun)
def run_clustering(call: Call) -> Job:
    """Cluster the documents

    New documents are also clustered by themselves once they have been read.
    """
    return queue_clustering(call.project, call.body["rebuild"])


@endpoint(Role.REVIEWER, NearPairSerializer, query=PairFilters)
def list_near_merges(call: Call) -> QuerySet[NearPair]:
    """List the pairs that nearly merged, most useful first

    Settle one with a decision to merge or to keep_apart.
    """
    return waiting_pairs(call.project, call.query["level"])


@endpoint(Role.REVIEWER, DecisionSerializer, query=Paged)
def list_decisions(call: Call) -> QuerySet[Decision]:
    """List reviewers' decisions, newest first"""
    return call.project.decisions.select_related("made_by").defer("groups").order_by("-pk")


@endpoint(Role.REVIEWER, DecisionSerializer, status=201, body=NewDecision)
def decide(call: Call) -> Decision:
    """Merge, keep apart, split, move, confirm or rename

    A decision outlasts every later clustering. The queue and the propagated labels follow it by themselves.
    """
    body, first = call.body, Seen(**call.body["first"])
    who = call.project, call.user, body["level"]
    match body["kind"]:
        case "merge":
            return decisions.merge(*who, first, Seen(**body["second"]))
        case "keep_apart":
            return decisions.keep_apart(*who, first, Seen(**body["second"]))
        case "split":
            return decisions.split_off(*who, first, body["documents"])
        case "move":
            return decisions.move(*who, first, body["documents"], Seen(**body["second"]))
        case "confirm":
            return decisions.confirm(*who, first)
        case _:
            return decisions.rename(*who, first.id, body["name"], first.revision)


@endpoint(Role.REVIEWER, DecisionSerializer)
def undo_decision(call: Call, decision_id: int) -> Decision:
    """Undo a decision"""
    return decisions.undo(call.project, call.user, get_object_or_404(call.project.decisions, pk=decision_id).pk)


urlpatterns = routes(
    "Clusters",
    [
        (PROJECT + "clusters/", "clusters", {"get": list_clusters}),
        (PROJECT + "clusters/<int:cluster_id>/", "cluster", {"get": get_cluster}),
        (PROJECT + "subclusters/", "subclusters", {"get": list_subclusters}),
        (PROJECT + "clustering/", "clustering", {"post": run_clustering}),
        (PROJECT + "near-merges/", "near-merges", {"get": list_near_merges}),
        (PROJECT + "decisions/", "decisions", {"get": list_decisions, "post": decide}),
        (PROJECT + "decisions/<int:decision_id>/undo/", "undo-decision", {"post": undo_decision}),
    ],
)
