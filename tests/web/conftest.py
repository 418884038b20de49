import shutil

import cv2
import pytest
from playwright.sync_api import expect, sync_playwright

import shotseek
from tests import clips
from tests.web.servers import MARKUP, OTHER_NAME, serving

PATIENCE = 30_000  # milliseconds; other tests may have the cores
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def server(demo, tmp_path_factory):
    """Serves a copy of the demo's index."""
    folder = tmp_path_factory.mktemp("served")
    shutil.copytree(demo.index, folder / "index")
    with serving(folder) as running:
        yield running


@pytest.fixture
def folder(demo, tmp_path):
    """With a copy of the demo's index, for a test that starts servers of its own."""
    shutil.copytree(demo.index, tmp_path / "index")
    return tmp_path


@pytest.fixture(scope="session")
def odd_server(tmp_path_factory):
    """Serves an AVI with markup in its name and subtitles, a shot of 70 s, a still, and a file that was skipped."""
    folder = tmp_path_factory.mktemp("odd")
    (media := folder / "media").mkdir()
    clips.write_video(media / f"{MARKUP}.avi", clips.pan(1, 50) + clips.numbered(50), codec="mpeg4")
    (media / f"{MARKUP}.vtt").write_text("WEBVTT\n\n00:03.000 --> 00:03.800\nwalrus &lt;img src=x&gt; & co\n")
    clips.write_video(media / "long.mkv", [clips.scene(2)] * 70, rate=1)
    cv2.imwrite(str(media / "still.png"), clips.scene(3))
    (media / f"broken {MARKUP}.mp4").write_text("no video")
    shotseek.build_index(media, folder / "index", jobs=1)
    with serving(folder) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=[f"--host-resolver-rules=MAP {OTHER_NAME} 127.0.0.1"]
        )


@pytest.fixture
def page(browser):
    """A fresh tab, in which no script may fail and nothing may break the content security policy."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        tab = context.new_page()
        tab.set_default_timeout(PATIENCE)
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        yield tab
    assert not faults
