"""A wheel, a git URL and a Procfile host's build each play from outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
PACKAGE_PATHS = [
    "bot",
    "config",
    "engine",
    "evaluation",
    "pyproject.toml",
    "README.md",
    "LICENSE",
    ".gitignore",
]


def run_command(*arguments, cwd, **variables):
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "HF_HOME")}
    environment |= {name: str(value) for name, value in variables.items()}
    result = subprocess.run(arguments, cwd=cwd, env=environment, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
    return result


def install_package(source, directory):
    """Return the scripts directory of a new environment with this one's dependencies and its own yesand."""
    pip = (sys.executable, "-m", "pip", "-q")
    if source == "wheel":
        run_command(*pip, "wheel", "--no-deps", "--wheel-dir", directory, CHECKOUT, cwd=directory)
        package = next(directory.glob("yesand-*.whl"))
    else:
        # A new repository holds the working tree, so that uncommitted changes are tested too.
        git = ("git", "--git-dir", directory / "source.git", "--work-tree", CHECKOUT)
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
        run_command("git", "init", "--bare", "source.git", cwd=directory)
        run_command(*git, "add", *PACKAGE_PATHS, cwd=CHECKOUT)
        run_command(*git, *identity, "commit", "-m", "Working tree", cwd=CHECKOUT)
        package = f"git+{(directory / 'source.git').as_uri()}"
    paths = {"base": directory / "env", "platbase": directory / "env"}
    venv.create(paths["base"], symlinks=os.name != "nt")
    scripts = sysconfig.get_path("scripts", "venv", paths)
    python = shutil.which("python", path=scripts)
    run_command(*pip, "--python", python, "install", "--no-deps", package, cwd=directory)
    Path(sysconfig.get_path("purelib", "venv", paths), "dependencies.pth").write_text(
        sysconfig.get_path("purelib")
    )
    return scripts


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_has_everything_it_needs(source, trained_home, tmp_path):
    shutil.copytree(trained_home / "actors", tmp_path / "home" / "actors")
    command = shutil.which("yesand", path=install_package(source, tmp_path))

    def run_yesand(*arguments):
        return run_command(command, *arguments, cwd=tmp_path, YESAND_HOME=tmp_path / "home").stdout

    for actor in ("improv", "modern"):
        assert (
            len(run_yesand("scene", "Is this seat taken?", "--lines", "3", "--actor", actor).splitlines())
            == 3
        )
    assert "Jurassic Park" in run_yesand("pun", "Jurassic Park")
    (tmp_path / "votes.csv").write_text("item,voter,mode,author,guess,boring\n1,v,blind,human,human,no\n")
    assert "100%" in run_yesand("eval", "report", "votes.csv")


@pytest.mark.skipif(os.name == "nt", reason="buildpacks run on Linux")
def test_after_post_compile_a_moved_application_neither_downloads_nor_trains(tmp_path):
    path = f"{install_package('wheel', tmp_path)}{os.pathsep}{os.environ['PATH']}"
    build = tmp_path / "build"
    build.mkdir()
    scenes = (f"A: Where is goat {n}?\nB: In barn {n}.\nA: Fetch goat {n}.\n" for n in range(100))
    (build / "goats.txt").write_text("\n".join(scenes))
    options = {"PATH": path, "YESAND_PROFILE": "light"}
    run_command(CHECKOUT / "bin" / "post_compile", cwd=build, TRAIN_CORPUS="goats.txt", **options)

    application = build.rename(tmp_path / "app")
    script = '. ./.profile.d/yesand.sh && yesand scene "Where is my goat?" --lines 3'
    result = run_command("sh", "-c", script, cwd=application, HF_HUB_OFFLINE=1, **options)
    assert (len(result.stdout.splitlines()), result.stderr) == (3, "")
