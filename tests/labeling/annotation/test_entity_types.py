import pytest
from django.urls import reverse

from annexa.errors import Refusal
from labeling.annotation.entity_types import add_starter_types, create_type, delete_type, merge_types, update_type
from labeling.annotation.lifecycle import finish_document


def test_the_starter_types_get_keys_and_colours_of_their_own(project):
    add_starter_types(project)
    assert add_starter_types(project) == []
    types = list(project.entity_types.all())
    assert [each.key for each in types] == ["p", "c", "a", "r", "w", "u", "s"]
    assert len({each.colour for each in types}) == 7
    assert [each.name for each in types if each.is_passage] == ["Risk phrase"]


def test_types_beyond_the_last_key_have_none(project):
    keys = [create_type(project, f"Type {number}").key for number in range(38)]
    assert len(set(keys[:36])) == 36
    assert keys[36:] == ["", ""]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"name": " Person "}, "named Person already"),
        ({"name": ""}, "needs a name"),
        ({"key": "P"}, "taken by Person"),
        ({"key": "?"}, "one letter"),
        ({"colour": "red; top: 0"}, "#0072b2"),
        ({"is_passage": True}, "has labels"),
    ],
)
def test_bad_changes_are_refused_with_their_cause(annex, types, annotator, fields, cause):
    annex.edit(annotator, "add", "Company", "Molitor Bau")
    with pytest.raises(Refusal, match=cause):
        update_type(types["Company"], **fields)


def test_merging_moves_labels_and_drops_the_rejection_under_a_retyped_one(annex, types, annotator):
    annex.propose("Person", "Molitor Bau")
    annex.propose("Company", "Ferzen S.A.")
    annex.edit(annotator, "move", "Person", "Molitor Bau", new_type_id=types["Company"].pk)
    with pytest.raises(Refusal, match="cannot be merged"):
        merge_types(types["Company"], types["Risk"])
    merge_types(types["Company"], types["Person"])
    assert annex.labels() == [("Person", "Ferzen S.A.", "propagated"), ("Person", "Molitor Bau", "human")]
    assert annex.rejections() == []


@pytest.mark.parametrize(("same_meaning", "pieces_unknown"), [(False, len), (True, lambda reading: 4)])
def test_text_checked_for_one_of_two_merged_types(project, annex, types, annotator, same_meaning, pieces_unknown):
    finish_document(project, annotator, annex.document)
    merge_types(create_type(project, "Auditor"), types["Person"], same_meaning=same_meaning)
    assert annex.knowledge.unknown([types["Person"].pk], len(annex.reading)) == [(0, pieces_unknown(annex.reading))]


def test_deleting_a_type_leaves_the_others_checked(project, annex, types, annotator):
    annex.edit(annotator, "add", "Person", "Ana Weiler")
    finish_document(project, annotator, annex.document)
    delete_type(types["Person"])
    assert annex.labels() == []
    assert annex.annotation.checked[0]["types"] == [types["Company"].pk, types["Risk"].pk]


def test_the_pages_say_what_a_change_affects(project, annex, types, manager, annotator, client_of):
    annex.edit(annotator, "add", "Person", "Ana Weiler")
    annex.propose("Person", "Tom Kessler")
    finish_document(project, annotator, annex.document, [annex.at("1. General")])
    client, listing = client_of(manager), reverse("entity-types", args=[project.pk])
    page = client.get(reverse("entity-type", args=[project.pk, types["Person"].pk])).text
    assert "Removes 1 label that people made in 1 document, and 1 propagated one" in page
    assert "Unknown in 1 finished document" in client.post(listing, {"name": "<Role>"}, follow=True).text
    assert "There is a type named &lt;Role&gt; already" in client.post(listing, {"name": "<Role>"}).text
    assert client_of(annotator).post(listing, {"name": "Other"}).status_code == 403
    merge = reverse("entity-type-merge", args=[project.pk, types["Person"].pk])
    assert "Merged Person into Company" in client.post(merge, {"target": types["Company"].pk}, follow=True).text
