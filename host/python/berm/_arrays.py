"""What readings come in: the description of a channel, and an array that may be on a GPU."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

if TYPE_CHECKING:
    from berm._core import Tensor

# DLPack's number for host memory.
HOST = 1


@dataclass(frozen=True)
class Channel:
    """Something that can be read from every world."""

    name: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    """For one world. A reading has the worlds before it."""
    unit: str
    meaning: str


class DeviceArray:
    """A reading that is still where it was made, on the host or on a GPU.

    `torch.from_dlpack` and its like take it without a copy. It is the caller's own: later steps
    leave it as it is, and it may outlive its simulation.
    """

    def __init__(self, tensor: Tensor, dtype: np.dtype[Any], shape: tuple[int, ...]) -> None:
        """Private: use `Simulation.read_in_place`."""
        self._tensor = tensor
        self._dtype = dtype
        self._shape = shape

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of its elements."""
        return self._dtype

    @property
    def shape(self) -> tuple[int, ...]:
        """The worlds, and then the channel's shape."""
        return self._shape

    @property
    def device(self) -> str:
        """Where it is, as PyTorch names it: "cpu", or "cuda:0" and so on."""
        kind, index = self.__dlpack_device__()
        return "cpu" if kind == HOST else f"cuda:{index}"

    def __repr__(self) -> str:
        return f"<berm.DeviceArray of {self.dtype}, shape {self.shape}, on {self.device}>"

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._tensor.__dlpack_device__()

    def __dlpack__(
        self,
        *,
        stream: int | Any | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """The data is complete already, so no stream has to wait for it."""
        device = self.__dlpack_device__()
        if device[0] == HOST and stream not in (None, -1):
            raise ValueError(f"stream is {stream!r}; for an array on the host it must be None.")
        if dl_device is not None and tuple(dl_device) != device:
            raise BufferError(f"{self._whereabouts()} It cannot be moved while it is handed over.")
        if not copy:
            return self._tensor.__dlpack__(max_version=max_version)
        if device[0] != HOST:
            raise BufferError(f"The array is on {self.device}. Take it as it is, and then copy it.")
        # A NumPy that knows no versions gives the capsule that every consumer must accept.
        duplicate = np.array(self._tensor)
        try:
            return duplicate.__dlpack__(max_version=max_version)
        except TypeError:
            return duplicate.__dlpack__()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if self.__dlpack_device__()[0] != HOST:
            raise TypeError(self._whereabouts())
        array = np.asarray(self._tensor)
        if copy is False and dtype is not None and np.dtype(dtype) != array.dtype:
            raise ValueError(f"The array holds {array.dtype}; another type needs a copy.")
        return array.astype(array.dtype if dtype is None else dtype, copy=bool(copy))

    def _whereabouts(self) -> str:
        return f"The array is on {self.device}; Simulation.read gives one on the host."
