"""Each route of the web app, with its name and the function that asks a real server for it."""

from functools import partial
from subprocess import DEVNULL, PIPE, Popen

import httpx

from benchmarks.interfaces.inputs import Input
from benchmarks.judged import SHOTSEEK
from shotseek.search.examples.loading import load_example


def routes(on: Input):
    command = [SHOTSEEK, "serve", "--index", on.index, "--port", "0"]
    with Popen(command, cwd=on.folder, stdout=PIPE, stderr=DEVNULL, text=True) as server:
        try:
            address = []
            yield "`serve`, until ready", lambda: address.append(server.stdout.readline().strip())
            with httpx.Client(base_url=address[0], timeout=None, trust_env=False) as client:
                yield from _requests(client, on)
        finally:
            server.terminate()


def _requests(client: httpx.Client, on: Input):
    def ask(method: str, route: str, **options):
        return client.request(method, route, **options).raise_for_status()

    def get(route: str, **parameters):
        return f"`GET {route}`", partial(ask, "GET", route, params=parameters)

    def post(route: str, note: str = "", **options):
        return f"`POST {route}`{note}", partial(ask, "POST", route, **options)

    for kind, target in on.targets.items():
        example = target.examples[0]
        source = ask("POST", "/api/uploads", content=example.source.read_bytes()).json()
        query = {"targets": [{"type": kind, "examples": [{"source": source, "box": list(load_example(example).box)}]}]}
        yield post("/api/search", f", {kind}", json=query)
    yield post("/api/search.csv", f", {kind}", json=query)
    yield post("/api/topics", f", {kind}", json=query)
    yield post("/api/uploads", content=example.source.read_bytes() + b"\0")
    yield get("/api/example", **source)
    file = next(each["id"] for each in ask("GET", "/api/library").json()["files"] if not each["still"])
    shot = ask("GET", "/api/shots", params={"file": file}).json()["shots"][1]["shot"]
    first, second = (person["portrait"] for person in ask("GET", "/api/people", params={"top": 2}).json())
    yield post("/api/marks", json={"topic": "1", "grades": {shot: 1}})
    yield from map(get, ("/", "/api/state", "/api/library", "/api/people"))
    yield from (get(route, file=file) for route in ("/api/shots", "/media/poster", "/media/video"))
    yield from (get(route, shot=shot) for route in ("/api/playback", "/media/thumbnail", "/media/clip"))
    yield get("/media/picture", file=file, time=5)
    yield get("/media/face", track=first)
    yield get("/api/people/tracks", person=first)
    yield post("/api/people/name", json={"person": first, "name": "Emmy"})
    yield post("/api/people/merge", json={"people": [first, second]})
    yield post("/api/people/split", json={"tracks": [second]})
    yield post("/api/people/compare", json={"people": [first, second]})
    yield post("/api/people/undo", json={})
    yield get("/api/people/suggestions")
    yield get("/api/cast", file=file)
    yield post("/api/searches", json={"query": query})
    search = ask("POST", "/api/searches", json={"query": query}).json()["id"]
    yield "`GET /api/searches/ID/hits`", partial(ask, "GET", f"/api/searches/{search}/hits")
    marking = {"marks": {shot: {"grade": 1}}}
    yield "`POST /api/searches/ID/marks`", partial(ask, "POST", f"/api/searches/{search}/marks", json=marking)
    yield get("/api/searches")
    yield post("/api/bin/put", json={"item": {"id": "1", "shot": shot, "start": 1, "end": 4}})
    yield post("/api/bin/export", json={"suffix": ".xml"})
    yield post("/api/bin/clips", json={})
