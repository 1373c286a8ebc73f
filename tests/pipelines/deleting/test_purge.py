"""A purge is complete, and takes nothing that is not ours."""

import shutil

import dagster as dg
import pytest
from deltalake import DeltaTable

from linernotes import Captioner, FeatureStore
from linernotes.home import DELETING_FILE, Home
from linernotes.pipelines.dagster_instance.history import erase_from_history
from linernotes.pipelines.dagster_instance.instance import open_instance
from linernotes.pipelines.deleting.cleaning import Cleaner
from linernotes.pipelines.deleting.plan import Plan
from linernotes.pipelines.review.decision_files import import_decisions
from linernotes.pipelines.sources.records import Playlist, Track
from linernotes.warehouse.deletion import GoesWith, mark_of
from linernotes.warehouse.tables import CAPTION_REVIEWS, FEED_FILES, TABLES
from tests.released.freeze import FILLERS
from tests.samples import add, apart, traces, write_catalogue, write_jsonl

SECRET = {
    "id": "1",
    "title": "Zyxlibel Nights",
    "description": "All about zyxlibel.",
    "tracks": [{"id": "7", "title": "Qwixo", "artists": ["Eve"]}],
}
OTHER = {"id": "2", "title": "Other", "tracks": [{"title": "Plain", "artists": ["Zed"]}]}
# Columns of text that hold only our own words, digests, or the names of settings.
NOT_PEOPLES = """
deleted of_playlist of_source service method scope kind provider origin name status fingerprint
content_hash checksum fixed_split work encoder encoder_version split test_set dropped_reason inputs_hash
training_set_id table_versions audio_encoder tag_encoder run_id run_ids model decoder modalities
settings code_version device stopped_by part metric scorer scored_hash novel_parts subset file_hash
audit music_basis space analysis measure isrc album_id strands lead_genres genres decades origins themes
feel occasions language decision country sound
""".split()  # noqa: SIM905
# Those that name a thing, and so need a rule of their own, unless they are derived from the row's own text.
NAMING = {
    "source": "source",
    "playlist_id": "playlist",
    "track_id": "track",
    "release_key": "release",
    "word": "word",
}
DERIVED = {
    "artist_key",
    "album_key",
    "song_key",
    "release_key",
    "words",
    "subject",
    "same_as",
    "track_ids",
    "item_id",
}


@pytest.fixture
def put(configured):
    """Stores playlists with no Dagster run, which is quicker."""
    store = configured().store

    def put(*playlists):
        for each in playlists:
            tracks = tuple(
                Track(one.get("id"), title=one["title"], artists=("Eve",)) for one in each["tracks"]
            )
            add(
                store,
                [Playlist(each["id"], tracks, title=each["title"], description=each.get("description"))],
            )

    return put


@pytest.fixture
def bring(cli, configured, tmp_path):
    configured()
    return lambda *playlists, source="files": cli(
        "import", write_jsonl(tmp_path / f"{source}.jsonl", playlists), "--source", source
    )


@pytest.mark.parametrize("table", TABLES, ids=lambda table: table.name)
def test_each_table_declares_what_a_purge_does_to_it(table):
    texts = {each.name for each in table.columns if "VARCHAR" in each.type}
    declared = set(f"{table.text.own} {table.text.quoted} {table.text.learned}".split())
    ruled = {name for rule in table.on_delete if isinstance(rule, GoesWith) for name in rule.columns.split()}
    assert declared | ruled <= texts
    assert not texts - declared - ruled - set(NOT_PEOPLES) - (DERIVED if table.on_delete else set())
    assert table.on_delete or not table.text.own

    filled = {each.name: FILLERS[each.type] for each in table.columns}
    rows = table.rows([filled])
    assert (
        Cleaner(Plan(purge=True, marks={mark_of("track", "other")}, own_texts={"other"})).clean(table, rows)
        == rows
    )
    for name, kind in NAMING.items():
        if name in table.key:
            names = ["Beyoncé"] * (2 if kind == "playlist" else 1)
            assert not Cleaner(Plan(marks={mark_of(kind, *names)})).clean(table, rows).num_rows
    for name in f"{table.text.quoted} {table.text.learned}".split():
        cell = "On Zyxlibel!"
        if isinstance(filled[name], list):
            cell = [filled[name][0] | {"name": cell} if isinstance(filled[name][0], dict) else cell]
        purge = Cleaner(Plan(purge=True, own_texts={"zyxlibel"}))
        assert purge.clean(table, table.rows([filled, filled | {name: cell}])) == rows


