"""The server's log: a line of JSON for each entry, with nothing that a student typed.

Our own messages are given whole. Other code's arguments and errors may quote a reply or a private
link, so of those there is only the wording, the kind of error and where it happened.
"""

import json
import logging
import traceback
from datetime import UTC, datetime
from pathlib import Path

from tutorloop.web.core import outages

log = logging.getLogger("tutorloop")


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "source": record.name,
        }
        if record.name == log.name:
            entry["message"] = record.getMessage()
        elif status := getattr(record, "status_code", None):
            match = getattr(getattr(record, "request", None), "resolver_match", None)
            entry |= {"message": "A request failed.", "status": status}
            entry["route"] = match and match.route
        else:
            entry["message"] = str(record.msg).partition("\n")[0]
        if record.exc_info and (error := record.exc_info[1]):
            entry["error"] = type(error).__name__
            if cause := outages.cause_of(error):
                entry["cause"] = str(cause).partition("\n")[0]
            else:
                entry["stack"] = [
                    f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno}"
                    for frame in traceback.extract_tb(error.__traceback__)
                ]
        return json.dumps(entry)


CONFIGURATION = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": Formatter}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "ERROR"},
    "loggers": {
        "tutorloop": {"level": "INFO"},
        "django": {"handlers": [], "level": "ERROR"},
        "_granian": {"handlers": [], "propagate": True},
    },
}
