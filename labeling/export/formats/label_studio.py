"""Label Studio's tasks, one a document, with their page images and the labeling config that fits them."""

from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

import orjson

from labeling import ranges
from labeling.export.exported import ExportedDocument, Types
from labeling.export.formats.images import PageImages
from labeling.export.formats.writer import Writer
from labeling.export.importing.label_studio import CONTINUES

IMAGE_WIDTH = 1400
PAGES, LABELS = "pages", "label"


class Tasks(Writer):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._images = self.enter_context(PageImages(self.folder, IMAGE_WIDTH))
        self._file = self.file(self.folder.data_name("tasks", ".json"))
        self._file.write(b"[")
        self._separator = b"\n"

    def add(self, document: ExportedDocument) -> None:
        self.count_whole(document, document.unknown())
        numbers = [page.number for page in document.reading.pages]
        self._images.save(document, numbers)
        urls = [self.options.image_url + quote(self._images.name(document, number)) for number in numbers]
        data = {"document": document.name, PAGES: urls, "language": document.language, "cluster": document.cluster}
        task: dict[str, Any] = {"data": data | ({"side": document.side} if document.side else {})}
        results = self._results(document)
        if _is_complete(document):
            task["annotations"] = [{"result": results}]
        elif results:
            score = min(label.confidence for label in document.labels)
            task["predictions"] = [{"model_version": "annexa", "score": round(score, 4), "result": results}]
            by_people = sum(label.by_person for label in document.labels)
            self.tally.not_held["people's labels on partly checked documents, written as predictions"] += by_people
        self._file.write(self._separator + orjson.dumps(task))
        self._separator = b",\n"

    def _results(self, document: ExportedDocument) -> list[dict[str, Any]]:
        reading, regions, relations = document.reading, [], []
        for label in document.labels:
            kind = self.types[label.type_id]
            meta: dict[str, Any] = {"text": [reading.text(label.start, label.end)]}
            meta |= {"correction": label.correction} if label.correction else {}
            meta |= {"passage": True} if kind.is_passage else {}
            stem = f"t{label.type_id}s{label.start}l"
            for line, (number, (x0, top, x1, bottom)) in enumerate(reading.boxes(label.start, label.end)):
                page = reading.pages[number - 1]
                edges = {"x": x0, "y": top, "width": x1 - x0, "height": bottom - top}
                value = {name: round(100 * edge, 3) for name, edge in edges.items()}
                regions.append(
                    {
                        "id": f"{stem}{line}",
                        "type": "rectanglelabels",
                        "from_name": LABELS,
                        "to_name": PAGES,
                        "item_index": number - 1,
                        "original_width": IMAGE_WIDTH,
                        "original_height": round(IMAGE_WIDTH * page.height / page.width),
                        "image_rotation": 0,
                        "value": value | {"rotation": 0, "rectanglelabels": [kind.name]},
                        "score": round(label.confidence, 4),
                        "meta": meta,
                    }
                )
                if line:
                    ends = {"from_id": f"{stem}{line - 1}", "to_id": f"{stem}{line}"}
                    relations.append({"type": "relation", "direction": "right", "labels": [CONTINUES]} | ends)
        return regions + relations

    def finish(self) -> None:
        self._file.write(b"\n]\n")
        self.file(self.folder.extra_name("config.xml")).write(labeling_config(self.types).encode())
        self._images.wait()


def _is_complete(document: ExportedDocument) -> bool:
    """An annotation says that there is nothing else on the pages, which a prediction does not."""
    annex = ranges.from_mask(document.filing.in_annex)
    checked = all(not ranges.subtract(annex, document.checked.get(pk, ())) for pk in document.known)
    return document.finished and checked and all(label.by_person for label in document.labels)


def labeling_config(types: Types) -> str:
    view = ElementTree.Element("View")
    labels = ElementTree.SubElement(view, "RectangleLabels", name=LABELS, toName=PAGES, canRotate="false")
    for kind in types.values():
        ElementTree.SubElement(labels, "Label", value=kind.name, background=kind.colour)
    ElementTree.SubElement(view, "Image", name=PAGES, valueList=f"${PAGES}", zoom="true", zoomControl="true")
    ElementTree.SubElement(ElementTree.SubElement(view, "Relations"), "Relation", value=CONTINUES)
    ElementTree.indent(view)
    return ElementTree.tostring(view, "unicode") + "\n"
