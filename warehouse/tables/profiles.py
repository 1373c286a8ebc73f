"""What is worked out about each current playlist."""

from linernotes.warehouse.columns import columns
from linernotes.warehouse.deletion import WHEN_ITS_PLAYLIST_CHANGES, Text
from linernotes.warehouse.schema import FACTS, Table

_OWN = {
    "profile.n_tracks": ("BIGINT", "The number of distinct tracks."),
    "lead_genres": (
        "VARCHAR[]",
        "The one genre, or the two, that describe the playlist best. It may be empty.",
    ),
    "lead_artists": (
        "VARCHAR[]",
        "Up to twelve main artists, in the order in which a caption would name them.",
    ),
    "lead_sounds": (
        "VARCHAR[]",
        "For each of them, the artist notes' phrase for their sound, or an empty text.",
    ),
    "lead_traits": (
        "VARCHAR[]",
        "For each of them, their genres, decades, origin and feels, parted by `; `.",
    ),
    "strands": (FACTS, "Up to four genres among which its tracks divide. A track counts towards one only."),
    "track_titles": ("VARCHAR[]", "The titles of all its tracks."),
    "genres": (FACTS, "Its genres, broad and narrow, the largest first."),
    "decades": (
        FACTS,
        "Its decades, such as `1980s`: by the tracks' years, or else by their artists' notes or tags.",
    ),
    "origins": (FACTS, "Where its music is from, such as `French`."),
    "profile.artists": (FACTS, "Everyone who is credited on its tracks."),
    "themes": (FACTS, "What its titles and tags have in common, such as `Christmas` or `piano`."),
    "feel": (
        FACTS,
        "How much of it is `calm`, `mellow`, `wistful`, `energetic`, `upbeat`, `danceable`, `acoustic`, "
        "`instrumental`, `dark`, `dreamy`, `romantic`, `aggressive`, `epic` or `leftfield`.",
    ),
    "occasions": (FACTS, "What its tracks' own tags say that they are for, such as `workout`."),
    "tempo": ("DOUBLE", "The median tempo, in beats a minute."),
    "tempo_tracks": ("BIGINT", "The number of tracks on which `tempo` rests."),
    "sample_titles": ("VARCHAR[]", "The titles of up to 30 tracks from all through the playlist."),
    "sample_artists": ("VARCHAR[]", "Those tracks' main artists."),
    "profile.inputs_hash": (
        "VARCHAR",
        "A digest of the tracks' facts and of our code. A change profiles again.",
    ),
    "claim": ("VARCHAR", "What the caption names."),
    "claim.kind": ("VARCHAR", "`artist`, `song`, `genre`, `decade`, `feel` or `occasion`."),
    "sureness": (
        "DOUBLE",
        "How surely the tracks rule it out, from 0 to 1. Sort by it to see the surest first.",
    ),
    "reason": ("VARCHAR", "What the tracks show instead, in words."),
    "fewest_tracks": ("DOUBLE", "The source's lower cut-off for `n_tracks`."),
    "most_tracks": ("DOUBLE", "The source's upper cut-off for `n_tracks`."),
    "most_words": ("DOUBLE", "The source's upper cut-off for `n_words`."),
    "split": ("VARCHAR", "`train`, `validation` or `test`. Null where the playlist is dropped."),
    "caption": ("VARCHAR", "`<title> … <description> …`. Null without a description."),
    "masked_caption": ("VARCHAR", "The caption with the k-th most frequent artist written as `artist<k>`."),
    "dropped_reason": (
        "VARCHAR",
        "`no_description`, `too_few_tracks`, `too_many_tracks`, `caption_too_long`, "
        "`duplicate` for a test-only playlist that another source also has, "
        "or `held_out_editor` for such an editor's playlist that may not test.",
    ),
    "n_words": ("BIGINT", "The number of words in the title and description."),
    "ranked_artists": ("VARCHAR[]", "The main artists, most frequent first; ties go by name."),
    "artist_shares": ("FLOAT[]", "The share of tracks by each of the first ten, padded with zeros."),
    "is_approved": ("BOOLEAN", "Whether `caption` is an approved one, which is only ever in `train`."),
}

DATASET = Table(
    "dataset",
    "Each current playlist with its caption, and its split or the reason why it is dropped.",
    key=("source", "playlist_id"),
    columns=columns(
        "source playlist_id split test_set dropped_reason caption masked_caption n_tracks n_words "
        "ranked_artists artist_shares fewest_tracks most_tracks most_words stored_at is_approved",
        _OWN,
    ),
    on_delete=WHEN_ITS_PLAYLIST_CHANGES,
    text=Text(quoted="caption masked_caption ranked_artists"),
)
PLAYLIST_PROFILES = Table(
    "playlist_profiles",
    "What can truly be said of each current playlist. Each fact has a `name`; its `share` of the `known` "
    "tracks, which are those for which that kind of fact is known; the number of `tracks` that bear it "
    "out; and its `basis`.",
    key=("source", "playlist_id"),
    columns=columns(
        "source playlist_id profile.n_tracks lead_genres lead_artists genres decades origins "
        "profile.artists themes feel occasions tempo sample_artists sample_titles content_hash "
        "profile.inputs_hash stored_at strands lead_sounds lead_traits track_titles tempo_tracks",
        _OWN,
    ),
    on_delete=WHEN_ITS_PLAYLIST_CHANGES,
    text=Text(
        quoted="lead_artists artists sample_artists sample_titles lead_sounds lead_traits track_titles"
    ),
)
CAPTION_ISSUES = Table(
    "caption_issues",
    "Each claim of a published title or description that its tracks rule out.",
    key=("source", "playlist_id", "claim"),
    columns=columns("source playlist_id claim claim.kind reason stored_at sureness", _OWN),
    on_delete=WHEN_ITS_PLAYLIST_CHANGES,
    text=Text(quoted="claim reason"),
)
