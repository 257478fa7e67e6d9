import io
import json
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annexa.models import Job
from annexa.running import run_job
from labeling.annotation.entity_types import create_type
from labeling.export.options import ExportOptions
from labeling.export.transfers import start_export, start_import
from tests.labeling.export.helpers import as_file, boxed, labels_in, load, two_pages
from tests.samples import add_document

FILING = two_pages()
LINE = {"document": "a.pdf", "entities": [boxed(FILING, "<b>NAME", "Alcor")]}
FORM = {"format": "conll", "source": "all", "types": ["<b>NAME"], "languages": ["fr"]}


@pytest.fixture(autouse=True)
def document(project):
    return add_document(project, "a.pdf", FILING)


@pytest.fixture
def client(manager, client_of):
    return client_of(manager)


def test_an_export_is_a_job_whose_file_can_be_downloaded_again(project, client):
    load(project, LINE)
    page = client.post(reverse("exports", args=[project.pk]), FORM | {"wide": "on"}, follow=True)
    export = project.exports.get()
    download = reverse("download-export", args=[project.pk, export.pk])
    assert b"Waiting" in page.content and client.get(download).status_code == 400

    run_job(export.job_id)
    page = client.get(reverse("export", args=[project.pk, export.pk])).content.decode()
    assert "&lt;b&gt;NAME" in page and "<b>NAME" not in page
    for _ in range(2):
        response = client.get(download)
        assert response["Content-Disposition"] == f'attachment; filename="default-conll-{export.pk}.zip"'
        assert b"Alcor B-<b>NAME" in zipfile.ZipFile(io.BytesIO(response.getvalue())).read("train.conll")
    assert (
        json.loads(client.get(reverse("download-export-report", args=[project.pk, export.pk])).content)["labels"] == 1
    )

    stored = project.exports.get().file
    client.post(reverse("delete-export", args=[project.pk, export.pk]))
    assert not project.exports.exists() and not default_storage.exists(stored)


def test_a_costly_type_can_be_left_out_in_one_step(project, client, manager):
    load(project, LINE)
    create_type(project, "LATE")
    export = start_export(project, manager, ExportOptions("conll", split=()))
    run_job(export.job_id)
    assert b"Export without it" in client.get(reverse("export", args=[project.pk, export.pk])).content
    client.post(reverse("export-again", args=[project.pk, export.pk]), {"leave_out": "LATE"})
    run_job(project.exports.first().job_id)
    assert [one.report["labels"] for one in project.exports.all()] == [1, 0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"types": []}, "Choose at least one"),
        ({"clusters": "7"}, "no cluster 7"),
        ({"clusters": "seven"}, "by their numbers"),
        ({"split": "on", "train": 90, "dev": 20}, "add up to 100"),
    ],
)
def test_wrong_settings_are_explained_and_start_nothing(project, client, change, message):
    load(project, LINE)
    response = client.post(reverse("exports", args=[project.pk]), FORM | change)
    assert message in response.content.decode() and not project.exports.exists()


def test_deleting_a_waiting_export_cancels_its_job(project, client, manager):
    export = start_export(project, manager, ExportOptions("jsonl"))
    client.post(reverse("delete-export", args=[project.pk, export.pk]))
    assert Job.objects.get(pk=export.job_id).state == Job.State.CANCELLED


def test_an_import_is_a_job_with_a_report(project, client, manager):
    upload = SimpleUploadedFile("labels.jsonl", as_file(LINE, "{oops").getvalue())
    address = client.post(reverse("imports", args=[project.pk]), {"file": upload}).url
    waiting = project.imports.get()
    run_job(waiting.job_id)
    assert labels_in(project) == [("<b>NAME", "Alcor")]
    assert project.documents.get().annotations.get().user == manager
    assert b"not valid JSON" in client.get(address).content
    assert not default_storage.exists(waiting.file)


def test_only_the_projects_managers_get_in(project, manager, reviewer, outsider, client_of):
    export = start_export(project, manager, ExportOptions("jsonl"))
    labels = start_import(project, manager, SimpleUploadedFile("a.jsonl", b"{}"))
    elsewhere = outsider.memberships.get().project_id
    with_export = ("export", "download-export", "download-export-report", "export-again", "delete-export")
    for name, ids in [
        ("exports", []),
        ("imports", []),
        ("import", [labels.pk]),
        *((name, [export.pk]) for name in with_export),
    ]:
        assert client_of(reviewer).post(reverse(name, args=[project.pk, *ids])).status_code == 403
        assert client_of(outsider).post(reverse(name, args=[elsewhere if ids else project.pk, *ids])).status_code == 404
