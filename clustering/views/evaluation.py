"""The ground truth, the algorithm's scores against it, and the sweep of thresholds."""

from dataclasses import asdict

from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annexa.access import get_project, signed_in
from annexa.errors import Refusal
from annexa.jobs import enqueue
from annexa.models import Job, Role
from clustering.charts import MEASURES, sweep_plot
from clustering.evaluation import SWEEP_JOB, evaluate
from clustering.forms import SettingsForm
from clustering.ground_truth import confirmed_truth, import_truth, read_truth, write_truth
from clustering.models import Level
from clustering.overview import is_clustering
from clustering.settings import ClusteringSettings
from clustering.views.downloads import csv_download
from ingest.metadata.table import MAX_TABLE_BYTES


@require_safe
def evaluation(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    job = project.jobs.filter(function=SWEEP_JOB).order_by("pk").last()
    result = job.result if job and job.state == Job.State.DONE else None
    plots = [
        (SettingsForm.base_fields[name].label, curve, sweep_plot(curve, result["present"][name], result["best"][name]))
        for name, curve in result["curves"].items()
    ] if result else []  # fmt: skip
    truth = confirmed_truth(project)
    context = {
        "has_truth": any(truth.values()),
        "scores": [(Level(level).label, scores) for level, scores in evaluate(truth).items()],
        "job": job,
        "result": result,
        "plots": plots,
        "measures": MEASURES,
        "settings": asdict(project.settings_for(ClusteringSettings)),
        "running": is_clustering(project),
    }
    return render(request, "clustering/evaluation.html", context)


@require_POST
def start_sweep(request: HttpRequest, project_id: int) -> HttpResponse:
    enqueue(get_project(request, project_id, Role.REVIEWER), SWEEP_JOB, "Trying clustering thresholds")
    return redirect("evaluation", project_id)


@require_http_methods(["GET", "HEAD", "POST"])
def truth_file(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.REVIEWER)
    if request.method != "POST":
        return csv_download("ground-truth.csv", lambda output: write_truth(project, output))
    if not isinstance(upload := request.FILES.get("table"), UploadedFile):
        raise Refusal("Choose a table first.")
    file = read_truth(project, upload.read(MAX_TABLE_BYTES + 1))
    import_truth(project, signed_in(request), file)
    messages.success(request, f"Confirmed {len(file.documents):,} documents. The log of decisions can undo it.")
    if file.warning:
        messages.warning(request, file.warning)
    return redirect("evaluation", project_id)
