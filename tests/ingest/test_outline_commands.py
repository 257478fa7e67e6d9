import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from annexa.errors import Refusal
from ingest.demo.filings import InventedFiling, write_filings
from ingest.demo.register import DEMO, Register
from ingest.headings.corpus import list_sources
from ingest.headings.detect import find_headings
from ingest.headings.model import current_model
from ingest.headings.outlines import Entry, outline_of, read_bookmarks, write_bookmarked
from ingest.headings.scoring import score_outline
from ingest.reading import Filing


def run(*arguments):
    """The exit status, and what was printed."""
    out, status = StringIO(), 0
    try:
        call_command(*arguments, stdout=out, stderr=StringIO())
    except SystemExit as stop:
        status = stop.code
    return status, out.getvalue()


@pytest.fixture
def invented(tmp_path):
    invented = InventedFiling(Register(8, templates=2, scans=0), 0)
    (tmp_path / "a.pdf").write_bytes(invented.pdf())
    return invented


def test_outline_prints_and_writes_the_headings_and_names_what_it_refuses(invented, tmp_path):
    (tmp_path / "b.pdf").write_text("not a PDF")
    files = [tmp_path / name for name in ("b.pdf", "a.pdf", "missing.pdf")]
    status, printed = run("outline", *files, "--fintoc", tmp_path / "toc", "--bookmarks", tmp_path / "marked")
    truth = invented.gold()["headings"]
    assert (status, json.loads(printed)) == (3, {"document": "a.pdf", "headings": truth})
    fintoc = json.loads((tmp_path / "toc/a.pdf.fintoc4.json").read_text())
    assert fintoc == [{"id": number} | heading for number, heading in enumerate(truth, 1)]
    assert read_bookmarks(tmp_path / "marked/a.pdf") == [Entry(**heading) for heading in truth]


def test_new_bookmarks_replace_old_ones(invented, tmp_path):
    filing = invented.filing()
    write_bookmarked(tmp_path / "a.pdf", filing, tmp_path / "b.pdf")
    write_bookmarked(tmp_path / "b.pdf", Filing(filing.reading, (), filing.headings[:1]), tmp_path / "c.pdf")
    assert read_bookmarks(tmp_path / "c.pdf") == outline_of(filing)[:1]


def test_outline_overwrites_neither_an_original_nor_its_own_results(invented, tmp_path):
    with pytest.raises(CommandError, match="replace their originals"):
        run("outline", tmp_path / "a.pdf", "--bookmarks", tmp_path)
    with pytest.raises(CommandError, match="Several files are named a"):
        run("outline", tmp_path / "a.pdf", tmp_path / "other/a.pdf", "--fintoc", tmp_path / "toc")


def test_outline_does_not_overwrite_an_original_through_a_hard_link(invented, tmp_path):
    (tmp_path / "marked").mkdir()
    (tmp_path / "marked/a.pdf").hardlink_to(tmp_path / "a.pdf")
    with pytest.raises(CommandError, match="replace their originals"):
        run("outline", tmp_path / "a.pdf", "--bookmarks", tmp_path / "marked")


def test_a_folder_is_called_a_folder(tmp_path):
    assert "is a folder" in json.loads(run("outline", tmp_path, "--json")[1])["refused"][0]["reason"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda pdf: b"\x89PNG\r\n" + pdf, "an image"),
        (lambda pdf: pdf.replace(b"/Kids", b"/Kits"), "damaged"),
        (lambda pdf: pdf.replace(b"/MediaBox", b"/MediaBix"), "damaged"),
    ],
)
def test_a_copy_that_cannot_be_made_is_refused_and_leaves_no_file(invented, tmp_path, damage, cause):
    (tmp_path / "b.pdf").write_bytes(damage(invented.pdf()))
    with pytest.raises(Refusal, match=cause):
        write_bookmarked(tmp_path / "b.pdf", invented.filing(), tmp_path / "c.pdf")
    assert not (tmp_path / "c.pdf").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--pages", 0], "1 or more"),
        (["--base", "x"], "go with --signal"),
        (["--signal", "vision", "--layers", 1], "goes with --signal bert"),
        ([], "no PDFs or gold files"),
    ],
)
def test_training_names_a_faulty_option(tmp_path, options, cause):
    with pytest.raises(CommandError, match=cause):
        run("train_headings", tmp_path, "--output", tmp_path / "model.json", *options)


def test_training_does_not_overwrite_its_gold_file(tmp_path):
    with pytest.raises(CommandError, match="would overwrite"):
        run("train_headings", tmp_path / "gold.jsonl", "--output", tmp_path / "gold.jsonl")


def test_a_model_trained_on_a_gold_file_and_bookmarks_can_be_used(invented, tmp_path, monkeypatch):
    write_filings(Register(16, templates=16, scans=0), tmp_path / "set")
    (tmp_path / "manuals").mkdir()
    write_bookmarked(tmp_path / "a.pdf", invented.filing(), tmp_path / "manuals/a.pdf")
    sources, model = (tmp_path / "set", tmp_path / "manuals", tmp_path / "a.pdf"), tmp_path / "model.json"
    status, printed = run("train_headings", *sources, "--output", model, "--validate", "--json")
    figures = json.loads(printed)
    assert (status, figures["documents"]) == (3, 17)
    assert "no bookmarks" in figures["refused"][0]["reason"]
    assert set(figures["families"]) == {"manuals", "set de", "set en", "set fr"}
    shipped = current_model()
    monkeypatch.setenv("ANNEXA_HEADING_MODEL", str(model))
    assert current_model() is not shipped
    filing = InventedFiling(DEMO, 0).filing()
    found = Filing(filing.reading, (), find_headings(filing.reading, filing.page_kinds))
    assert score_outline(outline_of(filing), outline_of(found)).title_f1 > 0.8


@pytest.mark.parametrize("content", ["", "[]", '{"format": 1}', '{"format": 99}'])
def test_a_file_that_is_no_model_is_named(content, tmp_path, monkeypatch):
    (tmp_path / "model.json").write_text(content)
    monkeypatch.setenv("ANNEXA_HEADING_MODEL", str(tmp_path / "model.json"))
    with pytest.raises(Refusal, match="json is not a heading model"):
        current_model()


def test_a_faulty_gold_line_is_named(tmp_path):
    (tmp_path / "gold.jsonl").write_text('\ufeff{"document": "a.pdf", "headings": []}\r\n\r\n{"document": "b.pdf"}\r\n')
    with pytest.raises(Refusal, match="Line 3 of"):
        list_sources([tmp_path])


def test_scores_count_titles_and_depths():
    truth = [Entry("1. General", 1, 1), Entry("1.1 Purpose", 2, 1), Entry("2. Staff", 1, 2)]
    assert score_outline(truth, [Entry("1 GENERAL", 1, 1), Entry("1.1 Purpose", 1, 1), Entry("2. Staff", 1, 3)]) == (
        pytest.approx(2 / 3),
        pytest.approx(4 / 9),
    )
