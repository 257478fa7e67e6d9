import io
import re

import pytest
from django.conf import settings
from django.core.management import call_command
from django.urls import reverse
from pdf2image import convert_from_bytes
from PIL import Image
from playwright.sync_api import expect
from reportlab.pdfgen.canvas import Canvas

from annexa.models import Role
from ingest.reading import Filing, Page, Reading, Token
from labeling.annotation.edits import check_ranges
from labeling.annotation.entity_types import add_starter_types, create_type, queue_again
from labeling.annotation.lifecycle import finish_document
from labeling.models import Annotation, Edit, Flag, Label, QueueEntry
from tests.browser.accessibility import serious_faults
from tests.browser.workspace import Workspace
from tests.labeling.annotation.annex import ANNEX, Annex
from tests.samples import add_document, run_jobs

FILLER = "\n".join(["These accounts follow the usual rules."] * 40)


@pytest.fixture
def annex(project, transactional_db):
    add_starter_types(project)
    return Annex.add(project, "a.pdf", *ANNEX)


@pytest.fixture
def open_workspace(page_of):
    def open_as(user, annex, query="", page=None):
        page = page or page_of(user)
        page.goto(reverse("workspace", args=[annex.project.pk, annex.document.pk]) + query)
        return Workspace(page, annex.reading).ready()

    return open_as


def texts(annex):
    return [text for _, text, _ in annex.labels()]


def accounts_pdf():
    pdf = io.BytesIO()
    canvas = Canvas(pdf, pagesize=(595, 420))
    canvas.setFont("Helvetica-Bold", 14)
    canvas.drawString(60, 370, "1. General information")
    canvas.setFont("Helvetica", 12)
    lines = [
        "The company Ferzen Holding, with its office in the city, is managed by Ana",
        "Weiler and by Tom Kessler. The purpose of Ferzen Holding is to hold shares",
        "in other companies, and to lend money to those in which it has an interest.",
    ]
    for row, line in enumerate(lines):
        canvas.drawString(60, 340 - 18 * row, line)
    for row, cells in enumerate(
        [("Debtors", "1,250", "980"), ("Creditors", "4,300", "3,775"), ("Provisions", "860", "412")]
    ):
        canvas.drawString(60, 250 - 20 * row, cells[0])
        canvas.drawRightString(380, 250 - 20 * row, cells[1])
        canvas.drawRightString(480, 250 - 20 * row, cells[2])
    canvas.drawString(60, 170, "The managers have approved these accounts for the year, as the law requires of them.")
    canvas.save()
    return pdf.getvalue()


