"""Drawing, playing and exporting in Firefox and in WebKit, which is Safari's engine.

Playwright drives only its own builds of them, so the page drives itself: see other_browsers.js.
"""

import io
import json
import os
import shutil
import time
from base64 import b64decode
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import Image

import gnnviz
from tests.browser.pictures import count_colour
from tests.browser.stage import staged
from tests.conftest import PATIENCE_SECONDS


def firefox(stage, folder):
    # What it would ask of Mozilla goes to the stage, which is no proxy and refuses.
    settings = {"network.proxy.type": 1, "network.dns.disabled": True}
    settings |= {"network.proxy.failover_direct": False, "network.proxy.allow_bypass": False}
    for scheme in ("http", "ssl"):
        settings[f"network.proxy.{scheme}"] = "127.0.0.1"
        settings[f"network.proxy.{scheme}_port"] = stage.server_port
    # Processes and pages that the test has no use for.
    settings |= {"fission.autostart": False, "dom.ipc.processPrelaunch.enabled": False}
    settings |= {"browser.newtab.preload": False, "browser.newtabpage.enabled": False}
    settings |= {"termsofuse.bypassNotification": True, "browser.aboutwelcome.enabled": False}
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in settings.items())
    (folder / "user.js").write_text("".join(lines))
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    return [program, "--headless", "--no-remote", "--profile", folder]


def webkit(stage, folder):
    program = next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser"), None)
    return [shutil.which("xvfb-run"), "--auto-servernum", program, "--geometry=1280x800"]


def picture(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


@pytest.mark.parametrize("launcher", [firefox, webkit])
def test_a_view_is_drawn_played_and_exported(launcher, unavailable, tmp_path):
    with staged() as stage, (tmp_path / "log").open("wb") as log:
        if None in (command := launcher(stage, tmp_path)):
            unavailable(f"{launcher.__name__} is not installed. See docs/development.md.")
        stage.offer(gnnviz.train("karate", "gnn-linear", epochs=3).show("fixed-point")._payload)
        stage.files["/"] += b'<script type="module" src="other_browsers.js"></script>'
        own = os.environ | {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
        browser = psutil.Popen([*command, stage.address], env=own, stdout=log, stderr=log)
        deadline = time.monotonic() + PATIENCE_SECONDS
        try:
            while "/result" not in stage.received:
                waiting = browser.poll() is None and time.monotonic() < deadline
                assert waiting, (list(stage.received), (tmp_path / "log").read_text())
                time.sleep(0.05)
        finally:
            for process in (*browser.children(recursive=True), browser):
                with suppress(psutil.NoSuchProcess):
                    process.terminate()

    result = json.loads(stage.received["/result"])
    assert "error" not in result, result["error"]
    drawn, exported = picture(stage.received["/drawn"]), picture(stage.received["/png"])
    left, right = np.split(exported, [exported.shape[1] * 3 // 5], axis=1)
    for colour in np.unique(np.array(result["colours"], "<u4")).view("u1").reshape(-1, 4)[:, :3]:
        assert count_colour(drawn, colour) > 50
        assert count_colour(left, colour) > 200
    cells = picture(b64decode(result["cells"].partition(",")[2]))
    assert count_colour(right, cells[len(cells) // 2, -1]) > 2000
    assert count_colour(left[:80], (0, 0, 0)) > 100, "The title is missing."
    # WebKit on Linux has no encoder without GStreamer's further plugins, which are 80 packages.
    refused = "It could not be saved: This browser cannot record a video."
    assert result["video"] in ([True] if launcher is firefox else [True, refused])
    assert result["replayed"] == result["colours"]
