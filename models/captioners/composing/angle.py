"""Chooses which of a profile's facts a caption will speak of."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from linernotes.features.dataset.inputs import PlaylistInputs
from linernotes.features.profiles.profile import Fact, Profile
from linernotes.features.profiles.vocabulary import plain, vocabulary
from linernotes.models.captioners.fact_check import genre_support, is_against

# In order of how much they say.
_MOODS = ("calm", "wistful", "mellow", "upbeat", "energetic", "danceable")
_SHARE_OF_A_FEEL = 0.72
# Measured energy is low in nearly all of this music, however stormy it is.
_QUIET_FAMILIES = {"classical", "jazz", "film music", "blues", "vocal standards"}
_SHARE_OF_A_FEEL_IN_THEM = 0.95
# Their quick pieces measure as calm too, but as brighter.
_SHARE_OF_LOW_VALENCE_IN_THEM = 0.8
_SHARE_OF_A_THEME = {"titles": 0.35, "tags": 0.8}
_SHARE_OF_A_DECADE = {"years": 0.75, "tags": 0.85}
_SHARE_OF_AN_ERA, _SHARE_OF_EACH_OF_ITS_DECADES = 0.85, 0.3
_SHARE_OF_A_LEANING = 0.58
_SHARES_OF_PRESENT_GENRES = {"some": 0.3, "much": 0.48}
_SHARE_OF_AN_ORIGIN = 0.55
# Tags name these origins in every genre, and others mostly where they mark a scene.
_SHARE_OF_AN_ENGLISH_SPEAKING_ORIGIN = dict.fromkeys(("British", "Canadian", "Australian", "Irish"), 0.72)
_SHARE_OF_ONE_ARTIST = 0.8
_SHARE_OF_A_HEADLINER, _SHARE_OF_AN_ASKED_HEADLINER, _TRACKS_OF_A_HEADLINER = 0.6, 0.4, 5
_SHARE_OF_A_FORM, _SHARE_OF_A_TINGE = 0.35, 0.5
_SHARE_OF_AN_ASKED_GENRE = 0.45
_SHARE_OF_A_SIDE_GENRE = 0.3
# Other genres, such as fado, say where they are from by themselves.
_WORLDWIDE_FAMILIES = {
    "pop",
    "rock",
    "alternative",
    "hip-hop",
    "electronic",
    "jazz",
    "metal",
    "punk",
    "R&B",
    "soul",
    "folk",
}
# Their albums are so often reissued that a late year says nothing.
_REISSUED_FAMILIES = _QUIET_FAMILIES | {"soul", "funk", "reggae", "disco"}
# One of these is no surprise in another, as R&B is none in Motown.
_KINDRED_FAMILIES = (
    {"soul", "R&B", "funk", "disco"},
    {"rock", "alternative", "punk", "metal"},
    {"folk", "country", "Americana", "bluegrass"},
)
_ANONYMOUS_GENRES = {"nature sounds", "white noise"}
_THEMES_THAT_ARE_SUBJECTS = {
    "Christmas", "Halloween", "lullabies", "meditation", "remixes", "covers", "live recordings",
    "slowed edits", "sped-up edits", "love", "rain", "summer", "acoustic versions",
}  # fmt: skip


@dataclass(frozen=True)
class Angle:
    genres: Sequence[str] = ()
    side_genres: Sequence[str] = ()
    """Where no genre leads, those that a good part of the tracks have."""
    forms: Sequence[str] = ()
    """Up to two narrower genres that are common within the one that leads."""
    tinge: str | None = None
    """A genre of another family that is common too."""
    decade: str | None = None
    era: Sequence[str] = ()
    """Where no decade leads, two in a row that hold nearly all tracks."""
    origin: str | None = None
    artists: Sequence[str] = ()
    occasion: str | None = None
    conditions: frozenset[str] = field(default_factory=frozenset)
    """What `phrasings.toml` asks about. Spaces in a name are written `_`.

    `genre:NAME`, `family:NAME`, `feel:NAME`, `theme:NAME` and `occasion:NAME` name a fact. `genre`, `decade`,
    `origin` and `feel` say that there is one. `pair`: two genres. `solo`: one artist. `few_artists`: three or
    fewer. `anonymous`: the credits are not worth naming. `soft`: a quiet feel. `acoustic`, `instrumental`.
    `themed`: a theme is the subject. `asked_occasion`: the user or the tags named the occasion.
    `leans:NAME`: enough tracks have that feel to set the tone, if not to claim it. `titled`: the title
    may name the subject. `some:NAME`, `much:NAME`: a third, or half, of the tracks have that genre.
    `broad`: the genre says little. `old`: nearly all tracks are from before 2010, `modern`: from since.
    """


def is_solo(profile: Profile) -> bool:
    return bool(profile.artists) and profile.artists[0].share >= _SHARE_OF_ONE_ARTIST


def choose_angle(playlist: PlaylistInputs, usual: Sequence[str] = ()) -> Angle:
    """Chooses what the caption will say: the genres, decade, artists, mood and occasion.

    `usual` has the moods and occasions that editors gave to similar playlists.
    """
    known, profile, words = vocabulary(), playlist.profile, plain(playlist.asked)
    is_soundscape = (
        profile.share("themes", "soundscapes") >= 0.4 and profile.share("feel", "instrumental") >= 0.5
    )
    anonymous = is_soundscape or bool(_ANONYMOUS_GENRES & set(profile.lead_genres))
    solo = (is_solo(profile) or _has_headliner(profile, words)) and not anonymous
    genres = _genres(profile, words, solo)
    families = {known.family(genre) for genre in genres}
    themes = [fact.name for fact in profile.themes if _holds(profile, fact, _SHARE_OF_A_THEME[fact.basis])]
    themes += [name for name in ("Christmas", "lullabies", "piano") if _is_asked_theme(profile, name, words)]
    feels = [fact.name for fact in profile.feel if _is_felt(profile, fact, families)]
    mood = _mood(
        profile,
        feels,
        families,
        [name for name, feel in known.feels.items() if feel.is_said_in(words)],
        usual,
    )
    asked_occasion = _asked_occasion(profile, words)
    occasion = asked_occasion or _usual_occasion(profile, mood, feels, themes, genres, usual)
    decade = None if solo else _decade(profile, families)
    origin = None if solo else _origin(profile, families)
    textures = {"acoustic", "instrumental"}.intersection(feels)
    themed = anonymous or bool(_THEMES_THAT_ARE_SUBJECTS & set(themes))
    themed |= "piano" in themes and "instrumental" in textures
    is_plain = len(genres) == 1 and not themed
    flags = {
        "genre": genres,
        "pair": len(genres) > 1,
        "decade": decade,
        "old": not solo and _share_of_years(profile, "1900s", "2000s") >= _SHARE_OF_AN_ERA,
        "modern": not families & _REISSUED_FAMILIES and _share_of_years(profile, "2010s", "2090s") >= 0.95,
        "broad": genres and all(known.genre(name).is_broad for name in genres),
        "origin": origin,
        "feel": mood,
        "solo": solo,
        "few_artists": 0 < len(profile.artists) <= 3,
        "anonymous": anonymous,
        "soft": profile.share("feel", "mellow") >= 0.5,
        "asked_occasion": asked_occasion,
        "titled": not playlist.title or (is_plain and _names_genre(playlist.title, genres[0])),
        "themed": themed,
    }
    named = {
        "genre": [each for genre in genres for each in known.lineage(genre)],
        "family": families,
        "feel": [mood] if mood else [],
        "leans": [] if anonymous else [*filter(None, [mood]), *_leanings(profile, families)],
        "theme": themes,
        **{
            amount: [fact.name for fact in profile.genres if _holds(profile, fact, share)]
            for amount, share in _SHARES_OF_PRESENT_GENRES.items()
        },
        "occasion": [occasion] if occasion else [],
    }
    conditions = {f"{kind}:{name.replace(' ', '_')}" for kind, names in named.items() for name in names}
    conditions |= {flag for flag, holds in flags.items() if holds} | textures
    artists = [profile.artists[0].name] if solo else [] if anonymous else _nameable(profile.lead_artists)
    return Angle(
        genres,
        [] if genres else _side_genres(profile),
        _forms(profile, genres[0]) if is_plain else [],
        _tinge(profile, genres[0]) if is_plain else None,
        decade,
        [] if decade or solo else _era(profile),
        origin,
        artists,
        occasion,
        frozenset(conditions),
    )


def _has_headliner(profile: Profile, asked: str) -> bool:
    """Whether the playlist is about one artist, though some tracks credit only their guests or band."""
    if not profile.artists or (first := profile.artists[0]).tracks < _TRACKS_OF_A_HEADLINER:
        return False
    is_asked = f" {plain(first.name)} " in f" {asked} "
    return first.share >= (_SHARE_OF_AN_ASKED_HEADLINER if is_asked else _SHARE_OF_A_HEADLINER)


def _names_genre(title: str, genre: str) -> bool:
    known = vocabulary()
    return any(known.spellings[spelling] == genre for spelling in known.said_genres.findall(plain(title)))


def _holds(profile: Profile, fact: Fact, share: float) -> bool:
    return fact.share >= share and profile.rests_on_enough(fact.known)


def _genres(profile: Profile, asked: str, solo: bool) -> list[str]:
    known = vocabulary()
    for spelling in known.said_genres.findall(asked):
        name = known.spellings[spelling]
        fact = genre_support(profile, name)
        if fact and fact.name in known.genres and fact.name.endswith(f" {name}"):  # "trap" for Latin trap
            name = fact.name
        is_borne_out = fact and fact.name == name and fact.share >= _SHARE_OF_AN_ASKED_GENRE
        says_less = any(
            name in known.lineage(lead)[1:] for lead in profile.lead_genres if not known.genre(lead).is_broad
        )
        if (is_borne_out or not profile.genres) and not says_less:
            return [name]
    if solo and profile.lead_genres and profile.known("genres") > 1:
        # One artist's tags all have the same share, so a stray one looks as strong as the right one.
        families = [
            fact.name
            for fact in profile.genres
            if fact.name == known.family(fact.name) and fact.name in known.genres
        ]
        as_common = 0.9 * profile.artists[0].share
        return (
            families[:1] if sum(profile.share("genres", name) > as_common for name in families) == 1 else []
        )
    return profile.lead_genres


def _side_genres(profile: Profile) -> list[str]:
    known = vocabulary()
    by_family = {
        known.family(fact.name): fact.name
        for fact in reversed(profile.genres)
        if fact.name in known.genres and _holds(profile, fact, _SHARE_OF_A_SIDE_GENRE)
    }
    return sorted(by_family.values(), key=lambda name: -profile.share("genres", name))[:2]


def _telling(profile: Profile, share: float) -> list[str]:
    """The listed genres that are not broad, and that this share of the tracks have."""
    genres = vocabulary().genres
    listed = (fact for fact in profile.genres if fact.name in genres and not genres[fact.name].is_broad)
    return [fact.name for fact in listed if _holds(profile, fact, share)]


def _forms(profile: Profile, lead: str) -> list[str]:
    lineage = vocabulary().lineage
    forms = [name for name in _telling(profile, _SHARE_OF_A_FORM) if lead in lineage(name)[1:]]
    narrowest = [name for name in forms if not any(name in lineage(other)[1:] for other in forms)]
    return [] if vocabulary().family(lead) in _QUIET_FAMILIES else narrowest[:2]


def _tinge(profile: Profile, lead: str) -> str | None:
    known = vocabulary()
    kin = {known.family(lead)}.union(*(each for each in _KINDRED_FAMILIES if known.family(lead) in each))
    apart = (
        name
        for name in _telling(profile, _SHARE_OF_A_TINGE)
        if kin.isdisjoint(known.lineage(name)) and set(known.lineage(name)).isdisjoint(known.lineage(lead))
    )
    return next(apart, None)


def _leanings(profile: Profile, families: set[str]) -> list[str]:
    if families & _QUIET_FAMILIES:
        return []
    return [
        fact.name
        for fact in profile.feel
        if fact.name in _MOODS and _holds(profile, fact, _SHARE_OF_A_LEANING)
    ]


def _is_asked_theme(profile: Profile, name: str, asked: str) -> bool:
    quiet_enough = name == "Christmas" or profile.share("feel", "instrumental") >= _SHARE_OF_A_FEEL
    return vocabulary().themes[name].is_said_in(asked) and quiet_enough


def _is_felt(profile: Profile, fact: Fact, families: set[str]) -> bool:
    in_quiet_music = fact.basis == "values" and fact.name in _MOODS and families & _QUIET_FAMILIES
    if in_quiet_music and profile.share("feel", "wistful") < _SHARE_OF_LOW_VALENCE_IN_THEM:
        return False
    return _holds(profile, fact, _SHARE_OF_A_FEEL_IN_THEM if in_quiet_music else _SHARE_OF_A_FEEL)


def _mood(
    profile: Profile, feels: Sequence[str], families: set[str], asked: Sequence[str], usual: Sequence[str]
) -> str | None:
    """The mood to name: the user's, else the measured one, else the one that similar playlists were given."""
    unsure: set[str] = set()
    if families & _QUIET_FAMILIES or "instrumental" in feels:
        unsure.add("wistful")  # measured valence is low in most music without a beat or a voice
    if families & _QUIET_FAMILIES:
        unsure.add("mellow")
    measured = [name for name in _MOODS if name in feels and name not in unsure]
    likely = [
        name for name in usual if name in _MOODS and profile.share("feel", name) >= 0.5 and name not in unsure
    ]
    guessed = [
        name for name in usual if name in _MOODS and not any(fact.basis == "values" for fact in profile.feel)
    ]
    named = [
        name for name in _MOODS if name in asked and (profile.share("feel", name) >= 0.5 or not profile.feel)
    ]
    return next(
        (
            name
            for name in (*named, *measured, *likely, *guessed)
            if not is_against(profile, vocabulary().feels[name])
        ),
        None,
    )


