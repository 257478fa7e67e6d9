"""Divides documents into train, dev and test, so that no template and no company is on two sides."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from labeling.export.options import SIDES


class Member(NamedTuple):
    id: int
    name: str
    cluster: int | None
    company: str
    finished: bool  # by a person
    waiting: bool = False  # to be clustered


@dataclass(frozen=True)
class Split:
    sides: dict[int, str]
    warnings: list[str]


def company_keys(companies: Sequence[tuple[str, str]]) -> list[str]:
    """Takes each document's company id and name. One that has only the name takes the id that others give it."""
    plain = [["".join(filter(str.isalnum, part.casefold())) for part in company] for company in companies]
    numbers = {name: number for number, name in sorted(plain) if number and name}
    return [number or numbers.get(name, name) for number, name in plain]


# Companies that change their template can chain nearly all clusters into one group. Then less is kept together.
_KEPT_TOGETHER = (("cluster", "company"), ("cluster",), ("company",), ())


def draw_split(members: Sequence[Member], shares: Sequence[int], seed: int, earlier: Mapping[int, str]) -> Split:
    """A document never leaves its `earlier` side, and a new one joins its cluster or company."""
    wanted = {side: share / 100 for side, share in zip(SIDES, shares, strict=True) if share}
    draws = []
    for links in _KEPT_TOGETHER:
        draws.append(sides := _deal(_groups(members, links), wanted, seed, earlier))
        sizes = Counter(sides.values())
        if all(sizes[side] >= share * len(members) / 4 for side, share in wanted.items()):
            break
    else:
        sides = draws[0]
    return Split(sides, _warnings(members, sides, earlier))


def _groups(members: Sequence[Member], links: Sequence[str]) -> list[list[Member]]:
    parents: dict[Hashable, Hashable] = {}

    def root(node: Hashable) -> Hashable:
        while (parent := parents.get(node, node)) != node:
            parents[node] = node = parents.get(parent, parent)
        return node

    for member in members:
        for link in links:
            if value := getattr(member, link):
                parents[root(member.id)] = root((link, value))
    groups = defaultdict(list)
    for member in members:
        groups[root(member.id)].append(member)
    return list(groups.values())


def _deal(
    groups: list[list[Member]], wanted: Mapping[str, float], seed: int, earlier: Mapping[int, str]
) -> dict[int, str]:
    sides: dict[int, str] = {}
    documents: Counter[str] = Counter()
    finished: Counter[str] = Counter()

    def put(group: list[Member], side: str) -> None:
        for member in group:
            sides[member.id] = its_side = earlier.get(member.id, side)
            documents[its_side] += 1
            finished[its_side] += member.finished

    fresh = []
    for group in groups:
        if votes := Counter(earlier[member.id] for member in group if member.id in earlier):
            put(group, max(SIDES, key=votes.__getitem__))
        else:
            fresh.append(group)

    all_documents = sum(map(len, groups))
    all_finished = sum(member.finished for group in groups for member in group)
    smallest_side = min(wanted.values()) * all_documents

    def turn(group: list[Member]) -> tuple[bool, bool, bytes]:
        lot = hashlib.sha256(f"{seed} {min(member.name for member in group)}".encode()).digest()
        return len(group) <= smallest_side, not any(member.finished for member in group), lot

    def fullness(side: str, size: int, labelled: int) -> tuple[bool, float]:
        """Dev and test consist of people's work, so groups that hold some are dealt by that."""
        by_size = (documents[side] + size / 2) / (wanted[side] * all_documents)
        overflows = documents[side] + size > 1.5 * wanted[side] * all_documents
        return overflows, (finished[side] + labelled / 2) / (wanted[side] * all_finished) if labelled else by_size

    for group in sorted(fresh, key=turn):
        labelled = sum(member.finished for member in group)
        put(group, min(wanted, key=lambda side: fullness(side, len(group), labelled)))
    return sides


def _warnings(members: Sequence[Member], sides: Mapping[int, str], earlier: Mapping[int, str]) -> list[str]:
    warnings = []
    for link, plural in (("cluster", "clusters"), ("company", "companies")):
        seen, seen_before = defaultdict(set), defaultdict(set)
        for member in members:
            if value := getattr(member, link):
                seen[value].add(sides[member.id])
                seen_before[value].update([earlier[member.id]] if member.id in earlier else [])
        if divided := [value for value, its_sides in seen.items() if len(its_sides) > 1]:
            inherited = all(len(seen_before[value]) > 1 for value in divided)
            cause = (
                "Documents keep the sides that an earlier export gave them; another seed draws the split anew."
                if inherited
                else "Too few groups of documents share neither a cluster nor a company."
            )
            warnings.append(
                f"{len(divided)} of {len(seen)} {plural} could not be kept on one side, "
                f"which inflates the test score. {cause}"
            )
    if members and not any(member.cluster for member in members):
        warnings.append("The documents have not been clustered, so the sides may share templates.")
    elif waiting := sum(member.waiting for member in members):
        warnings.append(f"Documents not yet clustered: {waiting:,}. They may share templates with another side.")
    if members and not any(member.company for member in members):
        warnings.append("No document names its company, so the sides may share companies. Add a metadata table.")
    return warnings
