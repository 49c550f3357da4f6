"""The app as it is deployed: installed away from the checkout, and as the Dockerfile starts it."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.browser.harness import ROOT, free_port, serving

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs gunicorn and a POSIX layout")


def run(*command, cwd=None):
    subprocess.run([str(part) for part in command], check=True, cwd=cwd)


def copy_of_product(folder, *extra):
    """The files that .dockerignore lets through, and `extra`."""
    folder.mkdir()
    for name in (*re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.M), *extra):
        if (ROOT / name).is_dir():
            shutil.copytree(
                ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        else:
            shutil.copy(ROOT / name, folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(source, tmp_path, visit):
    project = copy_of_product(tmp_path / "project", "pyproject.toml", "README.md")
    pip, alone = (sys.executable, "-m", "pip", "--quiet"), ("--no-deps", "--no-build-isolation")
    if source == "wheel":
        run(*pip, "wheel", *alone, "--wheel-dir", tmp_path, project)
        [package] = tmp_path.glob("*.whl")
    else:
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.org")
        for step in (("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "Test")):
            run("git", *step, cwd=project)
        package = f"git+{project.as_uri()}"
    site = tmp_path / "site"
    run(*pip, "install", *alone, "--target", site, package)
    assert (site / "analysis" / "data" / "licences" / "us-atlas.txt").exists()

    command = [site / "bin" / "epiloupe", "--port", "{port}"]
    with serving(command, tmp_path / "data", tmp_path, env={"PYTHONPATH": str(site)}) as (
        address,
        _,
    ):
        scan = visit(address)
        scan.choose("data.file", "New York")
        assert "significant clusters" in scan.showing("New York").text("headline")
    assert list((site / "analysis" / "scan" / "__pycache__").glob("*.nbi"))  # it ran from there


def test_the_dockerfiles_start_command_and_health_check(tmp_path, visit):
    port = free_port()
    dockerfile = (ROOT / "Dockerfile").read_text().replace("0.0.0.0", "127.0.0.1")
    health, start = map(
        json.loads, re.findall(r"CMD (\[.*\])", dockerfile.replace("8050", str(port)))
    )
    image = copy_of_product(tmp_path / "image")
    with serving([sys.executable, "-m", *start], tmp_path / "data", image, port) as (address, _):
        run(sys.executable, *health[1:])
        assert "Pender" in visit(address).text("finding")
