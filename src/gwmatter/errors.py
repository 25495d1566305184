"""The one error that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input, told in one line: the file or setting, the cause and the remedy."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)


@contextmanager
def reading(source: object) -> Iterator[None]:
    """Name ``source`` in whatever goes wrong while it is being read."""
    try:
        yield
    except InputError as error:
        named = str(error).startswith(str(source))
        raise InputError(str(error) if named else f"{source}: {error}") from None
    except Exception as error:
        # Every parser has exceptions of its own for a damaged file.
        cause = getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"
        raise InputError(
            f"{source}: cannot be read ({cause}); check the path and that the file is whole"
        ) from error
