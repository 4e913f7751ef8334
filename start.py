"""Install what the course needs into .venv, and then:

python start.py             open the course in JupyterLab
python start.py test        run every check and test       (in the repository only)
python start.py COMMAND     run `ladder COMMAND`           (in the repository only)
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
SCRIPTS = ROOT / ".venv" / ("Scripts" if os.name == "nt" else "bin")
IN_REPOSITORY = (ROOT / "grading").is_dir()


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file runs before anything is installed)
        sys.exit("The course needs Python 3.11 or later. Install it, and run this again.")
    if not arguments or arguments[0].startswith("-"):
        install(".")
        page = start_page().relative_to(ROOT).as_posix()
        python("jupyterlab", f"--LabApp.default_url=/lab/tree/{page}", *arguments)
    elif not IN_REPOSITORY:
        sys.exit("Run `python start.py`, with nothing after it.")
    elif arguments[0] == "test":
        install(".[test]")
        python("ruff", "check")
        python("ruff", "format", "--check")
        python("mypy")
        run("lint-imports", "--no-cache")
        python("pytest", "--numprocesses=auto", "--dist=loadfile", *arguments[1:])
    else:
        install(".")
        python("grading", *arguments, folder=Path.cwd())


def install(project: str) -> None:
    """Do nothing if this has been installed here already, so that starting needs no network."""
    recipe = [(ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")]
    digest = hashlib.sha256(repr([recipe, ROOT, project]).encode()).hexdigest()
    done = SCRIPTS.parent / f"installed-{digest[:16]}"
    if done.exists():
        return
    print("Installing into .venv. This takes a few minutes, once.", flush=True)
    venv.create(SCRIPTS.parent, with_pip=True, symlinks=os.name != "nt")
    python("pip", "install", "--quiet", "-c", "constraints.txt", "-e", project, "jupyterlab")
    # JupyterLab's question about news would cover the start page.
    settings = SCRIPTS.parent / "share" / "jupyter" / "lab" / "settings" / "overrides.json"
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_bytes(b'{"@jupyterlab/apputils-extension:notification": {"fetchNews": "false"}}')
    done.touch()


def start_page() -> Path:
    """In the repository, work happens on copies in work/, which no update overwrites."""
    if not IN_REPOSITORY:
        return ROOT / "start-here.ipynb"
    for path in (ROOT / "release").rglob("*.*"):
        copy = ROOT / "work" / path.relative_to(ROOT / "release")
        if path.is_file() and not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
    return ROOT / "work" / "start-here.ipynb"


def python(module: str, *arguments: str, folder: Path = ROOT) -> None:
    run("python", "-m", module, *arguments, folder=folder)


def run(program: str, *arguments: str, folder: Path = ROOT) -> None:
    environment = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ.get('PATH', '')}"}
    process = subprocess.Popen([SCRIPTS / program, *arguments], cwd=folder, env=environment)
    while process.returncode is None:
        try:
            process.wait()
        except KeyboardInterrupt:  # the program had the same Ctrl+C, and may ask before it stops
            continue
    if process.returncode:
        sys.exit(process.returncode)


if __name__ == "__main__":
    main(sys.argv[1:])
