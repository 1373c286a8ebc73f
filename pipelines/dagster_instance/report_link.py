"""Serves the report beside Dagster's UI, since a browser follows no link from a web page to a file."""

import os
import secrets
import subprocess
import sys
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

URL_VARIABLE = "LINERNOTES_REPORT_URL"


def report_link() -> dict[str, Any]:
    """Metadata with a link to the report, if `linernotes ui` serves it."""
    from dagster import MetadataValue

    return {"link": MetadataValue.url(url)} if (url := os.environ.get(URL_VARIABLE)) else {}


def start_serving(report: Path) -> str:
    """Serves the report, and returns its URL. The server ends with this process, or with what replaces it."""
    lifeline, held = os.pipe()
    os.set_inheritable(held, True)
    command = [sys.executable, "-P", "-m", __name__, str(report)]
    server = subprocess.Popen(
        command, stdin=lifeline, stdout=subprocess.PIPE, text=True, start_new_session=True
    )
    os.close(lifeline)
    assert server.stdout
    return server.stdout.readline().strip()


def _serve(report: Path) -> None:
    address = f"/{secrets.token_urlsafe()}/report.html"  # so that another site cannot ask for it

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path != address or not report.exists():
                self.send_error(HTTPStatus.NOT_FOUND, "There is no report here: materialise `report` first")
                return
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(report.read_bytes())

        def log_message(self, *_: Any) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(f"http://127.0.0.1:{server.server_port}{address}", flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
