"""Makes tokens of OCR's words, measuring the size and weight of their type from the ink."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from statistics import median

import numpy as np

from ingest.readers.geometry import ASCENT, DESCENT
from ingest.readers.ink import Ink
from ingest.readers.tesseract import Word
from ingest.readers.tokenise import word_pieces
from ingest.reading import Page, Reading

# In ems, for a usual text face.
_CAPITAL, _SMALL, _TAIL = 0.71, 0.5, 0.21
_SHORT_LETTERS = frozenset("acegimnopqrsuvwxyzàâäçèéêëîïôöùûü.,:;-_=~«»+")
_TAILED = frozenset("gjpqyç()[]{}@")
_WIDTHS = dict.fromkeys("ijlI.,:;'’!|", 0.27) | dict.fromkeys("frt()[]-/", 0.35) | dict.fromkeys("mwMW%", 0.85)
_DUST = "|_~°'‘’`"
_BRACES = str.maketrans("{}", "()")
_BAR_IN_WORD = re.compile(r"(?<=[a-z.])\|(?=[a-z.])|^\|(?=['’]\w)")
_SIGNS = frozenset("-–—%€£$&")
_BOLDER = 1.2


def make_tokens(words: list[Word], ink: Ink, page: Page, lean: float) -> Reading:
    """A draft in OCR's order. `lean` is the tilt that would level the lines."""
    slope = float(np.tan(np.radians(lean)))
    phrases = [phrase for phrase in map(_without_specks, _phrases(_tightened(words, ink))) if phrase]
    sizes = _common_sizes([_size(phrase) for phrase in phrases], [len(phrase) for phrase in phrases])
    bold = _bold_words(phrases, sizes, ink)
    texts: list[str] = []
    boxes, space, size, heavy, confidence = [], [], [], [], []
    for phrase, em, weights in zip(phrases, sizes, bold, strict=True):
        level = median(word.bottom - _drop(word) * em - slope * word.x0 for word in _with_letters(phrase) or phrase)
        for word, weight in zip(phrase, weights, strict=True):
            baseline = level + slope * word.x0
            pieces = word_pieces(word.text)
            edges = [0.0, *accumulate(sum(_WIDTHS.get(letter, 0.56) for letter in piece) for piece in pieces)]
            scale = (word.x1 - word.x0) / edges[-1]
            for start, end in pairwise(edges):
                x0, x1 = word.x0 + start * scale, word.x0 + end * scale
                boxes.append((x0, baseline - ASCENT * em, x1, baseline + DESCENT * em))
            texts += pieces
            space += [False] * (len(pieces) - 1) + [True]
            size += [round(em / ink.dots_per_point, 1)] * len(pieces)
            heavy += [weight] * len(pieces)
            confidence += [word.confidence] * len(pieces)
    height, width = ink.mask.shape
    box = np.array(boxes).reshape(-1, 4) / [width, height, width, height]
    return Reading.from_columns(page, texts, [""], box, space=space, size=size, bold=heavy, confidence=confidence)


def _tightened(words: list[Word], ink: Ink) -> Iterator[Word]:
    """Tesseract's box for a word can take in half of the next line. The letters' own, without accents, do not."""
    marks = ink.marks[np.argsort(ink.marks[:, 1] + ink.marks[:, 3])]
    middles = (marks[:, 1] + marks[:, 3]) / 2
    for word in words:
        level = marks[slice(*np.searchsorted(middles, [word.top, word.bottom]))]
        own = level[(level[:, 2] > word.x0) & (level[:, 0] < word.x1)][:, 1::2].tolist()
        if word.has_letters and own:
            tallest = max(bottom - top for top, bottom in own)
            letters = [(top, bottom) for top, bottom in own if bottom - top > 0.45 * tallest]
            upper, lower = min(letters, key=lambda mark: abs(mark[0] + mark[1] - word.top - word.bottom))
            tops, bottoms = zip(*(mark for mark in letters if mark[0] < lower and upper < mark[1]), strict=True)
            word = word._replace(top=max(word.top, int(min(tops))), bottom=min(word.bottom, int(max(bottoms))))
        yield word


def _phrases(words: Iterable[Word]) -> Iterator[list[Word]]:
    """Neighbours on one line, which are taken to have one size."""
    phrase: list[Word] = []
    for word in words:
        if phrase:
            last = phrase[-1]
            height = max(word.bottom - word.top, last.bottom - last.top)
            stepped = abs(word.bottom - last.bottom) > 0.5 * height and last.has_letters and word.has_letters
            if word.line != last.line or word.x0 - last.x1 > 1.6 * height or stepped:
                yield phrase
                phrase = []
        phrase.append(word)
    if phrase:
        yield phrase


