"""What an audio file says about itself."""

from contextlib import suppress
from pathlib import Path

from tinytag import TinyTag, TinyTagException

from linernotes.features.audio.decoding import open_container

_LONGEST_TAG, _SEVERAL = 1000, ("artist", "albumartist", "genre")


def read_file_tags(path: Path) -> dict[str, str]:
    """The file's tags under tinytag's names, and `duration_ms`. Several values are joined with ";"."""
    import av

    found = {}
    # FFmpeg gives the length, since tinytag's is wrong for raw AAC. Neither is told the name, which may lie.
    with suppress(av.FFmpegError, ValueError, OSError), path.open("rb") as raw, open_container(raw) as audio:
        found["duration_ms"] = str(max(0, audio.duration or 0) // 1000)
    with suppress(TinyTagException, OSError), path.open("rb") as file:
        for name, texts in TinyTag.get(file_obj=file, duration=False).as_dict().items():
            if isinstance(texts, list):
                found.setdefault(name, ";".join(texts if name in _SEVERAL else texts[:1])[:_LONGEST_TAG])
    return found
