"""The viewer's controls and command line, worked over its socket as a page would."""

import html
import json
import math
import signal
import socket
import subprocess
import sys
import threading
import urllib.parse

import pytest
from viewer_scenes import FLAT

import berm

pytest.importorskip("viser")
import msgspec
import viser
from websockets.sync.client import connect

from berm.viewer import Viewer, main
from berm.viewer._live import Live
from berm.viewer._recording import read_recording
from berm.viewer._replay import Replay, verdict
from berm.viewer._rerun import Rerun
from berm.viewer._server import Server

PATIENCE = 120  # s. It only keeps a test that hangs from holding up the suite.


class Visitor:
    """Speaks to a server as its page does."""

    def __init__(self, server):
        self.server = server
        arrived = threading.Event()
        server.on_client_connect(lambda _: arrived.set())
        self.socket = connect(
            server.url.replace("http", "ws"),
            sock=socket.create_connection(("127.0.0.1", server.get_port())),
            subprotocols=[f"viser-v{viser.__version__}"],
            max_size=None,
            max_queue=1 << 20,
        )
        camera = {"wxyz": (1, 0, 0, 0), "fov": 1, "near": 1, "far": 9}
        places = {"position": (1, 1, 1), "look_at": (0, 0, 0), "up_direction": (0, 0, 1)}
        self.send("ViewerCameraMessage", **camera, **places, image_height=1, image_width=1)
        assert arrived.wait(PATIENCE)

    def send(self, kind, **fields):
        self.socket.send(msgspec.msgpack.encode({"type": kind, **fields}))

    def control(self, label):
        controls = self.server.gui._gui_input_handle_from_uuid.values()
        (found,) = (control for control in controls if control.label == label)
        return found

    def use(self, label, value=True):
        self.send("GuiUpdateMessage", uuid=self.control(label)._impl.uuid, updates={"value": value})

    def work(self, viewer, label, value=True):
        self.use(label, value)
        viewer.tick(PATIENCE)


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "scene.toml").write_text(FLAT)
    return tmp_path / "scene.toml"


@pytest.fixture
def server():
    server = Server("127.0.0.1", 0)
    yield server
    server.stop()


@pytest.fixture
def run(scene, tmp_path, run_berm):
    settings = ("--set", "terrain.soil=dirt-1", "--set", "output.report=false")
    result = run_berm("run", scene, "--out", tmp_path / "run", "--threads", 1, *settings)
    assert result.returncode == 0, result.stderr
    return tmp_path / "run"


def start(server, scene, worlds=1, **options):
    simulation = berm.Simulation(scene, worlds, "cpu", threads=1, **options)
    live = Live(server, simulation)
    live.page.pace.play(False)
    return simulation, live, Visitor(server)


def status(viewer):
    return viewer.page._status.content


def test_the_page_drives_a_joint_of_the_chosen_world_and_hands_it_back(server, scene):
    simulation, live, visitor = start(server, scene, 2)
    visitor.work(live, "World", 1)
    visitor.work(live, "push", "speed")
    visitor.work(live, "speed, m/s", -0.25)
    visitor.work(live, "Step")
    assert simulation.read("step").tolist() == [1, 1]
    assert simulation.read("joint_command")[:, 0].tolist() == [0.5, -0.25]

    visitor.work(live, "push", "position")
    visitor.work(live, "position, m", 0.1)
    live.advance(30, math.inf)
    assert simulation.read("joint_position")[1, 0] == pytest.approx(0.1, abs=1e-3)

    visitor.work(live, "All", "Release")
    visitor.work(live, "Step")
    assert simulation.read("joint_command")[:, 0].tolist() == [0.5, 0.5]


