"""The suggestions for the real undescribed playlists: how varied they are, and how quickly they are written.

    python -m benchmarks.suggestions FOLDER variety
    python -m benchmarks.suggestions NEW_FOLDER speed CHECKOUT_OF_THE_FIRST_RELEASE

`speed` times whole commands in two trained homes. Ours include the profiles, which the first release lacked.
"""

import os
import sys
from collections import Counter
from pathlib import Path

from benchmarks.measuring import LINERNOTES, print_machine, print_ratio, run
from benchmarks.rate_captions import DATA, TAGS, VALUES, real_home
from linernotes.features.profiles.profile import Profile
from linernotes.models.captioners.composing.angle import is_solo
from linernotes.models.captioners.composing.phrasing import frame_of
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


def speed(folder: Path, first_release: str) -> None:
    print_machine()
    homes = {name: folder.absolute() / name for name in ("then", "now")}
    os.chdir(first_release)

    def then(*arguments: object) -> float:
        program = "from pipelines.cli.main import main; main()"
        return run(sys.executable, "-c", program, *arguments, "--home", homes["then"])[0]

    def now(*arguments: object) -> float:
        return run(LINERNOTES, *arguments, "--home", homes["now"])[0]

    for command, values in ((then, []), (now, VALUES)):
        command("import", DATA / "playlists.jsonl.gz", *TAGS, *values)
        command("run", "dataset", "tag_embeddings")
    profiles = now("run", "playlist_profiles")
    then("run", "captioner")
    now("run", "captioner")
    before, after = (command("run", "suggested_captions") for command in (then, now))
    print_ratio("run suggested_captions", [before], [after])
    print_ratio("With run playlist_profiles", [before], [after + profiles])
    print({name: Cli(home).sql("SELECT count(*) FROM suggested_captions") for name, home in homes.items()})


if __name__ == "__main__":
    {"variety": variety, "speed": speed}[sys.argv[2]](Path(sys.argv[1]), *sys.argv[3:])
