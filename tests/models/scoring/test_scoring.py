import shutil
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge
from scipy.stats import ttest_rel

from linernotes.features.text.captions import Caption
from linernotes.models.scoring import ngrams
from linernotes.models.scoring.scores import Item, Novelty, Scorer
from linernotes.models.scoring.statistics import Measure
from linernotes.settings.models import ScoringOptions

WORD = st.sampled_from(["the", "best", "of", "rock", "jazz", "hits"])
PAIR = st.tuples(st.lists(WORD, min_size=1, max_size=12), st.lists(WORD, max_size=12))
PAIRS = [
    ("the biggest songs of the 1980s", "the biggest songs of the 1980s"),
    ("relaxing piano for quiet evenings", "calm pianos to relax in the evening"),
    ("today's r&b by beyoncé and 방탄소년단", "r&b tunes of today"),
    ("loud guitars a lot of them", "many noisy guitars"),
    ("jazz", "techno all night"),
]
ITEMS = [Item(Caption("", reference), Caption("", prediction)) for reference, prediction in PAIRS]


def scores(items, rival=(), **options):
    options = ScoringOptions(**{"meteor": False, "bertscore_model": ""} | options)
    return {
        (score.part, score.metric): score for score in Scorer([*items, *rival], options).score(items, rival)
    }


@given(st.lists(PAIR, min_size=2, max_size=8))
def test_metrics_equal_the_coco_toolkits(pairs):
    references, predictions = zip(*pairs, strict=True)
    coco = [{n: [" ".join(words)] for n, words in enumerate(side)} for side in (references, predictions)]
    totals = np.sum(list(map(ngrams.bleu_counts, references, predictions)), axis=0)
    assert [ngrams.bleu(totals, order) for order in ngrams.ORDERS] == pytest.approx(
        Bleu(4).compute_score(*coco, verbose=0)[0], abs=1e-7
    )
    assert fmean(ngrams.rouge_l(references, predictions)) == pytest.approx(Rouge().compute_score(*coco)[0])
    assert ngrams.cider(references, predictions) == pytest.approx(list(Cider().compute_score(*coco)[1]))


@pytest.mark.skipif(not shutil.which("java"), reason="METEOR needs Java")
@pytest.mark.slow
def test_meteor_equals_the_coco_toolkits():
    pairs = [*PAIRS, ("nothing was written", "")]
    items = [Item(Caption("", reference), Caption("", prediction)) for reference, prediction in pairs]
    coco = [{n: [text] for n, text in enumerate(side)} for side in zip(*pairs, strict=True)]
    found = scores(items, meteor=True)
    assert found["full", "meteor"].value == pytest.approx(100 * Meteor().compute_score(*coco)[0], abs=1e-4)
    assert found["title", "meteor"].value == 0


def test_without_java_meteor_is_absent_with_the_reason(monkeypatch, warnings):
    monkeypatch.setenv("PATH", "")
    assert ("full", "meteor") not in scores(ITEMS, meteor=True)
    assert "METEOR is left out: it needs Java" in warnings.text


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_bertscore_equals_the_bert_score_package(family, tmp_path):
    import bert_score
    from transformers import AutoTokenizer, RobertaConfig, RobertaModel

    model = "sentence-transformers/all-MiniLM-L6-v2"
    if family == "roberta":  # the real tokeniser, which is where the two could differ
        tokenizer = AutoTokenizer.from_pretrained("FacebookAI/roberta-base")
        sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 5, "num_attention_heads": 2}
        for part in (tokenizer, RobertaModel(RobertaConfig(vocab_size=len(tokenizer), **sizes))):
            part.save_pretrained(model := str(tmp_path))
    references, predictions = map(list, zip(*PAIRS, strict=True))
    _, recall, _ = bert_score.score(predictions, references, model, num_layers=4, idf=True, nthreads=0)
    found = scores(ITEMS, bertscore_model=model, bertscore_layer=4)["full", "bertscore"]
    assert found.value == pytest.approx(100 * recall.mean().item(), abs=1e-4)
    assert found.scorer == f"{model}, layer 4"


