"""PlayNTell with time to converge and a vector for every tag word, beside our model and the rule.

    python -m benchmarks.playntell_trial HOME [MINUTES]

All train on the same split of the real playlists. A run that was killed goes on where it stopped.
"""

import sys
from pathlib import Path

from benchmarks.measuring import print_machine
from benchmarks.rating_sets import DATA, TAGS
from tests.cli import Cli
from tests.samples import QUICK_SCORING

SCORES = """SELECT model, metric, value, low, high, rule_value, other_value, other_rule_value, n_playlists
FROM scores WHERE part = 'full' AND metric IN ('cider', 'unsupported', 'distinct') ORDER BY metric, model"""


def main(home: Path, minutes: str = "120") -> None:
    print_machine()
    cli = Cli(home)
    cli.configure(tags={"encoder": "minilm"}, scoring=QUICK_SCORING, training={"max_minutes": float(minutes)})
    cli("import", DATA / "playlists.jsonl.gz", *TAGS)
    for name in ("playntell", "linernotes"):
        cli.configure(model={"name": name, "decoder": "distilbert/distilgpt2"})
        cli("run", "scores")
    print(cli("sql", "SELECT * EXCLUDE (settings) FROM training_runs", "--format", "json").stdout)
    print(cli("sql", SCORES).stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