def test_the_users_own_files_survive_a_purge_and_upkeep(cli, bring):
    own = [
        "models/my-gpt2/config.json",
        "models/notes.txt",
        "models/comparison/mine/model.safetensors",
        "models/0123456789abcdef/notes.md",
        "reports/q3.html",
        "indexes/mine/a.bin",
        "indexes/search/mine.txt",
        "llm/prompt.txt",
        "audio/7.mp3",
        "dagster/mine.log",
        "dagster/mine.db",
    ]
    for name in own:
        (cli.home / name).parent.mkdir(parents=True, exist_ok=True)
        (cli.home / name).write_text("All about zyxlibel.")
    bring(SECRET, OTHER)
    cli("report")
    cli("search", "nights")
    FeatureStore(cli.home).track_features(["7"])
    cli("delete", "--playlist", "1", "--purge")
    cli("maintain", "--keep-days", 0, "--history-days", 0)
    assert set(traces(cli.home, "zyxlibel")) == {cli.home / name for name in own}


@pytest.mark.parametrize("what", [("--source", "partner"), ("--playlist", "1")])
def test_a_purge_works_after_a_delete_and_a_vacuum_and_no_source_brings_it_back(cli, bring, put, what):
    bring(SECRET, source="partner")
    put(OTHER)
    cli("delete", *what)
    cli("maintain", "--keep-days", 0)
    assert traces(cli.home, "zyxlibel")
    cli("delete", *what, "--purge")
    assert not traces(cli.home, "zyxlibel") + traces(cli.home, "qwixo")
    renamed = SECRET | {"id": "9", "description": None}
    assert "leaves out 2 purged" in bring(SECRET, renamed, source="again").stderr
    bring(OTHER | {"id": "1", "title": "Unrelated"}, source="partner")
    assert cli.sql("SELECT title FROM playlists ORDER BY 1") == [("Other",), ("Unrelated",)]
    assert not traces(cli.home, "zyxlibel")


@pytest.mark.parametrize(
    ("what", "purged"),
    [(("--track", "7"), ()), (("--source", "partner"), ()), (("--source", "partner"), ("--playlist", "k"))],
)
def test_a_late_purge_takes_the_tags_of_an_album_that_has_no_track_left(
    cli, configured, tmp_path, what, purged
):
    configured()
    (tracks := tmp_path / "p.csv").write_text(
        "playlist_id,track_id,track_title,artist,album\nk,7,A,Eve,Qwixo\n"
    )
    (tags := tmp_path / "t.csv").write_text("artist,album,tag\nEve,Qwixo,zyxlibel\nEve,Unheard,calm\n")
    cli("import", tracks, "--tags", tags, "--source", "partner")
    cli("delete", *what)
    cli("maintain", "--keep-days", 0)
    assert cli.sql("SELECT tag FROM stored.tags ORDER BY 1") == [("calm",), ("zyxlibel",)]
    cli("delete", *(purged or what), "--purge")
    assert not traces(cli.home, "zyxlibel") + traces(cli.home, "qwixo")
    assert cli.sql("SELECT tag FROM stored.tags") == [("calm",)]


def test_a_purge_takes_its_own_decisions_for_good_and_leaves_those_that_only_sound_alike(cli, put):
    put(SECRET | {"title": "Summer", "description": "Songs that are all about zyxlibel."})
    put(*(OTHER | {"id": key} for key in "234"))
    store, suggested = Home(cli.home).store, "Bright guitar pop for a long afternoon."
    decided = [
        ("1", "Guitar Pop", suggested),
        ("1", "Guitar Pop", "What vrimbly did next."),
        ("2", "Guitar Pop", suggested),
        ("3", "Heat", "The sound of summer."),
        ("4", "Copy", "More songs that are all about zyxlibel."),
    ]
    for key, title, description in decided:
        row = {"source": "files", "playlist_id": key, "title": title, "description": description}
        store.append(
            CAPTION_REVIEWS, CAPTION_REVIEWS.rows([row | {"language": "en", "decision": "approved"}])
        )
    store.append(FEED_FILES, FEED_FILES.rows([{"source": "cms", "path": "/drop/Qwixo.m3u"}]))
    said = cli("delete", "--playlist", "1", "--purge").stdout
    assert "captions that quote it: 1" in said and "like /drop/Qwixo.m3u" in said and "'Summer'" in said
    assert cli.sql("SELECT playlist_id FROM approved_captions ORDER BY 1") == [("2",), ("3",)]
    assert not [file for word in ("zyxlibel", "vrimbly", "qwixo") for file in traces(cli.home, word)]

    # A CMS hands the approved captions back as the playlists' own.
    handed_back = [
        OTHER | {"id": key, "title": title, "description": text} for key, title, text in decided[1:3]
    ]
    cli("import", write_jsonl(cli.home.parent / "cms.jsonl", handed_back))
    assert cli.sql("SELECT description FROM playlists WHERE title = 'Guitar Pop'") == [(suggested,)]
    assert not traces(cli.home, "vrimbly")


