"""`linernotes demo`."""

import click

from linernotes.cli.shared_flags import folder
from linernotes.settings.model_kinds import KINDS

_MODELS = click.Choice([name for name in KINDS if name != "llm"], case_sensitive=False)  # it needs a server


@click.command()
@click.option("--home", type=folder, metavar="DIR", help="Default: $LINERNOTES_HOME, else ./linernotes-demo.")
@click.option("--model", type=_MODELS, help="Train this model, such as the paper's, playntell.")
def demo(home: str | None, model: str | None) -> None:
    """Run the whole graph on a small synthetic catalogue."""
    from linernotes.demo.tour import run_demo

    run_demo(home, model)
