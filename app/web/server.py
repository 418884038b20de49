"""Putting the app together, and running it."""

import mimetypes
import re
import secrets
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from fastapi.staticfiles import StaticFiles

from shotseek import Index, ShotseekError
from shotseek.common.notices import notify
from shotseek.judging import Judging
from shotseek.library import Library
from shotseek.web.accounts import can_tell_accounts
from shotseek.web.context import Context
from shotseek.web.guard import Guard, check_exposure
from shotseek.web.routes import browsing, media, people, searching
from shotseek.web.scratch import Scratch

STATIC = Path(__file__).with_name("static")
UPLOADS_MEGABYTES = 500
"""The disk space for uploaded pictures. Beyond it, the least recently used are deleted."""
CLIPS_MEGABYTES = 1000
"""The same for converted clips."""
SHUTDOWN_SECONDS = 2
"""How long a stopping server waits for open connections. A paused player would hold its own open for ever."""

mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say text/plain, which browsers will not run


def create_app(library: Library, judging: Judging, scratch: Path, token: str, admits_owner: bool) -> FastAPI:
    """The web app that searches `library` and saves topics and judgments to `judging`.

    `scratch` is an empty folder for uploads and clips. Requests must carry `token`; with `admits_owner`, those from
    the account that runs the server need not.
    """
    # FastAPI would report every request to any OpenTelemetry exporter that the machine has set up.
    app = FastAPI(openapi_url=None, telemetry={"tracing": False, "metrics": False, "logs": False})
    uploads = Scratch(scratch / "uploads", UPLOADS_MEGABYTES)
    clips = Scratch(scratch / "clips", CLIPS_MEGABYTES)
    app.state.context = Context(library, judging, uploads, clips)
    for routes in (searching, browsing, people, media):
        app.include_router(routes.router)
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    for error in (ShotseekError, OSError, RequestValidationError):
        app.add_exception_handler(error, _error_response)
    app.add_middleware(Guard, token=token, admits_owner=admits_owner)
    return app


def serve(
    index: Index, judging: Judging, host: str, port: int, token: str | None, ready: Callable[[str], None]
) -> None:
    """Serve `index` on `host` and `port` until interrupted. Without a `token`, a random one is made.

    `ready` is called with the address to open, once the models are loaded.
    """
    check_exposure(host, token)
    library = Library(index)
    # uvicorn stops on a signal and then raises it again. As an exception, it lets the scratch folder be removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        _listener(host, port) as listener,
        TemporaryDirectory(prefix="shotseek-", ignore_cleanup_errors=True) as scratch,
    ):
        try:
            library.warm_up()
        except ShotseekError as error:
            notify(f"Some searches will not work: {error}")
        # Every account on a machine can reach its loopback address, so there is always a token.
        admits_owner = token is None and can_tell_accounts()
        token = token or secrets.token_urlsafe(16)
        config = uvicorn.Config(
            create_app(library, judging, Path(scratch), token, admits_owner),
            log_level="warning",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        ready(_address(listener, None if admits_owner else token))
        if admits_owner:
            notify(f"From another account, or through a container's port, use {_address(listener, token)}")
        uvicorn.Server(config).run([listener])


def _listener(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise ShotseekError(f"cannot listen on {host}, port {port}: {error.strerror}; try another --port") from None
    # Connections inherit this. Without it, an answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _address(listener: socket.socket, token: str | None) -> str:
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        name = socket.gethostname()
    elif ":" in host:
        name = f"[{host}]"
    else:
        name = host
    return f"http://{name}:{port}/" + (f"?token={token}" if token else "")


def _error_response(request: Request, error: Exception) -> Response:
    """One line of text, which the page shows as it is."""
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        status = 422
        line = f"{field}: {first['msg']}"
    elif isinstance(error, OSError):
        status = 500
        line = f"{error.filename or 'A file'}: {error.strerror}. Fix that, then try again."
    else:
        status = 400
        line = str(error)
    # The temporary path of an upload would mean nothing to the user.
    upload_path = re.escape(str(request.app.state.context.uploads.folder)) + r".\w+"
    line = re.sub(upload_path, "this file", line)
    return PlainTextResponse(line.encode(errors="replace"), status)
