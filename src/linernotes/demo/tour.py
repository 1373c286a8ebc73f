"""Runs the real graph on the synthetic catalogue, and shows what came of it."""

import logging
import shlex
import sys
from pathlib import Path

from linernotes.demo.catalogue import SOURCE, write_catalogue
from linernotes.errors import LinernotesError
from linernotes.features.tags.encoders import tag_encoder
from linernotes.home import SETTINGS_FILE, Home, locate_home
from linernotes.models.runs.registry import current_run
from linernotes.pipelines.captioning.new_captions import Wishes, caption_request
from linernotes.pipelines.defs.launching import import_into, materialize
from linernotes.pipelines.html_pages.writing import place_for
from linernotes.runtime.terminal import print_records
from linernotes.settings.encoders import TagOptions
from linernotes.settings.file import Settings, change_settings
from linernotes.settings.models import ScoringOptions
from linernotes.warehouse.queries import records, scalar

log = logging.getLogger("linernotes")

_SCORING = ScoringOptions(meteor=False, bertscore_model="")  # Java, and 1.4 GB of weights
_DECODER, _MINUTES = "distilbert/distilgpt2", 2  # half of GPT-2's blocks, so that a CPU is done in minutes


def run_demo(path: str | None, model: str | None = None) -> None:
    home = _open_demo_home(locate_home(path, "linernotes-demo"))
    if model:
        chosen = {"name": model, "decoder": home.settings.model.decoder or _DECODER}
        minutes = min(home.settings.training.max_minutes, _MINUTES)
        change_settings(home.settings_file, {"model": chosen, "training": {"max_minutes": minutes}})
        home = Home(home.path)
    log.info("Synthesising a catalogue in %s. Its audio, acts, tags and captions are all made up.", home.path)
    catalogue = home.path / "synthetic"
    import_into(home, SOURCE, files=[write_catalogue(catalogue)])
    log.info("Running the graph: filter, embed, train, caption and score.")
    materialize(home, job="cli_demo")
    _show_results(home)
    folder = catalogue / "unseen" / "techno"
    print(f"\nA caption for a bare folder of new synthetic clips, {_shown(folder)}:\n")
    print_records(caption_request(home, str(folder), Wishes()), "table")
    print(f"\nThe report: {_shown(place_for(home.report_file))}")
    _suggest_next_steps(home, catalogue)


def _open_demo_home(path: Path) -> Home:
    fresh = not (path / SETTINGS_FILE).exists()
    home = Home(path, Settings(tags=_usable_tags(path), scoring=_SCORING) if fresh else None)
    with home.store.connect() as db:
        foreign = scalar(db, "SELECT count(*) FROM playlists WHERE source != ?", SOURCE)
    if foreign or not (fresh or (path / "synthetic").exists()):
        raise LinernotesError(f"{path} is a home of your own: give the demo a new folder with --home")
    (path / "synthetic").mkdir(exist_ok=True)
    return home


def _usable_tags(path: Path) -> TagOptions:
    try:
        tag_encoder(TagOptions(), path).embed(["rock"])
    except LinernotesError:
        log.warning("The music-w2v tag vectors could not be fetched, so the demo uses minilm instead.")
        return TagOptions(encoder="minilm")
    return TagOptions()


def _show_results(home: Home) -> None:
    run_id = current_run(home.store).id
    with home.store.connect() as db:
        captions = records(
            db,
            """SELECT p.title || ': ' || p.description AS "the model wrote",
                playlists.title || ': ' || playlists.description AS "the synthetic reference"
            FROM predictions AS p JOIN playlists USING (source, playlist_id)
            WHERE run_id = ? ORDER BY md5(playlist_id) LIMIT 8""",
            run_id,
        )
        scores = records(
            db,
            """SELECT part, max(n_playlists) AS playlists,
                max(value) FILTER (metric = 'bleu4') AS bleu4,
                max(value) FILTER (metric = 'rouge_l') AS rouge_l,
                max(value) FILTER (metric = 'cider') AS cider
            FROM scores WHERE run_id = ? GROUP BY part ORDER BY part != 'full', part DESC""",
            run_id,
        )
    print("\nCaptions for playlists that the model never saw:\n")
    print_records(captions, "table")
    print(
        "\nScores on the synthetic test playlists. They show that the graph works, not how good a model is:\n"
    )
    print_records(scores, "table")


def _suggest_next_steps(home: Home, catalogue: Path) -> None:
    program, where = _shown(Path(sys.argv[0])), f"--home {_shown(home.path)}"
    print("\nWhat to try next:\n")
    print(f"  {program} ui {where}")
    print(f'  {program} sql "SELECT prediction, reference FROM predictions" {where}')
    print(f"  {program} caption {_shown(catalogue / 'unseen' / 'piano')} {where}")
    print(f"  {program} import YOUR_PLAYLISTS.csv && {program} run")


def _shown(path: Path) -> str:
    return shlex.quote(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path))
