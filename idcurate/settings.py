"""Settings. docs/configuration.md describes the environment variables."""

import os
import re
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import django_stubs_ext
from django.core.exceptions import ImproperlyConfigured

from idcurate import home
from idcurate.core.places import InBucket, place

django_stubs_ext.monkeypatch()

PACKAGE = Path(__file__).parent
# A wheel carries templates and static files inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
HOME = home.location()
SCRATCH = HOME / "tmp"
FETCHED = HOME / "fetched"
# Holds what all hosts need: the stored files, the secret key and the ledger.
STORE = place(os.environ.get("IDCURATE_STORE") or str(HOME))
if STORE != HOME and not isinstance(STORE, InBucket):
    raise ImproperlyConfigured("IDCURATE_STORE is an address such as s3://bucket/prefix")
LEDGER = place(os.environ.get("IDCURATE_LEDGER") or str(STORE / home.LEDGER))
if isinstance(LEDGER, Path):
    LEDGER = LEDGER.expanduser().absolute()
PRADO_URL = os.environ.get("IDCURATE_PRADO_URL", "https://www.consilium.europa.eu/prado/")
CNN_WEIGHTS = os.environ.get("IDCURATE_CNN_WEIGHTS", "")
PAPER_WEIGHTS = os.environ.get("IDCURATE_PAPER_WEIGHTS", "")

SECRET_KEY = ""  # `home.set_up` reads it from the store
ALLOWED_HOSTS = [
    "localhost",
    "127.0.0.1",
    "[::1]",
    *os.environ.get("IDCURATE_ALLOWED_HOSTS", "").replace(",", " ").split(),
]

if PUBLIC_URL := os.environ.get("IDCURATE_URL", "").rstrip("/"):
    _public = urlsplit(PUBLIC_URL)
    if _public.scheme != "https" or not _public.hostname or _public.path:
        raise ImproperlyConfigured("IDCURATE_URL is an address such as https://ids.example.org")
    ALLOWED_HOSTS.append(_public.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_SSL_HOST = _public.netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

OIDC_ISSUER = os.environ.get("IDCURATE_OIDC_ISSUER", "").rstrip("/")
OIDC_CLIENT_ID = os.environ.get("IDCURATE_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = os.environ.get("IDCURATE_OIDC_CLIENT_SECRET", "")
OIDC_ADMITS_ALL = os.environ.get("IDCURATE_OIDC_ADMITS") == "all"
if OIDC_ISSUER and not OIDC_CLIENT_ID:
    raise ImproperlyConfigured("IDCURATE_OIDC_ISSUER needs IDCURATE_OIDC_CLIENT_ID")

if not re.fullmatch(r"([1-9][0-9]{0,2})?", os.environ.get("IDCURATE_PROCESSES", "")):
    raise ImproperlyConfigured("IDCURATE_PROCESSES is a number from 1 to 999")

WEBHOOK_URL = os.environ.get("IDCURATE_WEBHOOK_URL", "")
WEBHOOK_SECRET = os.environ.get("IDCURATE_WEBHOOK_SECRET", "")

INSTALLED_APPS = [
    "classifier",
    "labeler",
    "prado",
    "idcurate.core",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "idcurate.core.apps.LockoutsConfig",
    "django_q",
    "idcurate.core.apps.TokensConfig",
    "rest_framework",
]
MIDDLEWARE = [
    "idcurate.core.operating.health.probes",
    "idcurate.core.operating.metrics.measured",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "idcurate.core.middleware.protective_headers",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "idcurate.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "idcurate.core.web.sign_in_choices",
            ]
        },
    }
]
TIME_ZONE = "UTC"
USE_I18N = False

