"""How much of the test playlists the artist notes cover, and how well they agree with the public tags.

python -m benchmarks.artist_notes
"""

import csv
import gzip
from collections import Counter, defaultdict
from statistics import median

from benchmarks.rating_sets import DATA, playlists_of
from linernotes.features.profiles.artist_notes import note_for_credits, note_on
from linernotes.features.profiles.tag_meanings import meaning_of
from linernotes.features.profiles.vocabulary import vocabulary


def main() -> None:
    for name in ("test", "editorial"):
        shares = [
            sum(bool(note_for_credits(tuple(track.get("artists") or ()))) for track in each["tracks"])
            / len(each["tracks"])
            for each in playlists_of(name, whole=True)
        ]
        covered = sum(share >= 0.25 for share in shares)
        print(f"{name}: a quarter of the tracks in {covered} of {len(shares)}; median {median(shares):.0%}")
    known, families = vocabulary(), defaultdict[str, Counter[str]](Counter)
    for file in ("artist_tags", "more_artist_tags"):
        with gzip.open(DATA / f"{file}.csv.gz", "rt", encoding="utf-8") as opened:
            for row in csv.DictReader(opened):
                if note_on(row["artist"]) and (genre := meaning_of(row["tag"], row["kind"]).genre):
                    families[row["artist"]].update({known.family(each) for each in known.lineage(genre)})
    noted = {name: note.genres for name in families if (note := note_on(name))}
    first = {name: known.family(genres[0]) for name, genres in noted.items()}
    every = {
        name: {known.family(each) for genre in genres for each in known.lineage(genre)}
        for name, genres in noted.items()
    }
    [(commonest, _)] = Counter(family for own in families.values() for family in own).most_common(1)
    for label, agrees in (
        ("The note's first family is among the tags'", lambda name: first[name] in families[name]),
        ("One of the note's families is", lambda name: every[name] & families[name].keys()),
        (
            "The tags' commonest family is among the note's",
            lambda name: families[name].most_common(1)[0][0] in every[name],
        ),
        (f"Baseline: {commonest} is among the tags'", lambda name: commonest in families[name]),
    ):
        print(f"{label}: {sum(map(bool, map(agrees, noted))) / len(noted):.1%} of {len(noted):,} artists")


if __name__ == "__main__":
    main()
