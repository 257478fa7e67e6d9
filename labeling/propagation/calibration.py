"""Fits the weights to a project: sources are labelled from the other sources, and compared with people's labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from labeling.propagation.arrays import Flags, Floats, mix, range_sums, sigmoid
from labeling.propagation.documents import Case
from labeling.propagation.layout import Layout
from labeling.propagation.lessons import Lessons
from labeling.propagation.model import Model, Survey
from labeling.propagation.spans import Calibration, Evidence, Spans, Weights, value_keys, weigh
from labeling.propagation.vocabulary import Vocabulary
from labeling.propagation.weights import IN_DOCUMENT, SECOND_LOOK

FOLDS = 5
LEAST_SOURCES = 3
ENOUGH_LABELS = 300
MOST_TOKENS = 40_000
# How firmly the default weights hold. Each is worth about four times that many doubtful spans.
SECOND_LOOK_FIRMNESS = 80
FIRMNESS = 25
STEPS = 12
SURE = 0.9
FIRST_RELIABILITY = 0.96
RELIABILITY_FIRMNESS = 50


@dataclass(frozen=True)
class _Trial:
    model: Model
    survey: Survey
    spans: Spans
    right: Flags
    telling: Flags


def calibrate(sources: Sequence[Case], vocabulary: Vocabulary, type_ids: Sequence[int]) -> Calibration:
    sample = [case for case in sources if any(case.checked.get(type_id) for type_id in type_ids)]
    sizes = accumulate((int(case.filing.in_annex.sum()) for case in sample), initial=0)
    sample = [case for case, before in zip(sample, sizes, strict=False) if before < MOST_TOKENS]
    trials: list[_Trial] = []
    for fold in range(min(FOLDS, len(sample)) if len(sample) >= LEAST_SOURCES else 0):
        taught = Layout([case for place, case in enumerate(sample) if place % FOLDS != fold], vocabulary)
        held_out = Layout(sample[fold::FOLDS], vocabulary)
        if taught.size and held_out.size and (model := Model(taught, type_ids)).has_labels:
            survey = model.survey(held_out)
            spans = model.shortlist(survey, model.candidates(survey)).spans
            trials.append(_Trial(model, survey, spans, *judge(spans, Lessons(held_out, type_ids))))
        if sum(trial.right.sum() for trial in trials) >= ENOUGH_LABELS:
            break
    if not any(trial.telling.any() for trial in trials):
        return Calibration(SECOND_LOOK, IN_DOCUMENT, FIRST_RELIABILITY)
    second_look = _refit([trial.spans.evidence for trial in trials], trials, SECOND_LOOK, SECOND_LOOK_FIRMNESS)
    evidence = [trial.model.in_document(trial.survey, trial.spans, second_look) for trial in trials]
    in_document = _refit(evidence, trials, IN_DOCUMENT, FIRMNESS)
    return Calibration(second_look, in_document, _reliability(evidence, trials, in_document))


def judge(spans: Spans, truth: Lessons) -> tuple[Flags, Flags]:
    """Which spans are right, and of which people's work says anything.

    An unlabelled mention of a value that has its label elsewhere in the document is no mistake to learn from.
    """
    layout, group = truth.layout, truth.group[spans.type]
    right = np.isin(mix(spans.start, spans.end, spans.type), mix(truth.start, truth.end, truth.type))
    values = [value_keys(layout, one.start, one.end, one.type) for one in (spans, truth)]
    mention = np.isin(values[0], values[1]) & (range_sums(truth.inside >= 0, spans.start, spans.end) == 0)
    return right, truth.checked[spans.start, group] & truth.checked[spans.end - 1, group] & ~mention


def _reliability(evidence: list[Evidence], trials: list[_Trial], weights: Weights) -> float:
    """The share of sure labels that were right, against the share promised. It has to be earned."""
    right = promised = 0.0
    for pieces, trial in zip(evidence, trials, strict=True):
        chance = sigmoid(weigh(pieces, weights))
        sure = trial.telling & (chance >= SURE)
        right, promised = right + trial.right[sure].sum(), promised + chance[sure].sum()
    kept = min(right, promised) + FIRST_RELIABILITY * RELIABILITY_FIRMNESS
    return round(kept / (promised + RELIABILITY_FIRMNESS), 3)


def _refit(evidence: list[Evidence], trials: list[_Trial], defaults: Weights, firmness: float) -> Weights:
    """Logistic regression by Newton's method, drawn towards the defaults."""
    tables = [
        np.column_stack([pieces.get(name, np.ones(len(trial.right))) for name in defaults])[trial.telling]
        for pieces, trial in zip(evidence, trials, strict=True)
    ]
    table, right = np.concatenate(tables), np.concatenate([trial.right[trial.telling] for trial in trials])
    prior = np.array(list(defaults.values()))

    def doubt(weights: Floats) -> Floats:
        return sigmoid(table @ weights) * sigmoid(-table @ weights)

    # A change costs what it does to the doubtful spans' scores: to their spread, and to their mean.
    mean = np.average(table, 0, doubt(prior) + 1e-3)
    spread = np.average((table - mean) ** 2, 0, doubt(prior) + 1e-3) + 0.02
    hold = firmness * np.diag(spread * [name != "bias" for name in defaults]) + FIRMNESS * np.outer(mean, mean)
    weights = prior.copy()
    for _ in range(STEPS):
        slope = table.T @ (sigmoid(table @ weights) - right) + hold @ (weights - prior)
        weights -= 0.7 * np.linalg.solve((table.T * doubt(weights)) @ table + hold, slope)
    return dict(zip(defaults, weights.round(3).tolist(), strict=True))
