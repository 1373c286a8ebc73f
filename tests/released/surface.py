"""What the code offers to programs. `make docs` writes it into the tables of the docs' page."""

import inspect
import re
from dataclasses import fields
from pathlib import Path

import click
import dagster as dg

import linernotes
from linernotes.cli.main import main
from linernotes.models.captioners.publishing import Suggestion
from linernotes.pipelines.defs.graph import own_definitions
from linernotes.settings.feeds import FeedOptions
from linernotes.settings.file import Settings
from linernotes.settings.model_kinds import KINDS
from linernotes.warehouse.views import MACROS, VIEWS

PAGE = Path(__file__).parents[2] / "docs/public-surface.md"
INTERNAL_COLUMNS = {
    "content_hash", "inputs_hash", "scored_hash", "fingerprint", "checksum", "artist_key",
    "album_key", "song_key",
}  # fmt: skip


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
    sections = {name: options for name, options in Settings() if name != "feeds"}
    sections["[feeds]"] = FeedOptions(name="any", path="any")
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
            for name, command in commands(main)
        },
        "Settings": {f"[{name}]": list(type(options).model_fields) for name, options in sections.items()},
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


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


def rendered_page():
    page = PAGE.read_text(encoding="utf-8")
    for title, names in offered().items():
        rows = "".join(
            f"| `{name}` | {', '.join(f'`{each}`' for each in parts)} |\n" for name, parts in names.items()
        )
        table = re.search(rf"^## {title}\n.*?\|---\|---\|\n((?:\|[^\n]*\n)*)", page, re.M | re.S)
        page = page[: table.start(1)] + rows + page[table.end(1) :]
    return page


if __name__ == "__main__":
    PAGE.write_text(rendered_page(), encoding="utf-8")
