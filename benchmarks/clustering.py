"""Times `annexa cluster` on invented filings: the first run after ingest, a rebuild, and an append.

python -m benchmarks.clustering [--documents 38455] [--home HOME]
"""

import argparse
import sqlite3
from contextlib import closing
from pathlib import Path

from benchmarks.harness import Cost, annexa, empty_home

DATABASE = "annexa.sqlite3"
APPENDED = 100


def execute(home: Path, statement: str) -> list[tuple]:
    with closing(sqlite3.connect(home / DATABASE)) as database, database:
        return database.execute(statement).fetchall()


def copy_database(source: Path, home: Path) -> None:
    with closing(sqlite3.connect(source / DATABASE)) as old, closing(sqlite3.connect(home / DATABASE)) as new:
        old.backup(new)
    # Any migration happens here, and not in a timed run.
    annexa(home, "status")


def report(what: str, cost: Cost) -> Cost:
    print(f"{what:<40}{cost.seconds:6.1f} s {cost.cpu_seconds:6.1f} s of CPU {cost.megabytes:6.0f} MB", flush=True)
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--documents", type=int, default=38_455)
    parser.add_argument("--home", type=Path, help="copy the documents of this home, which was never clustered")
    options = parser.parse_args()
    with empty_home() as home, empty_home() as small:
        if options.home:
            copy_database(options.home, home)
        else:
            annexa(home, "generate", options.documents, "--load", home / "gold.jsonl")
        ((count,),) = execute(home, "SELECT count(*) FROM ingest_document")
        annexa(small, "generate", count // 10, "--load", small / "gold.jsonl")

        tenth = report(f"First run, {count // 10:,} documents", annexa(small, "cluster"))
        whole = report(f"First run, {count:,} documents", annexa(home, "cluster"))
        print(f"Ten times the documents take {whole.seconds / tenth.seconds:.1f} times as long. {whole.output}", end="")
        latest = f"id IN (SELECT id FROM ingest_document ORDER BY id DESC LIMIT {APPENDED})"
        execute(home, f"UPDATE ingest_document SET state = 'waiting' WHERE {latest}")
        report(f"Rebuild without {APPENDED} of them", annexa(home, "cluster", "--rebuild"))
        execute(home, f"UPDATE ingest_document SET state = 'read' WHERE {latest}")
        report(f"Appending those {APPENDED}", annexa(home, "cluster"))


if __name__ == "__main__":
    main()
