from django.urls import reverse
from playwright.sync_api import expect

from annexa.progress import silent
from ingest.waiting import read_waiting
from tests.ingest.given_files import annex, pdf, states, zipped


def drop(page, *paths):
    """As from the file manager, which alone can drop a folder."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 700, "y": 200, "data": data})


def test_from_a_dropped_folder_to_a_page_put_right(page_of, project, manager, tmp_path, console_errors):
    folder = tmp_path / "filings"
    (folder / "2023").mkdir(parents=True)
    files = {
        "2023/Société.PDF": pdf(
            "Le bilan de la société Alpha est arrêté", "La suite des comptes", "La fin des comptes"
        ),
        "locked.pdf": annex("Gamma", password="secret"),
        ".DS_Store": b"litter",
    }
    for name, data in (files | {f"copy {number}.pdf": annex("Beta") for number in range(110)}).items():
        (folder / name).write_bytes(data)
    (tmp_path / "more.zip").write_bytes(zipped({"delta.pdf": annex("Delta")}))
    (tmp_path / "table.csv").write_text("document;company_name\nSociété.PDF;Alpha S.A.\nlost.pdf;Omega\n", "cp1252")
    page = page_of(manager)
    page.goto(reverse("upload", args=[project.pk]))

    drop(page, folder, tmp_path / "more.zip", tmp_path / "table.csv")
    expect(page.get_by_text("114 files sent")).to_be_visible()
    expect(page.get_by_text("4 files wait to be read")).to_be_visible()
    read_waiting(project, silent)
    expect(page.get_by_role("row", name="locked.pdf")).to_contain_text("password")
    expect(page.locator(".stats")).to_contain_text("3read")
    page.get_by_role("link", name="Rows without a document").click()
    expect(page.get_by_role("row", name="lost.pdf")).to_be_visible()
    page.get_by_role("link", name="Refused").click()
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("1 file waits to be read")).to_be_visible()

    # A file that could not be sent is named, and goes through on request.
    page.route("**/upload/", lambda route: route.fulfill(status=413), times=1)
    page.locator("#pick-files").set_input_files({"name": "late.pdf", "mimeType": "", "buffer": annex("Late")})
    expect(page.get_by_text("late.pdf was not sent")).to_be_visible()
    page.get_by_role("button", name="Send these again").click()
    expect(page.get_by_text("1 file sent")).to_be_visible()
    assert states(project)["late.pdf"] == "waiting" and "413" in console_errors.pop()

    page.locator("#read-count").click()
    page.wait_for_url("**/documents/")
    page.keyboard.press("/")
    page.keyboard.type("ARRETE")
    expect(page.get_by_text("1 document", exact=True)).to_be_visible()
    expect(page.get_by_role("row", name="2023/Société.PDF")).to_contain_text("Alpha S.A.")
    expect(page.locator(".hit mark")).to_have_text("arrêté")
    page.get_by_role("link", name="The 3 pages").click()
    page.locator(".sheet img").nth(1).click()
    page.locator(".sheet img").nth(2).click(modifiers=["Shift"])
    page.get_by_role("button", name="Form").click()
    expect(page.get_by_text("2 pages are now marked as form")).to_be_visible()
    assert project.documents.get(name="2023/Société.PDF").filing().page_kinds == ["annex", "form", "form"]
