"""Invented authors: how an accountant's filings look."""

from dataclasses import dataclass
from functools import lru_cache
from random import Random

from ingest.demo.companies import invent_name
from ingest.demo.phrases import choose_words, wording
from ingest.demo.templates import invent_template
from ingest.demo.typesetting import Style

_ACCENTS = (0x1F3864, 0x1F4E79, 0x14505C, 0x6B1F2A, 0x2F5233, 0x3B3B58, 0, 0, 0)
_HEADERS = (
    (),
    ("{company}",),
    ("{company}", "{title} {as_at}"),
    ("{company}\t{title}",),
    ("{company}\tR.C.S. {register}", "{title} {as_at}"),
    ("{title} {as_at}",),
    ("{company}\t{closing}",),
)
# From the most prominent: points above the body's size, then b(old), i(talic), c(apitals), u(nderlined), a(ccent).
_LOOKS = (
    ("4ba", "2ba", "0b"),
    ("3a", "1ba", "0i"),
    ("2ba", "0ba", "0i"),
    ("2b", "1b", "0bi"),
    ("2b", "0b", "0u"),
    ("1bca", "0b", "0i"),
    ("1b", "0bi", "0i"),
    ("0bc", "0b", "0iu"),
    ("0bu", "0bi", "0i"),
    ("0b", "0i", "0u"),
    ("0cu", "0i", "0u"),
    ("0bca", "0ia", "0u"),
    ("0c", "0b", "0i"),
    ("5", "2", "0b"),
    ("9a", "4", "0b"),
    ("8b", "3b", "1b"),
    ("2", "0b", "0i"),
)
# With these, only the numbers tell the depths apart.
_NUMBERED_LOOKS = (("0b", "0b", "0b"), ("1b", "1b", "0b"), ("0u", "0u", "0"), ("0c", "0", "0"), ("0b", "0", "0i"))


@dataclass(frozen=True)
class HeadingLook:
    style: Style
    capitals: bool
    underlined: bool
    indent: float
    run_in: bool
    ending: str


@dataclass(frozen=True)
class TableLook:
    smaller: bool
    pitch: float  # from row to row, in font sizes
    shaded: bool
    beside_heading: bool  # the header row, where a table follows a short heading at once
    unit: str  # a second header row, over the figures
    group_gap: float  # above a main row, in rows
    group_capitals: bool


@dataclass(frozen=True)
class Author:
    firm: str
    body: Style
    accent: int
    leading: float  # line pitch, in font sizes
    paragraph_gap: float  # in points, as are the margins and indents
    heading_gap: float
    left: float
    right: float
    top: float
    indent: float
    justified: bool
    headings: tuple[HeadingLook, ...]
    title_points: int  # above the body's size
    heading_rule: bool
    number_tab: bool
    tables: TableLook
    letterhead: bool  # the company's particulars under the title
    header: tuple[str, ...]  # lines; a tab sends the rest to the right margin
    footer: str
    centred: bool  # the title, the header and the footer
    cover: str
    contents: str
    continued: str
    signature: str
    separators: str  # of thousands and of decimals
    money: str
    numeric_date: str


@lru_cache(maxsize=8192)
def invent_author(seed: int, template_number: int, number: int) -> Author:
    random = Random(f"{seed} author {template_number} {number}")
    template = invent_template(seed, template_number)
    words = wording(template.language)

    def sometimes(share: float, phrase: str) -> str:
        return choose_words(words[phrase], random) if random.random() < share else ""

    family = random.choices(("Helvetica", "Times", "Vera", "Courier"), (10, 7, 3, 1))[0]
    body = Style(family, random.choice((9, 9.5, 10, 10.5)) + {"Times": 1, "Vera": -0.5}.get(family, 0))
    accent, firm = random.choice(_ACCENTS), f"{invent_name(random)} {random.choice(('Fiduciaire', 'Audit', 'Conseil'))}"
    heading_family = "Helvetica" if random.random() < 0.15 else family
    looks = random.choice(_LOOKS + _NUMBERED_LOOKS if all(template.numbering) else _LOOKS)
    step, run_in_from = random.choice((0, 0, 0, 12, 18)), random.choice((2, 3, 3, *[4] * 12))
    colon_from = random.choice((1, 2, 2, 3, *[4] * 16))
    headings = tuple(
        HeadingLook(
            Style(heading_family, body.size + int(look[0]), "b" in look, "i" in look, accent * ("a" in look)),
            capitals="c" in look,
            underlined="u" in look,
            indent=step * (depth - 1),
            run_in=depth >= run_in_from and ("b" in look or "i" in look) and look[0] == "0",
            ending={"fr": " :"}.get(template.language, ":") * (depth >= colon_from),
        )
        for depth, look in enumerate(looks, 1)
    )
    as_at = choose_words(words["as_at"], random)
    page, by = choose_words(words["page"], random), sometimes(0.35, "prepared_by")
    cover = sometimes(0.25, "cover")
    return Author(
        firm=firm,
        body=body,
        accent=accent,
        leading=random.choice((1.15, 1.2, 1.3, 1.35, 1.45)),
        paragraph_gap=random.choice((0, 3, 5, 6, 6, 8, 10, 12)),
        heading_gap=random.choice((0, 4, 6, 8, 10, 12, 12, 16)),
        left=random.randrange(48, 90, 3),
        right=random.randrange(48, 78, 3),
        top=random.randrange(36, 58, 3),
        indent=random.choice((0, 0, 0, 14, 24)),
        justified=random.random() < 0.5,
        headings=headings,
        title_points=min(int(looks[0][0]) + random.choice((2, 2, 3, 4)), 10),
        heading_rule=random.random() < 0.25 and not headings[0].underlined,
        number_tab=random.random() < 0.35,
        tables=TableLook(
            smaller=random.random() < 0.55,
            pitch=random.choice((1.25, 1.5, 1.75, 1.75, 2)),
            shaded=random.random() < 0.5,
            beside_heading=random.random() < 0.35,
            unit=random.choice(("", "", "EUR", "€")),
            group_gap=random.choice((0, 0.5, 1)),
            group_capitals=random.random() < 0.3,
        ),
        letterhead=not cover and random.random() < 0.25,
        header=tuple(x.replace("{title}", template.title).replace("{as_at}", as_at) for x in random.choice(_HEADERS)),
        footer=f"{by} {firm}\t{page}" if by else page * (random.random() < 0.85),
        centred=random.random() < 0.4,
        cover=cover and f"{cover} {as_at}",
        contents=sometimes(0.25 if cover else 0, "contents"),
        continued=sometimes(0.15, "continued"),
        signature=sometimes(0.25, "signature"),
        separators=random.choice({"en": (",.", ",.", ".,"), "fr": (".,", " ,"), "de": (".,",)}[template.language]),
        money=random.choice(("EUR {}", "{} EUR", "{} €")),
        numeric_date=random.choice(("", "", "", "{:02}/{:02}/{}", "{:02}.{:02}.{}")),
    )
