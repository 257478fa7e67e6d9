"""What the sources' counts say of one token: whether a label starts there, ends there, or holds it."""

from collections.abc import Sequence

import numpy as np

from labeling.propagation import views
from labeling.propagation.arrays import Floats, Ints, logit, mix, spread
from labeling.propagation.context import Context
from labeling.propagation.kinship import Kin
from labeling.propagation.lessons import Lessons
from labeling.propagation.spans import Evidence
from labeling.propagation.tallies import Chain, Rate, Tally
from labeling.propagation.views import View

RARE = 0.01


class Question:
    """How likely a token is to have an outcome for a type, in the light of several views."""

    def __init__(
        self, name: str, sources: Context, lessons: Lessons, kin: Kin, outcomes: Ints, scopes: dict[View, Sequence[str]]
    ) -> None:
        """Each view is counted over all sources, and again within each of its scopes, which are fields of `Kin`."""
        self._name, self._scopes = name, scopes
        tokens = lessons.taught
        facts = (outcomes[tokens], lessons.checked[tokens], lessons.group)
        self._base = Chain(views.kind(sources, tokens), *facts)
        self._chains: dict[tuple[View, str], Chain] = {}
        for view in scopes:
            self._chains[view, ""] = chain = Chain(view(sources, tokens), *facts)
            for scope in scopes[view]:
                doubted = tokens[chain.open_rows]
                keys = _within(scope, view(sources, doubted), sources, kin, doubted)
                self._chains[view, scope] = Chain(keys, outcomes[doubted], lessons.checked[doubted], lessons.group)

    def tally(self, view: View, level: int) -> Tally:
        return self._chains[view, ""].tallies[level]

    def ask(self, context: Context, kin: Kin, tokens: Ints, types: Ints) -> Evidence:
        """Log-odds: the base rate's, each view's against that, and each scope's against its view's."""
        tokens, row = np.unique(tokens, return_inverse=True)
        base = self._base.chance(views.kind(context, tokens), row, types, RARE)
        closeness = kin.closeness[context.layout.document[tokens]].astype(np.float32)[row]
        evidence = {self._name: logit(base)}
        for view, scopes in self._scopes.items():
            name, levels = f"{self._name}_{view.__name__}", view(context, tokens)
            chance = self._chains[view, ""].chance(levels, row, types, base)
            evidence[name] = logit(chance) - evidence[self._name]
            # However sure the whole project is, a template's own sources can still speak.
            chance = np.clip(chance, 0.02, 0.9)
            for scope in scopes:
                own = self._chains[view, scope].chance(_within(scope, levels, context, kin, tokens), row, types, chance)
                evidence[f"{name}_{scope}"] = (logit(own) - logit(chance)) * closeness
        return evidence


def _within(scope: str, levels: list[Ints], context: Context, kin: Kin, tokens: Ints) -> list[Ints]:
    group = getattr(kin, scope)[context.layout.document[tokens]]
    return [mix(keys, group) for keys in levels[1:]]


class Cues:
    """The words near a start in any order, for wording that no source has as such."""

    def __init__(self, sources: Context, lessons: Lessons) -> None:
        tokens = lessons.taught[~sources.is_wording[lessons.taught] | (lessons.starting[lessons.taught] >= 0)]
        self._base = Chain(
            views.kind(sources, tokens), lessons.starting[tokens], lessons.checked[tokens], lessons.group
        )
        self._tallies = {
            side: Tally(keys, lessons.starting[tokens[rows]], lessons.checked[tokens[rows]], lessons.group)
            for side, rows, keys in views.cues(sources, tokens)
        }

    def ask(self, context: Context, tokens: Ints, types: Ints) -> Evidence:
        tokens, row = np.unique(tokens, return_inverse=True)
        base = self._base.chance(views.kind(context, tokens), row, types, RARE)
        evidence: Evidence = {}
        for side, rows, keys in views.cues(context, tokens):
            bounds = np.searchsorted(rows, np.arange(len(tokens) + 1))
            span, cue = spread(bounds[row], bounds[row + 1])
            hits, trials = self._tallies[side].counts(keys, cue, types[span])
            lift = np.bincount(span, np.log((hits / base[span] + 2) / (trials + 2)), len(row))
            # Neighbouring words are far from independent.
            evidence[f"cues_{side}"] = lift / np.sqrt(np.bincount(span, trials > 0, len(row)) + 1)
        return evidence


class Edges:
    """The chance that a label which holds a token goes no further on one side."""

    def __init__(self, view: View, sources: Context, lessons: Lessons, stops: Ints) -> None:
        self._view = view
        tokens = np.flatnonzero(lessons.inside >= 0)
        levels = _by_type(view(sources, tokens), lessons.inside[tokens])
        self._rate = Rate(levels, stops[tokens] >= 0)

    def chance(self, context: Context, tokens: Ints, types: Ints) -> Floats:
        return self._rate.chance(_by_type(self._view(context, tokens), types), 0.4).clip(0.003, 0.997)


def _by_type(levels: list[Ints], types: Ints) -> list[Ints]:
    """What holds for all types comes first, since a type may have few labels."""
    return [levels[0], *(mix(keys, types) for keys in levels)]
