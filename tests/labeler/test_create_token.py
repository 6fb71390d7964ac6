from knox.models import AuthToken
from rest_framework.test import APIClient

from tests.support import command


def datasets_seen(*arguments):
    [line] = command("create_token", *arguments)
    assert line["token"] not in repr(AuthToken.objects.values())
    client = APIClient(headers={"Authorization": f"Token {line['token']}"})
    return [each["name"] for each in client.get("/api/v1/datasets/").json()["results"]]


def test_a_token_opens_only_what_was_granted(dataset):
    assert datasets_seen("ann") == []
    assert datasets_seen("ann", "--dataset", "heap") == ["heap"]
    assert datasets_seen("root", "--role", "admin") == ["heap"]


def test_a_further_token_leaves_the_role_alone(dataset):
    command("create_token", "rev", "--role", "reviewer", "--dataset", "heap")
    command("create_token", "rev", "--dataset", "heap")
    assert dataset.memberships.get().role == "reviewer"


def test_an_unknown_dataset_is_bad_usage(dataset):
    assert "Datasets: heap" in command("create_token", "ann", "--dataset", "haep", status=2)
