"""Builds a home as a release stored it, from that format's frozen file and none of our code.

A released format's file never changes. `freeze.py` writes the next one's.
"""

import json
from datetime import datetime
from pathlib import Path

import dagster as dg
import pyarrow as pa
import torch
from deltalake import Schema, write_deltalake
from safetensors.torch import save_file

FROZEN = sorted(Path(__file__).parent.glob("format_*.jsonl"))


def entries(frozen, kind):
    lines = map(json.loads, frozen.read_text(encoding="utf-8").splitlines())
    return {entry["name"]: entry for entry in lines if entry["kind"] == kind}


def rows_of(table):
    schema = pa.schema(Schema.from_json(json.dumps(table["schema"])).to_arrow())
    columns = [
        [value and datetime.fromisoformat(value) for value in values]
        if pa.types.is_timestamp(field.type)
        else values
        for field, values in zip(schema, table["columns"], strict=True)
    ]
    return pa.table(columns, schema=schema)


def build_home(frozen, home):
    for name, file in entries(frozen, "file").items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(file["text"], encoding="utf-8")
    for name, table in entries(frozen, "table").items():
        write_deltalake(home / "tables" / name, rows_of(table), configuration=table["configuration"])
    torch.manual_seed(0)
    for name, weights in entries(frozen, "weights").items():  # random, in the shapes that were saved
        save_file({key: torch.rand(shape) + 0.1 for key, shape in weights["shapes"].items()}, home / name)
    with dg.DagsterInstance.from_config(str(home / "dagster")) as instance:
        for asset in entries(frozen, "asset"):
            instance.report_runless_asset_event(dg.AssetMaterialization(asset))
    return home
