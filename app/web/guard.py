"""Middleware that checks each request's origin, token and size before any route sees it."""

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
"""The one route that takes large bodies."""
UPLOAD_MEGABYTES = 32
"""The largest upload: enough for any camera's JPEG, or a 4K frame as a 16-bit PNG."""
BODY_MEGABYTES = 1
"""The largest body of any other request, which is only a query or a list of ids."""
TOKEN = re.compile(r"[\w.~-]{16,}", re.ASCII)
"""A valid token is too long to guess, and needs no escaping in a URL or a header."""
HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:]+))(?::\d+)?")
"""A Host header: an IPv6 address in brackets (group 1) or any other host (group 2), and an optional port."""
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
"""Added to every response, unless its route has set the same header."""


def is_loopback(host: str) -> bool:
    """Whether `host` is a loopback address or "localhost". Names are not resolved, since their owners control that."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_exposure(host: str, token: str | None) -> None:
    """Refuse to listen on `host` without a token if other machines could reach it, and refuse a weak `token`."""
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
        own_response = _refuse_cross_site(request) or self._authenticate(request) or _refuse_large_body(request)
        responder = own_response or self._app
        await responder(scope, receive, send_with_headers)

    def _authenticate(self, request: Request) -> Response | None:
        """None if the request may go on. Otherwise a refusal, or a redirect that trades the token for a cookie."""
        # Cookies ignore the port, and one machine may run several servers, so each has its own cookie name.
        cookie = f"shotseek-{self._digest[:8]}"
        if request.scope["path"] == "/" and self._matches_token(_digest(request.query_params.get("token", ""))):
            redirect = RedirectResponse("/", 303)
            redirect.set_cookie(cookie, self._digest, httponly=True, samesite="lax")
            return redirect
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self._matches_token(request.cookies.get(cookie, "")) or self._matches_token(_digest(bearer)):
            return None
        if self._admits_owner and is_own_account(request.scope["client"], request.scope["server"]):
            # Any site can make the owner's browser send requests, and point its own name here (DNS rebinding).
            host = HOST.fullmatch(request.headers.get("host", "").lower())
            if host and is_loopback(host[1] or host[2]):
                return None
            return PlainTextResponse("Open Shotseek at the address that it printed.", 403)
        advice = "This server needs its token. Open the address that it printed, which ends in ?token=..."
        return PlainTextResponse(advice, 401, {"WWW-Authenticate": "Bearer"})

    def _matches_token(self, digest: str) -> bool:
        return secrets.compare_digest(digest.encode(), self._digest.encode())


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _refuse_cross_site(request: Request) -> Response | None:
    """Another site may link to the front page, and do nothing else."""
    host = request.headers.get("host")
    is_link = request.method == "GET" and request.scope["path"] == "/"
    has_foreign_origin = request.headers.get("origin") not in (None, f"http://{host}", f"https://{host}")
    is_from_other_site = request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if has_foreign_origin or (is_from_other_site and not is_link):
        return PlainTextResponse("Requests from other sites are refused.", 403)
    return None


def _refuse_large_body(request: Request) -> Response | None:
    """The HTTP server holds a body to its stated length, so that length is all there is to check."""
    if "transfer-encoding" in request.headers:
        return PlainTextResponse("Send the body with a Content-Length.", 411)
    megabytes = UPLOAD_MEGABYTES if request.scope["path"] == UPLOAD_ROUTE else BODY_MEGABYTES
    if int(request.headers.get("content-length", 0)) > megabytes * MEGABYTE:
        return PlainTextResponse(f"That is over the limit of {megabytes} MB. Send something smaller.", 413)
    return None
