"""musicnn 0.1.0: `shipped` calls its extractor per clip, and `warm` feeds batches to one session."""

import os
import sys
import time

os.environ["TF_USE_LEGACY_KERAS"] = "1"

import librosa
import musicnn
import numpy as np
import tensorflow as tf
from musicnn.extractor import extractor
from musicnn.models import define_model

CLIPS = sys.argv[1:]

with tf.Graph().as_default():
    with tf.name_scope("model"):
        patches = tf.compat.v1.placeholder(tf.float32, [None, 187, 96])
        pool5 = define_model(patches, False, "MSD_vgg", 50)[-1]
    session = tf.compat.v1.Session()
    tf.compat.v1.train.Saver().restore(session, f"{musicnn.__path__[0]}/MSD_vgg/")


def patches_of(clip: str) -> np.ndarray:
    audio, rate = librosa.load(clip, sr=16_000, duration=30)
    mel = librosa.feature.melspectrogram(y=audio, sr=rate, n_fft=512, hop_length=256, n_mels=96).T
    return np.log10(10_000 * mel[: len(mel) // 187 * 187] + 1).reshape(-1, 187, 96)


for line in sys.stdin:
    kind, count, batch = line.split()
    clips, started = CLIPS[: int(count)], time.perf_counter()
    for at in range(0, len(clips), int(batch)):
        if kind == "shipped":
            extractor(clips[at], model="MSD_vgg")[2]["pool5"].mean(axis=0)
        else:
            session.run(
                pool5, {patches: np.concatenate([patches_of(clip) for clip in clips[at : at + int(batch)]])}
            )
    print(f"\nseconds {(time.perf_counter() - started) / len(clips)}", flush=True)
