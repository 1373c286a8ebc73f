"""How varied the suggestions for the real undescribed playlists are.

python -m benchmarks.suggestions FOLDER
"""

import sys
from collections import Counter
from pathlib import Path

from benchmarks.rating_sets import real_home
from linernotes.features.profiles.profile import Profile
from linernotes.models.captioners.composing.subject import is_solo
from linernotes.models.captioners.composing.wording import frame_of
from linernotes.models.captioners.publishing import Taken
from tests.cli import Cli
from tests.samples import real_playlists, write_jsonl


def print_variety(label: str, cli: Cli) -> None:
    query = "FROM suggested_captions JOIN playlist_profiles USING (source, playlist_id)"
    rows = [row for row in cli.json("sql", query) if not is_solo(Profile.from_row(row))]
    titles, descriptions = (len({Taken.key(row[part]) for row in rows}) for part in ("title", "description"))
    [(frame, uses)] = Counter(frame_of(row["description"]) for row in rows).most_common(1)
    print(f"{label}: {len(rows)} not of one artist, {titles} titles, {descriptions} descriptions")
    print(f"  The commonest frame makes {uses} ({uses / len(rows):.1%}): {frame}")


def variety(folder: Path) -> None:
    print_variety("With their own titles", cli := real_home(folder / "trained"))
    suggested = {key for (key,) in cli.sql("SELECT playlist_id FROM suggested_captions")}
    untitled = [
        each | {"title": None} if each["id"] in suggested else each for each in real_playlists("playlists")
    ]
    file = write_jsonl(folder / "untitled.jsonl", untitled)
    print_variety("With their titles withheld", real_home(folder / "untitled", playlists=file))


if __name__ == "__main__":
    variety(Path(sys.argv[1]))
