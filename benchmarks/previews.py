"""The real clips as Deezer serves previews: 30 s of 44.1 kHz stereo MP3 at 128 kbit/s."""

from pathlib import Path

import av

from linernotes.runtime.downloads import cache_folder
from tests.samples import SHARED

CLIPS = sorted((SHARED / "music/clips").glob("*.mp3"))


def previews(count: int) -> list[Path]:
    """Encoded once, into the cache folder."""
    folder = cache_folder() / "benchmark-previews"
    folder.mkdir(exist_ok=True)
    clips = CLIPS[:: len(CLIPS) // count][:count]
    for clip in clips:
        if not (folder / clip.name).exists():
            with av.open(clip) as source, av.open(folder / "partial", "w", format="mp3") as output:
                stream = output.add_stream("libmp3lame", rate=44_100, layout="stereo", bit_rate=128_000)
                for frame in source.decode(audio=0):
                    frame.pts = None
                    output.mux(stream.encode(frame))
                output.mux(stream.encode(None))
            (folder / "partial").rename(folder / clip.name)
    return [folder / clip.name for clip in clips]
