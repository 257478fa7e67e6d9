"""Times the list of documents, its search and filters, and the API's reads, on a project that has been loaded.

annexa generate 38455 --load gold.jsonl && annexa cluster
python -m benchmarks.search "$ANNEXA_HOME"
"""

import sys
import time
from pathlib import Path

from benchmarks.harness import enter_home, percentile

REPEATS = 20
SEARCHES = ["zzzz", "dividendes", "société", "de la et les", '"de la société"', "immobil*", "B1234"]


def main(home: Path) -> None:
    enter_home(home)
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    import annexa.wsgi  # noqa: F401  (loads and freezes what a server does)
    from annexa.models import Project

    project = Project.objects.get(name="default")
    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get_or_create(username="benchmark", is_superuser=True)[0])
    document = project.documents.read().earliest("pk")
    filters = ["", "page=900", "state=unlabelled", "language=de", *(f"q={query}" for query in SEARCHES)]
    filters += [f"cluster={cluster.pk}" for cluster in project.clusters.order_by("-size")[:1]]
    filters += [f"entity_type={entity_type.pk}" for entity_type in project.entity_types.all()[:1]]
    reads = ["documents/", "documents/?q=société", "documents/?page=700", "clusters/", "subclusters/", "near-merges/"]
    reads += ["status/", "queue/", "jobs/", *(f"documents/{document.pk}/{part}/" for part in ("tokens", "labels"))]
    addresses = [f"/p/{project.pk}/documents/?{each}" for each in filters]
    addresses += [f"/p/{project.pk}/upload/", f"/p/{project.pk}/documents/{document.pk}/pages/"]
    addresses += [f"/api/v1/projects/{project.pk}/{each}" for each in reads]

    print(f"{project.documents.count():,} documents on {connection.vendor}\n  p95 ms  CPU ms  queries")
    for address in addresses:
        with CaptureQueriesContext(connection) as queries:
            status = client.get(address).status_code
        count, times, cpu = len(queries), [], time.process_time()
        for _ in range(REPEATS):
            started = time.perf_counter()
            client.get(address)
            times.append(time.perf_counter() - started)
        cpu = (time.process_time() - cpu) / REPEATS
        fault = f" (status {status})" if status != 200 else ""
        print(f"{1000 * percentile(times, 0.95):8.0f}{1000 * cpu:8.0f}{count:9}  {address}{fault}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
