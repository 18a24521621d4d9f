"""One line for each finished job, in place of Snakemake's lists of files. Its log file keeps those."""

import logging
import sys

from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent


class _OneLineAJob(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self._jobs: dict[int, str] = {}
        self._finished = ""

    def filter(self, record: logging.LogRecord) -> bool:
        said = vars(record)
        if said.get("event") == LogEvent.JOB_INFO:
            wildcards = (f"{name}={value}" for name, value in said["wildcards"].items())
            self._jobs[said["jobid"]] = " ".join([said["rule_name"], *wildcards])
        elif said.get("event") == LogEvent.JOB_FINISHED:
            self._finished = self._jobs.get(said["job_id"], "")
        elif said.get("event") == LogEvent.PROGRESS:
            print(f"[{said['done']}/{said['total']}] {self._finished}", file=sys.stderr, flush=True)
        elif said.get("event") == LogEvent.JOB_ERROR:
            said["input"] = said["output"] = []
        return record.levelno > logging.INFO and not str(record.msg).startswith("RuleException:\nCalledProcessError")


def show_progress() -> None:
    for handler in logger.handlers:
        if handler.name == "DefaultStreamHandler":
            handler.addFilter(_OneLineAJob())
