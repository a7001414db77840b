"""The command `berm view`."""

from __future__ import annotations

import argparse
import contextlib
import sys
import time
import warnings
from collections.abc import Sequence
from pathlib import Path

from berm import InputError, Simulation, _core
from berm.viewer._live import Live
from berm.viewer._page import FRAME
from berm.viewer._recording import read_recording
from berm.viewer._replay import Replay, verdict
from berm.viewer._rerun import Rerun
from berm.viewer._server import HOST, PORT, Server

BAD_INPUT = 2  # The exit status.


def main(argv: Sequence[str] | None = None) -> int:
    """Runs `berm view` with these arguments until Ctrl-C, and returns its exit status."""
    options = _parser().parse_args(argv)
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: _say(f"berm: warning: {message}")
        try:
            source = _open_folder(options) if options.what.is_dir() else _open_scene(options)
            server = Server(options.host, options.port)
        except (InputError, OSError) as error:
            _say(f"berm: {error}")
            return BAD_INPUT
    try:
        with contextlib.suppress(KeyboardInterrupt):
            _serve(server, source)
    finally:
        server.stop()
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="berm view", description="Drive a scene in the browser, or replay a run or a dataset."
    )
    add = parser.add_argument
    add("what", type=Path, metavar="SCENE|FOLDER", help="a scene, or a run's or dataset's folder")
    add("--episode", type=int, metavar="N", help="the episode to show (the first)")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="override a scene's key")
    add("--worlds", type=int, metavar="N", help="how many of a scene's episodes run at once (1)")
    add("--scene", type=Path, metavar="FILE", help="where a folder's scene is, if it has moved")
    add("--backend", default="auto", metavar="B", help="auto, cuda, cpu or checked (auto)")
    add("--host", default=HOST, metavar="ADDRESS", help=f"the address to listen on ({HOST})")
    add("--port", type=int, default=PORT, metavar="N", help=f"the first port to try ({PORT})")
    return parser


def _open_scene(options: argparse.Namespace) -> Simulation:
    if options.scene is not None:
        raise InputError(f"--scene is for a replay, and {options.what} is no folder.")
    return Simulation(
        options.what,
        1 if options.worlds is None else options.worlds,
        options.backend,
        overrides=options.set,
        first_episode=options.episode or 0,
    )


def _open_folder(options: argparse.Namespace) -> Rerun:
    if options.set or options.worlds is not None:
        raise InputError(
            "A replay shows one episode as it was recorded, so it takes no --set or --worlds. "
            "To change something, view the scene itself."
        )
    recording = read_recording(options.what, options.episode)
    if options.scene is not None:
        recording = recording._replace(scene=_core.find_scene(options.scene))
    return Rerun(recording, options.backend)


def _serve(server: Server, source: Simulation | Rerun) -> None:
    viewer = Replay(server, source) if isinstance(source, Rerun) else Live(server, source)
    _say(f"Open {server.url} in a browser. Ctrl-C ends the viewer.")
    unjudged = source if isinstance(source, Rerun) else None
    next_frame = time.monotonic()
    while True:
        viewer.tick(next_frame - time.monotonic())
        # Frames keep their beat, but a late one is not made up for, nor an early one waited out.
        now = time.monotonic()
        next_frame = min(max(next_frame + FRAME, now), now + FRAME)
        if unjudged is not None and unjudged.matches is not None:
            _say(" ".join(text for _, text in verdict(unjudged)))
            unjudged = None


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
