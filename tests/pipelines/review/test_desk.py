"""The editor's desk, in a real browser."""

import csv
import os
import re
import signal
from contextlib import contextmanager

import pytest
import requests
from playwright.sync_api import expect

from linernotes.errors import LinernotesError
from linernotes.features.profiles.stored import update_profiles
from linernotes.home import Home
from linernotes.models.runs.caption_issues import find_caption_issues
from linernotes.pipelines.ingest.importing import import_files
from linernotes.pipelines.review.decisions import deciding
from linernotes.pipelines.review.desk import Desk
from tests.deployment.servers import free_ports
from tests.models.music import tracks
from tests.samples import traces, write_jsonl
from tests.serving import _answers, wait_for

HOSTILE = '<img src=x onerror="document.title=1">'
expect.set_options(timeout=60_000)


@pytest.fixture
def bring(configured, tmp_path):
    home = configured(captions={"banned_words": ["vibes"], "max_description_characters": 150})
    return lambda *playlists: import_files(
        home, "files", [write_jsonl(tmp_path / "p.jsonl", playlists)], [], []
    )


def playlist(at, genre="fado", **fields):
    return {
        "id": f"p{at:02}",
        "title": f"List {at}",
        "tracks": tracks([genre], 6, title=f"{genre} {at}.{{}}"),
    } | fields


@contextmanager
def desk(cli, port=None):
    """It ends with a kill."""
    [port] = [port] if port else free_ports(1)
    server, url = cli.fork("review", "--port", port), f"http://127.0.0.1:{port}"
    try:
        wait_for(lambda: not server.is_alive() or _answers(url))
        yield url
    finally:
        os.kill(server.pid, signal.SIGKILL)
        server.join()


def opened(browser, url, name="", width=1200):
    page = browser.new_context(viewport={"width": width, "height": 800}).new_page()
    page.on("pageerror", lambda error: pytest.fail(str(error)))
    page.goto(url)
    page.fill("#reviewer", name)
    page.press("#reviewer", "Enter")
    return page


def offer(page):
    card = page.locator("[aria-checked=true]")
    return card.locator("b").inner_text(), card.locator("p").inner_text()


def test_twenty_playlists_are_reviewed_by_keyboard_and_exactly_those_approved_are_exported(
    cli, bring, browser, tmp_path
):
    bring(*(playlist(at) for at in range(19)), playlist(19, title=HOSTILE))
    approved = {}
    with desk(cli) as url:
        page = opened(browser, url, "Ed")
        press = page.keyboard.press
        for at in range(20):
            expect(page.locator("#about")).to_contain_text(f"p{at:02}")
            if at == 1:
                rejected = offer(page)[1]
                press("r")
                expect(page.locator("#suggestions")).not_to_contain_text(rejected)
            elif at == 2:
                press("h")
                page.keyboard.type("for dinner\n")
                expect(page.locator("[aria-checked=true] p")).to_contain_text("for dinner")
            elif at == 3:
                page.evaluate(
                    "for (const key of 'aau') document.querySelector(`[data-key=${key}]`).click()"
                )  # the second comes too soon
                expect(page.locator("#status")).to_contain_text("Undone")
                press("2")
                expect(page.locator("[role=radio]").nth(1)).to_have_attribute("aria-checked", "true")
            if at == 4:
                press("j")
            elif at == 5:
                press("e")
                expect(page.locator("#new-description")).to_be_focused()
                press("Control+a")
                page.keyboard.type("=Pure techno vibes.")
                expect(page.locator("#problems")).to_contain_text(re.compile("vibes.*techno is ruled out"))
                press("Enter")
                approved["p05"] = "List 5", "=Pure techno vibes."
            else:
                approved[f"p{at:02}"] = offer(page)
                press("a")
        expect(page.locator("#left")).to_have_text("1 to review")
    assert approved["p19"][0] == HOSTILE and page.title() != "1"
    with desk(cli) as url:
        expect(opened(browser, url).locator("#queue li")).to_have_text([re.compile("List 4")])
        served = requests.get(f"{url}/approved_captions", timeout=60).json()["rows"]
    assert {row["playlist_id"]: (row["title"], row["description"]) for row in served} == approved
    cli("sql", "FROM approved_captions", "--out", tmp_path / "cms.csv")
    exported = csv.DictReader((tmp_path / "cms.csv").read_text("utf-8-sig").splitlines())
    assert {
        row["playlist_id"]: (row["title"], row["description"].lstrip("'")) for row in exported
    } == approved
    assert cli.sql(
        "SELECT count(*), sum(is_edited::INT), any_value(reviewer) FROM caption_reviews "
        "WHERE decision = 'approved' AND NOT is_undone"
    ) == [(19, 1, "Ed")]


