"""What Linernotes itself knows of the home's artists."""

from linernotes.warehouse.columns import columns
from linernotes.warehouse.deletion import GoesWith, Text
from linernotes.warehouse.schema import Table

_OWN = {
    "artist": ("VARCHAR", "The artist, spelled as in `tracks`."),
    "genres": ("VARCHAR[]", "The artist's genres, the most characteristic first."),
    "country": ("VARCHAR", "The two-letter code of the artist's country. It may be null."),
    "first_year": ("BIGINT", "The first of the artist's peak years."),
    "last_year": ("BIGINT", "The last of the artist's peak years."),
    "sound": ("VARCHAR", "A phrase for the artist's sound, such as `haunted trip-hop`."),
}

ARTIST_NOTES = Table(
    "artist_notes",
    "The built-in note on each artist in `tracks` who has one. A language model wrote the notes, and they "
    "may be wrong. They are no tags, so `track_tags` lacks them.",
    key=("artist",),
    columns=columns("artist genres country first_year last_year sound stored_at", _OWN),
    on_delete=(GoesWith("credit", "artist"),),
    text=Text(quoted="artist"),
)
