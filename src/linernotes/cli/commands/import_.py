"""`linernotes import`."""

from functools import partial
from pathlib import Path

import click
from click.core import ParameterSource

from linernotes.cli.shared_flags import PATH, home_option, open_home
from linernotes.errors import LinernotesError

_files = partial(click.option, multiple=True, type=PATH)


@click.command("import")
@click.argument("files", nargs=-1, type=PATH)
@click.option("--source", default="files", show_default=True, help="The name of the playlists' source.")
@_files("--tracks", "track_files", help="A catalogue: a table or folder of tracks in no playlist.")
@_files("--tags", "tag_files", help="A table of artist, album or track tags. Repeatable.")
@_files("--aliases", "alias_files", help="A table of corrected matches: track_id, same_as.")
@_files("--values", "value_files", help="A table of track_id and numbers, such as tempo.")
@_files("--vectors", "vector_files", help="A Parquet file of your own vectors.")
@click.option(
    "--encoder", default="", metavar="NAME", help="Stores --vectors under the encoder imported:NAME."
)
@click.option("--captions", type=PATH, help="A table of decisions: playlist_id, title, description.")
@home_option
def import_(
    source: str, encoder: str, captions: Path | None, home: str | None, **files: tuple[Path, ...]
) -> None:
    """Add playlists from tables, JSON, players' and services' exports, pasted lists or folders of audio.

    `-` reads lines of "artist - title" from standard input. A bad line adds nothing.
    """
    vectors = files.pop("vector_files")
    if any(files.values()) + bool(vectors) + bool(captions) != 1:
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
    added = import_into(open_home(home), source.strip(), "", **files)
    if files["value_files"]:
        click.echo(f"Added or updated {added['new_values']:,} values.")
    if counts := added["new_follower_counts"]:
        click.echo(f"Added or updated {counts:,} counts of followers.")
    if files["alias_files"]:
        click.echo(f"Corrected {added['new_aliases']:,} matches.")
    click.echo(
        f"Added or updated {added['new_playlists']:,} playlist snapshots, "
        f"{added['new_tracks']:,} tracks and {added['new_tags']:,} tags."
    )
