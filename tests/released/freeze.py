"""Freezes today's format and public surface, from made-up data: python -m tests.released.freeze"""

import json
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable
from safetensors.torch import load_file

from linernotes.features.audio.encoders import audio_encoder
from linernotes.features.tags.encoders import tag_encoder
from linernotes.home import Home
from linernotes.pipelines.asset_state.asset_rows import ASSET_NAMES
from linernotes.settings.encoders import AudioOptions, TagOptions
from linernotes.settings.model_kinds import KINDS
from linernotes.warehouse.schema import FACTS
from linernotes.warehouse.tables import AUDIO_EMBEDDINGS, FORMAT_VERSION, TABLES
from linernotes.warehouse.views import VIEWS
from tests.cli import Cli
from tests.released.surface import offered
from tests.samples import GENRES, QUICK_SCORING, write_catalogue
from tests.tiny_models import write_tiny_gpt2

FILLERS = {"VARCHAR": "Beyoncé", "BOOLEAN": True, "BIGINT": 2, "DOUBLE": 0.5, "FLOAT[]": [0.5, 0.25]}
FILLERS |= {"VARCHAR[]": ["방탄소년단"], "TIMESTAMP": datetime(2021, 3, 25, tzinfo=UTC)}
FILLERS[FACTS] = [{"name": "fado", "share": 0.5, "tracks": 1, "known": 2, "basis": "tags"}]


def encoder_versions():
    """A changed version would have every home embed its tracks again, and its models refuse them."""
    audio = [
        audio_encoder(AudioOptions(encoder=name), Path()) for name in ("msd-vgg", "msd-vgg-bf16", "vggish")
    ]
    tags = [tag_encoder(TagOptions(encoder=name), Path()) for name in ("music-w2v", "minilm")]
    return {encoder.name: encoder.version for encoder in (*audio, *tags)}


def fill_home(folder):
    """It has one model of each kind, and a row in every table."""
    cli, mine = Cli(folder / "home"), {"encoder": "imported:mine"}
    cli("import", write_catalogue(folder, 12, audio=False))
    for key, names in (("track_id", [f"{genre}-0" for genre in GENRES]), ("word", GENRES)):
        pq.write_table(pa.table({key: names, "embedding": [[1, 0], [0, 1], [1, 1]]}), folder / "v.parquet")
        cli("import", "--vectors", folder / "v.parquet", "--encoder", "mine")
    cli.configure(audio=mine, tags=mine, scoring=QUICK_SCORING, training={"max_epochs": 1})
    cli.configure(llm={"base_url": "http://127.0.0.1:8000/v1", "model": "none"})  # training never calls it
    decoder = str(write_tiny_gpt2(folder / "gpt2"))
    for name in (name for name, kind in KINDS.items() if not kind.ablation and name != "nn"):
        cli.configure(model={"name": name, "decoder": decoder, "max_caption_tokens": 8})
        cli("run", "captioner")
    cli.configure(model={"name": "nn", "decoder": ""})
    cli("run")
    cli("study", "--playlists", 1)
    home = Home(cli.home)
    tagged = {"track_id": "rock-0", "encoder_version": encoder_versions()["msd-vgg"], "dimensions": 256}
    tagged |= {"encoder": "msd-vgg", "embedding": [1] * 256, "tag_probabilities": [0.5] * 50}
    home.store.append(AUDIO_EMBEDDINGS, AUDIO_EMBEDDINGS.rows([tagged]))
    for table in TABLES:
        if table.name not in home.store.layout.versions():
            row = {each.name: FILLERS[each.type] for each in table.columns}
            home.store.append(table, table.rows([row | {"work": "playlists"}]))
    return home


def describe(home):
    for table in TABLES:
        delta = DeltaTable(home.path / "tables" / table.name)
        columns = pq.read_table(delta.file_uris()).to_pydict()
        if table.name == "training_sets":  # each table is written again in one commit
            columns["table_versions"] = [
                json.dumps(dict.fromkeys(json.loads(each), 0)) for each in columns["table_versions"]
            ]
        content = {"schema": json.loads(delta.schema().to_json()), "columns": list(columns.values())}
        yield "table", table.name, content | {"configuration": delta.metadata().configuration}
    for pattern in ("format.json", "linernotes.toml", "dagster/*.yaml", "studies/*", "models/**/*"):
        for file in sorted(filter(Path.is_file, home.path.glob(pattern))):
            name = file.relative_to(home.path).as_posix()
            if file.suffix == ".safetensors":
                yield "weights", name, {"shapes": {key: each.shape for key, each in load_file(file).items()}}
            elif file.name != "SHA256SUMS":  # neither weights nor JSON are frozen byte for byte
                text = file.read_text(encoding="utf-8")
                yield "file", name, {"text": json.dumps(json.loads(text)) if file.suffix == ".json" else text}
    with home.store.connect() as db:
        for view in VIEWS:
            yield "view", view.name, {"rows": db.execute(f"SELECT count(*) FROM {view.name}").fetchone()[0]}
    yield from (("asset", name, {}) for name in ASSET_NAMES)
    yield from (("encoder", name, {"version": version}) for name, version in encoder_versions().items())


if __name__ == "__main__":
    target = Path(__file__).with_name(f"format_{FORMAT_VERSION}.jsonl")
    with tempfile.TemporaryDirectory() as scratch, target.open("x", encoding="utf-8") as out:
        for kind, name, content in describe(fill_home(Path(scratch))):
            line = json.dumps({"kind": kind, "name": name, **content}, default=str, ensure_ascii=False)
            print(line.replace(f"{scratch}/", ""), file=out)
    with target.with_name(f"surface_{FORMAT_VERSION}.jsonl").open("x", encoding="utf-8") as out:
        for section, names in offered().items():
            out.writelines(json.dumps([section, *each]) + "\n" for each in names.items())
