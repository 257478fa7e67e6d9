"""Offsets, tokens and boxes agree in every format, on documents that Hypothesis makes up."""

import csv
import json
import tempfile
from itertools import pairwise
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from django.utils.module_loading import import_string
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from annexa.errors import Refusal
from ingest.reading import Filing, Page, PageKind, Reading, Stream, Token
from labeling import ranges
from labeling.export.exported import ExportedDocument, ExportedType
from labeling.export.importing.label_studio import parse_task
from labeling.export.importing.placing import place_record
from labeling.export.importing.records import BadRecord, parse_record
from labeling.export.layout import Layout, to_mask
from labeling.export.options import ExportOptions
from labeling.export.output import Folder
from labeling.export.report import Tally
from labeling.knowledge import Span
from tests.labeling.export.helpers import read_lines

TYPES = {1: ExportedType("PERSON"), 2: ExportedType("Société 𝔄"), 3: ExportedType("RISK", is_passage=True)}
WORDS = [
    "Été",
    "e\u0301te\u0301",
    "12\u00a0500",
    "1\u202f000",
    "𝔘𝔫𝔦",
    "📈",
    ".",
    ".",
    ",",
    "Größe",
    "X",
    "=1+1",
    "-5",
    "de",
]


@st.composite
def documents(draw):
    """Random, but from one drawn seed, which makes larger documents than drawing each token would."""
    random = draw(st.randoms(use_true_random=True))
    pages, tokens = [Page(number, 595, 842) for number in range(1, draw(st.integers(1, 4)) + 1)], []
    for page in pages:
        row = 0
        for stream, most_lines in ((Stream.HEADER, 1), (Stream.BODY, 5), (Stream.FOOTER, 2), (Stream.STAMP, 1)):
            for _ in range(random.randint(0, most_lines)):
                row += 1
                for column in range(random.randint(1, 6)):
                    box = (column / 6, row / 10, (column + 0.9) / 6, (row + 0.8) / 10)
                    space = random.random() < 0.8
                    tokens.append(Token(random.choice(WORDS), page.number, box, row, space, stream=stream))
    reading = Reading.from_tokens(pages, tokens)

    def some_ranges(count):
        edges = sorted(random.choices(range(len(reading) + 1), k=count))
        return [pair for pair in pairwise(edges) if pair[0] < pair[1] and random.random() < 0.5]

    labels, known = [], {}
    for type_ids, count in (((1, 2), 20), ((3,), 6)):
        spans = [span for span in some_ranges(count) if reading.can_label(*span)]
        labels += [Span(random.choice(type_ids), *span) for span in spans]
        for pk in type_ids:
            holes = [(start, start + 1) for start, _ in some_ranges(random.choice([0, 4]))]
            known[pk] = ranges.union(ranges.subtract([(0, len(reading))], holes), spans)
    labels.sort(key=lambda label: (label.start, -label.end))
    document = ExportedDocument(7, "é.pdf", Filing(reading, [PageKind.ANNEX] * len(pages)), labels, known, known, True)
    document.page_images = lambda numbers, width: (Image.new("L", (2, 2)) for _ in numbers)
    return document


def written(document, format, read, **options):
    options = ExportOptions(format, split=(), **options)
    tally = Tally(TYPES)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Folder(Path(scratch) / "out")
        with import_string(f"labeling.export.formats.{options.kind.writer}")(folder, TYPES, options, tally) as writer:
            writer.add(document)
            writer.finish()
        return read(folder.path), tally


def spans_of(document):
    return sorted((TYPES[label.type_id].name, label.start, label.end) for label in document.labels)


def true_tags(document, type_ids):
    """None where a token is unknown."""
    known = np.logical_and.reduce([to_mask(document.known[pk], len(document.reading)) for pk in type_ids])
    tags = ["O" if is_known else None for is_known in known]
    for label in document.labels:
        if label.type_id in type_ids:
            name = TYPES[label.type_id].name
            tags[label.start : label.end] = [f"B-{name}", *[f"I-{name}"] * (label.end - label.start - 1)]
    return tags


def rows_in(folder, name):
    return read_lines(folder / name) if (folder / name).exists() else []


@given(documents())
def test_jsonl(document):
    (record,), _ = written(document, "jsonl", lambda folder: read_lines(folder / "documents.jsonl"))
    reading, text = document.reading, record["text"]
    for label, entity in zip(document.labels, record["entities"], strict=True):
        assert text[entity["start"] : entity["end"]] == entity["text"] == reading.text(label.start, label.end)
        held = [token for piece in entity["boxes"] for token in reading.tokens_in(piece["page"], piece["box"])]
        assert held == list(range(label.start, label.end))
    layout = Layout(reading)
    assert layout.follow(text)
    assert [text[start:end] for start, end in zip(layout.starts, layout.ends, strict=True)] == reading.words
    assert layout.tokens_at(record["unknown"]) == document.unknown()
    pages = record["pages"]
    assert [0, *(page["end"] for page in pages)] == [*(page["start"] for page in pages), len(text)]
    for token in range(reading.body_end):
        page = pages[reading.page[token] - 1]
        assert page["start"] <= layout.starts[token] < layout.ends[token] <= page["end"]


