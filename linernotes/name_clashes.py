"""The internal packages have common names, which a user's own folder may have too."""

import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

_ROOT = Path(__file__).parents[1]


def settle() -> None:
    """The API needs `models` only to read settings, so that name is borrowed and given back."""
    for name in ("pipelines", "features", "warehouse"):
        if rival := _rival(name):
            raise ImportError(f"{rival} hides Linernotes' own package `{name}`: rename it, or work elsewhere")
    if _rival("models"):
        theirs = _forget_models()
        sys.path.insert(0, str(_ROOT))
        try:
            import_module("pipelines.settings")
        finally:
            sys.path.remove(str(_ROOT))
            _forget_models()
            sys.modules.update(theirs)


def _rival(name: str) -> str | None:
    origin = getattr(find_spec(name), "origin", None)
    return origin if origin and Path(origin).parent.resolve() != (_ROOT / name).resolve() else None


def _forget_models() -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == "models"}
