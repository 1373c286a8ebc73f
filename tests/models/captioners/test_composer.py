import re
from collections import Counter
from dataclasses import replace

import pytest

from linernotes.features.dataset.training_set import Example
from linernotes.features.text.captions import Caption, caption_words
from linernotes.models.captioners.checking.hints import Request
from linernotes.models.captioners.composing.model import Composer
from linernotes.models.captioners.composing.wording import SLOT, frame_of, wordings
from linernotes.models.captioners.publishing import Publisher
from linernotes.models.captioners.taken import Taken
from linernotes.settings.models import ModelOptions
from tests.models.examples import ENCODERS
from tests.models.music import ARTISTS, CALM, LOUD, inputs_of, tracks
from tests.samples import needs_shared, real_playlists

MUSIC = {
    "fado": tracks(["fado", "pop", "seen live"]),
    "reggaeton": tracks(["reggaeton", "latin", "party"]),
    "thrash metal": tracks(["thrash metal", "metal", "1986"], values=LOUD),
    "bossa nova": tracks(["Bossa Nova", "1963"], values=CALM),
    "amapiano": tracks(["amapiano"]),
    "christmas": tracks(["pop"], title="Christmas Song {}"),
    "lullab": tracks(title="Lullaby {}", values=CALM),
    "water": tracks(title="Ocean Waves {}", artists=["Ocean Sounds"]),
    "mugham": tracks(["mugham"]),
    "bluegrass": tracks(["bluegrass"], count=3),
}
OTHER_WORDS = ("hip-hop", "jazz", "techno", "80s", "60s", "metal", "reggaeton", "fado", "christmas")


def composer(examples=()):
    return Composer.start(ModelOptions(), ENCODERS, examples)


def written(listed, count=1, model=None, **asked):
    return Publisher(model or composer(), ENCODERS).alternatives([inputs_of(listed, **asked)], count)[0]


def example(listed, title, description, author=None):
    return Example(inputs_of(listed), Caption(title, description), Caption(title, description), author)


@pytest.mark.parametrize("name", MUSIC)
def test_an_untrained_model_names_the_music_and_no_other(name):
    captions = written(MUSIC[name], 5)
    allowed = {name, *name.split(), {"thrash metal": "80s", "bossa nova": "60s"}.get(name)}
    assert len({caption.title for caption in captions}) >= 3
    assert all(word in f"{captions[0].title} {captions[0].description}".lower() for word in name.split())
    for caption in captions:
        text = f"{caption.title} {caption.description}".lower()
        assert not [
            word for word in OTHER_WORDS if re.search(rf"\b{word}\b", text) and word not in allowed
        ], text
        assert "Unverified" not in caption.evidence


def by(*artists):
    return tracks(artists=artists, count=2 * len(artists))


@pytest.mark.parametrize(
    ("listed", "said", "unsaid"),
    [
        (by("Booba", "PNL", "Nekfeu", "Jul", "Ninho", "Orelsan"), "french", "pop|rock"),
        (by("Madonna", "Wham!", "Cyndi Lauper", "a-ha", "Duran Duran", "Rick Astley"), "80s", "70s|rap"),
        (by("Miles Davis", "John Coltrane", "Bill Evans", "Thelonious Monk"), "jazz", "rock"),
        (by("Françoise Hardy", "France Gall", "Serge Gainsbourg"), "chanson|french", "big choruses"),
        (
            by("Nas", "JAY-Z", "Metallica", "Slayer", "Dolly Parton", "Willie Nelson"),
            "(?=.*metal)(?=.*country)",
            "jazz",
        ),
    ],
)
def test_a_bare_list_is_known_by_its_artists(listed, said, unsaid):
    [caption] = written(listed)
    text = f"{caption.title} {caption.description}".lower()
    assert re.search(said, text) and not re.search(rf"\b(?:{unsaid})\b", text), text
    assert "by the notes on their artists" in caption.evidence or "the note on" in caption.evidence


