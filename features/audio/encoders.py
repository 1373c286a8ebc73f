"""The audio encoder that the settings choose."""

from pathlib import Path

from linernotes.features.audio.interface import AudioEncoder
from linernotes.features.audio.msd_vgg.encoder import MsdVgg
from linernotes.features.audio.plugin_encoder import PluginEncoder
from linernotes.features.audio.vggish import Vggish
from linernotes.features.vectors.imported import Imported
from linernotes.runtime.paths import user_path
from linernotes.runtime.plugins import is_plugin
from linernotes.settings.encoders import IMPORTED, AudioOptions


def audio_encoder(options: AudioOptions, home: Path) -> AudioEncoder:
    if options.encoder.startswith(IMPORTED):
        return Imported(options.encoder)
    if is_plugin(options.encoder):
        return PluginEncoder(options.encoder)
    if options.encoder == "vggish":
        model = options.vggish_model
        return Vggish(model if "://" in model else home / user_path(model))
    wheel = home / user_path(options.weights) if options.weights else None
    return MsdVgg(wheel, options.device, fast=options.encoder == "msd-vgg-bf16")
