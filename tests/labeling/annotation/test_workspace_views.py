import pytest
from django.urls import reverse

from annexa.models import Job, Role
from labeling.annotation.handout import take_next
from labeling.models import Annotation, Edit


@pytest.fixture
def call(annex, client_of):
    def call(user, name, body=None, **query):
        url = reverse(name, args=[annex.project.pk, annex.document.pk], query=query)
        client, accept = client_of(user), {"Accept": "application/json"}
        return (
            client.get(url, headers=accept)
            if body is None
            else client.post(url, body, "application/json", headers=accept)
        )

    return call


@pytest.fixture
def edit(annex):
    uids = iter(range(100))

    def message(change, **fields):
        return {
            "uid": f"u{next(uids)}",
            "kind": "add",
            "readingId": annex.document.reading_id,
            "change": change,
        } | fields

    return message


def mark(annex, name, text, **fields):
    start, end = annex.at(text)
    return {"type": annex.type_id(name), "start": start, "end": end} | fields


def test_looking_changes_nothing(annex, annotator, call):
    annex.propose("Person", "Ana Weiler")
    Job.objects.all().delete()
    assert call(annotator, "workspace").status_code == 200
    assert len(call(annotator, "workspace-content").json()["work"]["proposals"]) == 1
    assert call(annotator, "workspace-catch-up", {}, active=1).json()["revision"] == 0
    assert call(annotator, "workspace-upcoming").json() == []
    assert not Annotation.objects.exists()
    assert not Job.objects.exists()


def test_the_first_edit_takes_the_document(project, annex, annotator, reviewer, call, edit):
    reply = call(annotator, "workspace-edit", edit({"added": [mark(annex, "Person", "Ana Weiler")]}))
    assert reply.json()["revision"] == 1
    assert take_next(project, reviewer) is None


def test_a_label_is_accepted_as_it_was_shown_even_if_propagation_has_dropped_it(annex, annotator, call, edit):
    shown = mark(annex, "Person", "Ana Weiler", accepted=True, confidence=0.9)
    call(annotator, "workspace-edit", edit({"added": [shown]}, kind="finish"))
    assert annex.labels() == [("Person", "Ana Weiler", "accepted")]


def test_a_stale_tab_cannot_accept_what_was_rejected_or_drop_a_correction(annex, annotator, call, edit):
    annex.propose("Person", "Ana Weiler")
    annex.edit(annotator, "reject", "Person", "Ana Weiler")
    annex.edit(annotator, "add", "Person", "Tom Kessler", correction="Tom Keßler")
    for change, cause in [
        ({"added": [mark(annex, "Person", "Ana Weiler", accepted=True)]}, "rejected elsewhere"),
        ({"removed": [mark(annex, "Person", "Tom Kessler")]}, "changed elsewhere"),
        ({"rejected": [list(mark(annex, "Person", "Tom Kessler").values())]}, "accepted elsewhere"),
    ]:
        reply = call(annotator, "workspace-edit", edit(change, kind="finish"))
        assert (reply.status_code, cause in reply.json()["error"]) == (409, True)
    assert annex.annotation.state == "open"


def test_malformed_edits_are_refused_and_leave_nothing(annex, annotator, call, edit):
    person = annex.type_id("Person")
    for body in [
        "{",
        "[]",
        edit({}, kind="explode"),
        edit({}, readingId=0),
        edit({}, blindId=999),
        edit({}, kind="undo", undoes="never"),
        edit({"added": [{"type": person, "start": 3, "end": 3}]}),
        edit({"added": [{"type": person, "start": -1, "end": 10**30}]}),
        edit({"added": [mark(annex, "Person", "Ana", correction="\0")]}),
        edit({"rejected": [[person, 1]]}),
        edit({"checked": [{"types": [person], "ranges": [[0, 9999]]}]}),
    ]:
        assert call(annotator, "workspace-edit", body).status_code in (400, 409), body
    assert not Annotation.objects.exists()
    assert not Edit.objects.exists()


def test_a_second_opinion_is_blind_and_private(project, annex, annotator, member, call, edit):
    annex.edit(annotator, "add", "Person", "Ana Weiler")
    annex.propose("Person", "Tom Kessler")
    colleague = member("colleague", Role.ANNOTATOR)
    second = Annotation.objects.create(document=annex.document, reading=annex.document.reading, purpose="second")
    assert take_next(project, colleague) == second
    content = call(colleague, "workspace-content").json()
    assert (content["blindId"], content["work"]["labels"], content["work"]["proposals"]) == (second.pk, [], [])
    Job.objects.all().delete()
    call(
        colleague, "workspace-edit", edit({"added": [mark(annex, "Company", "Ana")]}, blindId=second.pk, kind="finish")
    )
    assert second.labels.get().text == "Ana"
    assert not Job.objects.filter(function__contains="propagat").exists()
    assert call(annotator, "workspace-content", annotation=second.pk).status_code == 404
    assert call(annotator, "workspace-edit", edit({}, blindId=second.pk)).status_code == 403


@pytest.mark.parametrize("back", ["//example.org/", "javascript:void(0)", "https://example.org/"])
def test_the_way_back_stays_on_this_site(annotator, call, back):
    assert 'data-back=""' in call(annotator, "workspace", back=back).text
