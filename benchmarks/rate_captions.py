"""Blind ratings of captions for the real playlists. docs/results.md has the method.

    python -m benchmarks.rate_captions FOLDER sheets SET
    python -m benchmarks.rate_captions FOLDER count SET

SET is validation, test, filtered (what the dataset's filter drops), undescribed, or suggestions (the same
playlists with their own titles). `sheets` builds three homes in FOLDER, and writes sheet-N.txt for the raters
and a key that they must not see. Each rater writes sheet-N.csv, with the columns caption, true, specific and
publishable. `count` reads those.
"""

import csv
import json
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median

from linernotes.features.dataset.inputs import PlaylistInputs
from linernotes.features.text.captions import Caption
from linernotes.features.text.cleaning import clean_description, clean_title
from linernotes.features.text.masking import mask_artists
from linernotes.home import Home
from linernotes.models.captioners.composing.subject import is_solo
from linernotes.models.captioners.rule import rule_caption
from linernotes.models.runs.scoring import is_about_artist
from linernotes.models.runs.writer import Writer
from linernotes.pipelines.on_request.new_captions import inputs_of_new
from linernotes.pipelines.sources.files.playlist_files import read_playlists
from tests.cli import Cli
from tests.samples import QUICK_SCORING, SHARED, real_playlists, write_jsonl

DATA = SHARED / "playlists"
TAGS = [
    flag
    for name in ("artist_tags", "album_tags", "more_artist_tags")
    for flag in ("--tags", DATA / f"{name}.csv.gz")
]
VALUES = ["--values", DATA / "track_values.csv.gz"]
CRITERIA = ("true", "specific", "publishable")
TRACKS_SHOWN, PLAYLISTS_PER_SHEET = 25, 35
INSTRUCTIONS = """Each playlist below shows some of its tracks, its most frequent artists, and one or more
captions (title | description). Mark each caption 0 or 1 for:

true: nothing in it is false or misleading for these tracks (genre, era, mood, artists).
specific: it tells a listener something that would not fit most other playlists.
publishable: the head of an editorial team would publish it unchanged: true, natural, not tautological or
embarrassing.
"""


def real_home(
    folder: Path,
    values: bool = True,
    upto: tuple[str, ...] = ("suggested_captions",),
    playlists: Path = DATA / "playlists.jsonl.gz",
) -> Cli:
    cli = Cli(folder)
    cli.configure(tags={"encoder": "imported:none"}, scoring=QUICK_SCORING)
    if not (folder / "tables").exists():
        cli("import", playlists, *TAGS, *(VALUES if values else []))
    cli("run", *upto)
    return cli


def inputs_of(cli: Cli, file: Path) -> dict[str, PlaylistInputs]:
    return dict(zip(*inputs_of_new(Writer.of(Home(cli.home)), list(read_playlists(file))), strict=True))


def described(folder: Path, split: str) -> dict[str, dict[str, dict]]:
    """Each author's caption for each playlist that is not about one artist."""
    homes = {
        "trained": real_home(folder / "trained"),
        "untrained": real_home(folder / "untrained", upto=("dataset",)),
        "trained, no values": real_home(folder / "no-values", values=False),
    }
    dropped = {"filtered": "dropped_reason != 'no_description'", "undescribed": "caption IS NULL"}
    condition = dropped.get(split, f"split = '{split}'")
    held_out = {key for (key,) in homes["trained"].sql(f"SELECT playlist_id FROM dataset WHERE {condition}")}
    playlists = [each for each in real_playlists("playlists") if each["id"] in held_out]
    playlists += real_playlists("more_playlists") if split == "test" else []
    file = write_jsonl(
        folder / "asked.jsonl", [{"id": each["id"], "tracks": each["tracks"]} for each in playlists]
    )
    inputs, captions = inputs_of(homes["trained"], file), {}
    for each in playlists:
        editor = Caption(clean_title(each["title"]) or "", clean_description(each["description"]) or "")
        given = inputs[each["id"]]
        masked = Caption(mask_artists(editor.title, given.ranked_artists), "")
        if not (is_about_artist(masked) or (split == "undescribed" and is_solo(given.profile))):
            captions[each["id"]] = {"rule": vars(rule_caption(given))}
            captions[each["id"]] |= {"editor": vars(editor)} if editor.description else {}
    for author, cli in homes.items():
        for row in cli.json("caption", file):
            captions.get(row["playlist_id"], {})[author] = row
    return captions


