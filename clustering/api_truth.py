"""The API's ground truth, and the clusters' scores against it."""

from typing import Any

from django.http import HttpResponse
from rest_framework import serializers

from annexa.api.endpoints import Call, endpoint, routes
from annexa.api.fields import Upload
from annexa.api.projects import PROJECT, JobSerializer
from annexa.jobs import enqueue
from annexa.models import Job, Role
from clustering.evaluation import SWEEP_JOB, evaluate
from clustering.ground_truth import confirmed_truth, import_truth, read_truth, write_truth
from clustering.views.downloads import csv_download
from ingest.metadata.table import MAX_TABLE_BYTES


class TruthTable(Upload):
    table = serializers.FileField(help_text="CSV or XLSX with the columns document, cluster and subcluster.")


class ConfirmedSerializer(serializers.Serializer):
    confirmed = serializers.IntegerField(help_text="The number of documents.")
    unmatched = serializers.ListField(child=serializers.CharField(), help_text="Names that fit no one document.")


class ClusterScoresSerializer(serializers.Serializer):
    documents = serializers.IntegerField()
    true_groups = serializers.IntegerField()
    found_groups = serializers.IntegerField()
    overlap = serializers.FloatField(help_text="The mean Jaccard index of a document's true and found group.")
    rand = serializers.FloatField()
    ari = serializers.FloatField()
    purity = serializers.FloatField()


class EvaluationSerializer(serializers.Serializer):
    cluster = ClusterScoresSerializer(allow_null=True, help_text="Null while nothing of that level is confirmed.")
    subcluster = ClusterScoresSerializer(allow_null=True)


@endpoint(Role.REVIEWER, "text/csv")
def get_ground_truth(call: Call) -> HttpResponse:
    """Download the clusters that reviewers have confirmed"""
    return csv_download("ground-truth.csv", lambda output: write_truth(call.project, output))


@endpoint(Role.REVIEWER, ConfirmedSerializer, body=TruthTable)
def import_ground_truth(call: Call) -> dict[str, Any]:
    """Confirm the clusters that a table gives

    It overrules earlier decisions, and can be undone like one.
    """
    file = read_truth(call.project, call.body["table"].read(MAX_TABLE_BYTES + 1))
    import_truth(call.project, call.user, file)
    return {"confirmed": len(file.documents), "unmatched": file.unmatched}


@endpoint(Role.REVIEWER, EvaluationSerializer)
def get_evaluation(call: Call) -> Any:
    """Score the algorithm's clusters against the ground truth"""
    return evaluate(confirmed_truth(call.project))


@endpoint(Role.REVIEWER, JobSerializer, status=202)
def sweep_thresholds(call: Call) -> Job:
    """Try the clustering thresholds against the ground truth

    The job's result holds the curves and the best values. The project's settings stay as they are.
    """
    return enqueue(call.project, SWEEP_JOB, "Trying clustering thresholds")


urlpatterns = routes(
    "Clusters",
    [
        (PROJECT + "ground-truth/", "ground-truth", {"get": get_ground_truth, "post": import_ground_truth}),
        (PROJECT + "evaluation/", "evaluation", {"get": get_evaluation}),
        (PROJECT + "evaluation/sweep/", "sweep", {"post": sweep_thresholds}),
    ],
)
