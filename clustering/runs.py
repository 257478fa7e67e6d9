"""Clusters a project: appends its new documents, or builds everything afresh."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from annexa.jobs import documents_changed
from annexa.models import Job, Project
from annexa.progress import Progress
from clustering.companies import trace_lost_filings
from clustering.corrections import Partition, follow
from clustering.finding import SMALL_PROJECT, Arrival, Finding, arrivals_among, reason_to_set_aside
from clustering.models import Clustering, FoundProfile, Level, Placement
from clustering.overview import counts_of
from clustering.rows import in_batches, insert_rows
from clustering.rules import apply_decisions, confirmed_documents, decided_documents, found_authors
from clustering.settings import ClusteringSettings
from clustering.similarity import Profile
from clustering.standings import Regrouping, Standing, lock_clustering, read_standings, request_rebuild
from clustering.stored_features import FeatureStore
from clustering.summaries import summarise_clusters


@transaction.atomic
def queue_clustering(project: Project, rebuild: bool = False) -> Job:
    if rebuild:
        request_rebuild(project)
    return documents_changed(project)


@transaction.atomic
def change_settings(project: Project, settings: ClusteringSettings, rebuild: bool) -> None:
    project.store_settings(settings)
    if rebuild:
        queue_clustering(project, rebuild=True)


def cluster_project(project: Project, progress: Progress, rebuild: bool = False) -> dict[str, int]:
    """Follows documents that are new, changed or deleted. Without `rebuild`, no other document moves."""
    if rebuild:
        request_rebuild(project)
    run = _Run(project, progress)
    while not run.attempt():
        pass
    progress(0, 1, "Describing the clusters")
    summarise_clusters(project, run.features)
    trace_lost_filings(project)
    return counts_of(project)


class _Run:
    """Computes outside the lock. If a reviewer or another run gets in first, it tries again with what still holds."""

    def __init__(self, project: Project, progress: Progress) -> None:
        self.project, self.progress = project, progress
        self.settings = ClusteringSettings()
        self.features = FeatureStore()
        self.finding = Finding(self.features, self.settings)
        self.found_from: object = None

    def attempt(self) -> bool:
        project = self.project
        state, _ = Clustering.objects.get_or_create(project=project)
        self.settings = Project.objects.get(pk=project.pk).settings_for(ClusteringSettings)
        before = read_standings(Placement.objects.filter(document__project=project))
        kept, arrivals = self._kept_and_arrivals({} if state.rebuild_due else before)
        shrunken = self._shrunken_clusters(before)
        if not (state.rebuild_due or arrivals or shrunken or len(kept) < len(before)):
            return True

        after = kept | self._find(kept, arrivals, before)
        if kept and not self._decisions_bear_on(arrivals, before):
            scope = shrunken | _clusters_in_reach(before, after, kept)
            untouched = {pk for pk, standing in kept.items() if standing.cluster not in scope}
            before, after = ({pk: each[pk] for pk in each if pk not in untouched} for each in (before, after))
            clusters, subclusters = self._follow_settled(after)
        else:
            clusters, subclusters = apply_decisions(project, after, self.features.nearest)
            scope = set(project.clusters.values_list("pk", flat=True))
        self.progress(0, 1, "Saving the clusters")
        with transaction.atomic():
            if lock_clustering(project) != state.version or not self._all_exist(after):
                transaction.set_rollback(True)
                return False
            confirmed: dict[str, set[int]] = {level: confirmed_documents(project, level) for level in Level}
            Regrouping(project, scope, before).store(after, clusters, subclusters, confirmed)
            self._store_finding(afresh=not kept)
        return True

    def _kept_and_arrivals(self, placed: Mapping[int, Standing]) -> tuple[dict[int, Standing], list[Arrival]]:
        documents = self.project.documents.read()
        if not placed:
            return {}, arrivals_among(documents)
        arrivals = arrivals_among(documents.exclude(placement__revision=F("revision")))
        staying = set(documents.values_list("pk", flat=True)) - {arrival.pk for arrival in arrivals}
        return {pk: standing for pk, standing in placed.items() if pk in staying}, arrivals

    def _decisions_bear_on(self, arrivals: Sequence[Arrival], before: Mapping[int, Standing]) -> bool:
        """Only a newcomer may simply follow its like. A decision binds an older document even by leaving it out."""
        decided = decided_documents(self.project)
        return bool(decided) and any(pk in decided or (pk in before and before[pk].arrived) for pk, *_ in arrivals)

    def _shrunken_clusters(self, before: Mapping[int, Standing]) -> set[int]:
        """A deleted document takes its placement along, and leaves only a size that is too large."""
        sizes = Counter(standing.cluster for standing in before.values())
        return {pk for pk, size in self.project.clusters.values_list("pk", "size") if sizes[pk] != size}

    def _find(
        self, kept: Mapping[int, Standing], arrivals: Sequence[Arrival], before: Mapping[int, Standing]
    ) -> dict[int, Standing]:
        found = {
            pk: (standing.found_cluster, standing.found_subcluster or 0)
            for pk, standing in kept.items()
            if standing.found_cluster is not None
        }
        if self.found_from != (found, arrivals, self.settings):
            stored = self.project.found_profiles.values_list("number", "packed") if found else ()
            self.features.clear()
            self.finding = Finding(self.features, self.settings, found, {n: Profile.unpack(p) for n, p in stored})
            everyone = arrivals_among(self.project.documents.all()) if 0 < len(found) < SMALL_PROJECT else ()
            self.finding.add(arrivals, self.progress, everyone)
            self.found_from = (found, arrivals, self.settings)
        now, standings = timezone.now().timestamp(), {}
        for arrival in arrivals:
            if place := self.finding.found.get(arrival.pk):
                arrived = before.get(arrival.pk, Standing()).arrived or now
                standings[arrival.pk] = Standing(None, None, *place, arrival.revision, arrived)
            else:
                reason = reason_to_set_aside(arrival, self.features)
                standings[arrival.pk] = Standing(revision=arrival.revision, set_aside_reason=reason)
        return standings

    def _follow_settled(self, standings: Mapping[int, Standing]) -> tuple[Partition, Partition]:
        found = {pk: standing.found_cluster for pk, standing in standings.items() if standing.found_cluster is not None}
        settled = {pk: standing for pk, standing in standings.items() if standing.cluster is not None}
        nearest = self.features.nearest
        clusters = follow(found, {pk: standing.cluster for pk, standing in settled.items()}, nearest[Level.CLUSTER])
        authors = {pk: standing.subcluster for pk, standing in settled.items()}
        return clusters, follow(found_authors(standings, clusters), authors, nearest[Level.SUBCLUSTER])

    def _all_exist(self, documents: Mapping[int, Standing]) -> bool:
        counts = (self.project.documents.filter(pk__in=batch).count() for batch in in_batches(documents))
        return sum(counts) == len(documents)

    def _store_finding(self, afresh: bool) -> None:
        stored, profiles = self.project.found_profiles, self.finding.profiles
        for batch in in_batches(set(stored.values_list("number", flat=True)) - profiles.keys()):
            stored.filter(number__in=batch).delete()
        rows = ((self.project.pk, number, profiles[number].pack()) for number in self.finding.changed)
        insert_rows(FoundProfile, ["project", "number", "packed"], rows, key=2)
        if afresh:
            Clustering.objects.filter(project=self.project).update(built_with=asdict(self.settings), rebuild_due=False)
            # The thresholds may have changed, and with them what counts as near.
            self.project.clusters.update(summarised=0)


def _clusters_in_reach(
    before: Mapping[int, Standing], after: Mapping[int, Standing], kept: Mapping[int, Standing]
) -> set[int]:
    """Those that lose a document, or may gain one. An append leaves the others alone."""
    joined = {after[pk].found_cluster for pk in after.keys() - kept.keys()}
    return {
        standing.cluster
        for pk, standing in before.items()
        if standing.cluster is not None and (pk not in kept or standing.found_cluster in joined)
    }
