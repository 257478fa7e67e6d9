"""Tells digital text that says what the page shows from text that extracts as garbage.

A broken character map belongs to a font, so each font of a page is judged on its own.
"""

import string

import numpy as np
from numpy.typing import NDArray

_OTHER_LETTER, _VOWEL, _CONSONANT, _CAPITAL_VOWEL, _CAPITAL_CONSONANT, _DIGIT, _MARK, _RARE_MARK, _NO_CHARACTER = range(
    9
)
_KIND = np.full(0x10000, _OTHER_LETTER, np.intp)
_KIND[0x2000:0x2C00] = _KIND[0xA0:0xC0] = _MARK
for _characters, _kind in (
    (string.ascii_lowercase, _CONSONANT),
    (string.ascii_uppercase, _CAPITAL_CONSONANT),
    ("aeiouyàâäáåãæèéêëíîïóôöõøùúûü", _VOWEL),
    ("AEIOUYÀÂÄÉÈÊÖÜ", _CAPITAL_VOWEL),
    (string.digits, _DIGIT),
    (string.punctuation, _RARE_MARK),
    (".,-_()%/:'$=", _MARK),
):
    _KIND[list(map(ord, _characters))] = _kind
_KIND[:0x20] = _KIND[0x7F:0xA0] = _KIND[0xE000:0xF900] = _KIND[0xFFFD] = _NO_CHARACTER


def garbled_fonts(
    code: NDArray[np.uint32], font: NDArray[np.intp], word_start: NDArray[np.bool_], unmapped: NDArray[np.bool_]
) -> list[int]:
    """The fonts whose text cannot be trusted. The arguments have an item for each character."""
    fonts = int(font.max()) + 1
    kind = _KIND.take(code, mode="clip")
    # A row of stars or of leader marks is decoration.
    kind[1:][(code[1:] == code[:-1]) & (kind[1:] == _RARE_MARK)] = _MARK
    kinds = np.bincount(font * 9 + kind, minlength=fonts * 9).reshape(fonts, 9).tolist()
    words = np.bincount(font[word_start], minlength=fonts).tolist()
    guessed = np.bincount(font[unmapped], minlength=fonts).tolist()
    garbled = [n for n in range(fonts) if _is_garbled(kinds[n], words[n], guessed[n], len(code))]
    if 2 * sum(sum(kinds[number]) for number in garbled) > len(code):
        # On such a page, a font with too little text to judge is probably broken too.
        return [number for number in range(fonts) if number in garbled or not _is_prose(kinds[number])]
    return garbled


def _is_garbled(kinds: list[int], words: int, guessed: int, on_page: int) -> bool:
    total = sum(kinds)
    if total < 4 or (total < 2.5 * words and total < 200):
        return False  # bullets, check boxes and mathematical signs
    vowels, consonants = kinds[_VOWEL] + kinds[_CAPITAL_VOWEL], kinds[_CONSONANT] + kinds[_CAPITAL_CONSONANT]
    strange = kinds[_RARE_MARK] + kinds[_NO_CHARACTER]
    has_no_map = 2 * guessed > total
    return (
        kinds[_NO_CHARACTER] >= 0.1 * total
        or (strange >= 0.25 * total and (has_no_map or total >= min(60, on_page)))
        or (vowels + consonants >= max(12 if has_no_map else 150, 0.7 * total) and vowels < 0.33 * consonants)
    )


def _is_prose(kinds: list[int]) -> bool:
    return kinds[_VOWEL] >= 5 and 0.4 < kinds[_VOWEL] / max(kinds[_CONSONANT], 1) < 1.5
