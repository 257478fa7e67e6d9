"""Invented templates: which sections an annex has, in what order and words, and how they are numbered."""

from dataclasses import dataclass, replace
from functools import lru_cache
from random import Random

from ingest.demo.phrases import choose_words, wording

# Each section with the share of templates that have it.
_POLICIES = {"debtors": 0.7, "currency": 0.6, "provisions": 0.4, "creditors": 0.5, "revenue": 0.3}
_ASSET_POLICIES = {"intangible": 0.6, "tangible": 1, "financial": 0.8}
_PARTS = {
    "balance_sheet": {
        **{
            "summary": 0.15,
            "assets": 0.5,
            "holdings": 0.35,
            "stocks": 0.2,
            "debtors": 0.45,
            "cash": 0.3,
            "capital": 0.95,
        },
        **{"equity": 0.45, "reserve": 0.5, "provisions": 0.25, "creditors": 0.55},
    },
    "income_statement": {"turnover": 0.3, "charges": 0.25, "staff": 0.85, "tax": 0.45, "result": 0.55},
    "other": {
        **{"officers": 0.75, "pay": 0.35, "group": 0.35, "related": 0.25, "audit": 0.2, "commitments": 0.5},
        **{"continuity": 0.2, "events": 0.55},
    },
}
# For depths 1 to 3. In a field, n is a number, R a Roman numeral, A and a are letters; the digit is the depth.
_NUMBERINGS = (
    ("{n1}.", "{n1}.{n2}.", "{n1}.{n2}.{n3}."),
    ("{n1}.", "{n1}.{n2}", "{a3})"),
    ("{n1}.", "", ""),
    ("{n1}", "{n1}.{n2}", "{n1}.{n2}.{n3}"),
    ("{n1})", "{a2})", ""),
    ("{n1} -", "{n1}.{n2} -", "{n1}.{n2}.{n3} -"),
    ("{n1} -", "• {n1}.{n2} -", ""),
    ("{note} {n1} -", "{n1}.{n2}", "{n1}.{n2}.{n3}"),
    ("{NOTE} {n1} –", "{n1}.{n2}.", "({a3})"),
    ("{note} {n1}:", "{a2})", ""),
    ("{note} {n1}.", "({a2})", ""),
    ("{note} {n1}", "", ""),
    ("{R1}.", "{n2}.", "{a3})"),
    ("{R1}.", "{R1}.{n2}", "{R1}.{n2}.{n3}"),
    ("{R1} -", "{A2}.", "{n3})"),
    ("{A1}.", "{R2}.", "{n3}."),
    ("{A1})", "{A1}.{n2}", ""),
    *[("", "", "")] * 4,
)
_NEAR_MISS_EVERY = 5
# The most used templates are full and have no oddities, since the demo shows them.
_PLAIN_TEMPLATES = 20


@dataclass(frozen=True)
class Section:
    key: str
    depth: int
    heading: str
    paragraphs: tuple[str, ...]
    share: float  # of the template's companies that have it


@dataclass(frozen=True)
class Template:
    language: str
    title: str
    statement: str  # the title of a balance sheet before the notes, if there is one
    sections: tuple[Section, ...]
    numbering: tuple[str, str, str]
    item_marker: str  # in front of list items
    officers_as_table: bool
    table_captions: bool
    landscape: bool
    table_seed: float


@lru_cache(maxsize=8192)
def invent_template(seed: int, number: int) -> Template:
    random = Random(f"{seed} template {number}")
    if number % _NEAR_MISS_EVERY == _NEAR_MISS_EVERY - 1:
        return _near_miss(invent_template(seed, number - _NEAR_MISS_EVERY + 1), random)
    # The first three differ, so that even a small register has every language.
    language = ("fr", "en", "de")[number] if number < 3 else random.choices(("fr", "en", "de"), (6, 3, 2))[0]
    rare = number > _PLAIN_TEMPLATES
    return Template(
        language,
        choose_words(wording(language)["title"], random),
        choose_words(wording(language)["headings"]["summary"], random) if rare and random.random() < 0.2 else "",
        tuple(_section(key, depth, language, random) for key, depth in _outline(random, rare)),
        random.choice(_NUMBERINGS),
        item_marker=random.choice(("-", "-", "•", "•", "–", "{n}.", "{n})", "{a})", "")),
        officers_as_table=random.random() < 0.25,
        table_captions=random.random() < 0.15,
        landscape=rare and random.random() < 0.03,
        table_seed=random.random(),
    )


def _outline(random: Random, rare: bool) -> list[tuple[str, int]]:
    if rare and random.random() < 0.08:
        return [(key, 1) for key in ("general", *random.sample(("capital", "staff", "officers", "pay", "debtors"), 2))]
    fullness = random.uniform(0.75, 1.2) if rare else random.uniform(1.1, 1.3)

    def some(shares: dict[str, float]) -> list[str]:
        kept = [key for key, share in shares.items() if random.random() < share * fullness] or [next(iter(shares))]
        return sorted(kept, key=lambda key: list(shares).index(key) + random.uniform(0, 3))

    outline = [("general", 1), *[("basis", 1)] * (random.random() < 0.6)]
    if random.random() < 0.9:
        outline += [("policies", 1), ("policy_assets", 2)]
        if random.random() < 0.5:
            depth = random.choice((2, 3))
            outline += [(f"policy_{key}", depth) for key in some(_ASSET_POLICIES)]
        outline += [(f"policy_{key}", 2) for key in some(_POLICIES)]
    in_parts = random.random() < 0.2
    for part, shares in _PARTS.items():
        outline += [(part, 1)] * in_parts + [(key, 1 + in_parts) for key in some(shares)]
    return outline


def _section(key: str, depth: int, language: str, random: Random) -> Section:
    words = wording(language)
    paragraphs = [text for text in words["text"].get(key, ()) if text[0] != "?" or random.random() < 0.55]
    if paragraphs[1:] and paragraphs[1][0] == "@" and key != "officers" and random.random() < 0.4:
        del paragraphs[0]  # the table stands right under its heading
    always = key in _PARTS or key in ("general", "policies", "policy_assets", "capital") or random.random() < 0.85
    return Section(
        key,
        depth,
        choose_words(words["headings"][key], random),
        tuple(choose_words(text.removeprefix("?"), random) for text in paragraphs),
        1.0 if always else random.uniform(0.5, 0.9),
    )


def _near_miss(template: Template, random: Random) -> Template:
    """Another firm's edit of a template: two sections in five are rewritten."""
    sections = list(template.sections)
    for place in random.sample(range(len(sections)), round(0.4 * len(sections))):
        old = sections[place]
        while sections[place].heading == old.heading:
            sections[place] = _section(old.key, old.depth, template.language, random)
    return replace(template, sections=tuple(sections))
