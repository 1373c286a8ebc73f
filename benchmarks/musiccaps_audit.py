"""Audits MusicCaps with one command, and sets each figure beside that of Lee, Doh and Jeong (2023).

python -m benchmarks.musiccaps_audit HOME
"""

import sys
import time
from pathlib import Path
from statistics import correlation, fmean

from linernotes.home import Home
from linernotes.pipelines.report.audit import audit_section
from linernotes.settings.audit import AuditOptions
from tests.cli import Cli
from tests.samples import SHARED

DATA = SHARED / "musiccaps"
ANNOTATORS = "0123456789"
LARGEST = "014679"
CAPTIONS = [554, 489, 112, 301, 1383, 33, 895, 708, 180, 866]
SHARES = {
    "tempo": [19.7, 95.3, 10.7, 8.6, 4.2, 12.1, 14.6, 95.6, 18.9, 12.4],
    "instrument": [96.0, 81.8, 85.7, 65.4, 75.7, 84.8, 79.3, 79.0, 78.3, 82.3],
    "mood": [33.6, 65.2, 11.6, 48.5, 72.3, 51.5, 12.3, 69.2, 14.4, 40.9],
    "genre": [39.2, 77.9, 34.8, 30.6, 41.6, 21.2, 5.6, 72.0, 28.9, 42.7],
    "audio_quality": [23.8, 48.3, 15.2, 29.2, 87.5, 9.1, 29.3, 16.1, 11.1, 25.3],
    "theme": [80.9, 0.0, 49.1, 7.0, 7.7, 15.2, 94.4, 1.0, 4.4, 76.1],
}


def show(label: str, shares: list[float]) -> None:
    print(f"{label:32}", *(f"{100 * share:5.1f}" for share in shares), f"| mean {100 * fmean(shares):.1f}")


def main(home: Path) -> None:
    started = time.monotonic()
    table, features = DATA / "musiccaps-public.csv", DATA / "musiccaps-audioset-vggish.npz"
    if Cli(home).spawn("audit", table, "--audio-features", features).wait():
        sys.exit(1)
    print(f"\n{(time.monotonic() - started) / 60:.1f} minutes")
    with Home(home).store.connect() as db:
        audit = audit_section(db, table.stem, AuditOptions())

    print("Caption counts are the paper's:", list(audit.counts.values()) == CAPTIONS)
    for category, theirs in SHARES.items():
        ours = [audit.value(f"share_{category}", annotator) for annotator in ANNOTATORS]
        show(f"{category}, r = {correlation(ours, theirs):.3f}", ours)
    for measure, theirs in (("f1_text", 0.76), ("f1_audio", 0.08)):
        ours = audit.results[measure][None, None]
        print(f"{measure}: {ours['value']:.3f} ± {ours['spread']:.3f}; the paper has {theirs}")
    for measure in audit.directions:
        print(f"\n{measure}, annotators {' '.join(LARGEST)}")
        show("baseline", [audit.value(measure, each) for each in LARGEST])
        show("own model", [audit.value(measure, each, each) for each in LARGEST])
        others = {each: LARGEST.replace(each, "") for each in LARGEST}
        show(
            "own model, on the others",
            [fmean(audit.value(measure, o, e) for o in others[e]) for e in LARGEST],
        )
        show("baseline, on the others", [fmean(audit.value(measure, o) for o in others[e]) for e in LARGEST])
        for prefix in ("unseen", "remedied"):
            show(prefix, [audit.value(f"{prefix}_{measure}", each) for each in LARGEST])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