DATABASES: dict[str, Any] = {
    "default": {
        "ENGINE": "idcurate.core.database.sqlite",
        "NAME": HOME / home.DATABASE,
        "CONN_MAX_AGE": 120,  # a new connection reads the planner's latest statistics
        # Without these, a second writer fails at once instead of waiting its turn.
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode=WAL",
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
        },
    }
}
if _database := os.environ.get("DATABASE_URL"):
    try:
        if urlsplit(_database).scheme not in ("postgres", "postgresql"):
            raise ValueError
        _server: Any = dj_database_url.parse(_database, conn_max_age=120, conn_health_checks=True)
    except ValueError:
        raise ImproperlyConfigured(
            "DATABASE_URL is an address such as postgresql://user:password@host/idcurate, "
            "with signs such as / and # in the password percent-encoded"
        ) from None
    # Both ends notice within a minute that the other has vanished, which frees its locks.
    _patience = {"keepalives_idle": 20, "keepalives_interval": 5, "keepalives_count": 4}
    _session = [f"-c tcp_{name}={value}" for name, value in _patience.items()]
    # Compiling a query, or starting processes for it, takes longer than most pages may.
    _session += ["-c jit=off", "-c parallel_setup_cost=6000"]
    _options = {**_patience, "connect_timeout": 5, "options": " ".join(_session)}
    _server["OPTIONS"] = _options | _server.get("OPTIONS", {})
    DATABASES["default"] = {**_server, "ENGINE": "idcurate.core.database.postgresql"}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Stored files have no MEDIA_URL: views that check access are the only way to them.
STORAGES: dict[str, Any] = {
    "default": {
        "BACKEND": "idcurate.core.storage.folder.FolderStorage",
        "OPTIONS": {"location": HOME / home.FILES, "allow_overwrite": True},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if isinstance(STORE, InBucket):
    STORAGES["default"] = {
        "BACKEND": "idcurate.core.storage.bucket.BucketStorage",
        "OPTIONS": {"bucket_name": STORE.bucket, "location": (STORE / home.FILES).key},
    }
FILE_UPLOAD_TEMP_DIR = SCRATCH
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

AUTH_USER_MODEL = "core.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword")
]
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
# By name and address together, so that nobody can lock another person out from elsewhere.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "idcurate.core.middleware.client_address"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "refused.html"
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "datasets"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "idcurate.core.tokens.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "idcurate.core.rest.AnyAccept",
    "DEFAULT_PAGINATION_CLASS": "idcurate.core.rest.ById",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "idcurate.core.rest.handle_exception",
}
REST_KNOX = {"TOKEN_TTL": None}
SPECTACULAR_SETTINGS = {
    "TITLE": "idcurate",
    "VERSION": "1",
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "ENUM_NAME_OVERRIDES": {"JobState": "idcurate.core.models.Job.State"},
    "COMPONENT_SPLIT_REQUEST": True,
}

DAY = 24 * 60 * 60
Q_CLUSTER: dict[str, Any] = {
    "name": "idcurate",
    "orm": "default",
    "poll": 0.1,
    # The Job row decides what runs again, so the broker's own clocks are set out of the way.
    "timeout": 7 * DAY,
    "retry": 28 * DAY,
}
if _broker := os.environ.get("REDIS_URL"):
    if urlsplit(_broker).scheme not in ("redis", "rediss", "unix"):
        raise ImproperlyConfigured("REDIS_URL is an address such as redis://:password@host/0")
    # Where the address gives the same option, the earlier one counts.
    _waits = f"{'&' if '?' in _broker else '?'}socket_timeout=3&socket_connect_timeout=3"
    Q_CLUSTER |= {"orm": None, "redis": _broker + _waits}

if (_log := os.environ.get("IDCURATE_LOG") or "text") not in ("text", "json"):
    raise ImproperlyConfigured("IDCURATE_LOG is text or json")
_as_json = {
    "()": "pythonjsonlogger.json.JsonFormatter",
    "format": "%(levelname)s %(name)s %(process)d %(message)s",
    "rename_fields": {"levelname": "level", "name": "logger"},
    "timestamp": True,
}
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"chosen": _as_json if _log == "json" else {}},
    "filters": {"private": {"()": "idcurate.core.operating.logs.WithoutRequest"}},
    "handlers": {
        "console": {"class": "logging.StreamHandler", "formatter": "chosen", "filters": ["private"]}
    },
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "ERROR"},
        "gunicorn.error": {"level": "WARNING", "handlers": [], "propagate": True},
        "idcurate": {"level": "INFO" if _log == "json" else "WARNING"},
    },
}
