"""How well tracks are matched: real ones that two archives spell differently, and a table of hard cases.

python -m benchmarks.matching
"""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from linernotes.features.text.names import name_key
from linernotes.pipelines.sources.records import Track
from linernotes.pipelines.sources.services.matching import same_recording
from tests.samples import SHARED, real_playlists

HARD_CASES = SHARED.parent / "cases" / "matching.csv"


def real_spellings() -> dict[str, list[Track]]:
    """By id, each different spelling of the main artist and the title."""
    spellings: dict[str, dict[str | None, Track]] = defaultdict(dict)
    for playlist in (*real_playlists("playlists"), *real_playlists("history")):
        for each in playlist["tracks"]:
            track = Track(
                None, each["title"], tuple(each["artists"]), each["album"], None, each["duration_ms"]
            )
            if each["id"] and (key := name_key(track.artist, track.title)):
                spellings[each["id"]].setdefault(key, track)
    return {track_id: list(found.values()) for track_id, found in spellings.items()}


def hard_cases(path: Path = HARD_CASES) -> Iterator[tuple[Track, Track, bool]]:
    with path.open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            isrc = "XX0000000001" if row["same_isrc"] == "1" else None
            wanted, found = (
                Track(
                    None,
                    row[f"{side}_title"],
                    tuple(row[artists].split(";")),
                    row[f"{side}_album"] or None,
                    isrc,
                    1000 * int(row[f"{side}_seconds"] or 0) or None,
                )
                for side, artists in (("wanted", "wanted_artists"), ("candidate", "candidate_artist"))
            )
            yield wanted, found, row["should_match"] == "1"


def main() -> None:
    pairs = [found[:2] for found in real_spellings().values() if len(found) > 1]
    matched = sum(same_recording(*pair) for pair in pairs)
    print(f"Real tracks spelled in two ways: {matched} of {len(pairs)} match")
    judged = [(same_recording(wanted, found), right) for wanted, found, right in hard_cases()]
    for label, right in (("the same recording", True), ("another recording", False)):
        results = [matches for matches, expected in judged if expected == right]
        print(f"Hard cases that are {label}: {sum(results)} of {len(results)} match")


if __name__ == "__main__":
    main()
