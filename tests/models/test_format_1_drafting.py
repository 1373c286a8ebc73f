"""The model that format 1 called `linernotes`, of which only inference is left."""

import pytest
import torch
from transformers import AutoModel, LlamaConfig

from linernotes.features.text.captions import Caption
from linernotes.models.captioners.format_1_drafting.claims import Claims
from linernotes.models.captioners.format_1_drafting.copy_editing import CopyEditor, polish
from linernotes.models.captioners.format_1_drafting.model import DraftingModel
from linernotes.models.captioners.format_1_drafting.precedents import Precedent, Precedents, Profile
from linernotes.models.captioners.format_1_drafting.writer import Writer
from linernotes.models.captioners.interface import Recipe
from linernotes.settings.models import ModelOptions
from tests.models.examples import ENCODERS


def profile(tags, artists, top_share=0.1):
    return Profile(tags=dict.fromkeys(tags, 10), artists=artists, top_share=top_share, audio=[])


def precedent(title, description, *given):
    return Precedent(key=title, profile=profile(*given), caption=Caption(title, description))


KNOWN = [
    precedent("Easy Jazz", "Gentle jazz for the evening.", ["jazz"], ["Reed Unit", "Train"]),
    precedent("Jazz Classics", "Timeless jazz, from artist1 on.", ["jazz"], ["Reed Unit", "Horn Unit"]),
    precedent("Rock Party", "Loud rock for a green day out.", ["rock"], ["Green Day", "Zyxwer", "Queen"]),
    precedent("Rock Legends", "Hear Qwvandor and other rock greats.", ["rock"], ["Amp Unit"]),
    precedent("Folk Roads", "Warm folk for the train home.", ["folk"], ["Banjo Unit"]),
    precedent("Fresh Folk", "New folk every week.", ["folk"], ["Fiddle Unit"]),
    precedent("All Out 90s", "The biggest songs of the 1990s.", ["90s"], ["Synth Unit"]),
    precedent("This Is artist1", "The essential tracks, all in one playlist.", ["rock"], ["Amp Unit"], 1.0),
]
JAZZ = profile(["jazz", "80s"], ["P!nk Unit", "Train"])


@pytest.mark.parametrize(
    ("title", "description", "accepted"),
    [
        ("Easy Jazz", "Gentle jazz by artist1 and artist2.", True),
        ("Easy Jazz", "Gentle jazz for a green day.", True),
        ("Easy Jazz", "Gentle Jazz. For the evening!", True),
        ("Easy Jazz", "静かな夜", True),
        ("Best of Queen", "Gentle jazz.", False),
        ("Easy Jazz", "Gentle jazz by The Evening.", False),
        ("Easy Jazz", "Gentle jazz by Artist1.", False),
        ("Easy Jazz", "Gentle jazz by her.", False),
        ("Easy Jazz", "The easy jazz.", False),
        ("Easy Gentle Jazz", "Easy gentle jazz for the evening.", False),
        ("Easy Jazz", "Gentle jazz by Green Day.", False),
        ("Easy Jazz", "Gentle jazz by zyxwer.", False),
        ("Easy Jazz", "Gentle jazz by Qwvandor.", False),  # whom no playlist has
        ("Easy Jazz", "Gentle jazz by artist3.", False),
        ("This Is artist1", "Gentle jazz.", False),  # a tenth of the tracks
        ("Easy Jazz", "Gentle jazz and gentle songs.", False),
        ("Easy Jazz", "For the evening, for the train.", False),
        ("Easy Jazz", "Gentle jazz for the", False),
        ("Easy Jazz", "Gentle (jazz.", False),
        ("", "Gentle jazz.", False),
    ],
)
def test_which_drafts_may_be_published(title, description, accepted):
    editor = CopyEditor(KNOWN, lambda word: word not in ("zyxwer", "qwvandor"))
    assert editor.accepts(Caption(title, description), JAZZ) == accepted