def _asked_occasion(profile: Profile, asked: str) -> str | None:
    occasions = vocabulary().occasions
    named = [name for name, occasion in occasions.items() if occasion.is_said_in(asked)]
    tagged = [fact.name for fact in profile.occasions if fact.share >= 0.6]
    return next((name for name in (*named, *tagged) if not is_against(profile, occasions[name])), None)


def _usual_occasion(
    profile: Profile,
    mood: str | None,
    feels: Sequence[str],
    themes: Sequence[str],
    genres: Sequence[str],
    usual: Sequence[str],
) -> str | None:
    occasions = vocabulary().occasions
    if "lullabies" in themes or _ANONYMOUS_GENRES & set(genres):
        return "sleep" if not is_against(profile, occasions["sleep"]) else None
    measured = any(fact.basis == "values" for fact in profile.feel)
    for name in usual:
        suits = name in occasions and (not measured or set(occasions[name].suits) & set(feels))
        if suits and not is_against(profile, occasions[name]):
            return name
    return "unwinding" if mood in ("calm", "mellow") and "wistful" not in feels else None


def _decade(profile: Profile, families: set[str]) -> str | None:
    if not profile.decades:
        return None
    first, *others = profile.decades
    rival = others[0].share if others else 0
    is_clear = first.share >= _SHARE_OF_A_DECADE[first.basis] and first.share - rival >= 0.35
    if not is_clear or first.known < 0.5 * profile.n_tracks or "classical" in families:
        return None
    if first.name >= "1990s" and first.basis == "years" and families & _REISSUED_FAMILIES:
        return None
    # That recent music is of the 2020s is seldom what a playlist is about.
    return first.name if first.name < "2010s" else None


