from dataclasses import asdict
from typing import Any

from django import forms

from labeling.selection.settings import SelectionSettings


class SelectionForm(forms.Form):
    min_docs = forms.IntegerField(
        label="Smallest cluster", min_value=2, max_value=100_000, help_text="Clusters of fewer documents get no pick."
    )
    target_coverage = forms.IntegerField(
        label="Target coverage (%)",
        min_value=1,
        max_value=100,
        help_text="Picking in a cluster stops once this share of its shared subtitles is covered.",
    )
    max_iterations = forms.IntegerField(
        label="Most documents a cluster", min_value=1, max_value=1000, help_text="Finished documents count."
    )
    per_cluster_first = forms.BooleanField(
        label="Hand out these picks first",
        required=False,
        help_text="Otherwise the queue picks across all clusters, which labels shared wording only once.",
    )

    def __init__(self, data: Any, settings: SelectionSettings) -> None:
        super().__init__(data, initial=asdict(settings) | {"target_coverage": round(100 * settings.target_coverage)})

    def settings(self) -> SelectionSettings:
        return SelectionSettings(**self.cleaned_data | {"target_coverage": self.cleaned_data["target_coverage"] / 100})
