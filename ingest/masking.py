"""Takes out of text what differs between two filings of one template: numbers, dates, case and accents."""

import re
import unicodedata
from collections.abc import Callable, Iterable

# Neither can be a folded word: digits are always masked, and capitals folded.
NUMBER = "0"
MONTH = "M"

_MONTH_NAMES = (
    "janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre "
    "januar janner februar marz maerz april juni juli august september oktober november dezember "
    "january february march may june july october december"
)
_MONTHS = frozenset(_MONTH_NAMES.split())
_PLAIN_MARKS = str.maketrans("’‘`´“”„«»‐‑‒–—−", '\'\'\'\'"""""------') | str.maketrans({"œ": "oe", "æ": "ae"})
_NUMBER = re.compile(r"[-+]?\d[\d.,'/:\- ]*(?:er|ere|e|eme|st|nd|rd|th)?")
_DIGITS = re.compile(r"\d+(?:[.,'/]\d+)*")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_RUN_OF_VALUES = re.compile(f"{NUMBER}{NUMBER}+")
_MOST_REMEMBERED = 200_000


class _Remembered(dict[str, str]):
    """Mapping `__getitem__` over words stays in C for those seen before, which `functools.cache` does more slowly."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self.function = function

    def __missing__(self, word: str) -> str:
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        self[word] = result = self.function(word)
        return result


def fold(text: str) -> str:
    """Lower case, without accents or ligatures, and with plain quotes and dashes."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold().translate(_PLAIN_MARKS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter)).lower()


def _mask(word: str) -> str:
    folded = fold(word)
    if folded in _MONTHS:
        return MONTH
    return NUMBER if _NUMBER.fullmatch(folded) else _DIGITS.sub(NUMBER, folded)


def _bare(word: str) -> str:
    return _NOT_ALPHANUMERIC.sub("", _mask(word)).replace(MONTH, NUMBER)


fold_word = _Remembered(fold).__getitem__
mask_word = _Remembered(_mask).__getitem__
bare_word = _Remembered(_bare).__getitem__


def mask_words(words: Iterable[str]) -> list[str]:
    """One for each word: folded, with `NUMBER` for a number or a numeric date and `MONTH` for a month's name."""
    return list(map(mask_word, words))


def bare_words(words: Iterable[str]) -> list[str]:
    """Like `mask_words`, but punctuation becomes the empty string and a month counts as a number."""
    return list(map(bare_word, words))


def wording_key(bare: Iterable[str]) -> str:
    """The same for two phrases that differ only in their values, spacing and punctuation. Takes `bare_words`."""
    return _RUN_OF_VALUES.sub(NUMBER, "".join(bare))
