"""Annotators label through the real server, on SQLite, while a large upload is read and clustered.

Each takes the next document, fetches its pages, saves its true labels one by one as the workspace does, and finishes.
"""

import argparse
import json
import random
import shutil
import threading
import time
import uuid
from collections import defaultdict
from pathlib import Path
from typing import Any

import requests

from benchmarks.harness import annexa, empty_home, percentile
from tests.installation import Installation
from tests.main_job import Api

SECONDS_A_LABEL = 2.0
FIRST_DOCUMENTS = 300
SIGN_IN = """
from django.contrib.auth.models import User
from django.test import Client
for number in range({count}):
    user, client = User.objects.create_user(f"annotator-{{number}}"), Client()
    user.memberships.create(project_id=1, role=1)
    client.force_login(user)
    print(client.session.session_key)
"""


class Annotator(threading.Thread):
    def __init__(
        self, url: str, session_key: str, answers: dict[str, Any], types: dict[str, int], until: float
    ) -> None:
        super().__init__()
        self.url, self.answers, self.types, self.until = url, answers, types, until
        self.web, self.pauses = requests.Session(), random.Random(session_key)
        self.web.cookies["annexa_session"] = session_key
        # A browser retries on a connection that the server has closed as idle; this client would call it an error.
        self.web.headers.update({"Accept": "application/json", "Connection": "close"})
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.saved: list[tuple[int, int, int, int]] = []
        self.errors: list[str] = []

    def call(self, kind: str, method: str, path: str, **options: Any) -> requests.Response:
        started = time.perf_counter()
        response = self.web.request(method, self.url + path, **options)
        self.seconds[kind].append(time.perf_counter() - started)
        response.raise_for_status()
        return response

    def run(self) -> None:
        self.web.headers["X-CSRFToken"] = self.call("page", "GET", "/p/1/label/session/").json()["csrf"]
        while time.monotonic() < self.until:
            try:
                self.label_next()
            except requests.RequestException as error:
                self.errors.append(f"{error} {getattr(error.response, 'text', '')}")
                self.pause()

    def pause(self) -> None:
        time.sleep(self.pauses.uniform(0.5, 1.5) * SECONDS_A_LABEL)

    def label_next(self) -> None:
        self.pause()
        document = self.call("next document", "POST", "/p/1/label/next/").json()
        number = document["id"]
        reading = self.call("tokens", "GET", f"/api/v1/projects/1/documents/{number}/tokens/").json()
        shown: set[int] = set()

        def save(kind: str, change: dict[str, Any]) -> None:
            edit = {"uid": uuid.uuid4().hex, "kind": kind, "readingId": reading["reading"], "change": change}
            self.call("save" if kind == "add" else kind, "POST", f"/p/1/label/{number}/edit/", json=edit)

        for entity in self.answers[document["name"]]["entities"]:
            if (page := entity["boxes"][0]["page"]) not in shown:
                shown.add(page)
                self.call("page image", "GET", f"/api/v1/projects/1/documents/{number}/pages/{page}/image/?width=1200")
            self.pause()
            if time.monotonic() > self.until:
                return
            if tokens := [token["index"] for token in reading["tokens"] if lies_in(token, entity["boxes"][0])]:
                mark = {"type": self.types[entity["label"]], "start": tokens[0], "end": tokens[-1] + 1}
                save("add", {"added": [mark]})
                self.saved.append((number, *mark.values()))
        save("finish", {"checked": [{"types": list(self.types.values()), "ranges": [[0, len(reading["tokens"])]]}]})


def lies_in(token: dict[str, Any], piece: dict[str, Any]) -> bool:
    (x0, top, x1, bottom), box = piece["box"], token["box"]
    return (
        token["page"] == piece["page"] and x0 <= (box[0] + box[2]) / 2 <= x1 and top <= (box[1] + box[3]) / 2 <= bottom
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--annotators", type=int, default=20)
    parser.add_argument("--filings", type=int, default=5000)
    parser.add_argument("--seconds", type=int, default=300)
    options = parser.parse_args()
    with empty_home() as folder:
        site = Installation(folder / "home")
        del site.environment["ANNEXA_WEB_PROCESSES"]
        answers, upload = prepare(site, folder, options.filings)
        api, keys = Api(site.new_token()), site.shell(SIGN_IN.format(count=options.annotators)).split()
        with site.serving() as server:
            api.url = server.url
            names = sorted({entity["label"] for answer in answers.values() for entity in answer["entities"]})
            types = {name: api.post("entity-types/", json={"name": name})["id"] for name in names}
            started = time.monotonic()
            annotators = [Annotator(server.url, key, answers, types, started + options.seconds) for key in keys]
            for annotator in annotators:
                annotator.start()
            api.upload(upload.read_bytes())
            while site.query("SELECT count(*) FROM clustering_placement")[0][0] < len(answers):
                time.sleep(1)
            print(f"{options.filings} filings were read and clustered after {time.monotonic() - started:.0f} s")
            for annotator in annotators:
                annotator.join()
            report(site, annotators)


def prepare(site: Installation, folder: Path, filings: int) -> tuple[dict[str, Any], Path]:
    """The true answers by name, and a ZIP of all filings but the first few, which are ready to label."""
    annexa(site.home, "generate", filings + FIRST_DOCUMENTS, "--seed", 21, "--output", folder / "invented")
    (folder / "first").mkdir()
    for path in sorted((folder / "invented/documents").iterdir())[:FIRST_DOCUMENTS]:
        path.rename(folder / "first" / path.name)
    for command in (["ingest", folder / "first"], ["cluster"], ["select"]):
        annexa(site.home, *command)
    answers = map(json.loads, (folder / "invented/gold.jsonl").read_bytes().splitlines())
    upload = shutil.make_archive(str(folder / "upload"), "zip", folder / "invented/documents")
    return {answer["document"]: answer for answer in answers}, Path(upload)


def report(site: Installation, annotators: list[Annotator]) -> None:
    for kind in ("save", "finish", "next document", "page image"):
        times = [1000 * seconds for annotator in annotators for seconds in annotator.seconds[kind]] or [0]
        middle, high = percentile(times, 0.5), percentile(times, 0.95)
        print(f"{kind:14} {len(times):5} times: median {middle:.0f} ms, p95 {high:.0f} ms, worst {max(times):.0f} ms")
    columns = "document_id, entity_type_id, start, end"
    stored = site.query(f"SELECT {columns} FROM labeling_label JOIN labeling_annotation a ON annotation_id = a.id")
    lost = {edit for annotator in annotators for edit in annotator.saved} - set(stored)
    errors = [error for annotator in annotators for error in annotator.errors]
    errors += [error for (error,) in site.query("SELECT error FROM annexa_job WHERE failures > 0 OR state = 'failed'")]
    print(f"{len(lost)} lost edits, {len(errors)} errors", *errors[:10], sep="\n")


if __name__ == "__main__":
    main()
