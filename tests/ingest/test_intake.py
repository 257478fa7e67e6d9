import json
from io import StringIO

import pytest
from django.core.files.storage import InMemoryStorage, default_storage
from django.core.management import CommandError, call_command

from annexa.models import Job
from annexa.progress import Cancelled, silent
from ingest import waiting
from ingest.intake import READING_JOB, retry
from ingest.management.commands.ingest import summary
from ingest.models import StoredReading
from ingest.packing import pack_filing
from ingest.readers.settings import ReadingSettings
from ingest.store import store_first_readings
from ingest.waiting import read_waiting
from tests.ingest.given_files import annex, give, give_and_read, pdf, states, zipped
from tests.samples import make_filing


def ingest(*arguments):
    printed, status = StringIO(), 0
    try:
        call_command("ingest", *map(str, arguments), "--json", stdout=printed)
    except SystemExit as exit:
        status = exit.code
    return status, json.loads(printed.getvalue())


def test_the_command_reports_each_file_and_a_second_run_adds_nothing(project, tmp_path):
    folder = tmp_path / "filings"
    folder.mkdir()
    locked = annex("Gamma", password="secret")
    files = {"a.pdf": annex("Alpha"), "copy.pdf": annex("Alpha"), "locked.pdf": locked, "locked too.pdf": locked}
    for name, data in (files | {"empty.pdf": b"", "more.zip": zipped({"x/Bêta.PDF": annex("Beta")})}).items():
        (folder / name).write_bytes(data)
    (table := tmp_path / "table.csv").write_text("document;company_id;year\nbêta.pdf;B2;2021\nlost.pdf;B3;2021\n")

    status, report = ingest(folder, "--metadata", table)
    assert (status, report["ingested"]) == (3, 2)
    assert report["duplicates"] == [{"document": "copy.pdf", "same_as": "a.pdf"}]
    reasons = {entry["document"]: entry["reason"] for entry in report["refused"]}
    assert set(reasons) == {"empty.pdf", "locked.pdf", "locked too.pdf"}
    assert "empty" in reasons["empty.pdf"] and "password" in reasons["locked.pdf"] == reasons["locked too.pdf"]
    assert [row["document"] for row in report["unmatched_rows"]] == ["lost.pdf"]
    beta = project.documents.get(name="x/Bêta.PDF")
    assert (beta.company_id, beta.year, beta.language) == ("B2", 2021, "fr") and "Beta" in beta.filing().reading.words
    assert not project.jobs.filter(function=READING_JOB, state=Job.State.QUEUED).exists()

    before = list(project.documents.order_by("pk").values())
    assert ingest(folder, "--metadata", table) == (3, report | {"ingested": 0, "already_read": 2})
    assert list(project.documents.order_by("pk").values()) == before


def test_a_bad_table_or_path_stops_the_command_before_anything_is_stored(project, tmp_path):
    (tmp_path / "a.pdf").write_bytes(annex("Alpha"))
    (tmp_path / "table.csv").write_text("file,year\n")
    with pytest.raises(CommandError, match=r"table\.csv: The table has no column"):
        ingest(tmp_path / "a.pdf", "--metadata", tmp_path / "table.csv")
    with pytest.raises(CommandError, match="no file or folder"):
        ingest(tmp_path / "a.pdf", tmp_path / "missing.pdf")
    assert states(project) == {}


def test_different_files_of_one_name_are_both_kept_once(project):
    for company in ("Alpha", "Beta", "Beta", "Alpha"):
        give(project, {"a.pdf": annex(company)})
    first, second = project.documents.order_by("pk")
    assert (first.name, second.name) == ("a.pdf", f"a ({second.sha256[:8]}).pdf")
    assert default_storage.open(second.original).read() == annex("Beta")


def test_a_mended_file_takes_the_place_of_the_refused_one_which_stays_listed(project):
    give(project, {"a.pdf": b"%PDF-1.4 cut", "b.pdf": b"", "all.zip": b"PK cut", "table.csv": b"file\n"})
    project.documents.update(state="refused")
    earlier = f"a (earlier {project.documents.get(name='a.pdf').sha256[:8]}).pdf"
    table = b"document,year\na.pdf,2021"
    give(project, {"a.pdf": annex("A"), "all.zip": zipped({"b.pdf": annex("B")}), "table.csv": table})
    assert states(project) == {"a.pdf": "waiting", "b.pdf": "waiting", earlier: "refused"}
    assert default_storage.open(project.documents.get(name=earlier).original).read() == b"%PDF-1.4 cut"
    assert dict(project.documents.exclude(year=None).values_list("name", "year")) == {"a.pdf": 2021}