def test_the_page_drives_a_driveline_and_a_hinge_in_degrees(server):
    simulation, live, visitor = start(server, "load")
    (drive,) = simulation.drivelines
    (steering,) = (name for name in simulation.joints if name.endswith("steering"))
    for label, value in [(drive, "manual"), ("throttle", 0.6), ("brake", 0), ("gear", -1)]:
        visitor.work(live, label, value)
    visitor.work(live, steering, "position")
    visitor.work(live, "position, °", 10)
    visitor.work(live, "Step")
    assert simulation.read("driveline_command")[0, 0].tolist() == [0.6, 0, -1]
    command = simulation.read("joint_command")[0, simulation.joints.index(steering)]
    assert command == pytest.approx(math.radians(10))


def test_play_stops_where_the_episode_ends_and_reset_and_next_start_afresh(server, scene):
    simulation, live, visitor = start(server, scene, first_episode=4)
    fresh = simulation.state_hash()
    live.page.pace.play(True)
    live.advance(1000, math.inf)
    assert (simulation.read("step")[0], live.page.pace.playing) == (60, False)
    visitor.work(live, "Episode", "Reset")
    assert (simulation.read("episode")[0], simulation.state_hash()) == (4, fresh)
    visitor.work(live, "Episode", "Next")
    assert "Episode 5 · 0.00 s" in status(live)


def test_faults_are_shown_for_this_world_and_the_others(server, scene):
    simulation, live, visitor = start(server, scene, 3)
    simulation.set_speed("push", [math.nan, 0, math.nan])
    visitor.work(live, "Step")
    assert "&quot;push&quot; was NaN" in status(live)
    assert "Other worlds with a fault: 2<" in status(live)


def test_watching_changes_no_bit_and_a_paused_loop_waits_for_step(scene):
    watched, alone = (berm.Simulation(scene, 2, "cpu", threads=1) for _ in range(2))
    with Viewer(watched, 1, port=0) as viewer:
        visitor = Visitor(viewer._page.server)
        for _ in range(30):
            watched.step()
            viewer.update()
        visitor.use("Pause")
        assert viewer._page.inbox.act(PATIENCE)
        clicked = threading.Event()
        threading.Timer(0.2, lambda: (clicked.set(), visitor.use("Step"))).start()
        viewer.update()
        assert clicked.is_set()
        visitor.socket.close()
        viewer.update()  # With no page open, a pause does not hold.
    viewer.update()
    alone.step(30)
    assert watched.state_hash(1) == alone.state_hash(1)
    socket.create_server(("127.0.0.1", urllib.parse.urlsplit(viewer.url).port)).close()


def test_a_replay_reaches_any_step_within_its_memory_and_ends_as_recorded(run, scene):
    direct = berm.Simulation(scene, overrides={"terrain.soil": "dirt-1"}, threads=1)
    hashes = [direct.state_hash()]
    for _ in range(60):
        direct.step()
        hashes.append(direct.state_hash())
    memory = 2 * len(direct.snapshot().to_bytes())
    rerun = Rerun(read_recording(run, None), "cpu", memory)
    rerun.scout(math.inf)
    assert rerun.matches and not rerun.scene_changed
    assert 0 < rerun.snapshot_bytes <= memory
    for step in (60, 0, 45, 44, 30, 59):
        rerun.seek(step)
        assert rerun.world.simulation.state_hash() == hashes[step]
        assert step == 0 or len(rerun.world.frame().wedges) > 0


def test_a_changed_scene_is_told_of_and_its_name_stays_text(server, run, scene):
    moved = scene.with_name("<img src=x onerror=alert(1)>.toml")
    moved.write_text(FLAT.replace("speed = 0.5", "speed = 0.4"))
    rerun = Rerun(read_recording(run, None)._replace(scene=moved), "cpu")
    rerun.scout(math.inf)
    replay = Replay(server, rerun)
    replay.tick()
    assert "ends in another state" in status(replay)
    assert html.escape(f"{moved}, or a file that it names, has changed") in status(replay)
    assert "<img" not in status(replay)


