import csv
import json
from collections import Counter, defaultdict
from io import StringIO
from random import Random
from statistics import median

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from annexa.errors import Refusal
from ingest.demo.filings import InventedFiling
from ingest.demo.loading import load_filings
from ingest.demo.phrases import choose_words, wording
from ingest.demo.register import DEMO, Register
from ingest.demo.templates import invent_template
from ingest.headings.outlines import outline_of
from ingest.readers.filing import read_filing
from ingest.readers.settings import ReadingSettings


def text_under(reading, entity):
    tokens = [token for piece in entity["boxes"] for token in reading.tokens_in(piece["page"], piece["box"])]
    return " ".join(reading.text(tokens[0], tokens[-1] + 1).split())


def test_a_full_register_has_the_papers_shape():
    entries = Register(38_455).entries()
    sizes = Counter(entry.template for entry in entries).values()
    shared = [size for size in sizes if size > 1]
    assert (sum(sizes), max(shared), median(shared), len(sizes) - len(shared)) == (38_455, 850, 4, 3_845)
    assert 2_000 < len(shared) < 2_300


def test_companies_file_once_a_year_and_a_few_move():
    filed = defaultdict(list)
    for entry in Register(2_000).entries():
        filed[entry.company].append(entry)
    assert all(len({entry.year for entry in entries}) == len(entries) for entries in filed.values())
    styles = [{entry[:2] for entry in entries} for entries in filed.values() if len(entries) > 1]
    assert 0.03 < sum(len(used) > 1 for used in styles) / len(styles) < 0.2


def test_the_demo_has_well_filled_templates_in_three_languages():
    sizes = Counter(entry.template for entry in DEMO.entries())
    assert min(sizes.values()) >= 10
    assert {invent_template(DEMO.seed, template).language for template in sizes} == {"fr", "de", "en"}
    assert sum(entry.scanned for entry in DEMO.entries()) == 3


@given(st.integers(1, 400), st.none() | st.integers(1, 500), st.none() | st.integers(0, 500))
def test_any_register_has_as_many_filings_as_asked(count, templates, scans):
    assert len(Register(count, 1, templates, scans).entries()) == count


def test_templates_differ_and_a_near_miss_keeps_most_headings():
    headings = [frozenset(section.heading for section in invent_template(1, n).sections) for n in range(5)]
    assert len({invent_template(1, number).sections for number in range(500)}) == 500
    assert 0.5 < len(headings[0] & headings[4]) / len(headings[0]) < 0.7
    assert invent_template(2, 0).sections != invent_template(1, 0).sections


def test_choices_nest_and_may_be_empty():
    assert {choose_words("a [b|c[1|2]|] d", Random(seed)) for seed in range(50)} == {"a b d", "a c1 d", "a c2 d", "a d"}


def test_the_languages_have_the_same_phrases():
    def keys(words):
        return {key: keys(value) if isinstance(value, dict) else None for key, value in words.items()}

    assert keys(wording("fr")) == keys(wording("de")) == keys(wording("en"))


@given(st.integers(1, 5), st.integers(0, 299))
def test_the_answers_fit_the_reading(seed, index):
    invented = InventedFiling(Register(300, seed, scans=0), index)
    filing, gold = invented.filing(), invented.gold()
    assert [text_under(filing.reading, entity) for entity in gold["entities"]] == [e["text"] for e in gold["entities"]]
    assert [entry._asdict() for entry in outline_of(filing)] == gold["headings"]
    assert not set("[]{}|@~") & set(filing.reading.words)
    assert (filing.reading.box > 0.02).all() and (filing.reading.box < 0.98).all()


@pytest.mark.parametrize("index", range(6))
def test_the_pdf_reads_as_the_reading_made_without_it(index, tmp_path):
    invented = InventedFiling(Register(60, seed=3, scans=0), index)
    (tmp_path / "filing.pdf").write_bytes(invented.pdf())
    read, made = read_filing(tmp_path / "filing.pdf", ReadingSettings()), invented.filing()
    assert Counter(read.reading.words) == Counter(made.reading.words)
    assert (list(read.page_kinds), read.language) == (list(made.page_kinds), made.language)
    entities = invented.gold()["entities"]
    assert [text_under(read.reading, entity) for entity in entities] == [entity["text"] for entity in entities]


def test_a_scan_is_the_same_each_time_and_only_its_annex_is_scanned():
    register = Register(1, scans=1)
    invented = InventedFiling(register, 0)
    assert invented.pdf() == InventedFiling(register, 0).pdf()
    filing = invented.filing()
    assert [page.source == "ocr" for page in filing.reading.pages] == [kind == "annex" for kind in filing.page_kinds]


def test_generate_fills_an_empty_folder(tmp_path):
    call_command("generate", "3", "--output", tmp_path / "set", stdout=StringIO())
    names = sorted(path.name for path in (tmp_path / "set/documents").iterdir())
    assert [json.loads(line)["document"] for line in (tmp_path / "set/gold.jsonl").read_bytes().splitlines()] == names
    assert [row["document"] for row in csv.DictReader(StringIO((tmp_path / "set/metadata.csv").read_text()))] == names
    with pytest.raises(CommandError, match="not empty"):
        call_command("generate", "3", "--output", tmp_path / "set")


def test_loading_can_be_repeated_but_not_mixed(project, tmp_path):
    register, gold = Register(5), tmp_path / "gold.jsonl"
    load_filings(project, register, gold)
    project.documents.last().delete()
    load_filings(project, register, gold)
    assert project.documents.read().count() == len(gold.read_bytes().splitlines()) == 5
    document, invented = project.documents.get(name=register.name(2)), InventedFiling(register, 2)
    assert document.company_name == invented.metadata()["company_name"]
    assert document.filing().reading.words == invented.filing().reading.words
    with pytest.raises(Refusal, match="another document named"):
        load_filings(project, Register(5, seed=2), gold)
