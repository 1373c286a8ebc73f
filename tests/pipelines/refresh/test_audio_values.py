"""Values from audio, their backfill, and a user's own descriptors and encoders."""

import numpy as np
import pytest
import soundfile

from linernotes.errors import LinernotesError
from linernotes.features.profiles.stored import compute_profiles
from linernotes.pipelines.refresh.audio_values import Described, describe_embedded_tracks
from linernotes.pipelines.refresh.playlists import refresh_playlists
from linernotes.pipelines.refresh.previews import embed_missing_tracks
from linernotes.pipelines.sources.records import Tag, Track
from linernotes.pipelines.sources.services.clients import Services
from linernotes.warehouse.tables import TRACK_VALUES
from tests.features.made_up_music import music
from tests.plugins import audio_examples, faulty_audio
from tests.samples import add, playlist, query, write_tone

SPECTRUM, BRIGHTNESS = "tests.plugins.audio_examples:Spectrum", "tests.plugins.audio_examples:brightness"
PICKY, LENGTH = "tests.plugins.faulty_audio:Picky", "tests.plugins.faulty_audio:length"


@pytest.fixture
def run(configured, store, tmp_path):
    """The audio step, over tones of 4, 5 and 6 s."""
    files = {f"t{n}": write_tone(tmp_path / f"{n}.wav", n, 100 * n) for n in (4, 5, 6)}
    add(store, [playlist("p", [Track(name, audio_path=str(file)) for name, file in files.items()])])

    def step(backfill=False, **audio):
        home, described = configured(audio={"encoder": SPECTRUM, "descriptors": [], **audio}), Described()
        describe_embedded_tracks(Services(home), described, backfill)
        due = home.settings.refresh.misses_before()
        return embed_missing_tracks(Services(home), due, described, backfill), described

    return step


def values(store, name):
    return dict(query(store, "SELECT track_id, value FROM track_values WHERE name = ?", name))


def forget_values(store):
    store.replace(TRACK_VALUES, TRACK_VALUES.rows([]))


def test_the_five_come_with_the_vector_and_reach_the_profile(run, store, tmp_path):
    soundfile.write(tmp_path / "m.wav", np.tanh(20 * music(128, 7, 1, seconds=10)), 16_000)
    add(store, [playlist("loud", [Track("m", audio_path=str(tmp_path / "m.wav"))])])
    run()
    stored = query(store, "SELECT name, provider FROM track_values WHERE track_id = 'm' ORDER BY name")
    assert stored == [(name, "audio") for name in ("energy", "key", "loudness", "mode", "tempo")]
    with store.connect() as db:
        profile = compute_profiles(db, "playlists")["files", "loud"]
    assert profile.tempo == pytest.approx(128, abs=1)
    assert [(fact.name, fact.basis) for fact in profile.feel] == [("energetic", "audio")]


@pytest.mark.parametrize(
    ("energy", "tags", "imported", "feel"),
    [
        (0.1, [], {}, [("calm", "audio")]),
        (0.3, [], {}, []),
        (0.1, ["workout"], {}, [("energetic", "tags")]),
        (0.1, [], {"energy": 0.9}, [("energetic", "values")]),
        (0.1, [], {"acousticness": 0.1}, []),
    ],
)
def test_our_energy_gives_a_feel_only_if_it_is_clear_and_nothing_better_is_known(
    store, energy, tags, imported, feel
):
    add(store, [playlist("p", 1)], [Tag(scope="track", subject="t0", tag=tag, kind="tag") for tag in tags])
    given = [("audio", "energy", energy), *(("file", *pair) for pair in imported.items())]
    rows = [{"track_id": "t0", "provider": who, "name": name, "value": value} for who, name, value in given]
    store.append(TRACK_VALUES, TRACK_VALUES.rows(rows))
    with store.connect() as db:
        [profile] = compute_profiles(db, "playlists").values()
    assert [(fact.name, fact.basis) for fact in profile.feel if fact.share] == feel


def test_only_a_backfill_measures_old_tracks_and_it_goes_on_where_it_stopped(run, store, tmp_path):
    run()
    forget_values(store)
    assert not run()[1].tracks
    away = (tmp_path / "5.wav").rename(tmp_path / "away")
    tried, described = run(backfill=True)
    assert (tried, described.tracks, described.unread) == ({}, 2, 1)
    away.rename(tmp_path / "5.wav")
    assert [run(backfill=True)[1].tracks for _ in range(2)] == [1, 0]
    assert len(values(store, "loudness")) == 3


