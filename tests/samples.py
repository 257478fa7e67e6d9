"""Small hand-made documents, and a way to run the jobs that a test has queued."""

import hashlib
import re

from django.utils import timezone

from annexa.models import Job
from annexa.running import run_job
from ingest.models import Document
from ingest.packing import pack_filing
from ingest.reading import Filing, Heading, Page, PageKind, Reading, Stream, Token
from ingest.store import store_first_readings

STREAMS = {"^": Stream.HEADER, "_": Stream.FOOTER}


def make_filing(*pages, language="fr", kinds=None):
    """One string a page. A line that starts with "# " is a heading, with "^ " a header, and with "_ " a footer."""
    tokens, headings, body_tokens = [], [], 0
    for number, text in enumerate(pages, 1):
        lines = [line.strip() for line in text.strip().splitlines() if line.strip()]
        for row, line in enumerate(lines):
            mark, line = (line[0], line[2:]) if line[:2] in ("# ", "^ ", "_ ") else ("", line)
            stream, top = STREAMS.get(mark, Stream.BODY), 0.06 + 0.02 * row
            words = list(re.finditer(r"\w+|\S", line))
            for word in words:
                box = (0.08 + 0.008 * word.start(), top, 0.08 + 0.008 * word.end(), top + 0.014)
                space = not line[word.end() : word.end() + 1].strip()
                tokens.append(Token(word[0], number, box, row, space, "Helvetica", 10, mark == "#", stream=stream))
            if mark == "#":
                headings.append(Heading(body_tokens, body_tokens, body_tokens + len(words), 1))
            body_tokens += len(words) if stream == Stream.BODY else 0
    reading = Reading.from_tokens([Page(n, 595, 842, language=language) for n in range(1, len(pages) + 1)], tokens)
    return Filing(reading, kinds or [PageKind.ANNEX] * len(pages), headings)


def add_document(project, name, filing, **fields):
    """Store a filing, or the text of a one-page one, as a read document without an original."""
    filing = make_filing(filing) if isinstance(filing, str) else filing
    digest = hashlib.sha256(filing.reading.pack() + name.encode()).hexdigest()
    document = Document.objects.create(project=project, name=name, sha256=digest, **fields)
    store_first_readings([(document, pack_filing(filing))])
    return document


def find(reading, text):
    """The first token range with that text."""
    for start, word in enumerate(reading.words):
        if text.startswith(word):
            for end in range(start + 1, min(start + len(text), len(reading)) + 1):
                if reading.text(start, end) == text:
                    return start, end
    raise LookupError(text)


def run_jobs():
    """Run the queued jobs, and those that they queue, without their delays. Fails if one does."""
    while job := Job.objects.filter(state=Job.State.QUEUED).order_by("due", "pk").first():
        Job.objects.filter(pk=job.pk).update(due=timezone.now())
        run_job(job.pk)
        job = Job.objects.filter(pk=job.pk).first()
        assert job is None or job.state in (Job.State.DONE, Job.State.CANCELLED), f"{job.function}: {job.error}"
