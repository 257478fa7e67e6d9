"""Reads Annexa JSON Lines into what an import loads."""

import io
import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any, Literal

import orjson

from annexa.errors import Refusal
from ingest.reading import Box
from labeling.ranges import Ranges

MAX_FILE_BYTES = 4 * 2**30
# One line, or a whole file where it is a single JSON list.
MAX_VALUE_CHARACTERS = 200 * 2**20
# Boxes may stick out of the page, but points, pixels and percentages are far beyond this.
BOX_MARGIN = 0.5


class BadRecord(ValueError):
    """The message is the cause, for the user."""


@dataclass
class Entity:
    label: str
    boxes: list[tuple[int, Box]] = field(default_factory=list)
    offsets: tuple[int, int] | None = None
    text: str | None = None
    passage: bool | None = None
    correction: str = ""
    propagated: bool = False
    accepted: bool = False
    confidence: float | None = None
    aspect: float | None = None  # width over height of the image that its first box was drawn on

    def __str__(self) -> str:
        if self.text:
            return f"{self.label} “{self.text[:60]}”"
        return f"{self.label} on page {self.boxes[0][0]}" if self.boxes else f"{self.label} at {self.offsets}"


@dataclass
class Record:
    name: str
    entities: list[Entity] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # of entities that could not be understood
    finished: bool = True
    audit: bool = False
    text: str | None = None
    page_offsets: Ranges = field(default_factory=list)
    unknown: Ranges = field(default_factory=list)
    types: dict[str, bool] | None = None  # whether each is a passage
    checked: dict[str, Ranges] | None = None
    pages: list[int] | None = None  # the only pages that the record speaks of
    images: list[str] = field(default_factory=list)  # the file names of those pages, where their numbers are not given
    named: bool = True  # or else `name` is the first image's
    numbered_by: Literal["", "image", "page"] = ""  # what in a task gave its pages' numbers
    notes: list[str] = field(default_factory=list)


