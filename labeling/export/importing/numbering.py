"""Tells whether Label Studio's tasks count their pages from 0, where no task shows it by having a page 0."""

from collections import Counter, defaultdict

from annexa.errors import Refusal
from annexa.models import Project
from ingest.models import with_filings
from ingest.reading import Box, Reading
from labeling.export.importing.records import Record

MOST_DOCUMENTS = 100
# In overlap of a rectangle with its words, from 0 to 1: by how much one page must fit better than the other.
CLEARLY = 0.2
REMEDY = "Give each task a 'document', and a 'page' from 1."


class Numbering:
    def __init__(self) -> None:
        self._boxes: dict[int, list[tuple[int, Box]]] = defaultdict(list)
        self._numbered_by: set[str] = set()

    def add(self, document_id: int, record: Record) -> None:
        if not record.numbered_by or not record.finished:
            return
        self._numbered_by.add(record.numbered_by)
        if record.entities and (document_id in self._boxes or len(self._boxes) < MOST_DOCUMENTS):
            self._boxes[document_id] += [box for entity in record.entities for box in entity.boxes]

    def check(self, project: Project) -> list[str]:
        """Each rectangle votes for its page or the next. Returns notes, or refuses the file."""
        votes: Counter[bool] = Counter()
        for document, filing in with_filings(project.documents.read().filter(pk__in=self._boxes)):
            for page, box in self._boxes[document.pk]:
                gain = _fit(filing.reading, page + 1, box) - _fit(filing.reading, page, box)
                votes[gain > 0] += abs(gain) > CLEARLY
        later, own = votes[True], votes[False]
        if not self._numbered_by or own > 2 * later:
            return []
        if later <= own:
            return [f"the tasks' pages were taken to count from 1, which their rectangles do not confirm. {REMEDY}"]
        finding = f"seem to count from 0: {later:,} of {later + own:,} rectangles fit the words of the next page better"
        if "image" in self._numbered_by:
            raise Refusal(f"The images' numbers {finding}. {REMEDY}")
        return [f"the tasks' pages were taken to count from 1, but {finding}"]


def _fit(reading: Reading, page: int, box: Box) -> float:
    """The intersection over the union, of the box and the bounds of the words that it holds."""
    tokens = list(reading.tokens_in(page, box)) if page <= len(reading.pages) else []
    if not tokens:
        return 0
    held = reading.box[tokens]
    words = (*held[:, :2].min(axis=0).tolist(), *held[:, 2:].max(axis=0).tolist())
    shared = _area(*map(max, box[:2], words[:2]), *map(min, box[2:], words[2:]))
    return shared / (_area(*box) + _area(*words) - shared or 1)


def _area(x0: float, top: float, x1: float, bottom: float) -> float:
    return max(x1 - x0, 0) * max(bottom - top, 0)
