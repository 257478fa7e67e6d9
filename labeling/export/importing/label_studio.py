"""Reads Label Studio's tasks, as its JSON export gives them, into what an import loads."""

import math
import re
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

from annexa.errors import Refusal
from ingest.reading import Box
from labeling.export.importing.records import BadRecord, Entity, Record, checked, take

# A rectangle is one line, so a label of several lines is a chain of rectangles.
CONTINUES = "continues"
_RECTANGLES = ("rectanglelabels", "rectangle", "labels")
_NOT_REGIONS = ("relation", "textarea", "choices", "taxonomy", "rating", "number", "datetime")
_IMAGE = re.compile(r"\.(png|jpe?g|tiff?|webp)$", re.IGNORECASE)
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")
_PAGE_SUFFIX = re.compile(r"(.+?)(?:\.pdf)?[-_. ]+(?:page|p)?[-_ ]?(\d{1,5})", re.IGNORECASE)


def is_task(value: Any) -> bool:
    return isinstance(value, dict) and "entities" not in value and bool(value.keys() & {"data", "annotation_id"})


def names_in_image(name: str) -> list[tuple[str, int | None]]:
    """The documents' names, without a suffix, and the pages that an image's file name can stand for."""
    stem = _IMAGE.sub("", name)
    stems = list(dict.fromkeys([stem, _UPLOAD_PREFIX.sub("", stem)]))
    paged = [(found[1], int(found[2])) for found in map(_PAGE_SUFFIX.fullmatch, stems) if found]
    return [*((stem, None) for stem in stems), *paged]


def parse_task(task: dict[str, Any]) -> Record:
    """Its pages count from the task's first image, until `move_to_page` says which page that is."""
    if "data" not in task:
        raise BadRecord("this is Label Studio's JSON-MIN, which leaves out the pages: export as JSON")
    data = take(task, "data", dict)
    images = _images(data)
    name = take(data, "document", str, None)
    if not name and not images:
        raise BadRecord("the task's data names no 'document' and no image")
    # An address need not end in an image's name.
    images = images or [""] * _image_count(data)
    record = Record(name or images[0], finished=False, images=images, named=bool(name))
    record.pages = list(range(1, len(images) + 1))
    # Predictions are the machine's, and a cancelled annotation is a task that was skipped.
    annotations = [one for one in take(task, "annotations", list, []) if not take(one, "was_cancelled", bool, False)]
    if annotations:
        record.finished = True
        if len(annotations) > 1:
            record.notes.append(f"of {len(annotations)} annotations, the ground truth or else the latest was taken")
        best = max(
            reversed(annotations),
            key=lambda one: (take(one, "ground_truth", bool, False), take(one, "updated_at", str, "")),
        )
        _read_results(take(best, "result", list, []), record)
    elif task.get("predictions"):
        record.notes.append("it has only predictions, which are not loaded")
    if (page := data.get("page")) is not None and name:
        page = int(page) if isinstance(page, str) and page.isdecimal() and len(page) < 6 else page
        move_to_page(record, checked(page, "page", int))
        record.images, record.numbered_by = [], "page"
    elif not _in_order(images):
        raise BadRecord("the task's images are not in the order of their numbers")
    return record


def _in_order(images: list[str]) -> bool:
    """Sorted by name, page 10 comes before page 2."""
    parts = [re.fullmatch(r"(.*?)(\d{1,5})", _UPLOAD_PREFIX.sub("", _IMAGE.sub("", name))) for name in images]
    numbers = [int(found[2]) for found in parts if found]
    return len({found and found[1] for found in parts}) > 1 or numbers == sorted(numbers)


def move_to_page(record: Record, first_page: int) -> None:
    if first_page < 1:
        # Then every other task would land on the page before its own.
        raise Refusal(f"The task for {record.name} has a page 0. Give each task a 'document', and a 'page' from 1.")
    record.pages = [number + first_page - 1 for number in record.pages or ()]
    for entity in record.entities:
        entity.boxes = [(number + first_page - 1, box) for number, box in entity.boxes]


def _images(data: dict[str, Any]) -> list[str]:
    found = []
    for value in data.values():
        urls = value if isinstance(value, list) else [value]
        if urls and all(isinstance(url, str) and url is not data.get("document") for url in urls):
            names = list(map(_file_name, urls))
            if all(map(_IMAGE.search, names)):
                found.append(names)
    most = max(found, key=len, default=[])
    if any(len(names) == len(most) and names != most for names in found):
        raise BadRecord("several fields of the task's data name images: keep only the one that was labelled")
    return most


def _image_count(data: dict[str, Any]) -> int:
    lists = (value for value in data.values() if isinstance(value, list))
    return (
        max((len(urls) for urls in lists if all(isinstance(url, str) and "/" in url for url in urls)), default=1) or 1
    )


def _file_name(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    # Local files are served as /data/local-files/?d=PATH.
    return PurePosixPath(parse_qs(parts.query).get("d", [unquote(parts.path)])[0].replace("\\", "/")).name


def _read_results(results: list[Any], record: Record) -> None:
    regions: dict[tuple[str, str], Entity] = {}
    following: list[tuple[str, str]] = []
    drawn: dict[str, int] = {}
    for number, result in enumerate(results, 1):
        try:
            kind = take(result, "type", str)
            if kind == "relation" and CONTINUES in take(result, "labels", list, []):
                following.append((take(result, "from_id", str), take(result, "to_id", str)))
            if kind in _NOT_REGIONS:
                continue
            region, value = take(result, "id", str, f"#{number}"), take(result, "value", dict)
            if kind not in _RECTANGLES or "x" not in value:
                raise BadRecord(f"it is not a rectangle (its type is '{kind[:40]}')")
            index = take(result, "item_index", int, 0 if len(record.images) == 1 else ...)
            if index >= len(record.images):
                raise BadRecord(f"its 'item_index' is {index}, and the task has no such image")
            width, height = (take(result, key, float, 0) for key in ("original_width", "original_height"))
            aspect = width / height if width > 0 and height > 0 else None
            place = index + 1, _box(value, aspect or 1)
            meta = take(result, "meta", dict, {})
            details = {"passage": take(meta, "passage", bool, None), "correction": take(meta, "correction", str, "")}
            for label in take(value, kind, list, []) if kind != "rectangle" else ():
                regions[region, label] = Entity(checked(label, kind, str), [place], aspect=aspect, **details)
            drawn[region] = number
        except BadRecord as fault:
            record.faults.append(f"region {number}: {fault}")
    labelled = {region for region, _ in regions}
    record.faults += [f"region {number}: it has no label" for region, number in drawn.items() if region not in labelled]
    for first, second in following:
        for (region, label), entity in list(regions.items()):
            joined = regions.get((first, label))
            if region == second and joined and joined is not entity:
                joined.boxes += entity.boxes
                regions.update({key: joined for key, other in regions.items() if other is entity})
    record.entities = list({id(entity): entity for entity in regions.values()}.values())


def _box(value: dict[str, Any], aspect: float) -> Box:
    x, y, width, height = (take(value, key, float) / 100 for key in ("x", "y", "width", "height"))
    # A rectangle turns clockwise about its first corner, in pixels.
    angle = math.radians(take(value, "rotation", float, 0))
    cos, sin = math.cos(angle), math.sin(angle)
    corners = [
        (x + across * cos - down * sin / aspect, y + across * sin * aspect + down * cos)
        for across in (0, width)
        for down in (0, height)
    ]
    xs, ys = zip(*corners, strict=True)
    return min(xs), min(ys), max(xs), max(ys)
