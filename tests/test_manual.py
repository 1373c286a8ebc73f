"""The commands that a newcomer types first, taken from the pages."""

import json
import re
import shlex
import tomllib
from itertools import pairwise

from click.testing import CliRunner

from linernotes.cli.main import main
from linernotes.pipelines.asset_state.asset_rows import ASSET_NAMES
from linernotes.pipelines.defs.graph import own_definitions
from tests.cli import Cli
from tests.samples import QUICK_NETWORK
from tests.serving import schedule_states, serving
from tests.test_architecture import ROOT

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)


def typed(line, *more, **options):
    program, *arguments = shlex.split(line)
    result = CliRunner().invoke(main, [*arguments, *more], catch_exceptions=False, **options)
    assert (program, result.exit_code) == ("linernotes", 0), result.output
    return result.stdout


def test_the_readme_shows_the_caption_that_its_list_gets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    line, pasted = blocks("README.md")[0][1].removesuffix("END\n").split(" <<'END'\n")
    [caption] = json.loads(typed(line, "--format", "json", input=pasted))
    assert f"> **{caption['title']}.** {caption['description']}" in PAGES[0].read_text(encoding="utf-8")


def test_the_tutorial_ends_in_a_scheduled_refresh_and_an_approved_caption(
    deezer, browser, tmp_path, monkeypatch
):
    deezer.add_playlist(908622995, range(6))
    monkeypatch.chdir(tmp_path)
    home, printed = Cli(tmp_path / "linernotes-home"), []
    for language, text in blocks("docs/tutorial.md"):
        if text.startswith("[[feeds]]"):
            with (home.home / "linernotes.toml").open("a") as settings:
                settings.write(f"\n{text}")
        elif language == "toml":
            home.configure(**tomllib.loads(text))
            home.configure(
                deezer={"base_url": deezer.url}, network=QUICK_NETWORK, tags={"encoder": "imported:none"}
            )
        elif language == "csv":
            (home.home / "drop").mkdir()
            (home.home / "drop/2026-03-05.csv").write_text(text)
        elif text == "linernotes review\n":
            with serving(home, "review", "/") as url:
                (page := browser.new_page()).goto(url)
                page.get_by_text("Massive Attack – Teardrop").wait_for()
                page.keyboard.press("a")
                page.get_by_text("Approved: ").wait_for()
        elif text == "linernotes ui\n":
            with serving(home, "ui", "/server_info") as url:
                assert schedule_states(url)["refresh_playlists"] == "RUNNING"
        else:
            printed += map(typed, text.splitlines())
    _, _, tracks, captions, _, changes, _, files, approved = printed
    assert (len(re.findall(r"\bok\b", tracks)), captions.count("908622995")) == (5, 3)
    assert "changed_at" in changes and re.search(r"2026-03-05.csv +ok", files)
    assert "late" in approved and "trip-hop" in approved.lower()


def test_the_readme_draws_the_graph_that_dagster_has(cli):
    cli.configure()
    specs = own_definitions(cli.home).resolve_all_asset_specs()
    needs = {
        spec.key.path[-1]: {each.asset_key.path[-1] for each in spec.deps} & {*ASSET_NAMES} for spec in specs
    }

    def above(name):
        return needs[name].union(*map(above, needs[name]))

    direct = {(each, name) for name in needs for each in needs[name].difference(*map(above, needs[name]))}
    lines = dict(blocks("README.md"))["mermaid"].splitlines()
    assert {edge for line in lines for edge in pairwise(line.strip().split(" --> "))} == direct


def test_every_link_leads_to_a_file_and_a_heading():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M) if anchor else [""]
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in slugs, (page.name, name, anchor)