@pytest.mark.parametrize("scanned", [False, True], ids=["digital", "rotated scan"])
def test_every_gesture_lands_on_the_right_words(project, annotator, open_workspace, tmp_path, scanned):
    path = tmp_path / "accounts.pdf"
    if scanned:
        convert_from_bytes(accounts_pdf(), 200)[0].rotate(91, expand=True, fillcolor="white").save(path, resolution=200)
    else:
        path.write_bytes(accounts_pdf())
    call_command("ingest", str(path))
    add_starter_types(project)
    annex = Annex(project.documents.get())
    assert annex.reading.pages[0].source == ("ocr" if scanned else "text")
    desk = open_workspace(annotator, annex)
    page = desk.page

    desk.label("Ferzen Holding,", "c")
    desk.press("Shift+A")
    desk.label("Ana Weiler", "p")
    desk.click("Tom", count=2)
    page.keyboard.down("Shift")
    desk.click("Kessler")
    page.keyboard.up("Shift")
    desk.press("r", "p")
    desk.click("1,250")
    desk.press("Shift+T", "u")
    page.keyboard.down("Alt")
    page.mouse.move(*desk.point(annex.at("980")[0], -1))
    page.mouse.down()
    x, y = desk.point(annex.at("412")[0], 1.5)
    page.mouse.move(x, y + 8)
    page.mouse.up()
    desk.click("3,775")
    page.keyboard.up("Alt")
    desk.press("w")
    desk.saved()
    assert [label[:2] for label in annex.labels() if label[0] in ("Company", "Person")] == [
        ("Company", "Ferzen Holding"),
        ("Person", "Ana Weiler"),
        ("Person", "Tom Kessler"),
        ("Company", "Ferzen Holding"),
    ]
    assert [text for name, text, _ in annex.labels() if name == "Accounting category"] == ["1,250", "4,300", "860"]
    assert [text for name, text, _ in annex.labels() if name == "Workforce"] == ["980", "412"]

    desk.click("Tom")
    page.locator('.handle[data-side="start"]').hover()
    page.mouse.down()
    page.mouse.move(*desk.point(annex.at("Kessler")[0]), steps=2)
    page.mouse.up()
    desk.press("Shift+E")
    page.get_by_label("Value", exact=True).fill("Keßler")
    desk.press("Enter")
    expect(page.locator("#dock")).to_contain_text("Corrected from “Kessler”")
    desk.saved()
    assert Label.objects.get(text="Kessler").correction == "Keßler"

    # The drawn box must lie on ink: the image and the tokens have to agree, however the page was turned.
    box = page.locator(".selected.ring").bounding_box()
    desk.press("Escape")
    shot = Image.open(io.BytesIO(page.screenshot(clip=box | {"x": box["x"] + 3, "width": box["width"] - 6})))
    blue = shot.convert("RGB").getchannel("B")
    assert sum(blue.histogram()[:110]) > 0.04 * blue.width * blue.height


def test_labels_cross_pages_never_overlap_and_undo(annex, annotator, open_workspace):
    desk = open_workspace(annotator, annex)
    desk.label("by Tom Kessler", "p")
    desk.label("Molitor Bau", "c")
    desk.drag("Bau is pending")
    expect(desk.page.locator("#dock")).to_contain_text("Overlaps Company “Molitor Bau”")
    desk.press("p")
    expect(desk.page.get_by_text("Labels can’t overlap")).to_be_visible()
    desk.label("A claim by Molitor Bau is pending.", "s")
    desk.label("Page header Ferzen", "c")
    desk.press("Delete")
    desk.saved()
    assert texts(annex) == ["by Tom Kessler", "A claim by Molitor Bau is pending.", "Molitor Bau"]
    assert desk.page.locator(".mark").count() == 4

    desk.press("Control+z", "Control+z", "Control+z")
    desk.saved()
    desk.page.reload()
    desk.ready().press("Control+z", "Control+Shift+Z", "Control+y", "Control+y")
    desk.saved()
    assert texts(annex) == ["by Tom Kessler", "A claim by Molitor Bau is pending.", "Molitor Bau", "Page header Ferzen"]


def test_a_whole_document_is_labelled_without_the_mouse(annex, annotator, open_workspace):
    create_type(annex.project, "Legal matter", key="6")
    desk = open_workspace(annotator, annex)
    # With nothing selected, no key may do harm.
    desk.press(
        "Delete", "Enter", "Shift+A", "Shift+E", "Shift+T", "Shift+J", "Control+Shift+ArrowLeft", "Control+z", "p"
    )
    desk.press("ArrowRight", "ArrowDown", *["Shift+ArrowRight"] * 4, "c")
    desk.press("/")
    desk.page.keyboard.type("WEILER")
    desk.press("Escape", "Control+Shift+ArrowLeft", "Space")
    desk.page.keyboard.type("prs")
    desk.press("Enter", "Control+f")
    desk.page.keyboard.type("claim")
    desk.press("Escape")
    # On AZERTY the key of 6 gives a dash, and ? is on the key that is M elsewhere.
    keyboard = desk.page.context.new_cdp_session(desk.page)
    keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": "-", "code": "Digit6"})
    keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": "?", "code": "KeyM", "modifiers": 8})
    expect(desk.page.get_by_role("dialog", name="Keys")).to_be_visible()
    assert serious_faults(desk.page) == []
    desk.press("Escape")
    # On QWERTZ, Z is where Y is elsewhere.
    keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": "z", "code": "KeyY", "modifiers": 2})
    expect(desk.page.get_by_text("Undone: Label Legal matter “claim”")).to_be_visible()
    desk.press("Control+y")
    desk.read_everything()
    desk.finish()
    expect(desk.page.get_by_text("Nothing is waiting for you")).to_be_visible()
    assert [label[:2] for label in annex.labels()] == [
        ("Company", "Ferzen S.A."),
        ("Person", "Ana Weiler"),
        ("Legal matter", "claim"),
    ]
    assert annex.unknown("Person")[0] == "Balance sheet form 101"
    assert not any("Kessler" in text or "Risks" in text for text in annex.unknown("Person"))


