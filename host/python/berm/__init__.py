"""berm simulates machines working soil, as one world or thousands.

Units are SI and radians, z is up, and every array has the worlds as its first dimension.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from berm import _core, _extras
from berm import _program as _program
from berm._arrays import Channel, DeviceArray
from berm._core import InputError
from berm._signals import Fault
from berm._simulation import Simulation
from berm._snapshot import Snapshot

# Dataset is left out, so that `from berm import *` works without h5py.
__all__ = ["Channel", "DeviceArray", "Fault", "InputError", "Simulation", "Snapshot", "scenes"]
__version__: str = _core.version


def scenes() -> dict[str, Path]:
    """The name and the file of each scene that comes with berm."""
    return _core.scenes()


# Pickles and tracebacks then name what is public, and outlast a move between private modules.
for _class in (Channel, DeviceArray, Fault, Simulation, Snapshot):
    _class.__module__ = __name__

if TYPE_CHECKING:
    from berm.dataset import Dataset as Dataset
else:

    def __getattr__(name: str) -> object:
        if name != "Dataset":
            raise AttributeError(f"module 'berm' has no attribute {name!r}")
        with _extras.naming_extras("berm.Dataset"):
            from berm.dataset import Dataset
        return Dataset
