"""Finds the document that an imported record names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property

from labeling.export.importing.label_studio import move_to_page, names_in_image
from labeling.export.importing.records import BadRecord, Record


def _path(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/").strip().casefold()


def _file_name(name: str) -> str:
    return _path(name).rpartition("/")[2]


def _upload_name(name: str) -> str:
    """As Label Studio stores an upload."""
    return re.sub(r"[^-\w.]", "", _file_name(name).replace(" ", "_"))


class DocumentNames:
    """Takes each document's name, id and number of pages."""

    def __init__(self, documents: Iterable[tuple[str, int, int]]) -> None:
        self._ids, self._page_counts = {}, {}
        for name, pk, page_count in documents:
            self._ids[name], self._page_counts[pk] = pk, page_count

    def find(self, record: Record) -> int:
        if not record.named:
            return self._by_images(record)
        pk = self._by_name(record)
        if record.images and len(record.images) != self._page_counts[pk]:
            with suppress(BadRecord):
                if self._by_images(record) == pk:
                    return pk
            raise BadRecord("the task does not show all of the document: add its first 'page' to its data")
        return pk

    def _by_name(self, record: Record) -> int:
        if record.name in self._ids:
            return self._ids[record.name]
        # A bare file name stands for a document in any folder, but one in another folder is another document.
        path = _path(record.name)
        found = self._by_path.get(path) or ("/" not in path and self._by_file_name.get(path))
        if not found:
            raise BadRecord("the project has no document of that name")
        if len(found) > 1:
            raise BadRecord(f"{len(found)} documents have that name: give it in full, with its folder")
        return min(found)

    def _by_images(self, record: Record) -> int:
        places = [self._place_of(image) for image in record.images]
        pk, first = places[0]
        if first is None and len(places) == 1:
            if self._page_counts[pk] > 1:
                raise BadRecord("the image's name gives no page: end it in the page's number, as in filing-3.png")
            return pk
        if first is None or places != [(pk, first + index) for index in range(len(places))]:
            raise BadRecord("the task's images are not consecutive pages of one document")
        move_to_page(record, first)
        record.numbered_by = "image"
        return pk

    def _place_of(self, image: str) -> tuple[int, int | None]:
        """a-2.png can be the second page of a.pdf, or the only one of a-2.pdf."""
        places = [
            (pk, page) for stem, page in names_in_image(image) for pk in self._by_stem.get(_upload_name(stem), ())
        ]
        if not places:
            raise BadRecord("no document fits the image's name: add 'document' and 'page' to the task's data")
        counts = self._page_counts
        places = [
            (pk, page) for pk, page in places if (counts[pk] == 1 if page is None else page <= counts[pk])
        ] or places
        if (fitting := len({pk for pk, _ in places})) > 1:
            raise BadRecord(f"{fitting} documents fit the image's name: add 'document' to the task's data")
        return places[0]

    def _index(self, key: Callable[[str], str]) -> dict[str, set[int]]:
        index = defaultdict(set)
        for name, pk in self._ids.items():
            index[key(name)].add(pk)
        return dict(index)

    @cached_property
    def _by_path(self) -> dict[str, set[int]]:
        return self._index(_path)

    @cached_property
    def _by_file_name(self) -> dict[str, set[int]]:
        return self._index(_file_name)

    @cached_property
    def _by_stem(self) -> dict[str, set[int]]:
        return self._index(lambda name: _upload_name(name).rsplit(".", 1)[0])
