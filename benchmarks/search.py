"""How often a search for an editor's caption finds its playlist, with all captions hidden, beside BM25.

    python -m benchmarks.search FOLDER tune|report

`tune` fits the weights in `features/search/ranking.py` on the training and validation playlists.
`report` asks for all the other described ones.
"""

import sys
from collections import Counter
from pathlib import Path
from statistics import median

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from benchmarks.measuring import print_machine, seconds
from benchmarks.rating_sets import TAGS, VALUES, real_home
from linernotes.features.profiles.profile import KINDS_OF_FACT, Profile
from linernotes.features.profiles.stored import compute_profiles
from linernotes.features.search.ranking import WEIGHTS
from linernotes.features.search.searcher import Searcher
from linernotes.features.search.terms import words_of
from linernotes.features.search.wording import summary, track_titles
from linernotes.features.text.cleaning import clean_description, clean_title
from linernotes.home import Home
from tests.cli import Cli
from tests.samples import real_playlists, write_jsonl

K = 10


class Bm25:
    def __init__(self, texts: list[str], k1: float = 1.2, b: float = 0.75) -> None:
        self._counts = [Counter(words_of(text)) for text in texts]
        lengths = np.array([each.total() for each in self._counts])
        self._damping = k1 * (1 - b + b * lengths / lengths.mean())

    def scores(self, text: str) -> np.ndarray:
        total = np.zeros(len(self._counts))
        for word in set(words_of(text)):
            counts = np.array([each[word] for each in self._counts])
            holders = np.count_nonzero(counts)
            total += (
                np.log(1 + (len(counts) - holders + 0.5) / (holders + 0.5))
                * counts
                / (counts + self._damping)
            )
        return total


def all_text(profile: Profile) -> str:
    """Every word that our search reads. A fact is repeated by its share, so that BM25 can weigh it too."""
    facts = [fact for kind in KINDS_OF_FACT for fact in getattr(profile, kind)]
    names = [fact.name for fact in facts for _ in range(max(1, round(10 * fact.share)))]
    return " ".join([summary(profile), track_titles(profile), *names])


def hidden_home(folder: Path, playlists: list[dict]) -> Home:
    cli = Cli(folder / "hidden")
    if not (cli.home / "tables").exists():
        bare = [{"id": each["id"], "tracks": each["tracks"]} for each in playlists]
        cli("import", write_jsonl(folder / "hidden.jsonl", bare), *TAGS, *VALUES)
    return Home(cli.home)


def tune(signals: list[dict[str, np.ndarray]], rows: list[int]) -> None:
    """The weights under which a softmax over the playlists best picks the right one."""
    stacked = np.array([[each[name] for name in WEIGHTS] for each in signals])

    def loss(weights: np.ndarray) -> float:
        return -log_softmax(np.einsum("s,qsp->qp", weights, stacked), axis=1)[range(len(rows)), rows].mean()

    best = minimize(loss, np.ones(len(WEIGHTS)), bounds=[(0, None)] * len(WEIGHTS)).x
    print({name: round(float(weight), 2) for name, weight in zip(WEIGHTS, best / best.sum(), strict=True)})


def main(folder: Path, action: str) -> None:
    print_machine()
    playlists = real_playlists("playlists") + real_playlists("more_playlists")
    with_splits = (
        real_home(folder / "described", upto=("dataset",))
        if not (folder / "described").exists()
        else Cli(folder / "described")
    )
    tuning = {
        key
        for (key,) in with_splits.sql(
            "SELECT playlist_id FROM dataset WHERE split IN ('train', 'validation')"
        )
    }
    queries = {
        each["id"]: f"{clean_title(each['title']) or ''}. {description}"
        for each in playlists
        if (description := clean_description(each["description"]))
        and (each["id"] in tuning) == (action == "tune")
    }
    store = hidden_home(folder, playlists).store
    searcher = Searcher(store)
    print(f"Opening the index took {seconds(searcher.ranking):.1f} s")
    ids = searcher.ranking().playlists["playlist_id"].to_pylist()
    if action == "tune":
        tune([searcher.ranking().signals(text) for text in queries.values()], list(map(ids.index, queries)))
    with store.connect() as db:
        profiles = {key: profile for (_, key), profile in compute_profiles(db, "playlists").items()}
    ours = np.array(
        [key in searcher.search(text, K)["playlist_id"].to_pylist() for key, text in queries.items()]
    )
    print(f"{len(queries)} queries over {len(ids)} playlists. Recall at {K}: {ours.mean():.3f}")
    for name, text_of in {"all the text": all_text, "the summary": summary}.items():
        bm25 = Bm25([text_of(profiles[key]) for key in ids])
        theirs = np.array(
            [
                ids.index(key) in np.argsort(-bm25.scores(text), kind="stable")[:K]
                for key, text in queries.items()
            ]
        )
        draws = np.random.default_rng(0).choice(ours.astype(int) - theirs, (10_000, len(ours))).mean(axis=1)
        low, high = np.quantile(draws, [0.025, 0.975])
        print(f"BM25 on {name}: {theirs.mean():.3f}; 95% interval of our lead: {low:.3f} to {high:.3f}")
    taken = [seconds(lambda text=text: searcher.search(text, K)) for text in list(queries.values())[:50]]
    print(f"A search takes {1000 * median(taken):.0f} ms")


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[2] not in ("tune", "report"):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2])
