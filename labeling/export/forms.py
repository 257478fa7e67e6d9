import re
from typing import Any

from django import forms

from annexa.errors import Refusal
from annexa.models import Project
from labeling.export.collecting import chosen_documents
from labeling.export.options import DEFAULT_SHARES, FORMATS, SIDES, SOURCES, ExportOptions


class ExportForm(forms.Form):
    """The page hides the fields that the chosen format has no use for, and their values are ignored."""

    format = forms.ChoiceField(choices=[(name, name) for name in FORMATS], initial="jsonl")
    source = forms.ChoiceField(label="Labels", choices=SOURCES, initial="all")
    least_confidence = forms.FloatField(
        label="Least confidence",
        min_value=0,
        max_value=1,
        required=False,
        widget=forms.NumberInput({"placeholder": "Any"}),
        help_text="0 to 1. Weaker labels are unknown.",
    )
    types = forms.MultipleChoiceField(required=False)
    languages = forms.MultipleChoiceField(required=False)
    clusters = forms.CharField(
        required=False,
        max_length=5000,
        widget=forms.TextInput({"placeholder": "All"}),
        help_text="Their numbers, such as 12, 40.",
    )
    split = forms.BooleanField(label="Split into train, dev and test", required=False, initial=True)
    train = forms.IntegerField(label="Train %", min_value=0, max_value=100, required=False, initial=DEFAULT_SHARES[0])
    dev = forms.IntegerField(label="Dev %", min_value=0, max_value=100, required=False, initial=DEFAULT_SHARES[1])
    test = forms.IntegerField(label="Test %", min_value=0, max_value=100, required=False, initial=DEFAULT_SHARES[2])
    seed = forms.IntegerField(min_value=0, max_value=10**9, required=False, initial=0)
    propagated_in_test = forms.BooleanField(label="Let dev and test hold propagated labels too", required=False)
    cap = forms.IntegerField(
        label="Copies of a sentence",
        min_value=1,
        required=False,
        widget=forms.NumberInput({"placeholder": "All"}),
        help_text="At most, to thin out boilerplate.",
    )
    max_tokens = forms.IntegerField(
        label="Tokens in a passage",
        min_value=10,
        required=False,
        initial=ExportOptions.max_tokens,
        help_text="At most. An entity is never cut.",
    )
    wide = forms.BooleanField(label="Wide: one row a document, one column an entity type", required=False)
    image_url = forms.CharField(
        label="Address of the images",
        required=False,
        max_length=500,
        initial=ExportOptions.image_url,
        help_text="Stands before each image's path. The default suits Label Studio's local files.",
    )

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.project = project
        self.entity_types = list(project.entity_types.all())
        present = project.documents.read().order_by("language").values_list("language", flat=True).distinct()
        self.present_languages = list(present)
        type_names = [one.name for one in self.entity_types]
        for name, values in (("types", type_names), ("languages", self.present_languages)):
            self.fields[name].choices = [(value, value) for value in values]  # type: ignore[attr-defined]
            self.fields[name].initial = values

    def clean_clusters(self) -> list[int]:
        text = self.cleaned_data["clusters"]
        if not re.fullmatch(r"[\s,;]*([0-9]{1,15}([\s,;]+|$))*", text):
            raise forms.ValidationError("Give clusters by their numbers, with commas between them.")
        return list(map(int, re.findall("[0-9]+", text)))

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        kind = FORMATS[given["format"]]
        names = ["format", "source", "least_confidence", "clusters"]
        names += ["cap", "max_tokens"] * kind.for_training + ["wide"] * kind.table
        names += ["image_url"] * (given["format"] == "label-studio")
        chosen: dict[str, Any] = {"split": ()}
        if kind.for_training and given["split"] and given["source"] != "audit":
            names += ["seed", "propagated_in_test"]
            chosen["split"] = [given[side] or 0 for side in SIDES]
        for name, present in (("types", self.entity_types), ("languages", self.present_languages)):
            if present and not given[name]:
                self.add_error(name, "Choose at least one.")
            elif len(given[name]) < len(present):
                names.append(name)
        try:
            self.options = ExportOptions(**chosen, **{name: given[name] for name in names if given[name] is not None})
            chosen_documents(self.project, self.options)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal


class ImportForm(forms.Form):
    file = forms.FileField(widget=forms.FileInput({"accept": ".jsonl,.json,.ndjson,.txt"}))
    replace = forms.BooleanField(
        label="Replace the labels that these documents have",
        required=False,
        help_text="Otherwise work done in Annexa stays, and the report names what in the file contradicts it.",
    )
