"""`linernotes init`."""

import click

from linernotes.cli.shared_flags import home_option, open_home


@click.command()
@home_option
def init(home: str | None) -> None:
    """Create a home that follows Deezer's editors. Settings that exist are left alone."""
    from linernotes.home import Home
    from linernotes.settings.file import Settings
    from linernotes.settings.services import DEEZER_EDITORS, DeezerOptions

    Home(home, Settings(deezer=DeezerOptions(enabled=True, editors=DEEZER_EDITORS, charts=("0",))))
    here = open_home(home)
    click.echo(f"Settings: {here.settings_file}")
    if here.settings.deezer.enabled:
        click.echo("`linernotes run` will fetch from Deezer, which allows non-commercial use only.")
    else:
        click.echo("They exist already, with Deezer off. To follow it, remove them and run `init` again.")
