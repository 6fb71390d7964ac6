"""Pages. Their scripts get everything else from the API."""

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from rest_framework.generics import get_object_or_404

from idcurate.core.models import Role, User
from idcurate.core.web import user_of
from labeler import access, datasets, signing_in, team
from labeler.models import Pile
from prado.explorer import leading_digits
from prado.models import Design


class NewAccountForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username"]


def dataset_list(request: HttpRequest) -> HttpResponse:
    visible = [(each, datasets.counts(each)) for each in access.visible_to(user_of(request))]
    context = {"datasets": visible, "has_catalog": Design.objects.exists()}
    return render(request, "datasets.html", context)


def dataset_page(
    request: HttpRequest, name: str, template: str, role: Role = Role.ANNOTATOR
) -> HttpResponse:
    seat = access.seat_in(user_of(request), name, role)
    context = {
        "seat": seat,
        "dataset": seat.dataset,
        "pile": _pile(seat, request.GET.get("pile")),
        "has_catalog": Design.objects.exists,
        "leading_digits": lambda: leading_digits(seat.dataset.pk),
        "targets": access.visible_to(seat.user, Role.ADMIN)
        .filter(archived=False)
        .exclude(name=name),
    }
    return render(request, template, context)


def _pile(seat: access.Seat, pk: str | None) -> Pile | None:
    return get_object_or_404(seat.dataset.piles, pk=pk) if pk else None


def page(route: str, name: str, role: Role = Role.ANNOTATOR) -> URLPattern:
    """A tab of a dataset, drawn from the template of that name."""
    options = {"template": f"{name}.html", "role": role}
    return path(f"datasets/<str:name>/{route}", dataset_page, options, name=name)


@login_not_required
def invitation_page(request: HttpRequest, secret: str) -> HttpResponse:
    """The link is the credential: it shows the dataset's name, and lets one person join."""
    invitation = team.find_invitation(secret)
    if invitation is None:
        return render(request, "invitation.html", status=404)
    if is_new := not request.user.is_authenticated:
        request.session[signing_in.INVITED] = invitation.pk
    form = NewAccountForm(request.POST if request.method == "POST" else None) if is_new else None
    if request.method != "POST" or (form and not form.is_valid()):
        return render(request, "invitation.html", {"invitation": invitation, "form": form})
    with transaction.atomic():
        user = form.save() if form else user_of(request)
        team.accept(invitation, user)
    signing_in.log_in(request, user)
    return redirect(invitation.dataset)
