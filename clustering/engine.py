"""The four phases in order. A rebuild is an append to nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from annexa.progress import Progress, silent
from clustering.features import FeatureIds, Features
from clustering.phases import gather, merge
from clustering.settings import ClusteringSettings
from clustering.similarity import Indices, Profile, Profiles, neighbours, template_neighbours

NEW = -1
# A scan is held to this share of the author's threshold, since OCR slips spoil some of its lines.
_SCAN_ALLOWANCE = 0.75
_DOCUMENTS_AT_ONCE = 2000


@dataclass(frozen=True)
class Phases:
    """Switch one off to measure what it contributes."""

    gathering: bool = True
    cleaning: bool = True
    merging: bool = True
    subclustering: bool = True


ALL_PHASES = Phases()


def find_templates(
    documents: Sequence[FeatureIds],
    settings: ClusteringSettings,
    clusters: Sequence[Profile] = (),
    phases: Phases = ALL_PHASES,
    progress: Progress = silent,
) -> Indices:
    """Phases I to III. Each document's cluster: an index into `clusters`, or beyond it for a new one."""
    rows, standing = Profiles.of([*clusters, *documents]), len(clusters)
    labels = np.arange(len(rows))
    if phases.gathering:
        labels = gather(
            rows.without_look, standing, settings.join, lambda done: progress(done, len(documents), "Finding templates")
        )
    if phases.merging:
        labels = merge(rows.summed(labels), standing, settings.merge, template_neighbours, phases.cleaning)[labels]
    return labels[standing:]


def whole_groups(labels: Indices) -> Iterator[Indices]:
    """All indices, in runs of moderate size that each hold whole groups."""
    order = np.argsort(labels, kind="stable")
    ordered, start = labels[order], 0
    while start < len(order):
        end = int(np.searchsorted(ordered, ordered[min(start + _DOCUMENTS_AT_ONCE, len(order)) - 1], "right"))
        yield order[start:end]
        start = end


def find_authors(
    documents: Sequence[Features],
    templates: Indices,
    settings: ClusteringSettings,
    known: Indices | None = None,
    phases: Phases = ALL_PHASES,
    progress: Progress = silent,
) -> Indices:
    """Phase IV. Each document's sub-cluster, numbered within its cluster. Only those `NEW` in `known` are placed."""
    authors, done = np.full(len(documents), NEW) if known is None else known.copy(), 0
    for run in whole_groups(templates) if phases.subclustering else ():
        authors[run] = _find_authors([documents[index] for index in run], templates[run], authors[run], settings.author)
        done += len(run)
        progress(done, len(documents), "Finding authors")
    return np.maximum(authors, 0)


def _find_authors(documents: list[Features], templates: Indices, known: Indices, threshold: float) -> Indices:
    """Digital documents go first. Scans then follow them, on the features that survive scanning."""
    rows = Profiles.of([features.author for features in documents], templates.tolist())
    scanned = np.array([features.scanned for features in documents])
    labels = np.full(len(documents), NEW)
    groups, labels[known != NEW] = np.unique(np.c_[templates, known][known != NEW], axis=0, return_inverse=True)
    for scans in (False, True):
        waiting, placed = np.flatnonzero((labels == NEW) & (scanned == scans)), np.flatnonzero(labels != NEW)
        if len(waiting):
            visible, least = (rows.without_look, threshold * _SCAN_ALLOWANCE) if scans else (rows, threshold)
            standing = visible.take(placed).summed(labels[placed])
            together = standing.extended(visible.take(waiting))
            gathered = gather(together, len(standing), least)
            merged = merge(together.summed(gathered), len(standing), least, neighbours)
            labels[waiting] = merged[gathered[len(standing) :]]

    numbers, latest = dict(enumerate(groups[:, 1].tolist())), dict(groups.tolist())
    for template, label in zip(templates.tolist(), labels.tolist(), strict=True):
        if label not in numbers:
            numbers[label] = latest[template] = latest.get(template, NEW) + 1
    return np.array([numbers[label] for label in labels.tolist()])
