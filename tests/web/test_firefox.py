"""The main flows in Firefox. Playwright drives only a build of its own, so these go through Mozilla's Marionette."""

import json
import shutil
import subprocess

import pytest
from marionette_driver import By
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

import shotseek
from shotseek.eval.qrels import read_qrels
from tests.archives import wait_for
from tests.web.servers import serving

PREFERENCES = {"marionette.port": 0, "media.autoplay.default": 0, "network.dns.disabled": True}


@pytest.fixture
def firefox(tmp_path):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs Firefox on the PATH")
    (profile := tmp_path / "profile").mkdir()
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port = profile / "MarionetteActivePort"
            driver = Marionette(port=int(wait_for(lambda: port.exists() and port.read_text())))
            driver.start_session()
            driver.timeout.implicit = 30
            yield driver
            driver.delete_session()
        finally:
            process.terminate()


def test_searching_playing_marking_saving_and_naming(firefox, folder, models):
    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, selector)

    def press(label):
        firefox.find_element(By.XPATH, f"(//button[normalize-space()='{label}'])[last()]").click()

    def shows(selector, text):
        script = "return document.querySelector(arguments[0])?.textContent ?? ''"
        wait_for(lambda: text in firefox.execute_script(script, [selector]), 30)

    with serving(folder) as server:
        firefox.navigate(server.address)
        find("input[name=words]").send_keys("garage", Keys.ENTER)
        find(".hit .screen").click()
        shows(".clock", "0:03.96")
        shows(".said[aria-current]", "garage")
        press("Add to bin")
        shows(".toast", "Added to the bin")
        press("Search from this frame")
        find(".marker")
        press("New search")
        shows(".results h1", "18 hits")
        find('.marks[data-shot="at-home_6"] .right').click()
        press("Save topic")
        find("dialog input").send_keys("the workshop", Keys.ENTER)
        shows(".toast", "Saved topic 1 with 1 mark")
        assert read_qrels(folder / "shotseek-qrels.txt")["1"]["at-home_6"].grade == 1
        firefox.execute_script("history.back()")
        shows(".results h1", "1 hit ")

        find("nav [data-page=bin]").click()
        shows(".select", "at-home.mp4")
        find("nav [data-page=people]").click()
        find(".name").send_keys("Eileen", Keys.TAB)
        shows(".bar", "1 named")
        assert shotseek.Index(folder / "index").people.ranked()[0].name == "Eileen"
        press("Undo")
        shows(".bar", "0 named")
