"""Invented companies and people. Names are built from syllables, so any likeness to real ones is chance."""

from dataclasses import dataclass
from datetime import date
from random import Random

from ingest.demo.phrases import choose_words

_NAME = (
    "[Al|Bel|Cor|Dal|Es|Fal|Gal|Hel|Is|Jun|Kel|Lor|Mer|Nor|Os|Pel|Quer|Ros|Sel|Tal|Ul|Ver|Wil|Zel]"
    "[a|e|i|o|ba|de|li|mo|ta|ve|ri|go][ne|ra|via|x|nt|lis|ris|dor|na|mar|s|th]"
)
_TRADE = (
    "[||Holding|Capital|Immobilière|Logistics|Bau|Participations|Services|Technik|Real Estate|Conseil|Trading"
    "|& Associés|Energy|Finance Europe|Private Equity II] [S.à r.l.|S.à r.l.|S.A.|S.A.|SARL|GmbH|S.C.A.|SCSp]"
)
_GIVEN_NAME = (
    "[Anne|Benoît|Carla|Dirk|Élise|Frank|Greta|Hugo|Inès|Jonas|Katrin|Luc|Maud|Nuno|Odile|Pit|Rita|Sven|Tessa|Yves"
    "|Jean-Marc|Marie-Laure|Hans Peter|Oliver|Ruth|Jürgen|Noémie|Tom]"
)
_SURNAME = (
    "[|||||||de |van ][Bren|Clas|Dorn|Fel|Gau|Hart|Kies|Lam|Mol|Neu|Pra|Reu|Schil|Thal|Vas|Wen][|e|en|er|i]"
    "[bach|court|dorf|mann|nier|ley|rath|son|teau|wald|eira|ini]"
)
_STREET = (
    "[rue|rue|avenue|boulevard|route|allée|place] [des Saules|du Moulin Neuf|des Tanneurs|de l'Écluse|{0}|{0}|{1}]"
)
_TOWNS = ("Luxembourg", "Luxembourg", "Esch-sur-Alzette", "Bertrange", "Mersch", "Wiltz", "Strassen", "Echternach")


@dataclass(frozen=True)
class Officer:
    name: str
    role: int  # an index into the wording's roles
    since: int


@dataclass(frozen=True)
class Company:
    name: str
    register: str
    address: str
    town: str
    founded: date
    closing: tuple[int, int]  # month and day
    shares: int
    nominal: int
    staff: int
    scale: float  # of its amounts
    officers: tuple[Officer, ...]
    parent: str
    parent_address: str
    auditor: str


def invent_name(random: Random) -> str:
    return choose_words(_NAME, random)


def invent_company_name(random: Random) -> str:
    return f"{invent_name(random)} {choose_words(_TRADE, random)}"


def invent_company(seed: int, number: int) -> Company:
    random = Random(f"{seed} company {number}")
    town, founded = random.choice(_TOWNS), date.fromordinal(date(1975, 1, 1).toordinal() + random.randrange(15_500))
    officers = [
        Officer(_person(random), random.randrange(8), random.randint(founded.year, 2018))
        for _ in range(random.choice((1, 2, 2, 3, 3, 4, 6)))
    ]
    return Company(
        name=invent_company_name(random),
        # The multiplier is prime to the range, so no two companies share a number.
        register=f"B{20_000 + (seed * 1009 + number * 7919) % 270_001}",
        address=_address(random, town),
        town=town,
        founded=founded,
        closing=random.choice((*[(12, 31)] * 7, (3, 31), (6, 30), (9, 30))),
        shares=random.choice((100, 125, 310, 500, 1000, 1250, 12_000, random.randrange(200, 90_000))),
        nominal=random.choice((10, 25, 100, 100, 125)),
        staff=2 + int(random.expovariate(1 / 18)),
        scale=10 ** random.uniform(4, 6.5),
        officers=tuple(officers),
        parent=invent_company_name(random),
        parent_address=_address(random, random.choice(_TOWNS)),
        auditor=f"{invent_name(random)} Audit S.à r.l.",
    )


def _person(random: Random) -> str:
    return choose_words(f"{_GIVEN_NAME} {_SURNAME}", random)


def _address(random: Random, town: str) -> str:
    street = choose_words(_STREET, random).format(_person(random), invent_name(random))
    return f"{random.randint(1, 140)}, {street}, L-{random.randint(1100, 9900)} {town}"
