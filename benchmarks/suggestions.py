"""How varied 200 stored suggestions are, for real playlists whose titles are withheld.

python -m benchmarks.suggestions FOLDER
"""

import sys
from collections import Counter
from pathlib import Path

import regex

from benchmarks.rating_sets import bare_lists, playlists_of
from linernotes.features.profiles.profile import Profile
from linernotes.models.captioners.checking.fact_check import FactCheck
from linernotes.models.captioners.composing.wording import frame_of
from tests.cli import Cli


def masked(description: str, profile: Profile) -> str:
    for claim in sorted(
        FactCheck().in_text(description, profile, "description"), key=lambda each: -each.start
    ):
        description = f"{description[: claim.start]}_{description[claim.end :]}"
    return regex.sub(r"_(?:'s?)?", "_", description)


def variety(folder: Path) -> None:
    cli = Cli(folder / "home-suggestions")
    cli.configure(tags={"encoder": "imported:none"})
    cli("import", bare_lists(folder, playlists_of("test", whole=True)[:200]))
    cli("run", "suggested_captions")
    rows = cli.json("sql", "FROM suggested_captions JOIN playlist_profiles USING (source, playlist_id)")
    print(f"{len(rows)} suggestions, with {len({row['title'].lower() for row in rows})} titles")
    for label, frames in (
        (
            "with names and facts masked",
            Counter(masked(row["description"], Profile.from_row(row)) for row in rows),
        ),
        ("by its wording", Counter(frame_of(row["description"]) for row in rows)),
    ):
        [(frame, uses)] = frames.most_common(1)
        print(f"The commonest frame, {label}, makes {uses / len(rows):.1%}: {frame}")


if __name__ == "__main__":
    variety(Path(sys.argv[1]))
