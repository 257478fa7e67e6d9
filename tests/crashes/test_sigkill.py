"""SIGKILL in the middle of each stage: the work completes by itself, with the result of an undisturbed run."""

import signal
from contextlib import ExitStack

import pytest

from tests.crashes.traps import Trap
from tests.installation import kill_children, wait_for
from tests.main_job import Api, comparable, invent

DOCUMENTS = 12


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filings")
    for name, content in zip(["filings.zip", "labels.jsonl"], invent(DOCUMENTS), strict=True):
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def undisturbed(files, empty_installation):
    site = empty_installation.copy_to(files / "home")
    for command in (["ingest", files / "filings.zip"], ["cluster"], ["import", files / "labels.jsonl"], ["propagate"]):
        site.run(*command)
    records = site.exported()
    assert sum(entity["source"] == "propagated" for record in records.values() for entity in record["entities"]) > 10
    return comparable(records)


def skip_delays(installation):
    later = "state = 'queued' AND due > datetime('now', '+2 seconds')"
    installation.query(f"UPDATE annexa_job SET due = created, dispatched = NULL WHERE {later}")


@pytest.mark.parametrize("victim", ["worker", "server"])
def test_a_killed_worker_or_server(installation, files, undisturbed, victim):
    api, trap = Api(installation.new_token()), Trap(installation)

    def hurry():
        skip_delays(installation)

    with ExitStack() as servers:
        server = servers.enter_context(installation.serving())
        api.url = server.url

        def crash_in(stage, start):
            nonlocal server
            trap.set(stage, server.process.pid if victim == "server" else None)
            started = start()
            trap.wait_until_sprung(hurry)
            if victim == "server":
                assert server.process.wait(10) == -signal.SIGKILL
                server = servers.enter_context(installation.serving())
                api.url = server.url
            return started

        api.create_project()
        crash_in("ingest", lambda: api.upload((files / "filings.zip").read_bytes()))
        crash_in("cluster", lambda: None)
        api.wait_until_idle(hurry)
        crash_in("propagate", lambda: api.import_labels((files / "labels.jsonl").read_bytes()))
        api.wait_until_idle(hurry)
        export = crash_in("export", api.start_export)
        api.wait_until_idle(hurry)
        assert comparable(api.download(export)) == undisturbed
    # A killed server also takes along whatever its other workers were doing.
    struck = "failures > 0 AND queue IN ('reading', 'long')" if victim == "server" else "failures > 0"
    assert installation.query(f"SELECT failures, state FROM annexa_job WHERE {struck}") == [(1, "done")] * 4
    assert installation.figures("doctor") == {"problems": [], "notes": []}


def test_a_killed_command(installation, files, undisturbed, tmp_path):
    trap, output = Trap(installation), tmp_path / "exports" / "labels.jsonl"

    def crash_in(stage, *arguments):
        trap.set(stage)
        installation.run(stage, *arguments, status=-signal.SIGKILL)

    def let_a_worker_finish():
        active = "SELECT 1 FROM annexa_job WHERE state IN ('queued', 'running')"
        assert installation.query(active)
        with installation.running("worker"):
            wait_for(lambda: skip_delays(installation) or not installation.query(active), pause=0.2)

    crash_in("ingest", files / "filings.zip")
    assert installation.figures("status")["waiting"] > 0
    assert installation.figures("ingest", files / "filings.zip")["refused"] == []
    crash_in("cluster")
    let_a_worker_finish()
    installation.run("import", files / "labels.jsonl")
    crash_in("propagate")
    let_a_worker_finish()
    output.parent.mkdir()
    output.write_text("the last export")
    crash_in("export", "--format", "jsonl", "--output", output)
    assert output.read_text() == "the last export"
    assert comparable(installation.exported()) == undisturbed


def test_every_acknowledged_edit_survives_the_web_process(installation, files):
    installation.run("ingest", files / "filings.zip")
    api = Api(installation.new_token())
    with installation.serving("--no-workers") as server:
        api.url = server.url
        name = api.post("entity-types/", json={"name": "NAME"})["id"]
        reading = api.get("documents/1/labels/")["reading"]
        for start in range(20):
            operation = {"kind": "add", "entity_type": name, "start": start, "end": start + 1}
            api.post("documents/1/labels/", json={"reading": reading, "operations": [operation]})
        kill_children(server.process)
        # The supervisor keeps the port open, so this request waits for the new web process.
        assert [label["start"] for label in api.get("documents/1/labels/")["labels"]] == list(range(20))
