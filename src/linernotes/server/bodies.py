"""What a request may hold, and what an answer holds. A field that is not listed here is refused."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, model_validator

from linernotes.pipelines.captioning.new_captions import MOST_CAPTIONS
from linernotes.pipelines.sources.files.playlist_json import tracks_from
from linernotes.pipelines.sources.files.text_files import BadValue

MOST_TRACKS, MOST_PLAYLISTS, MOST_RESULTS, LONGEST_TEXT = 1000, 100, 1000, 1000
_MOST_PER_TRACK = 100

Text = Annotated[str, Field(max_length=LONGEST_TEXT)]
Texts = Annotated[list[Text], Field(max_length=_MOST_PER_TRACK)]
_TIME = "ISO 8601, such as 2021-03-25 or 2021-03-25T10:00Z. Without a zone it is UTC."


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class TracksRequest(_Request):
    track_ids: list[Text] = Field(max_length=MOST_TRACKS)
    as_of: Text | Annotated[list[Text], Field(max_length=MOST_TRACKS)] | None = Field(
        None, description=f"One time, or one per id. {_TIME}"
    )


class PlaylistsRequest(_Request):
    playlist_ids: list[Text] = Field(max_length=MOST_PLAYLISTS)
    source: Text | None = None
    as_of: Text | None = Field(None, description=_TIME)


class Track(_Request):
    """As in a JSON playlist, but without audio."""

    id: Text | None = None
    title: Text | None = None
    artist: Text | None = None
    artists: Texts | None = None
    album: Text | None = None
    isrc: Text | None = None
    year: Text | None = None
    duration_ms: int | None = Field(None, ge=0, lt=2**31)
    tags: Texts | None = None
    values: dict[Text, FiniteFloat] | None = Field(None, max_length=_MOST_PER_TRACK)

    @model_validator(mode="after")
    def _names_no_file(self) -> Self:
        """Refuses a track that names a file, as the id "1.mp3" does. It opens nothing."""
        try:
            [track] = tracks_from([self.model_dump(exclude_none=True)], Path())
        except BadValue as error:
            raise ValueError(str(error)) from error
        if track.audio_path:
            raise ValueError("its id names an audio file, and a request cannot name a file or a URL")
        return self


class CaptionsRequest(_Request):
    tracks: list[Track] = Field(min_length=1, max_length=MOST_TRACKS)
    n: int = Field(1, ge=1, le=MOST_CAPTIONS, description="How many different captions.")
    title: Text | None = Field(None, description="A title to keep.")
    hint: Text | None = Field(None, description="What the playlist is for.")


class Rows(BaseModel):
    rows: list[dict[str, Any]] = Field(description="With the columns that the Python API gives.")


class Refusal(BaseModel):
    detail: str = Field(description="The cause, in one line.")
