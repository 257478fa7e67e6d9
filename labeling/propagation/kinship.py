"""Finds the source that each document resembles most."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labeling.propagation.arrays import Flags, Floats, Ints, KeyIndex, changes
from labeling.propagation.context import Context
from labeling.propagation.documents import Case
from labeling.propagation.lessons import Lessons

SAME_CLUSTER = 0.15
SAME_AUTHOR = 0.1


@dataclass(frozen=True)
class Kin:
    """For each document of a batch."""

    source: Ints  # its place among the sources
    family: Ints  # that source's cluster, numbered by its first source
    same_cluster: Flags
    closeness: Floats  # from 0 to 1: the share of wording that the two have in common, and more within a cluster


class Kinship:
    def __init__(self, sources: Context, lessons: Lessons) -> None:
        cases = sources.layout.cases
        # A barely touched document makes a poor model.
        self._weight = 0.5 + 0.5 * lessons.checked_share().max(axis=1)
        self._clusters, self._authors = _groups(cases, -1)
        first: dict[int, int] = {}
        family = [n if case.cluster is None else first.setdefault(case.cluster, n) for n, case in enumerate(cases)]
        self.of_sources = Kin(np.arange(len(cases)), np.array(family), np.ones(len(cases), bool), np.ones(len(cases)))
        documents, phrases = _phrases(sources)
        self._index = KeyIndex(np.unique(phrases))
        self._sizes = np.bincount(documents, minlength=len(cases))
        self._holders = self._index.incidence(documents, phrases, len(cases)).T.tocsr()

    def find(self, context: Context) -> Kin:
        cases = context.layout.cases
        documents, phrases = _phrases(context)
        shared = (self._index.incidence(documents, phrases, len(cases)) @ self._holders).toarray()
        likeness = shared / np.sqrt(np.outer(np.bincount(documents, minlength=len(cases)), self._sizes) + 1)
        clusters, authors = _groups(cases, -2)
        bonus = SAME_CLUSTER * (clusters[:, None] == self._clusters) + SAME_AUTHOR * (authors[:, None] == self._authors)
        source = np.argmax((likeness + bonus) * self._weight, axis=1)
        related = clusters == self._clusters[source]
        closeness = (1 - SAME_CLUSTER) * likeness[np.arange(len(cases)), source] + SAME_CLUSTER * related
        return Kin(source, self.of_sources.family[source], related, closeness)


def _groups(cases: Sequence[Case], none: int) -> tuple[Ints, Ints]:
    rows = [
        (none if case.cluster is None else case.cluster, none if case.author is None else case.author) for case in cases
    ]
    clusters, authors = np.array(rows).T
    return clusters, authors


def _phrases(context: Context) -> tuple[Ints, Ints]:
    """Each document's distinct runs of three units."""
    phrases = context.window(np.arange(len(context.symbol)), 1, 1)
    documents = context.layout.document[context.unit_start]
    order = np.argsort(phrases >> 20 << 20 | documents)
    distinct = order[changes(phrases[order], documents[order])]
    return documents[distinct], phrases[distinct]
