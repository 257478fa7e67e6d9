"""The main job on invented filings, through a running server's API, and a way to compare two runs of it."""

import io
import json
import zipfile

import requests

from ingest.demo.filings import InventedFiling
from ingest.demo.register import Register
from tests.installation import wait_for


def invent(count, templates=2):
    """A ZIP of digital filings, and the true answers for the first."""
    register, archive = Register(count, seed=7, templates=templates, scans=0), io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        for filing in (InventedFiling(register, index) for index in range(count)):
            files.writestr(filing.name, filing.pdf())
    return archive.getvalue(), json.dumps(InventedFiling(register, 0).gold()).encode()


class Api:
    def __init__(self, token):
        self.token, self.url = token, None

    def call(self, method, path, **options):
        url = f"{self.url}/api/v1/projects/{path}"
        response = requests.request(method, url, headers={"Authorization": f"Bearer {self.token}"}, **options)
        assert response.ok, response.text
        return response

    def get(self, path):
        return self.call("GET", f"1/{path}").json()

    def post(self, path, **options):
        return self.call("POST", f"1/{path}", **options).json()

    def create_project(self):
        self.call("POST", "", json={"name": "default"})

    def upload(self, archive):
        self.post("uploads/", files={"files": ("filings.zip", archive)})

    def import_labels(self, line):
        self.post("imports/", files={"file": ("labels.jsonl", line)})

    def start_export(self):
        return self.post("exports/", json={"format": "jsonl"})["id"]

    def download(self, export_id):
        lines = self.call("GET", f"1/exports/{export_id}/file/").content.splitlines()
        return {record["document"]: record for record in map(json.loads, lines)}

    def wait_until_idle(self, meanwhile=lambda: None):
        wait_for(lambda: meanwhile() or not self.get("jobs/?active=true")["count"], seconds=240, pause=0.2)
        assert self.get("jobs/?state=failed")["results"] == []


def comparable(records):
    """An export with each cluster's id replaced by its members."""

    def members(level, group):
        return sorted(name for name, record in records.items() if record[level] == group)

    return {
        name: record | {level: members(level, record[level]) for level in ("cluster", "subcluster")}
        for name, record in records.items()
    }
