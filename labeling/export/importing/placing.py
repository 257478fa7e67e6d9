"""Finds the tokens that an imported record speaks of."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from ingest.reading import Filing, Reading
from labeling import ranges
from labeling.export.importing.records import Entity, Record
from labeling.export.layout import Layout, tokens_on
from labeling.ranges import Ranges

# How many times as wide or narrow as its page an image may be. A4 and US Letter differ by 1.09.
SHAPE_TOLERANCE = 1.15
# Below this, a text is not the same words read another way.
LEAST_LIKENESS = 0.4


class Misplaced(Exception):
    """`tokens` are the words that may have been meant. With `anywhere`, they are only the pages that hold those."""

    def __init__(self, cause: str, tokens: Iterable[tuple[int, int]] = (), anywhere: bool = False) -> None:
        super().__init__(cause)
        self.tokens, self.anywhere = list(tokens), anywhere


@dataclass
class Placed:
    entities: list[tuple[Entity, int, int]] = field(default_factory=list)
    scope: Ranges = field(default_factory=list)  # the tokens of the pages that the record speaks of
    checked: dict[str, Ranges] = field(default_factory=dict)  # by the type's name in the file
    missed: Ranges = field(default_factory=list)  # where the refused entities may have been meant to lie
    doubted: Ranges = field(default_factory=list)  # the part of that which points at words, and not at whole pages
    refused: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def place_record(record: Record, filing: Filing, type_names: Iterable[str]) -> Placed:
    """Where an entity was skipped or is only the machine's, its tokens do not count as checked."""
    numbers = record.pages or range(1, len(filing.reading.pages) + 1)
    placed = Placed(scope=tokens_on(filing.reading, numbers))
    layout = Layout(filing.reading)
    same_text = layout.follow(record.text) if record.text is not None else True
    if record.text is None:
        _step_around_entities(layout, record.entities)
    doubtful: Ranges = []
    for entity in record.entities:
        by_person = not entity.propagated or entity.accepted
        try:
            start, end = _place(entity, layout, same_text, placed.notes if by_person else [])
        except Misplaced as fault:
            doubtful += fault.tokens
            if by_person:
                meant = fault.tokens or _mentions(entity.text or "", layout)
                placed.missed += meant
                placed.doubted += [] if fault.anywhere else meant
                placed.refused.append(f"{entity} {fault}")
            continue
        if by_person:
            placed.entities.append((entity, start, end))
        else:
            doubtful.append((start, end))
    labelled = [(start, end) for _, start, end in placed.entities]
    placed.doubted = ranges.subtract(placed.doubted, labelled)
    doubtful += ranges.subtract(placed.missed, labelled)
    if record.finished:
        checked = _checked(record, filing, layout, same_text, type_names)
        sure = ranges.subtract(placed.scope, doubtful)
        placed.checked = {name: ranges.intersect(tokens, sure) for name, tokens in checked.items()}
    return placed


def _step_around_entities(layout: Layout, entities: list[Entity]) -> None:
    """Without the exported text, the entities themselves tell where it moved running text out of their way."""
    for (start, end), text in sorted((one.offsets, one.text or "") for one in entities if one.offsets):
        tokens = layout.body_range(start, end)
        crosses = tokens and any(tokens[0] < gap.before < tokens[1] for gap in layout.gaps)
        if tokens and crosses and (not text or _alike(text, layout.reading.text(*tokens))):
            layout.step_around([tokens])


def _alike(first: str, second: str) -> bool:
    """Other tools differ in white space and in how they compose accents."""
    one, other = ("".join(unicodedata.normalize("NFKC", text).split()) for text in (first, second))
    return one == other


def _resembles(first: str, second: str) -> bool:
    return first == second or SequenceMatcher(None, first[:100].lower(), second[:100].lower()).ratio() >= LEAST_LIKENESS


def _check_shape(entity: Entity, reading: Reading) -> None:
    if entity.aspect and (number := entity.boxes[0][0]) <= len(reading.pages):
        page = reading.pages[number - 1]
        if not 1 / SHAPE_TOLERANCE < entity.aspect * page.height / page.width < SHAPE_TOLERANCE:
            cause = "was drawn on an image of another shape than the page: a turned or cropped one"
            raise Misplaced(cause, tokens_on(reading, [number]), anywhere=True)


