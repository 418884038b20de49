"""Times as people read them."""


def clock(seconds: float) -> str:
    """The seconds to the nearest tenth, as 1:02.5 or, with hours, as 1:01:02.5."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{tenths / 10:04.1f}" if hours else f"{minutes}:{tenths / 10:04.1f}"
