"""The kinds of model that the settings can name. A variant is a row here, not a subclass."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Kind:
    label: str
    captioner: str
    """The class, as `module:name`, so that torch loads only when a model does."""
    decoder: str = ""
    learning_rate: float = 1e-3
    batch_size: int = 10
    patience: int = 10
    modalities: tuple[str, ...] = ("audio", "tags", "artists")
    warm_start: bool = True
    ablation: bool = False
    is_neural: bool = True


_PLAYNTELL = Kind(
    "PlayNTell",
    "linernotes.models.captioners.playntell.model:PlayNTellCaptioner",
    "openai-community/gpt2",
    learning_rate=1e-4,
    patience=40,
)
_ABLATION = replace(_PLAYNTELL, ablation=True)
_FROM_SCRATCH = "linernotes.models.captioners.baselines.from_scratch:BaselineCaptioner"
_COMPOSER = "linernotes.models.captioners.composing.model:Composer"

KINDS = {
    "nn": Kind(
        "NN", "linernotes.models.captioners.baselines.nearest:NearestCaptioner", modalities=("audio", "tags")
    ),
    "muscaps": Kind("MusCaps", _FROM_SCRATCH, modalities=("audio", "tags")),
    "dohrnn": Kind("DohRNN", _FROM_SCRATCH, modalities=("tracks",)),
    "dohtra": Kind("DohTra", _FROM_SCRATCH, modalities=("tracks",)),
    "playntell-audio": replace(_ABLATION, label="AUDIO", modalities=("audio",)),
    "playntell-artist": replace(_ABLATION, label="+ARTIST", modalities=("audio", "artists")),
    "playntell-rand-init": replace(_ABLATION, label="RAND INIT", warm_start=False),
    "playntell": _PLAYNTELL,
    "linernotes": Kind("Linernotes", _COMPOSER, modalities=("profile",), is_neural=False),
    # It learns what `linernotes` does. The server is only asked when a caption is wanted.
    "llm": Kind("Language model", _COMPOSER, modalities=("profile",), is_neural=False),
    "rule": Kind("Rule", "linernotes.models.captioners.rule:Rule", modalities=("profile",), is_neural=False),
}


def kind_of(name: str) -> Kind:
    """The kind of model that has this name. Any name outside `KINDS` is a user's own model."""
    plugin = "linernotes.models.captioners.plugin:PluginModel"
    return KINDS.get(name) or Kind(name, plugin, modalities=("profile",), is_neural=False)
