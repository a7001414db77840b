"""The viewer in a real browser: Chromium, headless, with software WebGL."""

import contextlib
import io
import math
import shutil
import threading

import numpy as np
import pytest
from viewer_scenes import FLAT

import berm

pytest.importorskip("viser")
pytest.importorskip("playwright")
import imageio.v3
from playwright.sync_api import sync_playwright

from berm.viewer._live import Live
from berm.viewer._recording import Recording
from berm.viewer._replay import Replay
from berm.viewer._rerun import Rerun
from berm.viewer._server import Server

CHROMIUM = shutil.which("chromium")
FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE = 300_000  # ms. It only keeps a test that hangs from holding up the suite.
SIZE = {"width": 800, "height": 400}
CANVAS = {"x": 310, "y": 0, "width": 160, "height": 400}  # Between the two panels.


@contextlib.contextmanager
def serving(kind, source):
    """Paused, since software WebGL takes long over each picture."""
    server = Server("127.0.0.1", 0)
    viewer = kind(server, source)
    viewer.page.pace.play(False)
    # Close up and from above, since the canvas is small.
    middle = -np.array(viewer.page.layout.origin)
    server.initial_camera.position = np.add(middle, (-1.0, -0.5, 4.0))
    server.initial_camera.look_at = middle
    done = threading.Event()

    def loop():
        while not done.is_set():
            viewer.tick(0.05)

    thread = threading.Thread(target=loop)
    thread.start()
    try:
        yield server.url
    finally:
        done.set()
        thread.join()
        server.stop()


def field(page, label):
    return page.locator("label", has_text=label).locator("xpath=../../..").locator("input:visible")


def wait_for_pixels(page, test):
    """Until a share of the canvas passes `test(red, green, blue)`."""
    for _ in range(10):
        pixels = imageio.v3.imread(io.BytesIO(page.screenshot(clip=CANVAS))).astype(int)
        if np.mean(test(*pixels[..., :3].transpose(2, 0, 1))) > 0.005:
            return
    pytest.fail(f"The canvas never showed {test.__name__}.")


def ground(red, green, blue):
    return (red > green) & (green > blue + 10) & (red < green + 25)


def blade(red, green, blue):
    return (blue > red + 25) & (blue < 180)


def cut(red, green, blue):
    return (red > green + 50) & (green < blue + 40)


@pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
def test_the_page_shows_the_scene_drives_a_joint_and_scrubs_a_replay_offline(tmp_path):
    scene = tmp_path / "scene.toml"
    scene.write_text(FLAT.replace("[12.0, 6.0]", "[4.0, 4.0]"))
    simulation = berm.Simulation(scene, backend="cpu", threads=1)
    simulation.step(120)
    rerun = Rerun(Recording(scene, [], 0, 0, 0, 0, 120, simulation.state_hash(), False), "cpu")
    rerun.scout(math.inf)
    simulation.reset()
    errors, addresses = [], []

    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        with contextlib.closing(browser):
            page = browser.new_page(viewport=SIZE)
            page.set_default_timeout(PATIENCE)
            page.on("console", lambda line: line.type == "error" and errors.append(line.text))
            page.on("pageerror", lambda error: errors.append(str(error)))
            page.on("request", lambda request: addresses.append(request.url))
            page.on("websocket", lambda socket: addresses.append(socket.url))

            def visit(url):
                page.goto(f"{url}/?fixedDpr=0.3")
                # viser warns of software WebGL, over the picture.
                page.add_style_tag(content=".mantine-Notifications-root { display: none }")

            with serving(Live, simulation) as url:
                visit(url)
                page.get_by_text("Soil force, kN").wait_for()
                field(page, "push").click()
                page.get_by_role("option", name="speed").click()
                field(page, "speed, m/s").fill("-0.3")
                page.get_by_role("button", name="Step").click()
                page.get_by_text("0.02 s").wait_for()
                assert simulation.read("joint_velocity")[0, 0] == pytest.approx(-0.3, abs=1e-3)
                wait_for_pixels(page, ground)
                wait_for_pixels(page, blade)
                page.goto("about:blank")

            with serving(Replay, rerun) as url:
                visit(url)
                page.get_by_text("bit for bit").wait_for()
                page.get_by_role("slider").press("End")
                page.get_by_text("2.00 s").wait_for()
                assert rerun.step == 120
                wait_for_pixels(page, cut)
                page.goto("about:blank")

    assert errors == []
    local = ("http://127.0.0.1:", "ws://127.0.0.1:", "blob:http://127.0.0.1:", "data:")
    assert addresses and [url for url in addresses if not url.startswith(local)] == []
