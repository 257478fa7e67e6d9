"""Keeps clusters' and sub-clusters' ids, and so their names and links, when documents are regrouped."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping

from clustering.corrections import Documents, Partition

# The least overlap at which a group counts as a retired one come back.
_COMEBACK = 0.5


def keep_ids(
    new: Partition, old: Mapping[int, int], named: Collection[int], retired: Mapping[int, Documents]
) -> dict[Hashable, int]:
    """The id that each new group takes over, if any: that of the present or retired group it overlaps most.

    Where a named group merges with an unnamed one, the name's id lives on.
    """
    known = {document: label for document, label in new.items() if document in old}
    sizes = Counter(known.values())
    shared = Counter((label, old[document]) for document, label in known.items())
    old_sizes = Counter(old[document] for document in known)
    for pk, documents in retired.items():
        labels = [known[document] for document in documents if document in known]
        shared.update((label, pk) for label in labels)
        old_sizes[pk] = len(labels)
    overlap = {(label, pk): count / (sizes[label] + old_sizes[pk] - count) for (label, pk), count in shared.items()}

    ids: dict[Hashable, int] = {}
    taken = set()
    best_first = sorted(overlap, key=lambda pair: (-overlap[pair], pair[1] in retired, pair[1]))
    for label, pk in best_first:
        if label not in ids and pk not in taken and (pk not in retired or overlap[label, pk] >= _COMEBACK):
            ids[label] = pk
            taken.add(pk)
    for label, pk in best_first:
        mostly_there = 2 * shared[label, pk] > old_sizes[pk]
        if pk in named and pk not in taken and mostly_there and ids[label] not in named and ids[label] not in retired:
            ids[label] = pk
            taken.add(pk)
    return ids
