"""Imports the parts of berm that need an extra, and says which one is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

# The extra that brings each optional package.
EXTRAS = {"gymnasium": "gym", "h5py": "data", "ray": "ray", "viser": "viewer"}


class MissingExtraError(ModuleNotFoundError):
    """An optional package is not installed. The message says how to get it."""


@contextmanager
def naming_extras(user: str) -> Iterator[None]:
    """Turns the failed import of an optional package into advice. `user` is what needs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if package not in EXTRAS:
            raise
        raise MissingExtraError(
            f"{user} needs {package}. Install berm with its extra [{EXTRAS[package]}], "
            f"or run: pip install {package}",
            name=package,
        ) from error
