"""A node's part of `berm cluster`: runs `berm generate` on some shards, and reports each."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from berm import _cluster_files, _program
from berm._core import InputError

# Seconds between looks for finished shards.
LOOK_EVERY = 0.5
# A node with a folder of its own makes every shard of its task, even those that the driver has.
# Up to this share, that is cheaper than smaller batches.
TOLERATED_REPEATS = 0.25
# Has the kernel kill the program when its parent dies, however that dies. 1 is PR_SET_PDEATHSIG.
LAUNCHER = f"""
import ctypes, os, sys
ctypes.CDLL(None).prctl(1, ctypes.c_ulong({signal.SIGKILL:d}))
if os.getppid() == int(sys.argv[1]):
    os.execv(sys.argv[2], sys.argv[2:])
sys.exit(1)
"""


@dataclass(frozen=True)
class Order:
    """What all the tasks of one call have in common."""

    scene: Path
    options: list[str]
    out: Path
    # How many the dataset has, made or not.
    shards: int
    # A file of this name is in `out`, so a node that sees it shares the folder.
    token: str
    copy: bool
    # It lists no shards. In a node's own folder, it makes the program refuse another scene.
    manifest: str


@dataclass(frozen=True)
class Task:
    """It is run as `--shard index/count`."""

    index: int
    count: int
    shards: tuple[int, ...]
    failures: int = 0


def shard_name(shard: int) -> str:
    return f"shard-{shard:06}.h5"


class Program:
    """A running `berm generate`."""

    def __init__(self, process: subprocess.Popen[bytes], log: IO[bytes]) -> None:
        self._process = process
        self._log = log

    def has_ended(self, patience: float | None) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
        return self._process.returncode is not None

    def check(self) -> list[str]:
        """Waits for it, and returns its messages or raises the last."""
        status = self._process.wait()
        self._log.seek(0)
        text = self._log.read().decode(errors="replace")
        if status == 0:
            return text.splitlines()
        if status < 0:
            raise RuntimeError(f"berm generate was ended by signal {-status}.")
        message = ("\n" + text).rpartition("\nberm: ")[2].strip()
        raise InputError(message) if status == _program.BAD_INPUT else RuntimeError(message)


@contextmanager
def generating(scene: Path, out: Path, options: list[str]) -> Iterator[Program]:
    """The program ends with the block, or with this process."""
    launch = [sys.executable, "-I", "-S", "-c", LAUNCHER, str(os.getpid()), str(_program.path())]
    with tempfile.TemporaryFile() as log:
        command = [*launch, "generate", str(scene), f"--out={out}", *options]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as process:
            try:
                yield Program(process, log)
            finally:
                process.kill()


def stamp_of(file: Path) -> tuple[int, int] | None:
    """Changes when a shard is renamed into place."""
    try:
        status = file.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns


def make_shards(scene: Path, out: Path, options: list[str], task: Task) -> Iterator[int]:
    before = {shard: stamp_of(out / shard_name(shard)) for shard in task.shards}
    with generating(scene, out, [*options, f"--shard={task.index}/{task.count}"]) as program:
        ended = False
        while not ended:
            ended = program.has_ended(LOOK_EVERY)
            for shard, stamp in list(before.items()):
                if stamp_of(out / shard_name(shard)) not in (stamp, None):
                    del before[shard]
                    yield shard
        program.check()
    yield from before  # They were whole already.


def without_repeats(task: Task, total: int) -> Iterator[Task]:
    """Halves a task until few of each part's shards are made already."""
    if len(task.shards) >= (1 - TOLERATED_REPEATS) * len(range(task.index, total, task.count)):
        yield task
        return
    for index in (task.index, task.index + task.count):
        if shards := tuple(shard for shard in task.shards if shard % (2 * task.count) == index):
            yield from without_repeats(Task(index, 2 * task.count, shards), total)


def run(
    order: Order, task: Task, files: _cluster_files.SceneFiles
) -> Iterator[tuple[int, bytes | None]]:
    """Yields each shard's number and, unless it is in the driver's folder already, its content."""
    try:
        yield from deliver(order, task, files)
    except InputError as error:
        raise InputError(
            f"On {socket.gethostname()}: {error}\nIf berm generate takes this scene, see that "
            "every node has the same berm, and the scene's files at the same paths."
        ) from None


def deliver(
    order: Order, task: Task, files: _cluster_files.SceneFiles
) -> Iterator[tuple[int, bytes | None]]:
    in_place = not order.copy and _cluster_files.are_in_place(files)
    if in_place and os.access(order.out / order.token, os.W_OK):
        for shard in make_shards(order.scene, order.out, order.options, task):
            yield shard, None
        return
    with tempfile.TemporaryDirectory(prefix=order.token) as name:
        scene, out = order.scene, Path(name, "out")
        if not in_place:
            _cluster_files.unpack(files, Path(name, "files"))
            scene = _cluster_files.below(Path(name, "files"), scene)
        out.mkdir()
        (out / "manifest.json").write_text(order.manifest)
        for part in without_repeats(task, order.shards):
            for shard in make_shards(scene, out, order.options, part):
                yield shard, (out / shard_name(shard)).read_bytes()


def clear_away(token: str) -> None:
    """Removes the folders of tasks that were killed."""
    for folder in Path(tempfile.gettempdir()).glob(token + "*"):
        shutil.rmtree(folder, ignore_errors=True)