def _dated(profile: Profile) -> list[Fact]:
    """The decades, if most tracks have a year."""
    return [fact for fact in profile.decades if fact.basis == "years" and 2 * fact.known >= profile.n_tracks]


def _share_of_years(profile: Profile, first: str, last: str) -> float:
    return sum(fact.share for fact in _dated(profile) if first <= fact.name <= last)


def _era(profile: Profile) -> list[str]:
    large = sorted(fact.name for fact in _dated(profile) if fact.share >= _SHARE_OF_EACH_OF_ITS_DECADES)
    is_span = len(large) == 2 and int(large[1][:4]) - int(large[0][:4]) == 10 and large[1] < "2010s"
    return large if is_span and _share_of_years(profile, *large) >= _SHARE_OF_AN_ERA else []


def _origin(profile: Profile, families: set[str]) -> str | None:
    if not profile.origins or not families <= _WORLDWIDE_FAMILIES:
        return None
    first = profile.origins[0]
    share = _SHARE_OF_AN_ENGLISH_SPEAKING_ORIGIN.get(first.name, _SHARE_OF_AN_ORIGIN)
    return first.name if first.share >= share and first.known >= 0.3 * profile.n_tracks else None


def _nameable(artists: Sequence[str]) -> list[str]:
    """The artists, with those who read well in a list first. A name with several commas is a whole credit."""
    single = [name for name in artists if name.count(",") < 2]
    names = (
        single
        if len(single) > 2
        else list(dict.fromkeys([*single, *(name.split(", ")[0] for name in artists if name not in single)]))
    )
    return sorted(names if len(artists) > 3 else artists, key=lambda name: len(name) > 26 or "," in name)
