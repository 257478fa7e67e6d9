"""Copies the database to a file and back, as it stood at one instant, while others go on writing."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from django.db import connection

from annexa.errors import Refusal
from annexa.first_schema import drop_schema


def dump_database(target: Path) -> None:
    if connection.vendor == "postgresql":
        _run_postgresql("pg_dump", "--format=custom", f"--file={target}")
    else:
        _copy_sqlite(connection.settings_dict["NAME"], target)


def load_database(source: Path) -> None:
    """Replaces an installation that holds no data. All of the copy arrives, or none."""
    if connection.vendor == "postgresql":
        # pg_restore drops only what the copy has, and an older copy lacks this version's newer tables.
        drop_schema()
        options = ["--single-transaction", "--clean", "--if-exists", "--no-owner", "--no-privileges"]
        _run_postgresql("pg_restore", *options, str(source))
    else:
        connection.close()
        _copy_sqlite(source, connection.settings_dict["NAME"])


def _copy_sqlite(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(source, timeout=60)) as old, closing(sqlite3.connect(target, timeout=60)) as new:
        old.backup(new)


def _run_postgresql(program: str, *arguments: str) -> None:
    database = connection.settings_dict
    given = {f"PG{key}": database[key] for key in ("HOST", "PORT", "USER", "PASSWORD")}
    given |= {f"PG{key.upper()}": value for key, value in database["OPTIONS"].items() if key.startswith("ssl")}
    environment = os.environ | {name: str(value) for name, value in given.items() if value}
    try:
        command = [program, f"--dbname={database['NAME']}", *arguments]
        subprocess.run(command, env=environment, check=True, capture_output=True, text=True)
    except FileNotFoundError:
        raise Refusal(f"{program} is missing. Install it with: sudo apt-get install postgresql-client") from None
    except subprocess.CalledProcessError as error:
        raise Refusal(f"{program} failed: {error.stderr.strip()}") from None
