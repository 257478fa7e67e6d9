import json
import zipfile

from django.urls import reverse
from playwright.sync_api import expect

from annexa.running import run_job
from labeling.annotation.entity_types import create_type
from tests.browser.accessibility import serious_faults
from tests.labeling.export.helpers import boxed, two_pages
from tests.samples import add_document


def test_import_then_export_leave_out_a_costly_type_and_download(project, manager, page_of, tmp_path):
    filing = two_pages()
    add_document(project, "a.pdf", filing)
    labels = tmp_path / "labels.jsonl"
    labels.write_text(
        json.dumps({"document": "a.pdf", "entities": [boxed(filing, "PERSON", "Anne Weber")]}) + '\n{"doc'
    )
    page = page_of(manager)

    page.goto(reverse("imports", args=[project.pk]))
    page.get_by_label("File").set_input_files(labels)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Waiting for the")).to_be_visible()
    run_job(project.imports.get().job_id)
    expect(page.get_by_role("row").filter(has_text="not valid JSON")).to_contain_text("2")
    create_type(project, "LATE")

    page.get_by_role("link", name="Export and import").click()
    expect(page.get_by_label("Split into train")).to_be_hidden()
    page.get_by_role("radio", name="CoNLL").check()
    assert serious_faults(page) == []
    page.get_by_label("Split into train").uncheck()
    expect(page.get_by_label("Seed")).to_be_hidden()
    page.get_by_role("button", name="Export").click()
    expect(page.get_by_text("Waiting for the")).to_be_visible()
    run_job(project.exports.get().job_id)
    page.get_by_role("button", name="Export without it").click()
    expect(page.get_by_text("Waiting for the")).to_be_visible()
    run_job(project.exports.first().job_id)

    expect(page.get_by_role("row").filter(has_text="PERSON")).to_have_text("PERSON100")
    assert serious_faults(page) == []
    with page.expect_download() as download:
        page.keyboard.press("d")
    assert "Anne B-PERSON\nWeber I-PERSON\n" in zipfile.ZipFile(download.value.path()).read("train.conll").decode()
    page.get_by_role("link", name="All exports").click()
    expect(page.get_by_role("link", name="Download")).to_have_count(2)
