"""What is known of a document, once people's work has overruled the machine's."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from labeling import ranges
from labeling.ranges import Ranges

Key = tuple[int, int, int]  # type id, start, end
# For each entity type's id, the tokens that are settled: inside a label of that type, or surely outside one.
Known = dict[int, Ranges]


def dump_known(known: Mapping[int, Ranges]) -> list[dict[str, Any]]:
    """For storage: each list of ranges once, with the types that it covers."""
    types_by_ranges = defaultdict(list)
    for type_id, type_ranges in sorted(known.items()):
        if type_ranges:
            types_by_ranges[tuple(map(tuple, type_ranges))].append(type_id)
    return [{"types": types, "ranges": list(map(list, shared))} for shared, types in types_by_ranges.items()]


def load_known(stored: Iterable[Mapping[str, Any]]) -> Known:
    known: Known = {}
    for group in stored:
        known |= dict.fromkeys(group["types"], ranges.union(group["ranges"]))
    return known


@dataclass(frozen=True, slots=True)
class Span:
    type_id: int
    start: int
    end: int
    source: Literal["human", "propagated"] = "human"
    confidence: float = 1.0
    accepted: bool = False
    suggestion: bool = False
    correction: str = ""
    source_document_id: int | None = None

    @property
    def by_person(self) -> bool:
        return self.source == "human" or self.accepted


@dataclass(frozen=True)
class PeoplesWork:
    labels: Sequence[Span] = ()
    rejections: Collection[Key] = ()
    checked: Known = field(default_factory=dict)
    finished: bool = False
    doubted: Ranges = field(default_factory=list)  # where a label was lost, whatever the machine says of the text


@dataclass(frozen=True)
class MachinesWork:
    proposals: Sequence[Span] = ()
    accounted_for: Known = field(default_factory=dict)


@dataclass(frozen=True)
class Knowledge:
    labels: list[Span]  # people's and propagated ones, by position
    suggestions: list[Span]
    known: Known
    finished: bool

    def unknown(self, type_ids: Iterable[int], token_count: int) -> Ranges:
        """The tokens that are unknown for any of the types. With no type, nothing has been looked for."""
        whole = [(0, token_count)]
        distinct = {tuple(self.known.get(type_id, ())) for type_id in type_ids} or {()}
        return ranges.union(*(ranges.subtract(whole, known) for known in distinct))


def combine(
    people: PeoplesWork, machine: MachinesWork, is_passage: Mapping[int, bool], least_confidence: float = 0
) -> Knowledge:
    """`is_passage` has every type of the project. A proposal under `least_confidence` counts as a suggestion."""
    taken: dict[bool, Ranges] = {False: [], True: []}
    for label in people.labels:
        taken[is_passage[label.type_id]].append((label.start, label.end))
    labels, suggestions = list(people.labels), []
    doubted = {layer: list(people.doubted) for layer in taken}
    for proposal in machine.proposals:
        type_id, start, end = proposal.type_id, proposal.start, proposal.end
        overruled = (
            (type_id, start, end) in people.rejections
            or ranges.overlaps(taken[is_passage[type_id]], start, end)
            or ranges.overlaps(people.checked.get(type_id, ()), start, end)
        )
        if not overruled and not proposal.suggestion and proposal.confidence >= least_confidence:
            labels.append(proposal)
            continue
        # The machine took these tokens for an entity, so its word that they are settled no longer stands.
        doubted[is_passage[type_id]].append((start, end))
        if not overruled:
            suggestions.append(proposal)

    # Labels of one layer never overlap, so a label's tokens are settled for every type of its layer.
    labelled = defaultdict(list)
    for label in labels:
        labelled[is_passage[label.type_id]].append((label.start, label.end))
    known: Known = {}
    worked_out: dict[Any, Ranges] = {}
    for type_id, layer in is_passage.items():
        accounted, checked = machine.accounted_for.get(type_id, []), people.checked.get(type_id, [])
        key = (layer, tuple(accounted), tuple(checked))
        if key not in worked_out:
            worked_out[key] = ranges.union(ranges.subtract(accounted, doubted[layer]), checked, labelled[layer])
        known[type_id] = worked_out[key]
    labels.sort(key=lambda label: (label.start, -label.end))
    return Knowledge(labels, sorted(suggestions, key=lambda span: span.start), known, people.finished)
