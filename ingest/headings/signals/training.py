"""Trains a neural signal, and finds how far it should move the trees' odds on documents that neither has seen."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, log_loss

from annexa.errors import Refusal
from annexa.progress import Progress
from ingest.headings.pieces import Flags, Floats, Indices
from ingest.headings.signals.choice import BERT, DESCRIPTION, ON, PRETRAINED_BERT, require_extra
from ingest.headings.signals.consulting import save_weighing, terms
from ingest.headings.training import Example, block_weights, family_folds, held_out_odds


class Worth(NamedTuple):
    """On the blocks that the weighing was fitted to, without the signal and with it."""

    blocks: int
    f1: tuple[float, float]
    log_loss: tuple[float, float]


class SignalTraining:
    def __init__(self, name: str, base: str | None, layers: int | None) -> None:
        """Loads the network, so that a missing one is named before any document is read."""
        require_extra(name)
        self._name = name
        if name == BERT:
            from ingest.headings.signals.bert_training import FineTuning

            self._tuning = FineTuning(base or PRETRAINED_BERT, layers)
        else:
            from ingest.headings.signals.vision import TitleRegions

            self._detector = TitleRegions.load(base or ON)

    def run(self, documents: Mapping[Path, Example], most_blocks: int, folder: Path, progress: Progress) -> Worth:
        examples = list(documents.values())
        samples = [_sample(example, most_blocks) for example in examples]

        def sampled(columns: list[np.ndarray]) -> np.ndarray:
            return np.concatenate([column[places] for column, places in zip(columns, samples, strict=True)])

        odds, depths = sampled(held_out_odds(examples)), sampled([example.depth for example in examples])
        # A sample stands for its whole document.
        shares = [len(places) / max(e.known.sum(), 1) for e, places in zip(examples, samples, strict=True)]
        counts = list(map(len, samples))
        weights = sampled(block_weights(examples)) / np.repeat(shares, counts)
        held = np.repeat(family_folds(examples) % 2 == 0, counts) | (self._name != BERT)
        if len(np.unique(depths[held] > 0)) < 2:
            raise Refusal("There are too few headings to weigh the signal by. Give more documents or more --blocks.")
        if self._name == BERT:
            from ingest.headings.signals.bert import as_values, layout_of

            texts = [e.blocks.texts[place] for e, places in zip(examples, samples, strict=True) for place in places]
            layout = np.concatenate([layout_of(e.evidence, at) for e, at in zip(examples, samples, strict=True)])
            regression, predicted = self._tuning.fit(texts, layout, depths, weights, held, progress)
            save, values = regression.save, as_values(predicted)
        else:
            rows = []
            for (path, example), places in zip(documents.items(), samples, strict=True):
                rows.append(self._detector.measure(path, example.blocks, example.evidence, places))
                progress(len(rows), len(samples), "Looking at pages")
            save, values = self._detector.save, np.concatenate(rows)
        weighing, worth = weigh(odds[held], values, depths[held] > 0, weights[held])
        (folder / DESCRIPTION).unlink(missing_ok=True)
        save(folder)
        save_weighing(folder, self._name, weighing)
        return worth


def weigh(odds: Floats, values: Floats, is_heading: Flags, weights: Floats) -> tuple[Floats, Worth]:
    """Two logistic regressions, without the signal and with it. Their difference is the shift.

    It is put on the trees' own scale, so that a signal which tells nothing moves nothing.
    """
    table, weights = terms(odds, values)[:, 1:], weights / weights.mean()
    alone, helped = (LogisticRegression().fit(part, is_heading, weights) for part in (table[:, :1], table))
    before = np.concatenate([alone.intercept_, alone.coef_[0], np.zeros(values.shape[1])])
    after = np.concatenate([helped.intercept_, helped.coef_[0]])
    if before[1] <= 0:
        raise Refusal("The documents of one family tell nothing about another's headings. Give more documents.")
    chances = alone.predict_proba(table[:, :1])[:, 1], helped.predict_proba(table)[:, 1]
    f1 = [round(float(f1_score(is_heading, each > 0.5, sample_weight=weights)), 3) for each in chances]
    loss = [round(float(log_loss(is_heading, each, sample_weight=weights)), 4) for each in chances]
    return ((after - before) / before[1]).round(3), Worth(len(odds), (f1[0], f1[1]), (loss[0], loss[1]))


def _sample(example: Example, most_blocks: int) -> Indices:
    """The known blocks of random pages. They come in whole pages, since the detector's cost is by the page."""
    page = example.evidence.page
    counts = np.bincount(page, example.known)
    order = np.random.default_rng(len(page)).permutation(np.flatnonzero(counts))
    taken = order[np.cumsum(counts[order]) - counts[order] < most_blocks]
    return np.flatnonzero(example.known & np.isin(page, taken))
