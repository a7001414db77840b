"""Makes a dataset on a Ray cluster. It is the same, byte for byte, as `berm generate` makes."""

import argparse
import json
import logging
import os
import secrets
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from berm import _cluster_files, _core, _extras
from berm._arguments import MOST_UINT64, whole_number
from berm._cluster_task import Order, generating
from berm._core import InputError
from berm._overrides import Overrides, settings

with _extras.naming_extras("berm.cluster"):
    from berm import _cluster_driver, _cluster_ray

__all__ = ["generate", "main"]

_BACKENDS = ("auto", "cuda", "cpu", "checked")
_TOKEN_PREFIX = ".berm-cluster-"
# Seconds between lines of progress, where they cannot be drawn over.
_LOG_EVERY = 30

_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())


def generate(
    scene: str | os.PathLike[str],
    episodes: int,
    out: str | os.PathLike[str],
    *,
    address: str | None = None,
    overrides: Overrides | None = None,
    seed: int | None = None,
    particles: bool = False,
    backend: str = "auto",
    worlds: int | None = None,
    cpus_per_task: int | None = None,
    retries: int = 3,
    copy: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> None:
    """Returns once `out` holds episodes 0 to `episodes` - 1, whole. Calling it again resumes.

    With no `address`, it uses the Ray that this process is connected to, or else starts one on this
    machine alone. `progress(done, total)` counts episodes. Bad input raises InputError, and other
    failures RuntimeError. docs/clusters.md explains the other arguments.
    """
    file, folder = _core.find_scene(scene).absolute(), _folder(out)
    chosen = settings(overrides)
    if seed is not None:
        chosen.append(f"simulation.seed={whole_number('seed', seed, MOST_UINT64)}")
    if particles:
        chosen.append("dataset.particles=true")
    if backend not in _BACKENDS:
        raise InputError(f"There is no back end {backend!r}. Give one of {', '.join(_BACKENDS)}.")
    episodes, retries = _at_least_one("episodes", episodes), whole_number("retries", retries)
    if cpus_per_task is not None:
        cpus_per_task = _at_least_one("cpus_per_task", cpus_per_task)
    options = [f"--episodes={episodes}", *(f"--set={setting}" for setting in chosen)]
    if worlds is not None:
        options.append(f"--worlds={_at_least_one('worlds', worlds)}")

    # A job with no shards checks the scene and the folder, and writes the manifest.
    _generate_here(file, folder, [*options, f"--shard={episodes}/{episodes + 1}"])
    for abandoned in folder.glob(_TOKEN_PREFIX + "*"):
        abandoned.unlink(missing_ok=True)
    manifest = _cluster_driver.read_manifest(folder)
    lengths = _cluster_driver.shard_lengths(manifest, episodes)
    missing = _cluster_driver.missing_shards(folder, manifest, lengths)
    total = sum(lengths)
    report = progress or (lambda _done, _total: None)
    report(total - sum(missing.values()), total)
    if missing:
        with _cluster_ray.connected(address), _token_in(folder) as token:
            share = _cluster_ray.share_out(backend, cpus_per_task)
            _log.info("Generating %d episodes. %s", sum(missing.values()), share)
            device = "cpu" if backend == "auto" and not share.gpus else backend
            for_tasks = [*options, f"--backend={device}", f"--threads={share.cpus}"]
            empty = json.dumps({**manifest, "shards": [], "damaged": []})
            order = Order(file, for_tasks, folder, len(lengths), token, copy, empty)
            files = _cluster_files.gather(file, chosen)
            driver = _cluster_driver.Driver(order, files, share, retries)
            driver.make(missing, lambda left: report(total - left, total))
    # This reads every shard against its checksum, and completes the manifest.
    _generate_here(file, folder, options)


def _folder(out: str | os.PathLike[str]) -> Path:
    if not os.fspath(out):
        raise InputError("out is empty. Name a folder for the dataset.")
    return Path(out).absolute()


def _at_least_one(what: str, value: int) -> int:
    number = whole_number(what, value)
    if number == 0:
        raise InputError(f"{what} is 0; it must be at least 1.")
    return number


def _generate_here(scene: Path, out: Path, options: list[str]) -> None:
    with generating(scene, out, [*options, "--backend=cpu"]) as program:
        for line in program.check():
            if "is damaged" in line:
                _log.warning("%s", line.removeprefix("berm: "))


@contextmanager
def _token_in(out: Path) -> Iterator[str]:
    """Makes a file by which a node can tell that it shares the folder."""
    token = out / (_TOKEN_PREFIX + secrets.token_hex(8))
    token.touch()
    try:
        yield token.name
    finally:
        token.unlink(missing_ok=True)


class _Progress:
    """One line that is drawn over on a terminal, and a line now and then anywhere else."""

    def __init__(self) -> None:
        self.on_terminal = sys.stderr.isatty()
        self._first: int | None = None
        self._start = self._shown = time.monotonic()

    def __call__(self, done: int, total: int) -> None:
        now = time.monotonic()
        if self._first is None:
            self._first = done
        elif not self.on_terminal and done < total and now - self._shown < _LOG_EVERY:
            return
        self._shown = now
        line = f"{100 * done // total:3}%  {done} of {total} episodes"
        if self._first < done < total:
            left = (now - self._start) * (total - done) / (done - self._first)
            line += f"  {timedelta(seconds=round(left))} left"
        # Any message that comes next starts at the margin, and clears the line.
        print(line, end="\033[K\r" if self.on_terminal else "\n", file=sys.stderr, flush=True)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="berm cluster", description="Generate a dataset on a Ray cluster.", allow_abbrev=False
    )
    add = parser.add_argument
    add("scene", metavar="SCENE", help="a scene file, or the name of one that comes with berm")
    add("--episodes", type=int, required=True, metavar="N", help="make episodes 0 to N - 1")
    add("--out", required=True, metavar="DIR", help="the dataset's folder, on this machine")
    add("--address", help="auto or HOST:PORT (default: start Ray on this machine alone)")
    add("--set", action="append", dest="overrides", metavar="KEY=VALUE", help="override a key")
    add("--seed", type=int, metavar="N", help="in place of the scene's")
    add("--particles", action="store_true", help="record the moving soil too")
    add("--backend", choices=_BACKENDS, default="auto", help="default: GPUs if there are any")
    add("--worlds", type=int, metavar="N", help="for each task (default: to fit)")
    add("--cpus-per-task", type=int, metavar="N", help="default: a GPU's share, or else 4")
    add("--retries", type=int, default=3, metavar="N", help="for each task (default: 3)")
    add("--copy", action="store_true", help="send scene and shards through Ray in any case")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """The command `berm cluster`. Returns its exit status."""
    arguments = vars(_parser().parse_args(argv))
    progress = _Progress()
    clear = "\033[K" if progress.on_terminal else ""
    messages = logging.StreamHandler()
    messages.setFormatter(logging.Formatter(clear + "%(message)s"))
    _log.addHandler(messages)
    _log.setLevel(logging.INFO)
    try:
        generate(**arguments, progress=progress)
        _log.info("%s holds all %d episodes.", arguments["out"], arguments["episodes"])
    except (InputError, RuntimeError, OSError) as error:
        _log.error("berm: %s", error)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        _log.error("berm: Interrupted. The finished shards are whole. Run the same again to go on.")
        return 1
    finally:
        _log.removeHandler(messages)
    return 0
