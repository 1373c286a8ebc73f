from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.rouge.rouge import Rouge

from features.captions import Caption
from models.metrics import bleu, cider, rouge_l
from models.scoring import score_captions

WORD = st.sampled_from(["the", "best", "of", "rock", "jazz", "hits"])
PAIR = st.tuples(st.lists(WORD, min_size=1, max_size=12), st.lists(WORD, max_size=12))


@given(st.lists(PAIR, min_size=2, max_size=8))
def test_metrics_equal_the_coco_toolkits(pairs):
    references, predictions = zip(*pairs, strict=True)
    coco = [{n: [" ".join(words)] for n, words in enumerate(side)} for side in (references, predictions)]
    assert bleu(references, predictions) == pytest.approx(
        Bleu(4).compute_score(*coco, verbose=0)[0], abs=1e-7
    )
    assert fmean(rouge_l(references, predictions)) == pytest.approx(Rouge().compute_score(*coco)[0])
    assert cider(references, predictions) == pytest.approx(list(Cider().compute_score(*coco)[1]))


def test_parts_are_scored_apart_without_markers_case_or_punctuation():
    references = [Caption("Rock!", "Loud songs."), Caption("Jazz", "Soft horns.")]
    scores = score_captions(references, [Caption("rock", "nothing alike"), Caption("JAZZ", "no match")])
    bleu1 = {score.part: score.value for score in scores if score.metric == "bleu1"}
    assert bleu1 == pytest.approx({"full": 100 / 3, "title": 100, "description": 0}, abs=1e-5)


def test_one_caption_gets_no_cider():
    metrics = {score.metric for score in score_captions([Caption("a", "b")], [Caption("a", "b")])}
    assert metrics == {"bleu1", "bleu2", "bleu3", "bleu4", "rouge_l"}
