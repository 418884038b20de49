"""What the server refuses."""

import io
import os
import re
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path

import pytest
from PIL import Image

from shotseek import ShotseekError
from shotseek.web.guard import check_exposure
from tests.archives import build, film
from tests.clips import scene
from tests.web.servers import serving

TOKEN = "a-token-for-this-test"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Host": "localhost:9", "Origin": "http://localhost:9", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "elsewhere.invalid"}, 403),
        ({"Host": "localhost.elsewhere.invalid:9"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:10"}, 403),
        ({"Origin": "http://elsewhere.invalid"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_host_and_origin(server, headers, status):
    assert server.http.get("/media/poster?file=at-home", headers=headers).status_code == status
    assert server.http.post("/api/search", json={"text": "cat"}, headers=headers).status_code == status


def test_a_link_from_another_site_opens_the_front_page(server):
    answer = server.http.get("/", headers={"Sec-Fetch-Site": "cross-site"})
    assert answer.status_code == 200
    assert "default-src 'self'" in answer.headers["Content-Security-Policy"]


def test_media_is_served_by_id_only(server, demo):
    for route in ("video?file=", "poster?file=", "picture?file=", "picture?upload=", "clip?shot=", "thumbnail?shot="):
        for name in (demo.folder / "media/at-home.mp4", demo.folder / "examples/cat.jpg", "../../server.log"):
            assert server.http.get(f"/media/{route}{name}").status_code == 400
    assert server.http.get("/%2e%2e/server.py").status_code == 404


@pytest.mark.parametrize(("route", "length"), [("/api/uploads", 32_000_001), ("/api/search", 1_000_001)])
def test_a_large_body_is_refused_before_it_is_sent(server, route, length):
    connection = HTTPConnection(server.http.base_url.host, server.http.base_url.port, timeout=30)
    connection.request("POST", route, headers={"Content-Length": length})
    assert connection.getresponse().status == 413
    connection.close()


def test_a_body_must_state_its_length(server):
    assert server.http.post("/api/uploads", content=iter([b"a", b"b"])).status_code == 411


@pytest.mark.parametrize(
    "query",
    [
        {},
        {"text": "cat", "top": 1001},
        {"text": "cat", "right": ["nothing"]},
        {"text": "cat", "within": "nothing"},
        {"text": "cat", "within": "/tmp"},
        {"targets": [{}]},
        {"targets": [{"person": "No One"}]},
        {"targets": [{"examples": [{"source": {"file": "at-home", "time": 999}}]}]},
        {"targets": [{"examples": [{"source": {"file": "at-home"}, "box": [5000, 5000, 9, 9]}]}]},
        {"targets": [{"examples": [{"source": {"file": "at-home"}, "box": [5, 5, 0, 0]}]}]},
    ],
)
def test_a_bad_query_gets_one_line_and_is_not_saved(server, query):
    for route in ("/api/search", "/api/topics"):
        answer = server.http.post(route, json=query)
        assert answer.status_code in (400, 422)
        assert len(answer.text.splitlines()) == 1


def test_only_loopback_goes_without_a_token(cli, demo, tmp_path):
    for host in ("127.0.0.1", "::1", "LocalHost"):
        check_exposure(host, None)
    for host in ("", "0.0.0.0", "::", "192.0.2.1", "localhost.invalid"):
        check_exposure(host, TOKEN)
        with pytest.raises(ShotseekError, match="--token"):
            check_exposure(host, None)
    assert "16 or more" in cli("serve", "--index", demo.index, "--token", "short", status=1, cwd=tmp_path).stderr


def test_a_token_guards_every_route(demo, tmp_path):
    shutil.copytree(demo.index, tmp_path / "index")
    with serving(tmp_path, "--token", TOKEN) as server:
        routes = ("/", "/js/main.js", "/api/people", "/media/video?file=at-home")
        for route in (*routes, "/?token=wrong", "/?token=é"):
            assert server.http.get(route).status_code == 401
        assert server.http.get("/api/state", headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert server.http.get("/api/state", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
        entry = server.http.get(server.address)
        assert (entry.status_code, entry.headers["Location"]) == (303, "/")
        assert "HttpOnly" in entry.headers["Set-Cookie"]
        assert [server.http.get(route).status_code for route in routes] == [200] * len(routes)
        assert server.http.get("/api/state", headers={"Origin": "http://elsewhere.invalid"}).status_code == 403


def test_a_port_in_use_is_named(cli, server, demo, tmp_path):
    port = server.http.base_url.port
    assert f"port {port}" in cli("serve", "--index", demo.index, "--port", port, status=1, cwd=tmp_path).stderr


def test_another_account_on_this_machine_needs_the_token(server):
    if os.geteuid():
        pytest.skip("needs the superuser, to open a connection as another account")

    def status_for_another(path):
        connection = HTTPConnection("localhost")
        connection.sock = socket.socket()
        os.fchown(connection.sock.fileno(), 12345, -1)
        connection.sock.connect((server.http.base_url.host, server.http.base_url.port))
        connection.request("GET", path)
        with connection.sock:
            return connection.getresponse().status

    token = re.search(r"\?token=\S+", (server.folder / "server.log").read_text())[0]
    assert [status_for_another(path) for path in ("/api/library", f"/{token}")] == [401, 303]


def test_other_footage_at_a_files_path_is_never_shown_for_it(tmp_path):
    build(film(tmp_path / "a.mp4", 1), tmp_path / "index")
    routes = ("/media/video?file=a", "/media/clip?shot=a_1", "/media/picture?file=a", "/api/playback?shot=a_1")
    with serving(tmp_path) as server:
        assert {server.http.get(route).status_code for route in routes} == {200}
        film(tmp_path / "a.mp4", 2)
        assert all("not the file that was indexed" in server.http.get(route).text for route in routes)
        build(tmp_path / "a.mp4", tmp_path / "index")
        assert all("not the file that was indexed" in server.http.get(route).text for route in routes)
        assert {file["id"] for file in server.http.get("/api/library").json()["files"] if file["offline"]} == {"a"}


def test_a_huge_upload_is_decoded_by_one_request_at_a_time(demo, tmp_path):
    shutil.copytree(demo.index, tmp_path / "index")
    content = io.BytesIO()
    Image.fromarray(scene(1)).resize((12_000, 9_000), Image.Resampling.NEAREST).save(content, "PNG", compress_level=1)
    with serving(tmp_path) as server, ThreadPoolExecutor(8) as threads:
        upload = server.http.post("/api/uploads", content=content.getvalue()).json()["upload"]
        routes = [f"/media/picture?upload={upload}"] * 6 + [f"/api/example?upload={upload}"]
        assert {answer.status_code for answer in threads.map(server.http.get, routes)} == {200}
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]
    assert int(peak) * 1024 < 1.5e9
