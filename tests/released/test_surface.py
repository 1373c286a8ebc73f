"""The docs' page is the record of the public surface: a name may be added there, and never taken out.

Each `surface_N.jsonl` is that page as a release had it, and never changes.
"""

import inspect
import json
import re
from dataclasses import fields
from pathlib import Path

import click
import dagster as dg

import linernotes
from linernotes.cli.main import main
from linernotes.models.captioners.publishing import Suggestion
from linernotes.pipelines.defs.graph import own_definitions
from linernotes.settings.file import Settings
from linernotes.settings.model_kinds import KINDS
from linernotes.warehouse.views import MACROS, VIEWS

PAGE = Path(__file__).parents[2] / "docs/public-surface.md"
INTERNAL_COLUMNS = {
    "content_hash", "inputs_hash", "scored_hash", "fingerprint", "artist_key", "album_key", "song_key",
}  # fmt: skip


def listed():
    """By heading, each row's first name with its others."""
    sections = re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", PAGE.read_text(encoding="utf-8"), re.M)
    rows = {
        title: [re.findall("`(.*?)`", row) for row in re.findall(r"^\| `.*", text, re.M)]
        for title, text in sections
    }
    return {title: {name: others for name, *others in found} for title, found in rows.items() if found}


def parameters(function):
    signature = inspect.signature(function)
    bare = [
        each.replace(annotation=each.empty) for each in signature.parameters.values() if each.name != "self"
    ]
    return re.findall(r"[^(), ]+", str(inspect.Signature(bare)))


def offered():
    defs = own_definitions(Path("no-home"))
    with dg.DagsterInstance.ephemeral():
        nodes = sorted(defs.resolve_asset_graph().asset_nodes, key=lambda node: node.key)
    classes = (linernotes.FeatureStore, linernotes.TrainingData, linernotes.Captioner)
    calls = {
        "dagster_definitions": linernotes.dagster_definitions,
        "FeatureStore": linernotes.FeatureStore,
        "Captioner": linernotes.Captioner,
    } | {
        f"{owner.__name__}.{name}": method
        for owner in classes
        for name, method in vars(owner).items()
        if not name.startswith("_")
    }
    return {
        "Commands": {
            name: [
                flag
                for each in command.params
                for flag in (
                    [each.human_readable_name]
                    if isinstance(each, click.Argument)
                    else each.opts + each.secondary_opts
                )
            ]
            for name, command in main.commands.items()
        },
        "Settings": {f"[{name}]": list(type(options).model_fields) for name, options in Settings()},
        "Assets and their checks": {
            node.key.to_user_string(): sorted(key.name for key in node.check_keys) for node in nodes
        },
        "Other names": {
            "jobs": [job.name for job in defs.jobs],
            "schedules": [schedule.name for schedule in defs.schedules],
            "sensors": [sensor.name for sensor in defs.sensors],
            "models": list(KINDS),
            "linernotes": linernotes.__all__,
            "suggestion": [field.name for field in fields(Suggestion)],
        },
        "Python": {name: parameters(call) for name, call in calls.items()},
        "Views": {
            view.name: [column.name for column in view.columns if column.name not in INTERNAL_COLUMNS]
            for view in VIEWS
        },
        "Macros": {macro.name: list(macro.parameters) for macro in MACROS},
    }


def test_the_surface_is_what_its_page_lists():
    assert offered() == listed()


def broken_promises(surface):
    for file in PAGE.parents[1].glob("tests/released/surface_*.jsonl"):
        for section, name, parts in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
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
