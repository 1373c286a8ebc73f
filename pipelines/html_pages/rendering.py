"""Renders a self-contained page, in which only its own script may run."""

import base64
import hashlib
from importlib.resources import files
from typing import Any

import jinja2


def render_page(package: str, page: str, /, **content: Any) -> str:
    """Renders a page from a package's `templates/<page>.html` and `<page>.js`."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(package), jinja2.PackageLoader(__package__)]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": "{:,}".format, "percent": _percent, "time": "{:%Y-%m-%d %H:%M}".format}
    script = (files(package) / "templates" / f"{page}.js").read_text(encoding="utf-8")
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return environment.get_template(f"{page}.html").render(content, script=script, script_hash=script_hash)


def _percent(share: float) -> str:
    """Formats a share as a percentage, which is never rounded to 0% or 100%."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
