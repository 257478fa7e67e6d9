"""Both signals on the real networks, through the commands. `make test-extras` runs these."""

import json
import shutil

import numpy as np
import pypdfium2
import pytest

from ingest.demo.filings import InventedFiling, write_filings
from ingest.demo.register import Register
from ingest.headings.outlines import Entry, outline_of
from ingest.headings.scoring import score_outline
from ingest.headings.signals.choice import BERT, ON, VISION, Choice, packaged_detector
from ingest.headings.signals.consulting import consult, load_signal, save_weighing
from ingest.headings.signals.vision import TitleRegions, match_regions
from ingest.headings.training import make_example
from ingest.readers.errors import MissingTool
from ingest.readers.filing import read_filing
from tests.installation import Installation

UNSEEN = InventedFiling(Register(8, seed=5, templates=2, scans=0), 0)
TRUTH = [Entry(**heading) for heading in UNSEEN.gold()["headings"]]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("signals")
    write_filings(Register(8, templates=8, scans=0), folder / "set")
    (folder / "a.pdf").write_bytes(UNSEEN.pdf())
    yield folder
    shutil.rmtree(folder)  # a tuned BERT takes 700 MB


@pytest.fixture(scope="module")
def bert(folder):
    options = "--signal", BERT, "--output", folder / BERT, "--blocks", 20, "--layers", 1
    assert Installation(folder / "home").figures("train-headings", folder / "set", *options)["documents"] == 8
    return folder / BERT


def first_values(signal, path):
    """For the true headings, and for the other blocks."""
    example = make_example(read_filing(path), TRUTH, "")
    places = np.flatnonzero(example.known)
    values = signal.measure(path, example.blocks, example.evidence, places)[:, 0]
    return values[example.is_heading[places]], values[~example.is_heading[places]]


def test_bert_predicts_greater_depths_for_headings_that_it_has_not_seen(bert, folder):
    headings, others = first_values(load_signal(Choice(BERT, str(bert)))[0], folder / "a.pdf")
    assert headings.mean() > others.mean() + 0.15


@pytest.mark.parametrize("sideways", [False, True])
def test_title_regions_lie_on_the_headings(folder, tmp_path, sideways):
    with pypdfium2.PdfDocument(folder / "a.pdf") as document:
        for page in document:
            page.set_rotation(90 * sideways)
        document.save(tmp_path / "a.pdf")
    headings, others = first_values(TitleRegions.load(ON), tmp_path / "a.pdf")
    assert np.median(headings) > 0.5 > 0.25 > np.median(others)


def test_a_block_takes_the_region_that_fits_it():
    boxes = np.array([[0, 0, 0.4, 0.1], [0, 0.5, 0.4, 0.6]])
    regions = np.array([[0, 0, 0.2, 0.1], [0, 0, 0.1, 0.1], [0.5, 0.5, 0.6, 0.6]])
    assert match_regions(boxes, regions, np.array([0.8, 0.9, 1])) == pytest.approx(np.array([[0.5, 0.8], [0, 0]]))
    assert not match_regions(boxes, regions[:0], np.zeros(0)).any()


def test_pages_can_be_consulted_apart_and_a_named_file_is_the_same_detector(folder):
    path = folder / "a.pdf"
    filing = read_filing(path)
    whole = consult([Choice(VISION, ON)], path, filing)
    named = [Choice(VISION, str(packaged_detector()))]
    assert whole.any()
    assert consult(named, path, filing, [1, 2]) + consult(named, path, filing, range(3, 99)) == pytest.approx(whole)


def test_outline_finds_the_headings_with_both(bert, folder):
    annexa = Installation(folder / "home", ANNEXA_HEADING_BERT=str(bert), ANNEXA_HEADING_VISION=ON)
    found = json.loads(annexa.run("outline", folder / "a.pdf").stdout)["headings"]
    assert score_outline(TRUTH, [Entry(**heading) for heading in found]).title_f1 > 0.9


def test_ingest_heeds_a_trained_folder(folder, tmp_path):
    options = "--signal", VISION, "--output", tmp_path / VISION, "--blocks", 10
    annexa = Installation(tmp_path / "home", ANNEXA_HEADING_VISION=str(tmp_path / VISION))
    assert annexa.figures("train-headings", folder / "set", *options)["blocks"] >= 80
    assert len(load_signal(Choice(VISION, str(tmp_path / VISION)))[1]) == 4
    save_weighing(tmp_path / VISION, VISION, np.array([-20.0, 0, 0, 0]))
    annexa.run("ingest", folder / "a.pdf")
    assert len(annexa.exported()["a.pdf"]["headings"]) < len(outline_of(UNSEEN.filing())) / 2


def test_what_is_no_model_is_named(folder, tmp_path):
    with pytest.raises(MissingTool, match="not a PicoDet layout model"):
        load_signal(Choice(VISION, str(folder / "a.pdf")))
    save_weighing(tmp_path, BERT, np.zeros(4))
    with pytest.raises(MissingTool, match="incomplete or damaged"):
        load_signal(Choice(BERT, str(tmp_path)))
    with pytest.raises(MissingTool, match="no vision model"):
        load_signal(Choice(VISION, str(tmp_path)))
    failed = Installation(tmp_path / "home").run(
        "train-headings", folder / "set", "--signal", BERT, "--base", tmp_path, "--output", tmp_path / "out", status=1
    )
    assert "hf download" in failed.stderr
