"""Cuts documents and queries into the same search terms, whichever database holds the index."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from ingest.masking import fold

if TYPE_CHECKING:
    from ingest.reading import Reading

# Letters and digits part company, so that "B155908" finds "B 155908".
_TERM = re.compile(r"[^\W\d_]{1,60}|\d{1,60}")
_QUERY_PART = re.compile(r'"([^"]*)"?(\*?)|([^\s"]+)')
_MOST_QUERY_CHARACTERS = 300
_SHORTEST_PREFIX = 3


class Phrase(NamedTuple):
    terms: list[str]
    open_ended: bool  # the last term is only the start of a word

    @property
    def between_spaces(self) -> str:
        """As it stands in a searchable text that has a space at each end."""
        return f" {' '.join(self.terms)}{'' if self.open_ended else ' '}"


@lru_cache(100_000)
def _terms(text: str) -> str:
    return " ".join(_TERM.findall(fold(text)))


def _terms_by_token(reading: "Reading") -> list[str]:
    words = list(reading.words)
    for start in reversed(reading.line_starts[1:-1]):
        # A word that lost its hyphen at a line's end is found whole. A hyphen that was kept parts terms, as anywhere.
        if not reading.space[start - 1] and words[start - 1][-1:].isalpha() and words[start][:1].isalpha():
            words[start - 1], words[start] = words[start - 1] + words[start], ""
    return list(map(_terms, words))


def searchable_text(reading: "Reading") -> str:
    """The terms in order, with a space between each two."""
    return " ".join(filter(None, _terms_by_token(reading)))


def first_hit(reading: "Reading", phrases: Sequence[Phrase]) -> tuple[int, int] | None:
    """The tokens at which the longest of the phrases first stands."""
    by_token = _terms_by_token(reading)
    text = f" {' '.join(filter(None, by_token))} "
    for phrase in sorted(phrases, key=lambda phrase: -len(phrase.between_spaces)):
        if (found := text.find(phrase.between_spaces)) >= 0:
            ends = list(accumulate(len(terms) + bool(terms) for terms in by_token))
            return bisect_right(ends, found), bisect_right(ends, found + len(phrase.between_spaces.strip())) + 1
    return None


def parse_query(query: str) -> list[Phrase]:
    """A document must hold all of them. Quotes make a phrase, and a final `*` stands for any ending."""
    phrases = []
    for quoted, star, word in _QUERY_PART.findall(fold(query[:_MOST_QUERY_CHARACTERS])):
        if terms := _TERM.findall(quoted or word):
            phrases.append(Phrase(terms, (bool(star) or word.endswith("*")) and len(terms[-1]) >= _SHORTEST_PREFIX))
    return phrases
