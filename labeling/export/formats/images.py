"""Saves the page images that go with an export."""

import os
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Self

from labeling.export.exported import ExportedDocument
from labeling.export.output import Folder


class PageImages:
    """Poppler renders in processes of its own, so threads keep all cores busy."""

    def __init__(self, folder: Folder, width: int) -> None:
        self.folder, self.width = folder, width
        self._workers = os.cpu_count() or 1
        self._pool = ThreadPoolExecutor(self._workers)
        self._pending: deque[Future[None]] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def name(self, document: ExportedDocument, number: int) -> str:
        return f"{self.folder.extra_name('images')}/{document.id}/{number}.jpg"

    def save(self, document: ExportedDocument, numbers: Sequence[int]) -> None:
        paths = {number: self.folder.new(self.name(document, number)) for number in numbers}
        self._pending.append(self._pool.submit(self._save, document, paths))
        self.wait(2 * self._workers)

    def wait(self, until_left: int = 0) -> None:
        while len(self._pending) > until_left:
            self._pending.popleft().result()

    def _save(self, document: ExportedDocument, paths: dict[int, Path]) -> None:
        assert document.page_images
        for image, path in zip(document.page_images(paths, self.width), paths.values(), strict=True):
            image.save(path, quality=85)
