"""How often the fact check flags editors' own captions, and captions swapped between unlike playlists.

    python -m benchmarks.fact_check FOLDER [train|held-out]

`train` takes the training and validation playlists, on which the check was tuned. `held-out` takes all other
described ones, with more_playlists. Playlists are unlike if they share no artist and hardly a tag.
It also counts the old descriptions in history.jsonl.gz that name an artist who has since left.
"""

import math
import random
import sys
from pathlib import Path

from benchmarks.rating_sets import inputs_of, real_home
from linernotes.features.dataset.inputs import PlaylistInputs
from linernotes.features.text.captions import Caption
from linernotes.features.text.cleaning import clean_description, clean_title
from linernotes.home import Home
from linernotes.models.runs.caption_issues import fact_check_of, issues_of
from tests.samples import real_playlists, write_jsonl

SWAPS_PER_CAPTION = 5
MOST_COSINE = 0.2


def caption_of(playlist: dict) -> Caption:
    return Caption(clean_title(playlist["title"]) or "", clean_description(playlist["description"]) or "")


def are_unlike(one: PlaylistInputs, other: PlaylistInputs) -> bool:
    """By raw tags, so that the check's own lexicon does not choose its test. Both need tags."""
    ours, theirs = one.tag_counts, other.tag_counts
    lengths = math.hypot(*ours.values()) * math.hypot(*theirs.values())
    cosine = sum(count * theirs.get(tag, 0) for tag, count in ours.items()) / lengths if lengths else 1
    return cosine < MOST_COSINE and not set(one.ranked_artists) & set(other.ranked_artists)


def main(folder: Path, part: str = "held-out") -> None:
    cli = real_home(folder / "trained", upto=("caption_issues",))
    tuned_on = {
        key for (key,) in cli.sql("SELECT playlist_id FROM dataset WHERE split IN ('train', 'validation')")
    }
    every = {each["id"]: each for name in ("playlists", "more_playlists") for each in real_playlists(name)}
    inputs = inputs_of(cli, write_jsonl(folder / "asked.jsonl", every.values()))
    captions = {
        key: caption_of(each) for key, each in every.items() if (key in tuned_on) == (part == "train")
    }
    captions = {key: caption for key, caption in captions.items() if caption.description}
    with Home(cli.home).store.connect() as db:
        check = fact_check_of(db)

    own = {key: issues_of(check, caption, inputs[key].profile) for key, caption in captions.items()}
    print(f"Editors' own: {sum(map(bool, own.values()))} of {len(own)} flagged")
    chooser, swaps = random.Random(0), []
    for key, caption in captions.items():
        if any(claim.kind in ("genre", "artist") for claim in check.claims(caption, inputs[key].profile)):
            unlike = [other for other in captions if are_unlike(inputs[key], inputs[other])]
            swaps += [(key, other) for other in chooser.sample(unlike, min(SWAPS_PER_CAPTION, len(unlike)))]
    missed = [
        (key, other) for key, other in swaps if not issues_of(check, captions[key], inputs[other].profile)
    ]
    print(f"Swapped, naming a genre or an artist: {len(swaps) - len(missed)} of {len(swaps)} flagged")

    stale = {}
    for old in real_playlists("history"):
        caption = Caption("", caption_of(old).description)
        had = {artist for track in old["tracks"] for artist in track["artists"]}
        issues = issues_of(check, caption, inputs[old["id"]].profile) if old["id"] in inputs else []
        if gone := [claim.name for claim in issues if claim.kind == "artist" and claim.name in had]:
            stale[old["id"]] = gone
    print(f"Playlists with an old description that names an artist who has since left: {len(stale)}")
    if part == "train":
        for key, issues in own.items():
            print(
                *(f"{captions[key]}: {claim.name} ({claim.reason})" for claim in issues),
                sep="\n",
                end="\n" * bool(issues),
            )
        for key, other in missed:
            print(f"Missed: {captions[key]} on {captions[other].title}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
