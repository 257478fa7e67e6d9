"""The command as it is installed and configured, rather than as the checkout runs it."""

import site
import socket
import sqlite3
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from tests.installation import Installation

ROOT = Path(__file__).parents[2]


def test_the_wheel_serves_its_pages_and_reads_headings_outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "venv"], check=True)
    install = [sys.executable, "-m", "pip", "--python", "venv/bin/python", "install", "-q", "--no-deps", "--no-index"]
    subprocess.run([*install, *tmp_path.glob("*.whl")], check=True)
    # Lends it the dependencies, but not the link to the checkout, since .pth files do not chain.
    (next(tmp_path.glob("venv/lib/*/site-packages")) / "dependencies.pth").write_text(site.getsitepackages()[0])
    installed = Installation(tmp_path / "home", command=tmp_path / "venv/bin/annexa")

    installed.run("generate", 1, "--output", "filings", "--scans", 0)
    assert '"depth"' in installed.run("outline", *tmp_path.glob("filings/documents/*")).stdout
    with installed.serving("--no-workers") as server:
        assert server.url.startswith("http://127.0.0.1:")
        assert b"Create the first account" in urllib.request.urlopen(server.first_link).read()
        assert b"--accent" in urllib.request.urlopen(f"{server.url}/static/css/base.css").read()


def test_the_documented_production_settings_pass_the_deployment_checks(tmp_path):
    site = Installation(tmp_path, ANNEXA_URL="https://annexa.example.org")
    assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING").stdout


def test_each_installation_has_a_private_key_of_its_own(tmp_path):
    for name in "ab":
        Installation(tmp_path / name).run("--help")
    assert (tmp_path / "a/secret-key").read_text() != (tmp_path / "b/secret-key").read_text()
    assert (tmp_path / "a").stat().st_mode & 0o077 == (tmp_path / "a/secret-key").stat().st_mode & 0o077 == 0


def test_wrong_calls_and_failures_have_their_own_statuses(installation):
    assert "no command 'clusters'" in installation.run("clusters", status=2).stderr
    installation.run("select", "--budget", "many", status=2)
    assert "no project 'default'" in installation.run("cluster", status=1).stderr
    assert installation.figures("status")["documents"] == 0
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in installation.run("serve", "--port", taken.getsockname()[1], status=1).stderr


def test_start_up_copies_the_database_before_it_migrates(installation):
    installation.run("migrate", "sessions", "zero")
    assert "A copy of it" in installation.run("status").stderr
    (copy,) = installation.home.glob("before-upgrade-*.sqlite3")
    with pytest.raises(sqlite3.OperationalError, match="no such table"):
        sqlite3.connect(copy).execute("SELECT * FROM django_session")
    assert installation.query("SELECT * FROM django_session") == []


def test_a_database_from_a_later_version_is_left_alone(installation):
    installation.query(
        "INSERT INTO django_migrations (app, name, applied) VALUES ('ingest', '9999_later', '2030-01-01')"
    )
    assert "newer Annexa" in installation.run("status", status=1).stderr


def test_the_models_need_no_migration(installation):
    assert "No changes" in installation.run("makemigrations", "--check", "--dry-run").stdout
