"""The numbers in front of headings: `1.`, `II.3.1`, `a)`, `NOTE 4 –`, `➢ 3.6 -`, as printed or as OCR misreads them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

_KEYWORDS = (
    "n[o0]te|erläuterung|anmerkung|anhang|anlage|annexe?|appendix|schedule|exhibit|item|article|artikel|art\\.|§"
    "|section|abschnitt|chapter|chapitre|kapitel|partie|part|teil|titre|title|titel|ziffer|punkt|point"
)
_PART = r"(?:[0-9lIO|]{1,3}|[IVXl][IVXlLi1|]{0,5}|[ivx]{1,6}|[A-Za-z])"
_ENUMERATOR = re.compile(
    rf"""(?P<bullet>(?:[^\w\s|(§"'«“„\[]\s*)?)
    (?P<keyword>(?:(?i:{_KEYWORDS})\s*(?:(?i:n°|no\.|nr\.)\s*)?|[A-Z]\w+\ (?=\d\d?\.\d\d?\.))?)
    (?P<open>\(?)
    (?P<parts>{_PART}(?:(?:[.,]|\.\ (?=\d{{1,2}}\.)){_PART}){{0,5}})
    (?P<suffix>(?:(?<=\d)(?:[a-hA-C]|er|\ ?bis|\ ?ter))?)(?![\w’'])(?![.,/]\d)
    (?P<close>(?:\ ?(?:\.\)|°\)|[.,)°/]))?(?:\ ?[-–—:]+(?!\d))?)\s*""",
    re.VERBOSE,
)
_DIGIT_SLIPS = str.maketrans("lI|OSB", "111058")
_ROMAN_SLIPS = str.maketrans("l1|Li", "IIIII")
_UNITS = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
ROMAN_NUMERALS = ["X" * tens + unit for tens in range(4) for unit in _UNITS]
_ROMAN_VALUES = {numeral: value for value, numeral in enumerate(ROMAN_NUMERALS) if value}
_PUNCTUATION = str.maketrans("–—,", "--.")
_LONGEST = 32


@dataclass(frozen=True, slots=True)
class Numbering:
    """One way to read an enumerator."""

    pattern: str  # with 0 for a number, I or i for a Roman numeral, and A or a for a letter
    numbers: tuple[int, ...]

    @property
    def series(self) -> str:
        """What a heading shares with its siblings, even where the typist or OCR dropped a full stop."""
        return _series(self.pattern)

    def follows(self, previous: "Numbering") -> bool:
        """Whether this is the next sibling, the first child, or the first child of an ancestor's next sibling."""
        for place, number in enumerate(self.numbers):
            before = previous.numbers[place] if place < len(previous.numbers) else 0
            if number != before:
                return number == before + 1 and all(rest <= 1 for rest in self.numbers[place + 1 :])
        return False


@dataclass(frozen=True, slots=True)
class Enumerator:
    length: int  # in characters, with the white space that follows
    numberings: tuple[Numbering, ...]  # the likeliest first: `I.` is a numeral, a letter or a misread 1
    keyword: bool
    closed: bool  # by a full stop, a bracket or a dash


def parse_enumerator(text: str, scanned: bool = False) -> Enumerator | None:
    """The enumerator that a line starts with."""
    match = _ENUMERATOR.match(text, 0, _LONGEST)
    return _interpret(match.group(), scanned) if match else None


def resolve_numberings(enumerators: Sequence[Enumerator | None]) -> list[Numbering | None]:
    """Read each of a document's enumerators in the way that best continues a series."""
    latest: dict[str, Numbering] = {}
    resolved: list[Numbering | None] = []
    for enumerator in enumerators:
        chosen = None
        if enumerator:
            options = enumerator.numberings
            continuing = (n for n in options if n.series in latest and n.follows(latest[n.series]))
            chosen = next(continuing, None) or min(options, key=lambda numbering: numbering.numbers[-1] != 1)
            latest[chosen.series] = chosen
        resolved.append(chosen)
    return resolved


@lru_cache(maxsize=512)
def _series(pattern: str) -> str:
    return re.sub(r"^[^\w(§]+|[\s.:-]+$", "", pattern)


@lru_cache(maxsize=8192)
def _interpret(printed: str, scanned: bool) -> Enumerator | None:
    match = _ENUMERATOR.match(printed)
    if not match:
        return None
    keyword, close = match["keyword"].strip().replace("0", "O"), match["close"]
    parts = re.split(r"[.,] ?", match["parts"])
    if match["open"] and ")" not in close:
        return None
    if not scanned and ("," in match["parts"] or "," in close):
        return None
    # "A" and "I" are also words, and "S.A." is no number.
    if not any(part.isdigit() for part in parts) and not (keyword or close):
        return None
    if len(parts) > 1 and all(part.isalpha() and part not in _ROMAN_VALUES for part in parts[:2]):
        return None
    if keyword and match["keyword"][-1].isalpha() and not parts[0].isdigit():
        return None
    prefix = "".join(piece + " " for piece in (match["bullet"].strip(), keyword) if piece) + match["open"]
    suffix = re.sub(r"-+", " -", close.translate(_PUNCTUATION).replace(" ", ""))
    numberings = tuple(
        Numbering(prefix + ".".join(mask for mask, _ in reading) + suffix, tuple(value for _, value in reading))
        for reading in product(*(_part_values(part, scanned) for part in parts))
    )
    return Enumerator(len(printed), numberings[:8], bool(keyword), bool(close)) if numberings else None


def _part_values(part: str, scanned: bool) -> list[tuple[str, int]]:
    values = []
    if part.isdigit() and len(part) < 3:
        values.append(("0", int(part)))
    if part.upper() in _ROMAN_VALUES and (part.isupper() or part.islower()):
        values.append(("I" if part.isupper() else "i", _ROMAN_VALUES[part.upper()]))
    if scanned:
        digits, numeral = part.translate(_DIGIT_SLIPS), part.translate(_ROMAN_SLIPS)
        if digits.isdigit() and len(digits) < 3:
            values.append(("0", int(digits)))
        if numeral in _ROMAN_VALUES:
            values.append(("I", _ROMAN_VALUES[numeral]))
        if part in "1|":
            part = "I"
    if len(part) == 1 and part.isalpha():
        values.append(("A" if part.isupper() else "a", ord(part.lower()) - ord("a") + 1))
    return list(dict.fromkeys(values))
