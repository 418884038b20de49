import ast
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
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
