"""The docs' page is the record of the public surface: a name may be added there, and never taken out.

Each `surface_N.jsonl` is that page as a release had it, and never changes.
"""

import json

from linernotes.settings.migrations import RETIRED
from tests.released.surface import PAGE, offered, rendered_page


def test_the_surface_is_what_its_page_lists():
    assert PAGE.read_text(encoding="utf-8") == rendered_page(), "Run `make docs`"


def broken_promises(surface):
    for file in PAGE.parents[1].glob("tests/released/surface_*.jsonl"):
        for section, name, parts in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
            parts = [part for part in parts if not any(part in names for names in RETIRED.values())]
            today = surface.get(section, {}).get(name)
            by_position = section in ("Python", "Macros")
            if today is None or not (
                today[: len(parts)] == parts if by_position else set(parts) <= set(today)
            ):
                yield name


def test_every_released_name_is_still_offered():
    surface = offered()
    assert list(broken_promises(surface)) == []
    surface["Commands"]["caption"].remove("--style")
    surface["Macros"]["similar_tracks"].reverse()
    del surface["Views"]["scores"]
    assert set(broken_promises(surface)) == {"caption", "similar_tracks", "scores"}
