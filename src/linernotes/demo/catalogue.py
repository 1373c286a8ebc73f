"""Writes the demo's catalogue. Its audio, acts, tags and captions are all synthetic."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from linernotes.demo.synthesis import RATE, synthesise

SOURCE = "synthetic"
_ACTS_PER_STYLE = 3
_TRACKS_PER_ACT = 4
_PLAYLISTS_PER_STYLE = 20


@dataclass(frozen=True)
class _Style:
    act: str
    tags: tuple[str, ...]
    titles: tuple[str, ...]
    sound: str
    purposes: tuple[str, ...]


_STYLES = {
    "ambient": _Style(
        "Drone Unit",
        ("Ambient", "Drone"),
        ("Deep Drift", "Ambient Hours"),
        "slow ambient drones",
        ("sleep", "dreaming"),
    ),
    "techno": _Style(
        "Kick Circuit",
        ("Techno", "Electronic"),
        ("Night Shift", "Techno Bunker"),
        "pounding techno beats",
        ("the club", "dancing"),
    ),
    "piano": _Style(
        "Felt Engine",
        ("Classical", "Piano"),
        ("Quiet Keys", "Morning Piano"),
        "gentle piano melodies",
        ("reading", "study"),
    ),
    "metal": _Style(
        "Fuzz Reactor",
        ("Heavy Metal", "Rock"),
        ("Iron Riffs", "Metal Storm"),
        "heavy guitar riffs",
        ("the gym", "the road"),
    ),
    "chiptune": _Style(
        "Pixel Chip",
        ("Chiptune", "Video Game"),
        ("Level Up", "Arcade Gold"),
        "bright arcade tunes",
        ("gaming", "coding"),
    ),
    "rain": _Style(
        "Cloud Machine",
        ("Field Recording", "Noise"),
        ("Rainy Day", "Soft Rain"),
        "steady rain sounds",
        ("rest", "focus"),
    ),
}


def write_catalogue(folder: Path) -> Path:
    """Writes the demo's audio and playlists, and returns the playlist file.

    Beside it, `unseen/<style>/` has clips that are in no playlist.
    """
    random = np.random.default_rng(0)
    playlists = []
    for name, style in _STYLES.items():
        tracks = []
        for number in range(_ACTS_PER_STYLE * _TRACKS_PER_ACT):
            audio = f"audio/{name}-{number}.flac"
            _write_clip(folder / audio, name, random)
            act = f"{style.act} {'ABC'[number // _TRACKS_PER_ACT]}"
            tracks.append({"title": f"Study {number}", "artists": [act], "tags": style.tags, "audio": audio})
        for number in range(3):
            _write_clip(folder / f"unseen/{name}/{number}.flac", name, random)
        playlists += [_playlist(name, number, tracks, random) for number in range(_PLAYLISTS_PER_STYLE)]
    file = folder / "playlists.jsonl"
    file.write_text("".join(json.dumps(playlist) + "\n" for playlist in playlists), encoding="utf-8")
    return file


def _write_clip(path: Path, style: str, random: np.random.Generator) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, synthesise(style, random), RATE)


def _playlist(
    name: str, number: int, tracks: list[dict[str, Any]], random: np.random.Generator
) -> dict[str, Any]:
    style = _STYLES[name]
    if number % 5 == 0:
        first = int(random.integers(_ACTS_PER_STYLE)) * _TRACKS_PER_ACT
        chosen = tracks[first : first + _TRACKS_PER_ACT]
        act = chosen[0]["artists"][0]
        title, description = f"This Is {act}", f"The best {style.sound} by {act}."
    else:
        # Some playlists are bare audio, so that the model learns to caption a folder of clips.
        bare = number % 5 in (1, 2)
        # More than half of a pool would make them copies of each other, which share a split.
        pool, size = (len(tracks) // 2, 3) if bare else (len(tracks), int(random.integers(4, 7)))
        picks = random.choice(pool, size=size, replace=False)
        chosen = [{"audio": tracks[2 * at]["audio"]} if bare else tracks[at] for at in picks]
        title = str(random.choice(style.titles))
        description = f"{style.sound.capitalize()} for {random.choice(style.purposes)}."
    described = number != _PLAYLISTS_PER_STYLE - 1
    return {
        "id": f"synthetic-{name}-{number}",
        "title": title,
        "description": description if described else None,
        "owner": "synthetic",
        "tracks": chosen,
    }
