"""How often the fact check flags editors' own captions, and captions swapped between unlike playlists.

    python -m benchmarks.fact_check FOLDER [editorial-tuning|editorial]

The check is tuned on the first set. Playlists are unlike if they share no artist and hardly a tag.
"""

import math
import random
import sys
from pathlib import Path

from benchmarks.rating_sets import bare_lists, editors_caption, home_with, inputs_of, playlists_of
from linernotes.features.dataset.inputs import PlaylistInputs
from linernotes.features.profiles.vocabulary import plain
from linernotes.models.captioners.checking.fact_check import FactCheck
from linernotes.models.runs.caption_issues import issues_of
from tests.samples import real_playlists

SWAPS_PER_CAPTION = 5
MOST_COSINE = 0.2


def are_unlike(one: PlaylistInputs, other: PlaylistInputs) -> bool:
    """By raw tags, so that the check's own lexicon does not choose its test. Both need tags."""
    ours, theirs = one.tag_counts, other.tag_counts
    lengths = math.hypot(*ours.values()) * math.hypot(*theirs.values())
    cosine = sum(count * theirs.get(tag, 0) for tag, count in ours.items()) / lengths if lengths else 1
    return cosine < MOST_COSINE and not set(one.ranked_artists) & set(other.ranked_artists)


def main(folder: Path, name: str = "editorial") -> None:
    playlists = playlists_of(name, whole=True)
    inputs = inputs_of(home_with(folder, tags=True), bare_lists(folder, playlists))
    captions = {each["id"]: editors_caption(each) for each in playlists}
    tracks = (track for each in real_playlists("playlists") for track in each["tracks"])
    check = FactCheck({plain(artist) for track in tracks for artist in track["artists"]})

    own = {key: issues_of(check, caption, inputs[key].profile) for key, caption in captions.items()}
    print(f"Editors' own: {sum(map(bool, own.values()))} of {len(own)} flagged")
    chooser, swaps = random.Random(0), []
    for key in captions:
        unlike = [other for other in captions if are_unlike(inputs[key], inputs[other])]
        swaps += [(key, other) for other in chooser.sample(unlike, min(SWAPS_PER_CAPTION, len(unlike)))]
    naming = {
        key
        for key, caption in captions.items()
        if any(claim.kind in ("genre", "artist") for claim in check.claims(caption, inputs[key].profile))
    }
    missed = {
        (key, other) for key, other in swaps if not issues_of(check, captions[key], inputs[other].profile)
    }
    for label, pairs in (
        ("naming a genre or an artist", [each for each in swaps if each[0] in naming]),
        ("all", swaps),
    ):
        print(f"Swapped, {label}: {sum(pair not in missed for pair in pairs)} of {len(pairs)} flagged")
    if name.endswith("tuning"):
        for key, claim in ((key, claim) for key, issues in own.items() for claim in issues):
            print(f"{captions[key]}: {claim.name} ({claim.reason})")
        for key, other in sorted(pair for pair in missed if pair[0] in naming):
            print(f"Missed: {captions[key]} on {captions[other].title}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
