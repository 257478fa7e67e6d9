"""What the pages send."""

from typing import Any

from django import forms
from django.http import QueryDict

from annexa.errors import Refusal
from annexa.models import LARGEST_ID
from clustering.decisions import NAME_LENGTH, Seen
from clustering.models import Level
from clustering.settings import LEAST_THRESHOLD


def _id(required: bool = False) -> forms.IntegerField:
    return forms.IntegerField(min_value=0, max_value=LARGEST_ID, required=required)


def _threshold(label: str, help_text: str) -> forms.FloatField:
    widget = forms.NumberInput({"step": "0.01"})
    return forms.FloatField(label=label, help_text=help_text, min_value=LEAST_THRESHOLD, max_value=1, widget=widget)


class SettingsForm(forms.Form):
    merge = _threshold("Merging, κm", "Clusters this similar merge. Lower it for fewer, looser clusters.")
    join = _threshold("Joining, κc", "A document this similar to a cluster joins it at once, before any merging.")
    author = _threshold("Authors, κs", "Documents of one cluster that look this similar have one author.")
    latest_first = forms.BooleanField(
        label="Cluster each company’s latest filing first",
        help_text="Its earlier filings are then appended. This needs the companies and years.",
        required=False,
    )


class StrictForm(forms.Form):
    """For values that a page fills in itself, so that a fault needs no more than a refusal."""

    @classmethod
    def values(cls, data: QueryDict) -> dict[str, Any]:
        form = cls(data)
        if not form.is_valid():
            name, errors = next(iter(form.errors.items()))
            raise Refusal(f"{name.replace('_', ' ').capitalize()}: {errors[0]}")
        return form.cleaned_data


class IdsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        return [_id(required=True).clean(each) for each in value or ()]


class DecisionForm(StrictForm):
    action = forms.ChoiceField(
        choices=[
            (name, name) for name in ("merge", "keep_apart", "skip", "unskip", "split", "move", "confirm", "rename")
        ]
    )
    level = forms.ChoiceField(choices=Level.choices)
    first = _id(required=True)
    first_revision = _id()
    second = _id()
    second_revision = _id()
    documents = IdsField(required=False)
    name = forms.CharField(required=False, max_length=NAME_LENGTH)

    def clean(self) -> dict[str, Any]:
        values = self.cleaned_data
        if values.get("second") is None and values.get("action") not in ("split", "confirm", "rename"):
            raise Refusal("Choose the other cluster or author first.")
        return values | {
            side: Seen(values.get(side, 0), values.get(f"{side}_revision")) for side in ("first", "second")
        }


class PairForm(StrictForm):
    level = forms.ChoiceField(choices=Level.choices, required=False)
    # A pair to show, whether it is queued or not.
    first = _id()
    second = _id()
    # Groups that are on the screen: a decision on them would put a pair that has one of them out of date.
    avoid = IdsField(required=False)


class ChoicesForm(StrictForm):
    level = forms.ChoiceField(choices=Level.choices)
    first = _id(required=True)
    q = forms.CharField(required=False, max_length=NAME_LENGTH)


class ListForm(StrictForm):
    q = forms.CharField(required=False, max_length=NAME_LENGTH)
    sort = forms.CharField(required=False)
