"""What holds for any caption and any names."""

import html
import unicodedata

import regex
from hypothesis import given
from hypothesis import strategies as st

from linernotes.features.text.captions import Caption
from linernotes.features.text.cleaning import clean_description, clean_title
from linernotes.features.text.masking import PLACEHOLDER, mask_artists
from linernotes.features.text.names import name_key
from tests.samples import NAMES

NAME = st.sampled_from(NAMES)
WORDS = st.lists(NAME | st.sampled_from(["best", "R&B", "<3", "rock&notes", "90s", "新曲"]), min_size=1)
PLAIN = WORDS.map(" ".join)
MARKUP = [
    "<br>",
    "<b>",
    "</a>",
    "&amp;",
    "&#10;",
    "&#0;",
    "Cover: ",
    "(",
    ")",
    "https://x.y",
    "\n",
    "\t",
    ". ",
]
MESSY = st.lists(st.text(max_size=5) | NAME | st.sampled_from(MARKUP)).map("".join)
MARKERS = st.lists(st.sampled_from(["<", ">", "<title>", "<description>", "<DESCRIPTION>", "a"])).map("".join)
RESPELLINGS = [str.upper, str.lower, str.swapcase, lambda text: unicodedata.normalize("NFD", text)]
RESPELL = st.sampled_from(RESPELLINGS)


@given(MESSY, st.sampled_from([clean_title, clean_description]))
def test_clean_text_is_one_tidy_line_or_none(raw, clean):
    text = clean(raw)
    assert text is None or (text == " ".join(text.split()) != "" and not regex.search(r"\p{Cc}", text))


@given(PLAIN, st.sampled_from(["{}", "<b>{}</b>", '<a href="spotify:artist:1">{}</a>', " {}<br>\n"]))
def test_escaping_and_markup_are_undone_and_names_survive(text, markup):
    for written in (text, html.escape(text), html.escape(html.escape(text))):
        assert clean_title(markup.format(written)) == clean_description(markup.format(written)) == text


@given(PLAIN, NAME, st.sampled_from(["Cover: {}", "(Photo : {})", "On the cover: {}.", "Artwork: {}"]))
def test_a_credit_goes_whoever_it_names(text, name, credit):
    assert clean_description(f"{text}. {credit.format(name)}") == f"{text}."


@given(MARKERS, MARKERS)
def test_nested_markers_move_no_word_to_the_other_part(title, description):
    caption = Caption.parse(str(Caption(f"one {title} two", f"three {description} four")))
    assert caption.title.endswith("two") and caption.description.startswith("three")


@given(
    st.permutations(NAMES), NAME, RESPELL, st.sampled_from(["{}", "({})", "“{}”", "Hits: {}, live", "{}’s"])
)
def test_a_mention_is_masked_by_its_rank_however_it_is_spelled(artists, name, respell, sentence):
    masked = mask_artists(sentence.format(respell(name)), artists)
    assert masked == sentence.format(f"artist{artists.index(name) + 1}")


@given(NAME.filter(lambda name: name.isascii()), st.sampled_from(["x{}", "{}ning", "é{}é", "{}4"]))
def test_a_name_inside_a_word_is_left_alone(name, word):
    assert mask_artists(word.format(name), [name]) == word.format(name)


@given(MESSY, st.lists(NAME | st.text(max_size=3), max_size=5))
def test_masking_changes_nothing_but_mentions(text, artists):
    masked = mask_artists(text, artists)
    kept = regex.split(r" ?artist\d+ ?", masked)
    assert regex.fullmatch(".+".join(map(regex.escape, kept)), text, regex.S)
    assert all(1 <= int(rank) <= len(artists) for rank in PLACEHOLDER.findall(masked))


@given(NAME, NAME, RESPELL)
def test_names_share_a_key_only_if_they_are_one_name(name, other, respell):
    assert (name_key(f" {respell(other)}\xa0") == name_key(name)) == (name == other)


@given(st.text())
def test_a_key_is_its_own_key(name):
    assert name_key(name_key(name)) == name_key(name)
