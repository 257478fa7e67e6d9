import threading
import zipfile

import pytest

from annexa.backups import is_kept
from tests.installation import Installation
from tests.main_job import Api, invent


@pytest.fixture
def filled(installation, tmp_path):
    archive, labels = invent(3)
    (tmp_path / "filings.zip").write_bytes(archive)
    (tmp_path / "labels.jsonl").write_bytes(labels)
    installation.run("ingest", tmp_path / "filings.zip")
    installation.run("import", tmp_path / "labels.jsonl")
    return installation


def test_a_backup_taken_while_someone_works_restores_whole(filled, tmp_path):
    api, backup = Api(filled.new_token()), tmp_path / "backup.zip"
    unlabelled = filled.query("SELECT id, reading_id FROM ingest_document ORDER BY name DESC")[0]
    acknowledged, stop = [], threading.Event()

    def label():
        while not stop.wait(0.02):
            operation = {"kind": "add", "entity_type": 1, "start": len(acknowledged), "end": len(acknowledged) + 1}
            api.post(f"documents/{unlabelled[0]}/labels/", json={"reading": unlabelled[1], "operations": [operation]})
            acknowledged.append(operation)
            if len(acknowledged) == 150:
                return

    with filled.serving("--no-workers") as server:
        api.url = server.url
        api.get("")
        annotator = threading.Thread(target=label)
        annotator.start()
        filled.run("backup", backup)
        stop.set()
        annotator.join()

    restored = Installation(tmp_path / "restored")
    restored.run("restore", backup)
    assert restored.figures("doctor") == {"problems": [], "notes": []}
    labels = "labeling_label JOIN labeling_annotation a ON annotation_id = a.id"
    starts = f"SELECT start FROM {labels} WHERE document_id = {unlabelled[0]}"
    kept = sorted(start for (start,) in restored.query(starts))
    assert kept == list(range(len(kept))) and 0 < len(kept) <= len(acknowledged)
    # Each label is saved together with its line of history.
    assert restored.query("SELECT count(*) FROM labeling_edit WHERE user_id IS NOT NULL") == [(len(kept),)]
    assert restored.exported()[min(filled.exported())] == filled.exported()[min(filled.exported())]
    assert (restored.home / "secret-key").read_text() == (filled.home / "secret-key").read_text()
    assert backup.stat().st_mode & 0o077 == 0
    assert "holds data" in restored.run("restore", backup, status=1).stderr
    assert "exists already" in filled.run("backup", backup, status=1).stderr


def test_a_damaged_backup_is_refused_and_restores_nothing(filled, empty_installation, tmp_path):
    backup, empty = tmp_path / "backup.zip", empty_installation.copy_to(tmp_path / "empty")
    filled.run("backup", backup)
    content = bytearray(backup.read_bytes())
    content[zipfile.ZipFile(backup).infolist()[0].header_offset + 500] ^= 1
    backup.write_bytes(content)
    assert "damaged" in empty.run("restore", backup, status=1).stderr
    assert empty.query("SELECT * FROM annexa_project") == []


def test_the_doctor_names_what_is_missing_damaged_or_stray(filled):
    (gone, first), (changed, second), _ = filled.query("SELECT name, original FROM ingest_document")
    (filled.home / "files" / first).unlink()
    (filled.home / "files" / second).write_bytes(b"something else")
    (filled.home / "files/projects/1/originals/stray").touch()
    filled.environment["PATH"] = ""
    found = filled.figures("doctor", status=1)
    problems = " ".join(found["problems"])
    assert f"{gone} is missing" in problems and f"{changed} is damaged" in problems
    assert "tesseract-ocr" in problems and "poppler-utils" in problems
    assert "originals/stray" in found["notes"][0]


def test_only_page_images_and_drafts_are_left_out():
    names = ["projects/.DS_Store", "projects/1/originals/a", "projects/1/pages/a", "projects/1/originals/a.unfinished"]
    assert [is_kept(name) for name in names] == [True, True, False, False]
