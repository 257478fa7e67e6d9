"""The queue of pairs that nearly merged."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from django.db.models import F, Q, QuerySet

from annexa.models import Project
from clustering.models import Level, NearPair, groups_in
from clustering.rows import in_batches, insert_rows, update_rows
from clustering.rules import Kind, held_apart
from clustering.standings import Standing

_PARTING = (Kind.KEEP_APART, Kind.SPLIT, Kind.MOVE)


class ScoredPair(NamedTuple):
    """Fields of a `NearPair`."""

    left: int
    right: int
    similarity: float
    covered: float
    usefulness: float


def waiting_pairs(project: Project, level: str) -> QuerySet[NearPair]:
    """Most useful first. Two confirmed groups are known to differ."""
    confirmed = groups_in(project, level).filter(confirmed__gt=0, confirmed__gte=F("size") / 2).values("pk")
    pairs = project.near_pairs.filter(level=level, settled=False).exclude(left__in=confirmed, right__in=confirmed)
    return pairs.order_by("skips", "-usefulness", "pk")


def waiting_counts(project: Project) -> dict[str, int]:
    return {level: waiting_pairs(project, level).count() for level in Level.values}


def pairs_with(level: str, group_ids: Collection[int]) -> list[QuerySet[NearPair]]:
    pairs = NearPair.objects.filter(level=level)
    return [pairs.filter(Q(left__in=batch) | Q(right__in=batch)) for batch in in_batches(group_ids)]


def partners_of(cluster_ids: Collection[int]) -> set[int]:
    batches = pairs_with(Level.CLUSTER, cluster_ids)
    return {pk for pairs in batches for pair in pairs.values_list("left", "right") for pk in pair}


def replace_pairs(project: Project, level: str, group_ids: Collection[int], scored: Iterable[ScoredPair]) -> None:
    skips: dict[tuple[int, int], int] = {}
    for pairs in pairs_with(level, group_ids):
        skips |= {(left, right): count for left, right, count in pairs.values_list("left", "right", "skips")}
        pairs.delete()
    rows = ((project.pk, str(level), *pair, skips.get((pair.left, pair.right), 0), False) for pair in scored)
    insert_rows(NearPair, ["project", "level", *ScoredPair._fields, "skips", "settled"], rows)


def settle_pairs(project: Project, standings: Mapping[int, Standing]) -> None:
    """Mark which of these documents' groups' pairs a decision holds apart."""
    for level in Level:
        apart = held_apart(project, level, standings, _PARTING)
        for pairs in pairs_with(level, {getattr(standing, level) for standing in standings.values()}):
            rows = (pairs if apart else pairs.filter(settled=True)).values_list("pk", "left", "right", "settled")
            changes = [(not was, pk) for pk, left, right, was in rows if was != (frozenset([left, right]) in apart)]
            update_rows(NearPair, ["settled", "id"], changes)
