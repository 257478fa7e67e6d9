from typing import Any

from django import forms

from annexa.errors import Refusal
from labeling.annotation.changes import Operation
from labeling.annotation.edits import MOST_OPERATIONS
from labeling.review.audit import MOST_AUDITED
from labeling.review.values import Cursor

LARGEST_NUMBER = 2**31 - 1


def whole_number(least: int = 1, **options: Any) -> forms.IntegerField:
    return forms.IntegerField(min_value=least, max_value=LARGEST_NUMBER, **options)


class GridForm(forms.Form):
    type = whole_number(required=False)
    cluster = whole_number(required=False)
    only = forms.ChoiceField(choices=[(name, name) for name in ("suggested", "propagated")], required=False)
    people = forms.BooleanField(required=False)
    text = forms.CharField(required=False, strip=False)
    # Which of that text's values are shown singly; by default, the undecided proposals.
    kind = forms.ChoiceField(choices=[(name, name) for name in ("labelled", "unlabelled")], required=False)
    after = forms.CharField(required=False)

    def clean_after(self) -> Cursor | None:
        if not self.cleaned_data["after"]:
            return None
        try:
            first, second, third = cursor = list(map(float, self.cleaned_data["after"].split("_")))
        except ValueError:
            raise forms.ValidationError("That is no place in the list.") from None
        if not all(0 <= part <= 2**53 for part in cursor):
            raise forms.ValidationError("That is no place in the list.")
        return first, second, third


class UndoForm(forms.Form):
    uid = forms.CharField(max_length=64)


class DecisionForm(UndoForm):
    # Each is [kind, document, reading, type, start, end, 1 if it was shown as undecided and otherwise 0].
    values = forms.JSONField()
    new_type = whole_number(required=False)

    def clean_values(self) -> list[list[Any]]:
        rows = self.cleaned_data["values"]
        if not isinstance(rows, list) or len(rows) > MOST_OPERATIONS:
            raise forms.ValidationError(f"One decision can cover at most {MOST_OPERATIONS:,} values.")
        for row in rows:
            well_formed = isinstance(row, list) and len(row) == 7 and row[0] in ("accept", "reject", "add", "move")
            if not well_formed or not all(type(part) is int and 0 <= part <= LARGEST_NUMBER for part in row[1:]):
                raise forms.ValidationError("Each value needs an action, a document, a reading, a type and a range.")
        return rows

    def operations(self) -> list[Operation]:
        new_type_id = self.cleaned_data["new_type"]
        return [
            Operation(
                kind, document, type_id, start, end, new_type_id if kind == "move" else None, undecided=bool(fresh)
            )
            for kind, document, _, type_id, start, end, fresh in self.cleaned_data["values"]
        ]

    def readings(self) -> dict[int, int]:
        return {row[1]: row[2] for row in self.cleaned_data["values"]}


class ConflictForm(forms.Form):
    slot = forms.IntegerField(min_value=-(2**63), max_value=2**63 - 1)
    document = whole_number()
    other_document = whole_number()
    start = whole_number(0)
    end = whole_number()
    entity_type = whole_number()
    other_start = whole_number(0)
    other_end = whole_number()
    other_entity_type = whole_number(required=False)
    side = forms.ChoiceField(choices=[(name, name) for name in ("first", "second", "both")])


class ConflictUndoForm(forms.Form):
    edit = forms.CharField(max_length=64, required=False)
    dismissed = whole_number(required=False)


class SettleForm(forms.Form):
    passage = forms.BooleanField(required=False)
    start = whole_number(0)
    end = whole_number()
    side = forms.ChoiceField(choices=[("first", "first"), ("second", "second")])


class SampleForm(forms.Form):
    count = forms.IntegerField(label="Documents to draw", min_value=1, max_value=MOST_AUDITED, initial=20)


class ShareForm(forms.Form):
    percent = forms.IntegerField(label="Label twice (% of finished documents)", min_value=0, max_value=100)


class ThresholdForm(forms.Form):
    threshold = forms.IntegerField(
        label="Threshold (%)",
        min_value=1,
        max_value=100,
        help_text="Raising it gives fewer wrong labels, and more suggestions and unknown text.",
    )


def valid(form: forms.Form) -> dict[str, Any]:
    """For forms that scripts and buttons fill in, which have no place to show an error."""
    if not form.is_valid():
        raise Refusal(" ".join(f"{name}: {' '.join(map(str, errors))}" for name, errors in form.errors.items()))
    return form.cleaned_data