def _without_specks(phrase: list[Word]) -> list[Word]:
    """Dust and the remains of rules are read as marks, on their own or at either end of a phrase."""
    if not _with_letters(phrase):
        return [word for word in phrase if word.text in _SIGNS and word.confidence >= 50]
    following = [word.text for word in phrase[1:]] + [""]
    phrase = [word._replace(text=_respelled(word.text, after)) for word, after in zip(phrase, following, strict=True)]
    first = next(n for n, word in enumerate(phrase) if word.text.strip(_DUST + ".,:;"))
    last = max(n for n, word in enumerate(phrase) if word.text.strip(_DUST + ".,"))
    kept = (word._replace(text=word.text.strip("_|")) for word in phrase[first : last + 1])
    return [word for word in kept if word.text]


def _respelled(text: str, following: str) -> str:
    """Filings have no braces or bars, and Tesseract takes brackets and the letters I and l for them."""
    if text in ("|.", "||.") or (text == "|" and following.islower() and following.isalpha()):
        return text.replace("|", "I")
    return _BAR_IN_WORD.sub("l", text.translate(_BRACES))


def _with_letters(phrase: list[Word]) -> list[Word]:
    return [word for word in phrase if word.has_letters]


def _drop(word: Word) -> float:
    """How far the word reaches below its baseline, in ems."""
    return _TAIL if not _TAILED.isdisjoint(word.text) else 0.13 if "," in word.text or ";" in word.text else 0


def _size(phrase: list[Word]) -> float:
    """In pixels; 0 when there are only marks, whose height says nothing."""
    words = _with_letters(phrase)
    # Small letters vary more from face to face than capitals do.
    tall = [word for word in words if not _SHORT_LETTERS.issuperset(word.text)]
    rise = _CAPITAL if tall else _SMALL
    return median([(word.bottom - word.top) / (rise + _drop(word)) for word in tall or words] or [0])


def _common_sizes(sizes: list[float], weights: list[int]) -> list[float]:
    """Measured sizes scatter by a pixel; a page really has only a few."""
    measured, counts = np.array(sizes), np.array(weights)
    settled = np.zeros(len(sizes))
    open_ = measured > 0
    usual = 0.0
    while open_.any():
        near = np.abs(measured[open_, None] - measured) <= 0.07 * measured[open_, None]
        group = near[np.argmax(near @ (counts * open_))] & open_
        settled[group] = np.average(measured[group], weights=counts[group])
        usual = usual or settled[group][0]
        open_ &= ~group
    return np.where(settled > 0, settled, usual or 25).tolist()


def _bold_words(phrases: list[list[Word]], sizes: list[float], ink: Ink) -> list[list[bool]]:
    strokes = [[_stroke(word, ink) for word in phrase] for phrase in phrases]
    measured = [(width, em) for widths, em in zip(strokes, sizes, strict=True) for width in widths if width]
    if not measured:
        return [[False] * len(phrase) for phrase in phrases]
    usual_size = median(em for _, em in measured)
    # Scanning thickens every stroke alike, so strokes grow more slowly than sizes.
    usual = float(np.quantile([width / (em / usual_size) ** 0.7 for width, em in measured], 0.4))
    found = []
    for widths, em in zip(strokes, sizes, strict=True):
        limit = _BOLDER * usual * (em / usual_size) ** 0.7
        whole = median([width for width in widths if width] or [0])
        # A word differs from its phrase only when it does so clearly.
        found.append([(width if width and abs(width / whole - 1) > 0.25 else whole) > limit for width in widths])
    return found


def _stroke(word: Word, ink: Ink) -> float:
    """The mean width of a word's strokes in pixels, as twice their area over their outline; 0 for a short word."""
    if sum(map(str.isalnum, word.text)) < 3:
        return 0
    mask = ink.mask[max(word.top - 1, 0) : word.bottom + 1, max(word.x0 - 1, 0) : word.x1 + 1]
    outline = np.count_nonzero(mask[1:] != mask[:-1]) + np.count_nonzero(mask[:, 1:] != mask[:, :-1])
    return 2 * int(np.count_nonzero(mask)) / max(int(outline), 1)
