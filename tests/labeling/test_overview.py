"""The home page's next step, the team's figures, and deleting a project."""

from dataclasses import replace
from itertools import accumulate

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse
from django.utils.timezone import now

from annexa.models import Project
from ingest.intake import take_in
from ingest.models import Document, StoredReading
from ingest.sources import files_uploaded
from labeling.annotation.entity_types import create_type
from labeling.annotation.lifecycle import finish_document
from labeling.export import transfers
from labeling.export.options import ExportOptions
from labeling.models import Forecast, Label
from labeling.overview.counts import count_project
from labeling.workflow import next_step
from tests.main_job import invent
from tests.samples import add_document, run_jobs


def upload(project, archive):
    take_in(project, files_uploaded([SimpleUploadedFile("filings.zip", archive)], ()))


def test_the_home_page_leads_through_the_job(project, manager, annotator, client_of):
    def home(user=manager):
        return client_of(user).get(reverse("home", args=[project.pk]))

    archive, labels = invent(4, templates=1)
    assert home().context["step"].name == "ingest" and "A manager does this" in home(annotator).text
    upload(project, archive)
    assert home().context["step"].name == "types"
    create_type(project, "COMPANY")
    assert home().context["step"].name == "read"
    project.jobs.update(state="cancelled")
    assert "Start now" in home().text
    client_of(manager).post(reverse("resume", args=[project.pk]))
    run_jobs()
    assert home().context["step"].name == "label"

    transfers.start_import(project, manager, SimpleUploadedFile("labels.jsonl", labels))
    run_jobs()
    counts = home().context["counts"]
    assert (counts.documents, counts.clusters, counts.finished, counts.labels) == (4, 1, 1, Label.objects.count())
    assert counts.propagated > 0 and 0 < counts.coverage < 1
    for document in project.documents.filter(annotations=None):
        finish_document(project, annotator, document)
    run_jobs()
    assert home().context["step"].name in ("review", "export")

    team = client_of(manager).get(reverse("team", args=[project.pk])).context
    assert [(member.user, output.documents) for member, output in team["members"]] == [(manager, 1), (annotator, 3)]
    assert team["days"][-1][1] == 4


def test_deleting_a_project_says_what_goes_and_removes_its_files(project, manager, outsider, client_of, settings):
    archive, labels = invent(3, templates=1)
    upload(project, archive)
    run_jobs()
    transfers.start_import(project, manager, SimpleUploadedFile("labels.jsonl", labels))
    transfers.start_export(project, manager, ExportOptions("jsonl"))
    run_jobs()
    kept = add_document(outsider.memberships.get().project, "kept.pdf", "Texte")
    client, delete = client_of(manager), reverse("delete-project", args=[project.pk])
    warning = client.get(reverse("project-settings", args=[project.pk])).text
    assert f"3 documents with their files, {Label.objects.count()} labels by people" in warning

    assert client.post(delete, {"name": "another"}).status_code == 400
    assert list(settings.MEDIA_ROOT.glob("projects/*/originals/*/*"))
    assert client.post(delete, {"name": "default"}).url == reverse("projects")
    assert [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()] == []
    assert [list(model.objects.all()) for model in (Project, Document, StoredReading, Label)] == [
        *([kept.project], [kept], [kept.reading], [])
    ]


def test_a_full_database_refuses_the_edit_and_keeps_the_rest(transactional_db, project, manager, client_of):
    if connection.vendor != "sqlite":
        pytest.skip("only SQLite can be told that its disk is full")
    client = client_of(manager)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        cursor.execute("PRAGMA max_page_count = 1")
        try:
            for number in range(50):
                refused = client.post(reverse("new-project"), {"name": f"{number} {'x' * 90}"})
                if refused.status_code != 302:
                    break
        finally:
            cursor.execute("PRAGMA max_page_count = 1000000")
        assert refused.status_code == 507 and "The disk is full" in refused.text
        assert Project.objects.count() == 1 + number
        assert cursor.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert client.post(reverse("new-project"), {"name": "after"}).status_code == 302


def test_the_team_page_counts_people_who_are_not_members(project, manager, annotator, client_of):
    finish_document(project, annotator, add_document(project, "a.pdf", "Texte"))
    annotator.memberships.all().delete()
    page = client_of(manager).get(reverse("team", args=[project.pk]))
    assert [(person, output.documents) for person, output in page.context["others"]] == [(annotator, 1)]
    assert "Former member" in page.text


def test_the_home_page_offers_to_carry_on_whatever_the_next_step(project, manager, client_of):
    def home():
        return client_of(manager).get(reverse("home", args=[project.pk])).text

    add_document(project, "a.pdf", "Texte")
    assert "still to be clustered" in home()
    client_of(manager).post(reverse("resume", args=[project.pk]))
    assert "Carry on" not in home()


@pytest.mark.parametrize(
    ("documents", "gains", "expected"),
    [(160, [0.001, 0.006, 0.005], "label"), (160, [0.001] * 3, "export"), (40_000, [0.0001] * 3, "label")],
)
def test_labeling_goes_on_while_the_next_documents_add_enough(project, documents, gains, expected):
    Forecast.objects.create(project=project, finished=1, curve=[0, *accumulate(gains, initial=0.8)], as_of=now())
    counts = replace(count_project(project), documents=documents, entity_types=1, finished=1, propagation_has_run=True)
    assert next_step(counts).name == expected
