"""What the neural signals do without their libraries. tests/extras runs the networks."""

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from annexa.progress import silent
from ingest.demo.filings import InventedFiling
from ingest.demo.register import DEMO
from ingest.headings.detect import find_headings
from ingest.headings.signals import choice
from ingest.headings.signals.consulting import terms
from ingest.headings.signals.training import weigh
from ingest.pages import READ_AGAIN_JOB, read_again, set_page_kind
from ingest.readers.errors import MissingTool
from ingest.reading import PageKind
from tests.ingest.given_files import annex, give_and_read


@pytest.mark.parametrize("name", ["bert", "vision"])
def test_a_missing_extra_is_named_with_the_command_that_gets_it(name, monkeypatch, tmp_path):
    monkeypatch.setattr(choice, "find_spec", lambda library: None)
    remedy = rf"pip install 'annexa\[{name}\]'"
    (tmp_path / "a.pdf").touch()
    with pytest.raises(CommandError, match=remedy):
        call_command("train_headings", tmp_path, "--signal", name, "--output", tmp_path / "model")
    monkeypatch.setenv(choice.variable_of(name), "on")
    with pytest.raises(CommandError, match=remedy):
        call_command("outline", tmp_path / "a.pdf")


@pytest.mark.parametrize(("name", "value"), [("bert", "on"), ("bert", "."), ("vision", "no/such.onnx")])
def test_a_missing_model_is_named_with_the_command_that_makes_it(name, value, monkeypatch):
    monkeypatch.setattr(choice, "find_spec", lambda library: True)
    monkeypatch.setenv(choice.variable_of(name), value)
    with pytest.raises(MissingTool, match=f"annexa train-headings PATH... --signal {name}"):
        choice.chosen_signals()


@pytest.mark.parametrize("value", ["", "off", "0", "False"])
def test_a_signal_can_be_turned_off(value, monkeypatch):
    monkeypatch.setenv("ANNEXA_HEADING_VISION", value)
    assert choice.chosen_signals() == []


def test_a_shift_reaches_the_decision():
    filing = InventedFiling(DEMO, 0).filing()
    fewer, usual, more = (len(find_headings(filing.reading, filing.page_kinds, shift)) for shift in (-20, 0, 20))
    assert fewer < usual < more


def test_a_signal_moves_the_odds_as_far_as_it_is_informative():
    random = np.random.default_rng(0)
    odds, known, noise = random.normal(0, 2, (3, 5000))
    # The trees' odds are twice too sure and too high, which is not the signal's to put right.
    is_heading = random.random(5000) < 1 / (1 + np.exp(1 - odds / 2 - known / 2))
    weighing, worth = weigh(odds, known[:, None], is_heading, np.ones(5000))
    assert np.corrcoef(terms(odds, known) @ weighing, known)[0, 1] > 0.95
    assert worth.log_loss[1] < 0.9 * worth.log_loss[0]
    weighing, _ = weigh(odds, noise[:, None], is_heading, np.ones(5000))
    assert abs(terms(odds, noise) @ weighing).mean() < 0.15


def test_with_a_signal_a_change_of_page_kind_queues_the_headings_and_keeps_the_tokens(project, monkeypatch):
    give_and_read(project, {"a.pdf": annex("Alpha")})
    with monkeypatch.context() as patch:
        patch.setenv("ANNEXA_HEADING_VISION", "on")
        set_page_kind(project.documents.get(), [1], PageKind.FORM)
    read_again(project, silent, **project.jobs.get(function=READ_AGAIN_JOB).arguments)
    document = project.documents.get()
    assert (document.reading.version, document.filing().page_kinds[0]) == (1, PageKind.FORM)
