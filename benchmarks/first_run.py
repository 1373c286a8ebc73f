"""A first `run` on the real playlists, with default settings, beside that of the first release.

    python -m benchmarks.first_run NEW_FOLDER CHECKOUT_OF_THE_FIRST_RELEASE

Of the 628 playlists, 29 have audio. Each side has an empty Hugging Face cache, whose size is printed.
The first release's is filled before it is timed, so its downloads do not count against it.
"""

import os
import sys
from pathlib import Path

from benchmarks.measuring import LINERNOTES, print_machine, print_ratio, run
from benchmarks.rating_sets import DATA, TAGS
from linernotes.home import Home
from linernotes.pipelines.dagster_instance.instance import open_instance

FILES = [DATA / "playlists.jsonl.gz", DATA.parent / "music/playlists.jsonl"]
FETCH = """import sys, transformers
for name in sys.argv[1:]:
    transformers.AutoModel.from_pretrained(name), transformers.AutoTokenizer.from_pretrained(name)"""


def step_seconds(home: Path) -> dict[str, float]:
    """Of the latest run, from Dagster's history."""
    with open_instance(Home(home)) as instance:
        steps = instance.get_run_step_stats(instance.get_runs(limit=1)[0].run_id)
    return {step.step_key: round(step.end_time - step.start_time, 1) for step in steps}


def main(folder: Path, first_release: str) -> None:
    print_machine()
    os.chdir(first_release)
    programs = {
        "then": [sys.executable, "-c", "from pipelines.cli.main import main; main()"],
        "now": [LINERNOTES],
    }
    seconds = {}
    for name, program in programs.items():
        os.environ["HF_HOME"] = str(cache := folder / f"cache-{name}")
        if name == "then":
            run(sys.executable, "-c", FETCH, "distilbert/distilgpt2", "FacebookAI/roberta-large")
        run(*program, "import", *FILES, *TAGS, "--home", folder / name)
        seconds[name], memory = run(*program, "run", "--home", folder / name)
        downloaded = sum(file.lstat().st_size for file in cache.rglob("*")) / 1e6
        print(f"{name}: {memory:.1f} GB of memory, {downloaded:.0f} MB of models", flush=True)
        print({step: took for step, took in step_seconds(folder / name).items() if took >= 1}, flush=True)
    print_ratio("A first run: now / then", [seconds["now"]], [seconds["then"]])


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), sys.argv[2])
