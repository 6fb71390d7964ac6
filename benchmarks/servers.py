"""PostgreSQL, Redis and SeaweedFS on loopback, each on a throwaway folder."""

import json
import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import boto3
import psycopg
import redis
from botocore.config import Config
from redis.backoff import NoBackoff
from redis.retry import Retry

CHECKOUT = Path(__file__).parent.parent
# Debian keeps PostgreSQL's programs off the path, and .ci/run puts SeaweedFS into the checkout.
SEARCHED = os.pathsep.join(
    [
        *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)),
        str(CHECKOUT / ".servers" / "bin"),
        os.environ["PATH"],
    ]
)


def free_port() -> int:
    """Below those that the system hands out, so that it stays free while its server is down."""
    while True:
        port = random.SystemRandom().randrange(10_000, 30_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def descendants(pid: int) -> set[int]:
    """With the process itself."""
    table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid="], text=True).splitlines()
    pairs = [tuple(map(int, line.split())) for line in table]
    found = {pid}
    while more := {child for child, parent in pairs if parent in found} - found:
        found |= more
    return found


def kill_all(pids: set[int]) -> None:
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


class Server:
    program: str
    user: str | None = None

    def __init__(self, within: Path | None = None) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix=f"{self.program}-", dir=within))
        self.port = free_port()
        self._environment = dict(os.environ)
        self._process: subprocess.Popen[bytes] | None = None
        self._log = tempfile.TemporaryFile()  # noqa: SIM115

    @classmethod
    def path(cls) -> str:
        """Empty where it is not installed."""
        return shutil.which(cls.program, path=SEARCHED) or ""

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._log.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self) -> None:
        """Unless it is running. Returns once it answers."""
        for _ in range(900):
            if self._process is None or self._process.poll() is not None:
                self._process = subprocess.Popen(
                    [self.path(), *self._options()],
                    cwd=self.folder,
                    env=self._environment,
                    user=self.user,
                    stdout=self._log,
                    stderr=self._log,
                )
            time.sleep(0.1)
            with suppress(Exception):  # each client has its own way to say "not yet"
                self._greet()
                return
        self._log.seek(0)
        raise RuntimeError(f"{self.program} did not start: {self._log.read()[-2000:]!r}")

    def kill(self) -> None:
        if self._process and self._process.poll() is None:
            self._process.send_signal(signal.SIGSTOP)  # or it could start another child
            kill_all(descendants(self._process.pid))
            self._process.wait()

    def _options(self) -> list[str]:
        raise NotImplementedError

    def _greet(self) -> None:
        raise NotImplementedError


class PostgreSQL(Server):
    program = "postgres"
    user = "nobody" if os.geteuid() == 0 else None

    def __init__(self, within: Path | None = None, **settings: str) -> None:
        super().__init__(within)
        self._settings = {
            "listen_addresses": "127.0.0.1",
            "unix_socket_directories": "",
            **settings,
        }
        if self.user:
            shutil.chown(self.folder, self.user)
        making = [
            "--username=idcurate",
            "--auth=trust",
            "--encoding=UTF8",
            "--no-sync",
            "--locale=C",
        ]
        initdb = Path(self.path()).resolve().with_name("initdb")
        # A language's order, as most servers have, which sorts text differently from SQLite.
        if b"--icu-locale" in subprocess.check_output([initdb, "--help"]):
            making += ["--locale-provider=icu", "--icu-locale=en"]
        subprocess.run(
            [initdb, *making, self.folder], cwd="/", user=self.user, check=True, stdout=self._log
        )

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://idcurate@127.0.0.1:{self.port}/{database}"

    def new_database(self, like: str = "template1") -> str:
        """Its address. `like` is another's address or name."""
        name = f"d{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as session:
            session.execute(f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2]}")
        return self.url(name)

    def _options(self) -> list[str]:
        given = (f"--{name}={value}" for name, value in self._settings.items())
        return ["-D", str(self.folder), "-p", str(self.port), *given]

    def _greet(self) -> None:
        psycopg.connect(self.url()).close()


class Redis(Server):
    program = "redis-server"

    def url(self) -> str:
        return f"redis://127.0.0.1:{self.port}/0"

    def _options(self) -> list[str]:
        return ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]

    def _greet(self) -> None:
        with redis.Redis("127.0.0.1", self.port, retry=Retry(NoBackoff(), 0)) as client:
            client.ping()


class Store(Server):
    program = "weed"
    BUCKET, KEY, SECRET = "idcurate", "loopback", "loopback-only"

    def __init__(self, within: Path | None = None) -> None:
        super().__init__(within)
        owner = {"name": "idcurate", "actions": ["Admin", "Read", "List", "Write"]}
        credentials = [{"accessKey": self.KEY, "secretKey": self.SECRET}]
        identities = {"identities": [{**owner, "credentials": credentials}]}
        (self.folder / "s3.json").write_text(json.dumps(identities))
        parts = [
            f"{part}.port{kind}" for part in ("master", "volume", "filer") for kind in ("", ".grpc")
        ]
        self._ports = {"s3.port": self.port} | {
            part: free_port() for part in [*parts, "s3.port.grpc"]
        }
        self.client: Any = boto3.client(
            "s3",
            "us-east-1",
            endpoint_url=f"http://127.0.0.1:{self.port}",
            aws_access_key_id=self.KEY,
            aws_secret_access_key=self.SECRET,
            config=Config(retries={"total_max_attempts": 1}, read_timeout=10),
        )

    def __exit__(self, *_: object) -> None:
        super().__exit__()
        for port in self._ports.values():  # it has no option for these
            for left in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                left.unlink()

    def environment(self) -> dict[str, str]:
        return {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.port}",
            "AWS_ACCESS_KEY_ID": self.KEY,
            "AWS_SECRET_ACCESS_KEY": self.SECRET,
        }

    def new_prefix(self) -> str:
        return f"s3://{self.BUCKET}/{uuid.uuid4().hex}"

    def _options(self) -> list[str]:
        return [
            *("server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
            *("-s3", "-s3.config=s3.json", "-s3.ip.bind=127.0.0.1", "-s3.port.iceberg=0"),
            *("-master.peers=none", "-master.resumeState=false"),
            *("-volume.max=100", "-volume.minFreeSpace=0"),
            *(f"-{part}.localSocket={part}.sock" for part in ("s3", "filer")),
            *(f"-{name}={port}" for name, port in self._ports.items()),
        ]

    def _greet(self) -> None:
        socket.create_connection(("127.0.0.1", self.port)).close()
        if not self.client.list_buckets()["Buckets"]:
            self.client.create_bucket(Bucket=self.BUCKET)
        self.client.put_object(Bucket=self.BUCKET, Key="greeting", Body=bytes(2000))
