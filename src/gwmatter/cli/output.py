"""How the commands speak: results to standard output, all else to standard error."""

import json
import logging
import re
import sys
import textwrap
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import click


@cache
def show_messages() -> None:
    log = logging.getLogger("gwmatter")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False


def complain(error: object) -> None:
    from gwmatter.tracking.credentials import redact

    click.echo(f"gwmatter: {redact(' '.join(str(error).split()))}", err=True)


def note(message: str) -> None:
    click.echo(message, err=True)


def print_json(content: object) -> None:
    click.echo(json.dumps(content, allow_nan=False))


def table(rows: Sequence[Sequence[object]], indent: str = "") -> str:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True))
        for row in rows
    )
    return "\n".join(indent + line.rstrip() for line in lines)


def paragraph(text: str, lead: str = "") -> str:
    return textwrap.fill(
        text, 96, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False
    )


@contextmanager
def working(message: str) -> Iterator[None]:
    """Say what is going on, if it turns out to take a while."""
    # In a log, the line is only worth its place after a long silence.
    timer = threading.Timer(1.5 if sys.stderr.isatty() else 20, note, [f"{message} ..."])
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def with_flags(text: str, command: click.Command | None = None) -> str:
    """Turn Python's `name` and `name=value` into the options of a command, by default this one."""
    options = (command or click.get_current_context().command).params
    flags = {option.name: option.opts[0] for option in options if isinstance(option, click.Option)}

    def as_flag(match: re.Match[str]) -> str:
        if (flag := flags.get(match["name"])) is None:
            return match[0]
        if match["value"] in (None, "True"):
            return flag
        pairs = re.findall(r"'(.*?)': '(.*?)'", match["value"])
        return " ".join(f"{flag} {value}" for value in [*map("=".join, pairs)] or [match["value"]])

    return re.sub(r"`(?P<name>\w+)(=(?P<value>[^`]*))?`", as_flag, text)