def test_only_a_backfill_downloads_a_preview_again(deezer, configured, run, store):
    deezer.add_playlist(1, [1])
    refresh_playlists(store, Services(configured(deezer=deezer.settings())).deezer, 1)
    run()
    run(descriptors=[BRIGHTNESS])
    assert deezer.downloads() == [1]
    for _ in range(2):
        run(backfill=True, descriptors=[BRIGHTNESS])
    assert deezer.downloads() == [1, 1]
    assert "1" in values(store, "brightness")


def test_a_descriptor_runs_once_per_version_without_embedding_again(run, store, monkeypatch):
    run()
    for version in ("1", "2", "1"):
        monkeypatch.setattr(audio_examples.brightness, "version", version, raising=False)
        before = query(store, "SELECT provider FROM track_values WHERE name = 'brightness'")
        tried, described = run(descriptors=[BRIGHTNESS])
        after = query(store, "SELECT provider FROM track_values WHERE name = 'brightness'")
        assert (tried, described.tracks, len(after)) == ({}, 3, 3)
        assert after[0][0].startswith(f"{BRIGHTNESS}@") and not set(before) & set(after)
    assert values(store, "brightness") == pytest.approx({"t4": 400, "t5": 500, "t6": 600}, abs=1)
    assert not run(descriptors=[BRIGHTNESS])[1].tracks


@pytest.mark.parametrize("rubbish", [KeyError("x"), SystemExit(), [1], {"a": "1"}, {"a": np.nan}, {"": 1}])
def test_a_failing_descriptor_costs_only_its_values_for_that_track(run, store, monkeypatch, rubbish):
    monkeypatch.setitem(faulty_audio.RUBBISH, "values", rubbish)
    tried, described = run(descriptors=[LENGTH, BRIGHTNESS])
    assert (tried, described.faults) == ({"ok": 3}, {LENGTH: 1})
    assert values(store, "seconds") == {"t5": 5, "t6": 6} and len(values(store, "brightness")) == 3
    assert query(store, "SELECT track_id FROM previews WHERE contains(detail, ?)", LENGTH) == [("t4",)]


@pytest.mark.parametrize("rubbish", [KeyError("x"), None, "text", [0] * 4, [np.inf] * 4, [[1] * 4], [1] * 5])
def test_a_failing_encoder_costs_only_that_track(run, store, monkeypatch, rubbish):
    monkeypatch.setitem(faulty_audio.RUBBISH, "vector", rubbish)
    tried, described = run(encoder=PICKY)
    assert (tried, described.faults) == ({"ok": 2, "encoder_failed": 1}, {PICKY: 1})
    assert query(store, "SELECT track_id FROM previews WHERE contains(detail, ?)", PICKY) == [("t4",)]


def test_only_a_backfill_tries_again_what_failed(run, store, monkeypatch):
    run(encoder=PICKY, descriptors=[LENGTH])
    monkeypatch.setitem(faulty_audio.RUBBISH, "vector", [1] * 4)
    assert not run(encoder=PICKY, descriptors=[LENGTH])[0]
    assert run(True, encoder=PICKY, descriptors=[LENGTH])[1].faults == {LENGTH: 1}
    monkeypatch.setitem(faulty_audio.RUBBISH, "values", {"seconds": 4})
    assert not run(encoder=PICKY, descriptors=[LENGTH])[1].tracks
    assert run(True, encoder=PICKY, descriptors=[LENGTH])[1].tracks == 1
    assert query(store, "SELECT DISTINCT status, detail FROM previews") == [("ok", None)]


@pytest.mark.parametrize(
    "audio", [{"encoder": "builtins:object"}, {"encoder": BRIGHTNESS}, {"descriptors": ["math:pi"]}]
)
def test_code_of_the_wrong_kind_is_refused_by_name(run, audio):
    with pytest.raises(LinernotesError, match=r"builtins:object|brightness|math:pi"):
        run(**audio)


@pytest.mark.slow
def test_the_command_backfills_and_names_the_code_that_ran_and_failed(run, store, cli):
    run()
    forget_values(store)
    cli.configure(audio={"descriptors": [LENGTH]})
    result = cli("run", "previews", "--backfill", "--format", "json")
    assert f"{LENGTH} failed on 1 of the tracks" in result.stderr
    assert all(text in result.stdout for text in (f"{LENGTH}@", f"{SPECTRUM}@", f"failed={LENGTH} on 1"))
    assert len(values(store, "loudness")) == 3
