"""Build the files that every published site has, and keep them in the user's cache.

A folder's name changes with what it holds, so that a browser never mixes two uploads.
"""

import os
import shutil
from collections.abc import Callable, Iterable
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from statwright.documents.files import explain_os_errors
from statwright.publishing import downloads, licenses

_HERE = Path(__file__).parent
_PACKAGE = _HERE.parent
_RUNTIME = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
# A page's scripts get these in place of the browser's own, since their page is in a frame.
_IMPORTS = 'import { fetch, history, location } from "../shell/frame.js";\n'


class App(NamedTuple):
    # The names of its two folders: Statwright itself, and Python with the libraries.
    own: str
    python: str
    # By path.
    sizes: dict[str, int]
    read: Callable[[str], bytes]


def app_files(tell: Callable[[str], None]) -> App:
    """`tell` is given a few words on each slow stage."""
    from importlib.metadata import version

    from platformdirs import user_cache_path

    cache = user_cache_path("statwright", appauthor=False) / "publish"
    with explain_os_errors("write", cache):
        recipe = _HERE / "downloads.py", _HERE / "licenses.py", _PACKAGE / "browser" / "pack.py"
        key = digest([*map(Path.read_bytes, recipe), version("statwright").encode()])
        runtime = _cached(cache / f"runtime-{key}", lambda draft: _build_runtime(draft, tell))
        [python] = runtime.glob("python-*")
        key = digest([python.name.encode(), *_contents(_PACKAGE)])
        own = _cached(cache / f"app-{key}", lambda draft: _build_own(draft, python, tell))
    found = {
        file.relative_to(folder.parent).as_posix(): file
        for folder in (own, python)
        for file in _files(folder)
    }
    sizes = {path: file.stat().st_size for path, file in found.items()}
    return App(own.name, python.name, sizes, lambda path: found[path].read_bytes())


def digest(parts: Iterable[bytes]) -> str:
    return sha256(b"".join(sha256(each).digest() for each in parts)).hexdigest()[:12]


def _cached(folder: Path, build: Callable[[Path], None]) -> Path:
    """It appears whole or not at all, even if two processes build it at once."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder.parent) as scratch:
            (draft := Path(scratch, "draft")).mkdir()
            build(draft)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.exists():
                    raise
    return folder


def _build_runtime(draft: Path, tell: Callable[[str], None]) -> None:
    downloads.program("node")
    tell("Getting Pyodide with npm")
    node_modules = downloads.download_pyodide(draft)
    tell("Getting the libraries with pip")
    downloads.download_libraries(libraries := draft.parent / "libraries")
    tell("Compiling the libraries")
    (python := draft / "python").mkdir()
    _pack("libraries", node_modules, libraries, python)
    for name in _RUNTIME:
        shutil.copyfile(node_modules / "pyodide" / name, python / name)
    text = licenses.bundled_licenses(node_modules, libraries)
    (python / "licenses.txt").write_bytes(text.encode())
    python.rename(draft / f"python-{digest(_contents(python))}")


def _build_own(draft: Path, python: Path, tell: Callable[[str], None]) -> None:
    tell("Compiling Statwright")
    unused = shutil.ignore_patterns("__pycache__", "cli", "static")
    shutil.copytree(_PACKAGE, (given := draft.parent / "given") / "statwright", ignore=unused)
    shutil.copyfile(python / "start.pack", given / "start.pack")
    _pack("statwright", python.parent / "node_modules", given, draft)
    shutil.copytree(_HERE / "shell", draft / "shell")
    shutil.copytree(_PACKAGE / "web" / "static", static := draft / "static")
    (draft / "shell" / "events.js").replace(static / "events.js")
    # That one is not a module, and has no use for them.
    for script in set(static.glob("*.js")) - {static / "theme.js"}:
        script.write_bytes(_IMPORTS.encode() + script.read_bytes())
    (draft / "license.txt").write_bytes(licenses.own_licenses(static).encode())


def _pack(job: str, node_modules: Path, given: Path, out: Path) -> None:
    """Bytecode belongs to one version of Python, so Pyodide itself does the compiling."""
    script = [downloads.program("node"), _HERE / "pack.mjs"]
    folders = [node_modules / "pyodide", given, out]
    downloads.run("Node.js could not run Pyodide", [*script, job, *folders])


def _files(folder: Path) -> list[Path]:
    walk = (each for each in os.walk(folder, followlinks=True) if "__pycache__" not in each[0])
    return sorted(Path(parent, name) for parent, _, names in walk for name in names)


def _contents(folder: Path) -> Iterable[bytes]:
    for file in _files(folder):
        yield file.relative_to(folder).as_posix().encode()
        yield file.read_bytes()
