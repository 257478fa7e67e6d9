"""One company's year: the values that fill a template's slots and tables."""

import re
from datetime import date, timedelta
from functools import lru_cache
from random import Random
from typing import NamedTuple

from ingest.demo.authors import invent_author
from ingest.demo.companies import invent_company, invent_company_name
from ingest.demo.phrases import choose_words, wording
from ingest.demo.register import Register
from ingest.demo.templates import invent_template
from ingest.demo.typesetting import Text

ENTITY_TYPES = {
    **dict.fromkeys(("company", "parent", "auditor"), "COMPANY"),
    **dict.fromkeys(("address", "parent_address"), "ADDRESS"),
    "register": "REGISTER_NUMBER",
    "founded": "INCORPORATION_DATE",
    "closing": "CLOSING_DATE",
    "capital": "CAPITAL",
    "result": "RESULT",
    "staff": "WORKFORCE",
    "person": "PERSON",
    "role": "ROLE",
    "risk": "RISK_PHRASE",
}

_SUMMARY_ROWS = (slice(3, 13), slice(1, 9))


class Table(NamedTuple):
    columns: list[str]
    rows: list[list[Text | str]]
    has_total: bool
    main_rows: tuple[str, ...] = ()  # the captions of those set in bold


class Accounts:
    def __init__(self, register: Register, index: int) -> None:
        self.entry = entry = register.entries()[index]
        self.template = invent_template(register.seed, entry.template)
        self.author = invent_author(register.seed, entry.template, entry.author)
        self.company = company = invent_company(register.seed, entry.company)
        self.words = wording(self.template.language)
        self.random = Random(f"{register.seed} filing {index}")
        # Draws the same in each of the company's years, so that its sections and table rows stay.
        self.habits = Random(f"{register.seed} habits {entry.company}")
        self._separators = str.maketrans(",.", self.author.separators)
        self._closing = date(entry.year, *company.closing)
        self._capital = company.shares * company.nominal
        self._result = company.scale * self.random.uniform(-0.3, 0.6)
        self.officers = [(officer.name, self.words["roles"][officer.role]) for officer in company.officers]
        self._slots = {
            "company": company.name,
            "parent": company.parent,
            "auditor": company.auditor,
            "address": company.address,
            "parent_address": company.parent_address,
            "town": company.town,
            "register": company.register,
            "founded": self._date(company.founded),
            "opening": self._date(self._closing.replace(year=entry.year - 1) + timedelta(1)),
            "closing": self._date(self._closing),
            "date": self._date(self._closing + timedelta(self.random.randint(60, 200))),
            "year": str(entry.year),
            "capital": self._money(self._capital),
            "nominal": self._money(company.nominal),
            "shares": f"{company.shares:,}".translate(self._separators),
            "result": self._money(self._result),
            "staff": str(company.staff + entry.year * entry.company % 3),
            "staff_before": str(company.staff + (entry.year - 1) * entry.company % 3),
            "person": self.officers[0][0],
            "role": self.officers[0][1],
            "activity": choose_words(self.words["activity"], self.habits),
        }

    def fill(self, phrase: str, **slots: str) -> Text:
        """The phrase with this filing's values in its slots."""
        string, *rest = _split_at_slots(phrase)
        values = []
        for slot, following in zip(rest[::2], rest[1::2], strict=True):
            value = slots.get(slot) or self._slots.get(slot) or self._draw(slot)
            if slot in ENTITY_TYPES:
                values.append((len(string), len(string) + len(value), ENTITY_TYPES[slot]))
            # The full stop of "S.A." also ends the sentence.
            string += value + (following.removeprefix(".") if value.endswith(".") else following)
        return Text(string, tuple(values))

    def amount(self) -> float:
        return round(self.company.scale * self.random.random() ** 3 + 50, 2)

    def figure(self, amount: float) -> str:
        return f"{amount:,.2f}".translate(self._separators)

    def table(self, name: str) -> Table:
        if name == "summary":
            return self._summary()
        columns, captions = _table_words(self.template.language, name, self.template.table_seed)
        if name == "officers":
            people = zip(self.officers, self.company.officers, strict=True)
            rows = [
                [self.fill("{person}", person=p), self.fill("{role}", role=r), str(o.since)] for (p, r), o in people
            ]
            return Table(columns, rows, False)  # type: ignore[arg-type]
        if name == "holdings":
            return Table(columns, [self._holding() for _ in range(self.habits.randint(1, 5))], False)
        if name == "equity":
            return self._equity(columns, captions)
        captions = [caption for caption in captions if self.habits.random() < 0.65] or captions[:2]
        amounts = [[self.amount(), self.amount()] for _ in captions]
        if columns:
            table = self._with_total(columns, captions, [[*pair, sum(pair)] for pair in amounts])
            if name == "assets" and self.template.table_seed < 0.5:
                table.rows.insert(0, [self.words["gross_values"]])
                return table._replace(main_rows=(self.words["gross_values"],))
            return table
        return self._with_total(["", str(self.entry.year), str(self.entry.year - 1)], captions, amounts)

    def _summary(self) -> Table:
        """The form's balance sheet again. A main row has no figures of its own where its parts follow."""
        captions = [
            caption
            for page, rows in zip(self.words["form"]["pages"], _SUMMARY_ROWS, strict=False)
            for caption in page[rows]
        ]
        plain = captions if self.template.table_seed < 0.3 else [caption.partition(" ")[2] for caption in captions]
        parts = [caption[0] in "IV" for caption in captions]
        rows: list[list[Text | str]] = [
            [caption]
            if parts_follow and not part
            else [caption, self.figure(self.amount()), self.figure(self.amount())]
            for caption, part, parts_follow in zip(plain, parts, [*parts[1:], False], strict=True)
        ]
        main_rows = tuple(caption for caption, part in zip(plain, parts, strict=True) if not part)
        return Table(["", str(self.entry.year), str(self.entry.year - 1)], rows, False, main_rows)

    def _holding(self) -> list[Text | str]:
        name = self.fill("{company}", company=invent_company_name(self.habits))
        share = self.habits.choice((100, 100, 75, 51, 33, 25))
        return [name, self.habits.choice(self.words["countries"]), f"{share} %", self.figure(self.amount())]

    def _equity(self, columns: list[str], captions: list[str]) -> Table:
        reserve, carried, earlier = self._capital / 10, self.amount(), self.amount()
        changes = [(self._capital, 0), (reserve, 0), (carried, earlier), (earlier, round(self._result, 2) - earlier)]
        table = self._with_total(columns, captions, [[start, change, start + change] for start, change in changes])
        table.rows[0][-1] = self.fill("{capital}", capital=self.figure(self._capital))
        table.rows[3][-1] = self.fill("{result}", result=self.figure(self._result))
        return table

    def _with_total(self, columns: list[str], captions: list[str], amounts: list[list[float]]) -> Table:
        totals = [sum(column) for column in zip(*amounts, strict=True)]
        rows = zip([*captions, self.words["total"]], [*amounts, totals], strict=True)
        return Table(columns, [[caption, *map(self.figure, row)] for caption, row in rows], True)

    def _draw(self, slot: str) -> str:
        if slot == "percent":
            return f"{self.random.randrange(4, 60) / 4:g} %".translate(self._separators)
        if slot == "amount":
            return self._money(self.amount())
        return choose_words(self.words[slot], self.random)

    def _money(self, amount: float) -> str:
        return self.author.money.format(self.figure(amount))

    def _date(self, day: date) -> str:
        if self.author.numeric_date:
            return self.author.numeric_date.format(day.day, day.month, day.year)
        number = self.words["first_day"] if day.day == 1 else day.day
        return self.words["date"].format(day=number, month=self.words["months"].split()[day.month - 1], year=day.year)


@lru_cache(maxsize=4096)
def _split_at_slots(phrase: str) -> list[str]:
    return re.split(r"\{(\w+)\}", phrase)


@lru_cache(maxsize=8192)
def _table_words(language: str, name: str, seed: float) -> tuple[list[str], list[str]]:
    table, random = wording(language)["tables"][name], Random(f"{seed} {name}")
    columns, rows = ([choose_words(text, random) for text in table.get(part, ())] for part in ("columns", "rows"))
    return columns, rows
