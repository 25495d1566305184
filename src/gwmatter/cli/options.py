"""The options that both verdicts take."""

from pathlib import Path
from typing import Any

from gwmatter.errors import require


def check_figure_path(path: Path | None) -> None:
    if path is not None:
        require(
            path.suffix.lower() in (".png", ".pdf", ".svg", ".jpg"),
            f"--plot {path} must end in .png, .pdf, .svg or .jpg",
        )
        require(path.resolve().parent.is_dir(), f"--plot {path}: its folder does not exist")


def open_model(source: str | None, trust: bool) -> Any:
    """A registry URI or an exported folder."""
    if source is None:
        return None
    if source.startswith(("models:/", "runs:/")):
        from gwmatter.tracking import load_model

        return load_model(source, trust=trust)
    from gwmatter.learn.model import Model

    model = Model.load(source, trust)
    model.about["source"] = source
    return model