def _place(entity: Entity, layout: Layout, same_text: bool, notes: list[str]) -> tuple[int, int]:
    reading = layout.reading
    if entity.offsets is None or (entity.boxes and not same_text):
        _check_shape(entity, reading)
        first, last = _by_boxes(entity, reading)
        if entity.text and not _resembles(entity.text, words := reading.text(first, last)):
            notes.append(f"{entity} was put where its boxes lie, on other words: “{words[:60]}”")
        return first, last
    if not same_text:
        cause = "has offsets into a 'text' that is not this document's: give 'boxes', or export the text again"
        raise Misplaced(cause, [(0, len(reading))], anywhere=True)
    start, end = entity.offsets
    found = layout.text[start:end]
    runs = layout.tokens_at([entity.offsets])
    held = _held(entity, reading)
    if entity.text is not None and not _alike(entity.text, found):
        # Offsets from another reading of the file: the boxes stand if the text bears them out.
        if len(held) == 1 and _alike(entity.text, reading.text(*held[0])):
            return held[0]
        cause = f"contradicts its offsets, where the text is “{found[:60]}”"
        raise Misplaced(cause, [*runs, *held, *_mentions(entity.text, layout)])
    if not runs or end > len(layout.text):
        raise Misplaced("lands on no token" if not runs else "ends beyond the text", runs)
    if held and not ranges.intersect(held, runs):
        raise Misplaced("has boxes in one place and offsets in another", [*runs, *held])
    # A range over a page break takes in the running text, which is no part of a label in the body.
    first, last = runs[0][0], runs[-1][1]
    if first < reading.body_end < last and _both_ends_in_body(layout, start, end):
        return first, min(runs[0][1], reading.body_end)
    if len(runs) > 1 or not reading.can_label(first, last):
        raise Misplaced("lies partly in a running header or footer", runs)
    if not _alike(found, whole := reading.text(first, last)):
        notes.append(f"{entity} was widened to whole tokens: “{whole[:60]}”")
    return first, last


def _both_ends_in_body(layout: Layout, start: int, end: int) -> bool:
    ends = layout.tokens_at([(start, start + 1), (end - 1, end)])
    return ranges.size(ends) == 2 and ends[-1][1] <= layout.reading.body_end


def _mentions(text: str, layout: Layout) -> Ranges:
    found, start = [], -1
    while text and (start := layout.text.find(text, start + 1)) >= 0:
        found.append((start, start + len(text)))
    return layout.tokens_at(found)


def _held(entity: Entity, reading: Reading) -> Ranges:
    pages = len(reading.pages)
    return ranges.union(
        (token, token + 1) for page, box in entity.boxes if page <= pages for token in reading.tokens_in(page, box)
    )


def _by_boxes(entity: Entity, reading: Reading) -> tuple[int, int]:
    """A label is one range. Boxes that hold scattered tokens give one only where it is sure which is meant."""
    runs = _held(entity, reading)
    if not runs:
        raise Misplaced("lands on no token")
    first, last = runs[0][0], runs[-1][1]
    if reading.can_label(first, last):
        between = ranges.subtract([(first, last)], runs)
        if not any(map(_has_letters_or_digits, (reading.text(*gap) for gap in between))):
            return first, last
    candidates = [run for run in [(first, last), *runs] if reading.can_label(*run)]
    if entity.text:
        for candidate in candidates:
            if _alike(entity.text, reading.text(*candidate)):
                return candidate
    # Specks and rules that OCR took for punctuation are often read out of order.
    worded = [run for run in runs if _has_letters_or_digits(reading.text(*run))]
    if len(worded) == 1 and reading.can_label(*worded[0]):
        return worded[0]
    pieces = " … ".join(reading.text(*run)[:30] for run in runs[:4])
    raise Misplaced(f"holds words that do not follow each other in reading order: “{pieces}”", runs)


def _has_letters_or_digits(text: str) -> bool:
    return any(map(str.isalnum, text))


def _checked(
    record: Record, filing: Filing, layout: Layout, same_text: bool, type_names: Iterable[str]
) -> dict[str, Ranges]:
    def tokens_at(offsets: Ranges) -> Ranges:
        return layout.tokens_at(offsets) if same_text else _tokens_in_other_text(offsets, record, layout)

    if record.checked is not None and same_text:
        return {name: tokens_at(offsets) for name, offsets in record.checked.items()}
    readable = ranges.from_mask(filing.in_annex)
    if record.checked is None:
        return dict.fromkeys(type_names, ranges.subtract(readable, tokens_at(record.unknown)))
    text = record.text or ""
    return {
        name: ranges.subtract(readable, tokens_at(_worded(ranges.subtract([(0, len(text))], offsets), text)))
        for name, offsets in record.checked.items()
    }


def _worded(offsets: Ranges, text: str) -> Ranges:
    return [(start, end) for start, end in offsets if text[start:end].strip()]


def _tokens_in_other_text(offsets: Ranges, record: Record, layout: Layout) -> Ranges:
    """At least the tokens at offsets into another reading of the file: exact on pages that read the same."""
    ours = layout.page_offsets()
    if len(record.page_offsets) != len(ours):
        return [(0, len(layout.reading))] if offsets else []
    moved: Ranges = []
    for (start, end), (our_start, our_end) in zip(record.page_offsets, ours, strict=True):
        if on_page := ranges.intersect(offsets, [(start, end)]):
            same = (record.text or "")[start:end] == layout.text[our_start:our_end]
            shift = our_start - start
            moved += [(first + shift, last + shift) for first, last in on_page] if same else [(our_start, our_end)]
    return layout.tokens_at(moved)
