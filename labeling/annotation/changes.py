"""The rules by which one person's work on a document may change."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from typing import Any, Literal

from annexa.errors import Conflict, Refusal
from labeling import ranges
from labeling.knowledge import Key, Known, MachinesWork, PeoplesWork, Span, combine, dump_known, load_known


@dataclass(frozen=True, slots=True)
class Mark:
    """A person's label, with the fields of `Label` that its range does not give."""

    type_id: int
    start: int
    end: int
    accepted: bool = False
    confidence: float | None = None
    source_document_id: int | None = None
    correction: str = ""
    made_by_id: int | None = None

    @property
    def key(self) -> Key:
        return self.type_id, self.start, self.end

    @classmethod
    def accepting(cls, proposal: Span) -> Mark:
        return cls(*_key(proposal), True, proposal.confidence, proposal.source_document_id)


@dataclass(frozen=True)
class Change:
    added: Sequence[Mark] = ()
    removed: Sequence[Mark] = ()
    rejected: Sequence[Key] = ()
    unrejected: Sequence[Key] = ()
    checked: Known = field(default_factory=dict)
    unchecked: Known = field(default_factory=dict)
    # The labels that its maker saw in the text being checked. Were one gone, its words would pass for no entity.
    relied_on: Sequence[Key] = ()

    @property
    def type_ids(self) -> set[int]:
        keys = [*(mark.key for mark in (*self.added, *self.removed)), *self.rejected, *self.unrejected]
        return {key[0] for key in keys} | set(self.checked) | set(self.unchecked)

    def dump(self) -> dict[str, Any]:
        parts = {
            "added": list(map(astuple, self.added)),
            "removed": list(map(astuple, self.removed)),
            "rejected": self.rejected,
            "unrejected": self.unrejected,
            "checked": dump_known(self.checked),
            "unchecked": dump_known(self.unchecked),
        }
        return {name: part for name, part in parts.items() if part}

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> Change:
        return cls(
            [Mark(*row) for row in stored.get("added", ())],
            [Mark(*row) for row in stored.get("removed", ())],
            list(map(tuple, stored.get("rejected", ()))),
            list(map(tuple, stored.get("unrejected", ()))),
            load_known(stored.get("checked", ())),
            load_known(stored.get("unchecked", ())),
            list(map(tuple, stored.get("relied_on", ()))),
        )


@dataclass(frozen=True)
class Operation:
    """One thing to do to the label or proposal that `type_id`, `start` and `end` name."""

    kind: Literal["add", "remove", "move", "correct", "accept", "reject"]
    document_id: int
    type_id: int
    start: int
    end: int
    new_type_id: int | None = None
    new_start: int | None = None
    new_end: int | None = None
    correction: str = ""
    # Its maker saw no person's decision on that range, and so does not mean to overrule one.
    undecided: bool = False


def _key(span: Span | Operation) -> Key:
    return span.type_id, span.start, span.end


