import io
import json

import pytest

from annexa.errors import Refusal
from annexa.progress import silent
from labeling.export.importing.loading import import_labels
from tests.labeling.export.helpers import labels_in, records_of, two_pages, unknown_text
from tests.samples import add_document, find, make_filing

FILING = two_pages()


@pytest.fixture(autouse=True)
def document(project):
    return add_document(project, "Comptes 2022.pdf", FILING)


def rectangle(text, kind="rectanglelabels", **fields):
    ((_, (x0, top, x1, bottom)),) = FILING.reading.boxes(*find(FILING.reading, text))
    value = {"x": 100 * x0, "y": 100 * top, "width": 100 * (x1 - x0), "height": 100 * (bottom - top), kind: ["NAME"]}
    return {"id": text, "type": kind, "value": value, **fields}


def load(project, *tasks, **options):
    return import_labels(project, silent, io.BytesIO(json.dumps(tasks, indent=1).encode()), **options)


def task(data, *results):
    return {"data": data, "annotations": [{"result": results}]}


@pytest.mark.parametrize(
    "data",
    [
        {"image": "/data/upload/3/8f3a01bc-Comptes_2022-2.png"},
        {"ocr": "/data/local-files/?d=scans/Comptes%202022.pdf_page_002.JPG"},
        {"image": "s3://bucket/anything.png", "document": "Comptes 2022.pdf", "page": "2"},
    ],
)
def test_a_task_for_one_page_checks_only_that_page(project, tmp_path, data):
    assert load(project, task(data, rectangle("Alcor")))["refused"] == []
    (record,) = records_of(project, tmp_path)
    assert labels_in(project) == [("NAME", "Alcor")]
    assert unknown_text(record) == [record["text"][: record["pages"][0]["end"]].strip()]


def test_a_task_of_several_pages_with_joined_rectangles(project):
    data = {"pages": ["Comptes 2022-1.png", "Comptes 2022-2.png"]}
    joined = {"type": "relation", "from_id": "Anne", "to_id": "Weber", "labels": ["continues"]}
    other = {"type": "relation", "from_id": "Weber", "to_id": "Esch"}
    regions = [rectangle("Anne", item_index=0), rectangle("Weber", item_index=1), rectangle("Esch", item_index=1)]
    load(project, task(data, *regions, joined, other))
    assert labels_in(project) == [("NAME", "Anne Weber"), ("NAME", "Esch")]


def test_the_ocr_template_and_a_turned_rectangle(project):
    turned = rectangle("Esch")
    value = turned["value"]
    value |= {"x": value["x"] + value["width"], "y": value["y"] + value["height"], "rotation": 180}
    parts = [rectangle("Alcor", kind) for kind in ("rectangle", "labels", "textarea")]
    load(project, task({"ocr": "Comptes 2022-2.png"}, turned, *parts))
    assert labels_in(project) == [("NAME", "Esch"), ("NAME", "Alcor")]


def test_pages_that_count_from_0_refuse_the_whole_file(project):
    with pytest.raises(Refusal, match="has a page 0"):
        load(project, task({"image": "Comptes 2022-1.png"}, rectangle("Alcor")), task({"image": "Comptes 2022-0.png"}))
    assert labels_in(project) == []


def test_pages_that_count_from_0_are_told_by_their_rectangles_where_no_task_has_a_page_0(project):
    regions = rectangle("Alcor"), rectangle("Esch"), rectangle("Un litige")
    with pytest.raises(Refusal, match="seem to count from 0"):
        load(project, task({"image": "Comptes 2022-1.png"}, *regions))
    assert labels_in(project) == [] and not project.entity_types.exists()
    assert load(project, task({"image": "Comptes 2022-2.png"}, *regions))["notes"] == []
    notes = load(project, task({"image": "x.png", "document": "Comptes 2022.pdf", "page": 1}, *regions))["notes"]
    assert "seem to count from 0" in notes[0]["reason"]


def test_page_numbers_that_nothing_confirms_get_a_note(project):
    assert "do not confirm" in load(project, task({"image": "Comptes 2022-1.png"}))["notes"][0]["reason"]


def test_an_image_that_fits_a_page_and_another_document_is_refused(project):
    add_document(project, "Comptes 2022-2.pdf", make_filing("Une seule page."))
    (row,) = load(project, task({"image": "Comptes 2022-2.png"}, rectangle("Alcor")))["refused"]
    assert "2 documents fit" in row["reason"]


def test_replacing_touches_only_the_pages_of_the_tasks(project):
    first, second = ({"image": f"Comptes 2022-{number}.png"} for number in (1, 2))
    load(project, task(first, rectangle("Anne")), task(second, rectangle("Alcor")))
    load(project, task(second, rectangle("Esch")), replace=True)
    assert labels_in(project) == [("NAME", "Anne"), ("NAME", "Esch")]


def test_predictions_and_skipped_tasks_are_not_peoples_work(project):
    data, results = {"image": "Comptes 2022-2.png"}, [rectangle("Alcor")]
    skipped = {"data": data, "annotations": [{"result": results, "was_cancelled": True}]}
    assert load(project, skipped, {"data": data, "predictions": [{"result": results}]})["imported"] == 0
    assert labels_in(project) == []


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (task({"image": "other-1.png"}), "no document fits"),
        (task({"image": "Comptes 2022.png"}), "gives no page"),
        (task({"image": "scan.png", "document": "Comptes 2022.pdf"}), "add its first 'page'"),
        (task({"image": "Comptes 2022-3.png"}), "no page 3"),
        (task({"text": "Some words"}), "no image"),
        (task({"image": "Comptes 2022-1.png"}, {"type": "labels", "value": {"start": 1}}), "not a rectangle"),
        (task({"image": "Comptes 2022-1.png"}, rectangle("Anne", "RectangleLabels")), "its type is 'RectangleLabels'"),
        (task({"image": "Comptes 2022-1.png"}, rectangle("Anne", "rectangle")), "has no label"),
        (task({"image": "https://host/render?id=7", "document": "Comptes 2022.pdf"}), "add its first 'page'"),
        (task({"left": "Comptes 2022-1.png", "right": "Comptes 2022-2.png"}), "several fields"),
        (task({"pages": ["p10.png", "p9.png"], "document": "Comptes 2022.pdf"}), "not in the order"),
        (task({"pages": ["1.png", "2.png"], "document": "Comptes 2022.pdf"}, rectangle("Esch")), "'item_index'"),
        (task({"image": "Comptes 2022-1.png"}, rectangle("Esch", item_index=1)), "no such image"),
        (task({"image": "Comptes 2022-1.png"}, rectangle("Anne", original_width=842, original_height=595)), "shape"),
        ({"image": "Comptes 2022-1.png", "annotation_id": 1, "label": []}, "JSON-MIN"),
    ],
)
def test_a_bad_task_is_reported_by_number_and_cause(project, bad, cause):
    (row,) = load(project, task({"image": "Comptes 2022-2.png"}, rectangle("Alcor")), bad)["refused"]
    assert row["line"] == 2 and cause in row["reason"]
    assert labels_in(project) == [("NAME", "Alcor")]
