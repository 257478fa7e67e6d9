"""Keeps users' text from running as a formula when a spreadsheet opens a CSV file."""

import re

_FORMULA = re.compile(r"""[\s"]*[=+\-@]|[\t\r]""")
_SIGNED_NUMBER = re.compile(r" ?[+-][0-9]+([.,][0-9]+)*")


def never_a_formula(text: str) -> str:
    """Where Excel expects semicolons, it starts a cell after each one, quoted or not."""
    return ";".join(map(_guarded, text.split(";"))) if ";" in text else _guarded(text)


def as_written(cell: str) -> str:
    """The reverse."""
    return ";".join(part[1:] if _guarded(part[1:]) == part else part for part in cell.split(";"))


def _guarded(text: str) -> str:
    return "'" + text if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text
