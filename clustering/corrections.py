"""Lays reviewers' decisions over the algorithm's result. The same code serves clusters and sub-clusters."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from typing import TypeVar

Label = TypeVar("Label", bound=Hashable)
Documents = Sequence[int]
Partition = Mapping[int, Hashable]  # each document's group
# For each document, the index of the candidate group that it is most like.
Nearest = Callable[[Documents, Sequence[Documents]], Sequence[int]]


@dataclass(frozen=True)
class Rule:
    """What one decision demands."""

    made: float
    together: Sequence[Documents] = ()  # each of these lists lies in one group
    apart: Sequence[Documents] = ()  # no group holds documents from two of these lists
    confirms: bool = False  # two confirmed groups never join
    closes: bool = False  # the reviewer saw the whole group, so no document of that time is missing from it
    # As `together`, but only for a list that would otherwise be torn. A bond pulls at the documents around it.
    whole: Sequence[Documents] = ()

    def tightened(self, placed: Partition) -> "Rule":
        """With those of its `whole` lists bound together that this result tears."""
        torn: list[Documents] = []
        intact: list[Documents] = []
        for documents in self.whole:
            groups = {placed[document] for document in documents if document in placed}
            (torn if len(groups) > 1 else intact).append(documents)
        return replace(self, together=[*self.together, *torn], whole=intact) if torn else self


def members_of(partition: Mapping[int, Label]) -> dict[Label, list[int]]:
    members = defaultdict(list)
    for document, group in partition.items():
        members[group].append(document)
    return dict(members)


@dataclass(eq=False)
class _Group:
    documents: list[int]
    parent: Hashable
    earliest: float  # when its first document arrived
    decided: float
    sides: dict[int, int] = field(default_factory=dict)  # the side that it takes in each rule that parts
    confirmed: bool = False
    closed: float = -inf

    def repels(self, other: "_Group") -> bool:
        return (
            self.parent != other.parent
            or (self.confirmed and other.confirmed)
            or other.earliest <= self.closed
            or self.earliest <= other.closed
            or any(self.sides.get(rule, side) != side for rule, side in other.sides.items())
        )

    def absorb(self, other: "_Group") -> None:
        self.documents += other.documents
        self.sides |= other.sides
        self.earliest = min(self.earliest, other.earliest)
        self.decided = max(self.decided, other.decided)
        self.confirmed |= other.confirmed
        self.closed = max(self.closed, other.closed)


class _Bonds:
    """The groups of the documents that decisions name."""

    def __init__(self, found: Partition, arrived: Mapping[int, float], parents: Partition) -> None:
        self.found, self.arrived, self.parents = found, arrived, parents
        self.group_of: dict[int, _Group] = {}

    def groups(self, documents: Iterable[int]) -> list[_Group]:
        groups = {self.group_of[document] for document in documents if document in self.group_of}
        return sorted(groups, key=lambda group: (-len(group.documents), group.documents[0]))

    def join(self, groups: Iterable[_Group]) -> list[_Group]:
        """Join as many as the rules so far allow, and return what is left of them."""
        heads: list[_Group] = []
        for group in groups:
            if head := next((head for head in heads if not head.repels(group)), None):
                head.absorb(group)
                self.group_of.update(dict.fromkeys(group.documents, head))
            else:
                heads.append(group)
        return heads

    def obey(self, number: int, rule: Rule) -> None:
        """As far as the rules obeyed before allow."""
        for documents in (*rule.together, *rule.apart):
            for document in documents:
                if document in self.found and document not in self.group_of:
                    parent = self.parents.get(document)
                    self.group_of[document] = _Group([document], parent, self.arrived[document], rule.made)
        joined = [group for documents in rule.together for group in self.join(self.groups(documents))]
        for group in joined:
            group.confirmed |= rule.confirms
            if rule.closes:
                group.closed = max(group.closed, rule.made)
        for documents in rule.apart:
            for alike in members_of({one: self.found[one] for one in documents if one in self.found}).values():
                self.join(self.groups(alike))
        sides_taken = defaultdict(set)
        for side, documents in enumerate(rule.apart):
            for group in self.groups(documents):
                sides_taken[group].add(side)
        for group, sides in sides_taken.items():
            if len(sides) == 1:
                group.sides[number] = min(sides)

    def homes(self, documents: Documents) -> list[_Group]:
        """The groups that a found group belongs with. A few strays must not drag it into theirs."""
        counts = Counter(self.group_of[document] for document in documents if document in self.group_of)
        return [
            group
            for group in self.groups(documents)
            if 2 * counts[group] > len(group.documents)
            or 2 * counts[group] >= sum(self.arrived[document] <= group.decided for document in documents)
        ]


def correct(
    found: Partition,
    rules: Sequence[Rule],
    arrived: Mapping[int, float],
    nearest: Nearest,
    parents: Partition | None = None,
) -> dict[int, Hashable]:
    """Where each document belongs. `rules` run oldest first, and a later one overrules an earlier one.

    `arrived` is on the clock of `Rule.made`. Documents with different `parents` never share a group.
    """
    while True:
        placed = _lay_over(found, rules, arrived, nearest, parents or {})
        tightened = [rule.tightened(placed) for rule in rules]
        if tightened == list(rules):
            return placed
        rules = tightened


def _lay_over(
    found: Partition, rules: Sequence[Rule], arrived: Mapping[int, float], nearest: Nearest, parents: Partition
) -> dict[int, Hashable]:
    bonds = _Bonds(found, arrived, parents)
    for number, rule in reversed(list(enumerate(rules))):
        bonds.obey(number, rule)
    found_groups = members_of(found)
    for documents in found_groups.values():
        bonds.join(bonds.homes(documents))

    settled: dict[int, Hashable] = dict(bonds.group_of)
    homes = {label: bonds.homes(documents) for label, documents in found_groups.items()}
    for document, label in found.items():
        if document not in settled and all(arrived[document] <= home.closed for home in homes[label]):
            settled[document] = ("rest", label)

    def admits(group: Hashable, document: int) -> bool:
        if not isinstance(group, _Group):
            return True
        return arrived[document] > (group.closed if group in homes[found[document]] else group.decided)

    return follow(found, settled, nearest, admits)


def follow(
    found: Partition,
    settled: Partition,
    nearest: Nearest,
    admits: Callable[[Hashable, int], bool] = lambda group, document: True,
) -> dict[int, Hashable]:
    """Send each unsettled document after the others of its found group: the most alike, if they were parted."""
    placed = dict(settled)
    for label, documents in members_of(found).items():
        if not (waiting := [document for document in documents if document not in settled]):
            continue
        pieces = members_of({document: settled[document] for document in documents if document in settled})
        choices = {document: tuple(group for group in pieces if admits(group, document)) for document in waiting}
        for offered, choosers in members_of(choices).items():
            groups = offered or (("new", label),)
            chosen = nearest(choosers, [pieces[group] for group in groups]) if len(groups) > 1 else [0] * len(choosers)
            placed.update((document, groups[index]) for document, index in zip(choosers, chosen, strict=True))
    return placed
