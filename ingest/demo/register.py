"""Who files what: the template, author, company and year of each invented filing."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import count as count_up
from random import Random
from typing import NamedTuple

# The register of the clustering paper: about 2,100 templates of 2 to 850 filings, median 4, and a tenth alone.
_PAPER_FILINGS, _PAPER_LARGEST, _PAPER_HEAD, _FALL = 38_455, 850, 11, 1.15
MOST_FILINGS = 250_000
_ALONE_SHARE = 0.1
_SCAN_SHARE = 0.02
_MOVING_SHARE = 0.15
_LAST_YEAR = 2025


class Entry(NamedTuple):
    template: int  # 0 is the most used
    author: int  # within the template
    company: int
    year: int
    scanned: bool = False


@dataclass(frozen=True)
class Register:
    """Equal registers hold equal filings, so a process can make any of them from this and an index."""

    count: int
    seed: int = 1
    templates: int | None = None  # so many well-filled ones; by default, the paper's shape
    scans: int | None = None  # by default, one filing in fifty

    def entries(self) -> list[Entry]:
        return _plan(self)

    def name(self, index: int) -> str:
        return f"filing-{index:05}.pdf"


DEMO = Register(150, seed=1, templates=8, scans=3)


def _template_sizes(register: Register) -> list[int]:
    if register.templates:
        weights = [1 / (rank + 3) for rank in range(min(register.templates, register.count))]
        each = (register.count - len(weights)) / sum(weights)
        sizes = [1 + int(each * weight) for weight in weights]
        sizes[0] += register.count - sum(sizes)
        return sizes
    scale, alone = register.count / _PAPER_FILINGS, int(register.count * _ALONE_SHARE)
    sizes, left = [], register.count - alone
    while left:
        size = _PAPER_LARGEST * scale**0.6 * (1 + len(sizes) / (_PAPER_HEAD * scale**0.4)) ** -_FALL
        sizes.append(min(left, max(2, round(size))))
        left -= sizes[-1]
    return sizes + [1] * alone


@lru_cache(maxsize=2)
def _plan(register: Register) -> list[Entry]:
    random, companies = Random(f"{register.seed} register"), count_up()
    entries: list[Entry] = []
    latest = []
    for template, left in enumerate(_template_sizes(register)):
        authors = range(1 + int(left**0.5 * random.uniform(0.2, 0.6)))
        weights = [1 / (author + 2) for author in authors]
        while left:
            years = min(left, random.choice((1, 1, 1, 2, 2, 3, 4)))
            author, company = random.choices(authors, weights)[0], next(companies)
            first_year = _LAST_YEAR - years + 1 - random.randrange(3)
            entries += [Entry(template, author, company, first_year + year) for year in range(years)]
            left -= years
            if years > 1 and random.random() < _MOVING_SHARE:
                latest.append(len(entries) - 1)
    # Companies change author or template by trading places, which keeps every template's size.
    for one, other in zip(latest[::2], latest[1::2], strict=False):
        a, b = entries[one], entries[other]
        entries[one] = a._replace(template=b.template, author=b.author)
        entries[other] = b._replace(template=a.template, author=a.author)
    random.shuffle(entries)
    scans = int(register.count * _SCAN_SHARE) if register.scans is None else min(register.scans, register.count)
    for index in random.sample(range(register.count), scans):
        entries[index] = entries[index]._replace(scanned=True)
    return entries
