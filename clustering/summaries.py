"""Works out what the pages show of clusters that have changed: profiles, τ, typical documents and near pairs."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
from django.db import transaction
from django.db.models import F

from annexa.models import Project
from clustering import models
from clustering.engine import whole_groups
from clustering.features import is_outline
from clustering.models import GROUP_MODELS, Cluster, Clustering, Level, groups_in
from clustering.near_pairs import ScoredPair, partners_of, replace_pairs, settle_pairs
from clustering.rows import in_batches, insert_rows, update_rows
from clustering.settings import ClusteringSettings
from clustering.similarity import Indices, Neighbours, Pairs, Profile, Profiles, neighbours, template_neighbours
from clustering.standings import Standing, standings_in
from clustering.stored_features import FeatureStore
from ingest.masking import fold
from ingest.models import Document

# How far below its threshold a pair still counts as near.
_NEARLY = 0.2
_PAIRS_A_GROUP = 2
_FEATURES_OF_ANY_OUTLINE = 2  # language and orientation


@dataclass
class _Summary:
    """Of one level's groups, by id."""

    confidence: dict[int, float] = field(default_factory=dict)
    typical: dict[int, int] = field(default_factory=dict)
    pairs: list[ScoredPair] = field(default_factory=list)

    def add(self, documents: Indices, rows: Profiles, group_ids: Indices, labels: Indices) -> None:
        groups = rows.summed(labels).cleaned()
        typical = Pairs(labels, documents, rows.likeness_to(groups, labels)).best().columns
        # As in the paper, a template's τ is that of its outline, unless it has no headings.
        outlines = groups.only(is_outline)
        has_headings = np.diff(outlines.counts.indptr) > _FEATURES_OF_ANY_OUTLINE
        confidence = np.where(has_headings, outlines.mean_confidence, groups.mean_confidence)
        self.confidence.update(zip(group_ids.tolist(), confidence.tolist(), strict=True))
        self.typical.update(zip(group_ids.tolist(), typical.tolist(), strict=True))


def _near_pairs(
    groups: Profiles, ids: Indices, rows: Indices, nearest: Neighbours, threshold: float
) -> Iterator[ScoredPair]:
    one, other, similarity = nearest(groups, rows, max(threshold - _NEARLY, threshold / 2)).best(_PAIRS_A_GROUP)
    sizes = groups.documents
    swapped = (sizes[one] < sizes[other]) | ((sizes[one] == sizes[other]) & (ids[one] > ids[other]))
    left, right = np.where(swapped, other, one), np.where(swapped, one, other)
    _, once = np.unique(left * len(groups) + right, return_index=True)
    left, right, similarity = left[once], right[once], np.minimum(similarity[once], 1)
    covered = groups.without_look.take(right).covered_by(groups.without_look.take(left))
    # The chance of a merge falls steeply with the similarity; the gain grows with the documents that it reaches.
    usefulness = similarity**6 * covered * np.log2(1 + sizes[right])
    return map(ScoredPair, *(column.tolist() for column in (ids[left], ids[right], similarity, covered, usefulness)))


def _stored_profiles(project: Project, among: Collection[int] | None) -> dict[int, Profile]:
    stored = models.Profile.objects.filter(cluster__project=project)
    batches = [stored] if among is None else [stored.filter(pk__in=batch) for batch in in_batches(among)]
    return {pk: Profile.unpack(packed) for batch in batches for pk, packed in batch.values_list("pk", "packed")}


def _revisions(project: Project, level: str) -> dict[int, int]:
    return dict(groups_in(project, level).values_list("pk", "revision"))


def summarise_clusters(
    project: Project, features: FeatureStore, cluster_ids: Collection[int] | None = None, among: set[int] | None = None
) -> None:
    """By default, all that are out of date. Their near pairs are sought `among` those clusters, by default all."""
    if cluster_ids is None:
        cluster_ids = list(project.clusters.exclude(summarised=F("revision")).values_list("pk", flat=True))
    revisions = {level: _revisions(project, level) for level in Level}
    if not (standings := standings_in(cluster_ids)):
        return
    features.load(standings)
    settings = project.settings_for(ClusteringSettings)
    documents = np.array(list(standings))
    cluster_of, author_of = np.array([standing[:2] for standing in standings.values()]).T
    clusters, authors = _Summary(), _Summary()
    profiles: dict[int, Profile] = {}
    for run in whole_groups(cluster_of):
        members = [features[pk] for pk in documents[run].tolist()]
        ids, labels = np.unique(cluster_of[run], return_inverse=True)
        rows = Profiles.of([member.template for member in members])
        clusters.add(documents[run], rows.without_look, ids, labels)
        groups = rows.summed(labels).cleaned()
        profiles.update((pk, groups.profile(row)) for row, pk in enumerate(ids.tolist()))

        ids, labels = np.unique(author_of[run], return_inverse=True)
        rows = Profiles.of([member.author for member in members], cluster_of[run].tolist())
        authors.add(documents[run], rows, ids, labels)
        authors.pairs += _near_pairs(
            rows.summed(labels).cleaned(), ids, np.arange(len(ids)), neighbours, settings.author
        )

    everyone = _stored_profiles(project, among) | profiles
    ids = np.array(list(everyone))
    # A small cluster may count a changed one among its nearest without the reverse being true.
    asking = np.flatnonzero(np.isin(ids, [*profiles, *(partners_of(profiles) if among is None else among)]))
    clusters.pairs += _near_pairs(
        Profiles.of(list(everyone.values())), ids, asking, template_neighbours, settings.merge
    )
    _store(project, {Level.CLUSTER: clusters, Level.SUBCLUSTER: authors}, revisions, profiles, standings, features)


@transaction.atomic
def _store(
    project: Project,
    summaries: Mapping[Level, _Summary],
    revisions: Mapping[Level, Mapping[int, int]],
    profiles: Mapping[int, Profile],
    standings: Mapping[int, Standing],
    features: FeatureStore,
) -> None:
    """Leaves out the groups that changed meanwhile: whoever changed them summarises them."""
    Clustering.objects.select_for_update().get(project=project)
    for level, summary in summaries.items():
        now = _revisions(project, level)
        languages: dict[int, str] = {}
        for batch in in_batches(summary.typical.values()):
            languages.update(Document.objects.filter(pk__in=batch).values_list("pk", "language"))
        typical = {
            pk: document
            for pk, document in summary.typical.items()
            if pk in now and now[pk] == revisions[level].get(pk) and document in languages
        }
        rows = ((summary.confidence[pk], document, pk) for pk, document in typical.items())
        update_rows(GROUP_MODELS[level], ["confidence", "typical", "id"], rows)
        pairs = (pair for pair in summary.pairs if pair.left in now and pair.right in now)
        replace_pairs(
            project, level, typical, (pair for pair in pairs if pair.left in typical or pair.right in typical)
        )
        if level == Level.CLUSTER:
            outlines = {pk: features[document].outline for pk, document in typical.items()}
            described = (
                (now[pk], languages[typical[pk]], outline, fold(outline), pk) for pk, outline in outlines.items()
            )
            update_rows(Cluster, ["summarised", "language", "outline", "folded_outline", "id"], described)
            insert_rows(models.Profile, ["cluster", "packed"], ((pk, profiles[pk].pack()) for pk in typical), key=1)
    settle_pairs(project, standings)
