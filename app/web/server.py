"""Putting the app together, and running it."""

import mimetypes
import os
import re
import secrets
import signal
import socket
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from fastapi.staticfiles import StaticFiles
from platformdirs import user_data_path

from shotseek import Index, ShotseekError
from shotseek.common.notices import notify
from shotseek.indexer.people.corrections import NameTakenError
from shotseek.indexer.storage.names import digest
from shotseek.indexer.storage.store import Store
from shotseek.judging import Judging
from shotseek.library import Library
from shotseek.web.accounts import can_tell_accounts
from shotseek.web.context import Context
from shotseek.web.guard import Guard, check_exposure
from shotseek.web.indexing import Indexing
from shotseek.web.routes import bin, browsing, media, people, searches, searching
from shotseek.web.scratch import Scratch
from shotseek.web.work.documents import Documents
from shotseek.web.work.pictures import Pictures

STATIC = Path(__file__).with_name("static")
CLIPS_MEGABYTES = 1000
"""The disk space for converted clips, and for exported ones. Beyond it, the least recently used are deleted."""
SHUTDOWN_SECONDS = 2
"""How long a stopping server waits for open connections. A paused player would hold its own open for ever."""

mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say text/plain, which browsers will not run


def create_app(context: Context, token: str, admits_owner: bool) -> FastAPI:
    """Requests must carry `token`; with `admits_owner`, those from the account that runs the server need not."""
    # FastAPI would report every request to any OpenTelemetry exporter that the machine has set up.
    app = FastAPI(openapi_url=None, telemetry={"tracing": False, "metrics": False, "logs": False})
    app.state.context = context
    for routes in (searching, searches, browsing, people, bin, media):
        app.include_router(routes.router)
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    for error in (ShotseekError, OSError, RequestValidationError):
        app.add_exception_handler(error, _error_response)
    app.add_middleware(Guard, token=token, admits_owner=admits_owner)
    return app


def serve(
    index: Index,
    judging: Judging,
    indexing: Indexing,
    host: str,
    port: int,
    token: str | None,
    ready: Callable[[str], None],
) -> None:
    """Serve `index` on `host` and `port` until interrupted. Without a `token`, a random one is made.

    `ready` is called with the address to open, once the models are loaded. Indexing starts then, if it has folders.
    """
    check_exposure(host, token)
    library = Library(index)
    # uvicorn stops on a signal and then raises it again. As an exception, it lets the scratch folder be removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        _listener(host, port) as listener,
        TemporaryDirectory(prefix="shotseek-", ignore_cleanup_errors=True) as scratch,
        ExitStack() as cleanup,
    ):
        try:
            library.warm_up()
        except ShotseekError as error:
            notify(f"Some searches will not work: {error}")
        # Every account on a machine can reach its loopback address, so there is always a token.
        admits_owner = token is None and can_tell_accounts()
        token = token or secrets.token_urlsafe(16)
        work = _work_folder(index.folder)
        clips, exports = (Scratch(Path(scratch, name), CLIPS_MEGABYTES) for name in ("clips", "exports"))
        context = Context(library, judging, indexing, Documents(work), Pictures(work), clips, exports)
        config = uvicorn.Config(
            create_app(context, token, admits_owner),
            log_level="warning",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        cleanup.callback(indexing.stop)
        if indexing.folders:
            indexing.start()
        ready(_address(listener, None if admits_owner else token))
        if admits_owner:
            notify(f"From another account, or through a container's port, use {_address(listener, token)}")
        uvicorn.Server(config).run([listener])


def _work_folder(index: Path) -> Path:
    """In the index, unless that is only to be read."""
    if os.access(index, os.W_OK):
        return Store(index).searches
    return user_data_path("shotseek") / "searches" / digest(str(index.resolve()))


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
        status = 409 if isinstance(error, NameTakenError) else 400
        line = str(error)
    # The path of an upload would mean nothing to the user.
    upload_path = re.escape(str(request.app.state.context.documents.folder)) + r".(uploads|pictures).(\.?\w)+"
    line = re.sub(upload_path, "this file", line)
    return PlainTextResponse(line.encode(errors="replace"), status)