def test_finishing_confirms_what_was_seen_and_opens_the_next_document(project, annex, annotator, page_of):
    pages = [
        *ANNEX[:2],
        f"Tom Kessler.\n# 2. Rules\n{FILLER}",
        f"{FILLER}\n# 3. Staff\nEve Lang",
        "# 4. Risks\nSued by Molitor Bau.",
    ]
    long = Annex.add(project, "long.pdf", *pages)
    QueueEntry.objects.create(
        project=project, document=long.document, rank=0, new_ranges=[long.at("is managed"), long.at("Sued by")]
    )
    source = dict(
        zip(("source_start", "source_end"), annex.at("Ferzen S.A."), strict=True), source_document=annex.document
    )
    long.propose("Company", "Ferzen S.A.", **source)
    long.propose("Person", "managed")
    long.propose("Person", "Ana Weiler", suggestion=True)
    long.propose("Person", "Eve Lang")
    long.propose("Company", "Molitor Bau")
    page = page_of(annotator)
    page.goto(reverse("label-next", args=[project.pk]))
    desk = Workspace(page, long.reading).ready()
    expect(page.get_by_role("button", name="Page 1: form")).to_be_visible()
    expect(page.locator("#outline .badge")).to_have_count(2)

    desk.press("Tab")
    expect(page.locator("#dock")).to_contain_text(re.compile(r"97%From a\.pdf: .*General Ferzen S\.A\. is managed"))
    assert serious_faults(page) == []
    desk.press("Enter", "Delete")
    expect(page.locator("#dock")).to_contain_text("Ana Weilersuggested")
    # Text counts as seen only once it has stayed on the screen for a moment.
    expect(page.locator("#outline [data-state]", has_text="1. General")).to_have_attribute("data-state", "partly")
    desk.press("Shift+N")
    expect(page.locator("#outline [aria-current]")).to_contain_text("4. Risks")
    expect(page.locator('.sheet[data-page="5"]')).to_have_attribute("data-image", "shown")
    desk.press("Control+Enter")
    summary = page.locator("#finish-summary")
    expect(summary).to_contain_text("You confirm 1 section and part of 1 more")
    expect(summary).to_contain_text("2 labels are kept, 1 of them filled in and accepted now.")
    expect(summary).to_contain_text("1 suggestion that you did not decide on stays unknown")
    assert serious_faults(page) == []
    desk.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("a.pdf")

    assert [label[1:] for label in long.labels()] == [
        ("Ferzen S.A.", "accepted"),
        ("Eve Lang", "propagated"),
        ("Molitor Bau", "accepted"),
    ]
    assert long.rejections() == [("Person", "managed")]
    form, suggestion, unseen, *_ = long.unknown("Person")
    assert (form, suggestion) == ("Balance sheet form 101", "Ana Weiler")
    assert unseen.startswith("Tom Kessler. 2. Rules")
    run_jobs()
    expect(
        page.get_by_text(re.compile("Your labels in long.pdf reached 1 other document|No other document"))
    ).to_be_visible()

    page.go_back()
    expect(page.get_by_text("Finished by annotator")).to_be_visible()
    desk.press("Shift+R")
    expect(page.get_by_role("button", name="Finish")).to_be_visible()
    assert long.annotation.state == "open"


