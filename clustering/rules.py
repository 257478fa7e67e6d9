"""What the decisions in force demand."""

from collections.abc import Collection, Hashable, Mapping
from itertools import product

from django.db.models import QuerySet

from annexa.models import Project
from clustering.corrections import Nearest, Partition, Rule, correct
from clustering.models import Decision, Level
from clustering.standings import Standing, groups_of

Kind = Decision.Kind
CONFIRMING = (Kind.CONFIRM, Kind.IMPORT)


def in_force(project: Project, level: str) -> QuerySet[Decision]:
    return project.decisions.filter(level=level, undone=None).exclude(kind=Kind.RENAME).order_by("pk")


def bearing_on(project: Project, level: str) -> QuerySet[Decision]:
    """An author lies in one cluster, so decisions on authors bear on clusters too."""
    return in_force(project, level) | in_force(project, Level.SUBCLUSTER)


def rules_for(project: Project, level: str) -> list[Rule]:
    rules = ((decision.level, rule_of(decision)) for decision in bearing_on(project, level))
    return [rule if made_on == level else Rule(rule.made, whole=rule.together) for made_on, rule in rules]


def rule_of(decision: Decision) -> Rule:
    made, groups = decision.made.timestamp(), decision.groups
    match decision.kind:
        case Kind.MERGE:
            return Rule(made, together=[groups[0] + groups[1]])
        case Kind.KEEP_APART:
            return Rule(made, apart=groups)
        case Kind.SPLIT:
            return Rule(made, together=groups, apart=groups)
        case Kind.MOVE:
            moved, rest, target = groups
            return Rule(made, together=[target + moved, rest], apart=[moved, rest])
    return Rule(made, together=groups, confirms=True, closes=decision.kind == Kind.CONFIRM)


def apply_decisions(
    project: Project, standings: Mapping[int, Standing], nearest: Mapping[str, Nearest]
) -> tuple[dict[int, Hashable], dict[int, Hashable]]:
    """Each clustered document's cluster and sub-cluster, from the algorithm's result and the decisions alone."""
    found = {pk: standing.found_cluster for pk, standing in standings.items() if standing.found_cluster is not None}
    clusters = _correct(project, Level.CLUSTER, found, standings, nearest)
    return clusters, correct_authors(project, standings, clusters, nearest)


def correct_authors(
    project: Project, standings: Mapping[int, Standing], clusters: Partition, nearest: Mapping[str, Nearest]
) -> dict[int, Hashable]:
    return _correct(project, Level.SUBCLUSTER, found_authors(standings, clusters), standings, nearest, clusters)


def _correct(
    project: Project,
    level: str,
    found: Partition,
    standings: Mapping[int, Standing],
    nearest: Mapping[str, Nearest],
    parents: Partition | None = None,
) -> dict[int, Hashable]:
    arrived = {pk: standings[pk].arrived for pk in found}
    return correct(found, rules_for(project, level), arrived, nearest[level], parents)


def found_authors(standings: Mapping[int, Standing], clusters: Partition) -> dict[int, Hashable]:
    """The algorithm's sub-clusters, cut where reviewers cut their cluster."""
    return {pk: (clusters[pk], standings[pk].found_cluster, standings[pk].found_subcluster) for pk in clusters}


def confirmed_documents(project: Project, level: str) -> set[int]:
    confirmations = in_force(project, level).filter(kind__in=CONFIRMING).values_list("groups", flat=True)
    return {document for groups in confirmations for group in groups for document in group}


def decided_documents(project: Project) -> set[int]:
    decisions = project.decisions.filter(undone=None).values_list("groups", flat=True)
    return {document for groups in decisions for group in groups for document in group}


def decisions_placing(project: Project, document: int) -> list[Decision]:
    """Those that put a document where it is, or confirmed it there."""
    decisions = project.decisions.filter(undone=None).exclude(kind=Kind.KEEP_APART).order_by("pk")
    naming = [
        pk
        for pk, kind, groups in decisions.values_list("pk", "kind", "groups")
        if any(document in group for group in (groups[:1] if kind in (Kind.SPLIT, Kind.MOVE) else groups))
    ]
    return list(decisions.filter(pk__in=naming).select_related("made_by").defer("groups"))


def split_clusters(project: Project) -> set[frozenset[int]]:
    """The pairs of clusters that a reviewer has split from one another."""
    pairs = held_apart(project, Level.CLUSTER, None, [Kind.SPLIT])
    return {pair for pair in pairs if len(pair) == 2}


def held_apart(
    project: Project, level: str, documents: Collection[int] | None, kinds: Collection[str]
) -> dict[frozenset, int]:
    """The pairs of groups that decisions of these kinds have parted, where one holds some of the documents, if given.

    Gives the id of the latest such decision for each pair.
    """
    wanted = set(documents or ())
    partings = [
        (pk, groups[:2])
        for pk, groups in in_force(project, level).filter(kind__in=kinds).values_list("pk", "groups")
        if documents is None or not (wanted.isdisjoint(groups[0]) and wanted.isdisjoint(groups[1]))
    ]
    group_of = groups_of({document for _, sides in partings for side in sides for document in side}, level)
    return {
        frozenset(pair): pk
        for pk, sides in partings
        for pair in product(*({group_of[document] for document in side if document in group_of} for side in sides))
    }
