"""What an audio file says about itself."""

from pathlib import Path

from linernotes.features.audio.decoding import open_container

_LONGEST_TAG = 1000


def read_file_tags(path: Path) -> dict[str, str]:
    """The file's tags under FFmpeg's names, and `duration_ms`. Empty if it cannot be read."""
    import av

    try:
        with path.open("rb") as file, open_container(file) as container:
            # Ogg keeps them in the stream.
            tagged = [container.metadata, *(stream.metadata for stream in container.streams.audio[:1])]
            length = {"duration_ms": str(container.duration // 1000)} if (container.duration or 0) > 0 else {}
    except (av.FFmpegError, ValueError, OSError):
        return {}
    return length | {
        name.lower(): text.encode(errors="replace").decode()[:_LONGEST_TAG].strip()
        for tags in reversed(tagged)
        for name, text in tags.items()
    }
