"""Settings. Each one that an operator may change is an environment variable: docs/deployment.md."""

import os
from datetime import timedelta
from ipaddress import ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ

from foundation.home import data_folder, secret_key

env = environ.Env()

HOME = data_folder()
CACHE_DIR = HOME / "cache"
SECRET_KEY = env.str("TAGSHELF_SECRET_KEY", "") or secret_key(HOME)
DEBUG = env.bool("TAGSHELF_DEBUG", False)

# Where the team reaches tagshelf, and where crowd workers and readers of links do.
SITE_URL = env.str("TAGSHELF_URL", "http://127.0.0.1:8000").rstrip("/")
PUBLIC_URL = env.str("TAGSHELF_PUBLIC_URL", SITE_URL).rstrip("/")
for _url in (SITE_URL, PUBLIC_URL):
    if not _url.startswith(("http://", "https://")) or urlsplit(_url).path:
        raise ValueError(f"“{_url}” must be an address like https://tagshelf.example.com")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS += [urlsplit(url).hostname or "" for url in (SITE_URL, PUBLIC_URL)]
CSRF_TRUSTED_ORIGINS = [SITE_URL, PUBLIC_URL]

if SITE_URL.startswith("https:"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "rest_framework",
    "drf_spectacular",
    "axes",
    "foundation",
    "jobs",
    "accounts",
    "annotation",
    "termbase",
    "learning",
    "crowd",
    "tagshelf",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "foundation.middleware.content_security_policy",
    "foundation.middleware.public_pages_only",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "foundation.middleware.StorableAddresses",
    "foundation.middleware.ErrorPages",
]

ROOT_URLCONF = "tagshelf.urls"
LOGIN_URL = "/signin/"
LOGIN_REDIRECT_URL = "/"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TIME_ZONE = env.str("TAGSHELF_TIME_ZONE", "UTC")
USE_I18N = False

AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
_PASSWORD_RULES = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_PASSWORD_RULES}.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": f"{_PASSWORD_RULES}.UserAttributeSimilarityValidator"},
    {"NAME": f"{_PASSWORD_RULES}.CommonPasswordValidator"},
    {"NAME": f"{_PASSWORD_RULES}.NumericPasswordValidator"},
]
# Wrong passwords are counted by name: behind a proxy all share one address, and a guesser has many.
AXES_LOCKOUT_PARAMETERS = ["username"]
AXES_USERNAME_CALLABLE = "accounts.signin.throttled_name"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_ENABLE_ADMIN = False
# These ask for counting by address, and for a middleware whose work accounts.signin does.
SILENCED_SYSTEM_CHECKS = ["axes.W002", "axes.W006"]
# These ask to force HTTPS on the host names below ours, which are not ours to decide about.
SILENCED_SYSTEM_CHECKS += ["security.W005", "security.W021"]

OIDC_ISSUER = env.str("TAGSHELF_OIDC_ISSUER", "")
OIDC_CLIENT_ID = env.str("TAGSHELF_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = env.str("TAGSHELF_OIDC_CLIENT_SECRET", "")
OIDC_NAME = env.str("TAGSHELF_OIDC_NAME", "single sign-on")

# A wheel carries templates/ and static/ inside this package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "static").is_dir() else _PACKAGE.parent

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "OPTIONS": {
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "foundation.templatetags.display",
                "annotation.templatetags.projects",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "tagshelf.sqlite3"}
}
if "ENGINE" not in DATABASES["default"]:
    raise ValueError("DATABASE_URL must be like postgres://USER:PASSWORD@HOST/NAME")
DATABASES["default"] |= {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # FULL puts each commit on disk before it is acknowledged.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; "
        "PRAGMA cache_size=-32000; PRAGMA journal_size_limit=67108864",
    }

STORAGES: dict[str, dict[str, Any]] = {
    "default": {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {"location": HOME / "files"},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if bucket := env.str("TAGSHELF_S3_BUCKET", ""):
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": bucket,
            "endpoint_url": env.str("TAGSHELF_S3_ENDPOINT", "") or None,
        },
    }

CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", "") or f"sqla+sqlite:///{HOME}/broker.sqlite3"
JOB_LEASE_SECONDS = env.float("TAGSHELF_JOB_LEASE_SECONDS", 60)
METRICS_TOKEN = env.str("TAGSHELF_METRICS_TOKEN", "")

# Networks that fetched pages and webhooks may be in, although they are not public.
ALLOWED_NETWORKS = [
    ip_network(n.strip(), strict=False) for n in env.list("TAGSHELF_ALLOWED_NETWORKS", default=[])
]
SEARXNG_URL = env.str("TAGSHELF_SEARXNG_URL", "").rstrip("/")
BRAVE_KEY = env.str("TAGSHELF_BRAVE_KEY", "")
BRAVE_URL = "https://api.search.brave.com/res/v1/web/search"

MTURK_KEY_ID = env.str("TAGSHELF_MTURK_KEY_ID", "")
MTURK_SECRET = env.str("TAGSHELF_MTURK_SECRET", "")
MTURK_ENDPOINT = env.str("TAGSHELF_MTURK_ENDPOINT", "")
PROLIFIC_TOKEN = env.str("TAGSHELF_PROLIFIC_TOKEN", "")
PROLIFIC_WORKSPACE = env.str("TAGSHELF_PROLIFIC_WORKSPACE", "")
PROLIFIC_PROJECT = env.str("TAGSHELF_PROLIFIC_PROJECT", "")
PROLIFIC_ENDPOINT = env.str("TAGSHELF_PROLIFIC_ENDPOINT", "https://api.prolific.com/api/v1/")

DATA_UPLOAD_MAX_MEMORY_SIZE = 32 * 2**20

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "accounts.tokens.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "foundation.parsers.BoundedJSONParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "foundation.parsers.AlwaysJSON",
    "DEFAULT_PAGINATION_CLASS": "foundation.api.Pages",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "foundation.api.error_response",
    "UNICODE_JSON": False,  # an error may quote input that UTF-8 cannot encode
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}

SPECTACULAR_SETTINGS = {
    "TITLE": "tagshelf",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    # Choices stay inside their fields: many apps have a `state`, each with values of its own.
    "POSTPROCESSING_HOOKS": ["tagshelf.reference.add_errors"],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "text": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {"()": "foundation.logs.JSONLines"},
    },
    "filters": {"secrets": {"()": "foundation.logs.HideSecrets"}},
    "handlers": {
        "stderr": {
            "filters": ["secrets"],
            "class": "logging.StreamHandler",
            "formatter": env.str("TAGSHELF_LOG_FORMAT", "text"),
        }
    },
    "root": {"handlers": ["stderr"], "level": env.str("TAGSHELF_LOG_LEVEL", "WARNING").upper()},
    "loggers": {
        "django": {"handlers": []},
        "gunicorn.http.wsgi": {"level": "ERROR"},  # it warns at each HEAD request
        "django.request": {"level": "ERROR"},  # a refusal is answered, not logged
    },
}

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
