"""The main job on PostgreSQL, Redis and S3, with a web server and two workers that share no folder."""

import signal
from contextlib import ExitStack

import psycopg
import pytest

from tests.cluster.services import object_store, postgresql, redis_server
from tests.installation import Installation, kill_children, parents, wait_for
from tests.main_job import Api, comparable, invent

DOCUMENTS = 300


@pytest.fixture
def services():
    with postgresql() as database, redis_server() as queue, object_store() as files:
        yield database | queue | files


def test_the_job_survives_the_loss_of_a_machine(services, installation, tmp_path):
    archive, labels = invent(DOCUMENTS, templates=5)
    web, *machines = (Installation(tmp_path / name, **services) for name in ("web", "first", "second"))
    with ExitStack() as running:
        # All three start on an empty database, and so race to migrate it.
        workers = [running.enter_context(machine.running("worker")) for machine in machines]
        server = running.enter_context(web.serving("--no-workers"))
        database = running.enter_context(psycopg.connect(services["DATABASE_URL"], autocommit=True))
        api = Api(web.new_token())
        api.url = server.url
        api.create_project()
        api.upload(archive)

        wait_for(lambda: database.execute("SELECT 1 FROM ingest_storedreading").fetchone())
        (process,) = database.execute("SELECT process FROM annexa_job WHERE queue = 'reading' ORDER BY id").fetchone()
        victim = next(worker for worker in workers if descends_from(process, worker.pid))
        victim.send_signal(signal.SIGSTOP)
        kill_children(victim)
        victim.kill()
        assert database.execute("SELECT 1 FROM ingest_document WHERE state = 'waiting'").fetchone()

        api.wait_until_idle()
        api.import_labels(labels)
        api.wait_until_idle()
        export = api.start_export()
        api.wait_until_idle()
        records = api.download(export)
        assert api.call("GET", "1/documents/1/pages/1/image/").headers["Content-Type"].startswith("image/")
        assert database.execute("SELECT count(*) FROM annexa_job WHERE failures > 0").fetchone()[0] >= 1

    for machine in (web, *machines):
        assert not (machine.home / "files").exists() and not (machine.home / "annexa.sqlite3").exists()
    assert web.figures("doctor") == {"problems": [], "notes": []}

    (tmp_path / "filings.zip").write_bytes(archive)
    (tmp_path / "labels.jsonl").write_bytes(labels)
    for command in (
        ["ingest", tmp_path / "filings.zip"],
        ["cluster"],
        ["import", tmp_path / "labels.jsonl"],
        ["propagate"],
    ):
        installation.run(*command)
    assert len(records) == DOCUMENTS
    assert comparable(records) == comparable(installation.exported())

    web.run("backup", tmp_path / "backup.zip")
    with postgresql() as empty_database:
        restored = Installation(tmp_path / "restored", **empty_database)
        # As if a later version, into which the backup is restored, had added a relation.
        restored.run("doctor")
        with psycopg.connect(empty_database["DATABASE_URL"]) as database:
            database.execute("ALTER TABLE annexa_job ADD COLUMN later integer REFERENCES auth_user")
        restored.run("restore", tmp_path / "backup.zip")
        assert restored.exported() == records
        assert restored.figures("doctor")["problems"] == []


def descends_from(process, ancestor):
    while process not in (ancestor, 0, 1):
        process = parents()[process]
    return process == ancestor
