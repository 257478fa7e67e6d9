"""`make test-cluster`: the whole suite on PostgreSQL, then the main job on several machines' worth of services."""

import os
import subprocess
import sys

from tests.cluster.services import postgresql

PYTEST = [sys.executable, "-m", "pytest"]

if __name__ == "__main__":
    with postgresql() as database:
        options = ["--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal"]
        status = subprocess.call([*PYTEST, *options, *sys.argv[1:]], env=os.environ | database)
    sys.exit(status or subprocess.call([*PYTEST, "tests/cluster/several_machines.py"]))
