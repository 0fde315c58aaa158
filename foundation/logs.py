"""Structured logs, without the secrets that some addresses hold."""

import json
import logging
import re
from datetime import UTC, datetime

_SECRET_IN_PATH = re.compile(r"(/(?:link|join|crowd/(?:work|study))/)[^/\s]+")


class HideSecrets(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = _SECRET_IN_PATH.sub(r"\1…", record.getMessage()), None
        return True


class JSONLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "message": record.getMessage(),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line)
