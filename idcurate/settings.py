"""Settings. docs/configuration.md describes the environment variables."""

import os
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
from django.core.exceptions import ImproperlyConfigured

from idcurate import home

django_stubs_ext.monkeypatch()

PACKAGE = Path(__file__).parent
# A wheel carries templates and static files inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
HOME = home.location()
SCRATCH = HOME / "tmp"
LEDGER = Path(os.environ.get("IDCURATE_LEDGER") or HOME / "erasures.jsonl").expanduser().absolute()
PRADO_URL = os.environ.get("IDCURATE_PRADO_URL", "https://www.consilium.europa.eu/prado/")
CNN_WEIGHTS = os.environ.get("IDCURATE_CNN_WEIGHTS", "")
PAPER_WEIGHTS = os.environ.get("IDCURATE_PAPER_WEIGHTS", "")

SECRET_KEY = home.secret_key()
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
    "axes",
    "django_q",
    "idcurate.core.apps.TokensConfig",
    "rest_framework",
]
MIDDLEWARE = [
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

DATABASES = {
    "default": {
        "ENGINE": "idcurate.core.sqlite",
        "NAME": HOME / "idcurate.sqlite3",
        "CONN_MAX_AGE": 120,  # a new connection reads the planner's latest statistics
        # Without these, a second writer fails at once instead of waiting its turn.
        "OPTIONS": {
            "init_command": "PRAGMA journal_mode=WAL",
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
        },
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Stored files have no MEDIA_URL: views that check access are the only way to them.
STORAGES = {
    "default": {
        "BACKEND": "idcurate.core.files.AtomicStorage",
        "OPTIONS": {"location": HOME / "files", "allow_overwrite": True},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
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
Q_CLUSTER = {
    "name": "idcurate",
    "orm": "default",
    # Each job spreads itself over the cores; these let an import pass a training run.
    "workers": 3,
    "daemonize_workers": False,
    "queue_limit": 1,
    "poll": 0.1,
    # The Job row decides what runs again, so the broker's own clocks are set out of the way.
    "timeout": 7 * DAY,
    "retry": 28 * DAY,
    "ack_failures": True,
    "save_limit": -1,
    "scheduler": False,
    # A fresh worker for each job hands the memory of index and model back.
    "recycle": 1,
    "log_level": "WARNING",
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"console": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"django": {"level": "ERROR"}},
}
