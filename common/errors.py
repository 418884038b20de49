"""The errors that users are meant to see, and telling whose fault the others are."""

import errno
import re
import time
from pathlib import Path

_MACHINE_ERRORS = {errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EACCES, errno.EPERM, errno.ESTALE, errno.ETIMEDOUT}


class ShotseekError(Exception):
    """Something that the user can put right. The message is one line that names the cause and says what to do."""


class BugError(ShotseekError):
    """A fault of Shotseek's own, whose traceback has been written to a log."""


class PluginError(Exception):
    """A plug-in's code has raised an error."""


def log_bug(log: Path, what: str, traceback: str) -> BugError:
    """Add a traceback to a log. Returns the error to show, in which `what` says what could not be done."""
    summary = re.sub(r"^shotseek[\w.]*: ", "", traceback.strip().splitlines()[-1])
    culprit = "a plug-in" if PluginError.__name__ in traceback else "Shotseek"
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("a", encoding="utf-8", errors="backslashreplace") as file:
        file.write(f"{time.strftime('%F %T')} {what}\n{traceback}\n")
    return BugError(f"{what} because of a bug in {culprit} ({summary}): please report it, with the traceback in {log}")


def is_machines_fault(error: BaseException) -> bool:
    """Whether a file could not be read for lack of resources or rights, which says nothing about its content."""
    return isinstance(error, OSError) and error.errno in _MACHINE_ERRORS
