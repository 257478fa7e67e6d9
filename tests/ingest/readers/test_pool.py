import os
import subprocess
import sys
import time
from itertools import count

import pytest

from ingest.readers import pool
from ingest.readers.filing import PAGES_IN_A_STEP, read_filing
from ingest.readers.pool import Task, read_files
from ingest.readers.settings import ReadingSettings
from tests.ingest.readers.faults import as_the_filing_says
from tests.ingest.readers.printing import ENGLISH, Printer, lines, scanned, slip


@pytest.fixture
def hanging(tmp_path, monkeypatch):
    monkeypatch.setenv("HANGING", str(tmp_path / "hanging"))
    return tmp_path / "hanging"


def task(folder, word):
    return Task(word, slip([word]).to(folder, f"{word}.pdf"))


def wait_for(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("It never happened.")


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True, check=False).stdout
    return state.strip()[:1] in ("", "Z")


def test_a_crash_a_bug_or_a_hang_costs_only_its_file_and_not_the_one_sent_ahead(tmp_path, hanging, monkeypatch):
    monkeypatch.setattr(pool, "PATIENCE_SECONDS", 3)
    words = ["one", "two", "crash", "three", "fail", "four", "hang", "five"]
    outcomes = list(read_files([task(tmp_path, word) for word in words], as_the_filing_says, workers=1))
    assert sorted(outcome.key for outcome in outcomes if outcome.result == outcome.key) == sorted(
        ["one", "two", "three", "four", "five"]
    )
    refusals = {outcome.key: outcome.refusal for outcome in outcomes}
    assert "crashed" in refusals["crash"]
    assert "a bug" in refusals["fail"]
    assert "more than 3 seconds" in refusals["hang"]


def test_long_files_and_scans_are_shared_out_and_come_back_in_order(tmp_path):
    printer = Printer()
    for number in range(2 * PAGES_IN_A_STEP + 3):
        printer.write(50, 300, f"Holding {number}").next_page()
    long, scan = printer.to(tmp_path), scanned(tmp_path, *(slip([line]).scan() for line in ENGLISH))
    outcomes = read_files([Task("long", long), Task("scan", scan)], settings=ReadingSettings(["en"]), workers=2)
    read = {outcome.key: outcome.result for outcome in outcomes}
    assert read["long"].reading.tokens() == read_filing(long).reading.tokens()
    assert lines(read["scan"]) == ENGLISH


def test_a_missing_tool_is_not_the_fault_of_the_file(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    tasks = [Task("scan", scanned(tmp_path, slip().scan())), task(tmp_path, "digital")]
    outcomes = {outcome.key: outcome for outcome in read_files(tasks, workers=1)}
    assert "tesseract-ocr" in outcomes["scan"].refusal or "brew install" in outcomes["scan"].refusal
    assert outcomes["digital"].result and not outcomes["scan"].result


def test_files_are_taken_as_needed_and_closing_stops_a_busy_process(tmp_path, hanging):
    first, hang, taken = task(tmp_path, "first"), task(tmp_path, "hang"), count()
    outcomes = read_files((hang if next(taken) else first for _ in range(10_000)), as_the_filing_says, workers=1)
    assert next(outcomes).result == "first"
    wait_for(lambda: hanging.exists() and hanging.read_text())
    outcomes.close()
    assert next(taken) < 20
    assert has_ended(hanging.read_text())


def test_processes_die_with_their_parent(tmp_path, hanging):
    script = (
        "import sys; from ingest.readers.pool import *; from tests.ingest.readers.faults import *;"
        "list(read_files([Task(1, sys.argv[1])], as_the_filing_says))"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", script, task(tmp_path, "hang").path], env=environment) as parent:
        try:
            wait_for(lambda: hanging.exists() and hanging.read_text())
        finally:
            parent.kill()
    wait_for(lambda: has_ended(hanging.read_text()))
