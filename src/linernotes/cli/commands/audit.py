"""`linernotes audit`."""

from pathlib import Path

import click

from linernotes.cli.shared_flags import PATH, format_option, home_option, open_home
from linernotes.errors import LinernotesError
from linernotes.pipelines.html_pages.writing import place_for
from linernotes.runtime.terminal import print_records, printable


@click.command()
@click.argument("file", type=PATH, required=False)
@click.option("--audio-features", type=PATH, metavar="FILE", help="Audio vectors by id, as Parquet or .npz.")
@click.option("--audio", type=PATH, metavar="DIR", help="Audio files named by id, for the home's encoder.")
@click.option("--id-column", metavar="NAME", help="Default: id or ytid.")
@click.option(
    "--author-column", metavar="NAME", help="Default: author, author_id, annotator or annotator_id."
)
@click.option("--caption-column", metavar="NAME", help="Default: caption.")
@click.option("--aspects-column", metavar="NAME", help="Default: aspects or aspect_list, if there is one.")
@click.option("--audio-column", metavar="NAME", help="Paths of audio files. Default: audio or audio_path.")
@click.option(
    "--keywords", type=PATH, metavar="FILE", help="A CSV of keyword and category, in place of ours."
)
@click.option("--name", default="", help="Its name in `audit_results`. Default: the file's.")
@click.option("--by", type=click.Choice(["editor", "service"]), help="Without FILE: a playlist's author.")
@home_option
@format_option
def audit(name: str, by: str | None, home: str | None, form: str, **given: Path | str | None) -> None:
    """Measure how much the captions in FILE, or the stored playlists', depend on who wrote them."""
    paths = {key: str(path.absolute()) for key, path in given.items() if isinstance(path, Path)}
    columns = {
        key.removesuffix("_column"): str(text) for key, text in given.items() if text and key not in paths
    }
    file, audio, audio_features = given["file"], given["audio"], given["audio_features"]
    if file and by:
        raise LinernotesError("--by is for the stored playlists: name a file's authors with --author-column")
    if not file and (columns or audio or audio_features):
        raise LinernotesError("The flags for columns and audio need a FILE of captions")
    if audio and audio_features:
        raise LinernotesError("Give --audio or --audio-features, not both")
    from linernotes.pipelines.defs.launching import run_audit
    from linernotes.pipelines.defs.resources import AuditRequest
    from linernotes.pipelines.report.audit import audit_section, rows_by_author
    from linernotes.warehouse.queries import records

    here = open_home(home)
    if not file:
        by = by or here.settings.audit.playlists_by.replace("off", "editor")
    request = AuditRequest(name=name.strip(), by=by or "", columns=columns, is_wanted=True, **paths)
    run_audit(here, request)
    with here.store.connect() as db:
        section = audit_section(db, request.name_in(here.settings), here.settings.audit)
        if form == "table":
            click.echo(f"{section.finding}\n")
            print_records(rows_by_author(section), form)
        else:
            query = """SELECT audit, measure, annotator, value, spread, trained_on FROM audit_results
                WHERE audit = ? ORDER BY annotator NULLS FIRST, measure, trained_on NULLS FIRST"""
            print_records(records(db, query, section.name), form)
    if section.too_few:
        click.echo(printable(f"Too few captions to trust: {', '.join(section.too_few[:20])}"), err=True)
    click.echo(
        f"Every figure is in `audit_results`, and the plots are in {place_for(here.report_file)}", err=True
    )
