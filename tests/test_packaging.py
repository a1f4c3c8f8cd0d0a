"""Installed away from the checkout, evshell still finds its grammar and its knowledge bases."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# Almond's Captain's problem: 0 to 6 days late.
PUBLISHED_BEL = [0.0432, 0.06912, 0.04032, 0.02304, 0.00864, 0, 0]
PUBLISHED_PL = [0.4592, 0.73336, 0.64144, 0.44992, 0.214, 0.02, 0]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(source):
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", cwd=source)
    return shutil.move(next(source.glob("dist/*.whl")), source.parent)


def git_url(source):
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Snapshot"]):
        run("git", *settings, *step, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_installed_copy_prints_the_captains_intervals(package, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(
        ROOT, source, symlinks=True, ignore=shutil.ignore_patterns(".*", "__py*", "dist")
    )
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
    run(sys.executable, "-m", "pip", "install", *offline, "--target", site, package(source))
    shutil.rmtree(source)

    away = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    home = run(sys.executable, "-c", "import evshell; print(evshell.__file__)", **away)
    assert Path(home.strip()).is_relative_to(site)
    results = json.loads(run(site / "bin/evshell", "query", "captain", "--json", **away))["results"]
    assert [row["bel"] for row in results] == pytest.approx(PUBLISHED_BEL, abs=1e-9)
    assert [row["pl"] for row in results] == pytest.approx(PUBLISHED_PL, abs=1e-9)
