import io
import json
import re

import pytest
from django.core.management import CommandError, call_command

from annexa.errors import Refusal
from annexa.progress import silent
from ingest.models import Document
from labeling.annotation.changes import Operation
from labeling.annotation.edits import edit_documents
from labeling.annotation.entity_types import create_type, queue_again
from labeling.export.importing import records
from labeling.export.importing.loading import import_labels
from labeling.models import Annotation, Edit
from labeling.overview.counts import count_project
from tests.labeling.export.helpers import (
    as_file,
    boxed,
    export,
    labels_in,
    load,
    propagate,
    records_of,
    two_pages,
    unknown_text,
)
from tests.samples import add_document, find

FILING = two_pages()
ALCOR, ESCH = boxed(FILING, "NAME", "Alcor"), boxed(FILING, "NAME", "Esch")


@pytest.fixture(autouse=True)
def document(project):
    return add_document(project, "2022/Société a.pdf", FILING)


def line(*entities, **fields):
    return {"document": "2022/Société a.pdf", "entities": list(entities), **fields}


def reasons(report):
    return [row["reason"] for row in report["refused"]]


def test_importing_twice_changes_nothing(project):
    report = load(project, line(ALCOR))
    assert report == {"imported": 1, "changed": 1, "labels": 1, "new_types": ["NAME"], "refused": [], "notes": []}
    state = list(Annotation.objects.values()), Edit.objects.count()
    assert load(project, line(ALCOR))["changed"] == 0
    assert (list(Annotation.objects.values()), Edit.objects.count()) == state
    assert state[0][0]["state"] == "finished"


def test_an_unfinished_document_brings_its_labels_alone(project, tmp_path):
    load(project, line(ALCOR, boxed(FILING, "NAME", "Esch", source="propagated"), finished=False))
    (record,) = records_of(project, tmp_path)
    assert labels_in(project) == [("NAME", "Alcor")] and not record["finished"]
    assert unknown_text(record) == record["text"].strip().split(" Alcor ")


def test_a_propagated_entity_that_is_not_loaded_is_not_checked_as_outside(project, tmp_path):
    load(project, line(ALCOR, ESCH | {"source": "propagated"}))
    assert unknown_text(records_of(project, tmp_path)[0]) == ["Esch"]


def test_entities_on_no_token_or_on_another_are_skipped_and_the_rest_load(project, tmp_path):
    nowhere = {"label": "NAME", "boxes": [{"page": 1, "box": [0.9, 0.9, 0.95, 0.95]}]}
    beyond = {"label": "NAME", "boxes": [{"page": 70000, "box": [0, 0, 1, 1]}]}
    report = load(project, line(nowhere, beyond, ALCOR, boxed(FILING, "OTHER", "avec Alcor"), ESCH))
    assert reasons(report) == [
        "NAME on page 1 lands on no token",
        "NAME on page 70000 lands on no token",
        "OTHER on page 2 lands on another entity, “Alcor”",
    ]
    assert labels_in(project) == [("NAME", "Esch"), ("NAME", "Alcor")]
    assert unknown_text(records_of(project, tmp_path)[0]) == ["avec"]


def test_boxes_on_scattered_words_give_no_label_and_leave_them_unknown(project, tmp_path):
    scattered = {"label": "NAME", "boxes": ESCH["boxes"] + ALCOR["boxes"]}
    assert "do not follow each other" in reasons(load(project, line(scattered)))[0]
    assert labels_in(project) == []
    assert unknown_text(records_of(project, tmp_path)[0]) == ["Esch", "Alcor"]
    load(project, line(scattered | {"text": "Alcor"}))
    assert labels_in(project) == [("NAME", "Alcor")]


def test_boxes_bridge_punctuation(project):
    boxes = boxed(FILING, "X", "Weber")["boxes"] + boxed(FILING, "X", "qui")["boxes"]
    load(project, line({"label": "X", "boxes": boxes}))
    assert labels_in(project) == [("X", "Weber, qui")]


def test_a_type_answers_to_its_name_in_another_case_unless_the_file_has_both(project):
    create_type(project, "Name")
    assert load(project, line(ALCOR))["new_types"] == []
    report = load(project, line(ESCH | {"label": "town"}, boxed(FILING, "TOWN", "Anne")))
    assert report["new_types"] == ["town", "TOWN"] and "are two types" in report["notes"][0]["reason"]


def test_offsets(project, tmp_path):
    text = records_of(project, tmp_path)[0]["text"]

    def at(first, last, **fields):
        return {"label": "X", "start": text.index(first), "end": text.index(last) + len(last), **fields}

    report = load(project, line(at("lco", "lco"), at("Anne", "Weber"), at("Esch", "Esch", text="avril"), text=text))
    assert labels_in(project) == [("X", "Anne Weber"), ("X", "Alcor")]
    assert reasons(report) == ["X “avril” contradicts its offsets, where the text is “Esch”"]
    assert "widened" in report["notes"][0]["reason"]
    assert unknown_text(records_of(project, tmp_path)[0]) == ["avril", "Esch"]


