"""The languages that OCR can be set to, and how a text's language is told."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple


class Language(NamedTuple):
    name: str
    pack: str  # Tesseract's name for it
    common_words: str


LANGUAGES = {
    "fr": Language(
        "French",
        "fra",
        "le la les des du de et est sont une un dans pour par sur au aux qui que été ont pas cette ses leur ou à en "
        "société exercice comptes annuels décembre bilan résultat dettes créances",
    ),
    "de": Language(
        "German",
        "deu",
        "der die das und ist sind den dem des ein eine einer von vom zum zur mit für auf aus nicht wird werden wurde "
        "im in zu bei nach gesellschaft geschäftsjahr dezember anhang bilanz verbindlichkeiten forderungen",
    ),
    "en": Language(
        "English",
        "eng",
        "the of and to in is are for with that this by on as at from which was were has have been not its or be "
        "company year accounts december balance assets ended",
    ),
    "lb": Language("Luxembourgish", "ltz", "vun vum ass sinn fir mat op net eng gëtt ginn déi dat och huet hunn bei"),
    "nl": Language("Dutch", "nld", "de het een van en in is zijn op voor met niet wordt worden dat aan bij uit naar"),
    "it": Language("Italian", "ita", "il di che della delle dei del la le per con non sono una nel alla è gli in al"),
    "es": Language("Spanish", "spa", "el de la los las del que en por con para una se es su al como más sus ha son"),
    "pt": Language("Portuguese", "por", "de do da dos das que em para com não uma os ao são pelo pela foi no na por"),
    "da": Language("Danish", "dan", "og af til er det på med som ikke der har en et for den ved efter blev selskabet"),
    "no": Language("Norwegian", "nor", "og av til er det på med som ikke har en et for den ved etter ble selskapet"),
    "sv": Language("Swedish", "swe", "och av till är det på med som inte har en ett för den att från vid bolaget"),
    "fi": Language("Finnish", "fin", "ja on ei että ovat oli tai sekä mukaan joka myös kun ole yhtiön tilikauden"),
    "pl": Language("Polish", "pol", "się na nie jest do oraz że przez dla od są lub za roku spółki który po ze"),
    "cs": Language("Czech", "ces", "se na je že pro jsou nebo ve ze od do za byl které podle při roce společnosti"),
    "ro": Language("Romanian", "ron", "și în de la cu din pentru este sunt care pe nu sau fost prin ale societatea"),
    "hu": Language("Hungarian", "hun", "az és hogy nem egy van volt vagy meg szerint által között évi társaság"),
    "el": Language("Greek", "ell", "και το της του των την να με για στο στην από οι τα που είναι δεν"),
}

_SPOKEN_IN: dict[str, list[str]] = {}
for _code, _language in LANGUAGES.items():
    for _word in _language.common_words.split():
        for _spelling in (_word, _word.title(), _word.upper()):
            _SPOKEN_IN.setdefault(_spelling, []).append(_code)


def detect_language(words: Iterable[str], among: Iterable[str] = LANGUAGES) -> str:
    """The language whose common words are the most frequent; empty when the words don't tell."""
    scores = dict.fromkeys(among, 0.0)
    for word, count in Counter(filter(_SPOKEN_IN.__contains__, words)).items():
        for code in _SPOKEN_IN[word]:
            if code in scores:
                # A table that repeats one word says less than a sentence with several.
                scores[code] += count**0.5
    best, second, *_ = sorted([*scores.values(), 0.0, 0.0], reverse=True)
    return max(scores, key=scores.__getitem__) if best >= 3 and best > 1.15 * second else ""


def is_common_word(word: str) -> bool:
    return word in _SPOKEN_IN
