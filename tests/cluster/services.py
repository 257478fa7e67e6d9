"""Real PostgreSQL, Redis and SeaweedFS on loopback, for as long as a block runs."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import boto3
import psycopg
import redis
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.installation import wait_for

BUCKET = "annexa"


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def server(folder, *command, answers, stop=signal.SIGKILL, **options):
    log = folder / f"{Path(command[0]).name}.log"
    with (
        log.open("w") as output,
        subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, cwd=folder, **options) as process,
    ):

        def ready():
            assert process.poll() is None, log.read_text()
            with suppress(psycopg.OperationalError, redis.ConnectionError, BotoCoreError, ClientError):
                return answers() or True

        try:
            wait_for(ready, pause=0.3)
            yield
        finally:
            process.send_signal(stop)


@contextmanager
def postgresql():
    programs = Path(shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))).parent
    # PostgreSQL refuses to run as root.
    account = {"user": "postgres"} if os.geteuid() == 0 else {}
    (port,), password = free_ports(1), secrets.token_hex()
    with TemporaryDirectory(prefix="annexa-postgresql-") as name:
        folder = Path(name)
        (folder / "password").write_text(password)
        if account:
            shutil.chown(folder, "postgres")
        options = ["-U", "annexa", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--no-sync"]
        subprocess.run(
            [programs / "initdb", "data", *options], cwd=folder, check=True, stdout=subprocess.PIPE, **account
        )
        url = f"postgres://annexa:{password}@127.0.0.1:{port}/postgres"
        command = [programs / "postgres", "-D", "data", "-p", port, "-h", "127.0.0.1", "-k", "", "-F"]
        with server(folder, *command, answers=lambda: psycopg.connect(url).close(), stop=signal.SIGQUIT, **account):
            yield {"DATABASE_URL": url}


@contextmanager
def redis_server():
    (port,), password = free_ports(1), secrets.token_hex()
    url = f"redis://:{password}@127.0.0.1:{port}/0"
    command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--requirepass", password, "--save", ""]
    with TemporaryDirectory() as folder, server(Path(folder), *command, answers=redis.from_url(url).ping):
        yield {"REDIS_URL": url}


@contextmanager
def object_store():
    parts = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = dict(zip(parts, free_ports(len(parts)), strict=True))
    url, secret = f"http://127.0.0.1:{ports['s3.port']}", secrets.token_hex()
    keys = {"aws_access_key_id": "annexa", "aws_secret_access_key": secret}
    client = boto3.client("s3", "us-east-1", endpoint_url=url, config=Config(retries={"max_attempts": 0}), **keys)

    def takes_a_file():
        if not client.list_buckets()["Buckets"]:
            client.create_bucket(Bucket=BUCKET)
        client.put_object(Bucket=BUCKET, Key="ready", Body=b"yes" * 1000)

    with TemporaryDirectory() as name:
        folder = Path(name)
        identity = {"name": "annexa", "credentials": [{"accessKey": "annexa", "secretKey": secret}]}
        identity["actions"] = ["Admin", "Read", "Write", "List"]
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        command = [
            *(shutil.which("weed") or Path(sys.prefix, "seaweedfs/bin/weed"), "server", "-dir=.", "-ip=127.0.0.1"),
            *("-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=40"),
            *("-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", *(f"-{part}={port}" for part, port in ports.items())),
        ]
        with server(folder, *command, answers=takes_a_file):
            yield {"ANNEXA_S3_BUCKET": BUCKET, "ANNEXA_S3_URL": url, "AWS_DEFAULT_REGION": "us-east-1"} | {
                name.upper(): value for name, value in keys.items()
            }
