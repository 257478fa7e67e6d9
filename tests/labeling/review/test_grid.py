import json
from dataclasses import replace
from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from clustering.models import Cluster, Placement
from labeling.annotation.changes import Change, Operation
from labeling.annotation.edits import edit_documents
from labeling.models import Annotation
from labeling.review import drift, values
from labeling.review.values import Scope
from tests.labeling.changes import apply_change
from tests.samples import add_document


def shown(screen):
    return [(group[0].kind, group[0].text, len(group)) for group in screen.groups]


def row(kind, proposal):
    document = proposal.document
    return [kind, document.pk, document.reading_id, proposal.entity_type_id, proposal.start, proposal.end, 1]


@pytest.fixture
def post(project, reviewer, client_of):
    client = client_of(reviewer)

    def send(name, rows=None, **fields):
        fields = {"uid": "one", "values": json.dumps(rows)} | fields
        return client.post(reverse(name, args=[project.pk]), fields, headers={"Accept": "application/json"})

    return send


def test_odd_shapes_then_low_confidence_come_first_and_identical_values_are_grouped(scene):
    source = {"source_document": scene.add("source.pdf", "Marie Weber"), "source_start": 6, "source_end": 8}
    for number, confidence in enumerate([0.99, 0.96, 0.72, 0.7]):
        scene.propose(scene.add(f"{number}.pdf", "Anne Roux"), scene.person, "Anne Roux", confidence, **source)
    for name in ("guess.pdf", "another-guess.pdf"):
        scene.propose(scene.add(name, "Luc Petit"), scene.person, "Luc Petit", 0.8)
    scene.propose(scene.add("odd.pdf", "12"), scene.person, "12", 0.95, odd_shape=True)
    scene.propose(scene.add("weak.pdf", "Anne Roux"), scene.person, "Anne Roux", 0.3, suggestion=True)
    screen = values.doubtful_first(Scope(scene.project, scene.person.pk), None)
    assert shown(screen) == [
        ("propagated", "12", 1),
        ("suggested", "Anne Roux", 1),
        ("propagated", "Anne Roux", 2),
        ("propagated", "Luc Petit", 1),
        ("propagated", "Luc Petit", 1),
        ("propagated", "Anne Roux", 2),
    ]
    assert screen.groups[2][0].confidence == 0.7
    singly = values.doubtful_first(Scope(scene.project, scene.person.pk, only="propagated", text="Anne Roux"), None)
    assert shown(singly) == [("propagated", "Anne Roux", 1)] * 4


def test_a_cluster_shows_all_its_types_and_nothing_of_others(scene):
    inside, outside = scene.add("a.pdf", "Anne Roux"), scene.add("b.pdf", "Luc Petit")
    cluster = Placement.objects.create(document=inside, cluster=Cluster.objects.create(project=scene.project)).cluster
    scene.propose(inside, scene.person, "Anne Roux")
    scene.propose(inside, scene.role, "gérant")
    scene.propose(outside, scene.role, "gérant")
    screen = values.doubtful_first(Scope(scene.project, cluster_id=cluster.pk), None)
    assert shown(screen) == [("propagated", "Anne Roux", 1), ("propagated", "gérant", 1)]
    screen = values.doubtful_first(Scope(scene.project, scene.role.pk, cluster.pk), None)
    assert shown(screen) == [("propagated", "gérant", 1)]


def test_what_people_have_settled_or_are_to_audit_is_not_shown(scene, annotator):
    accepted, rejected, overruled, checked, audited, _ = [
        scene.propose(scene.add(f"{name}.pdf", f"Anne {name}"), scene.person, f"Anne {name}") for name in "ABCDEF"
    ]
    operations = [
        Operation("accept", accepted.document_id, scene.person.pk, accepted.start, accepted.end),
        Operation("reject", rejected.document_id, scene.person.pk, rejected.start, rejected.end),
        Operation("add", overruled.document_id, scene.role.pk, overruled.start, overruled.start + 1),
    ]
    edit_documents(scene.project, annotator, operations)
    apply_change(scene.project, annotator, checked.document, Change(checked={scene.person.pk: [(0, checked.end)]}))
    Annotation.objects.create(document=audited.document, reading=audited.document.reading, purpose="audit")
    assert shown(values.doubtful_first(Scope(scene.project, scene.person.pk), None)) == [("propagated", "Anne F", 1)]


