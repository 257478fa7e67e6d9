"""What goes into the engine and what comes out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ingest.reading import Filing
from labeling.ranges import Ranges


class Mark(NamedTuple):
    type_id: int
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Case:
    """A document, where it stands among the clusters, and what people have said of it."""

    id: int
    filing: Filing
    cluster: int | None = None
    author: int | None = None
    labels: Sequence[Mark] = ()
    rejections: Sequence[Mark] = ()
    checked: dict[int, Ranges] = field(default_factory=dict)
    left_out: Ranges = field(default_factory=list)


class Origin(NamedTuple):
    """A person's label in a source."""

    document_id: int
    start: int
    end: int


class Guess(NamedTuple):
    type_id: int
    start: int
    end: int
    confidence: float
    odd_shape: bool
    origin: Origin | None


class Lead(NamedTuple):
    """An unknown passage that may hold an entity."""

    start: int
    end: int
    score: float
    type_id: int | None
    wording: int


@dataclass
class Findings:
    guesses: list[Guess] = field(default_factory=list)
    known: dict[int, Ranges] = field(default_factory=dict)
    leads: list[Lead] = field(default_factory=list)
