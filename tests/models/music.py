"""Made-up playlists whose music is known, and their profiles."""

from linernotes.features.dataset.inputs import PlaylistInputs
from linernotes.features.profiles.counting import count_profile
from linernotes.features.profiles.track_facts import track_facts

ARTISTS = ["Amber Kite", "Borrowed Maps", "Copper Owl", "Dune Choir", "Elm Static", "Fern Parade"]
CALM = {"energy": 0.1, "valence": 0.5, "danceability": 0.2, "acousticness": 0.3, "instrumentalness": 0.1}
LOUD = {"energy": 0.95, "valence": 0.4, "danceability": 0.4, "acousticness": 0.0, "instrumentalness": 0.0}


def tracks(tags=(), count=12, artists=ARTISTS, title="Take {}", **fields):
    """As in a JSON playlist."""
    return [
        {"title": title.format(at), "artists": [artists[at % len(artists)]], "tags": list(tags), **fields}
        for at in range(count)
    ]


def profile_of(listed, whose="track"):
    rows = (
        {
            "album": None,
            **track,
            "tags": [f"{tag}\x1ftag\x1f{whose}" for tag in track["tags"]],
            "value_names": list(track.get("values", {})),
            "values": list(track.get("values", {}).values()),
        }
        for track in listed
    )
    return count_profile([track_facts(row) for row in rows])


def inputs_of(listed, **asked):
    return PlaylistInputs(tracks=[track["title"] for track in listed], profile=profile_of(listed), **asked)
