"""How well a model captions the validation playlists."""

from collections.abc import Sequence

from linernotes.features.dataset.training_set import Example
from linernotes.models.captioners.interface import CaptionModel
from linernotes.models.scoring.ngrams import cider, scored_words


def cider_of_each(model: CaptionModel, examples: Sequence[Example]) -> list[float]:
    captions = model.caption([example.inputs for example in examples])
    references = [scored_words(example.caption.words()) for example in examples]
    return [100 * each for each in cider(references, [scored_words(caption.words()) for caption in captions])]
