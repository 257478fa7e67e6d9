"""What an export is asked to hold."""

import math
import shlex
from dataclasses import dataclass, fields
from typing import NamedTuple

from annexa.errors import Refusal

SIDES = ("train", "dev", "test")
DEFAULT_SHARES = (80, 10, 10)
SOURCES = {
    "all": "People's and propagated",
    "people": "People's only",
    "audit": "The audit's only",
}


class Format(NamedTuple):
    title: str
    purpose: str
    writer: str
    suffixes: tuple[str, ...]  # an output that ends in one of these is a single file
    for_training: bool = False  # cut into passages, and split unless told otherwise
    one_file: bool = False
    table: bool = False
    with_images: bool = False


FORMATS = {
    "jsonl": Format(
        "Annexa JSON Lines", "Everything, and imports again", "jsonl.JsonLines", (".jsonl",), one_file=True
    ),
    "spacy": Format("spaCy", "DocBin files for spacy train", "docbin.DocBins", (".spacy",), for_training=True),
    "huggingface": Format(
        "Hugging Face", "Tokens and tags for datasets", "huggingface.TokenRows", (".jsonl", ".json"), for_training=True
    ),
    "layoutlm": Format(
        "LayoutLM",
        "Page images, words and boxes",
        "huggingface.PageRows",
        (".jsonl", ".json"),
        for_training=True,
        with_images=True,
    ),
    "conll": Format("CoNLL", "IOB2, one token a line", "conll.Conll", (".conll", ".txt", ".iob"), for_training=True),
    "label-studio": Format(
        "Label Studio", "Tasks, page images and a config", "label_studio.Tasks", (".json",), with_images=True
    ),
    "csv": Format("CSV", "A table of the values", "tables.Csv", (".csv",), one_file=True, table=True),
    "xlsx": Format("Excel", "A workbook of the values", "tables.Workbook", (".xlsx",), one_file=True, table=True),
}


@dataclass(frozen=True)
class ExportOptions:
    format: str
    source: str = "all"
    least_confidence: float = 0.0
    types: tuple[str, ...] = ()  # empty means all, here and below
    leave_out: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    clusters: tuple[int, ...] = ()
    split: tuple[int, ...] | None = None  # percentages; () for no split; None for the format's default
    seed: int = 0
    propagated_in_test: bool = False
    cap: int = 0  # copies of near-identical passages; 0 keeps all
    max_tokens: int = 200
    wide: bool = False
    image_url: str = "/data/local-files/?d="

    def __post_init__(self) -> None:
        for name in ("types", "leave_out", "languages", "clusters", "split"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, tuple(getattr(self, name)))
        if self.format not in FORMATS:
            raise Refusal(f"There is no format '{self.format}'. The formats are: {', '.join(FORMATS)}.")
        if self.source not in SOURCES:
            raise Refusal(f"There is no source '{self.source}'. The sources are: {', '.join(SOURCES)}.")
        if math.isnan(self.least_confidence) or not 0 <= self.least_confidence <= 1:
            raise Refusal("The least confidence is a number from 0 to 1, such as 0.95.")
        if self.split and (len(self.split) != len(SIDES) or min(self.split) < 0 or sum(self.split) != 100):
            raise Refusal("A split is three percentages that add up to 100, such as 80/10/10.")
        if self.cap < 0 or self.max_tokens < 10:
            raise Refusal("The cap cannot be negative, and passages must be allowed at least 10 tokens.")
        if self.cap and not self.kind.for_training:
            raise Refusal(f"The cap applies to the training formats, and {self.format} is not cut into passages.")
        if self.wide and not self.kind.table:
            raise Refusal("Only csv and xlsx have a wide form.")

    @property
    def kind(self) -> Format:
        return FORMATS[self.format]

    @property
    def shares(self) -> tuple[int, ...]:
        if self.split is not None:
            return self.split
        return DEFAULT_SHARES if self.kind.for_training and self.source != "audit" else ()

    def as_command(self, project: str, output: str) -> str:
        words = ["annexa", "export", "--project", project, "--output", output]
        for field in fields(self):
            value, flag = getattr(self, field.name), "--" + field.name.replace("_", "-")
            if field.name == "split":
                words += [flag, "/".join(map(str, value))] if value else ["--no-split"] * self.kind.for_training
            elif value != field.default:
                words += [flag, *map(str, value if isinstance(value, tuple) else [] if value is True else [value])]
        return shlex.join(words)
