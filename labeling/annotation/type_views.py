"""The pages on which entity types are defined."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_http_methods, require_POST

from annexa.access import get_project
from annexa.errors import Refusal
from annexa.models import Role
from labeling.annotation import entity_types
from labeling.models import EntityType, Label


class NewTypeForm(forms.Form):
    name = forms.CharField(max_length=100)
    guideline = forms.CharField(
        required=False,
        max_length=2000,
        widget=forms.Textarea({"rows": 2}),
        help_text="What to label and where a label ends. Annotators see it while they work.",
    )
    is_passage = forms.BooleanField(
        required=False, label="A passage", help_text="Such as a whole sentence. Other labels may lie inside it."
    )


class TypeForm(NewTypeForm):
    key = forms.CharField(required=False, max_length=1, help_text="One letter or digit.")
    colour = forms.CharField(widget=forms.ColorInput({"list": "colours"}))


class MergeForm(forms.Form):
    target = forms.ModelChoiceField(EntityType.objects.none(), label="Merge into", empty_label="Choose a type")
    same_meaning = forms.BooleanField(
        required=False,
        label="The two types mean the same",
        help_text="Text that was checked for only one of them then stays checked. Otherwise it becomes unknown.",
    )

    def __init__(self, source: EntityType, data: Any = None) -> None:
        super().__init__(data)
        self.targets = source.project.entity_types.filter(is_passage=source.is_passage).exclude(pk=source.pk)
        self.fields["target"].queryset = self.targets  # type: ignore[attr-defined]


@require_http_methods(["GET", "HEAD", "POST"])
def type_list(request: HttpRequest, project_id: int) -> HttpResponse:
    posted = request.method == "POST"
    project = get_project(request, project_id, Role.MANAGER if posted else Role.ANNOTATOR)
    form = NewTypeForm(request.POST if posted else None, label_suffix="")
    if form.is_valid():
        try:
            created = entity_types.create_type(project, **form.cleaned_data)
            messages.success(request, f"Added {created.name}.")
            return redirect("entity-types", project.pk)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    types = list(project.entity_types.annotate(waiting=Count("revisits")))
    counts = dict(Label.objects.filter(entity_type__in=types).values_list("entity_type").annotate(Count("pk")))
    unchecked = entity_types.finished_without(project)
    rows = [{"type": each, "labels": counts.get(each.pk, 0), "unchecked": len(unchecked[each.pk])} for each in types]
    context = {"rows": rows, "form": form, "starters": [name for name, _ in entity_types.STARTER_TYPES]}
    return render(request, "labeling/entity_types.html", context)


@require_POST
def add_starters(request: HttpRequest, project_id: int) -> HttpResponse:
    added = len(entity_types.add_starter_types(get_project(request, project_id, Role.MANAGER)))
    messages.success(request, f"Added {added} type{pluralize(added)}. Change or delete any that you don’t need.")
    return redirect("entity-types", project_id)


@require_http_methods(["GET", "HEAD", "POST"])
def change_type(request: HttpRequest, project_id: int, type_id: int) -> HttpResponse:
    entity_type = _get_type(request, project_id, type_id)
    initial = {name: getattr(entity_type, name) for name in TypeForm.base_fields}
    form = TypeForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        try:
            entity_types.update_type(entity_type, **form.cleaned_data)
            messages.success(request, f"Saved {entity_type.name}.")
            return redirect("entity-types", project_id)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
            entity_type.refresh_from_db()
    context = {
        "type": entity_type,
        "form": form,
        "merge_form": MergeForm(entity_type),
        "usage": entity_types.usage_of(entity_type),
        "colours": entity_types.COLOURS,
    }
    return render(request, "labeling/entity_type.html", context)


@require_POST
def merge_type(request: HttpRequest, project_id: int, type_id: int) -> HttpResponse:
    source = _get_type(request, project_id, type_id)
    form = MergeForm(source, request.POST)
    if not form.is_valid():
        raise Refusal(f"Choose the type that {source.name} is to become.")
    entity_types.merge_types(source, **form.cleaned_data)
    messages.success(request, f"Merged {source.name} into {form.cleaned_data['target'].name}.")
    return redirect("entity-types", project_id)


@require_POST
def delete_type(request: HttpRequest, project_id: int, type_id: int) -> HttpResponse:
    entity_type = _get_type(request, project_id, type_id)
    entity_types.delete_type(entity_type)
    messages.success(request, f"Deleted {entity_type.name}.")
    return redirect("entity-types", project_id)


@require_POST
def queue_again(request: HttpRequest, project_id: int, type_id: int) -> HttpResponse:
    entity_type = _get_type(request, project_id, type_id)
    count = entity_types.queue_again(entity_type)
    messages.success(request, f"Queued {count} document{pluralize(count)} again for {entity_type.name}.")
    return redirect("entity-types", project_id)


def _get_type(request: HttpRequest, project_id: int, type_id: int) -> EntityType:
    return get_object_or_404(get_project(request, project_id, Role.MANAGER).entity_types, pk=type_id)
