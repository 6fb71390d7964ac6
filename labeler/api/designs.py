"""The catalog as a dataset's members see it: with the designs that only their dataset has."""

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from rest_framework.decorators import api_view
from rest_framework.request import Request

from idcurate.core import audit
from idcurate.core.web import returns_jpeg, user_of, validated
from labeler import access
from labeler.models import Scan
from prado import explorer
from prado.api.designs import DesignList, SearchSerializer
from prado.api.pictures import image_response
from prado.models import Design, Reference


class DatasetDesigns(DesignList):
    """Search the catalog and the dataset's private designs."""

    http_method_names = ["get", "head", "options"]
    queryset = Design.objects.none()

    def get_queryset(self) -> QuerySet[Design]:
        dataset = access.dataset_for(user_of(self.request), self.kwargs["name"])
        filters = validated(SearchSerializer, self.request.GET, self.request)
        return explorer.search(filters, dataset.pk)


@returns_jpeg
@api_view(["GET"])
def private_reference_image(request: Request, pk: int) -> HttpResponse:
    """A reference of a design that is private to one of the caller's datasets."""
    datasets = access.visible_to(user_of(request)).values("pk")
    references = Reference.objects.filter(design__private_to__in=datasets)
    reference = get_object_or_404(references, pk=pk)
    for dataset_id, scan in Scan.objects.filter(promoted_to=reference).values_list("dataset", "pk"):
        audit.viewed(user_of(request), dataset_id, scan)
    return image_response(request, reference)