def test_parts_are_scored_apart_without_case_or_punctuation_and_markers_only_on_request():
    novelty = Novelty([Caption("Rock", "Old words")])
    written = [Caption("rock", "nothing alike"), Caption("JAZZ", "no match")]
    references = [Caption("Rock!", "Loud songs."), Caption("Jazz", "Soft horns.")]
    items = [Item(*pair, novelty.parts_of(pair[1])) for pair in zip(references, written, strict=True)]
    found = scores(items)
    for metric, expected in {"bleu1": [100 / 3, 100, 0], "novel": [100, 50, 100], "vocab": [6, 2, 4]}.items():
        values = [found[part, metric].value for part in ("full", "title", "description")]
        assert values == pytest.approx(expected, abs=1e-5)
    marked = scores(items, markers=True)["full", "bleu1"]
    assert (marked.value, marked.scorer) == (pytest.approx(60), "with markers")


def test_one_caption_gets_no_cider_and_says_why(warnings):
    found = scores(ITEMS[:1])
    assert {metric for _, metric in found} == {
        "bleu1",
        "bleu2",
        "bleu3",
        "bleu4",
        "rouge_l",
        "vocab",
        "distinct",
    }
    assert found["full", "rouge_l"].low is None
    assert "CIDEr and BERTScore are left out for a set of one caption" in warnings.text


def test_paired_tests_tell_a_better_model_from_an_equal_one():
    items, worse = ITEMS * 6, [Item(item.reference, Caption("", "the")) for item in ITEMS * 6]
    better, same = scores(items, worse), scores(items, items)
    assert better["full", "bleu2"].p_value == pytest.approx(2 / 1001)
    assert same["full", "bleu2"].p_value == same["full", "cider"].p_value == 1
    words = [[item.reference.words() for item in items], [item.prediction.words() for item in items]]
    expected = ttest_rel(ngrams.rouge_l(*words), ngrams.rouge_l(words[0], [["the"]] * 30)).pvalue
    assert better["full", "rouge_l"].p_value == pytest.approx(expected)


def test_the_interval_of_a_mean_is_about_two_standard_errors_wide_on_each_side():
    values = np.random.default_rng(1).normal(5, 2, 400)
    expected = values.mean() + np.array([-1.96, 1.96]) * values.std() / 20
    assert Measure.mean_of(values).interval() == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize(
    ("reference", "near", "unlike"),
    [
        ("适合深夜聆听的温柔爵士乐", "适合夜晚聆听的温柔爵士乐", "健身房必备电子舞曲"),
        ("静かな夜にぴったりのジャズピアノ", "静かな朝にぴったりのジャズピアノ", "筋トレ用ロック"),
        ("เพลงแจ๊สฟังสบายสำหรับค่ำคืน", "เพลงแจ๊สฟังสบายสำหรับวันหยุด", "ฮิปฮอปมาใหม่"),
    ],
    ids=["Chinese", "Japanese", "Thai"],
)
def test_a_script_without_spaces_is_scored_by_characters(reference, near, unlike):
    def scored(prediction):
        missed = Item(Caption("", "loud guitars"), Caption("", ""))  # CIDEr needs a second reference
        item = Item(Caption("", reference), Caption("", prediction))
        found = scores([item]) | {("full", "cider"): scores([item, missed])["full", "cider"]}
        return {metric: found["full", metric].value for metric in ("bleu4", "rouge_l", "cider")}

    good, bad = scored(near), scored(unlike)
    assert min(good.values()) > 60 and max(bad.values()) < 20


def test_only_the_unspaced_part_of_a_word_is_split_and_a_mark_stays_with_its_letter():
    words = ["j", "pop名曲", "beyoncé", "방탄소년단", "ค่ำคืน"]
    assert ngrams.scored_words(words) == ["j", "pop", "名", "曲", "beyoncé", "방탄소년단", "ค่ำ", "คื", "น"]


def test_the_shares_of_unsupported_and_of_distinct_captions():
    written = [("Rock", "Loud songs."), ("ROCK!", "loud songs"), ("Rock", "Old songs"), ("Jazz", "Horns")]
    items = [
        Item(Caption("Mix", "Songs"), Caption(*parts), unsupported=parts[0] == "Jazz") for parts in written
    ]
    found = scores(items, [Item(item.reference, Caption("Mix", "Hits"), unsupported=True) for item in items])
    assert {
        key: (score.value, score.rival_value)
        for key, score in found.items()
        if key[1] in ("unsupported", "distinct")
    } == {
        ("full", "unsupported"): (25, 100),
        ("full", "distinct"): (75, 25),
        ("title", "distinct"): (50, 25),
        ("description", "distinct"): (75, 25),
    }
    assert ("full", "unsupported") not in scores(ITEMS)
