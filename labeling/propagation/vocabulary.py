"""What a word looks like, and how common it is among the project's documents, labelled or not."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import chain
from operator import methodcaller
from typing import Any
from zlib import crc32

import numpy as np

from ingest.masking import MONTH, NUMBER, mask_word, mask_words
from ingest.reading import Filing
from labeling.propagation.arrays import Flags, Ints, KeyIndex, key_of, mix

SHORTEST_MENDED = 5
# A word is taken for a slip or an inflection of one that is a letter away and this many times as common.
MENDING_RATIO = 4
_MOST_REMEMBERED = 200_000
_LONG_RUN = re.compile(r"(\D)\1+")


class Kind(IntEnum):
    NUMBER = 1
    CAPITAL = 2
    LOWER = 3
    MARK = 4


class Vocabulary:
    def __init__(self, filings: Iterable[Filing]) -> None:
        texts = [_masked(filing.reading.words) for filing in filings]
        self._total = len(texts)
        self._documents = Counter(chain.from_iterable(map(set, texts)))
        self._commonest: dict[str, str] = {}
        for word, count in sorted(self._documents.items(), key=lambda item: (-item[1], item[0])):
            if count >= MENDING_RATIO:
                for variant in _with_a_letter_less(word):
                    self._commonest.setdefault(variant, word)
        self._describe = lru_cache(_MOST_REMEMBERED)(self._describe_anew)

        keys = {word: key_of(self._mend(word)) for word in self._documents}
        phrases = [np.unique(_phrases(np.array(list(map(keys.__getitem__, words)), np.int64))) for words in texts]
        distinct, counts = np.unique(np.concatenate([np.zeros(0, np.int64), *phrases]), return_counts=True)
        self._stock_phrases = KeyIndex(distinct[self._commonness(counts) > 1])

    def describe(self, words: list[str]) -> tuple[Ints, ...]:
        """For each word: its text, the same masked and mended, its shape, its outline, its kind and its commonness."""
        places = {word: place for place, word in enumerate(dict.fromkeys(words))}
        rows = np.fromiter(map(places.__getitem__, words), np.int64, len(words))
        table = np.frombuffer(b"".join(map(self._describe, map(_zeroed, places))), np.int64).reshape(-1, 5).T
        return text_keys_of(places)[rows], *(column[rows] for column in table[:3]), *table[3:].astype(np.int8)[:, rows]

    def in_stock_phrase(self, words: Ints, opens: Flags) -> Flags:
        """Whether each masked word is one of three in a row that many documents have."""
        middle = self._stock_phrases.holds(_phrases(words)) & ~(opens | np.roll(opens, -1))
        return middle | np.roll(middle, 1) | np.roll(middle, -1)

    def _commonness(self, count: Any) -> Any:
        """0 for what at most one document has, 1 for the rare, 2 for the rest."""
        return (count > 1) * (1 + (count > self._total / 30))

    def _describe_anew(self, word: str) -> bytes:
        masked = mask_word(word)
        kind, outline = _kind_and_outline(word, masked)
        mended = self._mend(masked)
        shape = outline if masked == MONTH else _shape(word)
        row = (key_of(mended), key_of(shape), key_of(outline), kind, self._commonness(self._documents[mended]))
        return np.array(row, np.int64).tobytes()

    def _mend(self, word: str) -> str:
        near = (self._commonest[variant] for variant in _with_a_letter_less(word) if variant in self._commonest)
        best = max(near, key=self._documents.__getitem__, default=word)
        return best if self._documents[best] >= MENDING_RATIO * self._documents[word] else word


def text_keys_of(words: Iterable[str]) -> Ints:
    return mix(np.fromiter(map(crc32, map(str.encode, map(str.lower, words))), np.int64), 1)


# Most words that are new are numbers, and with their digits zeroed they are new no more.
_zeroed = methodcaller("translate", str.maketrans("123456789", "0" * 9))


def _masked(words: list[str]) -> list[str]:
    distinct = set(words)
    return list(map(dict(zip(distinct, mask_words(map(_zeroed, distinct)), strict=True)).__getitem__, words))


def _phrases(words: Ints) -> Ints:
    return mix(np.roll(words, 1), words, np.roll(words, -1))


def _with_a_letter_less(word: str) -> Iterator[str]:
    if len(word) >= SHORTEST_MENDED - 1 and word.isalpha():
        yield word
        if len(word) >= SHORTEST_MENDED:
            yield from (word[:cut] + word[cut + 1 :] for cut in range(len(word)))


def _shape(word: str) -> str:
    """Xx for Luxembourg, 0,000.00 for 1,234.50."""
    letters = ("0" if c.isdigit() else "X" if c.isupper() else "x" if c.isalpha() else c for c in word[:24])
    return _LONG_RUN.sub(r"\1\1", "".join(letters))


def _kind_and_outline(word: str, masked: str) -> tuple[Kind, str]:
    if masked == MONTH:
        return Kind.NUMBER, "month"
    if masked == NUMBER:
        return Kind.NUMBER, "date" if word.count("/") == 2 or word[1:].count("-") == 2 else "number"
    if NUMBER in masked:
        return Kind.NUMBER, "code"
    if not word[:1].isalpha():
        return Kind.MARK, masked[:1]
    if not word[0].isupper():
        return Kind.LOWER, "lower"
    return Kind.CAPITAL, "initials" if len(word) == 1 or "." in word else "capital"
