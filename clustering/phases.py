"""Joins documents into groups: the paper's phases I and III.

Each function takes rows of which the first `standing` are groups from an earlier run. Those take in new rows, but
never one another. It returns each row's group, numbered in order of first appearance.
"""

from collections.abc import Callable

import numpy as np

from clustering.similarity import Indices, Neighbours, Profiles, mean_size

_FIRST_BATCH = 128
_LARGEST_BATCH = 1024


def gather(
    rows: Profiles,
    standing: int,
    threshold: float,
    on_progress: Callable[[int], None] = lambda done: None,
    largest_batch: int = _LARGEST_BATCH,
) -> Indices:
    """Phase I: each document joins the most similar group, or starts one.

    A batch is scored against the groups as they were before it. With batches of one, this is the paper's loop.
    """
    labels = np.arange(len(rows))
    groups = rows.take(labels[:standing])
    start, batch_size = standing, min(_FIRST_BATCH, largest_batch)
    while start < len(rows):
        batch = np.arange(start, min(start + batch_size, len(rows)))
        documents = rows.take(batch)
        matches = documents.similar(groups, threshold).best()
        labels[batch[matches.rows]] = matches.columns
        unmatched = np.delete(batch, matches.rows)
        labels[unmatched] = len(groups) + _gather_in_turn(rows.take(unmatched), threshold)
        start, batch_size = start + batch_size, min(2 * batch_size, largest_batch)
        if start < len(rows):
            groups = groups.extended(documents).summed(np.concatenate([np.arange(len(groups)), labels[batch]]))
        on_progress(int(batch[-1]) + 1 - standing)
    return labels


def _gather_in_turn(documents: Profiles, threshold: float) -> Indices:
    """χ's numerator and a group's size are both means over its documents, so one product serves the whole loop."""
    shared = documents.shared(documents).toarray()
    labels = np.zeros(len(documents), np.intp)
    members, summed_sizes, summed_shares = np.zeros(len(documents)), np.zeros(len(documents)), np.zeros_like(shared)
    count = 0
    for row, size in enumerate(documents.sizes):
        similarity = summed_shares[:count, row] / mean_size(summed_sizes[:count], members[:count] * size)
        label = int(similarity.argmax()) if count and similarity.max() >= threshold - 1e-9 else count
        count = max(count, label + 1)
        labels[row] = label
        members[label] += 1
        summed_sizes[label] += size
        summed_shares[label] += shared[row]
    return labels


def merge(groups: Profiles, standing: int, threshold: float, neighbours: Neighbours, cleaning: bool = True) -> Indices:
    """Phase III: similar groups merge, the most similar first, until none are left.

    Merged groups are scored again before they merge further, so that a chain cannot join unlike ends.
    """
    labels = np.arange(len(groups))
    unsettled = labels[standing:]
    while len(unsettled):
        pairs = neighbours(groups.cleaned() if cleaning else groups, unsettled, threshold).best()
        order = np.argsort(-pairs.similarity, kind="stable")
        into = _absorb(pairs.rows[order].tolist(), pairs.columns[order].tolist(), groups.documents.tolist(), standing)
        _, renumbered = np.unique(into, return_inverse=True)
        groups, labels = groups.summed(renumbered), renumbered[labels]
        unsettled = np.unique(renumbered[np.concatenate([pairs.rows, pairs.columns])])
        unsettled = unsettled[unsettled >= standing]
    return labels


def _absorb(rows: list[int], favourites: list[int], documents: list[int], standing: int) -> Indices:
    """One round of merges. A group may take in several, while they leave it at least half of the result."""
    favourite_of = dict(zip(rows, favourites, strict=True))
    taken_in: dict[int, list[int]] = {}
    absorbed = set()
    for row, favourite in zip(rows, favourites, strict=True):
        host, guest = sorted((row, favourite), key=lambda group: (group >= standing, -documents[group], group))
        if guest in absorbed or guest in taken_in or host in absorbed or favourite_of.get(guest, host) != host:
            continue
        guests = taken_in.setdefault(host, [])
        if not guests or sum(documents[group] for group in (*guests, guest)) <= documents[host]:
            guests.append(guest)
            absorbed.add(guest)
    into = np.arange(len(documents))
    for host, guests in taken_in.items():
        into[[host, *guests]] = min(host, *guests)
    return into