def test_the_second_of_two_editors_is_told_and_stale_or_moved_playlists_show_why(cli, bring, browser):
    gone = tracks(["fado"], 6, artists=["Gale Unit"])
    described = {"description": "Songs by Gale Unit."}
    bring(
        playlist(0, tracks=gone, snapshot_date="2020-01-01", **described),
        playlist(0, snapshot_date="2021-01-01", **described),
        playlist(1),
    )
    update_profiles(store := Home(cli.home).store)
    find_caption_issues(store)
    with desk(cli) as url:
        one, other = opened(browser, url, "First"), opened(browser, url, "Second", width=360)
        for page in (one, other):
            expect(page.locator("#current")).to_contain_text(
                re.compile("Gale Unit: no track.*6 left since: Gale Unit")
            )
        assert other.evaluate("document.documentElement.scrollWidth") == 360
        one.keyboard.press("d")
        expect(one.locator("#about")).to_contain_text("p01")
        other.keyboard.press("a")
        expect(other.locator("#status")).to_contain_text("First decided this playlist first (dismissed)")
        one.keyboard.press("a")
        expect(one.locator("#title")).to_have_text("Nothing to review here")
        assert cli.sql("SELECT playlist_id, needs_review FROM approved_captions") == [("p01", False)]

        bring(playlist(1, "techno"))
        one.reload()
        expect(one.locator("#current")).to_contain_text(re.compile("Approved as.*6 left.*6 joined"))
        one.keyboard.press("p")
        one.fill("#answer", "Miles Davis - So What\nBill Evans - Peace Piece\nJohn Coltrane - Naima")
        one.keyboard.press("Control+Enter")
        expect(one.locator("#facts")).to_contain_text("jazz")

        secret = {"source": "files", "playlist_id": "p01", "language": "en", "decision": "approved"}
        seen = requests.post(
            f"{url}/desk/playlist", json={key: secret[key] for key in list(secret)[:3]}, timeout=60
        ).json()["seen"]
        secret |= {"title": "Zyxlibel", "description": "All zyxlibel.", "seen": seen}
        foreign = requests.post(
            f"{url}/desk/decide", json=secret, headers={"Origin": "http://127.0.0.1:1"}, timeout=60
        )
        assert foreign.status_code == 403
        for bad in ({"playlist_id": "\ud800"}, {"language": ""}, {"title": "a\0"}, {"undoes": seen}):
            assert requests.post(f"{url}/desk/decide", json=secret | bad, timeout=60).status_code == 422
        assert requests.post(f"{url}/desk/decide", json=secret, timeout=60).ok
        cli("delete", "--playlist", "p01", "--purge")
        assert "no playlist" in requests.post(f"{url}/desk/decide", json=secret, timeout=60).text
        one.keyboard.press("j")
        expect(one.locator("#title")).to_have_text("This playlist cannot be shown")
    assert not traces(cli.home, "zyxlibel")


def test_a_published_approval_goes_stale_when_its_artist_leaves(cli, bring):
    caption = {"title": "With Gale Unit", "description": "Songs by Gale Unit."}
    rest, named = tracks(["fado"], 6), tracks(["fado"], 1, artists=["Gale Unit"], title="Gale {}")
    bring(playlist(0, tracks=rest + named))
    desk, key = Desk(cli.home), ("files", "p00", "en")
    desk.decide(key, caption | {"decision": "approved"}, None)
    bring(playlist(0, tracks=rest, **caption))
    update_profiles(desk.home.store)
    find_caption_issues(desk.home.store)
    page = desk.page(key, None)
    assert page["state"] == "stale"
    assert page["suggestions"] and not any("Gale" in each["title"] for each in page["suggestions"])
    assert [each["artist"] for each in page["changes"]] == ["Gale Unit"]
    desk.decide(key, caption | {"decision": "dismissed", "dismissed_claims": ["Gale Unit"]}, page["seen"])
    assert desk.queue(None)["playlists"][0]["state"] == "approved"


def test_a_paste_names_no_file_and_a_decision_does_not_wait_for_ever(configured, tmp_path):
    desk = Desk(configured().path)
    with pytest.raises(LinernotesError, match=r"^What you pasted is neither"):
        desk.paste(f"artist,title,audio\nA,B,{tmp_path / 'a.wav'}", "en", None)
    with desk.home.store.lock("delete"), pytest.raises(LinernotesError, match="not stored"):
        deciding(desk.home, 0).__enter__()


def test_with_a_token_the_page_asks_for_it(cli, bring, browser, monkeypatch):
    bring(playlist(0))
    assert "LINERNOTES_SERVE_TOKEN" in cli.error("review", "--host", "0.0.0.0")
    monkeypatch.setenv("LINERNOTES_SERVE_TOKEN", "sesame")
    with desk(cli) as url:
        assert requests.get(f"{url}/desk/queue", timeout=60).status_code == 401
        page = browser.new_page()
        page.goto(url)
        page.fill("#answer", "sesame")
        page.keyboard.press("Enter")
        expect(page.locator("#title")).to_have_text("List 0")
