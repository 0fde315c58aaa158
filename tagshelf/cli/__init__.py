"""The `tagshelf` command. Its modules import their work late, so that `--help` is instant."""

from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Any

import click

from foundation.errors import Refused

# Command name -> (module in this package, attribute)
COMMANDS = {
    "demo": ("server", "demo"),
    "serve": ("server", "serve"),
    "worker": ("server", "worker"),
    "import": ("data", "import_files"),
    "export": ("data", "export"),
    "retrain": ("projects", "retrain"),
    "cycle": ("projects", "cycle"),
    "backup": ("installation", "backup"),
    "restore": ("installation", "restore"),
    "move": ("installation", "move"),
    "signin": ("installation", "signin"),
    "titles": ("titles", "titles"),
    "pages": ("pages", "pages"),
    "crowd": ("crowd", "crowd"),
    "link": ("link", "link"),
}


def with_database(command: Callable[..., None]) -> Callable[..., None]:
    """Create or migrate the database before a command runs, so that it can import models."""

    @wraps(command)
    def run(**options: Any) -> None:
        from tagshelf.startup import open_database

        open_database()
        command(**options)

    return run


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, attribute = COMMANDS[cmd_name]
        command: click.Command = getattr(import_module(f"{__name__}.{module}"), attribute)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when a pipe's reader has had enough
        except (Refused, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Commands)
@click.version_option(package_name="tagshelf")
def main() -> None:
    """Turn product titles and web pages into clean product knowledge."""
