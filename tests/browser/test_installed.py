"""The app as it is deployed: installed away from the checkout, and as the Dockerfile starts it."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.browser.harness import ROOT, free_port, serving

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs gunicorn and a POSIX layout")
PIP, ALONE = (sys.executable, "-m", "pip", "--quiet"), ("--no-deps", "--no-build-isolation")


def run(*command, cwd=None):
    subprocess.run([str(part) for part in command], check=True, cwd=cwd)


def copy_of_product(folder, *extra, without="__pycache__"):
    """The files that .dockerignore lets through, and `extra`."""
    folder.mkdir()
    for name in (*re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.M), *extra):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns(without))
        else:
            shutil.copy(ROOT / name, folder)
    return folder


def installed(package, site):
    """The content of each file, but for pip's records."""
    run(*PIP, "install", *ALONE, "--no-compile", "--target", site, package)
    files = (each for each in site.rglob("*") if each.is_file() and "dist-info" not in str(each))
    return {each.relative_to(site): each.read_bytes() for each in files}


def test_installed_outside_the_checkout(tmp_path, visit):
    project = copy_of_product(tmp_path / "project", "pyproject.toml", "README.md")
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    for step in (("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "Test")):
        run("git", *step, cwd=project)
    run(*PIP, "wheel", *ALONE, "--wheel-dir", tmp_path, project)
    [wheel], site = tmp_path.glob("*.whl"), tmp_path / "site"
    assert installed(wheel, site) == installed(f"git+{project.as_uri()}", tmp_path / "from-git")
    assert (site / "analysis" / "data" / "licences" / "us-atlas.txt").exists()

    # With their sources' dates, the compiled kernels serve there too.
    for compiled in (ROOT / "analysis").rglob("*.nbi"):
        folder = compiled.parents[1].relative_to(ROOT)
        source = folder / f"{compiled.name.split('.')[0]}.py"
        shutil.copystat(ROOT / source, site / source)
        (site / folder / "__pycache__").mkdir(exist_ok=True)
        for each in compiled.parent.glob(f"{compiled.stem}*"):
            shutil.copy(each, site / folder / "__pycache__")

    command = [site / "bin" / "epiloupe", "--port", "{port}"]
    env = {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": ""}
    with serving(command, tmp_path / "data", tmp_path, env=env) as (address, _):
        scan = visit(address)
        scan.choose("data.file", "New York")
        assert "significant clusters" in scan.showing("New York").text("headline")
    assert list((site / "analysis" / "scan").rglob("*.pyc"))  # it ran from there


def test_the_dockerfiles_start_command_and_health_check(tmp_path, visit):
    port = free_port()
    dockerfile = (ROOT / "Dockerfile").read_text().replace("0.0.0.0", "127.0.0.1")
    health, start = map(
        json.loads, re.findall(r"CMD (\[.*\])", dockerfile.replace("8050", str(port)))
    )
    image = copy_of_product(tmp_path / "image", without="*.pyc")  # the kernels stay compiled
    with serving([sys.executable, "-m", *start], tmp_path / "data", image, port) as (address, _):
        run(sys.executable, *health[1:])
        assert "Pender" in visit(address).text("finding")
