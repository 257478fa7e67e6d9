"""From a folder of filings to exported labels, through Annexa's API alone.

    pip install requests
    ANNEXA_TOKEN=... python whole_job.py http://127.0.0.1:8000 FOLDER KNOWN.json OUTPUT.jsonl

KNOWN.json stands in for the annotators. For as many of the files as it can, it gives every value to label:
    {"a.pdf": {"Company": ["Ferzen S.A."], "Address": ["80, boulevard Jorel"]}}
"""

import argparse
import json
import os
import sys
import time
from pathlib import Path

import requests


class Annexa:
    def __init__(self, url, token):
        self.url = f"{url}/api/v1/"
        self.session = requests.Session()
        self.session.headers["Authorization"] = f"Bearer {token}"

    def send(self, method, path, **options):
        response = self.session.request(method, self.url + path, **options)
        if not response.ok:
            sys.exit(f"{method} {path}: {response.json()['error']}")
        return response

    def get(self, path, **filters):
        return self.send("GET", path, params=filters).json()

    def post(self, path, **body):
        return self.send("POST", path, json=body).json()

    def every(self, path, **filters):
        page = self.get(path, **filters)
        yield from page["results"]
        while page["next"]:
            page = self.session.get(page["next"]).json()
            yield from page["results"]

    def wait_for(self, job):
        while job["active"]:
            time.sleep(0.3)
            job = self.get(f"jobs/{job['id']}/")
        if job["state"] != "done":
            sys.exit(f"{job['title']}: {job['state']}. {job['error']}")
        return job["result"]

    def wait_for_all_jobs(self):
        while active := self.get("jobs/", active=True)["results"]:
            self.wait_for(active[0])


def mentions(tokens, value):
    """The token ranges that spell the value, spaces aside."""
    wanted = "".join(value.split())
    for start in range(len(tokens)):
        spelt, end = "", start
        while end < len(tokens) and wanted.startswith(spelt + tokens[end]["text"]):
            spelt, end = spelt + tokens[end]["text"], end + 1
        if spelt == wanted:
            yield start, end


def label(annexa, document_id, values, type_ids):
    path = f"documents/{document_id}/"
    content, filled_in = annexa.get(path + "tokens/"), annexa.get(path + "labels/")
    wanted = set()
    for name, texts in values.items():
        for text in texts:
            if not (found := list(mentions(content["tokens"], text))):
                sys.exit(f"Document {document_id} does not spell '{text}', so finishing it would hide a label.")
            wanted.update((type_ids[name], start, end) for start, end in found)
    # Finishing accepts what propagation has filled in, so anything wrong is rejected first.
    proposed = {(each["entity_type"], each["start"], each["end"]) for each in filled_in["labels"]}
    operations = [
        {"kind": kind, "entity_type": type_id, "start": start, "end": end}
        for kind, ranges in (("reject", proposed - wanted), ("add", wanted))
        for type_id, start, end in sorted(ranges)
    ]
    if operations:
        annexa.post(path + "labels/", reading=content["reading"], operations=operations)
    return annexa.post(path + "finish/", reading=content["reading"])


def whole_job(annexa, folder, known, output, budget):
    project = annexa.post("projects/", name=folder.resolve().name)
    annexa.url += f"projects/{project['id']}/"

    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        with path.open("rb") as file:
            annexa.send("POST", "uploads/", files={"files": file}, data={"names": path.relative_to(folder).as_posix()})
    annexa.wait_for_all_jobs()
    for document in annexa.every("documents/", state="refused"):
        print(f"Refused {document['name']}: {document['refusal']}")
    print(f"Documents: {annexa.get('documents/')['count']}. Clusters: {annexa.get('clusters/')['count']}.")

    names = sorted({name for values in known.values() for name in values})
    type_ids = {name: annexa.post("entity-types/", name=name)["id"] for name in names}
    for document_id in annexa.wait_for(annexa.post("selection/", budget=budget))["document_ids"]:
        if (name := annexa.get(f"documents/{document_id}/")["name"]) in known:
            reached = annexa.wait_for(label(annexa, document_id, known[name], type_ids))["reached"]
            print(f"Labelled {name}, which reached {reached} more.")
    annexa.wait_for(annexa.post("propagation/"))

    export = annexa.post("exports/", format="jsonl")
    annexa.wait_for(export["job"])
    with output.open("wb") as file:
        file.writelines(annexa.send("GET", f"exports/{export['id']}/file/", stream=True).iter_content(2**16))
    print(f"Wrote {output}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("url")
    for argument in ("folder", "known", "output"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("--budget", type=int, default=15, help="how many documents to label")
    given = parser.parse_args()
    client = Annexa(given.url.rstrip("/"), os.environ["ANNEXA_TOKEN"])
    whole_job(client, given.folder, json.loads(given.known.read_bytes()), given.output, given.budget)


if __name__ == "__main__":
    main()
