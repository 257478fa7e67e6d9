import pytest

from annexa.models import Project
from ingest.reading import PageKind
from labeling.annotation.changes import Operation
from labeling.annotation.edits import edit_documents
from labeling.annotation.entity_types import create_type
from labeling.lookup import peoples_work
from labeling.models import Annotation, Label
from tests.labeling.export.helpers import boxed, export, labels_in, load, propagate, records_of, two_pages, unknown_text
from tests.samples import add_document, find

FILING = two_pages()


@pytest.fixture
def document(project):
    return add_document(project, "a.pdf", FILING)


@pytest.fixture
def fresh(db):
    project = Project.objects.create(name="fresh")
    add_document(project, "a.pdf", FILING)
    return project


def work_by_name(project):
    names = dict(project.entity_types.values_list("pk", "name"))
    (work,) = peoples_work([project.documents.get().pk]).values()
    labels = [(names[one.type_id], one.start, one.end, one.correction, one.accepted) for one in work.labels]
    return labels, {names[pk]: checked for pk, checked in work.checked.items()}, work.finished


def test_an_unlabelled_document_is_all_unknown_and_goes_page_by_page(project, document, tmp_path):
    (record,) = records_of(project, tmp_path)
    first, second = (record["text"][page["start"] : page["end"]] for page in record["pages"])
    assert first.startswith("Ferzen S.A. 2022\nGénéralités La société") and first.endswith("par Anne \nPage 1\n")
    assert second.startswith("Ferzen S.A. 2022\nWeber, qui") and second.endswith("Page 2\n")
    assert unknown_text(record) == [record["text"].strip()]
    assert (record["cluster"], record["finished"], record["entities"]) == (None, False, [])
    assert record["headings"] == [{"text": "Généralités", "depth": 1, "page": 1}]


def test_a_label_across_pages_is_one_slice_without_running_text(project, document, tmp_path):
    (before,) = records_of(project, tmp_path)
    load(project, {"document": "a.pdf", "entities": [boxed(FILING, "PERSON", "Anne Weber")]})
    (record,) = records_of(project, tmp_path)
    (entity,) = record["entities"]
    assert record["text"][entity["start"] : entity["end"]] == entity["text"] == "Anne Weber"
    assert [box["page"] for box in entity["boxes"]] == [1, 2]
    assert len(record["text"]) == len(before["text"])
    assert record["text"].index("qui réside") == before["text"].index("qui réside")
    assert record["unknown"] == []


def test_suggestions_and_weak_labels_are_unknown_and_never_labels(project, document, tmp_path):
    create_type(project, "NAME")
    propagate(document, [("NAME", "Anne Weber", 0.99), ("NAME", "Alcor", 0.8), ("NAME", "Esch", 0.3)])
    (record,) = records_of(project, tmp_path)
    assert [(one["text"], one["source"]) for one in record["entities"]] == [
        ("Anne Weber", "propagated"),
        ("Alcor", "propagated"),
    ]
    assert unknown_text(record) == ["Esch"]
    (record,) = records_of(project, tmp_path, least_confidence=0.9)
    assert unknown_text(record) == ["Esch", "Alcor"]
    (record,) = records_of(project, tmp_path, source="people")
    assert record["entities"] == [] and unknown_text(record) == [record["text"].strip()]


def test_unknown_is_reckoned_for_the_exported_types(project, document, tmp_path):
    load(project, {"document": "a.pdf", "entities": [boxed(FILING, "COMPANY", "Alcor")]})
    create_type(project, "LATE")
    assert "Esch" in unknown_text(records_of(project, tmp_path)[0])[0]
    assert records_of(project, tmp_path, leave_out=["LATE"])[0]["unknown"] == []


def test_an_unreadable_page_is_an_unknown_annex_page(project, tmp_path):
    document = add_document(project, "a.pdf", two_pages(kinds=[PageKind.ANNEX, PageKind.UNREADABLE]))
    create_type(project, "COMPANY")
    propagate(document, [("COMPANY", "Alcor", 0.99)])
    (record,) = records_of(project, tmp_path)
    page = record["pages"][1]
    assert (page["kind"], page["unreadable"], record["entities"]) == ("annex", True, [])
    assert unknown_text(record) == [record["text"][page["start"] : page["end"]].strip()]


