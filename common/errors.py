"""The one exception that users are meant to see."""


class ShotseekError(Exception):
    """Something that the user can put right. The message is one line that names the cause and says what to do."""
