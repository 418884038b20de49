import ast
import importlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
MAY_IMPORT = {
    "common": set(),
    "features": {"common"},
    "indexer": {"common", "features"},
    "search": {"common", "features", "indexer"},
    "eval": {"common"},
}


def imports_of(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{file} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_run_one_way(layer):
    used = {
        name.split(".")[1]
        for file in (ROOT / layer).rglob("*.py")
        for name in imports_of(file)
        if name.startswith("shotseek.")
    }
    assert layer in used
    assert used <= MAY_IMPORT[layer] | {layer}


def dotted_name(file):
    """As a tuple, without the leading "shotseek"."""
    return file.relative_to(ROOT).with_suffix("").parts[file.is_relative_to(ROOT / "app") :]


def imports_within(package):
    """For each module or sub-package directly in a package, the others there that it imports."""
    prefix = dotted_name(package)
    members = {path.stem for path in package.iterdir()}
    imported = defaultdict(set)
    for file in package.rglob("*.py"):
        member = dotted_name(file)[len(prefix)]
        for name in imports_of(file):
            top, *parts = name.split(".")
            if top == "shotseek" and tuple(parts[: len(prefix)]) == prefix:
                imported[member] |= members.intersection(parts[len(prefix) :][:1]) - {member}
    return imported


PACKAGES = [file.parent for layer in ("app", *MAY_IMPORT) for file in sorted((ROOT / layer).rglob("__init__.py"))]


@pytest.mark.parametrize("package", PACKAGES, ids=lambda package: package.relative_to(ROOT).as_posix())
def test_imports_within_a_package_have_no_cycle(package):
    try:
        TopologicalSorter(imports_within(package)).prepare()
    except CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))


def test_the_search_for_cycles_sees_sub_packages():
    assert "storage" in imports_within(ROOT / "indexer")["building"]
    assert "scoring" in imports_within(ROOT / "search")["ranking"]
    assert "exports" in imports_within(ROOT / "app")["web"]


BENCHMARKS = sorted(file.relative_to(ROOT).with_suffix("") for file in (ROOT / "benchmarks").rglob("*.py"))


@pytest.mark.parametrize("name", [".".join(path.parts) for path in BENCHMARKS])
def test_every_benchmark_can_be_imported(name):
    assert importlib.import_module(name).__doc__


def loaded_by(code):
    script = f"{code}\nimport sys\nprint(*sys.modules)"
    return set(
        subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout.split()
    )


def test_help_loads_nothing_heavy():
    loaded = loaded_by("import shotseek.cli.main")
    assert "typer" in loaded
    assert not loaded & {"numpy", "cv2", "av", "faiss", "fastapi"}


def test_indexing_and_searching_load_no_reference_method(demo, tmp_path):
    picture, index = str(demo.folder / "examples/astronaut.jpg"), str(tmp_path / "index")
    loaded = loaded_by(
        f"import shotseek as s; s.build_index({picture!r}, {index!r}); s.Index({index!r}).find({picture!r})"
    )
    assert "shotseek.indexer.clustering.c1c" in loaded
    assert not [name for name in loaded if ".reference" in name and name.startswith("shotseek")]
    assert not loaded & {"sklearn", "torch"}


def test_the_command_line_reference_names_every_command_and_option():
    made = subprocess.run(
        [sys.executable, ROOT / "docs/make_cli_reference.py"], check=True, capture_output=True, text=True
    )
    kept = (ROOT / "docs/cli.md").read_text()
    # Not the whole text, whose layout is Typer's and changes with its version.
    assert re.findall(r"^## .*|^  --[\w-]+", kept, re.M) == re.findall(r"^## .*|^  --[\w-]+", made.stdout, re.M)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("wheel") / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "demo", "*.egg-info", "__pycache__"))
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", source.parent, source]
    subprocess.run(build, check=True, capture_output=True)
    return next(source.parent.glob("*.whl"))


def test_the_wheel_holds_every_module_and_static_file(wheel):
    wanted = {
        f"shotseek/{file.relative_to(ROOT / 'app' if folder == 'app' else ROOT).as_posix()}"
        for folder in ("app", *MAY_IMPORT)
        for file in (ROOT / folder).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name} == wanted


def test_the_wheel_works_away_from_the_checkout_beside_a_users_own_eval_py(wheel, demo, tmp_path):
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    (tmp_path / "eval.py").write_text("raise SystemExit('shadowed')")
    # Without the site module, the editable install is out of sight; only the dependencies are on the path.
    places = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])

    def shotseek(*arguments):
        command = [sys.executable, "-S", "-c", "from shotseek.cli.main import run; run()", *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": places}, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    shotseek("index", demo.folder / "media/at-home.mp4")
    shotseek("search", demo.topics, "--out", "run")
    assert "map                   \t6\t1.0000" in shotseek("eval", "-q", demo.folder / "qrels.txt", "run")