def test_a_users_tags_and_years_outweigh_the_notes():
    listed = tracks(["fado", "1965"], artists=["Metallica", "Slayer"])
    profile = inputs_of(listed).profile
    assert (profile.lead_genres, profile.decades[0].name, profile.lead_sounds) == (
        ["fado"],
        "1960s",
        ["", ""],
    )
    assert inputs_of(tracks(["dance"], artists=["Jeff Mills", "Robert Hood"])).profile.lead_genres == [
        "techno"
    ]


def test_the_same_request_gets_the_same_captions():
    assert written(MUSIC["fado"], 5) == written(MUSIC["fado"], 5)


def test_with_little_to_go_on_it_says_little_and_why():
    [bare], [sure] = written(tracks()), written(MUSIC["fado"])
    assert bare.confidence <= 0.3 < 0.9 < sure.confidence
    assert "A genre is known for none of the 12 tracks" in bare.evidence
    assert "fado: 12 of 12 tracks by their tags" in sure.evidence
    assert any(artist in bare.description for artist in ARTISTS)


def test_a_title_is_kept_and_a_hint_is_followed_unless_the_tracks_rule_it_out():
    [kept] = written(MUSIC["thrash metal"], title="Leg Day", hint="for the last set")
    assert kept.title == "Leg Day"
    assert "for the last set" in kept.description
    [misnamed] = written(MUSIC["thrash metal"], title="Sleepy Jazz")
    assert not re.search("(?i)jazz|sleep", misnamed.description)


@pytest.mark.parametrize(
    ("hint", "said", "unsaid", "note"),
    [
        ("not chill, no jazz", "", "chill|mellow|calm|jazz|bop", None),
        ("no Miles Davis", "", "miles", None),
        ("for dinner", "for dinner", "left out", None),
        ("sea shanties", "", "shant", "“sea shanties” is left out, since the tracks do not bear it out"),
        ("2000s", "", "2000s", "“2000s” is left out"),
        ("grandma's attic", "", "attic", "“grandma's attic” is left out"),
    ],
)
def test_a_hint_is_never_inverted_or_dropped_without_a_word(hint, said, unsaid, note):
    captions = written(by("Miles Davis", "Bill Evans", "Chet Baker", "Stan Getz"), 5, hint=hint)
    assert said in captions[0].description and (note or "") in captions[0].evidence
    assert note or "left out" not in captions[0].evidence
    assert not [each for each in captions if re.search(unsaid, f"{each.title} {each.description}".lower())]


@pytest.mark.parametrize(
    ("hint", "wanted", "unwanted"),
    [
        ("anything but rock", [], ["rock"]),
        ("nothing but rock", ["rock"], []),
        ("non-stop disco", ["disco"], []),
        ("no rock, pop or jazz", [], ["rock", "pop", "jazz"]),
        ("no rock, more jazz", ["jazz"], ["rock"]),
        ("less rock more jazz", ["jazz"], ["rock"]),
        ("no more jazz", [], ["jazz"]),
        ("jazz instead of rock", ["jazz"], ["rock"]),
        ("skip the jazz. Upbeat but jazz-free!", ["upbeat"], ["jazz"]),
        ("please don’t call it sad", [], ["wistful"]),
        ("nothing by Dr. Dre", [], ["Dr. Dre"]),
        ("No Doubt", ["No Doubt"], []),
        ("without vocals", [], ["vocals"]),
    ],
)
def test_a_denial_is_read_in_any_form(hint, wanted, unwanted):
    request = Request.of(inputs_of(tracks(artists=["Dr. Dre", "No Doubt"]), hint=hint))
    assert [claim.name for claim in request.wanted] == wanted
    assert request.unwanted >= set(unwanted) and bool(request.unwanted) == bool(unwanted)
    assert request.unwanted.isdisjoint(wanted)