@pytest.mark.parametrize("words", [None, {"nights"}], ids=["text lost", "text known"])
def test_another_jobs_history_goes_only_if_it_quotes_the_text(configured, words):
    home = configured()

    def run(name, note):
        @dg.asset(name=name, check_specs=[dg.AssetCheckSpec("sound", asset=name)])
        def theirs():
            check = dg.AssetCheckResult(passed=True, metadata={"rows": dg.MetadataValue.json([note])})
            return dg.MaterializeResult(metadata={"note": note}, check_results=[check])

        run_id = dg.materialize([theirs], instance=instance).run_id
        (log := home.path / f"dagster/storage/{run_id}/compute_logs/mine.out").parent.mkdir(parents=True)
        log.write_text(note)
        return run_id, log

    with open_instance(home) as instance:
        (kept, log), _ = run("sales", "1 hotel, 3 nights"), run("copy", "Of Zyxlibel Nights")
    erase_from_history(home, {"1", "Zyxlibel Nights"}, words)
    assert log.exists() and not traces(home.path, "zyxlibel")
    with open_instance(home) as instance:
        assert [each.run_id for each in instance.get_runs()] == [kept]
        assert instance.get_latest_materialization_event(dg.AssetKey("sales"))
        check = dg.AssetCheckKey(dg.AssetKey("sales"), "sound")
        assert instance.get_latest_asset_check_evaluation_record(check)


@pytest.mark.parametrize("upkeep", ["cleanup_metadata", "compact_logs"])
def test_a_purge_finishes_in_a_log_that_another_writer_has_tidied(cli, put, upkeep):
    put(SECRET, OTHER)
    for name in ("playlist_snapshots", "tracks"):
        delta = DeltaTable(cli.home / "tables" / name)
        delta.alter.set_table_properties({"delta.logRetentionDuration": "interval 0 days"})
        delta.create_checkpoint()
        delta.cleanup_metadata() if upkeep == "cleanup_metadata" else delta.compact_logs(0, 2)
    log = cli.home / "tables/tracks/_delta_log"
    assert list(log.glob("*.compacted.json")) or not (log / f"{0:020}.json").exists()
    put(OTHER | {"id": "3"})
    cli("delete", "--playlist", "1", "--purge")
    assert not traces(cli.home, "zyxlibel") + traces(cli.home, "qwixo")
    put(OTHER | {"id": "4"})
    cli("maintain", "--keep-days", 0)
    assert cli.sql("SELECT count(*) FROM playlists") == [(3,)]


def test_a_purge_that_could_not_finish_does_not_start(cli, put):
    put(SECRET, OTHER)
    log = cli.home / "tables/tracks/_delta_log"
    (log / "_sidecars").mkdir()
    assert "_sidecars is another program's" in cli.error("delete", "--playlist", "1", "--purge")
    assert not (cli.home / DELETING_FILE).exists() and cli.sql("SELECT count(*) FROM playlists") == [(2,)]
    shutil.rmtree(log / "_sidecars")
    cli("delete", "--playlist", "1", "--purge")


def test_a_running_captioner_forgets_a_model_that_learned_a_purged_approval(cli, bring, tmp_path):
    cli("import", write_catalogue(tmp_path / "in", 20, audio=False))
    store = Home(cli.home).store
    add(store, [apart("bare", description=None)])
    (tmp_path / "d.csv").write_text("playlist_id,title,description\nbare,Zyxlibel,All about zyxlibel.\n")
    import_decisions(Home(cli.home), tmp_path / "d.csv")
    cli("run", "captioner")
    assert traces(cli.home / "models", "zyxlibel")
    captioner, tracks = Captioner(cli.home), [{"title": "One", "artists": ["Eve"]}]
    assert captioner.caption(tracks) and captioner._writer.run
    cli("delete", "--playlist", "bare", "--purge")
    assert not traces(cli.home, "zyxlibel")
    assert captioner.caption(tracks) and not captioner._writer.run
    assert not list((Home(cli.home).path / "models").glob("*"))
