"""What `annexa serve` and `annexa demo` do once the data is ready."""

import ipaddress
import os
import socket
from argparse import ArgumentParser

from django.conf import settings
from django.contrib.auth.models import User

from annexa.accounts.links import first_account_link
from annexa.errors import Refusal
from annexa.processes.supervisor import supervise


def add_address_options(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this machine only)")
    parser.add_argument("--port", type=int, default=8000, help="the port (default: 8000; 0 takes a free one)")


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise Refusal(f"Cannot listen on {host}, port {port}: {error}. Choose another with --port.") from error


def serve(listener: socket.socket, host: str, *, with_workers: bool = True, path: str = "/") -> None:
    address, port = listener.getsockname()[:2]
    everywhere = ipaddress.ip_address(address).is_unspecified
    name = socket.gethostname() if everywhere else f"[{host}]" if ":" in host else host
    if not settings.PUBLIC_URL:
        os.environ.setdefault("ANNEXA_ALLOWED_HOSTS", "*" if everywhere else name)
    site = settings.PUBLIC_URL or f"http://{name}:{port}"
    print(f"Annexa is at {site}{path}", flush=True)
    if User.objects.exists():
        print("Sign in with your account. 'annexa reset-password NAME' replaces a lost password.", flush=True)
    else:
        print(f"Create the first account with this one-time link:\n\n    {site}{first_account_link()}\n", flush=True)
    supervise(settings.QUEUES if with_workers else [], listener)
