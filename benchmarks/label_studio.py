"""A real Label Studio on loopback, as a consumer of exports and as the labeler's peer."""

import json
from pathlib import Path
from typing import Any

import requests
from playwright.sync_api import Browser, Page

from benchmarks.servers import Server

USER, PASSWORD, TOKEN = "peer@example.org", "loopback-only", "0123456789abcdef" * 2
# Without these it reports to its makers.
QUIET = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}


class LabelStudio(Server):
    """`label-studio` has to be on the path. It needs an environment of its own."""

    program = "label-studio"

    def __init__(self, root: Path) -> None:
        """It serves the pictures in `root`/images."""
        super().__init__()
        self.address, self._root = f"http://127.0.0.1:{self.port}", root
        files = {"SERVING_ENABLED": "true", "DOCUMENT_ROOT": str(root)}
        self._environment |= QUIET | {"LABEL_STUDIO_BASE_DATA_DIR": str(self.folder)}
        self._environment |= {f"LABEL_STUDIO_LOCAL_FILES_{name}": v for name, v in files.items()}
        self._environment.pop("DJANGO_SETTINGS_MODULE", None)
        self._session = requests.Session()
        self._session.headers["Authorization"] = f"Token {TOKEN}"

    def call(self, method: str, path: str, **options: Any) -> requests.Response:
        response = self._session.request(method, self.address + path, **options)
        if not response.ok:
            raise RuntimeError(f"{path} answered {response.status_code}: {response.text[:500]}")
        return response

    def new_project(self, setup: str, tasks: list[Any]) -> int:
        made = self.call("POST", "/api/projects/", json={"title": "heap", "label_config": setup})
        project: int = made.json()["id"]
        storage = {"project": project, "path": str(self._root / "images")}
        self.call("POST", "/api/storages/localfiles/", json=storage)
        upload = {"file": ("tasks.json", json.dumps(tasks))}
        self.call("POST", f"/api/projects/{project}/import", files=upload)
        return project

    def logged_in(self, browser: Browser) -> Page:
        page = browser.new_page(base_url=self.address)
        page.route(lambda url: not url.startswith(self.address), lambda route: route.abort())
        page.goto("/user/login/")
        page.fill("#email", USER)
        page.fill("#password", PASSWORD)
        page.press("#password", "Enter")
        page.wait_for_url(lambda url: "login" not in url)
        return page

    def _options(self) -> list[str]:
        return [
            *("start", "--no-browser", "--internal-host=127.0.0.1", f"--port={self.port}"),
            *(f"--username={USER}", f"--password={PASSWORD}", f"--user-token={TOKEN}"),
            "--enable-legacy-api-token",
        ]

    def _greet(self) -> None:
        self.call("GET", "/api/projects/")
