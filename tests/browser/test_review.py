"""The queue and the review screens, driven by real keys."""

import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from labeling.models import Proposal, UnknownPassage
from labeling.review import values
from labeling.review.second_opinions import second_opinions
from tests.browser.accessibility import serious_faults
from tests.browser.workspace import Workspace
from tests.labeling.review.scene import Scene
from tests.labeling.selection.test_coverage import CAPITAL
from tests.labeling.selection.test_queue import GERMAN, add_cluster
from tests.samples import run_jobs


@pytest.fixture
def scene(transactional_db, project):
    return Scene(project)


def visit(page, name, project):
    page.goto(reverse(name, args=[project.pk]))
    return page


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def press_and_load(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_deciding_on_values_across_screens_and_undoing_it(scene, reviewer, page_of, monkeypatch, console_errors):
    monkeypatch.setattr(values, "CARDS", 4)
    names = ["Anne A", "Anne B", "Anne C", "Anne D", "Anne E", "Anne D"]
    documents = [scene.add(f"{number}.pdf", name) for number, name in enumerate(names)]
    for number, document in enumerate(documents):
        scene.propose(document, scene.person, names[number], 0.95 + number / 1000)

    def standing():
        return "".join(
            {(): "x", (True,): "a", (False,): "."}[tuple(row[2] for row in scene.labels(d))] for d in documents
        )

    page = visit(page_of(reviewer), "review", scene.project)
    tally = page.locator("#tally")
    expect(page.locator("#context")).to_contain_text("gérée par Anne A, gérant")
    assert page.locator(".crop img").first.evaluate(
        "image => image.naturalWidth / image.naturalHeight"
    ) == pytest.approx(5, abs=0.1)
    press(page, "Shift+ArrowRight", "x")
    expect(tally).to_have_text("2 of 5 decided · Saved")
    assert standing() == "xx...."
    press(page, "z")
    expect(tally).to_have_text("0 of 5 decided")
    press(page, "ArrowRight", "x")
    press_and_load(page, "Shift+A")
    expect(page.locator(".value")).to_have_text([re.compile("Anne E")])
    assert standing() == "axaa.a"

    press_and_load(page, "z")
    expect(page.locator(".value")).to_have_count(4)
    assert standing() == ".x...."

    Proposal.objects.filter(document=documents[0]).delete()
    press(page, "Shift+A")
    expect(page.locator("#toasts")).to_contain_text("“Anne A” is no longer labelled or proposed")
    expect(tally).to_have_text("0 of 5 decided")
    assert standing() == "xx...."
    assert "409" in console_errors.pop()

    press(page, "ArrowRight", "ArrowRight")
    press_and_load(page, "e")
    expect(page.locator(".value")).to_have_text([re.compile("Anne D")] * 2)
    press_and_load(page, "Enter")
    assert reverse("workspace", args=[scene.project.pk, documents[3].pk]) + "?at=6-8" in page.url


def test_accepting_the_rest_stops_at_what_has_been_shown(scene, reviewer, page_of):
    for letter in "ABCDEF":
        scene.propose(scene.add(letter, f"Anne {letter}"), scene.person, f"Anne {letter}")
    page = visit(page_of(reviewer, viewport={"width": 800, "height": 520}), "review", scene.project)
    press(page, "Shift+A")
    expect(page.locator("#tally")).to_have_text(re.compile("[24] of 6 decided · Saved"))
    expect(page.locator(".value:not([data-verdict])").first).to_be_focused()


def test_no_key_decides_on_a_card_that_was_not_in_view(scene, reviewer, page_of):
    long = " ".join(["Société Anonyme de Participations Financières"] * 3) + " Fin"
    for number, name in enumerate([*(f"Anne {letter}" for letter in "ABCDEFGHIJKLMNOPQ"), long]):
        scene.propose(scene.add(str(number), name), scene.person, name, 0.8 + number / 1000)
    page = visit(page_of(reviewer, viewport={"width": 800, "height": 520}), "review", scene.project)
    last = page.locator(".value b").last
    assert last.evaluate("b => [b.textContent, b.scrollWidth <= b.clientWidth]") == [long, True]
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    press(page, "Shift+A")
    expect(page.locator("#tally")).to_contain_text("Saved")
    expect(page.locator(".value").nth(8)).not_to_have_attribute("data-verdict", "accept")

    page.reload()
    press(page, "Control+a", "a")
    expect(page.locator("#toasts")).to_contain_text("Nothing was decided")
    expect(page.locator(".value[data-verdict]")).to_have_count(0)


def test_mending_drift_between_annotators(scene, annotator, reviewer, page_of):
    documents = [scene.add(f"{number}.pdf", "Anne Roux") for number in range(4)]
    for document, kinds in zip(documents, [[scene.role], [scene.role], [scene.person], []], strict=True):
        scene.finish(document, annotator, *((kind, "gérant") for kind in kinds))
    page = visit(page_of(reviewer), "review", scene.project)
    press_and_load(page, "p")
    expect(page.locator(".value .standing")).to_have_text(["By a person", "By a person", "Unlabelled copy"])
    press_and_load(page, "Shift+A")
    assert scene.labels(documents[3]) == []
    press(page, "Control+a", "t", scene.role.key)
    expect(page.locator("#tally")).to_have_text("4 of 4 decided · Saved")
    assert [scene.labels(document) for document in documents] == [[("Role", "gérant", True)]] * 4
    assert serious_faults(page) == []


def test_settling_a_conflict_and_a_difference(scene, annotator, manager, page_of):
    conflict = scene.conflict(annotator, None)
    page = visit(page_of(manager), "conflicts", scene.project)
    press_and_load(page, "a")
    expect(page.get_by_text("No conflicts")).to_be_visible()
    assert scene.labels(conflict.other_document) == [("Role", "gérant", True)]
    press_and_load(page, "z")
    assert scene.labels(conflict.other_document) == []
    press_and_load(page, "d")
    expect(page.get_by_text("No conflicts")).to_be_visible()

    visit(page, "agreement", scene.project).get_by_label("Label twice").fill("100")
    press_and_load(page, "Enter")
    for second in second_opinions(scene.project):
        scene.finish_blind(second, (scene.role, "gérant"))
    page.reload()
    expect(page.get_by_text("Agreement 66.7% on 2 documents")).to_be_visible()
    press_and_load(page, "b")
    expect(page.get_by_text("No differences to settle")).to_be_visible()
    assert scene.labels(conflict.other_document) == [("Role", "gérant", True)]


def test_an_audit_is_labelled_blind_and_scored(scene, reviewer, page_of):
    document = scene.add("a.pdf", "Anne Roux")
    scene.propose(document, scene.person, "Anne Roux")
    scene.propose(document, scene.role, "société")
    page = visit(page_of(reviewer), "audit", scene.project)
    page.get_by_role("button", name="Draw the sample").click()
    page.get_by_role("link", name="Label the next one").click()
    workspace = Workspace(page, document.filing().reading).ready()
    workspace.label("Anne Roux", scene.person.key)
    workspace.read_everything()
    with page.expect_response("**/next/"):
        workspace.finish()

    visit(page, "audit", scene.project)
    expect(page.locator(".scores .total")).to_contain_text(re.compile(r"All types\s*1\s*50.0%.*100.0%", re.DOTALL))
    assert scene.labels(document) == [("Role", "société", False), ("Person", "Anne Roux", False)]


def test_an_unknown_passage_is_labelled_without_finishing_its_document(scene, annotator, page_of):
    document = scene.add("a.pdf", "Anne Roux")
    scene.propose(document, scene.role, "gérant", known=False)
    passage = {"start": 1, "end": 8, "text": "La société est gérée par Anne Roux", "score": 0.8, "wording": 1}
    UnknownPassage.objects.create(project=scene.project, document=document, **passage)
    page = visit(page_of(annotator), "queue-passages", scene.project)
    press_and_load(page, "l")
    Workspace(page, document.filing().reading).ready().label("Anne Roux", scene.person.key)
    page.get_by_role("button", name="Check it and go back").click()
    expect(page.get_by_text("No passages are waiting")).to_be_visible()
    assert scene.labels(document)[0] == ("Person", "Anne Roux", True)
    assert document.annotations.get().state == "open"


def test_choosing_pinning_and_routing(transactional_db, project, manager, page_of):
    add_cluster(project, "capital", CAPITAL, 3)
    add_cluster(project, "german", GERMAN, 2, "de")
    page = visit(page_of(manager), "queue", project)
    page.get_by_role("button", name="Choose documents").click()
    expect(page.get_by_text("Choosing documents")).to_be_visible()
    run_jobs()
    first = page.locator(".queue tbody tr").first
    expect(first).to_contain_text("capital")
    expect(page.locator(".milestones")).to_contain_text("2 more documents")

    press(page, "p")
    page.keyboard.type("german-1")
    page.get_by_role("dialog").get_by_role("button", name="Pin german-1.pdf").click()
    expect(first).to_contain_text("german-1.pdf Pinned")

    visit(page, "queue-languages", project).get_by_label("French for manager").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("No member is handed documents in German")).to_be_visible()
