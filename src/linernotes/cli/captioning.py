"""Commands that use the encoders and the model on something new."""

from pathlib import Path

import click

from linernotes.cli.shared_flags import format_option, home_option, open_home
from linernotes.runtime.terminal import print_records


@click.command()
@click.argument("audio", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The Parquet file to write.")
@home_option
def embed(audio: tuple[Path, ...], out: Path, home: Path | None) -> None:
    """Embed AUDIO files or folders, into columns `path` and `embedding`."""
    from linernotes.features.audio.export import embed_to_parquet

    here = open_home(home)
    embedded, skipped = embed_to_parquet(audio, out, here.audio_encoder, here.settings.audio.workers)
    click.echo(f"Wrote {embedded:,} vectors to {out}" + (f"; skipped {skipped:,} files." if skipped else "."))


@click.command()
@click.argument("request", metavar="INPUT")
@click.option(
    "-n", "count", default=1, show_default=True, type=click.IntRange(1, 20), help="Different captions each."
)
@click.option("--style", metavar="NAME", help="Write like this `owner` of training playlists.")
@home_option
@format_option
def caption(request: str, count: int, style: str | None, home: Path | None, form: str) -> None:
    """Write a title and description for a playlist file, a folder of audio, a stored id or a Deezer link."""
    from linernotes.pipelines.on_request.new_captions import caption_request

    print_records(caption_request(open_home(home), request, count, style), form)


COMMANDS = (embed, caption)
