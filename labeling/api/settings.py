"""What a manager can tune, for every stage."""

from dataclasses import replace
from typing import Any

from django.db import transaction
from rest_framework import serializers

from annexa.api.endpoints import Call, endpoint, routes
from annexa.api.fields import Input
from annexa.api.projects import PROJECT
from annexa.models import Project, Role
from clustering.forms import SettingsForm
from clustering.settings import ClusteringSettings
from ingest.readers.settings import LANGUAGE_NAMES, ReadingSettings
from labeling import workflow
from labeling.propagation.settings import PropagationSettings
from labeling.review.forms import ShareForm
from labeling.review.second_opinions import AgreementSettings, set_share_labelled_twice
from labeling.selection.forms import SelectionForm
from labeling.selection.settings import SelectionSettings

_STAGES = {
    "reading": ReadingSettings,
    "clustering": ClusteringSettings,
    "selection": SelectionSettings,
    "propagation": PropagationSettings,
    "agreement": AgreementSettings,
}


def _as_on_page(kind: Any, form: Any, name: str) -> Any:
    """A number with the limits and the help that its page gives it."""
    field = form.base_fields[name]
    help_text = field.help_text or field.label
    return kind(min_value=field.min_value, max_value=field.max_value, help_text=help_text, required=False)


class _Share(serializers.FloatField):
    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0.01, max_value=1, required=False, **options)

    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if value != value:  # "nan" passes every limit
            self.fail("invalid")
        return value


class ReadingValues(Input):
    languages = serializers.ListField(
        child=serializers.ChoiceField(list(LANGUAGE_NAMES)), min_length=1, required=False, help_text="For OCR."
    )

    def validate_languages(self, codes: list[str]) -> list[str]:
        return list(dict.fromkeys(codes))


class ClusteringValues(Input):
    merge = _as_on_page(serializers.FloatField, SettingsForm, "merge")
    join = _as_on_page(serializers.FloatField, SettingsForm, "join")
    author = _as_on_page(serializers.FloatField, SettingsForm, "author")
    latest_first = serializers.BooleanField(required=False, help_text="Cluster each company's latest filing first.")


class SelectionValues(Input):
    min_docs = _as_on_page(serializers.IntegerField, SelectionForm, "min_docs")
    target_coverage = _Share(help_text="Picking in a cluster stops at this share of its shared subtitles.")
    max_iterations = _as_on_page(serializers.IntegerField, SelectionForm, "max_iterations")
    per_cluster_first = serializers.BooleanField(required=False, help_text="Hand out the picks by cluster first.")


class PropagationValues(Input):
    threshold = _Share(help_text="Below this confidence, a label is only a suggestion.")


class AgreementValues(Input):
    percent_labelled_twice = _as_on_page(serializers.IntegerField, ShareForm, "percent")


class ProjectSettings(Input):
    reading = ReadingValues(required=False)
    clustering = ClusteringValues(required=False)
    selection = SelectionValues(required=False)
    propagation = PropagationValues(required=False)
    agreement = AgreementValues(required=False)


def _settings_of(project: Project) -> dict[str, Any]:
    return {stage: project.settings_for(kind) for stage, kind in _STAGES.items()}


@endpoint(Role.MANAGER, ProjectSettings)
def get_settings(call: Call) -> dict[str, Any]:
    """Get the settings"""
    return _settings_of(call.project)


@endpoint(Role.MANAGER, ProjectSettings, body=ProjectSettings)
def change_settings(call: Call) -> dict[str, Any]:
    """Change settings

    What is left out stays as it is. The queue and the propagated labels follow by themselves. Languages hold for the
    files that are read from now on, and clustering's settings for new documents and the next rebuild.
    """
    with transaction.atomic():
        project = Project.objects.select_for_update().get(pk=call.project.pk)
        for stage, present in _settings_of(project).items():
            if (wanted := replace(present, **call.body.get(stage, {}))) == present:
                continue
            if stage == "agreement":
                set_share_labelled_twice(project, wanted.percent_labelled_twice)
            else:
                workflow.change_settings(project, wanted)
    return _settings_of(project)


urlpatterns = routes("Projects", [(PROJECT + "settings/", "settings", {"get": get_settings, "patch": change_settings})])
