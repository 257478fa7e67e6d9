"""Pairs the names in a metadata table with documents."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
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


def pair_names(rows: Mapping[int, str], documents: Iterable[Named]) -> tuple[dict[int, int], set[int]]:
    """Returns the document of each row that has one, and the rows that have none because several fit.

    A row may differ from its document in case, lack the extension, or have more or fewer folders in front.
    """
    pairs: dict[int, int] = {}
    ambiguous: set[int] = set()
    rows = dict(rows)

    def pair(names: Mapping[int, str], row_keys: _Keys = _itself, document_keys: _Keys = _itself) -> None:
        taken = set(pairs.values())
        by_key = defaultdict(list)
        for document, name in names.items():
            for key in document_keys(name) if document not in taken else ():
                by_key[key].append(document)
        claims = defaultdict(list)
        for row, name in rows.items():
            if row in pairs or row in ambiguous:
                continue
            # The longest key that finds anything decides.
            fitting = next((by_key[key] for key in row_keys(name) if key in by_key), [])
            if len(fitting) > 1:
                ambiguous.add(row)
            elif fitting:
                claims[fitting[0]].append(row)
        for document, claimants in claims.items():
            if len(claimants) == 1:
                pairs[claimants[0]] = document
            else:
                ambiguous.update(claimants)

    documents = list(documents)
    as_given = {pk: name.replace(_mark(sha256), "") for pk, name, sha256 in documents}
    # Of two different files of one name, nothing tells which a row means until the other has a row of its own.
    pair({pk: name for pk, name, _ in documents if name != as_given[pk]})
    pair(as_given)
    rows = {row: _loosely(name) for row, name in rows.items()}
    loose = {pk: _loosely(name) for pk, name in as_given.items()}
    pair(loose)
    pair(loose, document_keys=_tails)
    pair(loose, row_keys=_tails)
    return pairs, ambiguous
