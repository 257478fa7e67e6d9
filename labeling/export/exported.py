"""A document as the writers see it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from ingest.reading import Filing, Reading
from labeling.knowledge import Knowledge, Known, Span
from labeling.ranges import Ranges

if TYPE_CHECKING:
    from PIL.Image import Image


class ExportedType(NamedTuple):
    name: str
    is_passage: bool = False
    colour: str = "#888888"


Types = Mapping[int, ExportedType]


@dataclass(eq=False)
class ExportedDocument:
    id: int
    name: str
    filing: Filing
    labels: Sequence[Span] = ()  # of the exported types, by position
    known: Known = field(default_factory=dict)  # has every exported type
    checked: Known = field(default_factory=dict)  # the part of that which a person has read
    finished: bool = False
    audited: bool = False
    language: str = ""
    cluster: int | None = None
    subcluster: int | None = None
    side: str = ""
    company_id: str = ""
    company_name: str = ""
    year: int | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    # Takes pages' numbers and a width.
    page_images: Callable[[Iterable[int], int], Iterator["Image"]] | None = None

    @property
    def reading(self) -> Reading:
        return self.filing.reading

    def unknown(self) -> Ranges:
        return Knowledge([], [], self.known, self.finished).unknown(self.known, len(self.reading))
