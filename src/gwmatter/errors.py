"""The errors that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input, told in one line: the file or setting, the cause and the remedy."""


class RunError(InputError):
    """A run that was rightly asked for could not finish. It too gets one line, and is kept."""


class Diverged(RunError):
    """A fit that went wrong, where other settings may do better."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise InputError(message)


@contextmanager
def reading(source: object) -> Iterator[None]:
    """Name ``source`` in what is found wrong with it. Any other error is ours, and passes."""
    try:
        yield
    except InputError as error:
        named = str(error).startswith(str(source))
        raise InputError(str(error) if named else f"{source}: {error}") from None
    except OSError as error:
        raise InputError(
            f"{source}: cannot be read ({error.strerror or error}); check the path and that the "
            "file is whole"
        ) from error


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """For a library's parser alone, since each has exceptions of its own for a damaged file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = (str(error).strip() or type(error).__name__).splitlines()[0][:200]
        raise InputError(
            f"cannot be read as {kind} ({cause}); check that the file is whole"
        ) from error