def test_notes_beside_the_filings_are_no_fault_and_other_settings_stay(project, tmp_path):
    files = {"a.pdf": annex("A"), "notes.txt": b"To do", "Thumbs.db": b"x", "t.csv": b"document,year\na.pdf,2021"}
    for name, data in (files | {"b.zip": zipped({"x/README.md": b""})}).items():
        (tmp_path / name).write_bytes(data)
    project.store_settings(ReadingSettings(heading_signals=False))
    status, report = ingest(tmp_path, "--metadata", tmp_path / "t.csv", "--languages", "fr")
    assert (status, report["ingested"], report["metadata_rows"]) == (0, 1, 1)
    assert report["ignored"] == ["x/README.md", "notes.txt"] and "  notes.txt" in summary(report)
    project.refresh_from_db()
    assert project.settings_for(ReadingSettings) == ReadingSettings(["fr"], heading_signals=False)
    assert ingest(tmp_path / "notes.txt")[0] == 3


def test_a_lost_original_is_named_and_mended_by_adding_the_file_again(project):
    give(project, {"a.pdf": annex("Alpha"), "copy.pdf": annex("Alpha")})
    default_storage.delete(project.documents.first().original)
    assert read_waiting(project, silent) == {"read": 0, "refused": 1}
    assert all("Add the file again" in document.refusal for document in project.documents.all())
    give(project, {"a.pdf": annex("Alpha")})
    retry(project, project.documents.all())
    assert states(project) == {"a.pdf": "waiting", "copy.pdf": "duplicate"}


def test_only_the_first_of_two_readers_stores_a_document(project):
    give(project, {"a.pdf": annex("Alpha"), "b.pdf": annex("Beta"), "c.pdf": annex("Gamma")})
    kept, deleted, replaced = project.documents.order_by("name")
    late = list(project.documents.all())
    store_first_readings([(kept, pack_filing(make_filing("premier")))])
    deleted.delete()
    project.documents.filter(pk=replaced.pk).update(state="refused")
    give(project, {"c.pdf": annex("Mended")})
    store_first_readings([(document, pack_filing(make_filing("second"))) for document in late])
    assert StoredReading.objects.get().filing().reading.words == ["premier"]


def test_clustering_starts_on_a_first_batch_and_a_stopped_run_is_completed(project, monkeypatch):
    monkeypatch.setattr(waiting, "FIRST_BATCH", 2)
    monkeypatch.setattr(waiting, "_STORE_EVERY_SECONDS", 0)
    read_by_then = []

    def stop_once(project):
        read_by_then.append(project.documents.read().count())
        if len(read_by_then) == 1:
            raise Cancelled

    monkeypatch.setattr(waiting, "documents_changed", stop_once)
    with pytest.raises(Cancelled):
        give_and_read(project, {f"{number}.pdf": annex(f"Société {number}") for number in range(8)})
    assert read_waiting(project, silent) == {"read": 6, "refused": 0}
    assert (read_by_then[0], read_by_then[-1]) == (2, 8) and StoredReading.objects.count() == 8


def test_reading_from_a_storage_without_paths(project, settings):
    settings.STORAGES = settings.STORAGES | {"default": {"BACKEND": "django.core.files.storage.InMemoryStorage"}}
    assert isinstance(default_storage, InMemoryStorage)
    assert give_and_read(project, {"a.pdf": pdf("The accounts of the company for the year")})["read"] == 1
    assert "accounts" in project.documents.get().filing().reading.words


def test_a_large_file_is_stored_whole(project):
    content = annex("Alpha") + bytes(5 * 2**20)
    give(project, {"all.zip": zipped({"large.pdf": content, "small.pdf": annex("Beta")})})
    assert default_storage.open(project.documents.get(name="large.pdf").original).read() == content
