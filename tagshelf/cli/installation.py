"""Commands for the whole installation: `backup`, `restore`, `move` and `signin`."""

from pathlib import Path

import click

from foundation.errors import Refused
from tagshelf.cli import with_database


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@with_database
def backup(file: Path) -> None:
    """Save the database, models and pages to FILE. People can go on working."""
    from tagshelf import backups

    backups.write(file)
    click.echo(f"Saved {file} ({file.stat().st_size / 2**20:,.1f} MB).", err=True)


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--overwrite", is_flag=True, help="Replace all that this installation holds.")
@with_database
def restore(file: Path, overwrite: bool) -> None:
    """Bring back a backup, into SQLite or PostgreSQL."""
    from tagshelf import backups
    from tagshelf.startup import claim_folder

    with claim_folder(alone=True):
        backups.restore(file, overwrite)
    click.echo(f"Restored {file}.", err=True)


@click.command()
@click.argument("database_url")
@with_database
def move(database_url: str) -> None:
    """Copy the database into an empty PostgreSQL one. Stop the server first."""
    if not database_url.startswith(("postgres://", "postgresql://")):
        raise Refused("Give the new database as postgres://USER:PASSWORD@HOST/NAME.")

    from environ import Env

    from tagshelf import databases
    from tagshelf.startup import claim_folder

    with claim_folder(alone=True), databases.attached(Env.db_url_config(database_url)) as target:
        databases.migrate(target)
        if databases.in_use(target):
            raise Refused("That database already has tagshelf data. Use an empty one.")
        databases.copy("default", target)
    click.echo("Copied. Set DATABASE_URL to that address, and start tagshelf again.", err=True)


@click.command()
@click.argument("username")
@with_database
def signin(username: str) -> None:
    """Print a one-time link with which someone who is locked out sets a new password."""
    from django.conf import settings

    from accounts import links, people

    user = people.find(username)
    if user is None or not user.is_active:
        raise Refused(f"There is no active account named “{username}”.")
    click.echo(settings.SITE_URL + links.reset_link(user))
