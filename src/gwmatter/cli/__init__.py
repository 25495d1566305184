"""The ``gwmatter`` command. Each subcommand imports what it needs only when it runs."""

import atexit
import gc
import os
import signal
import sys
from concurrent.futures import BrokenExecutor

import click

from gwmatter import __version__
from gwmatter.cli.dataset import dataset
from gwmatter.cli.evaluate import evaluate
from gwmatter.cli.inject import inject
from gwmatter.cli.models import models
from gwmatter.cli.output import complain, show_messages, with_flags
from gwmatter.cli.remnant import remnant
from gwmatter.cli.runs import runs
from gwmatter.cli.supernova import supernova
from gwmatter.cli.threshold import threshold
from gwmatter.cli.train import train
from gwmatter.cli.ui import ui
from gwmatter.errors import InputError

OBJECTS_BETWEEN_COLLECTIONS = 50_000


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> object:
        try:
            return super().invoke(context)
        except InputError as error:
            error.args = (with_flags(str(error), self.commands[str(context.invoked_subcommand)]),)
            raise


@click.group(
    cls=_Commands,
    commands=[train, evaluate, dataset, runs, models, ui, remnant, threshold, supernova, inject],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__)
def gwmatter() -> None:
    """Learn about dense nuclear matter from gravitational waves, and track every experiment."""


def main() -> None:
    show_messages()
    # Looking for cycles among the libraries' many objects slows their import, and the exit.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # Unwinding lets an open run be marked as killed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    try:
        sys.exit(gwmatter(standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.Abort:
        sys.exit(128 + signal.SIGINT)
    except click.ClickException as error:
        complain(error.format_message())
        sys.exit(2)
    except BrokenExecutor:
        complain("a worker was killed, perhaps for lack of memory; run the same command again")
        sys.exit(1)
    except (InputError, OSError) as error:
        if os.environ.get("GWMATTER_DEBUG"):
            raise
        complain(
            f"{error.filename}: {error.strerror}"
            if isinstance(error, OSError) and error.filename
            else error
        )
        sys.exit(2)
