"""Keeps users' text from running as a formula when a spreadsheet opens a CSV file."""

import re

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_SIGNED_NUMBER = re.compile(r"[+-][0-9]+([.,][0-9]+)*")


def never_a_formula(text: str) -> str:
    return "'" + text if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def as_written(cell: str) -> str:
    """The reverse."""
    return cell[1:] if never_a_formula(cell[1:]) == cell else cell
