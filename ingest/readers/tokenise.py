"""Splits printed words into tokens, so that a value can be labelled without the punctuation around it."""

import re
from functools import lru_cache

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"(?:[^\W\d_¹²³\u2070-\u2079{_IDEOGRAPHS}]|[\u0300-\u036f])"
_TOKEN = re.compile(
    rf"""
    # Dates and times in figures.
      (?: \d\d?/\d\d?/\d\d(?:\d\d)? | \d\d?-\d\d?-\d\d(?:\d\d)? | \d{{4}}-\d\d?-\d\d? | \d\d?:\d\d(?::\d\d)? ) (?!\d)
    # Ordinals.
    | \d+ (?: st|nd|rd|th|er|re|ère|e|ème|eme|ième ) (?![^\W_])
    # Codes such as B123456 and 37A. Three letters in a row are a word that lost its space, as in EUR12.
    | (?: {_LETTER}{{1,2}} \d++ | \d++ {_LETTER}{{1,2}}+ (?!{_LETTER}) )
      (?: \d++ | {_LETTER}{{1,2}}+ (?!{_LETTER}) )*+ (?![.,]\d)
    # A number keeps its minus sign: a label that dropped it would be wrong and look right.
    | (?: (?<![\w.,%)/\-–−]) [-–−] )? \d+ (?: [.,]\d+ | ['’]\d{{3}} )*
    # Abbreviations such as S.A. and S.à.r.l.
    | {_LETTER} (?: \. {_LETTER} (?!{_LETTER}) )+ \.?
    | {_LETTER}+
    # Anything else stands alone; a row of one mark, such as leader dots, is one token.
    | (\S) \1*
    """,
    re.VERBOSE,
)


@lru_cache(maxsize=50_000)
def word_pieces(word: str) -> tuple[str, ...]:
    """The tokens of a word without white space. Joined, they give the word back."""
    return tuple(match.group() for match in _TOKEN.finditer(word))