@pytest.mark.parametrize("window", [2, 100])
@pytest.mark.parametrize("by_cluster", [False, True])
def test_the_screens_pass_every_value_once_even_beyond_settled_ones(scene, annotator, monkeypatch, window, by_cluster):
    cluster = Cluster.objects.create(project=scene.project)
    scope = Scope(scene.project, cluster_id=cluster.pk) if by_cluster else Scope(scene.project, scene.person.pk)
    monkeypatch.setattr(values, "CARDS", 2)
    monkeypatch.setattr(values, "WINDOW", window)
    names = [f"Anne {letter}" for letter in "ABCDEFGHI"]
    for number, name in enumerate(names):
        proposal = scene.propose(scene.add(name, name), scene.person, name, odd_shape=number < 3)
        Placement.objects.create(document=proposal.document, cluster=cluster)
        if number in (3, 4, 5):
            apply_change(scene.project, annotator, proposal.document, Change(checked={scene.person.pk: [(0, 12)]}))
    seen, screen = [], None
    while not screen or screen.after:
        screen = values.doubtful_first(scope, screen and screen.after)
        seen += [group[0].text for group in screen.groups]
    assert seen == names[:3] + names[6:]


def test_the_switch_shows_drift_and_unlabelled_copies(scene, annotator, monkeypatch):
    a, b, c, d = (scene.add(f"{name}.pdf", f"Anne {name}") for name in "ABCD")
    scene.finish(a, annotator, (scene.person, "Anne A"), (scene.role, "gérant"))
    scene.finish(b, annotator, (scene.role, "gérant"))
    scene.finish(c, annotator, (scene.person, "gérant"))
    scene.finish(d, annotator)
    scene.propose(scene.add("E.pdf", "Anne E"), scene.role, "gérant")
    screen = drift.strings_first(Scope(scene.project, scene.role.pk), None)
    assert [(group[0].kind, group[0].type_id, len(group)) for group in screen.groups] == [
        ("labelled", scene.role.pk, 2),
        ("labelled", scene.person.pk, 1),
        ("unlabelled", scene.role.pk, 1),
        ("propagated", scene.role.pk, 1),
    ]
    copy = screen.groups[2][0]
    assert (copy.document_id, copy.start, copy.end) == (d.pk, *scene.place(d, "gérant"))
    edit_documents(scene.project, annotator, [Operation("reject", d.pk, scene.role.pk, copy.start, copy.end)])
    one_string = Scope(scene.project, scene.role.pk, text="gérant")
    assert shown(drift.labels_singly(one_string, None)) == [("labelled", "gérant", 1)] * 2
    assert shown(drift.copies_singly(one_string, None)) == []

    monkeypatch.setattr(drift, "_STRINGS", 1)
    first = drift.strings_first(Scope(scene.project, scene.person.pk), None)
    second = drift.strings_first(Scope(scene.project, scene.person.pk), first.after)
    assert (first.groups[0][0].text, shown(second), second.after) == ("gérant", [("labelled", "Anne A", 1)], None)


def test_copies_share_a_card_only_in_the_same_wording_and_all_can_be_reached(scene, annotator, monkeypatch):
    scene.finish(scene.add("labelled.pdf", "Anne Roux"), annotator, (scene.role, "gérant"))
    for number, name in enumerate(["Luc Petit", "Luc Petit", "Paul Weber", "Jean Thill", "Eva Kieffer"]):
        scene.finish(scene.add(f"{number}.pdf", name), annotator)
    scope = Scope(scene.project, scene.role.pk)
    screen = drift.strings_first(scope, None)
    assert ([len(group) for group in screen.groups], screen.more_copies) == ([1, 2, 1, 1], ["gérant"])

    monkeypatch.setattr(drift, "_DOCUMENTS_SEARCHED", 2)
    screen = drift.strings_first(scope, None)
    assert ([len(group) for group in screen.groups], screen.more_copies) == ([1, 2], ["gérant"])
    monkeypatch.setattr(drift, "_SEARCH_BATCH", 2)
    monkeypatch.setattr(values, "CARDS", 3)
    first = drift.copies_singly(replace(scope, text="gérant"), None)
    second = drift.copies_singly(replace(scope, text="gérant"), first.after)
    assert (len({value.document_id for (value,) in first.groups + second.groups}), second.after) == (5, None)


