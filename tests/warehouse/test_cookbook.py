"""Each answer of the cookbook, against plain Python on the input files."""

import json
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime
from itertools import combinations, pairwise
from pathlib import Path
from statistics import median

import duckdb
import numpy as np
import pytest

from linernotes.warehouse.views import MACROS, VIEWS
from tests.samples import write_jsonl

RECIPES = re.findall(
    r"```sql\n(.*?)```", (Path(__file__).parents[2] / "docs/cookbook.md").read_text("utf-8"), re.S
)
STOCK_CLIENT = """
import duckdb, json, sys
db = duckdb.connect(sys.argv[1], read_only=True, config={"autoload_known_extensions": False})
print(json.dumps([db.execute(query).fetchall() for query in json.load(sys.stdin)], default=str))
"""


def stock_client(database, queries):
    command = [sys.executable, "-I", "-c", STOCK_CLIENT, database]
    return json.loads(
        subprocess.run(
            command, input=json.dumps(queries), stdout=subprocess.PIPE, text=True, check=True
        ).stdout
    )


GENRES = {
    "hip hop": "hip-hop",
    "Hip-Hop": "hip-hop",
    "hiphop": "hip-hop",
    "Classique": "classical",
    "grunge": "grunge",
}
THIS_MONTH = f"{datetime.now(UTC):%Y-%m}-01"


def write_inputs(folder):
    """Playlists that grow, shrink and change ids. Some tracks lack a tempo, a vector or a genre."""
    chance = random.Random(0)

    def track(n):
        tags = chance.sample([*GENRES, "seen live"], 2) if n % 5 else ["1999"]
        return {"id": f"t{n}", "title": f"Song {n}", "artists": [f"Unit {chance.randrange(9)}"], "tags": tags}

    pool = [track(n) for n in range(90)]
    versions = []
    for n in range(14):
        for date in (["2018-01-01", "2019-01-01", "2020-06-01"], ["2020-01-01", THIS_MONTH], [None], [None])[
            n % 4
        ]:
            tracks = chance.sample(pool[5 * n : 5 * n + 20], chance.randrange(5, 10))
            if date == THIS_MONTH:
                kept = versions[-1]["tracks"][0]
                tracks = [each for each in tracks if each != kept] + [kept | {"id": f"new-{n}"}]
            text = {
                "title": f"Mix {n:02}",
                "description": f"Good songs number {n}" + " again" * (date == "2020-06-01"),
            }
            versions.append({"id": f"p{n:02}", "snapshot_date": date, "tracks": tracks} | text)
    versions.append({"id": "thin", "title": "Ambient", "tracks": [track(n) for n in range(90, 96)]})
    write_jsonl(folder / "playlists.jsonl", versions)
    known = [f"t{n}" for n in range(91) if n % 4]
    tempos = "".join(f"{key},{200 if key == 't90' else chance.randrange(60, 180)}\n" for key in known)
    (folder / "values.csv").write_text("track_id,tempo\n" + tempos)
    np.savez(
        folder / "vectors.npz", track_id=known, embedding=np.random.default_rng(0).random((len(known), 4))
    )


def rounded(value, digits):
    return int(value * 10**digits + 0.5 + 1e-9) / 10**digits


def cosine(one, other):
    return float(one @ other / np.linalg.norm(one) / np.linalg.norm(other))


