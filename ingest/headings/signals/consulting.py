"""Asks the neural signals about a filing's blocks, and turns their answers into a shift of the trees' log-odds."""

from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import orjson

from ingest.headings.blocks import Blocks
from ingest.headings.detect import examine
from ingest.headings.evidence import Evidence
from ingest.headings.model import FORMAT, current_model
from ingest.headings.pieces import Floats, Indices
from ingest.headings.signals.choice import BERT, DESCRIPTION, Choice, how_to_train, variable_of
from ingest.readers.errors import MissingTool
from ingest.reading import Filing


class Signal(Protocol):
    def measure(self, path: Path, blocks: Blocks, evidence: Evidence, places: Indices) -> Floats:
        """A row of values for each of these candidates."""


def consult(choices: Sequence[Choice], path: Path, filing: Filing, pages: Collection[int] | None = None) -> Floats:
    """What to add to each candidate's log-odds: nothing for those on other pages."""
    if not (found := examine(filing.reading, filing.page_kinds)):
        return np.zeros(0)
    blocks, evidence = found
    odds = current_model().log_odds(evidence)
    shift = np.zeros(len(odds))
    places = np.flatnonzero(~evidence.ruled_out & np.isin(evidence.page, evidence.page if pages is None else [*pages]))
    for signal, weighing in map(load_signal, choices if len(places) else ()):
        shift[places] += terms(odds[places], signal.measure(path, blocks, evidence, places)) @ weighing
    return shift


def terms(odds: Floats, values: Floats) -> Floats:
    """What a weighing has one weight for."""
    return np.column_stack([np.ones(len(odds)), odds, values])


@cache
def load_signal(choice: Choice) -> tuple[Signal, Floats]:
    """With its weighing."""
    source = Path(choice.source)
    if choice.name == BERT:
        from ingest.headings.signals.bert import DepthRegression

        weighing = _read_weighing(choice)
        return DepthRegression.load(source), weighing
    from ingest.headings.signals.vision import PACKAGED_WEIGHING, TitleRegions

    weighing = _read_weighing(choice) if (source / DESCRIPTION).is_file() else PACKAGED_WEIGHING
    return TitleRegions.load(choice.source), weighing


def save_weighing(folder: Path, name: str, weighing: Floats) -> None:
    (folder / DESCRIPTION).write_bytes(orjson.dumps({"format": FORMAT, "signal": name, "weighing": weighing.tolist()}))


def _read_weighing(choice: Choice) -> Floats:
    try:
        saved: Any = orjson.loads(Path(choice.source, DESCRIPTION).read_bytes())
        if (saved["format"], saved["signal"]) != (FORMAT, choice.name):
            raise ValueError
        return np.array(saved["weighing"], float)
    except (OSError, ValueError, KeyError, TypeError) as error:
        fault = f"{variable_of(choice.name)} is '{choice.source}', which is no {choice.name} model of this version."
        raise MissingTool(f"{fault} {how_to_train(choice.name)}") from error
