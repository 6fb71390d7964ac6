"""Settings. docs/configuration.md describes the environment variables."""

import os
from pathlib import Path

import django_stubs_ext

from idcurate import home

django_stubs_ext.monkeypatch()

PACKAGE = Path(__file__).parent
# A wheel carries templates and static files inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
HOME = home.location()
SCRATCH = HOME / "tmp"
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
