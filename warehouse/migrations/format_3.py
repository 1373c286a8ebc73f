"""Format 3 mends two things that earlier releases stored wrongly."""

from contextlib import suppress

from linernotes.errors import LinernotesError
from linernotes.warehouse.layout import Layout

_S3_AS_A_PATH = "'^/.*/s3://?'"
_MEANS_UNKNOWN = "(name = 'key' AND value = -1) OR (name IN ('tempo', 'time_signature') AND value = 0)"


def migrate(layout: Layout) -> None:
    for name in {"tracks", "track_values"} & layout.versions().keys():
        with suppress(LinernotesError):  # a damaged table must not keep `maintain` from opening the home
            layout.check_files(name)
            if name == "tracks":
                layout.open_table(name).update(
                    {"audio_path": f"regexp_replace(audio_path, {_S3_AS_A_PATH}, 's3://')"},
                    predicate=f"regexp_like(audio_path, {_S3_AS_A_PATH})",
                )
            else:
                layout.open_table(name).delete(f"provider = 'file' AND ({_MEANS_UNKNOWN})")
            layout.note_version(name)
