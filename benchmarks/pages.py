"""Times every page and API read of an installation, and the edits that people wait for. Prints JSON.

Requests go through Django's test client, so the figures hold the server's work and not the network's. Each asks for
the heaviest case: the largest cluster, its largest author, and one of its documents.
"""

import argparse
import json
import logging
import time
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.harness import enter_home, percentile

SAMPLES = 20
SLOW_SECONDS = 1.0
Request = Callable[[], Any]


def reads(client: Any, ids: dict[str, int]) -> Iterator[tuple[str, Request]]:
    from django.urls import reverse

    from tests.urls import routes

    cluster, kind = ids["cluster_id"], ids["type_id"]
    searches = [f"cluster={cluster}", f"entity_type={kind}", "language=fr", "q=capital", 'q="capital souscrit"', "q=s*"]
    queries = {
        "documents": ["", *searches, "state=finished", "page=700"],
        "api-documents": ["", *searches, "standing=finished"],
        "clusters": ["", "q=capital"],
        "companies": ["", "q=invest"],
        "cluster-choices": [f"level=cluster&first={cluster}"],
        "queue-find": ["q=filing"],
        "merge-review": ["", "level=subcluster"],
        "review": ["", f"cluster={cluster}", f"type={kind}&only=suggested", f"type={kind}&people=on"],
    }
    for name, parameters in routes():
        if set(parameters) <= set(ids):
            path = reverse(name, kwargs={each: ids[each] for each in parameters})
            for query in queries.get(name, [""]):
                shown = query.replace(f"={cluster}", "=N").replace(f"={kind}", "=N")
                yield f"{name}?{shown}".rstrip("?"), partial(client.get, f"{path}?{query}")


def edits(client: Any, ids: dict[str, int]) -> Iterator[tuple[str, Request]]:
    """Each is rolled back, so that it meets the same state every time."""
    from django.db import transaction
    from django.urls import reverse

    from ingest.models import Document
    from tests.urls import routes

    document = Document.objects.get(pk=ids["document_id"])
    on_reading = {"reading": document.reading_id}
    mark = {"start": 0, "end": 1}
    edit = {"uid": uuid.uuid4().hex, "readingId": document.reading_id}
    bodies = {
        "workspace-next": {},
        "workspace-catch-up": {},
        "workspace-edit": edit | {"kind": "add", "change": {"added": [mark | {"type": ids["type_id"]}]}},
        "api-next-document": {},
        "api-labels": on_reading | {"operations": [mark | {"kind": "add", "entity_type": ids["type_id"]}]},
        "api-check": on_reading | {"ranges": [[0, 100]]},
        "api-finish": on_reading,
        "api-skip": {"reason": "Unreadable"},
        "api-flag": {"reason": "Unsure"},
        "api-entity-types": {"name": "Another"},
        "api-exports": {"format": "jsonl"},
        "api-selection": {},
        "api-propagation": {},
        "api-decisions": {"kind": "merge", "first": {"id": ids["cluster_id"]}, "second": {"id": ids["other_cluster"]}},
    }

    def send(path: str, body: dict[str, Any]) -> Any:
        with transaction.atomic():
            response = client.post(path, body, content_type="application/json")
            transaction.set_rollback(True)
        return response

    for name, parameters in routes():
        if name in bodies:
            yield (
                f"POST {name}",
                partial(send, reverse(name, kwargs={each: ids[each] for each in parameters}), bodies[name]),
            )


def heaviest_ids(user: Any) -> dict[str, int]:
    from annexa.models import Project
    from labeling.export.options import ExportOptions
    from labeling.export.transfers import start_export

    project = Project.objects.get()
    cluster, other = project.clusters.order_by("-size")[:2]
    export = project.exports.first() or start_export(project, user, ExportOptions("jsonl", clusters=(other.pk,)))
    return {
        "project_id": project.pk,
        "cluster_id": cluster.pk,
        "other_cluster": other.pk,
        "subcluster_id": cluster.subclusters.order_by("-size")[0].pk,
        "document_id": cluster.placements.filter(document__annotations=None).order_by("pk")[0].pk,
        "number": 2,
        "type_id": project.entity_types.all()[0].pk,
        "job_id": export.job_id,
        "export_id": export.pk,
    }


def time_request(request: Request) -> dict[str, float] | None:
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    def whole() -> int:
        response = request()
        if response.streaming:
            b"".join(response.streaming_content)
        return response.status_code

    # The first compiles the template, and renders a page image.
    if (status := whole()) >= 500:
        raise SystemExit(f"{request} gave {status}")
    if status >= 300:
        return None
    with CaptureQueriesContext(connection) as queries:
        whole()
    count, seconds = len(queries), []
    while len(seconds) < (3 if seconds and min(seconds) > SLOW_SECONDS else SAMPLES):
        started = time.perf_counter()
        whole()
        seconds.append(time.perf_counter() - started)
    return {"p95_ms": round(1000 * percentile(seconds, 0.94), 1), "queries": count}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="an installation with one project, clustered and partly labelled")
    parser.add_argument("only", nargs="*", help="just the requests whose names hold one of these")
    options = parser.parse_args()
    enter_home(options.home)
    from django.contrib.auth.models import User
    from django.test import Client

    import annexa.wsgi  # noqa: F401 (starts as the server does)
    from annexa.running import run_job

    logging.disable(logging.WARNING)
    user, _ = User.objects.get_or_create(username="benchmark", defaults={"is_superuser": True})
    client, ids = Client(headers={"host": "localhost"}), heaviest_ids(user)
    client.force_login(user)
    run_job(ids["job_id"])
    requests = [*reads(client, ids), *edits(client, ids)]
    chosen = [each for each in requests if not options.only or any(part in each[0] for part in options.only)]
    figures = {name: found for name, request in chosen if (found := time_request(request))}
    print(json.dumps(figures, indent=0).replace("\n", " ").replace("}, ", "},\n"))


if __name__ == "__main__":
    main()