def test_offsets_into_another_text_are_refused_but_boxes_still_serve(project, tmp_path):
    (record,) = records_of(project, tmp_path)
    record["text"] = record["text"].replace("société", "socièté")
    start = record["text"].index("Esch")
    record |= {"finished": True, "unknown": [[start, start + 4]], "entities": [ALCOR | {"start": 0, "end": 6}]}
    assert reasons(load(project, record)) == []
    assert labels_in(project) == [("NAME", "Alcor")]
    assert unknown_text(records_of(project, tmp_path)[0]) == ["Esch"]
    record["entities"] = [{"label": "NAME", "start": 0, "end": 6}]
    assert "not this document's" in reasons(load(project, record))[0]


def test_peoples_work_stands_unless_replacing_is_asked_for(project, document, reviewer):
    load(project, line(ALCOR, ESCH))
    pk, reading = project.entity_types.get().pk, FILING.reading
    operations = [
        Operation("remove", document.pk, pk, *find(reading, "Esch")),
        Operation("move", document.pk, pk, *find(reading, "Alcor"), None, *find(reading, "Alcor est")),
        Operation("add", document.pk, pk, *find(reading, "Anne Weber")),
    ]
    edit_documents(project, reviewer, operations)
    report = load(project, line(ALCOR, ESCH))
    assert len(report["refused"]) == 2 and "were kept: 2" in report["notes"][0]["reason"]
    assert labels_in(project) == [("NAME", "Anne Weber"), ("NAME", "Alcor est")]

    report = load(project, line(ALCOR, ESCH), replace=True)
    assert report["refused"] == [] and "were removed: 2" in report["notes"][0]["reason"]
    assert labels_in(project) == [("NAME", "Esch"), ("NAME", "Alcor")]
    assert load(project, line(ALCOR, ESCH), replace=True)["changed"] == 0


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"document": ', "not valid JSON"),
        ("42", "expected an object"),
        ({"entities": []}, "'document' is missing"),
        (line() | {"entities": None}, "'entities' is missing"),
        (line() | {"document": "2021/Société a.pdf"}, "no document of that name"),
        (line(finished="false"), "'finished' must be true or false"),
        (line(unknown=[[3]]), "pairs"),
    ],
)
def test_a_bad_line_is_reported_by_number_and_cause(project, bad, cause):
    report = load(project, line(ALCOR), "", bad)
    ((number, reason),) = [(row["line"], row["reason"]) for row in report["refused"]]
    assert number == 3 and cause in reason
    assert labels_in(project) == [("NAME", "Alcor")]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ({"label": "X"}, "needs 'boxes'"),
        ({"label": " ", "start": 0, "end": 6}, "1 to 100 characters"),
        ({"label": "X", "boxes": [{"page": 1, "box": [10, 20, 30, 40]}]}, "fractions"),
        ({"label": "X", "boxes": [{"page": 1, "box": [0.3, 0.3, 0.1, 0.02]}]}, "ends before it starts"),
        ({"label": "X", "boxes": [{"page": 0, "box": [0, 0, 1, 1]}]}, "count from 1"),
    ],
)
def test_an_entity_that_cannot_be_understood_keeps_its_document_unfinished(project, bad, cause):
    assert cause in reasons(load(project, line(bad, ALCOR)))[0]
    assert labels_in(project) == [("NAME", "Alcor")]
    assert Annotation.objects.values_list("state", "checked").get() == ("open", [])


@pytest.mark.parametrize("name", ["Société a.pdf", "2022\\Socie\u0301te\u0301 a.PDF", "copy.pdf"])
def test_names_as_other_systems_spell_them(project, document, name):
    Document.objects.create(project=project, name="copy.pdf", state=Document.State.DUPLICATE, same_as=document)
    assert load(project, line(ALCOR) | {"document": name})["imported"] == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("as_list", [False, True])
def test_files_as_editors_save_them(project, encoding, as_list):
    text = json.dumps([line(ALCOR)], indent=2) if as_list else json.dumps(line(ALCOR), ensure_ascii=False)
    report = import_labels(project, silent, io.BytesIO((text + "\n\n").replace("\n", "\r\n").encode(encoding)))
    assert report["refused"] == [] and labels_in(project) == [("NAME", "Alcor")]


def test_other_encodings_empty_files_and_limits_are_named(project, monkeypatch):
    latin = io.BytesIO(json.dumps(line(ALCOR), ensure_ascii=False).encode("cp1252"))
    assert "not UTF-8" in reasons(import_labels(project, silent, latin))[0]
    with pytest.raises(Refusal, match="empty"):
        load(project, "")
    with pytest.raises(Refusal, match="over 500 entity types"):
        load(project, line(*(ALCOR | {"label": f"type {number}"} for number in range(501))))
    monkeypatch.setattr(records, "MAX_VALUE_CHARACTERS", 50)
    with pytest.raises(Refusal, match="Divide it"):
        load(project, line(ALCOR))
    assert not project.entity_types.exists()


