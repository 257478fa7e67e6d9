"""Annexa as users run it: the command, in a home of its own, with real processes."""

import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

ANNEXA = str(Path(sys.executable).with_name("annexa"))
NOT_INHERITED = ("DATABASE_URL", "REDIS_URL", "ANNEXA_S3_BUCKET", "ANNEXA_URL", "DJANGO_ALLOW_ASYNC_UNSAFE")


def wait_for(condition, seconds=120, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return value


def parents():
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid="], capture_output=True, text=True, check=True).stdout
    return dict(map(int, line.split()) for line in listing.splitlines())


def kill_children(process):
    """SIGKILL to all that a supervisor has started, each with its process group."""
    children = [child for child, parent in parents().items() if parent == process.pid]
    assert children
    for child in children:
        os.killpg(child, signal.SIGKILL)


@dataclass
class Server:
    process: subprocess.Popen
    url: str
    first_link: str | None


class Installation:
    def __init__(self, home, command=ANNEXA, **settings):
        self.home, self.command = Path(home), command
        inherited = {name: value for name, value in os.environ.items() if name not in NOT_INHERITED}
        self.environment = inherited | {"ANNEXA_HOME": str(home), "ANNEXA_WEB_PROCESSES": "1"} | settings

    def start(self, *arguments, **options):
        return subprocess.Popen([self.command, *map(str, arguments)], env=self.environment, text=True, **options)

    def run(self, *arguments, status=0):
        done = subprocess.run(
            [self.command, *map(str, arguments)], env=self.environment, text=True, capture_output=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def figures(self, *arguments, status=0):
        return json.loads(self.run(*arguments, "--json", status=status).stdout)

    def exported(self, *arguments):
        """By document name."""
        path = self.home / "export.jsonl"
        self.run("export", "--format", "jsonl", "--output", path, *arguments)
        return {record["document"]: record for record in map(json.loads, path.read_bytes().splitlines())}

    def query(self, sql):
        with closing(sqlite3.connect(self.home / "annexa.sqlite3", timeout=60, isolation_level=None)) as database:
            return database.execute(sql).fetchall()

    def shell(self, code):
        return self.run("shell", "--no-imports", "--command", code).stdout.strip()

    def new_token(self):
        """For a new administrator."""
        return self.shell(
            "from django.contrib.auth.models import User; from annexa.api.tokens import create_token\n"
            "print(create_token(User.objects.create_superuser('administrator'), 'tests'))"
        )

    def copy_to(self, home):
        return Installation(shutil.copytree(self.home, home))

    @contextmanager
    def running(self, *arguments, **options):
        with self.start(*arguments, **options) as process:
            try:
                yield process
            finally:
                process.send_signal(signal.SIGTERM)
                process.communicate()

    @contextmanager
    def serving(self, *arguments, verb="serve"):
        with self.running(verb, "--port", 0, *arguments, stdout=subprocess.PIPE) as process:
            url = re.search(r"http://[^/]+", process.stdout.readline())[0]
            link = None
            if "one-time link" in process.stdout.readline():
                link = (process.stdout.readline() + process.stdout.readline()).strip()
            yield Server(process, url, link)
