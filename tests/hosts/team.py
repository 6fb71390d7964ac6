"""People who use a running product, and who try again as the labeler's page does."""

import threading
import time
from itertools import cycle

import requests

from tests.support import CODES

PATIENCE_SECONDS = 180


class Client:
    def __init__(self, address, token):
        self._api, self._headers = f"{address}api/v1/", {"Authorization": f"Token {token}"}

    def __call__(self, method, path, **sent):
        end = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < end:
            try:
                answer = requests.request(
                    method, self._api + path, headers=self._headers, timeout=60, **sent
                )
            except requests.RequestException as error:
                answer = error
            else:
                if answer.status_code != 503:
                    assert answer.ok, (path, answer.status_code, answer.text[:300])
                    return answer.json() if "json" in answer.headers.get("Content-Type", "") else {}
            time.sleep(0.2)
        raise AssertionError(f"{path} stayed unavailable: {answer}")


class Annotator(threading.Thread):
    """Changes the labels of some scans round and round, and notes each that was confirmed."""

    def __init__(self, client, dataset, scans):
        super().__init__(daemon=True)
        self._call, self._dataset, self._over = client, dataset, threading.Event()
        self.confirmed, self.error = {scan: [] for scan in scans}, None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._over.set()
        self.join(PATIENCE_SECONDS)

    def run(self):
        try:
            for scan, labels in cycle(self.confirmed.items()):
                self._call("POST", f"datasets/{self._dataset}/next/")
                label = CODES[len(labels) % len(CODES)]
                self._call("PUT", f"scans/{scan}/label/", json={"label": label})
                labels.append(label)
                if self._over.wait(0.1):
                    return
        except AssertionError as error:
            self.error = error

    def total(self):
        return sum(map(len, self.confirmed.values()))
