import re
from collections import Counter

import pytest

from linernotes.features.dataset.training_set import Example
from linernotes.features.text.captions import Caption, caption_words
from linernotes.models.captioners.composing.model import Composer
from linernotes.models.captioners.composing.wording import frame_of, phrasebook
from linernotes.models.captioners.publishing import Publisher, Taken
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
    "lullabies": tracks(title="Lullaby {}", values=CALM),
    "water sounds": tracks(title="Ocean Waves {}", artists=["Ocean Sounds"]),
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
    assert name in f"{captions[0].title} {captions[0].description}".lower()
    for caption in captions:
        text = f"{caption.title} {caption.description}".lower()
        assert not [word for word in OTHER_WORDS if word in text and word not in allowed], text
        assert "Not supported" not in caption.evidence


@pytest.mark.parametrize(
    ("listed", "said", "unsaid"),
    [
        (tracks(["metal"], 5) + tracks(["symphonic metal"], 6), "symphonic", "crushing"),
        (tracks(["hip hop", "1995"]) + tracks(["hip hop", "2004"]), "90s and 2000s", "808s"),
        (tracks(["rock"], title="Take {} - Acoustic"), "stripped-back|unplugged", "anthem|amps"),
        (tracks(["pop"], values=CALM) + tracks(["rock"], values=CALM), "tender", "anthem|big hooks"),
        (tracks(["country"]), "country", "turn it up|volume|loud"),
    ],
)
def test_the_words_for_the_sound_follow_the_tracks(listed, said, unsaid):
    texts = " ".join(f"{each.title} {each.description}" for each in written(listed, 8)).lower()
    assert re.search(said, texts)
    assert not re.search(unsaid, texts)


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


def test_a_joke_tag_on_a_headliner_is_not_repeated():
    listed = tracks(["pop", "death metal", "black metal"], 14, ["Amber Kite"]) + tracks(
        ["pop"], 6, ARTISTS[1:]
    )
    for caption in written(listed, 5):
        assert "Amber Kite" in caption.title
        assert "metal" not in caption.description


def test_a_tags_proper_words_get_their_capitals():
    [caption] = written(tracks(["celtic punk"]), title="Rowdy")
    assert "Celtic punk" in caption.description


def test_a_whole_credit_is_not_listed_as_one_name():
    credits = [", ".join([name, "Gale Unit", "Hazel Loop"]) for name in ARTISTS]
    [caption] = written(tracks(["amapiano"], artists=credits))
    assert "Amber Kite" in caption.description
    assert "Hazel Loop" not in caption.description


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


def test_an_occasion_that_editors_give_to_such_music_is_learned():
    taught = [
        example(tracks(["bossa nova"], values=CALM), f"Table {at}", "Bossa for dinner.") for at in range(6)
    ]

    def mentions_dinner(model):
        return any("dinner" in each.description for each in written(MUSIC["bossa nova"], 10, model))

    assert mentions_dinner(composer(taught))
    assert not mentions_dinner(composer())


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
    assert max(Counter(frame_of(each.description) for each in suggested).values()) <= 0.08 * 60


@needs_shared
def test_no_phrasing_is_taken_from_a_real_caption():
    def runs(text):
        words = caption_words(text)
        return {tuple(words[at : at + 5]) for at in range(len(words) - 4)}

    files = ("playlists", "more_playlists", "history", "captions_only")
    real = set().union(
        *(runs(each.get("description") or "") for name in files for each in real_playlists(name))
    )
    book = phrasebook()
    groups = [group for section in book.values() if isinstance(section, list) for group in section]
    texts = [text for group in groups if isinstance(group, dict) for text in group["texts"]]
    texts += [text for listed in book["occasions"].values() for text in listed]
    assert len(texts) > 300
    assert not [text for text in texts for piece in re.split(r"\{\w+\}", text) if runs(piece) & real]
