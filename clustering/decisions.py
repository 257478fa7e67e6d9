"""What reviewers do to clusters and sub-clusters. Each decision is logged, and can be undone."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q
from django.template.defaultfilters import pluralize
from django.utils import timezone

from annexa.errors import Conflict, Refusal
from annexa.jobs import clusters_changed
from annexa.models import Project
from clustering.corrections import Partition
from clustering.models import GROUP_MODELS, Cluster, Decision, Level, Subcluster, groups_in
from clustering.near_pairs import partners_of, settle_pairs
from clustering.rules import (
    Kind,
    apply_decisions,
    bearing_on,
    confirmed_documents,
    correct_authors,
    held_apart,
    rule_of,
)
from clustering.standings import Regrouping, Standing, clusters_around, lock_clustering, standings_in
from clustering.stored_features import FeatureStore
from clustering.summaries import summarise_clusters

NAME_LENGTH = 200


class Seen(NamedTuple):
    """A group as the reviewer saw it. Without a revision, the decision applies to it as it is now."""

    id: int
    revision: int | None = None


class Deciding:
    """The steps that all decisions share, inside their transaction."""

    def __init__(self, project: Project, user: User | None) -> None:
        self.project, self.user = project, user
        self.touched: set[int] = set()
        self.neighbours: set[int] = set()

    def group(self, level: str, seen: Seen) -> Any:
        group = groups_in(self.project, level).filter(pk=seen.id).first()
        if group is not None and not group.placements.exists():
            raise Conflict(f"The documents of {group} have been deleted, so your decision was not applied.")
        if group is not None and seen.revision in (None, group.revision):
            return group
        if group is None and not self.project.retired_groups.filter(level=level, former_id=seen.id).exists():
            raise Refusal(f"This project has no {Level(level).label} {seen.id}.")
        about_it = self.project.decisions.filter(Q(first_id=seen.id) | Q(second_id=seen.id), level=level)
        latest = about_it.filter(kind__in=[Kind.MERGE, Kind.SPLIT, Kind.MOVE]).defer("groups").last()
        cause = f" The latest decision on it: {_told(latest)}" if latest else ""
        subject = group or f"That {Level(level).label}"
        raise Conflict(f"{subject} has changed since you saw it, so your decision was not applied.{cause}")

    def two_groups(self, level: str, first: Seen, second: Seen) -> tuple[Any, Any]:
        one, other = self.group(level, first), self.group(level, second)
        if one == other:
            raise Refusal(f"Choose two different {Level(level).label}s.")
        if level == Level.SUBCLUSTER and one.cluster_id != other.cluster_id:
            raise Refusal(f"{one} and {other} lie in different clusters. Merge those, or move the documents, first.")
        return one, other

    def refuse_if_parted(self, level: str, one: Any, other: Any, documents: Collection[int], *kinds: str) -> None:
        if parting := held_apart(self.project, level, documents, kinds).get(frozenset([one.pk, other.pk])):
            told = _told(Decision.objects.get(pk=parting))
            raise Conflict(f"An earlier decision keeps {one} and {other} apart: {told} Undo it to change that.")

    def log(self, kind: str, level: str, summary: str, groups: Sequence[Any], *about: Any, **fields: Any) -> Decision:
        ids = dict(zip(("first_id", "second_id"), (group.pk for group in about), strict=False))
        return self.project.decisions.create(
            kind=kind, level=level, summary=summary, groups=groups, made_by=self.user, **ids, **fields
        )

    def relabel(self, level: str, groups: Sequence[Any], labels: Mapping[int, Hashable]) -> None:
        """Give some documents of the groups another group."""
        before = standings_in({group.pk if level == Level.CLUSTER else group.cluster_id for group in groups})
        clusters: dict[int, Hashable] = {pk: standing.cluster for pk, standing in before.items()}
        authors: dict[int, Hashable] = {pk: standing.subcluster for pk, standing in before.items()}
        if level == Level.SUBCLUSTER:
            authors.update(labels)
        elif labels:
            clusters.update(labels)
            authors = correct_authors(self.project, before, clusters, FeatureStore().nearest)
        self._store(before, clusters, authors)

    def regroup_around(self, documents: Collection[int]) -> None:
        """Work out afresh the clusters that hold these documents, or to which they may return."""
        before = standings_in(clusters_around(self.project, documents))
        self._store(before, *apply_decisions(self.project, before, FeatureStore().nearest))
        settle_pairs(self.project, before)

    def _store(self, before: Mapping[int, Standing], clusters: Partition, subclusters: Partition) -> None:
        scope = {standing.cluster for standing in before.values() if standing.cluster is not None}
        self.neighbours |= partners_of(scope) | scope
        confirmed: dict[str, set[int]] = {level: confirmed_documents(self.project, level) for level in Level}
        self.touched |= Regrouping(self.project, scope, before).store(before, clusters, subclusters, confirmed)


@contextmanager
def deciding(project: Project, user: User | None) -> Iterator[Deciding]:
    steps = Deciding(project, user)
    with transaction.atomic():
        lock_clustering(project)
        yield steps
        if steps.touched:
            clusters_changed(project)
    if steps.touched:
        summarise_clusters(project, FeatureStore(), steps.touched, steps.neighbours | steps.touched)


def _told(decision: Decision) -> str:
    undone = ", since undone" if decision.undone else ""
    made = timezone.localtime(decision.made)
    return f"{decision.summary} ({decision.made_by or 'command line'}, {made:%d %b %H:%M %Z}{undone})."


def _documents(group: Cluster | Subcluster) -> list[int]:
    return list(group.placements.order_by("pk").values_list("pk", flat=True))


def _chosen_and_rest(group: Cluster | Subcluster, document_ids: Collection[int]) -> tuple[list[int], list[int]]:
    chosen, members = set(document_ids), _documents(group)
    if not chosen:
        raise Refusal("Tick at least one document.")
    if not chosen.issubset(members):
        raise Conflict(f"Some of these documents are not in {group}. Look at it again.")
    return sorted(chosen), [document for document in members if document not in chosen]


def _counted(documents: Collection[int]) -> str:
    return f"{len(documents):,} document{pluralize(len(documents))}"


def merge(project: Project, user: User | None, level: str, first: Seen, second: Seen) -> Decision:
    with deciding(project, user) as steps:
        one, other = steps.two_groups(level, first, second)
        sides = [_documents(one), _documents(other)]
        steps.refuse_if_parted(level, one, other, sides[1], Kind.KEEP_APART, Kind.SPLIT)
        decision = steps.log(Kind.MERGE, level, f"Merged {one} and {other}", sides, one, other)
        steps.relabel(level, [one, other], dict.fromkeys(sides[1], one.pk))
    return decision


def keep_apart(project: Project, user: User | None, level: str, first: Seen, second: Seen) -> Decision:
    with deciding(project, user) as steps:
        one, other = steps.two_groups(level, first, second)
        sides = [_documents(one), _documents(other)]
        steps.refuse_if_parted(level, one, other, sides[1], Kind.KEEP_APART)
        decision = steps.log(Kind.KEEP_APART, level, f"Kept {one} and {other} apart", sides, one, other)
        _pair(project, level, one.pk, other.pk).update(settled=True)
    return decision


def skip_pair(project: Project, level: str, first_id: int, second_id: int, *, undo: bool = False) -> None:
    """Send a pair to the end of the queue, or bring it back. This decides nothing, so it is not logged."""
    _pair(project, level, first_id, second_id).update(skips=0 if undo else F("skips") + 1)


def _pair(project: Project, level: str, *ids: int) -> Any:
    return project.near_pairs.filter(level=level, left__in=ids, right__in=ids)


def split_off(project: Project, user: User | None, level: str, seen: Seen, document_ids: Collection[int]) -> Decision:
    with deciding(project, user) as steps:
        group = steps.group(level, seen)
        chosen, rest = _chosen_and_rest(group, document_ids)
        if not rest:
            raise Refusal(f"Leave at least one document in {group}.")
        decision = steps.log(Kind.SPLIT, level, f"Split {_counted(chosen)} off {group}", [chosen, rest], group)
        steps.relabel(level, [group], dict.fromkeys(chosen, "split off"))
    return decision


def move(
    project: Project, user: User | None, level: str, seen: Seen, document_ids: Collection[int], seen_target: Seen
) -> Decision:
    with deciding(project, user) as steps:
        source, target = steps.two_groups(level, seen, seen_target)
        chosen, rest = _chosen_and_rest(source, document_ids)
        if not rest:
            steps.refuse_if_parted(level, source, target, chosen, Kind.KEEP_APART)
        summary = f"Moved {_counted(chosen)} from {source} to {target}"
        decision = steps.log(Kind.MOVE, level, summary, [chosen, rest, _documents(target)], source, target)
        steps.relabel(level, [source, target], dict.fromkeys(chosen, target.pk))
    return decision


def confirm(project: Project, user: User | None, level: str, seen: Seen) -> Decision:
    """Make a group part of the ground truth."""
    with deciding(project, user) as steps:
        group = steps.group(level, seen)
        if group.is_confirmed:
            raise Conflict(f"{group} is confirmed already.")
        members = _documents(group)
        decision = steps.log(Kind.CONFIRM, level, f"Confirmed {group} ({_counted(members)})", [members], group)
        steps.relabel(level, [group], {})
    return decision


def rename(
    project: Project, user: User | None, level: str, group_id: int, name: str, revision: int | None = None
) -> Decision:
    name = " ".join(name.split())
    if len(name) > NAME_LENGTH or not name.isprintable():
        raise Refusal(f"A name takes at most {NAME_LENGTH} printable characters.")
    with deciding(project, user) as steps:
        group = steps.group(level, Seen(group_id, revision))
        old_title, old_name, group.name = str(group), group.name, name
        group.save(update_fields=["name"])
        renamed = [[group.pk, old_name, name]]
        return steps.log(Kind.RENAME, level, f"Renamed {old_title} to {group}", [], group, renamed=renamed)


def undo(project: Project, user: User | None, decision_id: int) -> Decision:
    with deciding(project, user) as steps:
        decision = project.decisions.filter(pk=decision_id).first()
        if decision is None:
            raise Refusal(f"This project has no decision {decision_id}.")
        if decision.undone:
            raise Conflict(f"{decision.undone_by or 'Someone'} has undone this already.")
        _refuse_if_built_on(project, decision)
        decision.undone, decision.undone_by = timezone.now(), user
        decision.save(update_fields=["undone", "undone_by"])
        for pk, old_name, name in decision.renamed:
            GROUP_MODELS[decision.level].objects.filter(pk=pk, name=name).update(name=old_name)
            project.retired_groups.filter(level=decision.level, former_id=pk, name=name).update(name=old_name)
        steps.regroup_around({document for group in decision.groups for document in group})
        if decision.kind == Kind.SPLIT:
            # A split holds labels back even between clusters that stay apart without it.
            clusters_changed(project)
    return decision


def _refuse_if_built_on(project: Project, decision: Decision) -> None:
    """Undoing must not seem to succeed while a later decision binds the same documents together."""
    if decision.kind not in (Kind.MERGE, Kind.MOVE):
        return
    one, other = set(decision.groups[0]), set(decision.groups[-1])
    for later in bearing_on(project, decision.level).filter(pk__gt=decision.pk).reverse():
        if any(not one.isdisjoint(group) and not other.isdisjoint(group) for group in rule_of(later).together):
            raise Conflict(f"A later decision builds on this one: {_told(later)} Undo that first.")
