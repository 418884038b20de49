"""Who may ask, and how much they may send. Every request passes here first."""

import hashlib
import re
import secrets
from ipaddress import ip_address

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from shotseek.common.errors import ShotseekError
from shotseek.common.text import MEGABYTE
from shotseek.web.accounts import is_own_account

UPLOAD_ROUTE = "/api/uploads"
UPLOAD_MEGABYTES = 32  # any camera's JPEG, or a 4K frame as a 16-bit PNG
BODY_MEGABYTES = 1  # all other requests are a query or a list of ids
TOKEN = re.compile(r"[\w.~-]{16,}", re.ASCII)  # too long to guess, and the same in an address as in a header
HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:]+))(?::\d+)?")
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def is_loopback(host: str) -> bool:
    """By its spelling alone: what a name resolves to is up to whoever owns the name."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_exposure(host: str, token: str | None) -> None:
    if token is None and not is_loopback(host):
        raise ShotseekError(f"other machines could reach {host!r}: give a secret of 16 characters or more with --token")
    if token is not None and not TOKEN.fullmatch(token):
        raise ShotseekError("a token needs 16 or more characters, of A-Z, a-z, 0-9 and . _ ~ -: give another")


class Guard:
    def __init__(self, app: ASGIApp, token: str, admits_owner: bool) -> None:
        """With `admits_owner`, programs of the account that runs the server need no token."""
        self._app = app
        self._digest = _digest(token)
        self._admits_owner = admits_owner

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        request = Request(scope)
        answer = _from_elsewhere(request) or self._unknown(request) or _too_large(request)
        await (answer or self._app)(scope, receive, send_with_headers)

    def _unknown(self, request: Request) -> Response | None:
        cookie = f"shotseek-{self._digest[:8]}"  # cookies ignore the port, and one machine may run several servers
        if request.scope["path"] == "/" and self._is_ours(_digest(request.query_params.get("token", ""))):
            entry = RedirectResponse("/", 303)
            entry.set_cookie(cookie, self._digest, httponly=True, samesite="lax")
            return entry
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self._is_ours(request.cookies.get(cookie, "")) or self._is_ours(_digest(bearer)):
            return None
        if self._admits_owner and is_own_account(request.scope["client"], request.scope["server"]):
            # The owner's browser also speaks for sites, and one of those could point its own name at this machine.
            host = HOST.fullmatch(request.headers.get("host", "").lower())
            is_local = host and is_loopback(host[1] or host[2])
            return None if is_local else PlainTextResponse("Open Shotseek at the address that it printed.", 403)
        advice = "This server needs its token. Open the address that it printed, which ends in ?token=..."
        return PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})

    def _is_ours(self, digest: str) -> bool:
        return secrets.compare_digest(digest.encode(), self._digest.encode())


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _from_elsewhere(request: Request) -> Response | None:
    """Another site may link to the front page, and do nothing else."""
    headers, host = request.headers, request.headers.get("host")
    is_link = request.method == "GET" and request.scope["path"] == "/"
    foreign = headers.get("origin") not in (None, f"http://{host}", f"https://{host}")
    if foreign or (headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link):
        return PlainTextResponse("Requests from other sites are refused.", 403)
    return None


def _too_large(request: Request) -> Response | None:
    """The HTTP server holds a body to its stated length, so that length is all there is to check."""
    if "transfer-encoding" in request.headers:
        return PlainTextResponse("Send the body with a Content-Length.", 411)
    megabytes = UPLOAD_MEGABYTES if request.scope["path"] == UPLOAD_ROUTE else BODY_MEGABYTES
    if int(request.headers.get("content-length", 0)) > megabytes * MEGABYTE:
        return PlainTextResponse(f"That is over the limit of {megabytes} MB. Send something smaller.", 413)
    return None
