"""Blind ratings of captions for the real playlists. docs/results.md has the method.

    python -m benchmarks.rate_captions FOLDER SET STEP

SET is tuning, test, editorial-tuning or editorial. The steps work in FOLDER/SET, in this order:

ours      captions by Linernotes (bare, and with all tags), by the last release, and by the editors
briefs    writes to-write-*.jsonl. A language model answers each line in answers-*.jsonl, as {"id", "answer"}
replay    captions through `llm`, from those answers on a loopback server
sheets    writes sheet-N.txt, and a key that raters must not see. A rater writes sheet-N-NAME.csv
count     reads those ratings
"""

import csv
import json
import os
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean, stdev

from benchmarks.rating_sets import (
    ALL_TAGS,
    bare_lists,
    editors_caption,
    home_with,
    is_of_one_artist,
    main_artists,
    playlists_of,
)
from linernotes.models.captioners.language_model.answer import captions_in
from linernotes.models.captioners.publishing import STAND_IN
from linernotes.runtime.digest import digest
from tests.samples import write_jsonl
from tests.standins.chat import ChatStandIn
from tests.standins.server import Response

LAST_RELEASE = "d434c4e"
CRITERIA = ("true", "publishable", "score")
TRACKS_SHOWN, PLAYLISTS_PER_SHEET = 25, 42
WRITING_FREELY = """Write a title and a description for this playlist, as a streaming service's editor would.
Answer with JSON alone: {"captions": [{"title": "...", "description": "..."}]}"""
INSTRUCTIONS = """Each playlist below shows some of its tracks, its most frequent artists, and
several captions (title | description). Give each caption:

true, 0 or 1: nothing in it is false or misleading for these tracks (genre, era, mood, artists).
publishable, 0 or 1: the head of an editorial team would publish it unchanged: true, natural, not
tautological or embarrassing.
score, 1 to 5: how well it tells a listener what the playlist is, and makes them want to play it.

Answer as CSV, with the columns caption,true,publishable,score."""


