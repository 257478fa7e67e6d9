"""The wording of invented filings, from the files in wording/.

In a phrase, `[a|b|]` is a choice, and choices may nest; `{company}` is a slot that each filing fills. A section's
text is a list of paragraphs. One that starts with `?` stands in some templates only, and one with `~` in some filings
only. `@name` is a table, and lines after a paragraph's first are list items.
"""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

# Pieces in a row, each a text or a choice between phrases.
_Phrase = list["str | list[_Phrase]"]


@cache
def wording(language: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("wording", f"{language}.toml").read_text("utf-8"))


def choose_words(phrase: str, random: Random) -> str:
    """The phrase with all its choices made."""
    return _choose(_parse(phrase), random).replace("  ", " ").strip()


def _choose(phrase: _Phrase, random: Random) -> str:
    return "".join([piece if isinstance(piece, str) else _choose(random.choice(piece), random) for piece in phrase])


@cache
def _parse(phrase: str) -> _Phrase:
    return _parse_choice(iter(re.split(r"([\[|\]])", phrase)))[0]


def _parse_choice(pieces: Iterator[str]) -> list[_Phrase]:
    options: list[_Phrase] = [[]]
    for piece in pieces:
        if piece == "]":
            break
        if piece == "|":
            options.append([])
        elif piece:
            options[-1].append(_parse_choice(pieces) if piece == "[" else piece)
    return options
