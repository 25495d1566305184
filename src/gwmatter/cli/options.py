"""What several commands open: a figure's path, a model and the store."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from gwmatter.cli.output import working
from gwmatter.errors import require

if TYPE_CHECKING:
    from gwmatter.learn.model import Model
    from gwmatter.tracking.store import Store


def check_figure_path(path: Path | None) -> None:
    if path is not None:
        require(
            path.suffix.lower() in (".png", ".pdf", ".svg", ".jpg"),
            f"--plot {path} must end in .png, .pdf, .svg or .jpg",
        )
        require(path.resolve().parent.is_dir(), f"--plot {path}: its folder does not exist")


def open_model(source: str | None, trust: bool) -> Model | None:
    from gwmatter import catalogue

    if trust:
        find_users_modules()
    return None if source is None else catalogue.open_model(source, trust)


def find_users_modules(*folders: str) -> None:
    """Let a config or a model name classes in the working folder, though never in place of an
    installed package's."""
    paths = (str(Path(folder).resolve()) for folder in (".", *folders))
    sys.path += [path for path in paths if path not in sys.path]


@contextmanager
def using_store(create: bool = False) -> Iterator[Store]:
    with working("Reading the store"):
        from gwmatter.tracking.store import open_store, store_faults

        with store_faults():
            yield open_store(create=create)
