"""Writes the blind survey. Who wrote which caption is in a key that stays in the home."""

import random
from collections import defaultdict
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from linernotes.errors import LinernotesError
from linernotes.features.text.captions import Caption
from linernotes.features.text.masking import mask_artists
from linernotes.home import Home
from linernotes.pipelines.html_pages.rendering import render_page
from linernotes.pipelines.html_pages.writing import write_page
from linernotes.runtime.atomic import write_atomically
from linernotes.runtime.digest import digest
from linernotes.warehouse.queries import records, sql_file

CRITERIA = {
    "content": "It matches the tracks",
    "english": "It is correct English",
    "appeal": "It makes me want to listen",
}
EDITOR = "editor"
_TRACKS_SHOWN = 10


class Key(BaseModel):
    """For each playlist and each caption, in the order shown, who wrote it. Several may have."""

    authors: list[list[list[str]]]


def key_file(home: Home, study: str) -> Path:
    return home.path / "studies" / f"{study}.json"


def write_survey(home: Home, out: Path, size: int, seed: int) -> None:
    """Writes the survey's page and its key."""
    with home.store.connect() as db:
        rows = records(db, sql_file(__name__, "captions"))
    if not rows:
        raise LinernotesError(
            "There are no test captions to rate: run `linernotes run` or `linernotes compare`"
        )
    shuffler = random.Random(seed)
    playlists: list[dict[str, Any]] = []
    key = Key(authors=[])
    for row in shuffler.sample(rows, min(size, len(rows))):
        authors = defaultdict(list)
        texts = row["reference"], *row["predictions"]
        for author, text in zip([EDITOR, *row["models"]], texts, strict=True):
            authors[Caption.parse(text)].append(author)
        captions = shuffler.sample(list(authors), len(authors))
        playlists.append({"tracks": _shown_and_folded(row["tracks"] or [], captions), "captions": captions})
        key.authors.append([authors[caption] for caption in captions])

    study = digest(repr(playlists), key.authors)
    key_file(home, study).parent.mkdir(parents=True, exist_ok=True)
    write_atomically(key_file(home, study), key.model_dump_json())
    write_page(out, render_page(__package__, "survey", study=study, playlists=playlists, criteria=CRITERIA))


def _shown_and_folded(tracks: list[dict[str, Any]], captions: list[Caption]) -> list[list[dict[str, Any]]]:
    """Splits the tracks in two. Shown are one by each artist whom a caption names, and the first others."""
    text = "\n".join(f"{caption.title}\n{caption.description}" for caption in captions)
    first_by = {artist: at for at, track in reversed(list(enumerate(tracks))) for artist in track["artists"]}
    named = {at for artist, at in first_by.items() if mask_artists(text, [artist]) != text}
    shown = sorted(range(len(tracks)), key=lambda at: at not in named)[: max(_TRACKS_SHOWN, len(named))]
    return [[tracks[at] for at in sorted(shown)], [each for at, each in enumerate(tracks) if at not in shown]]
