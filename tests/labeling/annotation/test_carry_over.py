from dataclasses import replace

import pytest
from django.urls import reverse

from annexa.errors import Conflict
from ingest.models import StoredReading
from ingest.reading import Reading
from labeling.annotation.carry_over import carry_labels_over
from labeling.annotation.edits import undo
from labeling.annotation.lifecycle import finish_document
from labeling.knowledge import dump_known
from labeling.models import Label, Propagation, StrayLabel
from labeling.review.conflicts import open_conflicts
from tests.labeling.annotation.annex import Annex
from tests.labeling.review.scene import Scene


def read_again(annex, change_tokens, turn=0):
    old = annex.document.reading
    pages = [replace(page, turn=turn) for page in annex.reading.pages]
    packed = Reading.from_tokens(pages, change_tokens(annex.reading.tokens())).pack()
    annex.document.reading = StoredReading.objects.create(
        document=annex.document, version=old.version + 1, page_kinds=old.page_kinds, packed=packed
    )
    annex.document.save()
    return Annex(annex.document)


@pytest.fixture
def labelled(project, annex, annotator):
    annex.propose("Company", "claim")
    annex.edit(annotator, "reject", "Company", "claim")
    annex.edit(annotator, "add", "Person", "Ana Weiler", uid="ana", correction="Anna Weiler")
    annex.edit(annotator, "add", "Company", "Molitor Bau")
    finish_document(project, annotator, annex.document)
    return annex


def test_work_follows_its_boxes_and_new_text_is_unknown(project, labelled, annotator):
    def with_a_missed_line(tokens):
        missed = tokens[4]._replace(text="Missed", box=(0.1, 0.5, 0.2, 0.52), line=99)
        return [
            *tokens[:4],
            missed,
            *(token._replace(text=token.text.replace("Weiler", "Weller")) for token in tokens[4:]),
        ]

    annex = read_again(labelled, with_a_missed_line)
    assert carry_labels_over(project) == 0
    assert annex.labels() == [("Person", "Ana Weller", "human"), ("Company", "Molitor Bau", "human")]
    assert Label.objects.values_list("correction", "made_by").get(text="Ana Weller") == ("Anna Weiler", annotator.pk)
    assert annex.rejections() == [("Company", "claim")]
    assert annex.unknown("Person") == ["Balance sheet form 101 Missed"]
    with pytest.raises(Conflict, match="read again"):
        undo(project, annotator, "ana")


def test_work_follows_a_page_that_is_turned(project, labelled):
    def turned(tokens):
        return [
            token._replace(box=(1 - token.box[3], token.box[0], 1 - token.box[1], token.box[2])) for token in tokens
        ]

    annex = read_again(labelled, turned, turn=90)
    assert carry_labels_over(project) == 0
    assert [text for _, text, _ in annex.labels()] == ["Ana Weiler", "Molitor Bau"]


def test_a_label_that_does_not_fit_is_kept_for_review_and_its_place_is_unknown(project, labelled, reviewer, client_of):
    annex = read_again(
        labelled, lambda tokens: [token._replace(text=token.text.replace("Molitor", "#x7")) for token in tokens]
    )
    assert carry_labels_over(project) == 1
    assert carry_labels_over(project) == 0
    assert annex.unknown("Company") == ["Balance sheet form 101", "#x7 Bau"]
    everything = dump_known({annex.type_id("Company"): [(0, len(annex.reading))]})
    Propagation.objects.update(reading=annex.document.reading, known=everything)
    assert annex.unknown("Company") == ["#x7 Bau"]
    assert StrayLabel.objects.get().text == "Molitor Bau"
    assert "Molitor Bau" in client_of(reviewer).get(reverse("flags", args=[project.pk])).text


def test_a_conflict_on_the_old_reading_is_not_offered(project, annotator):
    scene = Scene(project)
    conflict = scene.conflict(annotator, None)
    read_again(Annex(conflict.other_document), lambda tokens: tokens[1:])
    assert not open_conflicts(project)
    carry_labels_over(project)
    assert not open_conflicts(project)
