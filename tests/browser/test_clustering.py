import pytest
from django.urls import reverse
from playwright.sync_api import expect

from clustering import decisions
from clustering.models import Level
from tests.browser.accessibility import serious_faults
from tests.clustering.filings import add, cluster, filing_of, group_of, grouping, seen
from tests.samples import add_document, run_jobs


@pytest.fixture
def clustered(transactional_db, project):
    """Two pairs are near: a with b, and z with y."""
    add(project, "a1 a2 a3 b1 b2 z1 z2")
    add_document(project, "y1", filing_of("abcklmnopw"))
    cluster(project)
    return project


def title_of(project, name):
    return f"{group_of(project, name)} "


def settle(page):
    expect(page.locator("#pairs")).to_have_attribute("aria-busy", "false")


def open_review(page, project):
    """Without page images, which could still be rendering when a short test ends."""
    page.route("**/pages/*.jpg*", lambda route: route.fulfill(body=""))
    page.goto(reverse("merge-review", args=[project.pk]))
    settle(page)
    return page


def test_review_undo_and_a_rebuild_that_keeps_the_decisions(clustered, manager, page_of):
    page = page_of(manager)
    page.goto(reverse("merge-review", args=[clustered.pk]))
    shown = page.locator(".pair:visible")
    first, second = title_of(clustered, "b1"), title_of(clustered, "y1")
    expect(shown).to_contain_text(first)
    expect(shown.locator(".compared td.differing")).to_have_count(14)
    expect(page.locator(".pair")).to_have_count(2)

    page.keyboard.press("s")
    expect(shown).to_contain_text(second)
    page.keyboard.press("u")
    expect(shown).to_contain_text(first)
    settle(page)
    page.keyboard.press("m")
    page.keyboard.press("m")
    expect(page.get_by_text("No pair is waiting")).to_be_visible()
    assert grouping(clustered) == "a1 a2 a3 b1 b2 | y1 z1 z2"

    page.reload()
    page.keyboard.press("u")
    expect(shown).to_contain_text(second)
    assert grouping(clustered) == "a1 a2 a3 b1 b2 | y1 | z1 z2"
    page.keyboard.press("k")
    expect(page.get_by_text("No pair is waiting")).to_be_visible()

    for threshold in ("0.9", "0.45"):
        page.goto(reverse("clustering-settings", args=[clustered.pk]))
        page.get_by_label("Merging").fill(threshold)
        page.get_by_role("button", name="Save and rebuild").click()
        expect(page.get_by_text("This page follows by itself")).to_be_visible()
        run_jobs()
        assert grouping(clustered) == "a1 a2 a3 b1 b2 | y1 | z1 z2"
    expect(page.get_by_text("This page follows by itself")).to_be_hidden()

    page.goto(reverse("cluster-decisions", args=[clustered.pk]))
    page.get_by_role("row").filter(has_text="Kept").get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Undone: Kept")).to_be_visible()
    assert grouping(clustered) == "a1 a2 a3 b1 b2 | y1 z1 z2"


def test_the_later_reviewer_is_told_and_goes_on(clustered, reviewer, manager, page_of, console_errors):
    page = page_of(reviewer)
    page.goto(reverse("merge-review", args=[clustered.pk]))
    settle(page)
    decisions.merge(clustered, manager, Level.CLUSTER, seen(clustered, "a1"), seen(clustered, "b1"))
    page.keyboard.press("k")
    expect(page.get_by_role("alert").filter(has_text="your decision was not applied")).to_contain_text("manager")
    expect(page.locator(".pair:visible")).to_contain_text(title_of(clustered, "y1"))
    assert clustered.decisions.count() == 1
    assert "409" in console_errors.pop()


def test_an_undo_that_fails_is_tried_again(clustered, reviewer, page_of, console_errors):
    for pair in (("a1", "b1"), ("z1", "y1")):
        decisions.merge(clustered, reviewer, Level.CLUSTER, *(seen(clustered, name) for name in pair))
    page = open_review(page_of(reviewer), clustered)
    page.route("**/undo/", lambda route: route.abort(), times=1)
    page.keyboard.press("u")
    expect(page.get_by_text("The server does not answer")).to_be_visible()
    page.keyboard.press("u")
    expect(page.get_by_text("Undone: Merged")).to_be_visible()
    assert grouping(clustered) == "a1 a2 a3 b1 b2 | y1 | z1 z2"
    assert "ERR_FAILED" in console_errors.pop()


def test_an_undo_of_a_decision_that_failed_leaves_the_one_before(clustered, reviewer, page_of, console_errors):
    decisions.merge(clustered, reviewer, Level.CLUSTER, seen(clustered, "a1"), seen(clustered, "b1"))
    page, held = open_review(page_of(reviewer), clustered), []
    page.route("**/decide/", lambda route: held.append(route))
    page.keyboard.press("m")
    page.keyboard.press("u")
    while not held:
        page.wait_for_timeout(10)
    held[0].abort()
    settle(page)
    assert grouping(clustered) == "a1 a2 a3 b1 b2 | y1 | z1 z2"
    assert "ERR_FAILED" in console_errors.pop()


def test_space_and_enter_do_not_repeat_a_shortcut(clustered, reviewer, page_of):
    page = open_review(page_of(reviewer), clustered)
    for key in ("m", "Space", "Enter"):
        page.keyboard.press(key)
        settle(page)
    assert clustered.decisions.count() == 1
    page.goto(reverse("clusters", args=[clustered.pk]))
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_a_cluster_is_renamed_split_moved_merged_and_confirmed_on_its_page(clustered, reviewer, page_of):
    page = page_of(reviewer)
    page.goto(group_of(clustered, "a1").get_absolute_url())
    page.get_by_role("button", name="Rename").click()
    page.keyboard.type("Nord\n")
    expect(page.get_by_role("heading", level=1)).to_have_text("Nord")

    page.get_by_role("checkbox", name="a3").check()
    page.get_by_role("button", name="Split off").click()
    expect(page.get_by_text("Split 1 document off Nord")).to_be_visible()
    page.get_by_role("checkbox", name="a2").check()
    page.get_by_role("button", name="Move to").click()
    page.keyboard.type("z2")
    expect(page.get_by_role("radio")).to_have_count(1)
    page.get_by_role("radio").check()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Moved 1 document from Nord")).to_be_visible()

    page.get_by_role("button", name="Merge with").click()
    page.get_by_role("radio", name=title_of(clustered, "y1")).check()
    page.get_by_role("button", name="Compare").click()
    page.get_by_role("button", name="Merge M").click()
    expect(page.get_by_text("Merged Nord and")).to_be_visible()
    assert grouping(clustered) == "a1 y1 | a2 z1 z2 | a3 | b1 b2"

    page.goto(group_of(clustered, "y1").get_absolute_url())
    page.get_by_role("button", name="Confirm cluster").click()
    expect(page.get_by_text("Confirmed Nord (2 documents)")).to_be_visible()


def test_a_switch_dims_the_boilerplate(clustered, annotator, page_of):
    page = page_of(annotator)
    page.goto(reverse("document", args=[clustered.pk, clustered.documents.get(name="a1").pk]))
    expect(page.locator(".boilerplate")).to_have_css("fill-opacity", "0")
    page.keyboard.press("d")
    expect(page.locator(".boilerplate")).to_have_css("fill-opacity", "0.82")


def test_the_pages_have_no_serious_accessibility_fault(clustered, manager, page_of):
    page = page_of(manager)
    for url in (group_of(clustered, "a1").get_absolute_url(), reverse("merge-review", args=[clustered.pk])):
        page.goto(url)
        assert serious_faults(page) == []
