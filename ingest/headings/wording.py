"""What a block's words say about it: hashed character trigrams, and a few telling phrases."""

import re
from collections.abc import Sequence

import numpy as np

from ingest.headings.pieces import Floats, Indices

TRIGRAM_BUCKETS = 2048
_READ = 48

CAPTION = re.compile(
    r"(?:fig(?:ure)?|tab(?:le|leau|elle)?|abb(?:ildung)?|graph(?:ique)?|grafik|chart|illustration|listing|photo|image"
    r"|bild|diagramm?e?|sch[ée]ma|carte|encadré|box)\.?\s*(?:n°\s*)?(?:[A-Z]\.?)?\d|(?:sources?|quellen?)\s*:",
    re.IGNORECASE,
)
CONTINUED = re.compile(
    r"[(\[](?:suite(?: et fin)?|continued|cont['’]?d|cont|fortsetzung|fortgesetzt|forts)[.…]*[)\]]"
    r"|[–—,-] ?(?:suite$|(?:continued|cont['’]d|fortsetzung)(?! op))|\scontinued(?:$|\.| for )",
    re.IGNORECASE,
)
PERIOD = re.compile(
    r"as at |as of |for the (?:year|period)|(?:year|period) ended|(?:au |zum |du |vom )?\d\d?[ ./]", re.IGNORECASE
)
# The parts of a set of accounts.
STATEMENT = re.compile(
    r"(?:[\w-]+ ){0,2}(?:balance sheet|statement of (?:financial|income|comprehensive|changes|cash)|income statement"
    r"|profit and loss|(?:kurz)?bilanz?\b|compte de (?:résultat|profits)|gewinn- und verlust"
    r"|situation financière|vermögenslage|key figures|chiffres clés|kennzahlen)",
    re.IGNORECASE,
)
REPORT = re.compile(
    r"directors?['’]?s?['’]? report|report of the|notes? to the|explanatory notes|annexe?\b|rapport d[eu] "
    r"|notes (?:aux|explicatives)|lagebericht|anhang\b|erläuterungen zum|erläuternde",
    re.IGNORECASE,
)
LEGAL_FORM = re.compile(
    r"\b(?:(?i:limited|ltd|plc|llp|gmbh|sarl|s\.à ?r\.l)|S\.?(?:A|C\.?A|A\.?S)|SCSp?|AG|KG|Inc)\.?$"
)
LEADER_DOTS = re.compile(r"(?:[._·…] ?){4}")
TOTAL = re.compile(r"(?:(?:sous|sub)-?)?tota(?:l|ux)\b|(?:zwischen|gesamt)?summe\b", re.IGNORECASE)


def hash_trigrams(titles: Sequence[str]) -> tuple[Indices, Indices, Floats]:
    """A sparse matrix with a row of unit length for each title: its entries' rows, columns and values."""
    padded = [f" {title[:_READ]} ".lower() for title in titles]
    lengths = np.fromiter(map(len, padded), np.intp, len(padded))
    codes = np.frombuffer("".join(padded).encode("utf-32-le", "replace"), np.uint32).astype(np.intp)
    codes[(codes >= ord("0")) & (codes <= ord("9"))] = ord("0")
    rows = np.repeat(np.arange(len(padded)), lengths)
    whole = rows[:-2] == rows[2:]
    buckets = (codes[:-2] * 15_485_863 + codes[1:-1] * 32_452_843 + codes[2:] * 49_979_687) // 97 % TRIGRAM_BUCKETS
    rows = rows[:-2][whole]
    return rows, buckets[whole], (lengths[rows] - 2.0) ** -0.5
