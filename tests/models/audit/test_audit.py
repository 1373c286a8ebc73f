import numpy as np
import pytest

from linernotes.models.audit.authorship import authorship
from linernotes.models.audit.categories import Written, category_shares, top_aspects
from linernotes.models.audit.corpus import Corpus
from linernotes.models.audit.finding import Finding, Naming
from linernotes.models.audit.retrieval import found_in_top, retrieval, split_rows


def by_measure(results):
    return {(each.measure, each.annotator, each.trained_on): each.value for each in results}


def test_aspects_rank_by_how_many_authors_have_them_then_by_their_percentages():
    many = [{"shared", *(f"filler {n:02}" for n in range(60))}] * 10 + [{"shared", "rare"}]
    few = [{"own", "shared"}, {"own"}]
    ranked = top_aspects([many, few])
    assert ranked[:3] == ["shared", "own", "filler 00"]
    assert len(ranked) == 50 and "rare" not in ranked


def test_only_keywords_of_top_aspects_count_and_only_as_whole_words():
    keywords = {"tempo": "tempo", "pop": "genre", "jazz": "genre", "drum": "instrument"}
    captions = [
        Written("a", "The TEMPO is slow, with drums.", ["Slow tempo", "drums"]),
        Written("a", "A popular jazz tune. It could also be playing in a bar.", ["pop"]),
        Written("b", "Pop. It may be short.", []),
    ]
    found = by_measure(category_shares(captions, keywords))
    shares = {(m.removeprefix("share_"), who): value for (m, who, _), value in found.items() if value}
    assert shares == {
        ("captions", "a"): 2,
        ("captions", "b"): 1,
        ("tempo", "a"): 0.5,
        ("instrument", "a"): 0.5,
        ("theme", "a"): 0.5,
        ("genre", "b"): 1,
    }
    bare = [Written(each.author, each.caption) for each in captions]
    assert by_measure(category_shares(bare, keywords))["share_genre", "a", None] == 0.5


def test_the_forest_finds_an_author_only_where_the_vectors_show_one():
    random = np.random.default_rng(0)
    authors, noise = np.repeat(list("abcd"), 60).astype(object), random.standard_normal((240, 4))
    telling = by_measure(
        authorship("text", noise + 9 * np.repeat(np.eye(4), 60, axis=0), authors, np.arange(240), 2)
    )
    blind = by_measure(authorship("audio", noise, authors, np.arange(240), 2))
    assert telling["f1_text", None, None] == telling["annotator_f1_text", "c", None] == 1
    assert blind["chance_f1_audio", None, None] == 0.25
    assert blind["f1_audio", None, None] == pytest.approx(0.25, abs=0.12)


def test_the_forest_cannot_know_a_clip_from_its_other_captions():
    items = np.repeat(np.arange(100), 5)
    vectors = np.random.default_rng(0).standard_normal((100, 4))[items]
    found = by_measure(authorship("audio", vectors, np.array(["a", "b"], object)[items % 2], items, 3))
    assert found["f1_audio", None, None] < 0.7


@pytest.mark.parametrize(
    ("text", "music", "verdict"),
    [
        ((0.8, 0.1), (0.55, 0.5), "give away their author far more"),
        ((0.36, 0.1), (0.08, 0.1), "show who wrote them. A forest"),
        ((0.8, 0.1), (0.7, 0.1), "but so does the music"),
        ((0.6, 0.5), (0.25, 0.5), "say little"),
    ],
)
def test_the_finding_holds_each_f1_to_its_own_chance(text, music, verdict):
    assert verdict in str(Finding(Naming("text", *text), Naming("audio", *music), 0.3))


def test_recall_counts_ties_against_a_query_but_not_other_captions_of_its_clip():
    same = np.ones((12, 2))
    assert not found_in_top(same, same, np.arange(12)).any()
    assert found_in_top(same, same, np.arange(12) // 3).all()
    answers = np.arange(12.0)[:, None]
    assert found_in_top(np.ones((12, 1)), answers, np.arange(12)).tolist() == [False] * 2 + [True] * 10


def corpus(text_of, count=240, clips=None):
    """Two authors, whose text is a function of the music."""
    music = np.random.default_rng(0).standard_normal((count, 32))
    authors = np.array(["a", "b"] * (count // 2), object)
    items = np.array([f"clip {n % (clips or count)}" for n in range(count)], object)
    return Corpus(np.arange(count), authors, items, text_of(music, authors == "a"), music, "audio")


def test_rows_split_48_to_52_per_author_and_no_clip_both_trains_and_tests():
    distinct, repeated = (corpus(lambda music, _: music, 200, clips) for clips in (None, 67))
    train, test = split_rows(distinct, 0)
    assert (train[distinct.authors == "a"].sum(), test[distinct.authors == "b"].sum()) == (48, 52)
    train, test = split_rows(repeated, 0)
    assert train.any() and not set(repeated.items[train]) & set(repeated.items[test])


def test_a_model_fails_on_an_author_who_describes_the_music_otherwise():
    found = by_measure(retrieval(corpus(lambda music, a: np.where(a[:, None], music, music[:, ::-1])), 1))
    assert found["r10_audio_to_text", "a", "a"] > 0.6 > 0.25 > found["r10_audio_to_text", "b", "a"]
    assert found["unseen_r10_text_to_audio", "b", None] < 0.25


def test_the_remedy_helps_an_unseen_author_who_differs_by_a_direction():
    found = by_measure(retrieval(corpus(lambda music, a: music + 5 * a[:, None]), 1))
    assert found["remedied_r10_audio_to_text", "b", None] > found["unseen_r10_audio_to_text", "b", None] + 0.3
