"""Format 3 holds the address of audio on S3 as `s3://…`. Format 1 stored it as a local path."""

from contextlib import suppress

from linernotes.errors import LinernotesError
from linernotes.warehouse.layout import Layout

_AS_A_PATH = "'^/.*/s3://?'"


def migrate(layout: Layout) -> None:
    if layout.version("tracks") < 0:
        return
    with suppress(LinernotesError):  # a damaged table must not keep `maintain` from opening the home
        layout.check_files("tracks")
        layout.open_table("tracks").update(
            {"audio_path": f"regexp_replace(audio_path, {_AS_A_PATH}, 's3://')"},
            predicate=f"regexp_like(audio_path, {_AS_A_PATH})",
        )
        layout.note_version("tracks")