def test_the_switch_hides_what_is_to_be_audited_and_takes_labels_of_any_length(scene, annotator):
    passage = " ".join(uuid4().hex for _ in range(120))
    long, audited = add_document(scene.project, "long.pdf", f"# Gérance\n{passage}"), scene.add("a.pdf", "Anne Roux")
    everything = Operation("add", long.pk, scene.role.pk, 1, len(long.filing().reading))
    name = Operation("add", audited.pk, scene.role.pk, *scene.place(audited, "Anne Roux"))
    edit_documents(scene.project, annotator, [everything, name])
    Annotation.objects.create(document=audited, reading=audited.reading, purpose="audit")
    screen = drift.strings_first(Scope(scene.project, scene.role.pk), None)
    assert [value.document_id for (value,) in screen.groups] == [long.pk]


@pytest.mark.parametrize(
    ("meanwhile", "decision", "status"),
    [
        ("accept", "reject", 409),
        ("accept", "move", 409),
        ("reject", "accept", 409),
        ("reject", "add", 409),
        ("accept", "accept", 200),
        ("reject", "reject", 200),
    ],
)
def test_a_decision_never_overrules_one_that_was_not_shown(scene, post, annotator, meanwhile, decision, status):
    document = scene.add("a.pdf", "Anne Roux")
    proposal = scene.propose(document, scene.person, "Anne Roux")
    edit_documents(
        scene.project, annotator, [Operation(meanwhile, document.pk, scene.person.pk, proposal.start, proposal.end)]
    )
    before = scene.labels(document)
    assert post("review-decide", [row(decision, proposal)], new_type=scene.role.pk).status_code == status
    assert scene.labels(document) == before


def test_a_decision_is_made_once_and_undone_once(scene, post):
    document = scene.add("a.pdf", "Anne Roux")
    person, role = scene.propose(document, scene.person, "Anne Roux"), scene.propose(document, scene.role, "gérant")
    for _ in range(2):
        assert post("review-decide", [row("accept", person), row("reject", role)]).status_code == 200
        assert scene.labels(document) == [("Person", "Anne Roux", True)]
    for _ in range(2):
        assert post("review-undo").status_code == 200
        assert scene.labels(document) == [("Person", "Anne Roux", False), ("Role", "gérant", False)]


def test_a_decision_on_an_earlier_reading_is_refused(scene, post):
    stale = row("add", scene.propose(scene.add("a.pdf", "Anne Roux"), scene.person, "Anne Roux"))
    stale[2] += 1
    response = post("review-decide", [stale])
    assert (response.status_code, Annotation.objects.count()) == (409, 0)
    assert "read again" in response.json()["error"]


def test_another_projects_document_is_refused(scene, post, outsider):
    foreign = add_document(outsider.memberships.get().project, "theirs.pdf", "Anne Roux")
    assert post("review-decide", [["add", foreign.pk, foreign.reading_id, scene.person.pk, 0, 2, 1]]).status_code == 400
    assert not Annotation.objects.exists()


@pytest.mark.parametrize(
    "rows",
    [
        None,
        {},
        [],
        [1],
        [["accept"]],
        *([[*start, 1, 1, 0, 1, 1]] for start in ([[], 1], ["add", 10**30], ["add", "1"])),
    ],
)
def test_a_malformed_decision_is_refused(post, rows):
    assert post("review-decide", rows).status_code == 400


@pytest.mark.parametrize("query", ["type=x", "after=1_2", "after=nan_1_1", "after=1_1_1e300", "only=all", "text=%00"])
def test_a_malformed_address_is_refused(scene, reviewer, client_of, query):
    assert client_of(reviewer).get(f"{reverse('review', args=[scene.project.pk])}?{query}").status_code == 400


def test_the_page_shows_the_source_keeps_text_as_text_and_needs_no_more_queries_for_more_values(
    scene, reviewer, client_of
):
    source = scene.add("<i>source</i>.pdf", "Marie Weber")
    start, end = scene.place(source, "Marie Weber")
    client, counts = client_of(reviewer), []
    for names in (["<b>Anne"], ["Luc", "Paul", "Jean"]):
        for name in names:
            document = scene.add(name, name)
            scene.propose(document, scene.person, name, source_document=source, source_start=start, source_end=end)
        with CaptureQueriesContext(connection) as queries:
            html = client.get(reverse("review", args=[scene.project.pk])).text
        counts.append(len(queries))
    assert counts[0] == counts[1]
    assert "Follows &lt;i&gt;source&lt;/i&gt;.pdf" in html
    assert "est gérée par <mark>Marie Weber</mark>, gérant" in html
    assert "<b>Anne" not in html