def test_a_title_can_deny_a_mood():
    sad = tracks(["folk", "sad"])
    assert "wistful" in " ".join(each.evidence for each in written(sad, 5, title="Mine"))
    assert "wistful" not in " ".join(each.evidence for each in written(sad, 5, title="Not Too Sad"))


def test_artists_are_named_without_their_sounds_and_traits_but_not_at_any_length():
    given = inputs_of(tracks(["jazz"], artists=["Long " * 200, *ARTISTS]))
    older = replace(given, profile=replace(given.profile, lead_sounds=[], lead_traits=[]))
    for captions in Publisher(composer(), ENCODERS).alternatives([given, older], 3):
        assert "Amber Kite" in captions[0].description
        assert all("Long" not in each.description for each in captions)


def test_a_genre_inside_a_word_of_another_script_is_no_claim():
    assert not Request.of(inputs_of(tracks(), hint="৴rock นี้jazz")).wanted


def test_a_title_that_the_tracks_bear_out_raises_the_confidence():
    [caption] = written(tracks(["country"], 50) + tracks(["pop"], 1), title="Country Nights")
    assert caption.confidence > 0.85


def test_a_whole_credit_is_not_listed_as_one_name():
    credits = [", ".join([name, "Gale Unit", "Hazel Loop"]) for name in ARTISTS]
    texts = " ".join(each.description for each in written(tracks(["amapiano"], artists=credits), 5))
    assert "Amber Kite" in texts and "Hazel Loop" not in texts


def test_training_learns_the_houses_form():
    solo = [
        example(tracks(["fado"], artists=[name]), f"this is {name}", f"all of {name}!") for name in ARTISTS
    ]
    [caption] = written(tracks(["techno"], artists=["Gale Unit"]), model=composer(solo))
    assert (caption.title, caption.description) == ("this is Gale Unit", "all of Gale Unit!")


def test_training_lends_no_playlist_the_facts_of_another():
    titles = (
        "Black History Month",
        "Lisbon Nights",
        "Coachella Fado",
        "Fado 2019",
        "Zanzibar Fado",
        "Top Fado",
    )
    taught = [
        example(
            tracks(["fado"], artists=[f"Singer {at} {name}" for name in "ABCD"]),
            title,
            f"{title}, new every week.",
        )
        for at, title in enumerate(titles * 2)
    ]
    for caption in written(MUSIC["fado"], 20, composer(taught)):
        assert not re.search("(?i)history|lisbon|coachella|2019|zanzibar|week|singer", str(caption))


def test_suggestions_share_no_title_and_wear_out_no_frame():
    kinds = [([genre], values) for genre in ("pop", "rock") for values in (LOUD, CALM, {})] * 10
    alike = [
        inputs_of(tracks(tags, artists=[f"{name} {at}" for name in ARTISTS], values=values))
        for at, (tags, values) in enumerate(kinds)
    ]
    taken = Taken()
    taken.add("POP rotation!")
    suggested = Publisher(composer(), ENCODERS).with_free_titles(alike, taken)
    titles = {each.title for each in suggested}
    assert len(titles) == len({each.description for each in suggested}) == 60
    assert "Pop Rotation" not in titles
    assert max(Counter(frame_of(each.description) for each in suggested).values()) <= 3


@needs_shared
def test_no_phrasing_is_taken_from_a_real_caption():
    def runs(text):
        words = caption_words(text)  # a shorter run is an idiom, such as "from the 50s and 60s"
        return {tuple(words[at : at + 7]) for at in range(len(words) - 6)}

    files = ("playlists", "more_playlists", "history", "captions_only")
    real = set().union(
        *(runs(each.get("description") or "") for name in files for each in real_playlists(name))
    )
    texts = [each.text for group in wordings().by_needs.values() for each in group]
    assert len(texts) > 300
    assert not [text for text in texts for piece in SLOT.split(text)[::2] if runs(piece) & real]
