"""Fits propagation's default weights to labelled sets, and prints them as labeling/propagation/weights.py.

    python -m benchmarks.propagation_weights HOME... [--strangers HOME]

Every document of each home's project is finished. Models learn from one document up to a few dozen and label the
others. The strangers are documents of another kind, in which nothing should be found.
"""

import argparse
import json
import multiprocessing
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.harness import enter_home
from labeling.propagation import weights
from labeling.propagation.arrays import Flags, mix, sigmoid
from labeling.propagation.calibration import judge
from labeling.propagation.documents import Case
from labeling.propagation.layout import Layout
from labeling.propagation.lessons import Lessons
from labeling.propagation.model import Model, Survey
from labeling.propagation.spans import Evidence, Spans, Weights, weigh
from labeling.propagation.vocabulary import Vocabulary

SOURCE_COUNTS = (1, 1, 1, 1, 2, 3, 5, 10, 10, 15, 15, 30)
TARGETS, STRANGERS, STRANGER_TOKENS = 70, 8, 1500
LABELS_PER_SET = 900
RIDGE = 3
# Evidence may count only in the direction that its name promises, except for these.
AGAINST = (
    "passes_end",
    "passes_start",
    "breaks",
    "fixed",
    "too_",
    "open_",
    "mixed",
    "cuts",
    "lacks",
    "loose",
    "outdone",
    "echo_as",
)
EITHER_WAY = ("bias", "start", "end", "inside", "frame", "outline", "text", "whole_lines", "own_high", "usual")


@dataclass
class Episode:
    model: Model
    survey: Survey
    truth: Lessons
    spans: Spans
    weight: float = 1


def load(home: Path) -> list[Case]:
    enter_home(home)
    from annexa.models import Project
    from labeling.propagation.loading import Holdings

    holdings = Holdings(Project.objects.get())
    return list(holdings.cases(holdings.entries))


def episodes(cases: list[Case], strangers: list[Case]) -> list[Episode]:
    type_ids = sorted({mark.type_id for case in cases for mark in case.labels})
    vocabulary, found = Vocabulary(case.filing for case in cases[:300]), []
    sizes = Counter(case.cluster for case in cases)
    for seed, count in enumerate(SOURCE_COUNTS):
        order, turns = random.Random(seed).sample(cases, len(cases)), Counter[int | None]()
        if seed % 2:
            # As selection does: the large clusters first, and each in turn.
            order.sort(
                key=lambda case: turns.update([case.cluster]) or -sizes[case.cluster] / (5 * turns[case.cluster] - 4)
            )
        sources, rest = order[:count], random.Random(seed).sample(order[count:], len(order) - count)
        related = {case.cluster for case in sources}
        targets = [case for place, case in enumerate(rest) if count > 2 or case.cluster in related or place % 4 == 0]
        unlike = [
            replace(case, cluster=None, author=None, checked={kind: [(0, STRANGER_TOKENS)] for kind in type_ids})
            for case in random.Random(seed).sample(strangers, min(STRANGERS, len(strangers)))
        ]
        model = Model(Layout(sources, vocabulary), type_ids)
        layout = Layout(
            [*targets[: TARGETS if count > 2 else TARGETS // 2], *unlike[: STRANGERS * (count <= 10)]], vocabulary
        )
        survey = model.survey(layout)
        starts = model.tagger.starts(survey.context, survey.kin, survey.covered.fixed)
        found.append(Episode(model, survey, Lessons(layout, type_ids), starts))
    labels = sum(len(episode.truth.start) for episode in found)
    return [replace(episode, weight=LABELS_PER_SET / labels) for episode in found]


def judge_starts(spans: Spans, truth: Lessons) -> tuple[Flags, Flags]:
    right = np.isin(mix(spans.start, spans.type), mix(truth.start, truth.type))
    return right, truth.checked[spans.start, truth.group[spans.type]]


def fit(found: list[Episode], evidence: list[Evidence], judging: Callable, former: Weights) -> dict[str, float]:
    """Logistic regression, on all right spans and a sample of the wrong ones that favours the plausible."""
    names, draws, parts = [*evidence[0], "bias"], np.random.default_rng(0), []
    for episode, pieces in zip(found, evidence, strict=True):
        right, telling = judging(episode.spans, episode.truth)
        share = np.where(right, 1, np.clip(100 * sigmoid(weigh(pieces, former)), 0.03, 1))
        kept = telling & (draws.random(len(share)) < share)
        parts.append(np.column_stack([*pieces.values(), np.ones(len(kept)), right, episode.weight / share])[kept])
    rows = np.concatenate(parts)
    table, right, weight = rows[:, :-2], rows[:, -2], rows[:, -1]
    mean = np.append(np.average(table[:, :-1], 0, weight), 0)
    scale = np.sqrt(np.average((table - mean) ** 2, 0, weight)) + 1e-6
    table, ridge = (table - mean) / scale, RIDGE * (np.array(names) != "bias")

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        score = table @ values
        total = weight @ (np.logaddexp(0, score) - right * score) + ridge @ values**2 / 2
        return total, table.T @ (weight * (sigmoid(score) - right)) + ridge * values

    bounds = [(None, None) if n in EITHER_WAY else (None, 0) if n.startswith(AGAINST) else (0, None) for n in names]
    values = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", bounds=bounds).x / scale
    values[-1] -= values @ mean
    return {name: value for name, value in zip(names, values.round(2).tolist(), strict=True) if value or name == "bias"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("homes", type=Path, nargs="+")
    parser.add_argument("--strangers", type=Path)
    options = parser.parse_args()
    # A process can enter only one home.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        sets = pool.map(load, options.homes, chunksize=1)
        strangers = pool.apply(load, [options.strangers]) if options.strangers else []
    strangers = [replace(case, left_out=[(STRANGER_TOKENS, len(case.filing.reading))]) for case in strangers]
    found = [episode for cases in sets for episode in episodes(cases, strangers)]

    def refit(name: str, evidence: list[Evidence], judging: Callable = judge) -> None:
        """In place, since each stage picks the next one's spans."""
        held = getattr(weights, name)
        fitted = fit(found, evidence, judging, held)
        held.clear()
        held.update(fitted)
        print(f"\n{name} = {json.dumps(fitted, indent=4)[:-2]},\n}}")

    print(f'"""{weights.__doc__}"""')
    refit("START", [one.spans.evidence for one in found], judge_starts)
    for one in found:
        one.spans = one.model.tagger.spans(one.survey.context, one.survey.kin, one.survey.covered.fixed, one.spans)
    refit("FIRST_LOOK", [one.spans.evidence for one in found])
    for one in found:
        one.spans = one.model.shortlist(one.survey, one.spans).spans
    refit("SECOND_LOOK", [one.spans.evidence for one in found])
    refit("IN_DOCUMENT", [one.model.in_document(one.survey, one.spans, weights.SECOND_LOOK) for one in found])


if __name__ == "__main__":
    main()
