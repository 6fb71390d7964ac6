from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from idcurate.core.operating.dispatcher import dispatch


class Command(BaseCommand):
    help = "What `start` and `worker` run and watch. Use one of those."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("queues", nargs="+")

    def handle(self, *args: Any, **options: Any) -> None:
        dispatch(options["queues"])
