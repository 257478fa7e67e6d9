"""Puts invented filings into a project as documents that are already read."""

import hashlib
from pathlib import Path

from django.db import transaction

from annexa.errors import Refusal
from annexa.models import Project
from annexa.progress import Progress, silent
from ingest.demo.filings import in_batches, pack_invented
from ingest.demo.register import Register
from ingest.models import Document
from ingest.store import store_first_readings


def load_filings(project: Project, register: Register, gold: Path, progress: Progress = silent) -> None:
    """Store the filings, without originals, and write their true answers. Run again, it adds only those missing."""
    digests = {
        register.name(index): hashlib.sha256(f"{register} {index}".encode()).hexdigest()
        for index in range(register.count)
    }
    present = dict(project.documents.values_list("name", "sha256"))
    if clash := next((name for name, digest in present.items() if digests.get(name, digest) != digest), None):
        raise Refusal(f"Project '{project.name}' holds another document named {clash}. Name a new one with --project.")
    done = 0
    with gold.open("wb") as answers:
        for batch in in_batches(register, pack_invented, size=100):
            answers.writelines(line for line, _, _ in batch)
            new = [
                (Document(project=project, name=name, sha256=digests[name], **row), packed)
                for _, row, packed in batch
                if (name := row.pop("document")) not in present
            ]
            with transaction.atomic():
                Document.objects.bulk_create([document for document, _ in new])
                store_first_readings(new)
            done += len(batch)
            progress(done, register.count, "Inventing filings")
