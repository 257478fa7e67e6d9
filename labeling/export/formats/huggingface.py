"""JSON Lines for Hugging Face's `datasets`: tokens and tags, and for LayoutLM boxes and page images too."""

import json
from dataclasses import replace
from typing import Any

import numpy as np
import orjson

from labeling.export.exported import ExportedDocument
from labeling.export.formats.images import PageImages
from labeling.export.formats.training import TrainingWriter, tag_numbers
from labeling.export.options import SIDES
from labeling.export.passages import Chosen, Layer, Rules

SPLIT_NAMES = {"train": "train", "dev": "validation", "test": "test"}
BOX_SCALE = 1000
_OPTIONS = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY


class TokenRows(TrainingWriter):
    suffix = ".jsonl"
    columns: dict[str, dict[str, Any]] = {
        "id": {"dtype": "string"},
        "document": {"dtype": "string"},
        "language": {"dtype": "string"},
        "tokens": {"sequence": "string"},
    }

    def write(self, document: ExportedDocument, layer: Layer, chosen: Chosen) -> None:
        file, tags = self.file(self.data_name(layer, document.side)), tag_numbers(document, layer, chosen)
        for start, end in chosen.passages:
            row = {"id": f"{document.id}-{start}", "document": document.name, "language": document.language}
            row |= self.cells(document, start, end)
            file.write(orjson.dumps(row | {"ner_tags": tags[start:end]}, option=_OPTIONS))

    def cells(self, document: ExportedDocument, start: int, end: int) -> dict[str, Any]:
        return {"tokens": document.reading.words[start:end]}

    def finish(self) -> None:
        for layer in self.layers:
            name = self.folder.extra_name("labels.json" if layer.main else "passages/labels.json")
            self.file(name).write(orjson.dumps(self.tag_names(layer), option=_OPTIONS))
        if self.folder.single_file:
            self.file(self.folder.single_file)
        else:
            self.file("README.md").write(self._card().encode())

    def _card(self) -> str:
        """It tells `load_dataset` the files and the tags' names. An empty file would make that fail."""
        configs, infos = [], []
        for layer in self.layers:
            config = {"config_name": "default" if layer.main else "passages"}
            paths = {side: self.data_name(layer, side) for side in SIDES}
            files = [{"split": SPLIT_NAMES[side], "path": path} for side, path in paths.items() if self.has(path)]
            names = {str(number): name for number, name in enumerate(self.tag_names(layer))}
            columns = self.columns | {"ner_tags": {"sequence": {"class_label": {"names": names}}}}
            if files:
                configs.append(config | {"data_files": files})
                infos.append(config | {"features": [{"name": name} | kind for name, kind in columns.items()]})
        # JSON is YAML.
        head = json.dumps({"configs": configs, "dataset_info": infos}, ensure_ascii=False)
        return f"---\n{head}\n---\n\nExported by Annexa. `report.json` says what it holds.\n"


class PageRows(TokenRows):
    columns = {name: kind for name, kind in TokenRows.columns.items() if name != "tokens"} | {
        "page": {"dtype": "int32"},
        "image": {"dtype": "string"},
        "words": {"sequence": "string"},
        "bboxes": {"sequence": {"sequence": "int32"}},
    }

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._images = self.enter_context(PageImages(self.folder, BOX_SCALE))
        self._pages: set[int] = set()

    def rules(self, passages: bool) -> Rules:
        return replace(super().rules(passages), by_page=True)

    def add(self, document: ExportedDocument) -> None:
        self._pages.clear()
        super().add(document)
        if self._pages:
            self._images.save(document, sorted(self._pages))

    def cells(self, document: ExportedDocument, start: int, end: int) -> dict[str, Any]:
        reading = document.reading
        self._pages.add(page := int(reading.page[start]))
        return {
            "page": page,
            "image": self._images.name(document, page),
            "words": reading.words[start:end],
            "bboxes": np.rint(reading.box[start:end] * BOX_SCALE).clip(0, BOX_SCALE).astype(np.int32, order="C"),
        }

    def finish(self) -> None:
        self._images.wait()
        super().finish()