@dataclass
class Work:
    """An annotation's content, with what its rules need to know."""

    is_passage: Mapping[int, bool]
    text: Callable[[int, int], str]
    labels: dict[Key, Mark] = field(default_factory=dict)
    rejections: set[Key] = field(default_factory=set)
    checked: Known = field(default_factory=dict)
    doubted: ranges.Ranges = field(default_factory=list)

    def copy(self) -> Work:
        return replace(self, labels=dict(self.labels), rejections=set(self.rejections), checked=dict(self.checked))

    def change_since(self, before: Work) -> Change:
        return Change(
            [mark for key, mark in self.labels.items() if before.labels.get(key) != mark],
            [mark for key, mark in before.labels.items() if self.labels.get(key) != mark],
            sorted(self.rejections - before.rejections),
            sorted(before.rejections - self.rejections),
            _without(self.checked, before.checked),
            _without(before.checked, self.checked),
        )

    def apply(self, change: Change) -> None:
        """Refuses a change whose maker had not seen what is here now, so that none overwrites another."""
        self._require_types(change.type_ids)
        for key in change.relied_on:
            if key not in self.labels:
                raise Conflict(f"The label on {self._quote(key)} has been taken off elsewhere.")
        for mark in change.removed:
            present = self.labels.pop(mark.key, None)
            if not present or present.correction != mark.correction:
                raise Conflict(f"The label on {self._quote(mark.key)} has been changed elsewhere.")
        self.rejections = (self.rejections - set(change.unrejected)) | set(change.rejected)
        for mark in change.added:
            self._add(mark)
        for key in change.rejected:
            if key in self.labels:
                raise Conflict(f"{self._quote(key)} has been accepted elsewhere.")
        self.checked = _without(self.checked, change.unchecked)
        for type_id, checked in change.checked.items():
            self.checked[type_id] = ranges.union(self.checked.get(type_id, ()), checked)

    def undo(self, change: Change) -> None:
        inverse = Change(
            change.removed, change.added, change.unrejected, change.rejected, change.unchecked, change.checked
        )
        self.apply(inverse)
        # Where the text has been checked since, a proposal that is undecided again would pass for no entity.
        for key in [*change.rejected, *(mark.key for mark in change.added if mark.accepted)]:
            undecided = key not in self.labels and key not in self.rejections
            if undecided and ranges.overlaps(self.checked.get(key[0], ()), *key[1:]):
                self.checked = _without(self.checked, {each: [key[1:]] for each in self._layer_of(key[0])})

    def carry_out(self, operation: Operation, proposals: Sequence[Span]) -> None:
        key = _key(operation)
        self._require_types([operation.type_id, operation.new_type_id or operation.type_id])
        proposal = next((proposal for proposal in proposals if _key(proposal) == key), None)
        label = self.labels.get(key)
        if operation.undecided and label and operation.kind not in ("add", "accept"):
            raise Conflict(f"{self._quote(key)} has been labelled elsewhere meanwhile. Reload the page.")
        if operation.undecided and key in self.rejections and operation.kind != "reject":
            raise Conflict(f"{self._quote(key)} has been rejected elsewhere meanwhile. Reload the page.")
        if operation.kind == "add":
            return None if label else self._put(Mark(*key, correction=operation.correction), proposals)
        if operation.kind == "reject" or (operation.kind == "remove" and key in self.rejections):
            self.labels.pop(key, None)
            return self.rejections.add(key)
        mark = label or (proposal and Mark.accepting(proposal))
        if not mark:
            raise Conflict(f"{self._quote(key)} is no longer labelled or proposed there. Reload the page.")
        if operation.kind == "accept":
            return None if label else self._put(mark, ())
        self.labels.pop(key, None)
        if operation.kind == "correct":
            return self._put(replace(mark, correction=operation.correction), ())
        if proposal or mark.accepted:
            self.rejections.add(key)
        if operation.kind == "move":
            start = mark.start if operation.new_start is None else operation.new_start
            end = mark.end if operation.new_end is None else operation.new_end
            correction = mark.correction if (start, end) == key[1:] else ""
            self._put(Mark(operation.new_type_id or mark.type_id, start, end, correction=correction), proposals)
        return None

    def confirm(self, read: ranges.RangesLike, type_ids: Collection[int], proposals: Sequence[Span]) -> None:
        """A person read these ranges: what is filled in there is accepted, and what is undecided stays unknown."""
        read = ranges.union(read)
        people = PeoplesWork([Span(*key) for key in self.labels], self.rejections, self.checked)
        knowledge = combine(people, MachinesWork(proposals), self.is_passage)
        undecided = list(knowledge.suggestions)
        for span in knowledge.labels:
            if span.by_person:
                continue
            if span.type_id in type_ids and ranges.covers(read, span.start, span.end):
                self._add(Mark.accepting(span))
            else:
                undecided.append(span)
        for type_id in type_ids:
            holes = [(span.start, span.end) for span in undecided if self._share_layer(span.type_id, type_id)]
            self.checked[type_id] = ranges.union(self.checked.get(type_id, ()), ranges.subtract(read, holes))

    def clash(self, key: Key) -> Key | None:
        """The label that one on this range would overlap."""
        return next((other for other in self.labels if self._overlap(key, other)), None)

    def _put(self, mark: Mark, proposals: Sequence[Span]) -> None:
        """A person's label overrules the proposals under it."""
        self.rejections.update(key for key in map(_key, proposals) if self._overlap(key, mark.key))
        self.rejections.discard(mark.key)
        self._add(mark)

    def _add(self, mark: Mark) -> None:
        if mark.key in self.rejections:
            raise Conflict(f"{self._quote(mark.key)} has been rejected elsewhere.")
        if mark.accepted and (present := self.labels.get(mark.key)):
            if mark.correction not in ("", present.correction):
                raise Conflict(f"The label on {self._quote(mark.key)} has been changed elsewhere.")
            return
        if other := self.clash(mark.key):
            raise Conflict(f"{self._quote(mark.key)} would overlap the label on {self._quote(other)}.")
        self.labels[mark.key] = mark

    def _require_types(self, type_ids: Collection[int]) -> None:
        if not set(type_ids) <= set(self.is_passage):
            raise Refusal("That entity type is not in the project; it may have been merged or deleted.")

    def _overlap(self, first: Key, second: Key) -> bool:
        return first[1] < second[2] and second[1] < first[2] and self._share_layer(first[0], second[0])

    def _share_layer(self, first: int, second: int) -> bool:
        return self.is_passage[first] == self.is_passage[second]

    def _layer_of(self, type_id: int) -> list[int]:
        return [other for other in self.is_passage if self._share_layer(type_id, other)]

    def _quote(self, key: Key) -> str:
        text = self.text(*key[1:])
        return f"“{text if len(text) <= 60 else text[:59] + '…'}”"


def _without(known: Known, holes: Known) -> Known:
    left = {type_id: ranges.subtract(checked, holes.get(type_id, ())) for type_id, checked in known.items()}
    return {type_id: checked for type_id, checked in left.items() if checked}
