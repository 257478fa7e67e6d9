"""Tells digital text that says what the page shows from text that extracts as garbage.

A broken character map belongs to a font, so each font of a page is judged on its own.
"""

import string
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class _Tally(NamedTuple):
    """How many characters of each kind a font has on a page."""

    other_scripts: int
    vowels: int
    consonants: int
    capital_vowels: int
    capital_consonants: int
    rare_letters: int
    digits: int
    marks: int
    rare_marks: int
    unprintable: int


_KINDS = len(_Tally._fields)
_IS = _Tally(*range(_KINDS))
_KIND = np.full(0x10000, _IS.other_scripts, np.intp)
_KIND[0x2000:0x2C00] = _KIND[0xA0:0xC0] = _IS.marks
_KIND[0xC0:0x300] = _IS.rare_letters
for _characters, _kind in (
    (string.ascii_lowercase + "çñß", _IS.consonants),
    (string.ascii_uppercase, _IS.capital_consonants),
    ("aeiouyàâäáåãæèéêëíîïóôöõøùúûüœ", _IS.vowels),
    ("AEIOUYÀÂÄÉÈÊÖÜ", _IS.capital_vowels),
    (string.digits, _IS.digits),
    (string.punctuation + "¦¤¬¹²³¼½¾", _IS.rare_marks),
    (".,-_()%/:'$=", _IS.marks),
):
    _KIND[list(map(ord, _characters))] = _kind
_KIND[:0x20] = _KIND[0x7F:0xA0] = _KIND[0xE000:0xF900] = _KIND[0xFFFD] = _IS.unprintable


def garbled_fonts(
    code: NDArray[np.uint32], font: NDArray[np.intp], word_start: NDArray[np.bool_], unmapped: NDArray[np.bool_]
) -> list[int]:
    """The fonts whose text cannot be trusted. The arguments have an item for each character."""
    fonts = int(font.max()) + 1
    kind = _KIND.take(code, mode="clip")
    # A row of stars or of leader marks is decoration.
    kind[1:][(code[1:] == code[:-1]) & (kind[1:] == _IS.rare_marks)] = _IS.marks
    counts = np.bincount(font * _KINDS + kind, minlength=fonts * _KINDS).reshape(fonts, _KINDS)
    tallies = list(map(_Tally._make, counts.tolist()))
    words = np.bincount(font[word_start], minlength=fonts).tolist()
    guessed = np.bincount(font[unmapped], minlength=fonts).tolist()
    garbled = [n for n in range(fonts) if _is_garbled(tallies[n], words[n], guessed[n], len(code))]
    if 2 * sum(sum(tallies[n]) for n in garbled) > len(code):
        # On such a page, a font with too little text to judge is probably broken too.
        return [n for n in range(fonts) if n in garbled or not _is_prose(tallies[n])]
    return garbled


def _is_garbled(has: _Tally, words: int, guessed: int, on_page: int) -> bool:
    """`guessed` counts the characters for which the font has no map at all."""
    total = sum(has)
    if total < 4 or (total < 2.5 * words and total < 200):
        return False  # bullets, check boxes and mathematical signs
    suspect = 2 * guessed > total
    strange = has.rare_marks + has.unprintable
    small, capitals = has.vowels + has.consonants, has.capital_vowels + has.capital_consonants
    enough = max(12 if suspect else 150, 0.6 * total)
    return (
        has.unprintable >= 0.1 * total
        or (strange >= 0.25 * total and (suspect or total >= min(60, on_page)))
        or (strange + has.rare_letters >= 0.45 * total and has.rare_letters >= 4)
        # European languages have about two vowels to three consonants; shuffled letters have one.
        or (small >= enough and has.vowels < 0.42 * has.consonants)
        or (capitals >= enough and has.capital_vowels < 0.3 * has.capital_consonants)
    )


def _is_prose(has: _Tally) -> bool:
    return has.vowels >= 5 and 0.42 < has.vowels / max(has.consonants, 1) < 1.5
