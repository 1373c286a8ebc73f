"""`linernotes embed`."""

from pathlib import Path

import click

from linernotes.cli.shared_flags import PATH, home_option, open_home


@click.command()
@click.argument("audio", nargs=-1, required=True, type=PATH)
@click.option("--out", required=True, type=PATH, help="The Parquet file to write.")
@home_option
def embed(audio: tuple[Path, ...], out: Path, home: str | None) -> None:
    """Embed AUDIO files or folders, into columns `path` and `embedding`."""
    from linernotes.features.audio.export import embed_to_parquet

    here = open_home(home)
    embedded, skipped = embed_to_parquet(audio, out, here.audio_encoder, here.settings.audio.workers)
    click.echo(f"Wrote {embedded:,} vectors to {out}" + (f"; skipped {skipped:,} files." if skipped else "."))