def refuse_oversize(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Refusal(f"The file is over {MAX_FILE_BYTES // 2**30} GB. Export with people's labels only, or divide it.")


def read_values(file: IO[bytes]) -> Iterator[tuple[int, Any]]:
    """Each line's number and value, or each place and item of a JSON list. A `BadRecord` stands for a bad line."""
    refuse_oversize(file.seek(0, io.SEEK_END))
    file.seek(0)
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    text = io.TextIOWrapper(file, encoding, "surrogateescape")
    try:
        seen_one = False
        for number, line in enumerate(iter(lambda: _within_limit(text.readline(MAX_VALUE_CHARACTERS)), ""), 1):
            # Files that were joined end to end may each bring a byte-order mark.
            if not (line := line.lstrip("\ufeff").strip()):
                continue
            if not seen_one and (line.startswith("[") or line == "{"):
                whole = _decode(_within_limit(line + "\n" + text.read(MAX_VALUE_CHARACTERS)), number - 1)
                if isinstance(whole, BadRecord):
                    raise Refusal(f"The file is {whole}. It should hold one document a line, or one JSON list.")
                yield from enumerate(whole if isinstance(whole, list) else [whole], 1)
                return
            seen_one = True
            yield number, _decode(line)
    except UnicodeError as error:
        raise Refusal("The file is not text. It should be Annexa JSON Lines or Label Studio's JSON.") from error
    finally:
        text.detach()


def _within_limit(text: str) -> str:
    if len(text) >= MAX_VALUE_CHARACTERS:
        raise Refusal(f"The file has a line or a JSON list of over {MAX_VALUE_CHARACTERS // 2**20} MB. Divide it.")
    return text


def _decode(text: str, lines_before: int | None = None) -> Any:
    try:
        return orjson.loads(text.encode())
    except UnicodeEncodeError:
        return BadRecord("not UTF-8: save it in that encoding")
    except orjson.JSONDecodeError as error:
        line = "" if lines_before is None else f"line {error.lineno + lines_before}, "
        return BadRecord(f"not valid JSON ({line}column {error.colno}: {error.msg})")


_KIND_NAMES = {str: "text", bool: "true or false", list: "a list", dict: "an object", int: "a whole number"}


def take(source: Any, key: str, kind: type, default: Any = ...) -> Any:
    """A field of a JSON object, checked. Null counts as absent."""
    if not isinstance(source, dict):
        raise BadRecord(f"expected an object with '{key}', found {_shown(source)}")
    if (value := source.get(key)) is None:
        if default is ...:
            raise BadRecord(f"'{key}' is missing")
        return default
    return checked(value, key, kind)


def checked(value: Any, key: str, kind: type) -> Any:
    if kind is float and type(value) in (int, float) and math.isfinite(value):
        return float(value)
    if kind is int and type(value) is float and value.is_integer():
        value = int(value)
    unfit = (isinstance(value, int) and not 0 <= value < 2**31) or (isinstance(value, str) and "\0" in value)
    if type(value) is not kind or unfit:
        raise BadRecord(f"'{key}' must be {_KIND_NAMES.get(kind, 'a number')}, not {_shown(value)}")
    return value


def _shown(value: Any) -> str:
    return _KIND_NAMES[type(value)] if isinstance(value, list | dict) else json.dumps(value, ensure_ascii=False)[:40]


def parse_record(value: Any) -> Record:
    record = Record(
        take(value, "document", str),
        finished=take(value, "finished", bool, True),
        audit=take(value, "audit", bool, False),
        text=take(value, "text", str, None),
        unknown=_ranges(take(value, "unknown", list, []), "unknown"),
    )
    for number, entity in enumerate(take(value, "entities", list), 1):
        try:
            record.entities.append(_entity(entity))
        except BadRecord as fault:
            record.faults.append(f"entity {number}: {fault}")
    if record.text is not None:
        pages = take(value, "pages", list, [])
        record.page_offsets = [(take(page, "start", int), take(page, "end", int)) for page in pages]
    if (types := take(value, "types", list, None)) is not None:
        record.types = {take(kind, "label", str): take(kind, "passage", bool, False) for kind in types}
    if (groups := take(value, "checked", list, None)) is not None:
        record.checked = {
            checked(label, "labels", str): _ranges(take(group, "ranges", list), "ranges")
            for group in groups
            for label in take(group, "labels", list)
        }
    return record


def _ranges(pairs: list[Any], key: str) -> Ranges:
    if not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise BadRecord(f"'{key}' must be a list of [start, end] pairs")
    found = [(checked(start, key, int), checked(end, key, int)) for start, end in pairs]
    if any(start > end for start, end in found):
        raise BadRecord(f"a range in '{key}' ends before it starts")
    return found


def _entity(value: Any) -> Entity:
    source = take(value, "source", str, "human")
    if source not in ("human", "propagated"):
        raise BadRecord(f"'source' must be human or propagated, not {_shown(source)}")
    entity = Entity(
        take(value, "label", str),
        [_box(piece) for piece in take(value, "boxes", list, [])],
        text=take(value, "text", str, None),
        passage=take(value, "passage", bool, None),
        correction=take(value, "correction", str, ""),
        propagated=source == "propagated",
        accepted=source == "propagated" and take(value, "accepted", bool, False),
        confidence=take(value, "confidence", float, None),
    )
    if value.get("start") is not None or value.get("end") is not None:
        entity.offsets = start, end = take(value, "start", int), take(value, "end", int)
        if start >= end:
            raise BadRecord("'start' must be less than 'end'")
    elif not entity.boxes:
        raise BadRecord("it needs 'boxes', or 'start' and 'end'")
    if entity.confidence is not None and not 0 <= entity.confidence <= 1:
        raise BadRecord("'confidence' must be from 0 to 1")
    return entity


def _box(piece: Any) -> tuple[int, Box]:
    page, edges = take(piece, "page", int), [checked(edge, "box", float) for edge in take(piece, "box", list)]
    if page < 1:
        raise BadRecord("pages count from 1")
    if len(edges) != 4 or not all(-BOX_MARGIN <= edge <= 1 + BOX_MARGIN for edge in edges):
        raise BadRecord("a box is [x0, top, x1, bottom], in fractions of the page from 0 to 1")
    x0, top, x1, bottom = edges
    if x0 > x1 or top > bottom:
        raise BadRecord(f"the box {edges} ends before it starts: it must be [x0, top, x1, bottom]")
    return page, (x0, top, x1, bottom)
