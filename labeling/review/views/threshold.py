from dataclasses import replace

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annexa.access import get_project
from annexa.models import Role
from labeling.propagation.settings import PropagationSettings
from labeling.review.forms import ThresholdForm
from labeling.workflow import change_settings


def threshold(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id, Role.MANAGER)
    settings = project.settings_for(PropagationSettings)
    posted = request.POST if request.method == "POST" else None
    form = ThresholdForm(posted, initial={"threshold": round(100 * settings.threshold)})
    if form.is_valid():
        change_settings(project, replace(settings, threshold=form.cleaned_data["threshold"] / 100))
        messages.success(request, "Saved. The labels follow with the next pass of propagation, which is queued.")
        return redirect("propagation-settings", project_id)
    return render(request, "labeling/review/threshold.html", {"form": form, "default": PropagationSettings().threshold})
