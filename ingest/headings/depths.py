"""Gives headings their depths, from their numbering and their styles together."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from ingest.headings.enumerators import Numbering

_SIZE_TOLERANCE, _SCAN_SIZE_TOLERANCE = 0.03, 0.16
# From this size on, an author who wanted another depth would have chosen another size.
_DISPLAY_SIZE = 1.25
_TITLE_HOLDS = 0.5


class Look(NamedTuple):
    size: float = 1  # relative to the body
    bold: bool = False
    italic: bool = False
    capitals: bool = False
    coloured: bool = False
    scanned: bool = False
    part: bool = False  # the title of a part of the accounts, such as the notes
    statement: bool = False  # of a part that ends with its page, such as the balance sheet
    page: int = 1
    numbering: Numbering | None = None

    def same_size(self, other: "Look") -> bool:
        tolerance = _SCAN_SIZE_TOLERANCE if self.scanned or other.scanned else _SIZE_TOLERANCE
        return abs(self.size - other.size) <= tolerance * max(self.size, other.size)

    def outranks(self, other: "Look") -> int:
        """1 if this stands out more, -1 if less, and 0 if they are set alike."""
        if self.capitals != other.capitals:
            # Capitals make up for a slightly smaller size.
            return 1 if self.size * (1.15 if self.capitals else 1 / 1.15) > other.size else -1
        if not self.same_size(other):
            return 1 if self.size > other.size else -1
        if self.capitals and (self.scanned or other.scanned):
            return 0  # their weight is too hard to measure
        mine, theirs = ((look.bold, look.coloured, look.italic != look.bold) for look in (self, other))
        return (mine > theirs) - (mine < theirs)


def assign_depths(looks: Sequence[Look]) -> list[int]:
    """The first heading has depth 1, and none is more than one deeper than the heading before it."""
    # A document's title or a pull quote is nobody's parent: it would push all the headings after it down.
    loners = _one_of_a_kind(looks)
    depths = _nest(looks, loners)
    while (title := _document_title(looks, depths, loners)) is not None:
        loners.add(title)
        depths = _nest(looks, loners)
    return list(accumulate(depths, lambda before, depth: min(depth, before + 1)))


def _one_of_a_kind(looks: Sequence[Look]) -> set[int]:
    """The unnumbered headings that no other is set like, but for an immediate neighbour."""
    places: dict[Look, list[int]] = {}
    for place, look in enumerate(looks):
        places.setdefault(look._replace(page=0, numbering=None), []).append(place)
    loners = set()
    for style, own in places.items():
        if own[-1] - own[0] <= 1 and not style.part:
            alike = [
                end for other, theirs in places.items() if not style.outranks(other) for end in (theirs[0], theirs[-1])
            ]
            if max(alike) - min(alike) <= 1:
                loners |= {place for place in own if not looks[place].numbering}
    return loners


def _nest(looks: Sequence[Look], loners: set[int]) -> list[int]:
    depths: list[int] = []
    ancestors: list[int] = []
    latest: dict[str, tuple[int, Numbering]] = {}
    resumed = _resumed_later(looks)
    first_part = next((place for place, look in enumerate(looks) if look.part), len(looks))
    for place, look in enumerate(looks):
        ended = [looks[ancestor].statement and looks[ancestor].page < look.page for ancestor in ancestors]
        del ancestors[[*ended, True].index(True) :]
        above, own = [looks[ancestor] for ancestor in ancestors], look.numbering
        level = _by_numbering(look, own, above) if own else None
        if level is None and own and own.series in latest:
            sibling, earlier = latest[own.series]
            if own.follows(earlier) and not look.outranks(looks[sibling]):
                level = min(depths[sibling] - 1, len(above))
        if level is None and look.part and not own and first_part < place:
            level = min(depths[first_part] - 1, len(above))
        if level is None:
            level = _by_style(look, above, [resumed[ancestor] for ancestor in ancestors])
        if level or place not in loners:
            ancestors[level:] = [place]
        depths.append(level + 1)
        if own:
            latest[own.series] = place, own
    return depths


def _document_title(looks: Sequence[Look], depths: list[int], loners: set[int]) -> int | None:
    """The heading, if any, that holds most others and has no peer that is a section like it."""
    roots = [place for place, depth in enumerate(depths) if depth == 1 and place not in loners]
    held = {root: sum(depth > 1 for depth in depths[root:end]) for root, end in pairwise([*roots, len(depths)])}
    largest = max(roots, key=held.__getitem__, default=None)
    if largest is None or looks[largest].numbering or held[largest] < max(2, _TITLE_HOLDS * len(depths)):
        return None
    look = looks[largest]
    if look.part and any(other.part for other in looks[:largest]):
        return None
    # A title may stand again on the cover and share its style with "Contents", so a few peers prove nothing.
    peers = [root for root in roots if root != largest and not look.outranks(looks[root])]
    return None if len(peers) > 2 or any(held[peer] for peer in peers if peer > largest) else largest


def _resumed_later(looks: Sequence[Look]) -> list[bool]:
    """For each heading, whether its numbering goes on after it."""
    resumed = [False] * len(looks)
    following: dict[str, Numbering] = {}
    for place in reversed(range(len(looks))):
        if numbering := looks[place].numbering:
            later = following.get(numbering.series)
            resumed[place] = later is not None and later.follows(numbering)
            following[numbering.series] = numbering
    return resumed


def _by_numbering(look: Look, own: Numbering, above: list[Look]) -> int | None:
    """The number of ancestors, where the enumerator names a parent or a sibling among them."""
    for level, other in reversed(list(enumerate(above))):
        if not (theirs := other.numbering):
            continue
        if theirs.series == own.series and (own.follows(theirs) or (own.numbers[-1] > 1 and not look.outranks(other))):
            return level
        if len(theirs.numbers) < len(own.numbers) and own.numbers[: len(theirs.numbers)] == theirs.numbers:
            return level + 1
    return None


def _by_style(look: Look, above: list[Look], resumed: list[bool]) -> int:
    open_levels = [level for level, other in enumerate(above) if not _is_under(look, other, resumed[level])]
    alike = [level for level in open_levels if not look.outranks(above[level])]
    return (alike or open_levels or [len(above)])[0]


def _is_under(look: Look, other: Look, resumed: bool) -> bool:
    """`resumed` says whether the numbering of `other` goes on later."""
    own, theirs, rank = look.numbering, other.numbering, look.outranks(other)
    if own and theirs:
        deeper = len(own.numbers) - len(theirs.numbers)
        if deeper > 0 or (deeper and not rank):
            return deeper > 0
        opens_a_series = own.series != theirs.series and own.numbers[-1] == 1
        return rank < 0 or (opens_a_series and (resumed or (rank == 0 and other.size < _DISPLAY_SIZE)))
    if theirs:
        # Between notes 3 and 4, a line in the body's size is a part of note 3, however it is set.
        return rank < 0 or (rank == 0 and other.size < 1.1) or (resumed and look.size < 1.05 and not look.capitals)
    if own and len(own.numbers) > 1 and look.same_size(other):
        return True
    # Bold may stand above bold italics or below them, so the one that came first leads.
    return rank < 0 or (look.bold and other.italic and not look.outranks(other._replace(italic=False)) and rank > 0)