def test_finishing_accepts_no_label_that_was_never_shown(project, annex, annotator, open_workspace):
    long = Annex.add(project, "long.pdf", "# 1. General\nSued by Molitor Bau.", FILLER, f"{FILLER}\n# Debtors\nNone.")
    check_ranges(project, annotator, long.document, [(0, long.at("Debtors")[0])])
    long.propose("Accounting category", "Debtors")
    long.propose("Company", "Molitor Bau")
    desk = open_workspace(annotator, long, "?page=1")
    page = desk.page
    desk.press("Control+Enter", "Escape")
    page.locator("#stage").evaluate("(stage) => stage.scrollTop = stage.scrollHeight / 3")
    expect(page.locator('.sheet[data-page="1"]')).not_to_be_in_viewport()
    # One label was hidden by the check while its words were seen, and the other borders on checked text.
    page.get_by_role("checkbox", name="Checked: 1. General").click()
    expect(page.get_by_text("1 more label is filled in here now.")).to_be_visible()
    page.keyboard.press("Control+Enter")
    page.locator("#finish-sections").get_by_role("checkbox", name="1. General").check()
    expect(page.locator("#finish-summary")).to_contain_text("0 labels are kept.")
    desk.press("Escape", "Control+z")
    desk.finish()
    expect(page.get_by_role("heading", level=1)).to_have_text("a.pdf")
    assert not Label.objects.exists()


def test_edits_outlast_a_dead_server_a_reload_and_a_new_sign_in(annex, annotator, open_workspace, console_errors):
    desk = open_workspace(annotator, annex)
    page = desk.page

    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/edit/", lambda route: route.abort())
    page.route("**/edit/", lose_the_reply, times=1)
    desk.label("Ana Weiler", "p")
    desk.label("Ferzen S.A.", "c")
    expect(page.get_by_role("alert")).to_contain_text("2 edits are kept in this browser")
    page.reload()
    desk.ready()
    expect(page.locator(".mark")).to_have_count(2)
    assert texts(annex) == ["Ana Weiler"]

    page.context.clear_cookies(name=settings.SESSION_COOKIE_NAME)
    page.unroute_all()
    page.get_by_role("link", name="Sign in again").click()
    page.get_by_label("Username").fill("annotator")
    page.get_by_label("Password").fill("annotator-password")
    page.keyboard.press("Enter")
    desk.ready().saved()
    assert texts(annex) == ["Ferzen S.A.", "Ana Weiler"]
    assert Edit.objects.count() == 2
    assert all("Failed to load resource" in error for error in console_errors)
    console_errors.clear()


def test_two_tabs_never_overwrite_each_other(annex, annotator, open_workspace, console_errors):
    first = open_workspace(annotator, annex)
    second = open_workspace(annotator, annex, page=first.page.context.new_page())
    first.label("Ana Weiler", "p")
    first.saved()
    second.page.route("**/edit/", lambda route: route.abort())
    second.label("Weiler and", "c")
    second.press("Shift+C")
    second.page.unroute_all()
    expect(second.page.get_by_role("alert")).to_contain_text(
        "2 edits could not be saved. “Weiler and” would overlap the label on “Ana Weiler”."
    )
    expect(second.page.locator("#labels")).to_contain_text("Ana Weiler")
    second.finish()
    expect(second.page.get_by_role("alert")).to_contain_text("3 edits could not be saved.")
    assert (texts(annex), annex.annotation.checked, annex.annotation.state) == (["Ana Weiler"], [], "open")
    second.page.get_by_role("button", name="Details").click()
    second.page.get_by_role("button", name="Discard them").click()
    second.label("Ferzen S.A.", "c")
    second.saved()
    first.label("Tom Kessler", "p")
    expect(first.page.get_by_text("also changed elsewhere")).to_be_visible()
    expect(first.page.locator("#labels")).to_contain_text("Ferzen S.A.")
    assert all("Failed to load resource" in error for error in console_errors)
    console_errors.clear()


