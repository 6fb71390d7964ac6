"""Call the API by an operation's name in the schema, and note its time or that of its job."""

import re
import subprocess
import time
from typing import Any

import requests

from benchmarks.interfaces.results import Results
from benchmarks.product import Product
from benchmarks.servers import descendants

REPEATS, POLL_SECONDS = 3, 0.25
PLACEHOLDER = re.compile(r"(\w+)/\{\w+\}")


class Caller:
    """`ids` has the value for each placeholder, under the word before it: "scans", "jobs"..."""

    def __init__(self, results: Results, product: Product, server: dict[str, Any]) -> None:
        self._results, self._pid, self._address = results, server["pid"], server["address"]
        token = product.run("create_token", "script", "--role", "admin").lines[0]["token"]
        self._session = requests.Session()
        self._session.headers["Authorization"] = f"Token {token}"
        self.ids: dict[str, object] = {"datasets": "heap"}

    def __call__(self, operation: str, query: str = "", files: Any = None, **body: Any) -> Any:
        """The answer, or a job's result."""
        method, path = operation.split()
        name = " ".join([operation, *(body[k] for k in ("kind", "what") if k in body)])
        for _ in range(REPEATS if method == "GET" else 1):
            started = time.perf_counter()
            response = self._send(method, f"{self.filled(path)}?{query}", files, body)
            if response.status_code == 202:
                return self._follow(name, response.json(), started)
            self._results.add("API", name, time.perf_counter() - started)
        is_json = response.content and "json" in response.headers.get("Content-Type", "")
        return response.json() if is_json else None

    def filled(self, path: str) -> str:
        return PLACEHOLDER.sub(lambda found: f"{found[1]}/{self.ids[found[1]]}", path)

    def get(self, path: str) -> Any:
        """Without timing it."""
        return self._send("GET", self.filled(path)).json()

    def first(self, path: str) -> Any:
        """The first entry of a list, whose id is then remembered."""
        entry = self.get(path)["results"][0]
        self.ids[path.partition("?")[0].split("/")[-2]] = entry["id"]
        return entry

    def wait_until_idle(self) -> None:
        while any(self.get(f"jobs/?state={state}")["results"] for state in ("queued", "running")):
            time.sleep(POLL_SECONDS)

    def _send(self, method: str, path: str, files: Any = None, body: Any = None) -> Any:
        sent = {"files": files, "data": body} if files else {"json": body or None}
        response = self._session.request(method, f"{self._address}api/v1/{path}", **sent)
        if not response.ok:
            raise RuntimeError(f"{method} {path}: {response.status_code} {response.text[:300]}")
        return response

    def _follow(self, name: str, answer: dict[str, Any], started: float) -> Any:
        job, peak = answer.get("job", answer), 0.0
        self.ids["jobs"] = job["id"] if isinstance(job, dict) else job
        while not (job := self.get("jobs/{id}/"))["finished"] or not peak:
            peak = max(peak, self._largest_megabytes())
            time.sleep(POLL_SECONDS)
        if job["state"] != "done":
            raise RuntimeError(f"{name}: {job['error']}")
        self._results.add("job", name, time.perf_counter() - started, peak)
        self.wait_until_idle()  # for what it has set off
        return job["result"]

    def _largest_megabytes(self) -> float:
        listing = ["ps", "-o", "rss=", "-p", ",".join(map(str, descendants(self._pid)))]
        return max(map(int, subprocess.check_output(listing).split())) / 1024
