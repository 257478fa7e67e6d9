from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User

from annexa.accounts.links import reset_link
from annexa.commands import AnnexaCommand, Outcome
from annexa.errors import Refusal
from annexa.progress import Progress


class Command(AnnexaCommand):
    help = "Print a one-time link that sets an account's password."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="the account's user name")

    def run(self, progress: Progress, options: dict[str, Any]) -> Outcome:
        user = User.objects.filter(username=options["name"]).first()
        if user is None:
            names = ", ".join(User.objects.order_by("username").values_list("username", flat=True))
            remedy = f"The accounts are: {names}." if names else "'annexa serve' prints a link that creates the first."
            raise Refusal(f"There is no account '{options['name']}'. {remedy}")
        link = (settings.PUBLIC_URL or "http://127.0.0.1:8000") + reset_link(user, None)
        return Outcome(link, {"link": link})