def test_a_stale_tab_cannot_check_text_whose_label_is_gone(annex, annotator, open_workspace, console_errors):
    annex.propose("Person", "Tom Kessler")
    first = open_workspace(annotator, annex)
    first.press("Tab", "Enter")
    first.saved()
    second = open_workspace(annotator, annex, page=first.page.context.new_page())
    first.press("Control+z")
    first.saved()
    second.page.get_by_role("checkbox", name="Checked: 1. General").click()
    expect(second.page.get_by_role("alert")).to_contain_text("The label on “Tom Kessler” has been taken off elsewhere.")
    assert (annex.labels(), annex.annotation.checked) == ([("Person", "Tom Kessler", "propagated")], [])
    assert all("Failed to load resource" in error for error in console_errors)
    console_errors.clear()


def test_flags_skips_and_other_peoples_work(project, annex, annotator, reviewer, member, open_workspace, page_of):
    desk = open_workspace(annotator, annex)
    desk.page.get_by_role("button", name="Page 1: form").click()
    desk.drag("form 101")
    assert not Annotation.objects.exists()
    desk.press("Shift+F")
    desk.page.keyboard.type("Is <b>this</b> a number?\n")
    expect(desk.page.get_by_text("Flagged by annotator: Is <b>this</b> a number?")).to_be_visible()
    desk.press("Shift+S")
    desk.page.get_by_role("button", name="Unreadable scan").click()
    desk.press("Enter")
    expect(desk.page.get_by_text("Nothing is waiting for you")).to_be_visible()
    assert annex.annotation.skip_reason == "Unreadable scan"

    finish_document(project, reviewer, annex.document)
    open_workspace(annotator, annex, page=desk.page).label("Ana Weiler", "p")
    expect(desk.page.locator("#banners")).to_contain_text("reviewer finished this document")
    assert texts(annex) == []
    queue_again(create_type(project, "Date"))
    desk.page.goto(reverse("label-next", args=[project.pk]))
    desk.ready().label("managed", "d")
    desk.saved()
    assert texts(annex) == ["managed"]

    page = page_of(reviewer, color_scheme="dark")
    page.goto(reverse("flags", args=[project.pk]))
    assert serious_faults(page) == []
    page.get_by_role("link", name="a.pdf").click()
    expect(page.get_by_role("button", name="“form 101”")).to_be_visible()
    assert serious_faults(page) == []
    page.get_by_role("button", name="Back").click()
    page.get_by_role("button", name="Resolve").click()
    expect(page.get_by_text("Nothing waits here")).to_be_visible()
    assert Flag.objects.get().resolved


def test_the_author_of_a_document_queued_again_confirms_the_new_type_alone(project, annex, annotator, open_workspace):
    finish_document(project, annotator, annex.document, [annex.at("1. General")])
    before = annex.unknown("Person")
    queue_again(create_type(project, "Date"))
    desk = open_workspace(annotator, annex)
    desk.read_everything()
    desk.saved()
    assert annex.unknown("Person") == before and "Kessler" not in "".join(annex.unknown("Date"))


