"""What the Luxembourg register adds to a filing: its eCDF form pages and its stamp."""

import re

import numpy as np
from rapidfuzz.fuzz import ratio

from ingest.masking import fold
from ingest.reading import Reading, Stream

_FORM_FOOTERS = [
    "".join(fold(footer).split())
    for footer in (
        "Les notes figurant en annexe font partie intégrante des comptes annuels",
        "Die Anhänge sind integraler Bestandteil der Jahresabschlüsse",
        "The notes in the annex form an integral part of the annual accounts",
    )
]
_STAMP_TITLE = "registredecommerceetdessocietes"
_STAMP_DETAIL = re.compile(r"numerorcs|referencededepot|depose(?:etenregistre)?le|enregistreetdeposele|l\d{9}$")


def _squeezed(draft: Reading, line: int) -> str:
    return fold("".join(draft.words[draft.line_starts[line] : draft.line_starts[line + 1]]))


def is_form_page(draft: Reading) -> bool:
    """Whether one of the page's last lines is an eCDF footer, and nothing else."""
    starts = np.array(draft.line_starts)
    lengths, tops = np.diff(starts), draft.box[starts[:-1], 1]
    if not len(tops):
        return False
    candidates = np.flatnonzero((lengths >= 5) & (lengths <= 16) & (tops > max(tops.max() - 0.06, 0.75)))
    return any(ratio(_squeezed(draft, line), footer) >= 91 for line in candidates.tolist() for footer in _FORM_FOOTERS)


def mark_stamp(draft: Reading) -> None:
    """The stamp is the register's name with the deposit's details just below, at the top of a page."""
    if "Registre" not in draft.words:
        return
    starts = draft.line_starts
    corner = {line: draft.box[start].tolist() for line, start in enumerate(starts[:-1]) if draft.box[start, 1] < 0.25}
    for title, (x0, top, _, bottom) in corner.items():
        if ratio(_squeezed(draft, title), _STAMP_TITLE) >= 88:
            below = [
                line
                for line, box in corner.items()
                if abs(box[0] - x0) < 0.15 and 0 < box[1] - top < 7 * (bottom - top)
            ]
            details = [line for line in below if _is_stamp_detail(_squeezed(draft, line))]
            for line in [title, *details] if any(_STAMP_DETAIL.match(_squeezed(draft, n)) for n in details) else []:
                draft.stream[starts[line] : starts[line + 1]] = Stream.STAMP


def _is_stamp_detail(text: str) -> bool:
    return bool(_STAMP_DETAIL.match(text) or re.fullmatch(r"[a-m]\d{2,7}(?:-l\d{9})?", text))
