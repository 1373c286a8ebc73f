"""The real playlists on which captions are rated, and the homes that caption them."""

import hashlib
from collections import Counter
from pathlib import Path

from linernotes.features.dataset.inputs import PlaylistInputs
from linernotes.features.dataset.splits import split_of
from linernotes.features.text.captions import Caption
from linernotes.features.text.cleaning import clean_description, clean_title
from linernotes.home import Home
from linernotes.models.runs.writer import Writer
from linernotes.pipelines.captioning.new_captions import inputs_of_new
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
ALL_TAGS = [*TAGS, *VALUES]
SIZES = {"tuning": 126, "test": 125, "editorial-tuning": 42, "editorial": 70}


def playlists_of(name: str, whole: bool = False) -> list[dict]:
    """A set's playlists, in the order of their ids' digests. Only the sets for tuning may be read."""

    def hashed(playlist: dict) -> bytes:
        return hashlib.sha256(playlist["id"].encode()).digest()

    if name in ("tuning", "test"):
        chosen = [each for each in real_playlists("curators") if hashed(each)[0] % 2 == (name == "test")]
    else:
        chosen = [
            each
            for each in real_playlists("playlists")
            if (split_of(each["id"], 0, 0.2, 0.2) == "test") == (name == "editorial")
        ]
        chosen += real_playlists("more_playlists") if name == "editorial" else []
        chosen = [each for each in chosen if editors_caption(each).description and not each.get("train_only")]
    return sorted(chosen, key=lambda each: hashed(each)[1:])[: None if whole else SIZES[name]]


def editors_caption(playlist: dict) -> Caption:
    return Caption(clean_title(playlist["title"]) or "", clean_description(playlist.get("description")) or "")


def main_artists(playlist: dict) -> Counter[str]:
    return Counter(track["artists"][0] for track in playlist["tracks"] if track.get("artists"))


def is_of_one_artist(playlist: dict) -> bool:
    credits = Counter(artist for track in playlist["tracks"] for artist in track.get("artists") or ())
    return max(credits.values(), default=0) >= 0.8 * len(playlist["tracks"])


def bare_lists(folder: Path, playlists: list[dict]) -> Path:
    """A file of the playlists without their titles."""
    return write_jsonl(
        folder / "asked.jsonl", [{"id": each["id"], "tracks": each["tracks"]} for each in playlists]
    )


def home_with(folder: Path, tags: bool) -> Cli:
    """An empty home, or one with all the tags and values. Neither has a playlist, so nothing is trained."""
    cli = Cli(folder / ("home-tags" if tags else "home-bare"))
    cli.configure(tags={"encoder": "imported:none"}, model={"name": "linernotes"})
    if tags and not (cli.home / "tables").exists():
        cli("import", *ALL_TAGS)
    return cli


def real_home(
    folder: Path,
    upto: tuple[str, ...] = ("suggested_captions",),
    playlists: Path = DATA / "playlists.jsonl.gz",
) -> Cli:
    """A home with the editorial playlists, their tags and their values."""
    cli = Cli(folder)
    cli.configure(tags={"encoder": "imported:none"}, scoring=QUICK_SCORING)
    if not (folder / "tables").exists():
        cli("import", playlists, *ALL_TAGS)
    cli("run", *upto)
    return cli


def inputs_of(cli: Cli, file: Path) -> dict[str, PlaylistInputs]:
    return dict(zip(*inputs_of_new(Writer.of(Home(cli.home)), list(read_playlists(file))), strict=True))
