"""The command `berm`: the compiled program, and the commands that are written in Python."""

import importlib
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from berm import _core
from berm._extras import MissingExtraError, naming_extras

PYTHON_COMMANDS = {"view": "berm.viewer", "cluster": "berm.cluster"}
# Exit statuses: the program's for bad input, and a shell's for Ctrl-C.
BAD_INPUT = 2
INTERRUPTED = 128 + signal.SIGINT


def path() -> Path:
    """The compiled program."""
    return Path(_core.__file__).parent / "bin" / "berm"


def become_program(arguments: list[str]) -> NoReturn:
    """Replaces this process, so that signals and the exit status are the program's own."""
    # Python ignores these, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(path(), [str(path()), *arguments])


def main() -> int:
    """Runs the command in `sys.argv`, and returns its exit status."""
    arguments = sys.argv[1:]
    if not arguments or arguments[0] not in PYTHON_COMMANDS:
        become_program(arguments)
    command, *rest = arguments
    try:
        with naming_extras(f"berm {command}"):
            status: int | None = importlib.import_module(PYTHON_COMMANDS[command]).main(rest)
    except (MissingExtraError, _core.InputError) as error:
        print(f"berm: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    return status or 0
