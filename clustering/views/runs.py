"""What a manager does to the clustering: its settings, rebuilds and appends."""

from dataclasses import asdict

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from annexa.access import get_project
from annexa.models import Role
from clustering.forms import SettingsForm
from clustering.models import Clustering
from clustering.runs import change_settings, queue_clustering
from clustering.settings import ClusteringSettings


@require_http_methods(["GET", "HEAD", "POST"])
def settings(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.MANAGER)
    present = asdict(project.settings_for(ClusteringSettings))
    form = SettingsForm(request.POST if request.method == "POST" else None, initial=present)
    if form.is_valid():
        rebuild = "rebuild" in request.POST
        change_settings(project, ClusteringSettings(**form.cleaned_data), rebuild)
        if rebuild:
            messages.success(request, "Saved. The clusters are being rebuilt, and reviewers’ decisions will hold.")
            return redirect("clusters", project_id)
        messages.success(request, "Saved. New documents will be placed with these settings.")
        return redirect("clustering-settings", project_id)
    built_with = Clustering.objects.filter(project=project).values_list("built_with", flat=True).first()
    context = {"form": form, "outdated": built_with and built_with != present, "defaults": ClusteringSettings()}
    return render(request, "clustering/settings.html", context)


@require_POST
def append(request: HttpRequest, project_id: int) -> HttpResponse:
    queue_clustering(get_project(request, project_id, Role.MANAGER))
    return redirect("clusters", project_id)
