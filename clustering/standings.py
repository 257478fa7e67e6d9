"""Reads where documents stand, and stores a new grouping of them under the ids that their groups had."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F, QuerySet

from annexa.models import Project
from clustering.companies import trace_companies_of
from clustering.corrections import Partition, members_of
from clustering.identity import keep_ids
from clustering.models import GROUP_MODELS, Cluster, Clustering, Level, NearPair, Placement, RetiredGroup, Subcluster
from clustering.rows import in_batches, insert_rows, update_rows


class Standing(NamedTuple):
    """The fields of a `Placement`."""

    cluster: int | None = None
    subcluster: int | None = None
    found_cluster: int | None = None
    found_subcluster: int | None = None
    revision: int = 0
    arrived: float = 0
    set_aside_reason: str = ""


def read_standings(placements: QuerySet[Placement]) -> dict[int, Standing]:
    return {row[0]: Standing._make(row[1:]) for row in placements.order_by("pk").values_list("pk", *Standing._fields)}


def standings_in(cluster_ids: Iterable[int]) -> dict[int, Standing]:
    standings: dict[int, Standing] = {}
    for batch in in_batches(cluster_ids):
        standings |= read_standings(Placement.objects.filter(cluster__in=batch))
    return standings


def groups_of(documents: Iterable[int], level: str) -> dict[int, int]:
    """The cluster or sub-cluster of each of the documents that has one."""
    clustered = Placement.objects.exclude(cluster=None).values_list("pk", level)
    return {pk: group for batch in in_batches(documents) for pk, group in clustered.filter(pk__in=batch)}


def clusters_around(project: Project, documents: Iterable[int]) -> set[int]:
    """Those that hold the documents, or others that the algorithm found together with them."""
    clusters: set[int] = set()
    placements = Placement.objects.filter(document__project=project)
    for batch in in_batches(set(groups_of(documents, "found_cluster").values())):
        clusters.update(placements.filter(found_cluster__in=batch).values_list("cluster", flat=True).distinct())
    return clusters


def lock_clustering(project: Project) -> int:
    """Inside a transaction: wait for others that regroup this project, and return the version that they left."""
    Clustering.objects.get_or_create(project=project)
    Clustering.objects.filter(project=project).update(version=F("version") + 1)
    return Clustering.objects.get(project=project).version - 1


@transaction.atomic
def request_rebuild(project: Project) -> None:
    lock_clustering(project)
    Clustering.objects.filter(project=project).update(rebuild_due=True)


class Regrouping:
    """Replaces the grouping of some whole clusters' documents. Use it under `lock_clustering`."""

    def __init__(self, project: Project, cluster_ids: Collection[int], before: Mapping[int, Standing]) -> None:
        self.project, self.cluster_ids, self.before = project, cluster_ids, before
        self.changed: dict[str, set[int]] = {level: set() for level in Level}
        self.gone: dict[str, set[int]] = {}

    def store(
        self,
        after: Mapping[int, Standing],
        clusters: Partition,
        subclusters: Partition,
        confirmed: Mapping[str, Collection[int]],
    ) -> set[int]:
        """`after` has all but the two links. Returns the clusters whose documents or sub-clusters changed."""
        reread = {pk for pk, standing in self.before.items() if pk in after and after[pk].revision != standing.revision}
        cluster_of = self._store_groups(Level.CLUSTER, clusters, reread, confirmed[Level.CLUSTER], {})
        author_of = self._store_groups(Level.SUBCLUSTER, subclusters, reread, confirmed[Level.SUBCLUSTER], cluster_of)
        rows = ((pk, cluster_of.get(pk), author_of.get(pk), *standing[2:]) for pk, standing in after.items())
        changed_rows = [row for row in rows if row[1:] != self.before.get(row[0])]
        insert_rows(Placement, ["document", *Standing._fields], changed_rows, key=1)
        for batch in in_batches(self.before.keys() - after.keys()):
            Placement.objects.filter(pk__in=batch).delete()
        for level in (Level.SUBCLUSTER, Level.CLUSTER):
            for batch in in_batches(self.gone[level]):
                GROUP_MODELS[level].objects.filter(pk__in=batch).delete()
                NearPair.objects.filter(level=level, left__in=batch).delete()
                NearPair.objects.filter(level=level, right__in=batch).delete()
        trace_companies_of(self.project, [row[0] for row in changed_rows])

        parent_of = {author: cluster_of[pk] for pk, author in author_of.items()}
        authors = Counter(parent_of.values())
        touched = self.changed[Level.CLUSTER] | {parent_of[author] for author in self.changed[Level.SUBCLUSTER]}
        update_rows(Cluster, ["authors", "summarised", "id"], ((authors[pk], 0, pk) for pk in touched))
        return touched

    def _present(self, level: str) -> dict[int, Any]:
        key, parent = ("pk__in", "project") if level == Level.CLUSTER else ("cluster__in", "cluster")
        return {
            row.pk: row
            for batch in in_batches(self.cluster_ids)
            for row in GROUP_MODELS[level]
            .objects.filter(**{key: batch})
            .annotate(parent=F(parent))
            .values_list("pk", "name", "size", "confirmed", "revision", "parent", named=True)
        }

    def _store_groups(
        self, level: str, new: Partition, reread: set[int], confirmed: Collection[int], parents: Mapping[int, int]
    ) -> dict[int, int]:
        model, present = GROUP_MODELS[level], self._present(level)
        old = {pk: getattr(standing, level) for pk, standing in self.before.items() if standing.cluster is not None}
        some_parted = len({(old[pk], label) for pk, label in new.items() if pk in old}) > len(
            {old[pk] for pk in new if pk in old}
        )
        retired_here = self.project.retired_groups.filter(level=level)
        retired = {group.former_id: group for group in retired_here} if some_parted else {}
        named = {pk for pk, row in present.items() if row.name}
        ids = keep_ids(new, old, named, {pk: group.documents for pk, group in retired.items()})

        parent_field = "project" if level == Level.CLUSTER else "cluster"
        old_members, members = members_of(old), members_of(new)
        updates, additions = [], {}
        for label, documents in sorted(members.items(), key=lambda item: -len(item[1])):
            pk, parent = ids.get(label), parents.get(documents[0], self.project.pk)
            size, checked = len(documents), sum(document in confirmed for document in documents)
            if pk in present:
                row = present[pk]
                same = (row.size, row.parent) == (size, parent) and set(documents) == set(old_members[pk])
                if changed := not same or not reread.isdisjoint(documents):
                    self.changed[level].add(row.pk)
                if changed or row.confirmed != checked:
                    updates.append((size, checked, row.revision + changed, parent, pk))
            else:
                additions[label] = model(pk=pk, size=size, confirmed=checked, **{f"{parent_field}_id": parent})
                if pk in retired:
                    additions[label].name, additions[label].revision = retired[pk].name, retired[pk].revision + 1
        update_rows(model, ["size", "confirmed", "revision", parent_field, "id"], updates)
        for batch in in_batches(retired.keys() & ids.values()):
            retired_here.filter(former_id__in=batch).delete()
        model.objects.bulk_create(additions.values())  # type: ignore[arg-type]
        added: dict[Hashable, int] = {label: group.pk for label, group in additions.items()}
        ids |= added
        self.changed[level].update(added.values())

        self.gone[level] = present.keys() - ids.values()
        RetiredGroup.objects.bulk_create(
            RetiredGroup(
                project=self.project,
                level=level,
                former_id=pk,
                name=present[pk].name,
                revision=present[pk].revision,
                documents=old_members[pk],
            )
            for pk in self.gone[level] & old_members.keys()
        )
        return {pk: ids[label] for pk, label in new.items()}


def successor_of(project: Project, level: str, former_id: int) -> Cluster | Subcluster | None:
    """The group that now holds most of a retired one's documents."""
    retired = project.retired_groups.filter(level=level, former_id=former_id).first()
    holders = Counter(groups_of(retired.documents if retired else (), level).values())
    return GROUP_MODELS[level].objects.get(pk=holders.most_common(1)[0][0]) if holders else None
