"""What an audio file says about itself."""

from pathlib import Path

from tinytag import TinyTag, TinyTagException

_LONGEST_TAG = 1000


def read_file_tags(path: Path) -> dict[str, str]:
    """The file's tags under tinytag's names, and `duration_ms`. Several values are joined with ";"."""
    try:
        tags = TinyTag.get(path)
    except (TinyTagException, OSError):
        return {}
    return {"duration_ms": str(int(1000 * tags.duration)) if tags.duration else ""} | {
        name: (";".join(texts) if name in ("artist", "albumartist", "genre") else texts[0])[:_LONGEST_TAG]
        for name, texts in tags.as_dict().items()
        if isinstance(texts, list)
    }
