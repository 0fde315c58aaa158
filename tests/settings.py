"""The real settings, in a data folder of the test run's own, and with no outside credentials."""

import atexit
import os
import shutil
import tempfile
from urllib.parse import urlsplit

_home = tempfile.mkdtemp(prefix="tagshelf-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
for _name in [name for name in os.environ if name.startswith(("TAGSHELF_", "AWS_"))]:
    del os.environ[_name]
os.environ.update(
    TAGSHELF_HOME=_home,
    AWS_ACCESS_KEY_ID="testing",
    AWS_SECRET_ACCESS_KEY="testing",
    AWS_EC2_METADATA_DISABLED="true",
    DJANGO_ALLOW_ASYNC_UNSAFE="1",  # Playwright keeps an event loop running
)
if os.environ.get("CELERY_BROKER_URL"):  # tests that run side by side get a Redis database each
    _number = os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")
    os.environ["CELERY_BROKER_URL"] = (
        f"redis://{urlsplit(os.environ['CELERY_BROKER_URL']).netloc}/{_number}"
    )

from tagshelf.settings import *  # noqa: E402, F403
from tagshelf.settings import DATABASES  # noqa: E402

_database = DATABASES["default"]
_database["CONN_MAX_AGE"] = 0
if "sqlite" in _database["ENGINE"]:
    _database["TEST"] = {"NAME": f"{_home}/test.sqlite3"}
else:
    _database["TEST"] = {"NAME": f"test_tagshelf_{os.getpid()}"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