def test_blind_work_a_passage_and_a_section_left_out(project, annex, member, open_workspace):
    manager = member("manager", Role.MANAGER)
    annex.propose("Person", "Ana Weiler")
    audit = Annotation.objects.create(document=annex.document, reading_id=annex.document.reading_id, purpose="audit")
    desk = open_workspace(manager, annex, f"?annotation={audit.pk}")
    desk.label("Ferzen S.A.", "c")
    expect(desk.page.locator(".mark")).to_have_count(1)
    desk.saved()
    assert (audit.labels.get().text, texts(annex)) == ("Ferzen S.A.", ["Ana Weiler"])
    audit.delete()

    back = reverse("entity-types", args=[project.pk])
    start, end = annex.at("A claim by Molitor Bau is pending.")
    open_workspace(manager, annex, f"?at={start}-{end}&back={back}", desk.page).label("Molitor Bau", "c")
    desk.press("Shift+C")
    expect(desk.page.get_by_role("heading", name="Entity types")).to_be_visible()
    assert serious_faults(desk.page) == []
    assert annex.annotation.checked[0]["ranges"] == [[start, end]]
    assert (annex.annotation.state, annex.annotation.holder_id) == ("open", None)

    open_workspace(manager, annex, page=desk.page)
    desk.page.on("dialog", lambda question: question.accept())
    desk.page.get_by_role("button", name="1. General", exact=True).hover()
    desk.page.get_by_role("button", name="Leave out: 1. General").click()
    expect(desk.page.get_by_role("button", name="Page 2: left out for this cluster")).to_be_visible()


def test_pages_load_as_they_come_near_and_sharpen_with_the_zoom(project, annotator, annex, open_workspace):
    long = Annex.add(project, "long.pdf", *[f"Text of page {number}" for number in range(30)])
    desk = open_workspace(annotator, long)
    images = desk.page.locator(".sheet img[src]")
    assert images.count() <= 3
    expect(images.first).to_have_js_property("naturalWidth", 800)
    desk.press("+", "+")
    expect(images.first).to_have_js_property("naturalWidth", 1200)
    expect(desk.page.locator("#zoom")).to_have_text("150%")
    desk.press("End")
    expect(desk.page.locator('.sheet[data-page="30"]')).to_have_attribute("data-image", "shown")
    assert images.count() <= 8


def test_a_cell_that_wraps_is_one_label_in_a_column(project, annotator, annex, open_workspace):
    cells = [
        ("Molitor Bau", 0.1, 0.1),
        ("40", 0.5, 0.1),
        ("Ferzen Steel", 0.1, 0.14),
        ("Works", 0.1, 0.156),
        ("25", 0.5, 0.15),
    ]
    tokens = [Token(text, 1, (x, y, x + 0.1, y + 0.014), line) for line, (text, x, y) in enumerate(cells)]
    table = Annex(
        add_document(project, "table.pdf", Filing(Reading.from_tokens([Page(1, 595, 842)], tokens), ["annex"]))
    )
    desk = open_workspace(annotator, table)
    desk.press("ArrowRight", "Shift+T", "c")
    desk.saved()
    assert texts(table) == ["Molitor Bau", "Ferzen Steel Works"]


def test_filled_in_labels_are_decided_together_and_a_section_is_unchecked(annex, annotator, open_workspace):
    for name, text in [("Role", "managed"), ("Role", "by"), ("Person", "Tom Kessler"), ("Company", "Molitor Bau")]:
        annex.propose(name, text)
    annex.propose("Person", "Molitor", suggestion=True)
    desk = open_workspace(annotator, annex)
    desk.label("is managed by Ana", "Delete")
    desk.label("claim by Molitor Bau is", "Enter")
    desk.saved()
    assert [label[1:] for label in annex.labels()] == [("Tom Kessler", "propagated"), ("Molitor Bau", "accepted")]
    assert annex.rejections() == [("Role", "managed"), ("Role", "by"), ("Person", "Molitor")]
    tick = desk.page.get_by_role("checkbox", name="Checked: 1. General")
    tick.click()
    expect(tick).to_be_checked()
    tick.click()
    expect(tick).not_to_be_checked()
    desk.saved()
    assert (annex.labels()[0][1:], annex.annotation.checked) == (("Tom Kessler", "accepted"), [])
