"""What one step of reading hands to the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ingest.reading import Reading


@dataclass(frozen=True)
class Unread:
    """A page that shows more than its digital text says."""

    number: int
    # Good digital text, which OCR leaves alone: a draft for each direction of writing.
    drafts: Sequence[Reading] = ()
    # The page as its digital text has it, which stands if OCR finds nothing more.
    digital: Reading | None = None


@dataclass(frozen=True)
class Finished:
    result: Any
