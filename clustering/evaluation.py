"""Scores the algorithm's own result against a ground truth, and looks for thresholds that do better."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from annexa.errors import Refusal
from annexa.models import Project
from annexa.progress import Progress
from clustering.finding import Finding, arrivals_among
from clustering.ground_truth import Truth, confirmed_truth, documents_in
from clustering.models import Level, Placement
from clustering.rows import in_batches
from clustering.scores import Scores, score
from clustering.settings import ClusteringSettings
from clustering.stored_features import FeatureStore

SWEEP_JOB = "clustering.evaluation.sweep"
NO_TRUTH = "There is no ground truth yet. Confirm some clusters on their pages, or import a table of them."
# In the order in which they are swept, each with the level that it decides.
SWEPT = {"merge": Level.CLUSTER, "join": Level.CLUSTER, "author": Level.SUBCLUSTER}
_VALUES = [hundredths / 100 for hundredths in range(45, 95, 5)]
_MOST_SWEPT = 3000
_NEGLIGIBLE = 0.001


def score_levels(truth: Truth, found: Mapping[int, tuple[int, int] | None]) -> dict[str, Scores]:
    """`found` has None for a document set aside. Documents that it lacks are not scored."""
    scores = {}
    for depth, level in enumerate(Level, 1):
        if documents := [document for document in truth[level] if document in found]:
            places = [found[document] for document in documents]
            scores[str(level)] = score([truth[level][pk] for pk in documents], [p and p[:depth] for p in places])
    return scores


def evaluate(truth: Truth) -> dict[str, Scores]:
    placements = Placement.objects.values_list("pk", "found_cluster", "found_subcluster")
    rows = (row for batch in in_batches(documents_in(truth)) for row in placements.filter(pk__in=batch))
    return score_levels(
        truth, {pk: None if cluster is None else (cluster, author or 0) for pk, cluster, author in rows}
    )


def sweep(project: Project, progress: Progress, truth: Truth | None = None) -> dict[str, Any]:
    """Varies one threshold at a time, and keeps its best value for the next. Changes nothing in the project."""
    truth = truth or confirmed_truth(project)
    judged = documents_in(truth)
    if not judged:
        raise Refusal(NO_TRUTH)
    everyone = arrivals_among(project.documents.all())
    chosen = set(sorted(everyone, key=lambda arrival: arrival.pk not in judged)[:_MOST_SWEPT])
    arrivals, features = [arrival for arrival in everyone if arrival in chosen], FeatureStore()
    present = best = project.settings_for(ClusteringSettings)
    tried: dict[ClusteringSettings, dict[str, Scores]] = {}

    def scores_with(settings: ClusteringSettings) -> dict[str, Scores]:
        if settings not in tried:
            progress(len(tried), len(SWEPT) * (len(_VALUES) + 1), "Trying thresholds")
            finding = Finding(features, settings)
            finding.add(arrivals)
            tried[settings] = score_levels(truth, {arrival.pk: finding.found.get(arrival.pk) for arrival in arrivals})
        return tried[settings]

    curves = {}
    for name, level in SWEPT.items():
        if level in scores_with(best):
            values = sorted({*_VALUES, getattr(best, name)})
            curve = {value: scores_with(_with(best, name, value))[level] for value in values}
            curves[name] = [{"threshold": value, **asdict(scores)} for value, scores in curve.items()]
            best = _with(best, name, _best_value(curve, getattr(best, name)))
    return {
        "documents": len(arrivals),
        "curves": curves,
        "present": asdict(present),
        "best": asdict(best),
        "overlap": {
            level: [scores.overlap, scores_with(best)[level].overlap] for level, scores in tried[present].items()
        },
    }


def _with(settings: ClusteringSettings, name: str, value: Any) -> ClusteringSettings:
    return replace(settings, **{name: value})


def _best_value(curve: Mapping[float, Scores], present: float) -> float:
    """The present one unless another is clearly better, and then the middle of the best, as the safest."""
    top = max(scores.overlap for scores in curve.values())
    equals = [value for value, scores in curve.items() if scores.overlap >= top - _NEGLIGIBLE]
    return present if present in equals else equals[len(equals) // 2]
