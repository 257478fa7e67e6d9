"""What came of taking files in."""

from typing import Any

from annexa.models import Project
from ingest.intake import Receipt
from ingest.models import Document


def report_on(project: Project, receipt: Receipt) -> dict[str, Any]:
    def given(state: Document.State, *columns: str) -> list[list[Any]]:
        rows = project.documents.filter(state=state).order_by("name").values_list("pk", *columns)
        return [values for pk, *values in rows.iterator() if pk in receipt.document_ids]

    unmatched = project.metadata_rows.filter(document=None).order_by("name") if receipt.table_rows else []
    return {
        "ingested": len(given(Document.State.READ)) - len(receipt.already_read),
        "already_read": len(receipt.already_read),
        "duplicates": [
            {"document": name, "same_as": first}
            for name, first in given(Document.State.DUPLICATE, "name", "same_as__name")
        ],
        "refused": [
            {"document": name, "reason": reason} for name, reason in given(Document.State.REFUSED, "name", "refusal")
        ],
        "ignored": receipt.ignored,
        "metadata_rows": len(receipt.table_rows),
        "unmatched_rows": [{"document": row.name, "reason": row.why_unmatched} for row in unmatched],
    }
