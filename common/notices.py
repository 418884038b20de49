"""Things that the user should know but that stop nothing. The command line prints them to stderr."""

import logging

LOGGER = logging.getLogger("shotseek")


def notify(notice: str) -> None:
    LOGGER.warning("%s", notice)


def inform(remark: str) -> None:
    """A choice that was made for the user. Programs hear of it only if they ask for the INFO level."""
    LOGGER.info("%s", remark)
