"""Compile Python ahead of time, and pack it. `publishing/pack.mjs` runs this in Pyodide.

From source, the first page would take twice as long. A pack is a zip that is gzipped as a whole,
which is smaller than one file by file, and which a browser can inflate by itself. It is not named
`.gz`, since some hosts would then inflate it on the way.
"""

import gzip
import py_compile
import shutil
import sys
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile, ZipInfo

_GIVEN, _OUT = Path("/given"), Path("/out")
# Where the worker unpacks them too.
_PACKAGES = Path("/packages")
_UNUSED = ("__pycache__", "bin", "tests", "test", "include", "sboms", "*.pyi", "*.a", "RECORD")
_UNUSED_OF_PYDANTIC = ("v1", "mypy.py")
_UNUSED_STANDARD = ("_pyrepl", "multiprocessing", "unittest")
# Without their own source, these import everything at once, which Pyodide cannot.
_READ_AS_TEXT = (_PACKAGES / "anyio/__init__.py", _PACKAGES / "anyio/abc/__init__.py")


def pack_libraries() -> None:
    shutil.unpack_archive("/runtime/python_stdlib.zip", standard := Path("/standard"))
    for name in _UNUSED_STANDARD:
        shutil.rmtree(standard / name)
    _compile(standard, is_lean=True)
    _pack(standard, _OUT / "standard.pack")
    for library in _GIVEN.iterdir():
        shutil.copytree(
            library, _PACKAGES, ignore=shutil.ignore_patterns(*_UNUSED, *_UNUSED_OF_PYDANTIC)
        )
        _compile(_PACKAGES, is_lean=library.name == "start")
        _pack(_PACKAGES, _OUT / f"{library.name}.pack")
        shutil.rmtree(_PACKAGES)


def pack_statwright() -> None:
    shutil.copytree(_GIVEN / "statwright", _PACKAGES / "statwright")
    _compile(_PACKAGES, is_lean=False)
    ZipFile(BytesIO(gzip.decompress((_GIVEN / "start.pack").read_bytes()))).extractall("/start")
    sys.path += [str(_PACKAGES), "/start"]
    sys.dont_write_bytecode = False

    from statwright.browser.precompile import precompile

    precompile()
    _pack(_PACKAGES, _OUT / "statwright.pack")


def _compile(folder: Path, *, is_lean: bool) -> None:
    """Lean bytecode has no docstrings or assertions. Pyodide's own modules need theirs."""
    undated = py_compile.PycInvalidationMode.UNCHECKED_HASH
    for source in list(folder.rglob("*.py")):
        if source in _READ_AS_TEXT:
            py_compile.compile(str(source), doraise=True, invalidation_mode=undated)
        else:
            level = 2 if is_lean and "pyodide" not in str(source) else 0
            py_compile.compile(str(source), f"{source}c", None, True, level, undated)
            source.unlink()


def _pack(folder: Path, path: Path) -> None:
    with ZipFile(whole := BytesIO(), "w") as archive:
        for file in sorted(each for each in folder.rglob("*") if each.is_file()):
            archive.writestr(ZipInfo(str(file.relative_to(folder))), file.read_bytes())
    path.write_bytes(gzip.compress(whole.getvalue(), 9, mtime=0))
