"""Puts a caller's arguments into the shapes that the compiled module takes, or refuses them."""

import operator
from collections.abc import Iterable
from typing import Any, Protocol, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from berm._arrays import HOST
from berm._core import InputError

# DLPack's number for pinned memory, which the host reads like any other.
PINNED = 3
# What the C++ types hold. The library has narrower limits of its own, and explains them.
MOST_INT32 = 2**31 - 1
MOST_INT64 = 2**63 - 1
MOST_UINT64 = 2**64 - 1


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> tuple[Any, int]: ...


Values = ArrayLike | SupportsDLPack
Names = str | Iterable[str]


def on_host(what: str, values: Any) -> NDArray[Any]:
    """`values` as a NumPy array of any type, copied from a GPU if its owner can do that."""
    if type(values) is np.ndarray:
        return values
    if np.ma.is_masked(values):
        raise InputError(f"{what} is a masked array. Give plain values, and a mask of worlds.")
    try:
        if not hasattr(values, "__dlpack_device__"):
            return np.asarray(values)
        if values.__dlpack_device__()[0] not in (HOST, PINNED):
            return np.from_dlpack(values, device="cpu")
        return np.asarray(values) if hasattr(values, "__array__") else np.from_dlpack(values)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(
            f"{what} cannot be read as an array on the host ({error}). Give numbers in rows of "
            "equal length; for a tensor, that is tensor.detach().cpu()."
        ) from error


def real_numbers(what: str, values: Values) -> NDArray[np.float64]:
    array = on_host(what, values)
    # NumPy would turn None into NaN, and text into numbers.
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what} must hold real numbers, and is {values!r:.80}.")
    return array.astype(np.float64, copy=False)


def whole_number(what: str, value: SupportsIndex, most: int = MOST_INT32) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or isinstance(value, bool | np.bool_):
        raise InputError(f"{what} is {value!r:.80}; it must be an integer.")
    if not 0 <= number <= most:
        limit = "it cannot be negative" if number < 0 else f"it must be from 0 to {most}"
        raise InputError(f"{what} is {number}; {limit}.")
    return number


def whole_numbers(what: str, values: Values, most: int) -> list[int]:
    """From one integer or a row of them."""
    # NumPy would round a list that mixes small and large integers to floats.
    items = values if isinstance(values, list | tuple | range) else on_host(what, values).tolist()
    row: Iterable[Any] = items if isinstance(items, list | tuple | range) else [items]
    return [whole_number(f"An item of {what}", item, most) for item in row]


def check_per_world(what: str, shape: tuple[int, ...], worlds: int) -> None:
    if shape not in ((), (1,), (worlds,)):
        raise InputError(
            f"{what} has shape {shape}. Give one value for each world, shape ({worlds},), "
            "or one for all."
        )


def numbers_per_world(what: str, values: Values | None, worlds: int, most: int) -> list[int]:
    """Empty for None."""
    if values is None:
        return []
    numbers = whole_numbers(what, values, most)
    check_per_world(what, (len(numbers),), worlds)
    return numbers


def reals_per_world(what: str, values: Values, worlds: int) -> NDArray[np.float64]:
    array = real_numbers(what, values)
    check_per_world(what, array.shape, worlds)
    return array.reshape(-1)


def text(what: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"{what} is {value!r:.80}; it must be a string.")
    return str(value)


def name_list(names: Names) -> list[str]:
    if isinstance(names, str) or not isinstance(names, Iterable):
        return [text("The name", names)]
    if isinstance(names, set | frozenset):
        raise InputError("The names are a set, which has no order. Give a list.")
    listed = [text("A name", name) for name in names]
    if len(set(listed)) != len(listed):
        raise InputError(f"The names {listed} repeat one. List each once.")
    return listed


def commands(names: Names, values: Values, worlds: int) -> tuple[list[str], NDArray[np.float64]]:
    """The names, and a table with a column for each and a row for each world or one for all."""
    listed = name_list(names)
    if isinstance(names, str):
        return listed, reals_per_world("The command", values, worlds)[:, np.newaxis]
    table = real_numbers("The command", values)
    count = len(listed)
    if table.shape not in ((worlds, count), (1, count), (count,), ()):
        raise InputError(
            f"The command has shape {table.shape}. For {count} names and {worlds} worlds, give "
            f"shape ({worlds}, {count}), or ({count},) for all worlds alike."
        )
    return listed, table if table.ndim == 2 else np.full((1, count), table)


def world_mask(mask: Values | None, worlds: int) -> NDArray[np.bool_] | None:
    if mask is None:
        return None
    array = on_host("The mask", mask)
    if array.dtype != np.bool_ or array.shape != (worlds,):
        raise InputError(
            f"The mask holds {array.dtype} with shape {array.shape}. Give True or False for each "
            f"of the {worlds} worlds; numpy.isin(range({worlds}), indices) makes that from indices."
        )
    return array


def world_list(worlds: Values, count: int) -> list[int]:
    if not isinstance(worlds, range) and on_host("worlds", worlds).dtype == np.bool_:
        raise InputError("worlds must list indices; numpy.flatnonzero(mask) gives those of a mask.")
    return whole_numbers("worlds", worlds, count - 1)
