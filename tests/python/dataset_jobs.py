"""Runs `berm generate` on a small scene, and looks at the folders that it leaves."""

import contextlib
import json
import subprocess
import time
import zlib
from pathlib import Path

import berm

PROGRAM = Path(berm.__file__).parent / "bin" / "berm"
SCENE = Path(__file__).parents[1] / "dataset" / "push.toml"
EPISODES = 8
SHARDS = [f"shard-00000{number}.h5" for number in range(3)]
# Episodes of one step, for tests of many.
BRIEF = ["--set", "simulation.duration=0.01", "--set", "dataset={ channels = ['time'] }"]
PATIENCE = 600  # s


def command(out, *options, episodes=EPISODES, scene=SCENE):
    threads = [] if "--threads" in options else ["--threads", "1"]
    words = [PROGRAM, "generate", scene, "--episodes", episodes, "--out", out, *threads, *options]
    return [str(word) for word in words]


def generate(out, *options, status=0, before=None, **keywords):
    """Returns what the program said."""
    done = subprocess.run(
        command(out, *options, **keywords),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        preexec_fn=before,
        check=False,
    )
    assert (done.returncode, done.stdout) == (status, ""), done.stderr
    return done.stderr


@contextlib.contextmanager
def running(out, *options, stderr=subprocess.PIPE, **keywords):
    with subprocess.Popen(command(out, *options, **keywords), stderr=stderr, text=True) as job:
        try:
            yield job
        finally:
            job.kill()


def wait_for(path, job):
    deadline = time.monotonic() + PATIENCE
    while job.poll() is None and not path.exists() and time.monotonic() < deadline:
        time.sleep(0.002)
    assert path.exists()


def checksums(folder):
    return {path.name: f"{zlib.crc32(path.read_bytes()):08x}" for path in folder.iterdir()}


def inodes(folder):
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in folder.iterdir()}


def manifest_of(folder):
    return json.loads((folder / "manifest.json").read_text())


def flip_byte(path, place):
    data = bytearray(path.read_bytes())
    data[place] ^= 1
    path.write_bytes(data)
