"""The documented script, against a real server."""

import json
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import SimpleNamespace

from annexa.api.tokens import create_token
from tests.ingest.given_files import pdf
from tests.samples import run_jobs

SCRIPT = Path(__file__).parent.parent / "docs/examples/whole_job.py"
COMPANIES = ["Alcyon Finance S.A.", "Borée Holding S.A.", "Cassiope Invest S.A.", "Dorade Capital S.A."]
ANNEX = """1. Informations générales
    La société {} a été constituée pour une durée illimitée.
    Son exercice social commence le premier janvier et finit le trente et un décembre.
    2. Principes comptables
    Les comptes annuels sont établis conformément aux dispositions légales en vigueur.
    3. Capital souscrit
    Le capital souscrit est entièrement libéré et représenté par des actions nominatives."""


def test_the_script_labels_one_filing_and_exports_them_all(live_server, manager, tmp_path, monkeypatch, capsys):
    folder, known, output = tmp_path / "filings", tmp_path / "known.json", tmp_path / "labels.jsonl"
    (folder / "2024").mkdir(parents=True)
    expected = {f"2024/{number}.pdf": company for number, company in enumerate(COMPANIES)}
    for name, company in expected.items():
        (folder / name).write_bytes(pdf(ANNEX.format(company)))
    (folder / "cut.pdf").write_bytes(b"%PDF-1.4")
    known.write_text(json.dumps({name: {"Company": [company]} for name, company in expected.items()}))
    monkeypatch.setenv("ANNEXA_TOKEN", create_token(manager, "script"))
    monkeypatch.setattr("sys.argv", [SCRIPT.name, live_server.url, *map(str, (folder, known, output)), "--budget", "1"])
    script = module_from_spec(spec := spec_from_file_location("whole_job", SCRIPT))
    spec.loader.exec_module(script)
    # The test's thread does the workers' part whenever the script waits for them.
    script.time = SimpleNamespace(sleep=lambda seconds: run_jobs())

    script.main()

    records = [json.loads(line) for line in output.read_text().splitlines()]
    assert {record["document"]: entity["text"] for record in records for entity in record["entities"]} == expected
    assert sorted(record["entities"][0]["source"] for record in records) == ["human", *["propagated"] * 3]
    assert "Refused cut.pdf" in capsys.readouterr().out
