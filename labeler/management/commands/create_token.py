from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandParser
from knox.models import AuthToken

from idcurate.core.commands import Line, ProductCommand
from idcurate.core.errors import UsageError
from idcurate.core.models import Role, User
from idcurate.core.progress import Progress
from labeler import access, datasets


class Command(ProductCommand):
    help = "Print a new API token. The user is created if new."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user", metavar="USER")
        parser.add_argument(
            "--role",
            choices=Role.values,
            help="in the dataset (default: annotator); with no dataset, admin is of everything",
        )
        parser.add_argument("--dataset", metavar="NAME", help="make the user a member of it")

    def lines(self, progress: Progress, options: dict[str, Any]) -> Iterator[Line]:
        role = options["role"]
        dataset = datasets.named(options["dataset"]) if options["dataset"] else None
        user = User.objects.filter(username=options["user"]).first() or _new_user(options["user"])
        if dataset:
            given = {"role": role} if role else {}
            dataset.memberships.update_or_create(user=user, defaults=given)
        elif role == Role.ADMIN:
            user.is_staff = user.is_superuser = True
            user.save()
        elif role or not access.visible_to(user).exists():
            progress.log(f"{user} was not added to any dataset. To do that, give --dataset NAME.")
        _, token = AuthToken.objects.create(user)
        yield {"token": token}

    def describe(self, line: Line) -> str:
        return str(line["token"])


def _new_user(name: str) -> User:
    user = User(username=name)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise UsageError(" ".join(error.messages)) from error
    user.save()
    return user
