import json

import pytest

from linernotes.errors import LinernotesError
from linernotes.features.text.captions import Caption
from linernotes.models.captioners.language_model.model import LanguageModel
from linernotes.models.captioners.publishing import STAND_IN
from linernotes.models.captioners.rule import Rule
from linernotes.settings.captions import CaptionOptions
from tests.models.captioners.test_composer import by, composer, written
from tests.models.music import tracks
from tests.samples import write_jsonl

JAZZ = by("Miles Davis", "Bill Evans", "Chet Baker", "Stan Getz", "John Coltrane")


class Answering:
    concurrent_calls = 1

    def __init__(self, *descriptions):
        self.answer = json.dumps(
            {"captions": [{"title": "Blau", "description": each} for each in descriptions]}
        )

    def __call__(self, messages, is_usable):
        self.messages = messages
        return self.answer


def test_the_composer_keeps_every_limit_with_whole_sentences():
    rules = CaptionOptions(
        max_title_characters=14,
        max_description_characters=80,
        banned_words=["MORE"],
        unnamed_artists=["miles davis"],
    )
    captions = written(JAZZ, 5, rules=rules)
    assert len(captions) == 5
    for each in captions:
        assert len(each.title) <= 14 and len(each.description) <= 80 and each.description.endswith(".")
        assert "more" not in each.description.lower() and "Miles" not in each.description


def test_a_rejected_caption_is_not_offered_again():
    [first] = written(JAZZ)
    assert first.description not in [
        each.description for each in written(JAZZ, 5, rejected={("en", first.description)})
    ]


def test_limits_that_cannot_be_kept_and_a_language_without_a_model_are_clear_errors(
    cli, configured, tmp_path
):
    file = write_jsonl(tmp_path / "a.jsonl", [{"id": "a", "tracks": tracks(["fado"])}])
    configured(captions={"guide": "Be brief.\nBe kind."})
    assert "Only a language model writes in 'fr'" in cli.error("caption", file, "--language", "FR")
    assert "no language code" in cli.error("caption", file, "--language", "French!")
    configured(captions={"max_description_characters": 5})
    assert "the limit is 5" in cli.error("caption", file)


def test_a_language_model_gets_the_guide_and_is_held_to_the_limits():
    chat = Answering("Miles Davis's jazz vibes.")
    [caption] = written(
        JAZZ,
        model=LanguageModel(composer(), chat),
        rules=CaptionOptions(guide="No puns.", banned_words=["vibe"]),
    )
    assert "No puns." in chat.messages[0]["content"] and "vibe" in chat.messages[1]["content"]
    assert STAND_IN in caption.evidence and "has “vibe”" in caption.evidence


def test_in_another_language_names_are_checked_and_nothing_else():
    def in_language(language, *descriptions):
        return written(JAZZ, model=LanguageModel(composer(), Answering(*descriptions)), language=language)

    [german] = in_language("de", "Musik für die Nacht im Haus, ohne Rock und Krawatte, mit Miles Davis.")
    assert "Only its names were checked" in german.evidence and "Miles Davis: on 2 tracks" in german.evidence
    assert in_language("fr", "Une soirée avec Madonna.", "Le meilleur de Daft Punk.") == []
    with pytest.raises(LinernotesError, match="Only a language model"):
        written(JAZZ, language="fr")


def test_our_model_stands_in_for_a_caption_without_a_description(monkeypatch):
    monkeypatch.setattr("linernotes.models.captioners.rule.rule_caption", lambda _: Caption("Mix", ""))
    [caption] = written(tracks(["fado"]), model=Rule(composer().recipe))
    assert caption.description and "it has no description" in caption.evidence
