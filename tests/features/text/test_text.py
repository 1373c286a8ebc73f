import pytest
from hypothesis import given
from hypothesis import strategies as st

from linernotes.features.tags.words import tag_words
from linernotes.features.text.captions import Caption, caption_words
from linernotes.features.text.cleaning import clean_description, clean_title
from linernotes.features.text.masking import mask_artists, unmask_artists
from tests.samples import NAMES


@pytest.mark.parametrize(
    ("raw", "clean"),
    [
        ("R&amp;B &#x27;n&#39; soul &amp;amp; more", "R&B 'n' soul & more"),
        ("rock&notes", "rock&notes"),
        ('<a href="spotify:genre:x">Dance</a>, for the heart <3', "Dance, for the heart <3"),
        ("See [our list](https://example.com/a) or https://example.com/b", "See our list or"),
        ("One<br>two\n\tthree\x08", "One two three"),
        ("Loud hits. Cover: The Examples", "Loud hits."),
        ("Blues. Cover: B.B. Unit", "Blues."),
        ("New music. Cover: Unit. Updates every Wednesday.", "New music. Updates every Wednesday."),
        ("New music. Cover: Unit, Artwork: Studio.", "New music."),
        ("Fresh K-Pop (Cover: Unit(유닛)) (신곡)", "Fresh K-Pop (신곡)"),
        ("特集。cover: ユニット", "特集。"),
        ("Les classiques. Photo : Unit", "Les classiques."),
        ("Film hits. Cover- Unit", "Film hits."),
        ("Discover: new cover versions - and covers", "Discover: new cover versions - and covers"),
        ("Songs we love to cover - loudly", "Songs we love to cover - loudly"),
        ("Cover: Unit B. The hottest rap right now.", "The hottest rap right now."),
        ("Cover: Unit! The best of now", "The best of now"),
        ("Cover: Unit<br>Hits", "Hits"),
        ("Cover: Unit | Hits", "Hits"),
        ("Hits. On the cover: Panic! At The Unit", "Hits."),
        ("Under cover: great spy themes", "Under cover: great spy themes"),
        ("最新。Cover: ユニット。毎週更新", "最新。 毎週更新"),
        ("聴く https://example.com/a。最新の曲", "聴く 。最新の曲"),
        ("cover: Unit ", None),
        (None, None),
    ],
)
def test_descriptions_are_cleaned(raw, clean):
    assert clean_description(raw) == clean


@pytest.mark.parametrize("title", ["<script>", "Cover: Story", "a < b > c"])
def test_a_title_is_text(title):
    assert clean_title(title) == title


@given(st.text(), st.text())
def test_no_text_can_pose_as_a_marker(before, after):
    caption = Caption.parse(str(Caption(f"{before}<description>{after}", "real")))
    assert caption.description == "real"


def test_caption_words_are_lower_case_without_punctuation():
    assert caption_words("Today’s R&B: hip-hop, 90s... 🔥 हिन्दी!") == [
        "today's",
        "r&b",
        "hip",
        "hop",
        "90s",
        "हिन्दी",
    ]


def test_tags_split_by_the_papers_rule():
    assert tag_words("Folk, World, & Country") == ["folk", "world", "country"]
    assert tag_words("Contemporary R&B/Rock'n'Roll (U.S.)") == ["contemporary", "rnb", "rock", "roll"]


@pytest.mark.parametrize(
    ("text", "artists", "masked"),
    [
        ("Every evening with Eve", ["Eve"], "Every evening with artist1"),
        ("BEYONCE's best", ["Eve", "Beyoncé"], "artist2's best"),
        ("Queen Unit and Queen", ["Queen", "Queen Unit"], "artist2 and artist1"),
        ("I'm sure, don't stop", ["M", "Don"], "I'm sure, don't stop"),
        ("Wow!!! It is !!!", ["!!!"], "Wow!!! It is artist1"),
        ("방탄소년단의 노래", ["방탄소년단"], "artist1 의 노래"),
        ("Le meilleur d'Unit, O'Unit", ["Unit"], "Le meilleur d'artist1, O'Unit"),
        ("Straße Eve", ["Eve"], "Straße artist1"),
        ("Eve and 1", ["Eve", "1", "artist1"], "artist1 and artist2"),
    ],
)
def test_artists_are_masked_on_whole_words(text, artists, masked):
    assert mask_artists(text, artists) == masked


@given(st.permutations(NAMES), st.lists(st.sampled_from([*NAMES, "every", "pink", "and"]), max_size=8))
def test_unmasking_restores_each_name_as_it_is_spelled(artists, words):
    text = " ".join(words)
    masked = mask_artists(text, artists)
    assert masked.count("artist") == sum(word in NAMES for word in words)
    assert unmask_artists(Caption(masked, masked), artists) == Caption(text, text)


def test_no_placeholder_is_left_for_a_rank_that_the_playlist_lacks():
    assert unmask_artists(Caption("artist7", "and artist0"), ["Eve"]) == Caption("Eve", "and Eve")
    assert unmask_artists(Caption("", "by artist1"), []).description == "by various artists"


def test_a_name_is_masked_without_its_punctuation_too():
    artists = ["JAY-Z", "Guns N' Roses", "P!nk", "Fun."]
    assert (
        mask_artists("jay z guns n roses and p nk have fun", artists)
        == "artist1 artist2 and artist3 have fun"
    )