def test_the_command(project, tmp_path, capsys):
    path = tmp_path / "labels.jsonl"
    path.write_bytes(as_file(line(ALCOR), "{").getvalue())
    with pytest.raises(SystemExit, match="3"):
        call_command("import", path, "--json")
    printed = json.loads(capsys.readouterr().out)
    assert (printed["imported"], printed["refused"][0]["line"]) == (1, 2)
    assert count_project(project).coverage > 0
    with pytest.raises(CommandError, match="Cannot read"):
        call_command("import", tmp_path / "missing.jsonl")


def test_an_entity_that_misses_its_words_leaves_them_unknown_or_is_told(project, tmp_path):
    nowhere = {"label": "NAME", "text": "Esch", "boxes": [{"page": 1, "box": [0.9, 0.9, 0.95, 0.95]}]}
    report = load(
        project, line(nowhere, ALCOR | {"text": "Anne Weber"}, boxed(FILING, "NAME", "avril") | {"text": "avr1l"})
    )
    (note,) = report["notes"]
    assert "on other words: “Alcor”" in note["reason"]
    assert unknown_text(records_of(project, tmp_path)[0]) == ["Esch"]


def test_replacing_keeps_a_label_whose_replacement_was_refused(project):
    load(project, line(ALCOR))
    assert reasons(load(project, line({"label": "NAME", "start": 0, "end": 5}, text="Other words"), replace=True))
    assert labels_in(project) == [("NAME", "Alcor")]


def test_labels_that_a_finished_audit_keeps_out_are_told(project):
    load(project, line(ALCOR, audit=True))
    assert load(project, line(ALCOR, audit=True))["notes"] == []
    assert "finished audit" in load(project, line(ALCOR, ESCH, audit=True))["notes"][0]["reason"]
    assert labels_in(project) == [("NAME", "Alcor")]


def test_a_refused_entitys_words_stay_unknown_whatever_propagation_says(project, document, tmp_path):
    load(project, line(ALCOR, {"label": "NAME", "text": "Esch", "boxes": [{"page": 1, "box": [0.98, 0.98, 1, 1]}]}))
    propagate(document, [])
    assert unknown_text(records_of(project, tmp_path)[0]) == ["Esch"]


@pytest.mark.parametrize(
    "refused",
    [
        {"label": "NAME", "text": "avec", "boxes": [{"page": 1, "box": [0.98, 0.98, 1, 1]}]},
        boxed(FILING, "NAME", "avec Alcor"),
    ],
    ids=["on no token", "on another entity"],
)
def test_a_refused_entitys_words_are_unknown_though_an_earlier_file_checked_them(project, tmp_path, refused):
    load(project, line(ALCOR))
    assert load(project, line(ALCOR, refused))["changed"] == 1
    assert unknown_text(records_of(project, tmp_path)[0]) == ["avec"]
    assert load(project, line(ALCOR, refused))["changed"] == 0


def test_an_entity_that_could_lie_anywhere_takes_nothing_that_is_known_away(project, document, tmp_path):
    load(project, line(ALCOR, {"label": "NAME", "start": 0, "end": 5}, text="Other words", finished=False))
    propagate(document, [])
    assert unknown_text(records_of(project, tmp_path)[0]) == []


def test_importing_another_type_leaves_a_document_queued_for_a_late_one(project, document):
    load(project, line(ALCOR))
    place = create_type(project, "PLACE")
    load(project, line(boxed(FILING, "PLACE", "avril")))
    place.revisits.add(document.annotations.get())
    assert load(project, line(ALCOR, ESCH))["changed"] == 1
    assert place.revisits.exists()


def test_importing_a_late_type_takes_its_documents_out_of_the_queue(project):
    load(project, line(ALCOR))
    queue_again(place := create_type(project, "PLACE"))
    load(project, line(boxed(FILING, "PLACE", "Esch")))
    assert not place.revisits.exists()


def test_the_audit_is_kept_out_of_training(project, tmp_path):
    add_document(project, "b.pdf", two_pages())
    load(project, line(ALCOR, audit=True), line(ESCH, document="b.pdf"))
    report = export(project, tmp_path / "train.conll", "conll")
    assert (report["documents"], report["not_held"]) == (1, {"documents of the audit, kept out of training": 1})
    export(project, tmp_path / "test.conll", "conll", source="audit")
    tagged = [re.findall(r"(\S+).*B-NAME", (tmp_path / f"{side}.conll").read_text()) for side in ("train", "test")]
    assert tagged == [["Esch"], ["Alcor"]]
