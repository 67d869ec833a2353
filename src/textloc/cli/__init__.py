"""The `textloc` command. Each module in `commands` is one subcommand, its `command` function."""

import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from textloc.cli import commands
from textloc.cli.console import report_error
from textloc.errors import TextlocError


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"textloc {version('textloc')}")
        raise typer.Exit


def _overview(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find the text in photos and video, in any script."""


def build_app() -> typer.Typer:
    """Gather the subcommands. They import the library only when run, to keep start-up short."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_overview)
    for module in pkgutil.iter_modules(commands.__path__):
        app.command(module.name)(import_module(f"{commands.__name__}.{module.name}").command)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run the command, and exit: 0 on success, 1 on bad input, 2 on bad usage."""
    try:
        build_app()(arguments, prog_name="textloc")
    except (TextlocError, OSError) as error:
        report_error(error)
        sys.exit(1)