def shown(playlist: dict) -> str:
    own, count = playlist["tracks"], min(TRACKS_SHOWN, len(playlist["tracks"]))
    tracks = (own[at * len(own) // count] for at in range(count))
    return (
        f"{len(own)} tracks. Most frequent artists: "
        + ", ".join(f"{artist} ({n})" for artist, n in main_artists(playlist).most_common(12))
        + "\nTracks: "
        + "; ".join(
            f"{', '.join((track.get('artists') or [])[:2])} - {track.get('title')}" for track in tracks
        )
    )


def keep(folder: Path, author: str, rows: list[dict]) -> None:
    (folder / "authors").mkdir(exist_ok=True)
    (folder / "authors" / f"{author}.json").write_text(json.dumps({row["playlist_id"]: row for row in rows}))


def ours(folder: Path, playlists: list[dict]) -> None:
    file = bare_lists(folder, playlists)
    for author, tags in (("bare", False), ("tags", True)):
        keep(folder, author, home_with(folder.parent, tags).json("caption", file))
    edited = [{"playlist_id": each["id"], **vars(editors_caption(each))} for each in playlists]
    keep(folder, "editors", [row for row in edited if row["description"]])
    if not (folder / "authors" / "last release.json").exists():
        code, home = folder.parent / LAST_RELEASE, folder.parent / "home-last-release"
        code.mkdir(exist_ok=True)
        subprocess.run(
            ["tar", "x"],
            input=subprocess.check_output(["git", "archive", LAST_RELEASE]),
            cwd=code,
            check=True,
        )

        def release(*arguments: object) -> bytes:
            command = [
                sys.executable,
                "-c",
                "from linernotes.cli.main import main; main()",
                *map(str, arguments),
            ]
            return subprocess.check_output(
                [*command, "--home", home], env=os.environ | {"PYTHONPATH": str(code / "src")}
            )

        if not home.exists():
            release("import", *ALL_TAGS)
        keep(folder, "last release", json.loads(release("caption", file, "--format", "json")))


class Recorded(ChatStandIn):
    """Gives each brief its recorded answer, or an empty one."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        lines = (
            line for file in folder.glob("answers-*.jsonl") for line in file.read_text("utf-8").splitlines()
        )
        self.recorded = {row["id"]: row["answer"] for row in map(json.loads, filter(None, lines))}

    def answer(self, request):
        answer = self.recorded.get(digest(json.loads(request.body)["messages"]), "")
        content = answer if isinstance(answer, str) else json.dumps(answer)
        return Response(
            {"choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": "stop"}]}
        )


def through_llm(folder: Path, playlists: list[dict], tags: bool, server: Recorded) -> list[dict]:
    cli = home_with(folder.parent, tags)
    cli.configure(model={"name": "llm"}, llm={"base_url": f"{server.url}/v1", "model": "recorded"})
    return cli.json("caption", bare_lists(folder, playlists))


def briefs(folder: Path, playlists: list[dict]) -> None:
    for name, tags in (("bare", False), ("tags", True)):
        with Recorded(folder) as server:
            through_llm(folder, playlists, tags, server)
            sent = {digest(each["messages"]): each["messages"] for each in server.sent()}
        lines = [{"id": key, "user": user["content"]} for key, (_, user) in sent.items()]
        write_jsonl(
            folder / f"to-write-{name}.jsonl", [{"system": next(iter(sent.values()))[0]["content"]}, *lines]
        )
    free = [{"id": each["id"], "user": shown(each)} for each in playlists]
    write_jsonl(folder / "to-write-freely.jsonl", [{"system": WRITING_FREELY}, *free])


def replay(folder: Path, playlists: list[dict]) -> None:
    with Recorded(folder) as server:
        answers = {
            each["id"]: json.dumps(server.recorded[each["id"]])
            for each in playlists
            if each["id"] in server.recorded
        }
        keep(
            folder,
            "model, freely",
            [{"playlist_id": key, **vars(next(captions_in(text)))} for key, text in answers.items()],
        )
        firsts = {next(captions_in(json.dumps(each))).description for each in server.recorded.values()}
        for name, tags in (("bare", False), ("tags", True)) if len(server.recorded) > len(answers) else ():
            keep(folder, f"llm, {name}", rows := through_llm(folder, playlists, tags, server))
            refused = [row["evidence"].partition(STAND_IN)[2] for row in rows if STAND_IN in row["evidence"]]
            first = sum(row["description"] in firsts for row in rows)
            print(
                f"{name}: {len(rows) - len(refused)} of {len(rows)} published, {first} as first written",
                *refused,
                sep="\n",
            )


def sheets(folder: Path, playlists: list[dict]) -> None:
    authors = {
        file.stem: json.loads(file.read_bytes()) for file in sorted((folder / "authors").glob("*.json"))
    }
    shuffler, key, blocks = random.Random(0), {}, []
    for number, playlist in enumerate(playlists, start=1):
        texts: dict[str, dict] = defaultdict(dict)
        for author, rows in authors.items():
            if row := rows.get(playlist["id"]):
                texts[f"{row['title']} | {row['description']}"][author] = row
        lines = [f"PLAYLIST {number}", shown(playlist)]
        for letter, text in zip("abcdefghij", shuffler.sample(sorted(texts), len(texts)), strict=False):
            key[f"{number}{letter}"] = {
                "playlist": playlist["id"],
                "solo": is_of_one_artist(playlist),
                "authors": texts[text],
            }
            lines.append(f"{number}{letter}: {text}")
        blocks += ["\n".join(lines)] if texts else []
    n_sheets = -(-len(blocks) // PLAYLISTS_PER_SHEET)
    (folder / "sheets").mkdir(exist_ok=True)
    for at in range(n_sheets):
        (folder / "sheets" / f"sheet-{at + 1}.txt").write_text(
            "\n\n".join([INSTRUCTIONS, *blocks[at::n_sheets]]), "utf-8"
        )
    (folder / "key.json").write_text(json.dumps(key))
    print(f"{len(blocks)} playlists on {n_sheets} sheets")


def rated(folder: Path) -> list[dict]:
    """A row for each author's caption of each playlist, with its raters' mean marks."""
    key, marks = json.loads((folder / "key.json").read_bytes()), defaultdict(list)
    for file in (folder / "sheets").glob("*.csv"):
        for row in csv.DictReader(file.read_text("utf-8").splitlines()):
            marks[row["caption"]].append(row)
    assert marks.keys() == key.keys(), f"Not rated, or unknown: {sorted(marks.keys() ^ key.keys())}"
    return [
        row
        | {"author": author, "solo": each["solo"]}
        | {name: fmean(float(mark[name]) for mark in marks[label]) for name in CRITERIA}
        for label, each in key.items()
        for author, row in each["authors"].items()
    ]


def count(folder: Path, _: list[dict]) -> None:
    groups = defaultdict(list)
    for row in (rows := rated(folder)):
        groups[row["solo"], row["author"]].append(row)
    for (solo, author), own in sorted(groups.items()):
        true, publishable, score = (fmean(row[name] for row in own) for name in CRITERIA)
        error = 1.96 * stdev(row["score"] for row in own) / len(own) ** 0.5 if len(own) > 1 else 0
        print(
            f"{'one artist: ' * solo}{author}, {len(own)}: "
            f"{true:.0%} true, {publishable:.0%} publishable, {score:.2f} ± {error:.2f}"
        )
    built_in = sorted(
        (row for row in rows if row["author"] in ("bare", "tags")), key=lambda row: row["confidence"]
    )
    untrue = [1 - row["true"] for row in built_in]
    print(
        f"Of {len(untrue)} built-in captions, the least confident fifth has "
        f"{sum(untrue[: len(untrue) // 5])} of {sum(untrue)} untrue"
    )


if __name__ == "__main__":
    place, name, step = sys.argv[1:]
    (Path(place) / name).mkdir(parents=True, exist_ok=True)
    steps = {each.__name__: each for each in (ours, briefs, replay, sheets, count)}
    steps[step](Path(place).resolve() / name, playlists_of(name))