@pytest.mark.parametrize(
    ("draft", "polished"),
    [
        (
            ("songs of the r&b night.", "it is late. stay up"),
            ("Songs of the R&B Night", "It is late. Stay up."),
        ),
        (("artist1 live", "artist1 ft. friends 🎷"), ("deadmau5 Live", "deadmau5 ft. friends. 🎷")),
        (("uk", "by artist2"), ("UK", "By !!!")),
        (("夜", "静かな夜！"), ("夜", "静かな夜！")),
        (("the 80s", "Ready?"), ("The 80s", "Ready?")),
    ],
)
def test_case_and_punctuation(draft, polished):
    assert polish(Caption(*draft), ["deadmau5", "!!!"]) == Caption(*polished)


def test_a_borrowed_caption_takes_the_playlists_genre_and_decade():
    claims, brief = Claims(KNOWN), Precedents(KNOWN).brief(JAZZ)
    assert claims.genres == {"jazz", "rock", "folk"}
    adapted = [each for index in (5, 6) for each in claims.adapted(KNOWN[index].caption, brief)]
    assert [each for each in adapted if claims.hold(each, JAZZ)] == [
        Caption("Fresh jazz", "New jazz every week."),
        Caption("All Out 80s", "The biggest songs of the 1980s."),
    ]
    assert not claims.hold(KNOWN[6].caption, JAZZ) and not claims.hold(Caption("Jazz", "Of 2019."), JAZZ)


def test_the_1920s_are_not_the_2020s():
    claims, old = Claims(KNOWN), profile(["1920s"], ["Unit"])
    [adapted] = claims.adapted(KNOWN[6].caption, Precedents(KNOWN).brief(old))
    assert adapted == Caption("All Out 1920s", "The biggest songs of the 1920s.")
    assert claims.hold(adapted, old) and not claims.hold(Caption("The 20s", "Hits."), old)


def test_another_playlists_own_caption_comes_last(tiny_gpt2):
    recipe = Recipe(options=ModelOptions(), encoders=ENCODERS, modalities=["tags", "artists"], dimensions={})
    captioner = DraftingModel(AutoModel.from_pretrained(tiny_gpt2), None, recipe, KNOWN)
    captioner.editor = CopyEditor(KNOWN, lambda word: True)
    ranked = captioner.choose([], captioner.precedents.brief(JAZZ))
    assert ranked[-1] == KNOWN[0].caption and len(ranked) > 2


@pytest.mark.parametrize(
    ("known", "share", "expected"), [(KNOWN, 0.9, True), (KNOWN, 0.5, False), (KNOWN[:-1], 1, False)]
)
def test_the_editors_decide_when_a_playlist_is_about_its_artist(known, share, expected):
    assert Precedents(known).brief(profile(["jazz"], ["Unit"], share)).about_artist == expected


@pytest.mark.parametrize("family", ["gpt2", "llama"])
@torch.no_grad()
def test_adapters_start_at_zero_and_sampling_equals_the_plain_path(family, tiny_gpt2):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = LlamaConfig(vocab_size=50, **sizes)
    model = (
        AutoModel.from_pretrained(tiny_gpt2) if family == "gpt2" else AutoModel.from_config(config)
    ).eval()
    prompts, allowed = [torch.tensor([5, 6, 7, 8]), torch.tensor([9])], torch.arange(6)
    before = model(prompts[0][None]).last_hidden_state
    writer = Writer(model)
    assert torch.equal(model(prompts[0][None]).last_hidden_state, before)
    for parameter in writer.adapters.parameters():
        torch.nn.init.normal_(parameter, std=0.3)

    def plain(tokens, draws, written=()):
        hidden = model(torch.tensor([[*tokens, *written]])).last_hidden_state[0, -1]
        logits, order = (model.get_input_embeddings().weight[allowed] @ hidden / 0.1).sort(descending=True)
        token = int(order[(logits.softmax(0).cumsum(0) < draws[len(written)]).sum()])
        if token == 0:
            return [list(written)]
        return plain(tokens, draws, (*written, token)) if len(written) < len(draws) - 1 else []

    draws = torch.rand(2, 12, 8)
    sampled = writer.sample(prompts, [allowed, allowed], draws, 0.1, end=0)
    for prompt, own, found in zip(prompts, draws, sampled, strict=True):
        assert sorted(found) == sorted(ending for row in own for ending in plain(prompt.tolist(), row))
    assert len({tuple(tokens) for found in sampled for tokens in found}) > 3
