"""The gradient-boosted trees and trigram weights, kept as plain JSON and evaluated with NumPy."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import orjson

from ingest.headings.evidence import Evidence
from ingest.headings.pieces import Floats, Indices
from ingest.headings.wording import hash_trigrams
from ingest.readers.errors import MissingTool

SHIPPED = Path(__file__).with_name("model.json")
WORDING = "wording"
# Goes up when the layout or the evidence changes, since older models then mean something else.
FORMAT = 1
_BATCH = 512


@dataclass(frozen=True)
class Model:
    """Every tree is complete and stored level by level: the children of node n are 2n + 1 and 2n + 2."""

    names: list[str]  # of the evidence, with WORDING for the trigrams' score
    trigram_weights: Floats
    split_on: Indices  # trees × inner nodes, as places in `names`
    split_at: Floats  # values above it go to the second child
    leaves: Floats  # trees × leaves; a block's leaves add up to its log-odds

    def log_odds(self, evidence: Evidence) -> Floats:
        rows, buckets, values = hash_trigrams(evidence.titles)
        wording = np.bincount(rows, self.trigram_weights[buckets] * values, len(evidence.titles))
        columns = evidence.columns | {WORDING: wording}
        table = np.array([columns[name] for name in self.names], np.float64).T
        return np.concatenate([self.add_up(table[start : start + _BATCH]) for start in range(0, len(table), _BATCH)])

    def add_up(self, table: Floats) -> Floats:
        """Walk all trees for all rows at once."""
        trees, inner = self.split_on.shape
        values, rows = table.ravel(), np.arange(len(table))[:, None] * table.shape[1]
        roots, node = np.arange(trees) * inner, np.zeros((len(table), trees), np.intp)
        for _ in range(inner.bit_length()):
            at = roots + node
            node = 2 * node + 1 + (values.take(rows + self.split_on.take(at)) > self.split_at.take(at))
        return self.leaves.take(np.arange(trees) * (inner + 1) + node - inner).sum(axis=1)

    def save(self, path: Path) -> None:
        path.write_bytes(orjson.dumps({"format": FORMAT} | vars(self), option=orjson.OPT_SERIALIZE_NUMPY))


def current_model() -> Model:
    # Not a Django setting, since the reading processes run without Django.
    return load_model(Path(os.environ.get("ANNEXA_HEADING_MODEL") or SHIPPED))


@cache
def load_model(path: Path) -> Model:
    try:
        saved = orjson.loads(path.read_bytes())
        if saved["format"] != FORMAT:
            raise ValueError
        arrays = (np.array(saved[name]) for name in ("trigram_weights", "split_on", "split_at", "leaves"))
        return Model(saved["names"], *arrays)
    except OSError as error:
        raise MissingTool(f"Cannot read the heading model {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise MissingTool(
            f"{path} is not a heading model of this version. 'annexa train-headings' makes one."
        ) from error
