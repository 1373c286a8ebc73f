"""Who may ask, and how much they may send."""

import hmac
import ipaddress
import json
import re
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from linernotes.errors import LinernotesError

TOKEN_VARIABLE = "LINERNOTES_SERVE_TOKEN"
MOST_BYTES = 1_000_000
_HOST = re.compile(r"(?:\[([^\]]+)\]|([^:\[\]]+))(?::\d+)?")
_TOO_LARGE = f"The request is larger than {MOST_BYTES:,} bytes"


def is_loopback(host: str) -> bool:
    """Whether a host is a loopback address or `localhost`. No name is looked up, since DNS can be steered."""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


def check_exposure(host: str, token: str) -> None:
    if token and not re.fullmatch(r"[!-~]+", token):
        raise LinernotesError(f"${TOKEN_VARIABLE} must be printable ASCII without spaces, to fit in a header")
    if not token and not is_loopback(host):
        raise LinernotesError(f"Other machines could reach {host!r}: set ${TOKEN_VARIABLE} to serve there")


def refusal(status: int, message: str) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return Response(json.dumps({"detail": message}), status, headers, "application/json")


class Guard:
    """Passes on only a request that is allowed, and ends it if its body outgrows the limit."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if refused := self._refusal(Headers(scope=scope), scope["path"]):
            return await refused(scope, receive, send)
        size = 0

        async def receive_within_limit() -> Message:
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > MOST_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        return await self._app(scope, receive_within_limit, send)

    def _refusal(self, headers: Headers, path: str) -> Response | None:
        # A browser names the site whose page sends a request. A proxy may rewrite the Host header.
        origin, site = headers.get("origin"), headers.get("sec-fetch-site")
        if origin and site != "same-origin" and origin.partition("://")[2] != headers.get("host"):
            return refusal(403, "Another site's page may not send requests here")
        if self._token:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            is_known = scheme.lower() == "bearer" and hmac.compare_digest(given.strip().encode(), self._token)
            if not is_known and path != "/":  # the desk's page holds no data, and asks for the token
                return refusal(401, "Send the server's token as `Authorization: Bearer TOKEN`")
        # A web page can point its own name at loopback, and then read the answers.
        elif not ((host := _HOST.fullmatch(headers.get("host", ""))) and is_loopback(host[1] or host[2])):
            return refusal(403, f"Without ${TOKEN_VARIABLE}, the Host header must name loopback")
        if int(headers.get("content-length", 0)) > MOST_BYTES:
            return refusal(413, _TOO_LARGE)
        return None
