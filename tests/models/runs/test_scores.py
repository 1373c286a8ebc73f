"""The `scores` view: beside the rule, with artist playlists apart, and never of older code."""

from dataclasses import replace

import pytest

from linernotes.features.dataset.splits import split_of
from linernotes.models.runs.scoring import scored_hash
from linernotes.pipelines.sources.records import Track
from linernotes.runtime import source_code
from linernotes.settings.models import ScoringOptions
from tests.models.examples import edit_the_rule
from tests.samples import add, playlist


def tracks(genre, *artists):
    return [Track(f"{genre} {name} {n}", artists=(name,), tags=(genre,)) for n in (1, 2) for name in artists]


ROCK, JAZZ = tracks("rock", "Amp", "Fuzz", "Riff"), tracks("jazz", "Reed", "Horn", "Brush")
# `nn` copies the nearest training caption, so every test caption is known beforehand.
TRAINING = [("Rock", "The best rock songs", ROCK), ("Techno", "Loud techno all night", JAZZ)]
TESTED = [
    ("Rock", "The best rock songs", ROCK),
    ("Rock", "The best rock songs", ROCK),
    ("Jazz", "The best jazz songs", JAZZ),
    ("This Is Amp", "The best Amp songs", tracks("rock", "Amp") + tracks("punk", "Amp") + ROCK[1:3]),
    ("This Is Fuzz", "The best Fuzz songs", tracks("rock", "Fuzz") + tracks("punk", "Fuzz") + ROCK[2:4]),
]


@pytest.fixture
def cli(cli, configured, tmp_path):
    store = configured(
        tags={"encoder": "minilm"}, dataset={"lower_percentile": 0, "upper_percentile": 100}
    ).store
    for split, given in {"train": TRAINING, "validation": TRAINING, "test": TESTED}.items():
        ids = (name for name in map(str, range(100)) if split_of(name, 0, 0.2, 0.2) == split)
        playlists = [
            # Under ids of their own, or they would be copies and share a split.
            playlist(key, [replace(song, id=f"{key} {song.id}") for song in songs], text, title=title)
            for key, (title, text, songs) in zip(ids, given, strict=False)
        ]
        add(store, playlists)
    return cli


def test_each_score_has_the_rules_beside_it_and_artist_playlists_apart(cli):
    cli.configure(model={"name": "nn"})
    cli("run", "scores")
    assert sorted(cli.sql("SELECT title FROM predictions")) == [("Rock",)] * 4 + [("Techno",)]
    assert cli.sql("SELECT DISTINCT n_playlists, n_artist_playlists FROM scores") == [(5, 2)]
    query = """SELECT value, rule_value, artist_value, artist_rule_value, other_value, other_rule_value
        FROM scores WHERE part = '{}' AND metric = '{}'"""
    for (part, metric), expected in {
        ("title", "rouge_l"): (40, 100, 0, 100, 200 / 3, 100),
        ("full", "unsupported"): (20, 0, 0, 0, 100 / 3, 0),
        ("full", "distinct"): (40, 80, 50, 100, 200 / 3, 200 / 3),
    }.items():
        assert cli.sql(query.format(part, metric)) == [pytest.approx(expected)], metric
    query = "SELECT artist_p_value, other_p_value FROM scores WHERE part = 'title' AND metric = 'rouge_l'"
    assert cli.sql(query) == [pytest.approx((0.5, 1 - 3**-0.5))]  # two equal gaps; t = 1 on three


@pytest.mark.slow
def test_an_edited_model_gets_a_new_run_and_new_scores(cli, monkeypatch):
    cli.configure(model={"name": "rule"})
    cli("run", "scores")
    edit_the_rule(monkeypatch)
    cli("run", "scores")
    first, second = cli.sql(
        """SELECT code_version, value FROM training_runs JOIN scores USING (run_id)
        WHERE part = 'full' AND metric = 'rouge_l' ORDER BY training_runs.stored_at"""
    )
    assert first[0] != second[0] and (first[1], second[1]) == (100, 0)


def test_scores_are_out_of_date_once_any_of_the_check_changes(monkeypatch):
    before, texts = scored_hash([], ScoringOptions()), source_code._texts
    judging = "models.captioners.checking.judging"
    monkeypatch.setattr(source_code, "_texts", lambda name: texts(name) + "#" * judging.startswith(name))
    monkeypatch.setattr("linernotes.models.runs.scoring.source_digest", source_code.source_digest.__wrapped__)
    assert scored_hash([], ScoringOptions()) != before
