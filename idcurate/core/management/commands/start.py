import os
import secrets
import shlex
import socket
import sys
import webbrowser
from collections.abc import Iterator
from itertools import count
from typing import Any

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.management.base import CommandParser
from django.db import transaction

from idcurate.core import gates, jobs, queues
from idcurate.core.commands import Line, ProductCommand
from idcurate.core.models import User
from idcurate.core.operating import server
from idcurate.core.progress import Progress

EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(ProductCommand):
    help = "Run the web server and the workers until Ctrl-C."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--demo", action="store_true", help="use a folder of made-up documents")
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000, help="0 takes a free one")
        parser.add_argument("--no-workers", action="store_true", help="leave jobs to `worker`")

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        with server.listen(options["host"], options["port"]) as listener:
            host = _public_name(options["host"])
            os.environ["IDCURATE_ALLOWED_HOSTS"] = ",".join([*settings.ALLOWED_HOSTS, host])
            if options["demo"]:
                with gates.working():  # or no erasure could begin while the server runs
                    jobs.run_now("demo", progress)
                progress.close()
            address = f"{settings.PUBLIC_URL or f'http://{host}:{listener.getsockname()[1]}'}/"
            taken = [] if options["no_workers"] else list(queues.WORKERS)
            with server.running(listener, taken) as supervise:
                yield {"address": address, "home": str(settings.HOME), **_first_login()}
                if options["demo"] and _has_desktop():
                    webbrowser.open(address)
                supervise()

    def describe(self, line: Line) -> str:
        command = shlex.join([sys.executable, "-m", "idcurate", "changepassword", line["user"]])
        reset = f"IDCURATE_HOME={shlex.quote(line['home'])} {command}"
        return (
            f"\nidcurate is running at {line['address']}\n"
            f"  User:     {line['user']}\n"
            f"  Password: {line['password'] or f'as before. To set a new one: {reset}'}\n"
            f"  Data:     {line['home']}\n"
            "Press Ctrl-C to stop."
        )


def _public_name(host: str) -> str:
    if host in EVERY_ADDRESS:
        return socket.gethostname()
    return f"[{host}]" if ":" in host else host


def _has_desktop() -> bool:
    """Elsewhere `webbrowser` would start a text browser in this terminal."""
    display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return sys.stdout.isatty() and (sys.platform == "darwin" or bool(display))


@transaction.atomic
def _first_login() -> dict[str, str | None]:
    superusers = User.objects.filter(is_superuser=True, is_active=True).order_by("pk")
    if user := superusers.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).first():
        return {"user": user.username, "password": None}
    names = (f"admin{number or ''}" for number in count())
    name = next(name for name in names if not User.objects.filter(username=name).exists())
    password = secrets.token_urlsafe(12)
    User.objects.create_superuser(name, password=password)
    return {"user": name, "password": password}