@pytest.mark.parametrize("without", [(), ("boxes",), ("boxes", "text"), ("start", "end", "text")])
@given(document=documents(), with_text=st.booleans())
def test_jsonl_comes_back_on_the_same_tokens(document, without, with_text):
    (record,), _ = written(document, "jsonl", lambda folder: read_lines(folder / "documents.jsonl"))
    record["entities"] = [{key: one[key] for key in one if key not in without} for one in record["entities"]]
    if not with_text and "start" not in without:
        del record["text"]
    placed = place_record(parse_record(record), document.filing, [kind.name for kind in TYPES.values()])
    assert placed.refused == placed.notes == []
    assert sorted((entity.label, start, end) for entity, start, end in placed.entities) == spans_of(document)
    assert {pk: placed.checked.get(kind.name, []) for pk, kind in TYPES.items()} == document.checked


@pytest.mark.parametrize("format", ["huggingface", "layoutlm"])
@given(document=documents())
def test_rows_hold_only_known_tokens_and_whole_entities(format, document):
    def read(folder):
        return [
            (ids, rows_in(folder / part, "train.jsonl"), json.loads((folder / part / "labels.json").read_text()))
            for ids, part in (((1, 2), ""), ((3,), "passages"))
        ]

    layers, tally = written(document, format, read, max_tokens=10)
    reading, labels = document.reading, 0
    for type_ids, rows, names in layers:
        tags = [*true_tags(document, type_ids), "O"]
        for row in rows:
            words, start = row.get("tokens") or row["words"], int(row["id"].split("-")[1])
            end = start + len(words)
            assert words == reading.words[start:end]
            assert [names[tag] for tag in row["ner_tags"]] == tags[start:end]
            assert not any((tags[edge] or "").startswith("I-") for edge in (start, end))
            assert len(words) <= 10 or all(tag.startswith("I-") for tag in tags[start + 1 : end])
            labels += sum(tag.startswith("B-") for tag in tags[start:end])
            if format == "layoutlm":
                assert np.abs(np.array(row["bboxes"]) - 1000 * reading.box[start:end]).max() <= 0.51
                assert set(reading.page[start:end]) == {row["page"]}
    assert labels == tally.labels.total() == len(document.labels) - tally.not_held.total()


@given(documents())
def test_conll_says_what_the_rows_say(document):
    text, _ = written(document, "conll", lambda folder: (folder / "train.conll").read_text())
    rows, _ = written(document, "huggingface", lambda folder: rows_in(folder, "train.jsonl"))
    names = ["O", "B-PERSON", "I-PERSON", "B-Société_𝔄", "I-Société_𝔄"]
    expected = [
        [part, names[tag + (tag % 2 if index else 0)]]
        for row in rows
        for word, tag in zip(row["tokens"], row["ner_tags"], strict=True)
        for index, part in enumerate(word.split())
    ]
    assert [line.split() for line in text.splitlines()[1:] if line] == expected
    assert "\n\nI-" not in text


@settings(max_examples=30)
@given(documents())
def test_spacy(document):
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    def read(folder):
        names = ("train.spacy", "passages/train.spacy")
        return [list(DocBin().from_disk(folder / name).get_docs(Vocab())) for name in names]

    (docs, span_docs), _ = written(document, "spacy", read, max_tokens=10)
    reading = document.reading
    found = [
        (token.text, bool(token.whitespace_), f"{token.ent_iob_}-{token.ent_type_}".strip("-"))
        for doc in docs
        for token in doc
        if token.ent_iob_
    ]
    truth = zip(reading.words, reading.space.tolist(), true_tags(document, (1, 2)), strict=True)
    assert found == [token for token in truth if token[2]]
    risks = [reading.text(label.start, label.end) for label in document.labels if label.type_id == 3]
    spans = [span for doc in span_docs for span in doc.spans["sc"]]
    assert {span.text for span in spans} <= set(risks) and {span.label_ for span in spans} <= {"RISK"}
    if document.known[3] == [(0, len(reading))]:
        assert [span.text for span in spans] == risks
    assert sum(map(len, span_docs)) <= ranges.size(document.known[3])


@given(documents())
def test_label_studio_comes_back_on_the_same_tokens(document):
    (task,), _ = written(document, "label-studio", lambda folder: json.loads((folder / "tasks.json").read_text()))
    assert ("annotations" in task) == (document.unknown() == [])
    task.setdefault("annotations", task.get("predictions", []))
    placed = place_record(parse_task(task), document.filing, [])
    assert sorted((entity.label, start, end) for entity, start, end in placed.entities) == spans_of(document)


@settings(max_examples=20)
@given(documents())
def test_tables(document):
    values = [document.reading.text(label.start, label.end) for label in document.labels]
    text, _ = written(document, "csv", lambda folder: (folder / "values.csv").read_text("utf-8-sig"))
    assert [row["value"].removeprefix("'") for row in csv.DictReader(text.splitlines())] == values
    book, _ = written(document, "xlsx", lambda folder: openpyxl.load_workbook(folder / "values.xlsx"))
    assert [(row[7].value, row[7].data_type) for row in book.active.iter_rows(2)] == [(one, "s") for one in values]


KEYS = (
    "document entities label boxes page box start end text unknown checked types data annotations result type value x"
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 3) | st.floats(-1, 2) | st.sampled_from(["", "a.png", "labels"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5),
)


@given(JSON, JSON, JSON)
def test_any_json_is_understood_or_refused(first, second, third):
    region = {"type": "rectanglelabels", "value": third}
    for parse, value in (
        (parse_record, first),
        (parse_record, {"document": "a", "entities": [first, {"label": "X", "boxes": second}], "checked": third}),
        (parse_task, {"data": first, "annotations": second}),
        (parse_task, {"data": {"image": "a.png"}, "annotations": [{"result": [second, region]}]}),
    ):
        try:
            assert isinstance(parse(value).name, str)
        except (BadRecord, Refusal) as fault:
            assert str(fault)