def test_an_episode_of_a_dataset_replays_as_recorded(scene, tmp_path, run_berm):
    scene.write_text(FLAT.replace("speed = 0.5", "speed = { uniform = [0.3, 0.6] }"))
    result = run_berm("generate", scene, "--episodes", 3, "--seed", 7, "--out", tmp_path / "data")
    assert result.returncode == 0, result.stderr
    rerun = Rerun(read_recording(tmp_path / "data", 2), "cpu")
    rerun.scout(math.inf)
    assert rerun.world.read("episode") == 2
    assert "bit for bit" in verdict(rerun)[0][1]
    with pytest.raises(berm.InputError, match=r"no episode 3\. It lists 3, from 0 to 2"):
        read_recording(tmp_path / "data", 3)


def test_an_episode_with_a_fault_replays_up_to_it(scene, tmp_path, run_berm):
    scene.write_text(FLAT.replace("speed = 0.5, max_effort = 1e6", "effort = [[0.3, 1e11]]"))
    result = run_berm("generate", scene, "--episodes", 1, "--out", tmp_path / "data")
    assert result.returncode == 0, result.stderr
    rerun = Rerun(read_recording(tmp_path / "data", None), "cpu")
    rerun.scout(math.inf)
    assert (rerun.matches, rerun.steps) == (True, 0.3 * 60)
    assert "had a fault" in verdict(rerun)[-1][1]


def test_the_command_serves_on_loopback_gives_its_verdict_and_ends_on_ctrl_c(run):
    command = [sys.executable, "-m", "berm", "view", run, "--port", "0"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert "Open http://127.0.0.1:" in process.stderr.readline()
            assert "bit for bit" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=PATIENCE) == ("", "")
            assert process.returncode == 0
        finally:
            process.kill()


def test_bad_input_gets_status_2_and_says_what_to_mend(run, scene, tmp_path, capsys):
    def refused(*arguments):
        assert main([str(argument) for argument in arguments]) == 2
        return capsys.readouterr().err

    assert "nothing.toml" in refused(tmp_path / "nothing.toml")
    assert "neither the summary.json" in refused(tmp_path)
    assert "terrain.soil" in refused(scene, "--set", "terrain.soil=cheese")
    assert "worlds" in refused(scene, "--worlds", 0)
    assert "no IP address" in refused(scene, "--host", "my laptop")
    assert "65535" in refused(scene, "--port", 70000)
    assert "no --set" in refused(run, "--set", "terrain.soil=sand-1")
    assert "a run of episode 0" in refused(run, "--episode", 3)

    file = run / "summary.json"
    summary = json.loads(file.read_text())
    for change, message in [
        ({"format": 2}, "format 2"),
        ({"steps": -1}, "steps is not"),
        ({"overrides": [3]}, "overrides is not"),
        ({"state_hash": "xyz"}, "state_hash is not"),
        ({"scene_file": str(tmp_path / "gone.toml")}, "--scene FILE"),
    ]:
        file.write_text(json.dumps(summary | change))
        assert message in refused(run)
    file.write_text(json.dumps(summary)[:50])
    assert "summary.json is damaged" in refused(run)


def test_a_taken_port_gives_way_to_the_next(server):
    second = Server("localhost", server.get_port())
    second.stop()
    assert second.get_port() > server.get_port()


@pytest.mark.filterwarnings("error")
def test_another_address_than_loopback_brings_a_warning_before_anything_listens():
    with pytest.raises(UserWarning, match="no password"):
        Server("0.0.0.0", 0)


def test_no_page_can_open_a_share_tunnel(server, monkeypatch):
    tunnels = []
    monkeypatch.setattr("viser._viser.ViserTunnel", lambda *where: tunnels.append(where))
    visitor = Visitor(server)
    heard = threading.Event()
    server.gui.add_button("After").on_click(lambda _: heard.set())
    visitor.send("ShareUrlRequest")
    visitor.use("After")
    assert heard.wait(PATIENCE)
    server._thread_executor.shutdown()
    assert tunnels == []
