"""A supernova's ridge and equation of state, from detector strain."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gwmatter.supernova.verdict import Verdict, predict

__all__ = ["Verdict", "predict"]


def __getattr__(name: str) -> object:
    """Import the verdict only on demand, so that the networks need no LALSuite."""
    if name not in __all__:
        raise AttributeError(name)
    from gwmatter.supernova import verdict

    return getattr(verdict, name)
