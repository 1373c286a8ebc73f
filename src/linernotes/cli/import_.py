"""`linernotes import`."""

from pathlib import Path

import click
from click.core import ParameterSource

from linernotes.cli.shared_flags import PATH, home_option, open_home
from linernotes.errors import LinernotesError


@click.command("import")
@click.argument("files", nargs=-1, type=PATH)
@click.option("--source", default="files", show_default=True, help="The name of the playlists' source.")
@click.option(
    "--tracks", multiple=True, type=PATH, help="A catalogue: a table or folder of tracks in no playlist."
)
@click.option("--tags", multiple=True, type=PATH, help="A table of artist, album or track tags. Repeatable.")
@click.option("--aliases", multiple=True, type=PATH, help="A table of corrected matches: track_id, same_as.")
@click.option("--values", multiple=True, type=PATH, help="A table of track_id and numbers, such as tempo.")
@click.option("--vectors", multiple=True, type=PATH, help="A Parquet file of your own vectors.")
@click.option(
    "--encoder", default="", metavar="NAME", help="Stores --vectors under the encoder imported:NAME."
)
@click.option("--captions", type=PATH, help="A table of decisions: playlist_id, title, description.")
@home_option
def import_files(
    files: tuple[Path, ...],
    source: str,
    tracks: tuple[Path, ...],
    tags: tuple[Path, ...],
    aliases: tuple[Path, ...],
    values: tuple[Path, ...],
    vectors: tuple[Path, ...],
    encoder: str,
    captions: Path | None,
    home: Path | None,
) -> None:
    """Add playlists from tables, JSON, players' and services' exports, pasted lists or folders of audio.

    `-` reads lines of "artist - title" from standard input. A bad line adds nothing.
    """
    if bool(files or tracks or tags or aliases or values) + bool(vectors) + bool(captions) != 1:
        raise LinernotesError(
            "Name playlist files, --tracks, --tags, --aliases or --values; or only --vectors or --captions"
        )
    if not source.strip():
        raise LinernotesError("--source is empty")
    if captions:
        from linernotes.pipelines.review.decision_files import import_decisions

        is_named = click.get_current_context().get_parameter_source("source") != ParameterSource.DEFAULT
        count = import_decisions(open_home(home), captions, source if is_named else "")
        click.echo(f"Stored {count:,} new decisions.")
        return
    from linernotes.pipelines.defs.launching import import_into

    if vectors:
        added = import_into(open_home(home), source, encoder, vector_files=vectors)
        name = f"imported:{encoder.removeprefix('imported:')}"
        click.echo(f'Added {added["new_vectors"]:,} vectors. To use them, set `encoder = "{name}"`.')
        return
    added = import_into(
        open_home(home),
        source.strip(),
        files=files,
        tag_files=tags,
        alias_files=aliases,
        value_files=values,
        track_files=tracks,
    )
    if values:
        click.echo(f"Added or updated {added['new_values']:,} values.")
    if counts := added["new_follower_counts"]:
        click.echo(f"Added or updated {counts:,} counts of followers.")
    if aliases:
        click.echo(f"Corrected {added['new_aliases']:,} matches.")
    click.echo(
        f"Added or updated {added['new_playlists']:,} playlist snapshots, "
        f"{added['new_tracks']:,} tracks and {added['new_tags']:,} tags."
    )
