"""`berm cluster` on real Ray nodes that keep to loopback. Their GPUs are only numbers."""

import ipaddress
import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

ray = pytest.importorskip("ray")

import psutil  # noqa: E402 (Ray brings it.)
from ray.cluster_utils import Cluster  # noqa: E402

import berm  # noqa: E402
from berm import _cluster_files, _cluster_ray, _cluster_task, _program, cluster  # noqa: E402

SCENE = """format = 1
simulation.duration = 0.2
terrain = { soil = "sand-1", height_map = "../surveys/flat.asc", depth = 0.5 }
[body.blade]
shapes = [{ box = [0.04, 1, 0.4], position = [-0.02, 0, 0.2] }]
path = [{ time = 0, position = [1, 2, -0.1] }, { time = 2, position = [3, 2, -0.1] }]
tool.cutting_edge = [[0, -0.5, 0], [0, 0.5, 0]]
tool.top_edge = [[0, -0.5, 0.4], [0, 0.5, 0.4]]
tool.plate_normal = [1, 0, 0]
"""
# An episode that lasts long enough for its program to be caught at work.
LONG = ["simulation.duration=4"]
# Seconds. It only keeps a test that hangs from holding up the suite.
PATIENCE = 300


@pytest.fixture(scope="module", autouse=True)
def own_token():
    """Without it, Ray would leave one in the home folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(16))
        yield


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "surveys").mkdir()
    (tmp_path / "surveys/flat.asc").write_text(
        "ncols 4\nnrows 4\nxllcorner 0\nyllcorner 0\ncellsize 1\n" + "0 0 0 0\n" * 4
    )
    (tmp_path / "scenes").mkdir()
    (tmp_path / "scenes/cut.toml").write_text(SCENE)
    return tmp_path / "scenes/cut.toml"


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def plain_dataset(scene, episodes, overrides=()):
    out = scene.parent / f"plain-{episodes}"
    command = [_program.path(), "generate", scene, f"--episodes={episodes}", f"--out={out}"]
    subprocess.run([*command, *(f"--set={o}" for o in overrides)], check=True, capture_output=True)
    return contents(out)


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def freeze_programs(count, has_ended):
    """Stops the first `count` programs that tasks start below this process."""
    frozen = set()

    def caught_all():
        assert not has_ended()
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                words = process.cmdline()
                if words[:1] == [str(_program.path())] and "--threads=1" in words:
                    process.suspend()
                    frozen.add(process)
        return len(frozen) >= count

    wait_for(caught_all)
    return list(frozen)


def has_died(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


def test_bad_input_is_refused_before_ray_starts(scene, tmp_path, capsys):
    start = [str(scene), "--episodes=2", f"--out={tmp_path / 'data'}"]
    mistakes = {
        "--set=terrain.deep=1": '"depth"',
        "--episodes=0": "at least 1",
        f"--out={scene}": "--out",
        "--address=ray://127.0.0.1:10001": "on a node of the cluster",
    }
    for option, mend in mistakes.items():
        assert cluster.main([*start, option]) == 2
        assert mend in capsys.readouterr().err
    with pytest.raises(berm.InputError, match="seed"):
        cluster.generate(scene, 2, tmp_path / "data", seed=1)
    assert not ray.is_initialized()


def test_the_files_of_a_shipped_machine_travel_with_its_scene(tmp_path):
    scene = berm.scenes()["load"]
    _cluster_files.unpack(_cluster_files.gather(scene, []), tmp_path)
    copy = berm.Simulation(_cluster_files.below(tmp_path, scene))
    assert copy.state_hash(0) == berm.Simulation(scene).state_hash(0)


def test_a_node_that_cannot_see_the_folder_sends_its_shards(scene, tmp_path):
    expected = plain_dataset(scene, 1)
    manifest = json.dumps({**json.loads(expected["manifest.json"]), "shards": []})
    order = _cluster_task.Order(scene, ["--episodes=1"], tmp_path, 1, "unseen", False, manifest)
    files = _cluster_files.gather(scene, [])
    shutil.rmtree(tmp_path / "surveys")
    sent = list(_cluster_task.run(order, _cluster_task.Task(0, 1, (0,)), files))
    assert sent == [(0, expected["shard-000000.h5"])]


def test_a_node_with_a_folder_of_its_own_repeats_few_shards():
    task = _cluster_task.Task(1, 3, tuple(range(61, 100, 3)))
    parts = _cluster_task.without_repeats(task, 100)
    made = [shard for part in parts for shard in range(part.index, 100, part.count)]
    assert set(made) >= set(task.shards)
    assert len(made) <= len(task.shards) * 4 / 3


def test_ray_on_one_machine_keeps_to_loopback_and_ctrl_c_leaves_no_process(scene, tmp_path):
    out = tmp_path / "data"
    options = ["--episodes=1", f"--out={out}", "--cpus-per-task=1", "--backend=cpu"]
    command = [sys.executable, "-m", "berm", "cluster", scene, *options, "--set", *LONG]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as driver:
        try:
            freeze_programs(1, lambda: driver.poll() is not None)
            family = psutil.Process(driver.pid).children(recursive=True)
            sockets, scripts = [], []
            for process in [psutil.Process(driver.pid), *family]:
                with suppress(psutil.NoSuchProcess):
                    sockets += process.net_connections()
                    scripts += [Path(word).name for word in process.cmdline()]
        finally:
            driver.send_signal(signal.SIGINT)
        errors = driver.communicate(timeout=PATIENCE)[1]
    hosts = {end.ip.removeprefix("::ffff:") for s in sockets for end in (s.laddr, s.raddr) if end}
    assert hosts
    assert all(ipaddress.ip_address(host).is_loopback for host in hosts), hosts
    assert "dashboard.py" not in scripts
    assert driver.returncode == 1
    assert "Interrupted" in errors
    wait_for(lambda: all(map(has_died, family)))
    assert not list(out.glob(".berm-cluster*"))


class TestOnTwoNodes:
    @pytest.fixture(scope="class")
    @staticmethod
    def nodes():
        with _cluster_ray.loopback_only(), pytest.MonkeyPatch.context() as patch:
            patch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
            nodes = Cluster()
            try:
                for count in (1, 2):
                    nodes.add_node(
                        num_cpus=count,
                        num_gpus=count,
                        resources={"TPU": 0},
                        include_dashboard=False,
                    )
                yield nodes
            finally:
                nodes.shutdown()

    def test_each_gpu_gets_a_task_and_lost_tasks_run_again(self, nodes, scene, tmp_path, caplog):
        def kill_a_program_a_worker_and_a_node():
            programs = freeze_programs(3, lambda: bool(returned))
            raylets = [program.parent().parent() for program in programs]
            gpus = [program.environ()["CUDA_VISIBLE_DEVICES"] for program in programs]
            by_node = sorted(zip(map(raylets.count, raylets), gpus, programs, strict=True), key=str)
            by_node[0][2].parent().kill()
            by_node[1][2].kill()
            nodes.remove_node(next(iter(nodes.worker_nodes)), allow_graceful=True)
            return by_node

        returned = []
        with ThreadPoolExecutor(1) as pool:
            killing = pool.submit(kill_a_program_a_worker_and_a_node)
            try:
                cluster.generate(scene, 3, tmp_path / "data", address=nodes.address, overrides=LONG)
            finally:
                returned.append(True)
        seen = killing.result()
        assert [(on_its_node, gpu) for on_its_node, gpu, _ in seen] == [
            (1, "0"),
            (2, "0"),
            (2, "1"),
        ]
        assert all(has_died(program) for *_, program in seen)
        assert caplog.text.count("was lost") >= 3
        assert contents(tmp_path / "data") == plain_dataset(scene, 3, LONG)

    def test_nodes_need_share_no_files_and_a_second_call_resumes(self, nodes, scene, tmp_path):
        out, pairs = tmp_path / "data", ["dataset.episodes_per_shard=2"]
        options = {"address": nodes.address, "overrides": pairs, "backend": "cpu", "copy": True}
        cluster.generate(scene, 5, out, **options)
        assert contents(out) == plain_dataset(scene, 5, pairs)

        kept = (out / "shard-000000.h5").stat().st_ino
        os.truncate(out / "shard-000001.h5", 100)
        (out / ".berm-cluster-of-a-killed-driver").touch()
        reports = []
        cluster.generate(scene, 7, out, **options, progress=lambda *report: reports.append(report))
        assert (reports[0], reports[-1], len(reports)) == ((2, 7), (7, 7), 4)
        assert (out / "shard-000000.h5").stat().st_ino == kept
        assert contents(out) == plain_dataset(scene, 7, pairs)

    def test_a_node_that_reads_another_scene_is_not_tried_again(self, nodes, scene, caplog):
        def lose_the_survey(_done, _total):
            shutil.rmtree(scene.parent.parent / "surveys", ignore_errors=True)

        with pytest.raises(berm.InputError, match=r"(?s)flat\.asc.*every node"):
            cluster.generate(
                scene, 1, scene.parent / "data", address=nodes.address, progress=lose_the_survey
            )
        assert "was lost" not in caplog.text

    def test_a_task_with_no_retries_left_ends_the_job(self, nodes, scene, tmp_path):
        returned = []
        options = {"address": nodes.address, "overrides": LONG, "backend": "cpu", "retries": 0}
        with ThreadPoolExecutor(1) as pool:
            pool.submit(lambda: freeze_programs(1, lambda: bool(returned))[0].kill())
            try:
                with pytest.raises(RuntimeError, match="signal 9"):
                    cluster.generate(scene, 1, tmp_path / "data", cpus_per_task=1, **options)
            finally:
                returned.append(True)
