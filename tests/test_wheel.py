"""The wheel, built from a copy of the sources and installed where it cannot see them."""

import json
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.stress.team import article_on, wait_until_past
from tests.terminal import Terminal

ROOT = Path(__file__).parent.parent
PACKAGES = ("core", "tui")
PIP = [sys.executable, "-m", "pip"]
ALONE = ["--quiet", "--no-deps", "--no-index"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    copy = tmp_path_factory.mktemp("sources")
    for name in PACKAGES:
        shutil.copytree(ROOT / name, copy / name, symlinks=True)
    for name in ("pyproject.toml", "README.md", "LICENSE", "keybindings.toml"):
        shutil.copy(ROOT / name, copy)
    subprocess.run([*PIP, "wheel", *ALONE, "--no-build-isolation", "."], cwd=copy, check=True)
    (built,) = copy.glob("*.whl")
    return built


@pytest.fixture
def installed(wheel, tmp_path):
    """The command, in an environment that borrows our dependencies but not our nightdesk."""
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    install = [*PIP, "--python", home / "bin/python", "install", *ALONE, "--no-compile", wheel]
    subprocess.run(install, check=True)
    (packages,) = home.glob("lib/*/site-packages")
    # Python skips the .pth files of a folder that is added so, and with them an editable install.
    ours = [folder for folder in sys.path if Path(folder).name == "site-packages"]
    (packages / "borrowed.pth").write_text("\n".join(ours))
    return home / "bin/nightdesk"


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    sources = {
        f"nightdesk/{each.relative_to(ROOT)}"
        for name in PACKAGES
        for each in (ROOT / name).rglob("[!.]*")
        if each.is_file() and "__pycache__" not in each.parts
    }
    with ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if name.startswith("nightdesk/")} == sources


def test_the_installed_wheel_runs_a_night(installed, tmp_path, monkeypatch):
    def run(*words):
        return subprocess.check_output([installed, *words], text=True)

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # compile once, not four times
    Path("nightdesk.toml").write_text("double_coded_share = 0\nblank_share = 0\n")
    protest = {"date": "2026-03-13", "city": "Dayton", "region": "OH", "country": "US"}
    protest["tags"] = ["Education", "For greater funding"]
    record = {"title": "A march", "text": "This is fiction.", "protests": [protest]}
    Path("night.jsonl").write_text(json.dumps(record))

    assert "1 new" in run("import", "night.jsonl")
    run("prepare", "--no-models")
    with Terminal([installed, "--coder", "ana"]) as terminal:
        terminal.wait_for("Enter confirm")
        article = article_on(terminal)
        terminal.send("#4321\r")
        terminal.wait_for("4,321")
        terminal.send("k")
        terminal.pause()
        terminal.send("\r")
        wait_until_past(terminal, article)
    (row,) = run("export", "--format", "protests-csv", "-").splitlines()[1:]
    assert "Dayton" in row and "4321" in row
