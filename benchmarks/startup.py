"""How long the command takes to start, against importing DuckDB and Arrow: python -m benchmarks.startup"""

import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import LINERNOTES, print_machine, print_ratio, run
from tests.samples import write_catalogue


def main(folder: Path) -> None:
    print_machine()
    home = ("--home", folder / "home")
    run(LINERNOTES, "import", write_catalogue(folder, audio=False), *home)
    commands = {
        "import": (sys.executable, "-c", "import duckdb, pyarrow"),
        "--help": (LINERNOTES, "--help"),
        "sql": (LINERNOTES, "sql", "select 1", *home),
    }
    _, *rounds = [{name: run(*command)[0] for name, command in commands.items()} for _ in range(12)]
    for name in ("--help", "sql"):
        print_ratio(f"{name} / import", [each[name] for each in rounds], [each["import"] for each in rounds])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