def suggested(folder: Path) -> dict[str, dict[str, dict]]:
    cli = real_home(folder / "trained")
    rows = {row["playlist_id"]: row for row in cli.json("sql", "FROM suggested_captions")}
    file = write_jsonl(
        folder / "asked.jsonl", [each for each in real_playlists("playlists") if each["id"] in rows]
    )
    return {
        key: {"trained": rows[key]}
        for key, given in inputs_of(cli, file).items()
        if not is_solo(given.profile)
    }


def write_sheets(folder: Path, name: str) -> None:
    captions = suggested(folder) if name == "suggestions" else described(folder, name)
    tracks = {
        each["id"]: each["tracks"]
        for file in ("playlists", "more_playlists")
        for each in real_playlists(file)
    }
    shuffler, key, blocks = random.Random(0), {}, []
    for number, playlist in enumerate(shuffler.sample(sorted(captions), len(captions)), start=1):
        own = tracks[playlist]
        artists = Counter(track["artists"][0] for track in own if track["artists"])
        shown = [
            own[at * len(own) // min(TRACKS_SHOWN, len(own))] for at in range(min(TRACKS_SHOWN, len(own)))
        ]
        lines = [f"PLAYLIST {number} ({len(own)} tracks)"]
        lines += [
            "Most frequent artists: " + ", ".join(f"{artist} ({n})" for artist, n in artists.most_common(12))
        ]
        lines += [
            "Tracks: " + "; ".join(f"{', '.join(track['artists'][:2])} - {track['title']}" for track in shown)
        ]
        authors = defaultdict(dict)
        for author, row in captions[playlist].items():
            authors[f"{row['title']} | {row['description']}"][author] = row.get("confidence")
        for letter, text in zip("abcde", shuffler.sample(sorted(authors), len(authors)), strict=False):
            key[f"{number}{letter}"] = {"playlist": playlist, "text": text, "authors": authors[text]}
            lines.append(f"{number}{letter}: {text}")
        blocks.append("\n".join(lines))
    (folder / name).mkdir(exist_ok=True)
    n_sheets = -(-len(blocks) // PLAYLISTS_PER_SHEET)
    for sheet in range(n_sheets):
        (folder / name / f"sheet-{sheet + 1}.txt").write_text(
            "\n\n".join([INSTRUCTIONS, *blocks[sheet::n_sheets]]), "utf-8"
        )
    (folder / f"key-{name}.json").write_text(json.dumps(key), "utf-8")
    print(f"{len(blocks)} playlists on {n_sheets} sheets in {folder / name}")


def count(folder: Path, name: str) -> None:
    key = json.loads((folder / f"key-{name}.json").read_bytes())
    marks = {
        row["caption"]: row for file in (folder / name).glob("*.csv") for row in csv.DictReader(file.open())
    }
    assert marks.keys() == key.keys(), f"Not rated, or unknown: {sorted(marks.keys() ^ key.keys())}"
    more = {each["id"] for each in real_playlists("more_playlists")}
    middle = median(each["authors"]["trained"] for each in key.values() if "trained" in each["authors"])
    groups = defaultdict(list)
    for caption, each in key.items():
        for author, confidence in each["authors"].items():
            groups[author].append(marks[caption])
            if author == "trained":
                groups[f"trained, confidence {'above' if confidence > middle else 'up to'} {middle}"].append(
                    marks[caption]
                )
                groups[f"trained, {'more_playlists' if each['playlist'] in more else 'playlists'}"].append(
                    marks[caption]
                )
    for author, rows in sorted(groups.items()):
        print(
            f"{author}: {len(rows)} captions, "
            + ", ".join(f"{sum(int(row[c]) for row in rows)} {c}" for c in CRITERIA)
        )
    ours = sorted(caption for caption, each in key.items() if "trained" in each["authors"])
    for caption in random.Random(0).sample(ours, 20):
        print(key[caption]["text"], *(marks[caption][c] for c in ("true", "publishable")), sep=" | ")


if __name__ == "__main__":
    {"sheets": write_sheets, "count": count}[sys.argv[2]](Path(sys.argv[1]), sys.argv[3])