def worked_out(folder, splits, predictions):
    """Yields the rows of each recipe, in order. The splits and the captions are the pipeline's own choice."""
    history = {}
    for line in (folder / "playlists.jsonl").read_text().splitlines():
        history.setdefault(json.loads(line)["id"], []).append(json.loads(line))
    tracks = {each["id"]: each for versions in history.values() for one in versions for each in one["tracks"]}
    titles = {key: versions[-1]["title"] for key, versions in history.items()}
    now = {key: [each["id"] for each in versions[-1]["tracks"]] for key, versions in history.items()}
    tempos = dict(line.split(",") for line in (folder / "values.csv").read_text().split()[1:])
    vectors = dict(zip(*np.load(folder / "vectors.npz").values(), strict=True))
    genres = {key: {GENRES[tag] for tag in each["tags"] if tag in GENRES} for key, each in tracks.items()}

    known = {key: [int(tempos[each]) for each in ids if each in tempos] for key, ids in now.items()}
    rows = [[titles[key], median(each), len(each), len(now[key])] for key, each in known.items() if each]
    assert max(rows, key=lambda row: row[1])[0] == "Ambient"
    yield sorted((row for row in rows if 2 * row[2] >= row[3]), key=lambda row: (-row[1], row[0]))

    counts = Counter(genre for key in set().union(*now.values()) for genre in genres[key])
    rows = [[genre, "rock" if genre == "grunge" else genre, n] for genre, n in counts.items()]
    yield sorted(rows, key=lambda row: (-row[2], row[0]))

    def only_in(one, other):
        return [each for each in one["tracks"] if each["title"] not in {t["title"] for t in other["tracks"]}]

    steps = [(key, old, new) for key, versions in history.items() for old, new in pairwise(versions)]
    rows = [
        [f"{THIS_MONTH} 00:00:00", titles[key], change, each["id"], each["artists"][0], each["title"]]
        for key, old, new in steps
        for change, moved in (("added", only_in(new, old)), ("removed", only_in(old, new)))
        for each in moved
        if new["snapshot_date"] == THIS_MONTH
    ]
    yield sorted(rows, reverse=True)

    heard = {key: [each for each in ids if each in vectors] for key, ids in now.items()}
    means = {key: np.mean([vectors[each] for each in ids], axis=0) for key, ids in heard.items()}
    rows = [
        [key, each, rounded(cosine(vectors[each], means[key]), 3), len(ids)]
        for key, ids in heard.items()
        for each in ids
        if 2 * len(ids) >= len(now[key])
    ]
    yield sorted(rows, key=lambda row: (row[2], row))

    changed, rows = {key: versions for key, versions in history.items() if versions[1:]}, []
    for key, versions in changed.items():
        size = sum(len(each["tracks"]) for each in versions[1:])
        added = sum(len(only_in(new, old)) for old, new in pairwise(versions))
        first, last = (datetime.fromisoformat(versions[at]["snapshot_date"]) for at in (0, -1))
        apart = rounded((last - first).days / (len(versions) - 1), 0)
        rows.append([titles[key], len(versions) - 1, size, rounded(added / size, 2), apart])
    yield sorted(rows, key=lambda row: (-row[3], row[4], row[0]))

    # Each playlist's last version but one is the latest that is over a year older than its last.
    sides = [[genres[t["id"]] for each in changed.values() for t in each[at]["tracks"]] for at in (-2, -1)]
    rows = []
    for genre in counts:
        found = [sum(genre in each for each in side) for side in sides]
        shares = [rounded(100 * n / sum(map(bool, side)), 1) for n, side in zip(found, sides, strict=True)]
        rows.append([genre, *shares, *found])
    yield sorted(rows, key=lambda row: (row[1] - row[2], row[0]))

    rows = []
    for key, ids in now.items():
        artists = Counter(sorted(tracks[each]["artists"][0] for each in ids))
        [(artist, n)] = artists.most_common(1)
        rows.append([titles[key], artist, rounded(n / len(ids), 2), len(artists), len(ids)])
    yield sorted(rows, key=lambda row: (-row[2], row[0]))

    rows = []
    for key, ids in now.items():
        silent, bare = len(ids) - len(heard[key]), sum(tracks[each]["tags"] == ["1999"] for each in ids)
        rows.append([titles[key], len(ids), silent, bare, "no_preview" if silent else None])
    yield sorted(rows, key=lambda row: (-(row[2] + row[3]) / row[1], -row[1], row[0]))

    rows = [
        [titles[a], titles[b], splits[a], splits[b], rounded(shared / len({*now[a], *now[b]}), 2), shared]
        for a, b in combinations(now, 2)
        if (shared := len({*now[a]} & {*now[b]}))
    ]
    yield sorted(rows, key=lambda row: -row[4])

    def words(text):
        return set(re.findall(r"[^\W_]+", text.lower()))

    rows = []
    for key, prediction, written in predictions:
        title, description = titles[key], history[key][-1]["description"]
        wanted = words(f"{title} {description}")
        recall = rounded(len(wanted & words(written)) / len(wanted), 2)
        rows.append([recall, prediction, f"<title> {title} <description> {description}"])
    yield sorted(rows, key=lambda row: (row[0], row[2]))

    yield [
        [titles[key], f"{new['snapshot_date']} 00:00:00", old["description"], new["description"]]
        for key, old, new in steps
        if old["description"] != new["description"]
    ]

    def nearest(points, key):
        cosines = sorted(
            (-cosine(points[key], point), other) for other, point in points.items() if other != key
        )
        return [(other, pytest.approx(-negated, abs=1e-5)) for negated, other in cosines[:10]]

    named = {key: [each["title"], each["artists"][0]] for key, each in tracks.items()}
    yield [[key, *named.get(key, [None] * 2), near, "audio"] for key, near in nearest(vectors, "t1")]
    yield [["files", key, titles[key], near, "audio"] for key, near in nearest(means, "p00")]


def test_a_stock_client_gets_the_cookbooks_answers_from_a_home_and_its_export(cli, configured, tmp_path):
    configured(audio={"encoder": "imported:mine"}, dataset={"validation_share": 0.4})
    write_inputs(tmp_path)
    cli("import", tmp_path / "playlists.jsonl", "--values", tmp_path / "values.csv")
    cli("import", "--vectors", tmp_path / "vectors.npz", "--encoder", "mine")
    cli("run", "predictions")
    cli("export", tmp_path / "copy.duckdb")
    recipes = [
        each.replace("msd-vgg", "imported:mine").replace("(SELECT min(track_id) FROM tracks)", "'t1'")
        for each in RECIPES
    ]
    splits = dict(cli.sql("SELECT playlist_id, split FROM dataset"))
    predictions = cli.sql("SELECT playlist_id, prediction, title || ' ' || description FROM predictions")
    answers = stock_client(cli.home / "linernotes.duckdb", recipes)
    for recipe, answer, rows in zip(recipes, answers, worked_out(tmp_path, splits, predictions), strict=True):
        assert rows and answer == (rows[:20] if "LIMIT 20" in recipe else rows), recipe

    shutil.rmtree(cli.home)
    assert stock_client(tmp_path / "copy.duckdb", recipes) == answers
    with duckdb.connect(tmp_path / "copy.duckdb") as db:
        tables = db.sql("SELECT table_name, comment FROM duckdb_tables()").fetchall()
        macros = db.sql("SELECT function_name, comment FROM duckdb_functions() WHERE NOT internal").fetchall()
    assert dict(tables + macros) == {relation.name: relation.doc for relation in (*VIEWS, *MACROS)}
    with duckdb.connect() as db:
        db.execute(f"ATTACH '{tmp_path}/copy.duckdb' AS ln (READ_ONLY); SET search_path = 'memory,ln'")
        assert list(map(list, db.sql(recipes[-1]).fetchall())) == answers[-1]
