"""Showing how far a long command has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from shotseek.cli.output import tell
from shotseek.common.clock import clock


@contextmanager
def progress_bar(doing: str, if_stopped: str = "Stopped.") -> Iterator[Callable[[float], None]]:
    """A bar on a terminal, and in a log, a line for each tenth of the work."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    bar = Progress(console=console, transient=True, speed_estimate_period=600, disable=not console.is_terminal)
    task = bar.add_task(doing, total=1)
    reported_tenths = 0

    def advance(share: float) -> None:
        nonlocal reported_tenths
        bar.update(task, completed=share, description=doing if share < 0.999 else "Finishing")
        tenths = int(share * 10)
        if not console.is_terminal and reported_tenths < tenths < 10:
            seconds_left = round((bar.tasks[0].elapsed or 0) * (1 / share - 1))
            tell(f"{share:.0%} done, about {clock(seconds_left).removesuffix('.0')} left")
        reported_tenths = tenths

    try:
        with bar:
            yield advance
    except KeyboardInterrupt:
        tell(if_stopped)
        raise
