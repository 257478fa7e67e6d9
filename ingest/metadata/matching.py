"""Pairs the names in a metadata table with documents."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import combinations
from pathlib import PurePosixPath
from typing import NamedTuple

from ingest.readers.settings import SUFFIXES

_Keys = Callable[[str], list[str]]


class Named(NamedTuple):
    id: int
    name: str
    sha256: str


def told_apart(name: str, sha256: str) -> str:
    """The name of a file whose own name another file has taken. It is the same on every run."""
    return _marked(name, _mark(sha256))


def set_back(name: str, sha256: str) -> str:
    """The name of a refused file whose place another has taken. Rows for the old name do not find it."""
    return _marked(name, f" (earlier {sha256[:8]})")


def _marked(name: str, mark: str) -> str:
    suffix = PurePosixPath(name).suffix
    return f"{name.removesuffix(suffix)}{mark}{suffix}"


def _mark(sha256: str) -> str:
    return f" ({sha256[:8] or 'refused'})"


def _loosely(name: str) -> str:
    name = name.casefold()
    return name.rpartition(".")[0] if name.endswith(tuple(SUFFIXES)) else name


def _tails(name: str) -> list[str]:
    parts = name.split("/")
    return ["/".join(parts[start:]) for start in range(1, len(parts))]


def _itself(name: str) -> list[str]:
    return [name]


def pair_names(
    rows: Mapping[int, str],
    documents: Iterable[Named],
    *,
    tables: Mapping[int, Collection[int]] | None = None,
    same_as: Mapping[int, int] | None = None,
    refused: Collection[int] = (),
) -> tuple[dict[int, int], set[int]]:
    """Returns the document of each row that has one, and the rows that have none because several fit.

    A row may differ from its document in case, lack the extension, or have more or fewer folders in front.
    `tables` has the tables in which each row stood, if there were several. `same_as` has each duplicate's document.
    """
    pairs: dict[int, int] = {}
    ambiguous: set[int] = set()
    holders: dict[int, list[int]] = {}
    first = same_as or {}
    documents = list(documents)
    as_given = {pk: name.replace(_mark(sha256), "") for pk, name, sha256 in documents}
    renamed = {pk: name for pk, name, _ in documents if name != as_given[pk]}
    # A failed upload, or a copy under a name that was taken, leaves a row with the document that has it.
    yielding = {*refused, *(renamed.keys() & first.keys())}

    def rivals(row: int, other: int) -> bool:
        """Whether they mean different files. Only different tables spell one name in two ways."""
        if not tables or not set(tables[row]).isdisjoint(tables[other]):
            return True
        shorter, longer = sorted((f"/{_loosely(rows[row])}", f"/{_loosely(rows[other])}"), key=len)
        return not longer.endswith(shorter)

    def free(document: int, row: int) -> bool:
        return document not in holders or not any(rivals(row, other) for other in holders[document])

    def narrowed(fitting: Sequence[int], row: int) -> Sequence[int]:
        """One name for each of the files that the row may mean."""
        fitting = [pk for pk in fitting if pk not in yielding] or fitting
        fitting = [pk for pk in fitting if free(first.get(pk, pk), row)] or fitting
        return list({first.get(pk, pk): pk for pk in sorted(fitting, key=lambda pk: (pk not in first, -pk))}.values())

    def pair(
        row_names: Mapping[int, str], names: Mapping[int, str], row_keys: _Keys = _itself, keys: _Keys = _itself
    ) -> None:
        by_key = defaultdict(list)
        for document, name in names.items() if row_names else ():
            for key in keys(name):
                by_key[key].append(document)
        claims = defaultdict(list)
        for row, name in row_names.items():
            # The longest key that finds anything decides.
            for key in row_keys(name):
                if fitting := [document for document in by_key.get(key, ()) if free(document, row)]:
                    if len(fitting) > 1 and len(fitting := list(narrowed(fitting, row))) > 1:
                        ambiguous.add(row)
                    else:
                        claims[fitting[0]].append(row)
                    break
        for document, claimants in claims.items():
            if len(claimants) > 1 and any(rivals(*two) for two in combinations(claimants, 2)):
                ambiguous.update(claimants)
            else:
                holders.setdefault(document, []).extend(claimants)
                pairs.update(dict.fromkeys(claimants, document))

    def left(spelt: Callable[[str], str] = str) -> dict[int, str]:
        return {row: spelt(name) for row, name in rows.items() if row not in pairs and row not in ambiguous}

    # Of two different files of one name, nothing tells which a row means until the other has a row of its own.
    pair(left(), renamed)
    pair(left(), as_given)
    loose = {pk: _loosely(name) for pk, name in as_given.items()}
    pair(left(_loosely), loose)
    pair(left(_loosely), loose, keys=_tails)
    pair(left(_loosely), loose, row_keys=_tails)
    return pairs, ambiguous
