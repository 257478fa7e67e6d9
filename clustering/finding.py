"""Runs the engine on a project's documents. Nothing here knows of reviewers' decisions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from annexa.progress import Progress, silent
from clustering.engine import ALL_PHASES, NEW, Phases, find_authors, find_templates, whole_groups
from clustering.settings import LEAST_FEATURES, ClusteringSettings
from clustering.similarity import Profile, Profiles
from clustering.stored_features import FeatureStore
from ingest.models import DocumentQuerySet

# Up to this many documents, a few more can change what merges, and a trial run over all of them costs little.
SMALL_PROJECT = 1000


class Arrival(NamedTuple):
    """Fields of a `Document`."""

    pk: int
    revision: int
    sha256: str
    company_id: str
    year: int | None
    annex_tokens: int


def arrivals_among(documents: DocumentQuerySet) -> list[Arrival]:
    """By content, so that neither the files' names nor their order matter."""
    rows = documents.read().values_list(*Arrival._fields)
    return sorted(map(Arrival._make, rows), key=lambda arrival: arrival.sha256)


def reason_to_set_aside(arrival: Arrival, features: FeatureStore) -> str:
    count = features[arrival.pk].wording_count
    if not arrival.annex_tokens:
        return "It has no annex: each of its pages is a standard form, blank or unreadable."
    if count < LEAST_FEATURES:
        return f"Its annex has too little text to compare: {count} features, of the {LEAST_FEATURES} needed."
    return ""


def _latest_and_earlier(arrivals: Sequence[Arrival]) -> list[list[int]]:
    by_year = sorted(arrivals, key=lambda arrival: arrival.year or 0)
    latest = {arrival.company_id: arrival for arrival in by_year}
    is_earlier = {
        arrival.pk: bool(arrival.company_id) and latest[arrival.company_id] != arrival for arrival in arrivals
    }
    return [[pk for pk, earlier in is_earlier.items() if earlier == wanted] for wanted in (False, True)]


class Finding:
    """The algorithm's own result, as it grows."""

    def __init__(
        self,
        features: FeatureStore,
        settings: ClusteringSettings,
        found: Mapping[int, tuple[int, int]] | None = None,
        profiles: Mapping[int, Profile] | None = None,
        phases: Phases = ALL_PHASES,
    ) -> None:
        self.features, self.settings, self.phases = features, settings, phases
        self.found = dict(found or {})  # each document's cluster and sub-cluster
        sizes = Counter(cluster for cluster, _ in self.found.values())
        self.profiles = {number: profile for number, profile in (profiles or {}).items() if number in sizes}
        self.changed: set[int] = set()
        self._profile(n for n in sizes if n not in self.profiles or self.profiles[n].documents != sizes[n])

    def add(self, arrivals: Sequence[Arrival], progress: Progress = silent, everyone: Sequence[Arrival] = ()) -> None:
        """`everyone` is the whole project, in order. It is looked at only if it is small."""
        self.features.load([arrival.pk for arrival in arrivals], progress)
        usable = [arrival for arrival in arrivals if not reason_to_set_aside(arrival, self.features)]
        if self.found and usable and len(everyone) <= SMALL_PROJECT and set(usable) <= set(everyone):
            documents = [arrival.pk for arrival in usable]
            self._place(documents, self._clusters_by_trial(documents, everyone), progress)
            return
        for documents in _latest_and_earlier(usable) if self.settings.latest_first else [[a.pk for a in usable]]:
            if documents:
                self._place(documents, self._clusters_by_profile(documents, progress), progress)

    def _clusters_by_trial(self, documents: list[int], everyone: Sequence[Arrival]) -> list[int]:
        """Each goes where most of the older documents are that a fresh run groups it with."""
        trial = Finding(self.features, self.settings, phases=Phases(subclustering=False))
        trial.add(everyone)
        votes: dict[int, Counter[int]] = defaultdict(Counter)
        for pk, (label, _) in trial.found.items():
            if pk in self.found:
                votes[label][self.found[pk][0]] += 1
        first_free, labels = max(self.profiles) + 1, (trial.found[pk][0] for pk in documents)
        return [votes[label].most_common(1)[0][0] if label in votes else first_free + label for label in labels]

    def _clusters_by_profile(self, documents: list[int], progress: Progress) -> list[int]:
        numbers = sorted(self.profiles)
        templates, standing = [self.features[pk].template for pk in documents], [self.profiles[n] for n in numbers]
        labels = find_templates(templates, self.settings, standing, self.phases, progress)
        first_free = max(numbers, default=-1) + 1
        return np.array([*numbers, *range(first_free, first_free + len(documents))])[labels].tolist()

    def _place(self, documents: list[int], joined: list[int], progress: Progress) -> None:
        self.found.update((pk, (cluster, NEW)) for pk, cluster in zip(documents, joined, strict=True))
        members = self._members(joined)
        clusters, known = np.array([self.found[pk] for pk in members]).T
        features = [self.features[pk] for pk in members]
        authors = find_authors(features, clusters, self.settings, known, self.phases, progress)
        self.found.update(zip(members, zip(clusters.tolist(), authors.tolist(), strict=True), strict=True))
        self._profile(joined)

    def _members(self, clusters: Iterable[int]) -> list[int]:
        wanted = set(clusters)
        members = [pk for pk, (cluster, _) in self.found.items() if cluster in wanted]
        self.features.load(members)
        return members

    def _profile(self, clusters: Iterable[int]) -> None:
        members = self._members(clusters)
        cluster_of = np.array([self.found[pk][0] for pk in members])
        for run in whole_groups(cluster_of):
            numbers, labels = np.unique(cluster_of[run], return_inverse=True)
            groups = Profiles.of([self.features[members[index]].template for index in run]).summed(labels).cleaned()
            self.profiles.update((number, groups.profile(row)) for row, number in enumerate(numbers.tolist()))
            self.changed.update(numbers.tolist())
