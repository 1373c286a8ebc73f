"""Opens the port and answers on it."""

import logging
import os
import socket
from contextlib import suppress
from pathlib import Path

import uvicorn

from linernotes.errors import LinernotesError
from linernotes.home import locate_home
from linernotes.runtime.causes import one_line
from linernotes.server.app import create_app
from linernotes.server.guard import TOKEN_VARIABLE, check_exposure

log = logging.getLogger("linernotes")


def serve_home(home: str | None, host: str, port: int, with_desk: bool = False) -> None:
    """Serves the home over HTTP until the process is interrupted."""
    server, listener = open_server(locate_home(home), host, port, with_desk)
    with listener, suppress(KeyboardInterrupt):
        address, port = listener.getsockname()[:2]
        url = f"http://{f'[{address}]' if ':' in address else address}:{port}"
        what = f"The desk is at {url}" if with_desk else f"Serving at {url}, as {url}/openapi.json describes"
        log.info("%s. Ctrl-C stops it.", what)
        server.run([listener])


def open_server(
    home: Path, host: str, port: int, with_desk: bool = False
) -> tuple[uvicorn.Server, socket.socket]:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    check_exposure(host, token)
    config = uvicorn.Config(
        create_app(home, token, with_desk),
        lifespan="off",
        ws="none",
        proxy_headers=False,
        access_log=False,
        log_level="warning",
        timeout_graceful_shutdown=10,
    )
    address = "127.0.0.1" if host.lower() == "localhost" else host
    try:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        listener = socket.create_server((address, port), family=family)
    except OSError as error:
        raise LinernotesError(f"Cannot listen on port {port} of {host}: {one_line(error)}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer may wait 40 ms
    return uvicorn.Server(config), listener
