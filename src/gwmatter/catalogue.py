"""A fitted model, from wherever it is kept."""

from pathlib import Path

from gwmatter.errors import require
from gwmatter.learn.model import Model


def open_model(source: str | Path, trust: bool = False, tracking_uri: str | None = None) -> Model:
    """Open a model from wherever it is kept.

    source: a registry URI, an exported folder or ``shipped:NAME``.
    trust, tracking_uri: as in ``gwmatter.tracking.load_model``.
    """
    source = str(source)
    if source.startswith(("models:/", "runs:/")):
        from gwmatter.tracking import load_model

        return load_model(source, tracking_uri=tracking_uri, trust=trust)
    folder = Path(source)
    if source.startswith("shipped:"):
        cards = sorted(Path(__file__).parent.glob("*/data/*/model.json"))
        shipped = {f"shipped:{card.parent.name}": card.parent for card in cards}
        require(source in shipped, f"there is no {source}; choose from {', '.join(shipped)}")
        folder = shipped[source]
    model = Model.load(folder, trust)
    model.about["source"] = source
    return model