def test_a_label_that_runs_into_an_unreadable_page_is_unknown_throughout(project, tmp_path):
    document = add_document(project, "a.pdf", two_pages(kinds=[PageKind.ANNEX, PageKind.UNREADABLE]))
    create_type(project, "PERSON")
    propagate(document, [("PERSON", "Anne Weber", 0.99)])
    (record,) = records_of(project, tmp_path)
    assert record["entities"] == [] and unknown_text(record)[0] == "Anne"


@pytest.mark.parametrize("without", [(), ("boxes",), ("boxes", "text"), ("start", "end")])
@pytest.mark.parametrize("with_text", [True, False])
def test_a_round_trip_keeps_peoples_work(project, document, fresh, tmp_path, without, with_text):
    create_type(project, "NEVER SEEN", is_passage=True)
    entities = [
        boxed(FILING, "PERSON", "Anne Weber", correction="Anna Weber"),
        boxed(FILING, "RISK", "Un litige avec Alcor est en cours.", passage=True),
        boxed(FILING, "COMPANY", "Alcor", source="propagated", accepted=True, confidence=0.9),
        boxed(FILING, "PAGE", "Page 1"),
    ]
    load(
        project, {"document": "a.pdf", "entities": entities, "types": [{"label": "NEVER SEEN"}], "unknown": [[17, 28]]}
    )
    create_type(project, "LATE")
    (record,) = records_of(project, tmp_path)
    record["entities"] = [{key: one[key] for key in one if key not in without} for one in record["entities"]]
    if not with_text:
        del record["text"]

    assert load(fresh, record)["refused"] == []
    assert work_by_name(fresh) == work_by_name(project)
    assert set(work_by_name(fresh)[1]) == {"NEVER SEEN", "PERSON", "RISK", "COMPANY", "PAGE"}
    assert {one.name for one in fresh.entity_types.filter(is_passage=True)} == {"NEVER SEEN", "RISK"}
    assert load(project, record)["changed"] == 0


def test_a_round_trip_does_not_turn_the_machines_word_into_a_persons(project, document, fresh, tmp_path):
    entity = boxed(FILING, "NAME", "Ferzen S.A.")
    load(project, {"document": "a.pdf", "entities": [entity], "unknown": [[110, 1000]]})
    propagate(document, [("NAME", "Alcor", 0.99)])
    (record,) = records_of(project, tmp_path)
    assert record["unknown"] == []
    load(fresh, record)
    assert labels_in(fresh) == [("NAME", "Ferzen S.A.")]
    assert work_by_name(fresh) == work_by_name(project)


def test_a_finished_audit_is_exported_as_peoples_work_and_stays_an_audit(project, document, fresh, tmp_path, reviewer):
    load(project, {"document": "a.pdf", "audit": True, "entities": [boxed(FILING, "NAME", "Alcor")]})
    propagate(document, [("NAME", "Esch", 0.99), ("NAME", "Anne Weber", 0.99)])
    (record,) = records_of(project, tmp_path)
    assert [(one["text"], one["source"]) for one in record["entities"]] == [("Alcor", "human")]
    assert record["finished"] and record["audit"]
    audit = export(project, tmp_path / "a.csv", "csv")["audit"]
    assert [(score["name"], score["wrong"], score["missed"]) for score in audit["by_type"]] == [("NAME", 2, 1)]
    load(fresh, record)
    assert Label.objects.get(entity_type__project=fresh).annotation.purpose == Annotation.Purpose.AUDIT

    type_id = project.entity_types.get().pk
    edit_documents(project, reviewer, [Operation("accept", document.pk, type_id, *find(FILING.reading, "Anne Weber"))])
    assert [one["text"] for one in records_of(project, tmp_path)[0]["entities"]] == ["Anne Weber", "Alcor"]
    assert [one["text"] for one in records_of(project, tmp_path, source="audit")[0]["entities"]] == ["Alcor"]
